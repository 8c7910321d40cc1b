//! Geweke's (2004) joint test. Alternating sweeps with fresh draws of y keeps the joint distribution
//! of the unknowns and y, so averages along the way must match direct draws from the prior.
//!
//! Each batch starts from a direct draw of its own. Batches are then independent and need no burn-in,
//! however slowly the sampler mixes.
//!
//! A [`Case`] joins any [`FamilyCase`] to any [`TermCase`]s. Each has a file, with its tests.

mod classes;
mod counts;
mod designs;
mod groups;
mod hard;
mod hazards;
mod latent_noise;
mod linear;
mod monotone;
mod normal;
mod product;
mod soft;
mod variance;

use rand::{RngExt, SeedableRng};
use rustbart_core::chain::Chain;
use rustbart_core::draws::{Draw, Recorder};
use rustbart_core::family::{self, Family};
use rustbart_core::model::{Data, Model};
use rustbart_core::value::Value;
use rustbart_core::workers::Monitor;
use rustbart_core::{Rng, record};

use crate::comparison::{Comparison, Estimate, assert_agree};
use crate::design::Design;

const BATCHES: usize = 5000;
/// The draws of y in a batch of the chain, and in a batch of direct draws.
const ROUNDS: usize = 40;
const DIRECT_ROUNDS: usize = 15;
/// Enough for a rescaling of the leaves, and for a sweep that depends on what it left behind.
const SWEEPS: usize = 4;

/// A term, stated a second time.
pub trait TermCase {
    /// The description of the core's term.
    fn describe(&self) -> Value<'static>;

    /// A direct draw from the prior: what the term would record, and what it would save.
    fn draw(&self, setting: &Setting<'_>, rng: &mut Rng) -> (Recorder, Vec<f64>);

    /// The term at each row, in steps.
    fn fit(&self, setting: &Setting<'_>, draw: Draw<'_>) -> Vec<f64>;

    fn statistics(&self, setting: &Setting<'_>, draw: Draw<'_>, saved: &[f64], to: &mut Statistics);
}

/// A family, stated a second time. `fits` hold the sum of each predictor's terms at each row, on the
/// link scale, without its prior mean or any offset.
pub trait FamilyCase {
    /// For each predictor, the distance on the link scale that is k prior standard deviations.
    fn half_ranges(&self) -> Vec<f64>;

    /// A direct draw from the prior of what the family would save.
    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64>;

    /// Whether the draw of its parameters also shifts the terms, which then no longer go with the
    /// earlier parameters.
    fn shifts_terms(&self) -> bool {
        false
    }

    /// The description of the core's family, with new responses.
    fn draw_data(&self, fits: &[Vec<f64>], parameters: &[f64], rng: &mut Rng) -> Value<'static>;

    fn statistics(
        &self,
        fits: &[Vec<f64>],
        parameters: &[f64],
        data: &Value<'_>,
        to: &mut Statistics,
    );
}

/// What a term's prior depends on. Both numbers are on the link scale.
pub struct Setting<'a> {
    pub design: &'a Design,
    pub half_range: f64,
    pub step: f64,
}

/// Functions of the unknowns and y, each with what it measures and for which row or column.
#[derive(Default)]
pub struct Statistics(Vec<((&'static str, usize), f64)>);

impl Statistics {
    pub fn add(&mut self, name: &'static str, position: usize, value: f64) {
        self.0.push(((name, position), value));
    }
}

/// Brings a value with heavy tails into a bounded range.
pub fn squash(value: f64) -> f64 {
    value / (1.0 + value.abs())
}

/// Stands between the family and the chain, for negative controls.
type Tamper = fn(Box<dyn Family>) -> Box<dyn Family>;

pub struct Case {
    design: Design,
    family: Box<dyn FamilyCase>,
    /// Each term, with the predictor that it adds to.
    terms: Vec<(usize, Box<dyn TermCase>)>,
    steps: Vec<f64>,
}

/// All unknowns.
struct State {
    segment: Value<'static>,
    saved: Value<'static>,
    /// The parameters with which the terms were drawn. They too have the joint distribution.
    earlier: Vec<f64>,
}

impl State {
    fn parameters(&self) -> &[f64] {
        self.saved.doubles("family").unwrap()
    }
}

impl Case {
    pub fn new(design: Design, family: impl FamilyCase + 'static) -> Self {
        let rng = &mut Rng::seed_from_u64(0);
        let fits = vec![vec![0.0; design.rows()]; family.half_ranges().len()];
        let data = family.draw_data(&fits, &family.draw_parameters(rng), rng);
        let steps = family::read(&data).unwrap().scales().iter().map(|scale| scale.step).collect();
        Self { design, family: Box::new(family), terms: Vec::new(), steps }
    }

    /// Adds a term to a predictor, counting from 0.
    pub fn with(mut self, predictor: usize, term: impl TermCase + 'static) -> Self {
        self.terms.push((predictor, Box::new(term)));
        self
    }

    /// Fails by chance under once in 100,000 seeds.
    pub fn check(&self, name: &str) {
        assert_agree(name, &self.compare(BATCHES, None));
    }

    fn each_term(&self) -> impl Iterator<Item = (&dyn TermCase, usize, Setting<'_>)> {
        self.terms.iter().map(|&(at, ref term)| {
            let (half_range, step) = (self.family.half_ranges()[at], self.steps[at]);
            (&**term, at, Setting { design: &self.design, half_range, step })
        })
    }

    fn draws<'a>(&self, state: &'a State) -> Vec<Draw<'a>> {
        state.segment.elements().map(|records| self.design.open(records)).collect()
    }

    fn draw(&self, rng: &mut Rng) -> State {
        let drawn = self.each_term().map(|(term, _, setting)| term.draw(&setting, rng));
        let (records, saved): (Vec<_>, Vec<_>) = drawn
            .map(|(recorder, saved)| (recorder.finish().unwrap(), record!(saved = saved)))
            .unzip();
        let earlier = self.family.draw_parameters(rng);
        let saved = record!(family = earlier.clone(), terms = Value::list(saved));
        State { segment: Value::list(records), saved, earlier }
    }

    fn fits(&self, state: &State) -> Vec<Vec<f64>> {
        let mut fits = vec![vec![0.0; self.design.rows()]; self.steps.len()];
        for ((term, at, setting), draw) in self.each_term().zip(self.draws(state)) {
            let rows = fits[at].iter_mut().zip(term.fit(&setting, draw));
            rows.for_each(|(sum, fit)| *sum += setting.step * fit);
        }
        fits
    }

    fn draw_data(&self, state: &State, rng: &mut Rng) -> Value<'static> {
        self.family.draw_data(&self.fits(state), state.parameters(), rng)
    }

    fn statistics(&self, state: &State, data: &Value<'_>) -> Statistics {
        let (mut to, fits) = (Statistics::default(), self.fits(state));
        let states =
            self.draws(state).into_iter().zip(state.saved.get("terms").unwrap().elements());
        for ((term, _, setting), (draw, saved)) in self.each_term().zip(states) {
            term.statistics(&setting, draw, saved.doubles("saved").unwrap(), &mut to);
        }
        for (row, &fit) in fits.iter().flatten().enumerate() {
            to.add("fit", row, squash(fit));
            to.add("size of fit", row, squash(fit.abs()));
        }
        let earlier = (!self.family.shifts_terms()).then_some(&state.earlier[..]);
        for parameters in std::iter::once(state.parameters()).chain(earlier) {
            self.family.statistics(&fits, parameters, data, &mut to);
        }
        to
    }

    fn direct_round(&self, rng: &mut Rng) -> Statistics {
        let state = self.draw(rng);
        self.statistics(&state, &self.draw_data(&state, rng))
    }

    fn restored(&self, rows: &Data<'_>, data: &Value<'_>, state: &State, seed: u64) -> Chain {
        let describe =
            |(term, at, _): (&dyn TermCase, usize, _)| term.describe().with("predictor", at + 1);
        let model =
            record!(family = data.clone(), terms = Value::list(self.each_term().map(describe)));
        let mut chain = Model::read(&model, rows).unwrap().chain(seed).unwrap();
        chain.restore(&self.draws(state), &state.saved).unwrap();
        chain
    }

    /// New data reach one chain that `lives` through the batch, or else a chain restored for each.
    fn chain_batch(
        &self,
        rows: &Data<'_>,
        lives: bool,
        tamper: Option<Tamper>,
        rng: &mut Rng,
    ) -> Vec<f64> {
        let (monitor, mut state, mut kept) = (&Monitor::default(), self.draw(rng), None::<Chain>);
        batch(ROUNDS, || {
            let data = self.draw_data(&state, rng);
            let mut chain =
                kept.take().unwrap_or_else(|| self.restored(rows, &data, &state, rng.random()));
            if lives {
                let family = tamper.unwrap_or(|family| family)(family::read(&data).unwrap());
                chain.replace_family(family).unwrap();
            }
            (1..SWEEPS).for_each(|_| chain.sweep(false, monitor).unwrap());
            let earlier = chain.family().save();
            chain.sweep(false, monitor).unwrap();
            let segment = chain.current_draw(&self.design.grid).unwrap();
            state = State { segment, saved: chain.save(), earlier };
            kept = lives.then_some(chain);
            self.statistics(&state, &data)
        })
    }

    fn compare(&self, batches: usize, tamper: Option<Tamper>) -> Vec<Comparison> {
        let (rng, rows) = (&mut Rng::seed_from_u64(1), &self.design.data());
        let lives = |number: usize| tamper.is_some() || number.is_multiple_of(2);
        let found = Vec::from_fn(batches, |at| self.chain_batch(rows, lives(at), tamper, rng));
        let direct = Vec::from_fn(batches, |_| batch(DIRECT_ROUNDS, || self.direct_round(rng)));
        let estimates = Estimate::each(&found).into_iter().zip(Estimate::each(&direct));
        let labels =
            self.direct_round(rng).0.into_iter().map(|((name, at), _)| format!("{name} {at}"));
        labels
            .zip(estimates)
            .map(|(name, (found, expected))| Comparison { name, found, expected })
            .collect()
    }
}

/// Each statistic's mean over `rounds` rounds.
fn batch(rounds: usize, mut round: impl FnMut() -> Statistics) -> Vec<f64> {
    let rounds = Vec::from_fn(rounds, |_| round().0);
    let mean =
        |at: usize| rounds.iter().map(|round| round[at].1).sum::<f64>() / rounds.len() as f64;
    (0..rounds[0].len()).map(mean).collect()
}
