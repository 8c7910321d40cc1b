//! A binary response, through the latent normal variables of Albert and Chib (1993):
//! `P(y[i] = 1) = Phi(offset[i] + f(x[i]))`.
//!
//! The description holds `y`, any `offset`, and the `center` toward which f(x) is shrunk. With
//! `weights` it is as in [`super::binomial`], and the successes and failures are whole numbers.

use std::marker::PhantomData;

use super::binomial::{Binomial, Link, Trials};
use super::{Distribution, Family, latents};
use crate::kernels::{Kernels, Values};
use crate::rescaling::Rescaling;
use crate::stats::log_product::LogProduct;
use crate::stats::{Normals, normal, truncated_normal, truncated_sum};
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Scale, Working, to_step};
use crate::{Error, Result, Rng, memory};

/// The steps in one standard deviation of a latent. Sums are exact up to 128 of those.
const UNIT_STEPS: f64 = (1 << 17) as f64;
/// From this margin on, the probability of the observed class is 1 to fifteen digits.
const CERTAIN: f64 = 8.0;
/// The latents drawn together, few enough to stay in the first-level cache.
const BATCH: usize = 256;

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    if family.find("weights").is_some() {
        let mut trials = Trials::<Probit>::read(family)?;
        let whole = |count: &f64| (count - count.round()).abs() <= 1e-6 * count.max(1.0);
        Error::require(trials.counts.iter().flatten().all(whole), "the counts are whole numbers")?;
        trials.counts.iter_mut().flatten().for_each(|count| *count = count.round());
        return Ok(Box::new(trials));
    }
    let (y, center) = (family.doubles("y")?, family.number("center")?);
    let offset = family.by_row("offset", y.len())?;
    let known =
        |row| ((center + offset.map_or(0.0, |offset: &[f64]| offset[row])) * UNIT_STEPS) as f32;
    let known = memory::collect((0..y.len()).map(known));
    Error::require(known.iter().all(|known| known.is_finite()), "offsets are finite")?;
    let signs = memory::collect(y.iter().map(|&y| if y > 0.0 { 1.0 } else { -1.0 }));
    Ok(Box::new(Binary { signs, known, center }))
}

/// One trial in each row.
struct Binary {
    /// 1 for an event and -1 otherwise.
    signs: Vec<f32>,
    /// `center + offset`, in steps.
    known: Vec<f32>,
    center: f64,
}

impl Family for Binary {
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
        let working = &mut predictors[0].working;
        (working.variance, working.weights) = (UNIT_STEPS * UNIT_STEPS, None);
        self.update(predictors, rng);
    }

    /// A latent is its mean plus a residual, and has the sign of its row. So `sign * residual` is a
    /// standard normal above `-sign * mean`.
    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let working = &mut predictors[0].working;
        let (kernels, normals) = (working.kernels, &mut Normals::new(working.kernels));
        let (mut bounds, mut draws) = ([0.0; BATCH], [0.0; BATCH]);
        let rows = working.target.chunks_mut(BATCH).zip(working.residual.chunks_mut(BATCH));
        let data = self.signs.chunks(BATCH).zip(self.known.chunks(BATCH));
        kernels.vectorize(
            #[inline(always)]
            || {
                for ((target, residual), (signs, known)) in rows.zip(data) {
                    let count = target.len();
                    let (residual, signs, known) =
                        (&mut residual[..count], &signs[..count], &known[..count]);
                    for row in 0..count {
                        target[row] -= residual[row];
                        bounds[row] =
                            f64::from(-signs[row] * (target[row] + known[row])) / UNIT_STEPS;
                    }
                    truncated_normal::fill_above(&bounds[..count], &mut draws, normals, rng);
                    for row in 0..count {
                        residual[row] = signs[row] * to_step(draws[row] * UNIT_STEPS) as f32;
                        target[row] += residual[row];
                    }
                }
            },
        );
    }

    fn propose_rescaling(&self, working: &Working, part: &Values, rng: &mut Rng) -> Rescaling {
        let normal = normal::tabulated();
        Rescaling::walk_by_row(working, part, part.len() as f64, rng, |odds, row, new, old| {
            let chance = |fit: f64| {
                let margin =
                    f64::from(self.signs[row]) * (fit + f64::from(self.known[row])) / UNIT_STEPS;
                if margin > CERTAIN { 1.0 } else { normal(margin).0 }
            };
            odds.times(chance(new) / chance(old), 1.0);
        })
    }
}

pub(super) fn open(_: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(Binomial::<Probit>(PhantomData)))
}

/// The link, for rows that stand for several trials. Each trial has its latent, and the terms need only
/// a row's sum of them.
pub(super) struct Probit;

impl Link for Probit {
    const UNIT_STEPS: f64 = UNIT_STEPS;
    const SD: f64 = 1.0;

    #[inline]
    fn chance(link: f64) -> f64 {
        normal::tabulated()(link).0
    }

    fn log_chance(link: f64) -> f64 {
        normal::log_cdf(link)
    }

    fn log_ratio(counts: &[[f64; 2]], [new, old]: [&mut [f64]; 2], _: Kernels) -> f64 {
        let mut odds = LogProduct::ONE;
        for ((counts, &mut new), &mut old) in counts.iter().zip(new).zip(old) {
            for side in (0..2).filter(|&side| counts[side] > 0.0) {
                odds.times_intervals(intervals(new)[side], intervals(old)[side], counts[side]);
            }
        }
        odds.log()
    }

    fn present(trials: &Trials<Self>, working: &mut Working, rng: &mut Rng) {
        latents::present(working, rng, |row, fit, rng| {
            let sides = intervals(trials.link(row, fit)).into_iter().zip(trials.counts[row]);
            let errors: f64 =
                sides.map(|(ends, count)| truncated_sum::draw(ends, count, rng)).sum();
            let weight = trials.counts[row][0] + trials.counts[row][1];
            [weight, weight * fit + errors * UNIT_STEPS]
        });
    }
}

/// Where the error of a latent lies, for a success and for a failure.
#[inline]
fn intervals(link: f64) -> [[f64; 2]; 2] {
    [[-link, f64::INFINITY], [f64::NEG_INFINITY, -link]]
}
