//! A forest of monotone trees, drawn directly from its prior and summarised.

use rand::RngExt;
use rand_distr::StandardNormal;
use rustbart_core::Rng;
use rustbart_core::draws::{Draw, Recorder};
use rustbart_core::value::Value;

use super::hard::{BASE, Hard, POWER};
use super::normal::{PROBIT, WEIGHTED};
use super::{Case, Setting, Statistics, TermCase, squash};
use crate::design::Axis::Ordered;
use crate::design::{Design, Node};
use crate::reference_order::{ReferenceOrder, chance_of_order, in_order};
use crate::reference_prior::ReferencePrior;

pub struct Monotone {
    plain: Hard,
    directions: Vec<i32>,
    /// Every tree, with the leaves that may not exceed each of its leaves.
    trees: Vec<(Vec<Node>, Vec<usize>)>,
    /// The running total over the trees of the factors of the prior that concern one tree alone.
    totals: Vec<f64>,
}

impl Monotone {
    pub fn new(design: &Design, directions: &[i32], k: Option<f64>) -> Self {
        let (order, weights) = (ReferenceOrder { design, directions }, vec![1.0; directions.len()]);
        let mut total = 0.0;
        let weigh = |(tree, mass): (Vec<Node>, f64)| {
            let below = order.below(&tree);
            let chance = chance_of_order(&below, &vec![[0.0, 1.0]; below.len()]);
            total += mass * chance * order.boost(&tree);
            (total, (tree, below))
        };
        let listed = ReferencePrior { design, base: BASE, power: POWER, weights }.list(1);
        let (totals, trees) = listed.into_iter().map(weigh).unzip();
        Self { plain: Hard::new(k), directions: directions.to_vec(), trees, totals }
    }
}

impl TermCase for Monotone {
    fn describe(&self) -> Value<'static> {
        self.plain.describe().with("monotone", self.directions.clone())
    }

    fn draw(&self, setting: &Setting<'_>, rng: &mut Rng) -> (Recorder, Vec<f64>) {
        let order = ReferenceOrder { design: setting.design, directions: &self.directions };
        let (_, saved) = self.plain.draw_structure(setting.design, rng);
        let tau = self.plain.tau(saved[0], setting);
        loop {
            let (mut forest, mut values) = (Vec::new(), Vec::new());
            for _ in 0..self.plain.trees {
                let mass = rng.random::<f64>() * self.totals.last().unwrap();
                let (tree, below) = &self.trees[self.totals.partition_point(|&total| total < mass)];
                let mut leaf = |_| (tau * rng.sample::<f64, _>(StandardNormal)).round();
                let mut tries = std::iter::repeat_with(|| below.iter().map(&mut leaf).collect());
                values.extend(tries.find(|leaves: &Vec<f64>| in_order(below, leaves)).unwrap());
                forest.extend(tree);
            }
            if rng.random_bool(order.thinning(&forest, self.plain.trees, BASE, POWER)) {
                return (setting.design.store(&forest, values.into_iter()), saved);
            }
        }
    }

    fn fit(&self, setting: &Setting<'_>, draw: Draw<'_>) -> Vec<f64> {
        self.plain.fit(setting, draw)
    }

    fn statistics(
        &self,
        setting: &Setting<'_>,
        draw: Draw<'_>,
        saved: &[f64],
        to: &mut Statistics,
    ) {
        self.plain.statistics(setting, draw, saved, to);
        let tau = self.plain.tau(saved[0], setting);
        let jumps = draw.trees().flat_map(|tree| tree.splits().collect::<Vec<_>>());
        let along = jumps.map(|at| at.jump * f64::from(self.directions[at.rule.column as usize]));
        to.add("monotone jumps", 0, squash(along.sum::<f64>() / tau));
    }
}

fn design() -> Design {
    Design::new(&[(Ordered(3), &[1, 2, 3, 0, 1, 1, 3, 2]), (Ordered(2), &[1, 1, 2, 1, 2, 2, 1, 1])])
}

#[test]
fn one_column_with_missing_values_in_weighted_regression() {
    let forest = Monotone::new(&design(), &[1, 0], Some(1.5));
    Case::new(design(), WEIGHTED).with(0, forest).check("monotone");
}

#[test]
fn two_columns_in_probit_with_learned_k() {
    let forest = Monotone::new(&design(), &[-1, 1], None);
    Case::new(design(), PROBIT).with(0, forest).check("monotone, probit");
}
