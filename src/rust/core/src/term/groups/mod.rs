//! The effects of one grouping: row `i` of group `j` gains `u[j] . z[i]`, with `u[j] ~ N(0, L L')`.
//!
//! Its description holds the fields of [`Design::read`], the `cutoff` of [`Covariance`], and the
//! `names` of its parameters: each column's standard deviation, then the correlation of each column
//! with the earlier ones of its block. The flag `rescale` adds a move that pays only where the family
//! integrates latents out. A draw's numbers are `L` by rows, then each group's effects in whole steps.

/// Calls a function with the number of columns as a constant, so that its loops unroll.
macro_rules! by_width {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            3 => $function::<3>($($argument),*),
            4 => $function::<4>($($argument),*),
            5 => $function::<5>($($argument),*),
            _ => $function::<{ $crate::term::groups::MAX_WIDTH }>($($argument),*),
        }
    };
}

mod covariance;
mod design;
mod evaluate;
mod exponential;
mod forests;
mod lines;
mod nested;
mod normal;

use std::sync::Arc;

pub(super) use evaluate::open;

use super::{Level, Prepared, Term, Training};
use crate::draws::{Draw, Recorder};
use crate::kernels::Values;
use crate::rescaling::Rescaling;
use crate::stats::accepts;
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::{Working, to_step};
use crate::{Error, Result, Rng, memory};
use covariance::Covariance;
use design::Design;
use forests::SharedPredictors;
pub use lines::Trend;
use nested::Nesting;
use normal::Quadratics;

/// The most effects that one group has.
const MAX_WIDTH: usize = 6;

pub(super) fn prepare(term: &Value<'_>, training: &Training<'_>) -> Result<Prepared> {
    let design = Arc::new(Design::read(term, training.rows.z)?);
    let cutoff = term.number("cutoff")?;
    Error::require(cutoff > 1.0 && cutoff.is_finite(), "the cutoff is above the prior's scale")?;
    let covariance = Covariance::new(&design.blocks, training.half_range, cutoff);
    let Value::Texts(names) = term.get("names")? else { return Err(Error::Invalid("names")) };
    let names: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    Error::require(names.len() == covariance.save().len(), "each parameter has a name")?;
    let shared = SharedPredictors::find(&design, training)?.map(Arc::new);
    let trends: Arc<[Trend]> = Trend::find(&design, training.rows.x).into();
    let rescales = term.flag("rescale");
    let (stored, step) = (design.source.write(), training.scale.step);
    let start = move || -> Box<dyn Term> {
        Box::new(Groups {
            effects: memory::filled(0.0, design.groups * design.width),
            design: Arc::clone(&design),
            covariance: covariance.clone(),
            shared: shared.clone(),
            trends: Arc::clone(&trends),
            rescales,
            nestings: Vec::new(),
            names: names.clone(),
            step,
            early: true,
        })
    };
    Ok(Prepared { start: Box::new(start), stored })
}

/// The effects of one grouping, in one chain.
pub struct Groups {
    design: Arc<Design>,
    covariance: Covariance,
    /// Group after group, in whole steps.
    effects: Vec<f64>,
    shared: Option<Arc<SharedPredictors>>,
    trends: Arc<[Trend]>,
    rescales: bool,
    /// How each later term that has been met, known by its column of codes, lies within this one.
    nestings: Vec<(usize, Option<Nesting>)>,
    names: Vec<String>,
    step: f64,
    early: bool,
}

impl Groups {
    /// Takes new effects, and leaves the residuals current.
    fn assign(&mut self, effects: Vec<f64>, working: &mut Working) {
        self.design.replace(&self.effects, &effects, &mut working.residual);
        self.effects = effects;
    }

    /// Adds `amount(group)` at every row of each group, and leaves the residuals to the caller.
    fn raise(&mut self, amount: impl Fn(usize) -> f64) {
        for (group, effects) in self.effects.chunks_exact_mut(self.design.width).enumerate() {
            effects[..self.design.intercepts].iter_mut().for_each(|each| *each += amount(group));
        }
    }

    /// The prior of an amount taken from one group's intercept: its precision, and each group's mean.
    fn intercept_prior(&self) -> Option<(f64, impl ExactSizeIterator<Item = f64>)> {
        let Design { width, intercepts, .. } = *self.design;
        (intercepts > 0).then(|| {
            let pull = self.covariance.precision().columns(0, intercepts).column_sum();
            let precision = pull.rows(0, intercepts).sum();
            let pull: Vec<f64> = pull.iter().map(|each| each / precision).collect();
            let mean = move |effects: &[f64]| effects.iter().zip(&pull).map(|(u, w)| u * w).sum();
            (precision, self.effects.chunks_exact(width).map(mean))
        })
    }

    /// While the trees are still growing, the slopes would take up the trend that all groups share,
    /// and give it back only slowly.
    fn center_slopes(&self, effects: &mut [f64]) {
        let Design { width, intercepts, groups, .. } = *self.design;
        for column in intercepts..width {
            let total: f64 = effects[column..].iter().step_by(width).sum();
            let mean = (total / groups as f64).round();
            effects[column..].iter_mut().step_by(width).for_each(|slope| *slope -= mean);
        }
    }
}

impl Term for Groups {
    /// Given the effects, their covariance could hardly move when each group says little. So it is
    /// drawn with them integrated out, and they follow.
    fn update(&mut self, working: &mut Working, rng: &mut Rng, monitor: &Monitor) -> Result<()> {
        monitor.check()?;
        let Self { design, covariance, effects, .. } = self;
        let mut effects = if working.exponential.is_some() {
            exponential::draw(design, effects, working, covariance, rng)
        } else {
            Quadratics::of_rows(design, effects, working).draw(covariance, rng)
        };
        if self.early {
            self.center_slopes(&mut effects);
        }
        self.assign(effects, working);
        Ok(())
    }

    fn takes_exponential(&self) -> bool {
        true
    }

    fn update_prior(&mut self, early: bool, _: &mut Rng) {
        self.early = early;
    }

    fn subtract(&mut self, values: &mut Values) {
        self.design.replace(&memory::filled(0.0, self.effects.len()), &self.effects, values);
    }

    fn rescaling_period(&self) -> Option<usize> {
        self.rescales.then_some(super::RESCALING_PERIOD)
    }

    fn rescale(&mut self, proposal: Rescaling, working: &mut Working, rng: &mut Rng) {
        let Rescaling { factor, odds } = proposal;
        if factor > 0.0 && accepts(odds * self.covariance.rescaling_odds(factor), rng) {
            self.covariance.rescale(factor);
            let effects = self.effects.iter().map(|effect| to_step(factor * effect));
            self.assign(memory::collect(effects), working);
        }
    }

    fn level(&self) -> Option<Level> {
        let ((precision, means), groups) = (self.intercept_prior()?, self.design.groups as f64);
        Some(Level { mean: -means.sum::<f64>() / groups, precision: precision * groups })
    }

    fn shift(&mut self, amount: f64, working: &mut Working) -> f64 {
        let added = if self.design.intercepts > 0 { amount.round() } else { 0.0 };
        self.raise(|_| added);
        working.kernels.shift(&mut working.residual, -added as f32);
        added
    }

    fn as_groups(&mut self) -> Option<&mut Groups> {
        Some(self)
    }

    fn trade(&mut self, later: &mut Groups, working: &mut Working, rng: &mut Rng) {
        self.trade_with_nested(later, working, rng);
    }

    fn parameters(&self) -> Vec<(String, f64)> {
        let values = self.covariance.describe(&(&self.design.source.transform * self.step));
        self.names.iter().cloned().zip(values).collect()
    }

    fn record(&self, recorder: &mut Recorder) {
        let factor = self.covariance.factor();
        let number = |at: usize| factor.get(at).unwrap_or_else(|| &self.effects[at - factor.len()]);
        recorder.add_numbers((0..factor.len() + self.effects.len()).map(|at| *number(at) as f32));
    }

    fn save(&self) -> Vec<f64> {
        self.covariance.save()
    }

    fn restore(&mut self, draw: Draw<'_>, saved: &[f64]) -> Result<()> {
        let effects = draw.numbers.get(self.design.width.pow(2)..).unwrap_or_default();
        Error::require(effects.len() == self.effects.len(), "the draw fits the chain")?;
        self.effects = memory::collect(effects.iter().map(|&effect| f64::from(effect)));
        self.early = false;
        self.covariance.restore(saved)
    }
}
