//! What a family hands to the terms, and the integer scale on which both work.
//!
//! Leaf values and the working response are whole numbers of a small step. Single precision adds
//! whole numbers below 2^24 without error, so residuals do not drift and predictions do not depend
//! on the order of addition. A term whose fit is not whole rounds it at each row.

use crate::kernels::{Kernels, Values};

/// The step of a predictor on the log scale. Sums are exact up to 32.
pub const LOG_STEP: f64 = 1.0 / (1 << 19) as f64;

/// Maps steps to the link scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The prior mean of f(x).
    pub center: f64,
    /// The size of one step.
    pub step: f64,
}

impl Scale {
    /// `steps` on the link scale.
    #[inline]
    pub fn apply(self, steps: f64) -> f64 {
        self.center + self.step * steps
    }
}

const NO_FRACTION: f64 = (3u64 << 51) as f64;

/// The nearest whole number, for magnitudes below 2^51. `f64::round` is a library call on baseline
/// x86-64, whereas this sum has no room for a fraction.
#[inline]
pub fn to_step(value: f64) -> f64 {
    (value + NO_FRACTION) - NO_FRACTION
}

/// The same as an integer, for magnitudes below 2^31. A cast would spend time on larger ones.
#[inline]
pub fn step_bits(value: f64) -> i32 {
    (value + NO_FRACTION).to_bits() as i32
}

/// The likelihood of counts, hazards and precisions. With `f = step * fit`, a row's log likelihood
/// is `A * f - B * exp(f)`. The family may change all three fields in any sweep.
pub struct Exponential {
    /// A, which is never negative.
    pub counts: Values,
    /// B, which is never negative. It includes the offset, the centre and the row's weight.
    pub exposures: Values,
    /// The change in f for each step of the fit. It may be negative.
    pub step: f64,
}

/// The likelihood of one predictor as its terms see it: a weighted normal regression, in steps,
/// unless it is `exponential`.
pub struct Working {
    /// What the terms are fitted to.
    pub target: Values,
    /// `target` less the sum of the terms.
    pub residual: Values,
    /// Each row's precision, where the rows differ. It may be zero, and may change in any sweep.
    pub weights: Option<Values>,
    /// The variance of a row of weight 1.
    pub variance: f64,
    /// The likelihood, in place of `weights` and `variance`. The target is then zero, and terms keep
    /// `residual` current as ever, so that [`Self::fit`] is their sum.
    pub exponential: Option<Exponential>,
    /// The kernels to use on these rows.
    pub kernels: Kernels,
}

impl Working {
    /// For terms that sum to zero.
    pub fn new(rows: usize, kernels: Kernels) -> Self {
        let (target, residual) = (Values::zeros(rows), Values::zeros(rows));
        Self { target, residual, weights: None, variance: f64::NAN, exponential: None, kernels }
    }

    /// The sum of the terms at each row.
    pub fn fit(&self) -> impl ExactSizeIterator<Item = f32> + Clone {
        self.target.iter().zip(self.residual.iter()).map(|(target, residual)| target - residual)
    }

    /// `exp(step * fit)` at each row.
    pub fn factors(&self, step: f64) -> Values {
        let mut values = Values::new(self.fit());
        self.kernels.exponentiate(&mut values, step as f32, None);
        values
    }

    /// `B * exp(f)` at each row, for a likelihood that is [`Self::exponential`].
    pub fn rates(&self) -> Values {
        let likelihood = self.exponential.as_ref().expect("the likelihood is exponential");
        let mut values = Values::new(self.fit());
        self.kernels.exponentiate(&mut values, likelihood.step as f32, Some(&likelihood.exposures));
        values
    }

    /// Takes a new target in whole steps, and keeps the fit.
    pub fn retarget(&mut self, targets: impl IntoIterator<Item = f32>) {
        let rows = self.target.iter_mut().zip(self.residual.iter_mut());
        for ((target, residual), new) in rows.zip(targets) {
            *residual = new - (*target - *residual);
            *target = new;
        }
    }

    /// The weighted sums of `a` and of `a * b`.
    pub fn moments(&self, a: &Values, b: &Values) -> [f64; 2] {
        self.kernels.moments(a, b, self.weights.as_ref())
    }

    /// The weight of all rows.
    pub fn total_weight(&self) -> f64 {
        let total = |weights| self.kernels.moments(weights, weights, None)[0];
        self.weights.as_ref().map_or(self.target.len() as f64, total)
    }
}
