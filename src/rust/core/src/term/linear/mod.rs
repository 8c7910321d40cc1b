//! A ridge regression on standardised columns, with no intercept.
//!
//! Its description holds the `columns`. Their p coefficients are independent `N(0, scale^2)`, and the
//! scale is half-Cauchy with median `half_range / (2 * sqrt(p))`, cut off at [`MAX_SCALE`] times
//! that. A draw's numbers are the coefficients.

mod columns;
mod components;
mod evaluate;
mod trades;

use std::sync::Arc;

use rand::RngExt;
use rand_distr::{ChiSquared, Exp1, StandardNormal};

pub use columns::Standardised;
pub use evaluate::Lines;
pub(super) use evaluate::open;

use super::{Groups, Prepared, Term, Training};
use crate::data::Column;
use crate::draws::{Draw, Recorder};
use crate::kernels::{Kernels, Values};
use crate::rescaling::Rescaling;
use crate::stats::accepts;
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::{Working, to_step};
use crate::{Error, Result, Rng, memory};
use components::Component;

/// Separable classes would otherwise drive the scale up without end.
const MAX_SCALE: f64 = 1000.0;
/// The draws with which the term leads a new chain.
const LEADING_DRAWS: usize = 40;

pub(super) fn prepare(term: &Value<'_>, training: &Training<'_>) -> Result<Prepared> {
    let (x, wanted) = (training.rows.x, term.positions("columns")?);
    let ordered = |&j: &usize| matches!(training.grid.get(j), Some(Column::Ordered { .. }));
    Error::require(wanted.iter().all(ordered), "the linear term's columns are ordered")?;
    let columns = wanted.into_iter().map(|column| Standardised::learn(x, column));
    let columns: Vec<_> = columns.filter(Standardised::varies).collect();
    let components: Arc<[Component]> = components::find(x, &columns).into();
    let median = training.half_range / (2.0 * (columns.len().max(1) as f64).sqrt());
    let (count, rows, kernels) = (columns.len(), x.rows(), training.index.kernels);
    let predictors: Arc<[usize]> = columns.iter().map(|each| each.column).collect();
    let start = move || -> Box<dyn Term> {
        Box::new(Linear {
            along: vec![0.0; components.len()],
            unseen: vec![0.0; count],
            scale: median,
            median,
            fit: Values::zeros(rows),
            exact: Values::zeros(rows),
            components: Arc::clone(&components),
            predictors: Arc::clone(&predictors),
            kernels,
        })
    };
    Ok(Prepared { start: Box::new(start), stored: Standardised::write(&columns) })
}

struct Linear {
    components: Arc<[Component]>,
    /// The place of each column among the predictors.
    predictors: Arc<[usize]>,
    /// The coefficient of each component.
    along: Vec<f64>,
    /// A draw of all coefficients from the prior, of which only the directions that the components
    /// leave out are used. New rows may lie in those.
    unseen: Vec<f64>,
    scale: f64,
    median: f64,
    /// The term at each row, in whole steps, and before it was rounded.
    fit: Values,
    exact: Values,
    kernels: Kernels,
}

impl Linear {
    /// Draws each component given the others, and then the scale twice: given the coefficients, and
    /// given their ratios to it. The first mixes well where the data say much, and the second where
    /// they say little. This leaves fractions in the residuals.
    fn draw(&mut self, working: &mut Working, rng: &mut Rng) {
        let prior_weight = working.variance / self.scale.powi(2);
        self.exact.fill(0.0);
        for (Component { scores, squares, .. }, along) in
            self.components.iter().zip(&mut self.along)
        {
            let weighted = working.weights.as_ref().map(|_| working.moments(scores, scores)[1]);
            let squares = weighted.unwrap_or(*squares);
            let total = working.moments(scores, &working.residual)[1] + squares * *along;
            let (inverse, normal) =
                (1.0 / (squares + prior_weight), rng.sample::<f64, _>(StandardNormal));
            let new = total * inverse + normal * (working.variance * inverse).sqrt();
            self.kernels.add_multiple(&mut working.residual, (*along - new) as f32, scores);
            self.kernels.add_multiple(&mut self.exact, new as f32, scores);
            *along = new;
        }
        self.draw_scale(rng);
        let Rescaling { factor, .. } = Rescaling::normal(working, &self.exact, rng);
        let density = |scale: f64| 1.0 / (self.median.powi(2) + scale * scale);
        let scale = self.scale * factor.abs();
        if self.allows(scale) && accepts(density(scale) / density(self.scale), rng) {
            self.scale = scale;
            self.along.iter_mut().for_each(|along| *along *= factor);
            self.kernels.add_multiple(&mut working.residual, (1.0 - factor) as f32, &self.exact);
            self.exact.iter_mut().for_each(|fit| *fit *= factor as f32);
        }
    }

    fn allows(&self, scale: f64) -> bool {
        0.0 < scale && scale <= MAX_SCALE * self.median
    }

    /// A half-Cauchy's square is an inverse gamma variable whose rate is gamma, and both are conjugate.
    fn draw_scale(&mut self, rng: &mut Rng) {
        let rate = rng.sample::<f64, _>(Exp1) / (self.median.powi(-2) + self.scale.powi(-2));
        let squares: f64 = self.along.iter().map(|along| along * along).sum();
        let chi_squared = ChiSquared::new(self.along.len() as f64 + 1.0).expect("df is positive");
        let scale = ((2.0 * rate + squares) / rng.sample(chi_squared)).sqrt();
        // Staying put is the Metropolis-Hastings step for a draw that ignored the cut-off.
        self.scale = if self.allows(scale) { scale } else { self.scale };
    }

    /// Runs `draw`, and then makes the residuals whole again.
    fn refit(&mut self, working: &mut Working, draw: impl FnOnce(&mut Self, &mut Working)) {
        let mut whole = Values::new(working.residual.iter().copied());
        draw(self, working);
        for ((residual, fit), &exact) in
            whole.iter_mut().zip(self.fit.iter_mut()).zip(self.exact.iter())
        {
            let new = to_step(exact.into()) as f32;
            *residual += std::mem::replace(fit, new) - new;
        }
        working.residual = whole;
    }
}

impl Term for Linear {
    fn update(&mut self, working: &mut Working, rng: &mut Rng, _: &Monitor) -> Result<()> {
        self.refit(working, |term, working| term.draw(working, rng));
        if self.unseen.len() > self.along.len() {
            self.unseen.fill_with(|| self.scale * rng.sample::<f64, _>(StandardNormal));
        }
        Ok(())
    }

    /// Trees that got to a linear signal first would take thousands of sweeps to give it up. So the
    /// term is fitted alone, with a level and a noise of its own.
    fn lead(&mut self, working: &mut Working, rng: &mut Rng) {
        let (variance, weight) = (working.variance, working.total_weight());
        self.refit(working, |term, working| {
            for _ in 0..if weight > 0.0 { LEADING_DRAWS } else { 0 } {
                let [total, squares] = working.moments(&working.residual, &working.residual);
                term.kernels.shift(&mut working.residual, (-total / weight) as f32);
                let found = (squares - total * total / weight) / working.residual.len() as f64;
                working.variance = found.max(1e-6 * variance);
                term.draw(working, rng);
            }
        });
        working.variance = variance;
    }

    fn update_prior(&mut self, _: bool, _: &mut Rng) {}

    fn subtract(&mut self, values: &mut Values) {
        self.kernels.add_multiple(values, -1.0, &self.fit);
    }

    fn trade(&mut self, later: &mut Groups, working: &mut Working, rng: &mut Rng) {
        self.trade_columns(later, working, rng);
    }

    fn parameters(&self) -> Vec<(String, f64)> {
        Vec::new()
    }

    fn record(&self, recorder: &mut Recorder) {
        let mut coefficients = self.unseen.clone();
        for (component, along) in self.components.iter().zip(&self.along) {
            let change = along - component.project(&self.unseen);
            let own = coefficients[component.start..].iter_mut().zip(&component.direction);
            own.for_each(|(coefficient, entry)| *coefficient += change * entry);
        }
        recorder.add_numbers(coefficients.into_iter().map(|coefficient| coefficient as f32));
    }

    /// The scale.
    fn save(&self) -> Vec<f64> {
        vec![self.scale]
    }

    fn restore(&mut self, draw: Draw<'_>, saved: &[f64]) -> Result<()> {
        let fits =
            draw.numbers.len() == self.unseen.len() && matches!(saved, &[s] if self.allows(s));
        Error::require(fits, "the draw fits the chain")?;
        self.scale = saved[0];
        self.unseen = memory::collect(draw.numbers.iter().map(|&number| number.into()));
        for (component, along) in self.components.iter().zip(&mut self.along) {
            *along = component.project(&self.unseen);
            self.kernels.add_multiple(&mut self.exact, *along as f32, &component.scores);
        }
        self.fit = Values::new(self.exact.iter().map(|&fit| to_step(fit.into()) as f32));
        Ok(())
    }
}
