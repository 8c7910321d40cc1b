//! The normal prior on leaf values, the conjugate results that follow, and the prior on k.

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use super::to_step;
use crate::Rng;

/// A learned k is `K_SCALE` times a chi variable with `K_DF` degrees of freedom.
const K_DF: f64 = 1.5;
const K_SCALE: f64 = 2.0;
/// Its prior is cut off here. Separable classes would otherwise drive f(x) into the thousands.
const MIN_K: f64 = 0.1;

/// How k, the number of prior standard deviations of f(x) in half the range, is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shrinkage {
    /// To this value.
    Fixed(f64),
    /// By sampling it.
    Learned,
}

/// Leaves are independent `N(0, tau^2)`, with `tau = half_range / (k * sqrt(tree_count))`.
#[derive(Clone, Copy, Debug)]
pub struct LeafPrior {
    /// The current k.
    pub k: f64,
    /// `tau * k`.
    spread: f64,
}

impl LeafPrior {
    /// The prior at the start of a chain.
    pub fn new(shrinkage: Shrinkage, half_range: f64, tree_count: usize) -> Self {
        let k = if let Shrinkage::Fixed(k) = shrinkage { k } else { K_SCALE };
        Self { k, spread: half_range / (tree_count as f64).sqrt() }
    }

    /// The model of a leaf whose rows have this noise variance.
    pub fn given(self, variance: f64) -> LeafModel {
        let prior_weight = variance * (self.k / self.spread).powi(2);
        LeafModel { prior_weight, variance, half_precision: 0.5 / variance }
    }

    /// Draws k given `count` leaves whose squared values sum to `squares`.
    pub fn draw_k(&mut self, count: usize, squares: f64, rng: &mut Rng) {
        let chi_squared = rng.sample(ChiSquared::new(K_DF + count as f64).expect("df is positive"));
        let k = (chi_squared / (K_SCALE.powi(-2) + squares / self.spread.powi(2))).sqrt();
        // Staying put is the Metropolis-Hastings step for a draw that ignored the cut-off.
        self.k = if k >= MIN_K { k } else { self.k };
    }

    /// The prior density of `factor * tau` over that of tau. As a density of tau, the prior is
    /// proportional to `k^(df + 1) * exp(-k^2 / (2 * scale^2))`.
    pub fn rescaling_odds(self, factor: f64) -> f64 {
        let exponent = (self.k / K_SCALE).powi(2) * (1.0 - factor.powi(-2)) / 2.0;
        if self.k / factor >= MIN_K { factor.powf(-K_DF - 1.0) * exponent.exp() } else { 0.0 }
    }
}

/// A marginal likelihood, `sqrt(shrink) * exp(exponent)`. Kept in two parts, a whole acceptance
/// ratio costs one `exp` and one `sqrt`.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    shrink: f64,
    exponent: f64,
}

impl Evidence {
    /// The likelihood ratio of no change.
    pub const EVEN: Self = Self { shrink: 1.0, exponent: 0.0 };

    /// As a plain number.
    #[inline]
    pub fn value(self) -> f64 {
        self.shrink.sqrt() * self.exponent.exp()
    }
}

impl std::ops::Mul for Evidence {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self { shrink: self.shrink * other.shrink, exponent: self.exponent + other.exponent }
    }
}

impl std::ops::Div for Evidence {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self { shrink: self.shrink / other.shrink, exponent: self.exponent - other.exponent }
    }
}

/// The normal model of one leaf. Its rows enter by their total `weight` and the weighted `sum` of
/// their residuals.
#[derive(Clone, Copy, Debug)]
pub struct LeafModel {
    /// `sigma^2 / tau^2`: the prior counts as this many rows at zero.
    prior_weight: f64,
    variance: f64,
    half_precision: f64,
}

impl LeafModel {
    /// The likelihood of one leaf, with its value integrated out. Leaves out the sum of squared
    /// residuals, which no move changes.
    #[inline]
    pub fn evidence(&self, weight: f64, sum: f64) -> Evidence {
        let inverse = 1.0 / (weight + self.prior_weight);
        Evidence {
            shrink: self.prior_weight * inverse,
            exponent: sum * sum * inverse * self.half_precision,
        }
    }

    /// Draws a leaf's value from its posterior, to the nearest step.
    #[inline]
    pub fn draw(&self, weight: f64, sum: f64, rng: &mut Rng) -> f64 {
        let inverse = 1.0 / (weight + self.prior_weight);
        let normal: f64 = rng.sample(StandardNormal);
        to_step(sum * inverse + normal * (self.variance * inverse).sqrt())
    }
}
