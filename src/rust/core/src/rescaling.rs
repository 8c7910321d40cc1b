//! Proposals to multiply a whole term, and the scale of its prior, by one factor.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Rng;
use crate::kernels::Values;
use crate::stats::log_product::LogProduct;
use crate::working::{Exponential, Working};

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
    /// The rows stand for `count` responses, and `log_ratio` gives their gain from a factor.
    #[inline]
    pub fn walk(count: f64, rng: &mut Rng, log_ratio: impl FnOnce(f64) -> f64) -> Self {
        let step = (rng.random_range(3.0..12.0) / count.sqrt()).min(1.0);
        let factor = (step * rng.sample::<f64, _>(StandardNormal)).exp();
        Self { factor, odds: factor * log_ratio(factor).exp() }
    }

    /// The same, where `weigh` multiplies its first argument by one row's likelihood ratio, from the
    /// row's number and its new and old fits.
    #[inline]
    pub fn walk_by_row(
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
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::kernels::Kernels;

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
