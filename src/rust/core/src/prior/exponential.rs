//! One leaf under an exponential likelihood. With its rows' sums A and B, and the prior's precision
//! p, the log density of its value m is `A m - B exp(m) - p m^2 / 2`.
//!
//! A gamma prior on exp(m) would be conjugate, but it is skewed, and so ties a family to one sign
//! of f. The normal prior costs little more, since this density is concave and close to both a
//! normal and a log gamma.

use rand::RngExt;
use rand_distr::{Exp1, Gamma, StandardNormal};

use super::Evidence;
use crate::Rng;

/// The density of one leaf, described at a point near its mode.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExponentialLeaf {
    count: f64,
    exposure: f64,
    precision: f64,
    point: f64,
    /// `B exp(point)`.
    rate: f64,
}

impl ExponentialLeaf {
    /// From A, B and p. The first guess is the mode under a gamma prior, and is nearly always
    /// within the fifth of a standard deviation at which Newton's method stops.
    #[inline]
    pub fn new(count: f64, exposure: f64, precision: f64) -> Self {
        let factor = (count + precision) / (exposure + precision);
        let mut leaf =
            Self { count, exposure, precision, point: factor.ln(), rate: exposure * factor };
        while leaf.slope().powi(2) > 0.04 * leaf.curvature() * leaf.curvature().min(1.0) {
            let step = (leaf.slope() / leaf.curvature()).min(50.0);
            (leaf.point, leaf.rate) = (leaf.point + step, leaf.rate * step.exp());
        }
        leaf
    }

    #[inline]
    fn slope(&self) -> f64 {
        self.count - self.rate - self.precision * self.point
    }

    #[inline]
    fn curvature(&self) -> f64 {
        self.rate + self.precision
    }

    /// An exact draw, by rejection. The likelihood or the prior, whichever curves less, gives way to
    /// its tangent, which leaves a normal or a log gamma. About 70% or more of the tries succeed.
    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> f64 {
        let Self { exposure, precision, point, rate, .. } = *self;
        let gamma = (rate > precision).then(|| Gamma::new(rate + self.slope(), 1.0).ok()).flatten();
        loop {
            let (value, gap) = if let Some(gamma) = gamma {
                let value = (rng.sample(gamma) / exposure).ln();
                (value, 0.5 * precision * (value - point).powi(2))
            } else {
                let normal: f64 = rng.sample(StandardNormal);
                let away = (self.slope() + normal * precision.sqrt()) / precision;
                (point + away, rate * (away.exp() - 1.0 - away))
            };
            // Sums that are not numbers end the loop too.
            if gap > rng.sample(Exp1) {
                continue;
            }
            return value;
        }
    }

    /// A draw from the normal approximation, for a leaf that an edit would make.
    #[inline]
    pub fn propose(&self, rng: &mut Rng) -> f64 {
        let normal: f64 = rng.sample(StandardNormal);
        self.point + (self.slope() + normal * self.curvature().sqrt()) / self.curvature()
    }

    /// The likelihood times the prior at `value`, over the density of proposing it. All but the
    /// cubic remainder is Laplace's marginal likelihood.
    #[inline]
    pub fn evidence(&self, value: f64) -> Evidence {
        let Self { count, precision, point, rate, .. } = *self;
        let (away, inverse) = (value - point, 1.0 / self.curvature());
        let remainder = rate * (away.exp() - 1.0 - away - 0.5 * away * away);
        let height = count * point - rate - 0.5 * precision * point * point;
        let exponent = height + 0.5 * self.slope().powi(2) * inverse - remainder;
        Evidence { shrink: precision * inverse, exponent }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn draws_have_the_mean_that_quadrature_gives() {
        const DRAWS: usize = 20_000;
        let rng = &mut Rng::seed_from_u64(1);
        for (count, exposure, precision) in [
            (0.0, 0.0, 4.0),
            (3.0, 0.0, 0.5),
            (0.0, 1e6, 0.01),
            (2.0, 5.0, 90.0),
            (40.0, 3.0, 10.0),
            (1e4, 1e-3, 100.0),
        ] {
            let leaf = ExponentialLeaf::new(count, exposure, precision);
            let log_density = |m: f64| count * m - exposure * m.exp() - precision * m * m / 2.0;
            let knots = (-100_000..30_000).map(|knot| f64::from(knot) / 1000.0);
            let [mass, first, second] = knots.fold([0.0; 3], |sums, m| {
                let height = (log_density(m) - log_density(leaf.point)).exp();
                [sums[0] + height, sums[1] + height * m, sums[2] + height * m * m]
            });
            let (mean, variance) = (first / mass, second / mass - (first / mass).powi(2));
            let found = (0..DRAWS).map(|_| leaf.draw(rng)).sum::<f64>() / DRAWS as f64;
            let error = (variance / DRAWS as f64).sqrt();
            assert!((found - mean).abs() < 4.5 * error, "{found} is not {mean} for {leaf:?}");
        }
    }
}
