//! Geweke's (2004) joint test. Alternating sweeps with fresh draws of y keeps the joint distribution
//! of the unknowns and y, so averages along the way must match direct draws from the prior.
//!
//! Each batch starts from a direct draw of its own. Batches are then independent and need no burn-in,
//! however slowly the sampler mixes.

mod state;

use rand::{RngExt, SeedableRng};
use rustbart_core::Rng;
use rustbart_core::forest::{Recorder, Segment};
use rustbart_core::kernels::Values;
use rustbart_core::model::{NoisePrior, Prior, Response, ResponseState, Scale, Shrinkage, Working};
use rustbart_core::sampler::MoveMix;
use rustbart_core::workers::Monitor;

use crate::comparison::{Comparison, Estimate, assert_agree, assert_differ};
use crate::design::Axis::{Levels, Ordered};
use crate::design::Design;
use crate::likelihood::Likelihood;
use state::{Label, Model, State};

const BATCHES: usize = 5000;
/// The draws of y in a batch of the chain, and in a batch of direct draws.
const ROUNDS: usize = 40;
const DIRECT_ROUNDS: usize = 15;
/// Enough for a rescaling of the leaves, and for a sweep that depends on what it left behind.
const SWEEPS: usize = 4;

const NOISE: NoisePrior = NoisePrior { df: 5.0, scale: 1.2 };
const WEIGHTS: [f64; 8] = [0.05, 2.0, 0.3, 1.0, 0.1, 0.02, 3.0, 0.2];
const REGRESSION: Likelihood<'_> = Likelihood::Normal { noise: NOISE, weights: None };
const WEIGHTED: Likelihood<'_> = Likelihood::Normal { noise: NOISE, weights: Some(&WEIGHTS) };
const PROBIT: Likelihood<'_> =
    Likelihood::Probit { offset: &[0.5, -1.0, 0.0, -2.0, 1.5, -0.5, 0.3, -3.0] };

/// Stands between the response and the chain, for negative controls.
type Tamper = fn(Box<dyn Response>) -> Box<dyn Response>;

/// Each statistic's mean over `rounds` rounds.
fn batch(rounds: usize, mut round: impl FnMut() -> Vec<(Label, f64)>) -> Vec<f64> {
    let rounds: Vec<_> = (0..rounds).map(|_| round()).collect();
    let mean =
        |at: usize| rounds.iter().map(|round| round[at].1).sum::<f64>() / rounds.len() as f64;
    (0..rounds[0].len()).map(mean).collect()
}

impl Model<'_> {
    fn direct_round(&self, rng: &mut Rng) -> Vec<(Label, f64)> {
        let state = self.draw(rng);
        let fit = self.fit(&state);
        self.statistics(&state, &fit, &self.likelihood.draw_y(&fit, state.sigma, rng))
    }

    fn start(&self, step: f64, rng: &mut Rng) -> (State, Segment) {
        let state = self.draw(rng);
        let steps = state.values.iter().map(|value| (value / step).round());
        let stored = self.design.store(&state.forest, steps).unwrap();
        (state, stored)
    }

    fn chain_batch(&self, tamper: Tamper, rng: &mut Rng) -> Vec<f64> {
        let monitor = &Monitor::default();
        let step = self.likelihood.response(&vec![0.0; self.design.rows()]).scale().step;
        let (mut state, mut stored) = self.start(step, rng);
        batch(ROUNDS, || {
            let y = self.likelihood.draw_y(&self.fit(&state), state.sigma, rng);
            let response = tamper(self.likelihood.response(&y));
            let mut chain = self.design.chain(response.as_ref(), &self.prior, rng.random());
            chain.mix = self.mix;
            chain.restore(stored.records(), &state.hyperparameters).unwrap();
            (1..SWEEPS).for_each(|_| chain.sweep(monitor).unwrap());
            let earlier_sigma = self.sigma(&chain);
            chain.sweep(monitor).unwrap();
            state = self.read(&chain, step, earlier_sigma);
            let statistics = self.statistics(&state, &self.fit(&state), &y);

            let mut recorder = Recorder::new(&self.design.grid, self.prior.tree_count);
            chain.record(&mut recorder);
            stored = recorder.finish().unwrap();
            statistics
        })
    }

    fn compare(&self, batches: usize, tamper: Tamper) -> Vec<Comparison> {
        let rng = &mut Rng::seed_from_u64(1);
        let found: Vec<_> = (0..batches).map(|_| self.chain_batch(tamper, rng)).collect();
        let direct: Vec<_> =
            (0..batches).map(|_| batch(DIRECT_ROUNDS, || self.direct_round(rng))).collect();
        let estimates = Estimate::each(&found).into_iter().zip(Estimate::each(&direct));
        let labels =
            self.direct_round(rng).into_iter().map(|((name, at), _)| format!("{name} {at}"));
        labels
            .zip(estimates)
            .map(|(name, (found, expected))| Comparison { name, found, expected })
            .collect()
    }

    fn check(&self, name: &str) {
        assert_agree(name, &self.compare(BATCHES, |response| response));
    }
}

fn three_trees(design: Design, likelihood: Likelihood<'_>, shrinkage: Shrinkage) -> Model<'_> {
    let prior = Prior { tree_count: 3, power: 1.5, shrinkage, ..Prior::default() };
    Model { design, likelihood, prior, mix: MoveMix::default() }
}

fn plain() -> Design {
    Design::new(&[(Ordered(5), &[1, 2, 3, 4, 5, 1, 3, 5]), (Ordered(2), &[1, 1, 2, 1, 2, 2, 1, 1])])
}

/// Missing values beside cuts, and a factor with missing values and an unobserved level.
fn mixed() -> Design {
    Design::new(&[(Ordered(3), &[1, 2, 3, 0, 0, 1, 3, 2]), (Levels(5), &[1, 2, 4, 5, 0, 4, 2, 0])])
}

/// The first two variables are binary, and get used up. The third has three columns, one constant.
fn sparse(likelihood: Likelihood<'_>, shrinkage: Shrinkage) -> Model<'_> {
    let design = Design::new(&[
        (Ordered(2), &[1, 1, 1, 1, 2, 2, 2, 2]),
        (Ordered(4), &[1, 2, 3, 4, 2, 4, 1, 3]),
        (Ordered(2), &[1, 1, 1, 2, 2, 2, 2, 2]),
        (Ordered(1), &[1, 1, 1, 1, 1, 1, 1, 1]),
        (Ordered(2), &[1, 2, 1, 2, 1, 1, 2, 2]),
    ]);
    let mut model = three_trees(design, likelihood, shrinkage);
    model.prior.sparse_groups = Some(vec![0, 2, 1, 2, 2]);
    model
}

/// Fails by chance under once in 100,000 seeds.
#[test]
fn regression() {
    three_trees(plain(), REGRESSION, Shrinkage::Fixed(1.5)).check("regression");
}

/// Fails by chance under once in 100,000 seeds.
#[test]
fn weights_missing_values_and_subsets() {
    three_trees(mixed(), WEIGHTED, Shrinkage::Fixed(2.0)).check("weights");
}

/// Fails by chance under once in 100,000 seeds.
#[test]
fn probit_with_offsets_missing_values_and_subsets() {
    three_trees(mixed(), PROBIT, Shrinkage::Fixed(2.0)).check("probit");
}

/// Fails by chance under once in 100,000 seeds.
#[test]
fn learned_k_in_weighted_regression() {
    three_trees(plain(), WEIGHTED, Shrinkage::Learned).check("learned k");
}

/// Fails by chance under once in 100,000 seeds.
#[test]
fn learned_k_in_probit() {
    three_trees(plain(), PROBIT, Shrinkage::Learned).check("learned k, probit");
}

/// Changes dominate, since theirs is the only ratio that the shares enter. Fails by chance under once
/// in 100,000 seeds.
#[test]
fn sparse_regression() {
    let mix = MoveMix { grow: 0.1, change: 0.7 };
    Model { mix, ..sparse(REGRESSION, Shrinkage::Fixed(2.0)) }.check("sparse");
}

/// Fails by chance under once in 100,000 seeds.
#[test]
fn sparse_probit_with_learned_k() {
    sparse(PROBIT, Shrinkage::Learned).check("sparse, probit");
}

/// A response that shows the trees the sigma of one draw ago.
struct Stale(Box<dyn Response>);

struct StaleState<'a> {
    current: Box<dyn ResponseState + 'a>,
    variance: Option<f64>,
    earlier_variance: Option<f64>,
}

impl Response for Stale {
    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn scale(&self) -> Scale {
        self.0.scale()
    }

    fn half_range(&self) -> f64 {
        self.0.half_range()
    }

    fn weights(&self) -> Option<&Values> {
        self.0.weights()
    }

    fn start(&self, target: &mut [f32]) -> Box<dyn ResponseState + '_> {
        Box::new(StaleState {
            current: self.0.start(target),
            variance: None,
            earlier_variance: None,
        })
    }
}

impl ResponseState for StaleState<'_> {
    fn update(&mut self, working: &mut Working<'_>, rng: &mut Rng) {
        self.current.update(working, rng);
        self.earlier_variance = self.variance.replace(self.current.variance());
    }

    fn variance(&self) -> f64 {
        self.earlier_variance.unwrap_or(self.current.variance())
    }

    fn trace(&self) -> f64 {
        self.current.trace()
    }
}

/// A negative control. The miss is over twice the limit, so chance has no part.
#[test]
fn a_stale_sigma_is_rejected() {
    let model = three_trees(plain(), REGRESSION, Shrinkage::Fixed(1.5));
    assert_differ(
        "a stale sigma",
        &model.compare(BATCHES / 10, |response| Box::new(Stale(response))),
    );
}
