//! A second predictor g(x) for the noise, whose scale at a row is then `sigma * exp(g(x))`.
//!
//! A description asks for it with a `floor`, in the units of y. Each row's squared residual counts as
//! that much squared larger, since tied responses would otherwise drive their variance to zero.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::kernels::Values;
use crate::stats::accepts;
use crate::term::Predictor;
use crate::working::{Exponential, LOG_STEP, Scale, Working};
use crate::{Rng, memory};

/// The scale of g(x).
pub(super) const SCALE: Scale = Scale { center: 0.0, step: LOG_STEP };
/// The distance in g(x) that is k prior standard deviations, in steps.
pub(super) const HALF_RANGE: f64 = 0.5 / LOG_STEP;
/// The change in the log precision for each step of g(x).
const PRECISION_STEP: f64 = -2.0 * LOG_STEP;

/// What a chain keeps for g(x).
pub(super) struct Variance {
    /// The rows' own weights, over their mean.
    weights: Vec<f32>,
    /// One half for each row that has weight.
    halves: Values,
    /// The square of the floor, in steps.
    floor: f64,
    /// The mean of g(x) over the rows. The data fix only its sum with the log of sigma.
    pub level: f64,
}

impl Variance {
    pub fn new(weights: Option<&[f32]>, rows: usize, floor: f64) -> Self {
        let weights = memory::collect((0..rows).map(|row| weights.map_or(1.0, |all| all[row])));
        let halves = Values::new(weights.iter().map(|&w| if w > 0.0 { 0.5 } else { 0.0 }));
        Self { weights, halves, floor: floor * floor, level: 0.0 }
    }

    /// The likelihood of g(x) is exponential in the log precision, with A one half and B half the
    /// row's weighted square over the `variance`.
    pub fn aim(&self, variance: f64, squares: impl Iterator<Item = f64>, working: &mut Working) {
        let precision = 1.0 / variance;
        let likelihood = working.exponential.get_or_insert_with(|| {
            let [counts, exposures] = [self.weights.len(); 2].map(Values::zeros);
            Exponential { counts, exposures, step: PRECISION_STEP }
        });
        likelihood.counts.copy_from_slice(&self.halves);
        let rows = likelihood.exposures.iter_mut().zip(self.weights.iter().zip(self.halves.iter()));
        for ((exposure, (&weight, &half)), square) in rows.zip(squares) {
            *exposure = half * (precision * (f64::from(weight) * square + self.floor)) as f32;
        }
    }

    /// Gives each row's precision, and what the floor adds to the sum of squares.
    pub fn precisions(&mut self, working: &Working) -> (Vec<f32>, f64) {
        let factors = working.factors(PRECISION_STEP);
        let counted = 2.0 * working.kernels.moments(&self.halves, &factors, None)[1];
        // The target is zero.
        let [total, _] = working.kernels.moments(&working.residual, &working.residual, None);
        self.level = -LOG_STEP * total / self.weights.len() as f64;
        let rows = self.weights.iter().zip(factors.iter());
        (memory::collect(rows.map(|(weight, factor)| weight * factor)), self.floor * counted)
    }
}

/// Proposes from its prior an amount for g(x) to gain and the log of sigma to lose, which no row
/// feels. `log_prior` is the log density of the log of a variance. Gives the new `variance`.
pub(super) fn trade_level(
    variance: f64,
    log_prior: impl Fn(f64) -> f64,
    predictor: &mut Predictor,
    rng: &mut Rng,
) -> f64 {
    let Some(level) = predictor.level() else { return variance };
    let after = |amount: f64| variance * (PRECISION_STEP * amount).exp();
    let amount = level.mean + rng.sample::<f64, _>(StandardNormal) / level.precision.sqrt();
    let odds = (log_prior(after(amount)) - log_prior(variance)).exp();
    if accepts(odds, rng) { after(predictor.shift(amount)) } else { variance }
}
