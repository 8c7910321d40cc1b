//! A binary response, through the latent normal variables of Albert and Chib (1993):
//! `P(y[i] = 1) = Phi(offset[i] + f(x[i]))`.
//!
//! The description holds `y`, any `offset`, and the `center` toward which f(x) is shrunk.

use rand::RngExt;

use super::{Distribution, Family, Point};
use crate::kernels::Values;
use crate::stats::{normal, truncated_normal};
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Rescaling, Scale, Working, to_step};
use crate::{Error, Result, Rng, memory};

/// The steps in one standard deviation of a latent. Sums are exact up to 128 of those.
const UNIT_STEPS: f64 = (1 << 17) as f64;
/// From this margin on, the probability of the observed class is 1 to fifteen digits.
const CERTAIN: f64 = 8.0;
/// The latents drawn together, few enough to stay in the first-level cache.
const BATCH: usize = 256;

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let (y, center) = (family.doubles("y")?, family.number("center")?);
    let offset = family.by_row("offset", y.len())?;
    let known =
        |row| ((center + offset.map_or(0.0, |offset: &[f64]| offset[row])) * UNIT_STEPS) as f32;
    let known = memory::collect((0..y.len()).map(known));
    Error::require(known.iter().all(|known| known.is_finite()), "offsets are finite")?;
    let signs = memory::collect(y.iter().map(|&y| if y > 0.0 { 1.0 } else { -1.0 }));
    Ok(Box::new(Probit { signs, known, center }))
}

struct Probit {
    /// 1 for an event and -1 otherwise.
    signs: Vec<f32>,
    /// `center + offset`, in steps.
    known: Vec<f32>,
    center: f64,
}

impl Family for Probit {
    fn rows(&self) -> usize {
        self.signs.len()
    }

    fn scales(&self) -> Vec<Scale> {
        vec![Scale { center: self.center, step: 1.0 / UNIT_STEPS }]
    }

    fn half_range(&self, _: usize) -> f64 {
        3.0 * UNIT_STEPS
    }

    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        predictors[0].working.variance = UNIT_STEPS * UNIT_STEPS;
        self.update(predictors, rng);
    }

    /// A latent is its mean plus a residual, and has the sign of its row. So `sign * residual` is a
    /// standard normal above `-sign * mean`.
    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let working = &mut predictors[0].working;
        let (mut bounds, mut draws) = ([0.0; BATCH], [0.0; BATCH]);
        let rows = working.target.chunks_mut(BATCH).zip(working.residual.chunks_mut(BATCH));
        let data = self.signs.chunks(BATCH).zip(self.known.chunks(BATCH));
        for ((target, residual), (signs, known)) in rows.zip(data) {
            let count = target.len();
            let (residual, signs, known) =
                (&mut residual[..count], &signs[..count], &known[..count]);
            for row in 0..count {
                target[row] -= residual[row];
                bounds[row] = f64::from(-signs[row] * (target[row] + known[row])) / UNIT_STEPS;
            }
            truncated_normal::fill_above(&bounds[..count], &mut draws, rng);
            for row in 0..count {
                residual[row] = signs[row] * to_step(draws[row] * UNIT_STEPS) as f32;
                target[row] += residual[row];
            }
        }
    }

    fn propose_rescaling(&self, working: &Working, part: &Values, rng: &mut Rng) -> Rescaling {
        let normal = normal::tabulated();
        Rescaling::random_walk(working, part, rng, |row, new, old| {
            let chance = |fit: f64| {
                let margin =
                    f64::from(self.signs[row]) * (fit + f64::from(self.known[row])) / UNIT_STEPS;
                if margin > CERTAIN { 1.0 } else { normal(margin).0 }
            };
            chance(new) / chance(old)
        })
    }
}

pub(super) fn open(_: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(Bernoulli))
}

struct Bernoulli;

impl Distribution for Bernoulli {
    #[inline]
    fn mean(&self, point: Point<'_>, _: usize) -> f64 {
        normal::tabulated()(point.link[0]).0
    }

    fn sd(&self, point: Point<'_>) -> f64 {
        (normal::cdf(point.link[0]) * normal::cdf(-point.link[0])).sqrt()
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        normal::log_cdf((2.0 * y[0] - 1.0) * point.link[0])
    }

    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        let below =
            if (0.0..1.0).contains(&y) { normal::cdf(-point.link[0]) } else { (y > 0.0).into() };
        (below, f64::NAN)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        (rng.random::<f64>() < self.mean(point, 0)).into()
    }
}
