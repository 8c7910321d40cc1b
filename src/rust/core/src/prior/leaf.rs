//! The normal prior on leaf values, the conjugate results that follow, and the prior on k.

use std::f64::consts::LN_2;

use rand::RngExt;
use rand_distr::ChiSquared;

use crate::kernels::Sums;
use crate::rescaling::Rescaling;
use crate::stats::{accepts, truncated_normal};
use crate::value::Value;
use crate::working::to_step;
use crate::{Error, Result, Rng};

/// A learned k is `K_SCALE` times a chi variable with `K_DF` degrees of freedom.
const K_DF: f64 = 1.5;
const K_SCALE: f64 = 2.0;
/// Its prior is cut off here. Separable classes would otherwise drive f(x) into the thousands.
const MIN_K: f64 = 0.1;

/// Leaves are independent `N(0, tau^2)`, with `tau = half_range / (k * sqrt(tree_count))`.
#[derive(Clone, Copy, Debug)]
pub struct LeafPrior {
    /// The number of prior standard deviations of f(x) in half the range.
    pub k: f64,
    /// Whether k is sampled.
    pub learned: bool,
    /// `tau * k`.
    spread: f64,
}

impl LeafPrior {
    /// Reads `ntree`, and `k` unless it is to be sampled.
    pub fn read(term: &Value<'_>, half_range: f64) -> Result<Self> {
        let (k, tree_count) = (term.optional("k", Value::number)?, term.count("ntree")?);
        Error::require(tree_count > 0, "there is at least one tree")?;
        Error::require(k.is_none_or(|k| k > 0.0 && k.is_finite()), "k is positive")?;
        let spread = half_range / (tree_count as f64).sqrt();
        Ok(Self { k: k.unwrap_or(K_SCALE), learned: k.is_none(), spread })
    }

    /// Takes up the k of an earlier chain, if it is sampled.
    pub fn restore(&mut self, k: f64) -> Result<()> {
        Error::require(k > 0.0 && k.is_finite(), "k is positive")?;
        self.k = if self.learned { k } else { self.k };
        Ok(())
    }

    /// The standard deviation of a leaf.
    pub fn tau(self) -> f64 {
        self.spread / self.k
    }

    /// `count` evenly spaced quantiles of the prior on a learned k.
    pub fn k_quantiles(count: usize) -> Vec<f64> {
        const STEP: f64 = 1e-4;
        let knots = (0..200_000).map(|knot| MIN_K + STEP * (f64::from(knot) + 0.5));
        let below = knots.scan(0.0, |total, k| {
            *total += k.powf(K_DF - 1.0) * (-(k / K_SCALE).powi(2) / 2.0).exp();
            Some(*total)
        });
        let below: Vec<f64> = below.collect();
        let quantile = |rank: usize| {
            let mass = below[below.len() - 1] * (rank as f64 + 0.5) / count as f64;
            MIN_K + STEP * (below.partition_point(|&total| total < mass) as f64 + 0.5)
        };
        Vec::from_fn(count, quantile)
    }

    /// The model of a leaf whose rows have this noise variance.
    pub fn given(self, variance: f64) -> LeafModel {
        let prior_weight = variance * (self.k / self.spread).powi(2);
        LeafModel { prior_weight, variance, half_precision: 0.5 / variance }
    }

    /// This prior with k drawn given the leaves' `values`, if it is sampled.
    pub fn update(mut self, values: impl Iterator<Item = f64>, rng: &mut Rng) -> Self {
        if self.learned {
            let (count, squares) =
                values.fold((0, 0.0), |(count, sum), v| (count + 1, sum + v * v));
            self.draw_k(count, squares, rng);
        }
        self
    }

    /// Draws k given `count` leaves whose squared values sum to `squares`.
    pub fn draw_k(&mut self, count: usize, squares: f64, rng: &mut Rng) {
        let chi_squared = rng.sample(ChiSquared::new(K_DF + count as f64).expect("df is positive"));
        let k = (chi_squared / (K_SCALE.powi(-2) + squares / self.spread.powi(2))).sqrt();
        // Staying put is the Metropolis-Hastings step for a draw that ignored the cut-off.
        self.k = if k >= MIN_K { k } else { self.k };
    }

    /// Accepts or rejects multiplying the leaves and tau alike, which leaves their ratios and the
    /// prior on those as they are. Gives the factor if it accepts.
    pub fn rescale(&mut self, Rescaling { factor, odds }: Rescaling, rng: &mut Rng) -> Option<f64> {
        (factor > 0.0 && accepts(odds * self.rescaling_odds(factor), rng)).then(|| {
            self.k /= factor;
            factor
        })
    }

    /// What users call the k of this term.
    pub fn name(term: &Value<'_>) -> Result<String> {
        Ok(term.optional("label", Value::text)?.map_or("k".into(), |label| format!("k[{label}]")))
    }

    /// k under that `name`, if it is sampled.
    pub fn parameters(self, name: &str) -> Vec<(String, f64)> {
        self.learned.then(|| (name.to_owned(), self.k)).into_iter().collect()
    }

    /// The prior density of `factor * tau` over that of tau. As a density of tau, the prior is
    /// proportional to `k^(df + 1) * exp(-k^2 / (2 * scale^2))`.
    fn rescaling_odds(self, factor: f64) -> f64 {
        let exponent = (self.k / K_SCALE).powi(2) * (1.0 - factor.powi(-2)) / 2.0;
        if self.k / factor >= MIN_K { factor.powf(-K_DF - 1.0) * exponent.exp() } else { 0.0 }
    }
}

/// A marginal likelihood or a ratio of them, as `sqrt(shrink) * exp(exponent)`.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub(super) shrink: f64,
    pub(super) exponent: f64,
}

impl Evidence {
    /// The likelihood ratio of no change.
    pub const EVEN: Self = Self { shrink: 1.0, exponent: 0.0 };

    /// The product with a further coefficient's part. Two such can be divided without overflow.
    #[inline]
    pub fn and(self, shrink: f64, exponent: f64) -> Self {
        let product = self * Self { shrink, exponent };
        if product.shrink < 1e-100 {
            return Self { shrink: 1.0, exponent: product.exponent + product.shrink.ln() / 2.0 };
        }
        product
    }

    /// Whether to accept a proposal whose Metropolis-Hastings ratio is this times `odds`.
    ///
    /// For the `uniform` u, that is `2 exponent > ln(u^2) - ln(odds^2 shrink)`. The bits of a number are
    /// its logarithm to within 0.06, which nearly always settles it.
    #[inline(always)]
    pub fn accepts(self, odds: f64, uniform: f64) -> bool {
        let [bar, rest] = [uniform.powi(2), odds * odds * self.shrink];
        let bits = (bar.to_bits() as i64).wrapping_sub(rest.to_bits() as i64);
        let margin = 2.0 * self.exponent - bits as f64 * (LN_2 / (1u64 << 52) as f64);
        if margin.abs() > 0.06 && rest > f64::MIN_POSITIVE {
            margin > 0.0
        } else {
            2.0 * self.exponent > (bar / rest).ln()
        }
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

/// The normal model of one leaf. Its rows enter by the [`Sums`] of their residuals.
#[derive(Clone, Copy, Debug)]
pub struct LeafModel {
    /// `sigma^2 / tau^2`: the prior counts as this many rows at zero.
    prior_weight: f64,
    variance: f64,
    half_precision: f64,
}

impl LeafModel {
    /// The likelihood of a `new` leaf over that of an `old` one, each with its value integrated out.
    /// Leaves out the sums of squared residuals, whose total no move changes.
    #[inline(always)]
    pub fn compare(&self, new: Sums, old: Sums) -> Evidence {
        let [gained, lost] = [new, old].map(|sums| self.inverse(sums));
        Evidence {
            shrink: gained * (old.weight + self.prior_weight),
            exponent: new.total * new.total * (gained * self.half_precision)
                - old.total * old.total * (lost * self.half_precision),
        }
    }

    #[inline(always)]
    fn inverse(&self, sums: Sums) -> f64 {
        1.0 / (sums.weight + self.prior_weight)
    }

    /// Turns a standard `normal` into a draw of a leaf's value from its posterior, to the nearest step.
    #[inline(always)]
    pub fn value(&self, sums: Sums, normal: f64) -> f64 {
        let inverse = self.inverse(sums);
        to_step(sums.total * inverse + normal * (self.variance * inverse).sqrt())
    }

    /// A draw given that it lies between two whole numbers of steps.
    pub fn draw_between(&self, sums: Sums, bounds: [f64; 2], rng: &mut Rng) -> f64 {
        let inverse = self.inverse(sums);
        let (mean, sd) = (sums.total * inverse, (self.variance * inverse).sqrt());
        let [low, high] = bounds.map(|bound| (bound - mean) / sd);
        to_step(mean + sd * truncated_normal::between(low, high, rng)).clamp(bounds[0], bounds[1])
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_rough_logarithm_never_changes_a_decision() {
        let rng = &mut Rng::seed_from_u64(1);
        for _ in 0..100_000 {
            let [shrink, odds] = [(); 2].map(|()| rng.random_range(-3.0..3.0f64).exp());
            let exponent = rng.random_range(-3.0..3.0);
            let plain = accepts(odds * shrink.sqrt() * f64::exp(exponent), &mut rng.clone());
            assert_eq!(Evidence { shrink, exponent }.accepts(odds, rng.random()), plain);
        }
        assert!(!Evidence { shrink: 1.0, exponent: 1e9 }.accepts(0.0, 0.5));
    }

    #[test]
    fn many_small_parts_keep_their_product() {
        let found = (0..40).fold(Evidence::EVEN, |evidence, _| evidence.and(1e-30, 1.0));
        let log = found.exponent + found.shrink.ln() / 2.0;
        assert!((log - 40.0 * (1.0 + 1e-15f64.ln())).abs() < 1e-9);
    }
}
