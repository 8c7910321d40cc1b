//! Counts: `y[i] ~ Poisson(exp(offset[i] + f(x[i])))`, described as in [`counts`].

use super::counts::{self, Counts};
use super::{Distribution, Family, Point, Row};
use crate::kernels::Values;
use crate::stats::incomplete;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Exponential, Scale};
use crate::{Result, Rng};

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    Ok(Box::new(Poisson(Counts::read(family, "y")?)))
}

struct Poisson(Counts);

impl Family for Poisson {
    fn rows(&self) -> usize {
        self.0.y.len()
    }

    fn scales(&self) -> Vec<Scale> {
        vec![self.0.scale]
    }

    fn half_range(&self, _: usize) -> f64 {
        self.0.half_range
    }

    fn start(&mut self, predictors: &mut [Predictor], _: &mut Rng) {
        let Counts { weights, exposures, scale, .. } = &self.0;
        let rows = exposures.iter().zip(weights);
        let exposures = Values::new(rows.map(|(exposure, weight)| (exposure * weight) as f32));
        predictors[0].working.exponential = Some(Exponential {
            counts: Values::new(self.0.weighted()),
            exposures,
            step: scale.step,
        });
    }

    /// There are no parameters and no latents.
    fn update(&mut self, _: &mut [Predictor], _: &mut Rng) {}
}

pub(super) fn open(_: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(PoissonCounts))
}

struct PoissonCounts;

fn log_probability(link: f64, y: f64) -> f64 {
    y * link - link.exp() - libm::lgamma(y + 1.0)
}

impl Distribution for PoissonCounts {
    #[inline]
    fn mean(&self, point: Point<'_>, _: usize) -> f64 {
        point.link[0].exp()
    }

    fn sd(&self, point: Point<'_>) -> f64 {
        (0.5 * point.link[0]).exp()
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        point.weight * log_probability(point.link[0], y[0])
    }

    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        if y < 0.0 {
            return (0.0, 0.0);
        }
        let mean = self.mean(point, 0);
        if y < counts::FEW {
            return counts::add_up(y, (-mean).exp(), |count| mean / count);
        }
        let mass = log_probability(point.link[0], y.floor()).exp();
        (incomplete::gamma_above(y.floor() + 1.0, mean, mass * mean), mass)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        counts::draw(self.mean(point, 0), rng)
    }

    fn quantile(&self, row: Row<'_>, probability: f64, _: f64) -> f64 {
        counts::quantile(self, row, probability)
    }
}
