//! What the sampler needs from a response model, and the integer scale on which it works.
//!
//! Leaf values and the working response are whole numbers of a small step. Single precision adds
//! whole numbers below 2^24 without error, so residuals do not drift and predictions do not depend
//! on the order of addition.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Rng;
use crate::kernels::{Kernels, Values};

/// Maps steps to the response's link scale.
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

/// The nearest whole number, for magnitudes below 2^51. `f64::round` is a library call on baseline
/// x86-64, whereas this sum has no room for a fraction.
#[inline]
pub fn to_step(value: f64) -> f64 {
    const NO_FRACTION: f64 = (3u64 << 51) as f64;
    (value + NO_FRACTION) - NO_FRACTION
}

/// The Gaussian regression that the trees see, in steps.
pub struct Working<'a> {
    /// What the trees are fitted to.
    pub target: Values,
    /// `target` less the sum of trees.
    pub residual: Values,
    /// Each row's precision, with mean 1.
    pub weights: Option<&'a Values>,
    /// The kernels to use on these rows.
    pub kernels: Kernels,
    /// The weighted sum of the residuals, if [`Self::measure`] has found it since they last changed.
    pub total: Option<f64>,
}

impl Working<'_> {
    /// The weighted sums of the residuals and of their squares.
    pub fn measure(&mut self) -> [f64; 2] {
        let moments = self.kernels.moments(&self.residual, &self.residual, self.weights);
        self.total = Some(moments[0]);
        moments
    }
}

/// A distribution of the response given f(x), with its data. All chains share it.
pub trait Response: Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The size of a step.
    fn scale(&self) -> Scale;

    /// The distance from the prior mean of f(x), in steps, that is k prior standard deviations.
    fn half_range(&self) -> f64;

    /// Each row's precision, with mean 1, where the rows differ.
    fn weights(&self) -> Option<&Values> {
        None
    }

    /// Writes the target of a new chain, and returns the state of that chain.
    fn start(&self, target: &mut [f32]) -> Box<dyn ResponseState + '_>;
}

/// The unknowns of a response model in one chain.
pub trait ResponseState {
    /// Draws the unknowns given the trees.
    fn update(&mut self, working: &mut Working<'_>, rng: &mut Rng);

    /// The variance of a row of weight 1 about the sum of trees, in steps.
    fn variance(&self) -> f64;

    /// The number to follow in a trace plot, in the user's units.
    fn trace(&self) -> f64;

    /// Proposes a factor for the whole sum of trees. [`Self::update`] follows before any tree moves.
    ///
    /// Given the working regression, the factor's likelihood is normal. Drawing from it leaves
    /// nothing for the acceptance ratio.
    fn propose_rescaling(&self, working: &Working<'_>, rng: &mut Rng) -> Rescaling {
        let Working { target, residual, weights, kernels, .. } = working;
        let [tt, tr, rr] = [(target, target), (target, residual), (residual, residual)]
            .map(|(a, b)| kernels.moments(a, b, *weights)[1]);
        // With fit = target - residual, these are <fit, fit> and <target, fit>.
        let (fit_squares, agreement) = (tt - 2.0 * tr + rr, tt - tr);
        let normal: f64 = rng.sample(StandardNormal);
        Rescaling {
            factor: agreement / fit_squares + normal * (self.variance() / fit_squares).sqrt(),
            odds: 1.0,
        }
    }
}

/// A proposal to multiply the sum of trees.
pub struct Rescaling {
    /// The multiplier.
    pub factor: f64,
    /// The likelihood ratio times the proposal ratio.
    pub odds: f64,
}
