//! Regression: `y[i] ~ N(offset[i] + f(x[i]), sigma^2 / weight[i])`, described as in [`noise`].

use rand::RngExt;
use rand_distr::StandardNormal;

use super::noise::{self, Noise, Regression, Responses};
use super::{Distribution, Family, Point, latents};
use crate::stats::normal;
use crate::value::Value;
use crate::working::{Working, to_step};
use crate::{Result, Rng, memory};

/// The steps in the range of y: the spacing of single precision, with residuals exact up to twice
/// the range.
const RANGE_STEPS: f64 = (1 << 23) as f64;

/// Further from the middle, a row's residual is so coarse that its fit cannot be read off it.
const FARTHEST_RANGES: f64 = 10.0;

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let y = family.by_row("y", family.doubles("y")?.len())?.unwrap_or_default();
    let noise = Noise::read(family, y.len(), RANGE_STEPS)?;
    let y = noise.steps(family, y)?;
    if noise.precisions.is_some() && y.iter().any(|y| y.abs() > FARTHEST_RANGES * RANGE_STEPS) {
        return Ok(Box::new(Regression { noise, responses: Unbounded(y) }));
    }
    let targets = memory::collect(y.iter().map(|&y| to_step(y) as f32));
    Ok(Box::new(Regression { noise, responses: Observed(targets) }))
}

/// The responses in whole steps.
struct Observed(Vec<f32>);

impl Responses for Observed {
    fn start(&mut self, working: &mut Working) {
        working.retarget(self.0.iter().copied());
    }
}

/// Responses in steps, of which those of light rows can lie far outside the range.
pub(super) struct Unbounded(pub Vec<f64>);

impl Responses for Unbounded {
    fn squares(&self, working: &Working) -> impl Iterator<Item = f64> {
        self.0.iter().zip(working.fit()).map(|(y, fit)| (y - f64::from(fit)).powi(2))
    }

    fn total_square(&self, noise: &Noise, working: &Working) -> f64 {
        noise.weighted_sum(self.squares(working))
    }

    fn present(&mut self, noise: &Noise, working: &mut Working, rng: &mut Rng) {
        if noise.precisions.is_some() {
            latents::present(working, rng, |row, _, _| {
                [1.0, self.0[row]].map(|y| y * noise.precision(row))
            });
        } else {
            working.retarget(self.0.iter().map(|&y| to_step(y) as f32));
        }
    }
}

pub(super) fn open(_: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(Normal))
}

pub(super) struct Normal;

impl Distribution for Normal {
    fn is_identity(&self) -> bool {
        true
    }

    fn mean(&self, point: Point<'_>, _: usize) -> f64 {
        point.link[0]
    }

    #[inline]
    fn sd(&self, point: Point<'_>) -> f64 {
        noise::sigma(point)
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        let sd = self.sd(point);
        normal::log_density((y[0] - point.link[0]) / sd) - sd.ln()
    }

    #[inline]
    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        let inverse = 1.0 / noise::sigma(point);
        let (below, height) = normal::tabulated()((y - point.link[0]) * inverse);
        (below, height * inverse)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        point.link[0] + self.sd(point) * rng.sample::<f64, _>(StandardNormal)
    }
}
