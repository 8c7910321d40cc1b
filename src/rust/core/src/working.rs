//! What a family hands to the terms, and the integer scale on which both work.
//!
//! Leaf values and the working response are whole numbers of a small step. Single precision adds
//! whole numbers below 2^24 without error, so residuals do not drift and predictions do not depend
//! on the order of addition. A term whose fit is not whole rounds it at each row.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Rng;
use crate::kernels::{Kernels, Values};
use crate::stats::log_product::LogProduct;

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

/// A proposal to multiply one term.
pub struct Rescaling {
    /// The multiplier.
    pub factor: f64,
    /// The likelihood ratio times the proposal ratio.
    pub odds: f64,
}

impl Rescaling {
    /// Given the working regression, the likelihood of a factor for `part` of the fit is normal.
    /// Drawing from it leaves nothing for the acceptance ratio.
    pub fn normal(working: &Working, part: &Values, rng: &mut Rng) -> Self {
        let [squares, agreement] = [part, &working.residual].map(|b| working.moments(part, b)[1]);
        let normal: f64 = rng.sample(StandardNormal);
        let mean = (squares + agreement) / squares;
        Self { factor: mean + normal * (working.variance / squares).sqrt(), odds: 1.0 }
    }

    /// Given an exponential likelihood, a random walk on the log of the factor. Its step follows the
    /// information in `part`, so the way back has another.
    pub fn exponential(working: &Working, part: &Values, rng: &mut Rng) -> Self {
        let Exponential { counts, step, .. } = working.exponential.as_ref().expect("it is one");
        let [counted, squares] = working.kernels.moments(part, part, Some(counts));
        let precision = |factor: f64| (4.0 + squares * (step * factor).powi(2)) / 4.0;
        let walk = rng.sample::<f64, _>(StandardNormal) / precision(1.0).sqrt();
        let (factor, change) = (walk.exp(), step * walk.exp_m1());
        let rates = working.rates();
        let gain = |(&rate, &part): (&f32, &f32)| {
            f64::from(rate) * ((change * f64::from(part)).exp() - 1.0)
        };
        let likelihood = change * counted - rates.iter().zip(part.iter()).map(gain).sum::<f64>();
        let [there, back] =
            [1.0, factor].map(|at| 0.5 * (precision(at).ln() - precision(at) * walk * walk));
        Self { factor, odds: factor * (likelihood + back - there).exp() }
    }

    /// A random walk on the log of the factor, for a family that integrates its latents out. Given
    /// them, the factor could hardly move when the signal is strong, though only the rows near a
    /// boundary between classes say anything about it. The best step depends on how many those are,
    /// so it is drawn from a wide range.
    ///
    /// `ratio` gives a row's likelihood ratio, from its number and its new and old fits.
    #[inline]
    pub fn random_walk(
        working: &Working,
        part: &Values,
        rng: &mut Rng,
        ratio: impl Fn(usize, f64, f64) -> f64,
    ) -> Self {
        Self::weighted_walk(working, part, part.len() as f64, rng, |odds, row, new, old| {
            odds.times(ratio(row, new, old), 1.0)
        })
    }

    /// As [`Self::random_walk`], where the rows stand for `count` responses. `weigh` multiplies its
    /// first argument by a row's ratio.
    #[inline]
    pub fn weighted_walk(
        working: &Working,
        part: &Values,
        count: f64,
        rng: &mut Rng,
        weigh: impl Fn(&mut LogProduct, usize, f64, f64),
    ) -> Self {
        Self::walk(count, rng, |factor| {
            let mut odds = LogProduct::ONE;
            for (row, (fit, &part)) in working.fit().zip(part.iter()).enumerate() {
                weigh(&mut odds, row, f64::from(fit - part) + factor * f64::from(part), fit.into());
            }
            odds.log()
        })
    }

    /// The same, where `log_ratio` gives the gain of all rows from a factor.
    #[inline]
    pub fn walk(count: f64, rng: &mut Rng, log_ratio: impl FnOnce(f64) -> f64) -> Self {
        let step = (rng.random_range(3.0..12.0) / count.sqrt()).min(1.0);
        let factor = (step * rng.sample::<f64, _>(StandardNormal)).exp();
        Self { factor, odds: factor * log_ratio(factor).exp() }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    /// One row has A = 6 and B = 2, and f has a flat prior above zero.
    #[test]
    fn rescaling_alone_samples_an_exponential_likelihood() {
        const STEPS: usize = 200_000;
        let (rng, one) =
            (&mut Rng::seed_from_u64(1), |value: f32| Values::new([value].into_iter()));
        let mut working = Working::new(1, Kernels::best());
        working.exponential =
            Some(Exponential { counts: one(6.0), exposures: one(2.0), step: 1.0 });
        let (mut f, mut total) = (1.0, 0.0);
        for _ in 0..STEPS {
            working.residual[0] = -f;
            let Rescaling { factor, odds } = Rescaling::exponential(&working, &one(f), rng);
            f *= if rng.random::<f64>() < odds { factor as f32 } else { 1.0 };
            total += f64::from(f);
        }
        let knots = (0..5000).map(|knot| (f64::from(knot) + 0.5) / 1000.0);
        let heights = knots.map(|f| (f, (6.0 * f - 2.0 * f.exp()).exp()));
        let [mass, first] = heights.fold([0.0; 2], |sum, (f, h)| [sum[0] + h, sum[1] + f * h]);
        let found = total / STEPS as f64;
        assert!((found - first / mass).abs() < 0.012, "{found} is not {}", first / mass);
    }
}
