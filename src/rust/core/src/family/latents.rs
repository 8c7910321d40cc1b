//! What families with latents share: handing them to the terms, and a move without them.

use std::cell::Cell;

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::kernels::Values;
use crate::stats::accepts;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Working, to_step};
use crate::{Result, Rng};

/// The farthest target, in steps. It leaves room for the fit below 2^24.
const FARTHEST: f64 = (1 << 22) as f64;

/// From this many rows on, drawing the latents costs about as much as the trees.
const MANY_ROWS: usize = 4000;

/// When to draw the latents. On large data the trees' structure mixes so much more slowly that once
/// in three sweeps is enough. The description can set that as `refresh`.
pub(super) struct Refresh {
    every: usize,
    /// The sweeps to let pass.
    wait: usize,
    /// Whether a move has integrated the latents out. They must then be drawn before they are used.
    pub stale: Cell<bool>,
}

impl Refresh {
    pub fn read(family: &Value<'_>, rows: usize) -> Result<Self> {
        let every = family.optional("refresh", Value::count)?;
        Ok(Self::every(every.unwrap_or(if rows < MANY_ROWS { 1 } else { 3 }).max(1)))
    }

    pub fn every(sweeps: usize) -> Self {
        Self { every: sweeps, wait: 0, stale: Cell::new(false) }
    }

    /// The chance with which to try a move that takes a pass over the rows of its own.
    pub fn chance(&self) -> f64 {
        1.0 / self.every as f64
    }

    /// Whether to draw them in this sweep.
    pub fn is_due(&mut self) -> bool {
        let due = self.stale.take() || self.wait == 0;
        self.wait = if due { self.every } else { self.wait } - 1;
        due
    }
}

/// Gives each row the log likelihood `(pull * fit - weight * fit^2 / 2) / working.variance`, where
/// `each` gives the weight and the pull from the row's number and its fit.
///
/// The target is `pull / weight`, which under a tiny weight lies beyond the exact range of steps. Such
/// a row gets one more latent: a normal draw around its present fit. That leaves the posterior as it
/// is, and the weighted mean of the two is in range.
#[inline]
pub(super) fn present(
    working: &mut Working,
    rng: &mut Rng,
    mut each: impl FnMut(usize, f64, &mut Rng) -> [f64; 2],
) {
    let Working { target, residual, weights, variance, .. } = working;
    let weights = weights.get_or_insert_with(|| Values::zeros(target.len()));
    let rows = target.iter_mut().zip(residual.iter_mut()).zip(weights.iter_mut());
    for (row, ((target, residual), kept)) in rows.enumerate() {
        let fit = *target - *residual;
        let [mut weight, mut pull] = each(row, fit.into(), rng);
        if pull.abs() > FARTHEST * weight {
            let extra = (pull.abs() / FARTHEST).max(*variance * (4.0 / FARTHEST).powi(2));
            let error = rng.sample::<f64, _>(StandardNormal) * (*variance / extra).sqrt();
            (weight, pull) = (weight + extra, pull + extra * (f64::from(fit) + error));
        }
        *target = if weight > 0.0 { to_step(pull / weight) as f32 } else { fit };
        (*residual, *kept) = (*target - fit, weight as f32);
    }
}

/// A symmetric proposal, for a parameter whose standard deviation is `sd` within a small factor.
pub(super) fn jitter(sd: f64, rng: &mut Rng) -> f64 {
    sd * rng.random_range(1.0..4.0) * rng.sample::<f64, _>(StandardNormal)
}

/// Accepts or rejects adding about `amount` steps to a predictor, and gives the steps if it accepts.
/// `log_ratio` sees the shifted fit and the steps, and covers all but the prior of the terms.
pub(super) fn try_shift(
    predictor: &mut Predictor,
    amount: f64,
    rng: &mut Rng,
    log_ratio: impl FnOnce(&Working, f64) -> f64,
) -> Option<f64> {
    let (added, log_prior) = predictor.level().map_or((0.0, 0.0), |level| {
        let added = predictor.shift(amount);
        (added, level.precision * added * (level.mean - 0.5 * added))
    });
    if accepts((log_prior + log_ratio(&predictor.working, added)).exp(), rng) {
        return Some(added);
    }
    if added != 0.0 {
        predictor.shift(-added);
    }
    None
}
