//! Each row's rate `B exp(f)` under an exponential likelihood, with the factors that are pending.
//!
//! A tree multiplies the rates by one factor at every row, which waits in a scalar, and by another at
//! each leaf but the first. One pass multiplies the last tree in and divides the next one out. So the
//! sums over any mask are direct, and none is a difference that could cancel. Every sweep starts from
//! the residuals, so the products do not drift.

use super::leaves::{self, NodeFit};
use super::residuals::Residuals;
use crate::kernels::{Mask, Pass, Sums, Update, Values};
use crate::tree::Tree;
use crate::working::{Exponential, Working};

/// A factor whose log is larger than this could take a rate out of single precision's range.
const LARGE: f64 = 10.0;

pub(super) struct Rates {
    values: Values,
    pub pass: Pass,
    /// The log of the factor that every row has yet to gain.
    level: f64,
    /// That factor, as of the last pass.
    factor: f64,
    /// The change in f for each step.
    pub step: f64,
}

fn likelihood(working: &Working) -> &Exponential {
    working.exponential.as_ref().expect("only an exponential likelihood has rates")
}

impl Rates {
    pub fn new(working: &Working) -> Self {
        let (values, step) = (working.rates(), likelihood(working).step);
        Self { values, pass: Pass::default(), level: 0.0, factor: 1.0, step }
    }

    /// Puts `tree` into the rates if `sign` is 1, and takes it out if that is -1.
    #[inline]
    pub fn include(
        &mut self,
        tree: &Tree<NodeFit>,
        sign: f64,
        residuals: &mut Residuals,
        working: &mut Working,
    ) {
        let step = sign * self.step;
        if tree.leaves().any(|leaf| (step * tree[leaf].data.value).abs() > LARGE) {
            return self.rebuild((sign < 0.0).then_some(tree), residuals, working);
        }
        let (common, others) = leaves::parts(tree);
        others.for_each(|(mask, amount)| self.multiply(mask, step * amount));
        self.level += step * common;
        if self.level.abs() > LARGE {
            let level = std::mem::take(&mut self.level);
            self.multiply(Mask::ALL, level);
        }
    }

    #[inline]
    fn multiply(&mut self, mask: Mask, log_factor: f64) {
        self.pass.updates.push(Update { mask, amount: log_factor.exp() as f32 });
    }

    /// Works the rates out from the residuals.
    #[cold]
    fn rebuild(
        &mut self,
        without: Option<&Tree<NodeFit>>,
        residuals: &mut Residuals,
        working: &mut Working,
    ) {
        residuals.apply_pending(&mut working.residual);
        let mut fit = Values::new(working.fit());
        if let Some(tree) = without {
            leaves::include(tree, -1.0, residuals);
            residuals.apply_pending(&mut fit);
        }
        let exposures = &likelihood(working).exposures;
        working.kernels.exponentiate(&mut fit, self.step as f32, Some(exposures));
        (self.values, self.level) = (fit, 0.0);
        self.pass.updates.clear();
    }

    /// Applies the masked factors, and takes the requested sums.
    #[inline]
    pub fn run_pass(&mut self, working: &Working, residuals: &Residuals) {
        let counts = &likelihood(working).counts;
        working.kernels.run_products(&mut self.pass, &mut self.values, counts, &residuals.masks);
        self.factor = self.level.exp();
    }

    /// The sum of the counts as `weight`, and that of the rates as `total`.
    #[inline]
    pub fn sums(&self, request: usize) -> Sums {
        let sums = self.pass.sums(request);
        Sums { total: sums.total * self.factor, ..sums }
    }
}
