//! Lists every forest on a tiny design with its exact posterior probability, and compares how often
//! a chain visits it.
//!
//! Errors come from the means of 100 batches, each far longer than the chain's memory.

use std::collections::BTreeMap;

use rustbart_core::model::Model;
use rustbart_core::record;
use rustbart_core::value::Value;
use rustbart_core::workers::Monitor;
use rustc_hash::FxHashMap;

use crate::comparison::{Comparison, Estimate, assert_agree, assert_differ};
use crate::design::Axis::{Levels, Ordered};
use crate::design::{Design, Node};
use crate::likelihood::{Likelihood, NoisePrior};
use crate::reference_prior::ReferencePrior;

const BATCHES: usize = 100;
const BATCH_SWEEPS: usize = 20_000;
/// Rarer events are visited too seldom for a normal approximation, and count only as part of others.
const RAREST: f64 = 0.01;
const K: f64 = 2.0;
/// Deeper trees than the default gives, so that ancestors matter.
const BASE: f64 = 0.8;
const POWER: f64 = 0.7;

const Y: [f64; 8] = [-0.9, 0.3, 1.6, -0.2, 1.1, 2.0, -0.4, 0.7];
/// Stronger evidence than these give would hold a chain in one tree for much of a batch.
const WEIGHTS: [f64; 8] = [0.15, 2.0, 0.5, 1.2, 0.25, 0.7, 3.0, 0.4];
const OFFSET: [f64; 8] = [0.5, -1.0, 0.0, -2.0, 1.5, -0.5, -0.3, -1.5];

/// The probabilities of growing, which is also that of pruning, and of changing.
#[derive(Clone, Copy, Debug)]
struct MoveMix {
    grow: f64,
    change: f64,
}

const GROW_AND_PRUNE: MoveMix = MoveMix { grow: 0.5, change: 0.0 };
const MOSTLY_CHANGE: MoveMix = MoveMix { grow: 0.125, change: 0.75 };
const MOSTLY_SHIFT: MoveMix = MoveMix { grow: 0.125, change: 0.0 };

/// The exact posterior of a list of events.
pub struct Target {
    /// The position of each forest.
    positions: FxHashMap<Vec<Node>, usize>,
    /// Each event's name, probability and forests.
    events: Vec<(String, f64, Vec<usize>)>,
}

/// The events that a forest is part of: itself, each node in its place, each leaf's rows, its size.
fn events(design: &Design, forest: &[Node]) -> Vec<String> {
    let mut events = vec![format!("forest {forest:?}"), format!("{} nodes", forest.len())];
    let mut tree = 0;
    for at in design.place(forest) {
        tree += usize::from(at.place == 1);
        events.push(format!("tree {tree} has {:?} at {}", at.node, at.place));
        events.push(match at.node {
            None => format!("tree {tree} has a leaf of rows {:b}", at.rows),
            Some(question) => format!("tree {tree} tests {} at {}", question.column, at.place),
        });
    }
    events
}

/// The core's side of a comparison: the descriptions of a family and of one forest.
pub struct Sampler<'a> {
    pub design: &'a Design,
    pub family: Value<'static>,
    pub term: Value<'static>,
}

impl Target {
    /// From every forest with its posterior mass, up to a constant factor.
    pub fn new(design: &Design, forests: Vec<(Vec<Node>, f64)>) -> Self {
        let total: f64 = forests.iter().map(|(_, mass)| mass).sum();
        let mut by_name = BTreeMap::<String, (f64, Vec<usize>)>::new();
        for (position, (forest, mass)) in forests.iter().enumerate() {
            for name in events(design, forest) {
                let (probability, members) = by_name.entry(name).or_default();
                *probability += mass / total;
                members.push(position);
            }
        }
        let events = by_name.into_iter().map(|(name, (p, members))| (name, p, members));
        Self {
            events: events.filter(|(_, p, _)| (RAREST..1.0 - RAREST).contains(p)).collect(),
            positions: forests.into_iter().map(|(forest, _)| forest).zip(0..).collect(),
        }
    }

    /// Each batch's frequency of each event.
    fn frequencies(&self, sampler: &Sampler<'_>, mix: MoveMix, seed: u64) -> Vec<Vec<f64>> {
        let Sampler { design, family, term } = sampler;
        let terms = Value::list([term.clone().with("mix", vec![mix.grow, mix.change])]);
        let model = record!(family = family.clone(), terms = terms);
        let mut chain = Model::read(&model, &design.data()).unwrap().chain(seed).unwrap();
        let monitor = Monitor::default();
        let batch = |_| {
            let mut visits = vec![0.0; self.positions.len()];
            for _ in 0..BATCH_SWEEPS {
                chain.sweep(false, &monitor).unwrap();
                let segment = chain.current_draw(&design.grid).unwrap();
                let (forest, _) = design.read(design.open(segment.elements().next().unwrap()));
                let position = self.positions.get(&forest);
                visits[*position.unwrap_or_else(|| panic!("the prior excludes {forest:?}"))] += 1.0;
            }
            let count = |members: &[usize]| members.iter().map(|&at| visits[at]).sum::<f64>();
            self.events.iter().map(|event| count(&event.2) / BATCH_SWEEPS as f64).collect()
        };
        let mut batches: Vec<_> = (0..=BATCHES).map(batch).collect();
        let shift = 1.0 - 2.0 * mix.grow - mix.change;
        for ((kind, [_, accepted]), share) in
            chain.take_tally()[2..].iter().zip([mix.change, shift])
        {
            assert_eq!(*accepted > 1000, share > 0.0, "{kind}");
        }
        // The first batch is the burn-in.
        batches.split_off(1)
    }

    fn compare(&self, sampler: &Sampler<'_>, mix: MoveMix, seed: u64) -> Vec<Comparison> {
        let compare = |(mut found, (name, p, _)): (Estimate, &(String, f64, _))| {
            // An event that was seen too seldom by chance also has too small an error.
            let ratio = p * (1.0 - p) / (found.mean * (1.0 - found.mean));
            found.error *= ratio.max(1.0).sqrt();
            Comparison { name: name.clone(), found, expected: Estimate::exact(*p) }
        };
        let found = Estimate::each(&self.frequencies(sampler, mix, seed));
        found.into_iter().zip(&self.events).map(compare).collect()
    }

    /// Requires agreement under each mix of moves.
    pub fn check(&self, name: &str, sampler: &Sampler<'_>) {
        for (seed, mix) in (1..).zip([GROW_AND_PRUNE, MOSTLY_CHANGE, MOSTLY_SHIFT]) {
            let name = format!("{name}, {} forests, {mix:?}", self.positions.len());
            assert_agree(&name, &self.compare(sampler, mix, seed));
        }
    }
}

#[derive(Clone, Copy)]
struct Case<'a> {
    design: &'a Design,
    trees: usize,
    likelihood: Likelihood<'a>,
}

impl Case<'_> {
    fn y(&self) -> &[f64] {
        &Y[..self.design.rows()]
    }

    fn target(&self, power: f64) -> Target {
        let Self { design, trees, likelihood } = *self;
        let weights = vec![1.0; design.columns.len()];
        let mut forests = ReferencePrior { design, base: BASE, power, weights }.list(trees);
        for (forest, mass) in &mut forests {
            *mass *=
                likelihood.marginal(self.y(), &design.leaves(forest), likelihood.tau(K, trees));
        }
        Target::new(design, forests)
    }

    fn sampler(&self) -> Sampler<'_> {
        let term = record!(name = "hard", ntree = self.trees, base = BASE, power = POWER, k = K);
        Sampler { design: self.design, family: self.likelihood.describe(self.y()), term }
    }

    fn check(&self, name: &str) {
        self.target(POWER).check(name, &self.sampler());
    }
}

/// Checks each mix of moves with the likelihood off and on.
fn check_regression(design: &Design, trees: usize, weights: Option<&[f64]>) {
    for sigma in [1e6, 0.8] {
        let likelihood = Likelihood::known_sigma(sigma, weights);
        Case { design, trees, likelihood }.check(&format!("sigma {sigma}"));
    }
}

/// A full grid with three cuts and one. Every leaf of a largest tree is wholly exhausted.
fn full_grid() -> Design {
    Design::new(&[(Ordered(4), &[1, 2, 3, 4, 1, 2, 3, 4]), (Ordered(2), &[1, 1, 1, 1, 2, 2, 2, 2])])
}

fn missing_values() -> Design {
    Design::new(&[(Ordered(3), &[1, 2, 3, 0, 0, 2]), (Ordered(2), &[1, 1, 2, 1, 2, 1])])
}

/// Level 3 is never observed.
fn factor() -> Design {
    Design::new(&[(Levels(3), &[1, 2, 0, 1, 2]), (Ordered(2), &[1, 1, 2, 2, 1])])
}

/// Fails by chance under once in 1,000 seeds.
#[test]
fn unequal_numbers_of_cuts() {
    check_regression(&full_grid(), 1, None);
}

/// Fails by chance under once in 1,000 seeds.
#[test]
fn one_column_whose_cuts_run_out() {
    check_regression(&Design::new(&[(Ordered(6), &[1, 2, 3, 4, 5, 6, 2])]), 1, None);
}

/// Some bins and most cells are empty, and one column has no cut. Fails by chance under once in
/// 1,000 seeds.
#[test]
fn empty_cells_and_a_constant_column() {
    let design = Design::new(&[
        (Ordered(5), &[1, 2, 2, 4, 5]),
        (Ordered(1), &[1, 1, 1, 1, 1]),
        (Ordered(2), &[1, 2, 1, 2, 2]),
        (Ordered(3), &[3, 1, 2, 2, 3]),
    ]);
    check_regression(&design, 1, None);
}

/// Fails by chance under once in 1,000 seeds.
#[test]
fn weights() {
    check_regression(&full_grid(), 1, Some(&WEIGHTS));
}

/// The heavy row goes left, so the sums of the others cannot be found by subtraction. Fails by chance
/// under once in 1,000 seeds.
#[test]
fn weights_that_differ_a_hundred_million_times() {
    let design =
        Design::new(&[(Ordered(4), &[1, 2, 3, 4, 2, 3, 4]), (Ordered(2), &[1, 1, 1, 1, 2, 2, 2])]);
    let weights = [1e7, 0.1, 0.2, 0.05, 0.1, 0.07, 0.15];
    let likelihood = Likelihood::known_sigma(0.8, Some(&weights));
    Case { design: &design, trees: 1, likelihood }.check("one heavy row");
}

/// Fails by chance under once in 1,000 seeds.
#[test]
fn two_trees_with_and_without_weights() {
    let design =
        Design::new(&[(Ordered(3), &[1, 2, 3, 1, 3, 3]), (Ordered(2), &[1, 1, 2, 2, 1, 2])]);
    check_regression(&design, 2, None);
    let likelihood = Likelihood::known_sigma(0.8, Some(&WEIGHTS[..6]));
    Case { design: &design, trees: 2, likelihood }.check("weights");
}

/// Fails by chance under once in 1,000 seeds.
#[test]
fn missing_values_beside_cuts() {
    check_regression(&missing_values(), 1, None);
}

/// Every split alters which rules on missing values are open below it. Fails by chance under once in
/// 1,000 seeds.
#[test]
fn missing_values_in_the_only_column() {
    check_regression(&Design::new(&[(Ordered(4), &[1, 2, 3, 4, 0])]), 1, None);
}

/// The first column can split on missingness alone. Fails by chance under once in 1,000 seeds.
#[test]
fn missing_values_that_outlast_the_cuts() {
    let design =
        Design::new(&[(Ordered(1), &[1, 1, 1, 0, 0, 0]), (Ordered(2), &[0, 1, 2, 0, 1, 2])]);
    check_regression(&design, 1, None);
}

/// Fails by chance under once in 1,000 seeds.
#[test]
fn subsets_of_levels() {
    check_regression(&factor(), 1, None);
}

/// Sigma is integrated out by quadrature. Fails by chance under once in 1,000 seeds.
#[test]
fn unknown_sigma() {
    let noise = NoisePrior { df: 3.0, scale: 0.7 };
    let likelihood = Likelihood::Normal { noise, weights: Some(&WEIGHTS[..6]) };
    Case { design: &missing_values(), trees: 1, likelihood }.check("unknown sigma");
}

/// Leaves are integrated out by quadrature. Fails by chance under once in 1,000 seeds.
#[test]
fn probit() {
    for (name, design) in
        [("grid", full_grid()), ("missing", missing_values()), ("factor", factor())]
    {
        let likelihood = Likelihood::Probit { offset: &OFFSET[..design.rows()] };
        Case { design: &design, trees: 1, likelihood }.check(name);
    }
}

/// A negative control. The miss is over twice the limit, so chance has no part.
#[test]
fn a_slightly_wrong_target_is_rejected() {
    let likelihood = Likelihood::known_sigma(0.8, None);
    let case = Case { design: &full_grid(), trees: 1, likelihood };
    assert_differ(
        "a wrong power",
        &case.target(POWER + 0.1).compare(&case.sampler(), GROW_AND_PRUNE, 1),
    );
}
