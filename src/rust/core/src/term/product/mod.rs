//! Another term times a known number for each row, `z[i] * g(x[i])`, as in a treatment's effect.
//!
//! Its description holds the `inner` term g, the position of the `multiplier` among the columns that
//! no tree splits, and the `reach` of the prior on g as a share of its predictor's.
//!
//! A residual `r` of weight `w` tells g as much as a residual `r / z` of weight `w * z^2` would tell
//! a plain term. So g is fitted to that regression, and knows nothing of z.

mod evaluate;

use std::sync::Arc;

pub(super) use evaluate::open;

use super::{Groups, Prepared, Term, Training};
use crate::data::Rows;
use crate::draws::{Draw, Recorder};
use crate::kernels::Values;
use crate::rescaling::Rescaling;
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::{Working, to_step};
use crate::{Error, Result, Rng, memory, record};

/// Below this, a multiplier rounds any value of g to no steps, and dividing by it could overflow.
const NEGLIGIBLE: f64 = 1e-9;

/// The column of `rows` that `term` is multiplied by.
fn multipliers<'a>(term: &Value<'_>, rows: Rows<'a>) -> Result<&'a [f64]> {
    let column = term.count("multiplier")?.wrapping_sub(1);
    Error::require(column < rows.z.columns(), "the multiplier is a column of z")?;
    let values = rows.z.column(column);
    Error::require(values.iter().all(|z| z.is_finite()), "multipliers are finite").map(|()| values)
}

pub(super) fn prepare(term: &Value<'_>, training: &Training<'_>) -> Result<Prepared> {
    let cleaned = |&z: &f64| if z.abs() < NEGLIGIBLE { 0.0 } else { z as f32 };
    let multipliers =
        Arc::new(memory::collect(multipliers(term, training.rows)?.iter().map(cleaned)));
    let half_range = training.half_range * term.number("reach")?;
    Error::require(half_range > 0.0 && half_range.is_finite(), "the reach is positive")?;
    let inner = super::prepare(term.get("inner")?, &Training { half_range, ..*training })?;
    let stored = record!(multiplier = term.count("multiplier")?, inner = inner.stored);
    let (rows, kernels) = (multipliers.len(), training.index.kernels);
    let start = move || -> Box<dyn Term> {
        Box::new(Product {
            inner: (inner.start)(),
            multipliers: Arc::clone(&multipliers),
            divided: Working::new(rows, kernels),
            negated: Values::zeros(rows),
        })
    };
    Ok(Prepared { start: Box::new(start), stored })
}

struct Product {
    inner: Box<dyn Term>,
    multipliers: Arc<Vec<f32>>,
    /// The regression that the inner term sees.
    divided: Working,
    /// Minus the inner term at each row. The divided residuals can be too large to read it off them.
    negated: Values,
}

impl Product {
    /// Minus the product at each row, in whole steps.
    fn negated_product(&self) -> impl Iterator<Item = f32> {
        let rows = self.multipliers.iter().zip(self.negated.iter());
        rows.map(|(&z, &g)| to_step(f64::from(z) * f64::from(g)) as f32)
    }

    fn measure_inner(&mut self) {
        self.negated.fill(0.0);
        self.inner.subtract(&mut self.negated);
    }

    fn divide(&mut self, working: &Working) {
        let Working { target, residual, weights, variance, .. } = &mut self.divided;
        *variance = working.variance;
        for ((divided, &whole), &z) in
            residual.iter_mut().zip(working.residual.iter()).zip(self.multipliers.iter())
        {
            *divided = if z == 0.0 { 0.0 } else { to_step((whole / z).into()) as f32 };
        }
        let fits = residual.iter().zip(self.negated.iter());
        target.iter_mut().zip(fits).for_each(|(target, (left, negated))| *target = left - negated);
        let weights = weights.get_or_insert_with(|| Values::zeros(target.len()));
        weights.iter_mut().zip(self.multipliers.iter()).for_each(|(weight, z)| *weight = z * z);
        if let Some(own) = &working.weights {
            weights.iter_mut().zip(own.iter()).for_each(|(weight, own)| *weight *= own);
        }
    }

    /// Lets `change` work on the inner term, and passes the result on to the residuals of `working`.
    fn change_inner<T>(
        &mut self,
        working: &mut Working,
        change: impl FnOnce(&mut dyn Term, &mut Working) -> T,
    ) -> T {
        self.divide(working);
        let result = change(&mut *self.inner, &mut self.divided);
        let residuals = working.residual.iter_mut();
        residuals.zip(self.negated_product()).for_each(|(residual, old)| *residual -= old);
        self.measure_inner();
        self.subtract(&mut working.residual);
        result
    }
}

impl Term for Product {
    fn update(&mut self, working: &mut Working, rng: &mut Rng, monitor: &Monitor) -> Result<()> {
        self.change_inner(working, |inner, divided| inner.update(divided, rng, monitor))
    }

    fn update_prior(&mut self, early: bool, rng: &mut Rng) {
        self.inner.update_prior(early, rng);
    }

    fn subtract(&mut self, values: &mut Values) {
        values.iter_mut().zip(self.negated_product()).for_each(|(value, fit)| *value += fit);
    }

    fn rescaling_period(&self) -> Option<usize> {
        self.inner.rescaling_period()
    }

    fn rescale(&mut self, proposal: Rescaling, working: &mut Working, rng: &mut Rng) {
        self.change_inner(working, |inner, divided| inner.rescale(proposal, divided, rng));
    }

    fn trade(&mut self, later: &mut Groups, working: &mut Working, rng: &mut Rng) {
        if let Some(prior) = self.inner.level() {
            later.follow(&Arc::clone(&self.multipliers), prior, working, rng, |amount, working| {
                self.change_inner(working, |inner, divided| inner.shift(amount, divided))
            });
        }
    }

    fn parameters(&self) -> Vec<(String, f64)> {
        self.inner.parameters()
    }

    fn take_tally(&mut self) -> Vec<(&'static str, [u64; 2])> {
        self.inner.take_tally()
    }

    fn record(&self, recorder: &mut Recorder) {
        self.inner.record(recorder);
    }

    fn save(&self) -> Vec<f64> {
        self.inner.save()
    }

    fn restore(&mut self, draw: Draw<'_>, saved: &[f64]) -> Result<()> {
        self.inner.restore(draw, saved)?;
        self.measure_inner();
        Ok(())
    }
}
