//! A forest of hard trees, drawn directly from its prior and summarised.

use rand::RngExt;
use rand_distr::{ChiSquared, Gamma, StandardNormal};
use rustbart_core::draws::{Draw, Recorder};
use rustbart_core::value::Value;
use rustbart_core::{Rng, record};

use super::{Setting, Statistics, TermCase, squash};
use crate::design::{Design, Node, members};
use crate::reference_prior::ReferencePrior;

/// The sparse prior's concentration is cut off below this.
const MIN_CONCENTRATION: f64 = 0.05;
pub const BASE: f64 = 0.95;
pub const POWER: f64 = 1.5;

#[derive(Clone)]
pub struct Hard {
    pub trees: usize,
    /// `None` if it is learned.
    pub k: Option<f64>,
    /// For the sparse prior, the variable of each column, counting from 0.
    pub variables: Option<Vec<usize>>,
    pub mix: Option<[f64; 2]>,
    /// Whether the base and the power are learned.
    pub learns_depth: bool,
    /// For each column, how many times it counts.
    pub tickets: Option<Vec<i32>>,
}

impl Hard {
    pub fn new(k: Option<f64>) -> Self {
        Self { trees: 3, k, variables: None, mix: None, learns_depth: false, tickets: None }
    }

    /// The standard deviation of a leaf, in steps.
    pub fn tau(&self, k: f64, setting: &Setting<'_>) -> f64 {
        setting.half_range / setting.step / (k * (self.trees as f64).sqrt())
    }

    /// Draws all trees and the unknowns of their prior again until no leaf is empty. Gives the trees,
    /// and k with those unknowns.
    pub fn draw_structure(&self, design: &Design, rng: &mut Rng) -> (Vec<Node>, Vec<f64>) {
        let k = self.k.unwrap_or_else(|| {
            let chi = rng.sample_iter(ChiSquared::new(1.5f64).unwrap()).map(f64::sqrt);
            chi.map(|chi| 2.0 * chi).find(|&k| k >= 0.1).unwrap()
        });
        loop {
            let mut saved = vec![k];
            let weights = self.draw_weights(design, &mut saved, rng);
            let (mut base, mut power) = (BASE, POWER);
            if self.learns_depth {
                (base, power) = (rng.random_range(0.2..0.95), rng.random_range(0.7..3.0));
                saved.extend([base, power]);
            }
            let prior = ReferencePrior { design, base, power, weights };
            if let Some(forest) = prior.draw(self.trees, rng) {
                return (forest, saved);
            }
        }
    }

    /// The weight of each column. Every variable must have a column that can split.
    fn draw_weights(&self, design: &Design, saved: &mut Vec<f64>, rng: &mut Rng) -> Vec<f64> {
        let Some(variables) = &self.variables else {
            let tickets = self.tickets.clone().unwrap_or(vec![1; design.grid.len()]);
            return tickets.into_iter().map(f64::from).collect();
        };
        let count = variables.iter().max().unwrap() + 1;
        let concentration = loop {
            // The square of a uniform is Beta(0.5, 1).
            let beta = rng.random::<f64>().powi(2);
            let concentration = count as f64 * beta / (1.0 - beta);
            if concentration >= MIN_CONCENTRATION {
                break concentration;
            }
        };
        let gamma = Gamma::new(concentration / count as f64, 1.0).unwrap();
        saved.push(concentration);
        saved.extend((0..count).map(|_| rng.sample(gamma).max(1e-280)));
        let weight = |&variable: &usize| {
            let columns = variables.iter().zip(design.grid.iter());
            let size = columns.filter(|&(&other, column)| other == variable && column.can_split());
            saved[2 + variable] / size.count() as f64
        };
        variables.iter().map(weight).collect()
    }

    /// Functions of the trees, and of the unknowns in their prior.
    pub fn describe_structure(
        &self,
        design: &Design,
        forest: &[Node],
        saved: &[f64],
        to: &mut Statistics,
    ) {
        let placed = design.place(forest);
        let mut add = |name, at, count: usize| to.add(name, at, count as f64 / self.trees as f64);
        let leaves = || placed.iter().filter(|at| at.node.is_none());
        for depth in 0..3 {
            add(
                "leaves at depth",
                depth,
                leaves().filter(|at| at.place.ilog2() as usize == depth).count(),
            );
        }
        add("leaves of one row", 0, leaves().filter(|at| at.rows.count_ones() == 1).count());
        for column in (0..design.grid.len()).filter(|&j| design.grid[j].can_split()) {
            let splits = || forest.iter().flatten().filter(|split| split.column == column);
            add("splits on column", column, splits().count());
            add("code 1 goes left in column", column, splits().filter(|s| s.left & 2 > 0).count());
            if design.columns[column].1.contains(&0) {
                add(
                    "missing go left in column",
                    column,
                    splits().filter(|s| s.left & 1 > 0).count(),
                );
            }
        }
        if self.k.is_none() {
            to.add("k", 0, squash(saved[0] / 2.0));
            to.add("spread of k", 0, (squash(saved[0] / 2.0) - 0.5).abs());
        }
        let (saved, depth) = saved.split_at(saved.len() - 2 * usize::from(self.learns_depth));
        for (position, &number) in depth.iter().enumerate() {
            to.add("base and power", position, number);
            let splits = forest.iter().flatten().count() as f64 / self.trees as f64;
            to.add("splits times those", position, squash(number * splits));
        }
        if let Some(variables) = &self.variables {
            let shares = &saved[2..];
            let share = |variable: usize| shares[variable] / shares.iter().sum::<f64>();
            to.add("concentration", 0, squash(saved[1] / shares.len() as f64));
            (0..shares.len()).for_each(|variable| to.add("share", variable, share(variable)));
            to.add("largest share", 0, (0..shares.len()).map(share).fold(0.0, f64::max));
            let used = forest.iter().flatten().map(|split| variables[split.column]);
            to.add("shares of the splits", 0, squash(used.map(share).sum()));
        }
    }
}

impl TermCase for Hard {
    fn describe(&self) -> Value<'static> {
        let variables = self.variables.as_ref();
        record!(
            name = "hard",
            ntree = self.trees,
            base = (!self.learns_depth).then_some(BASE),
            power = (!self.learns_depth).then_some(POWER),
            tickets = self.tickets.clone(),
            k = self.k,
            variables = variables.map(|all| Value::from_positions(all.iter().copied().map(Some))),
            mix = self.mix.map(|mix| mix.to_vec())
        )
    }

    fn draw(&self, setting: &Setting<'_>, rng: &mut Rng) -> (Recorder, Vec<f64>) {
        let (forest, saved) = self.draw_structure(setting.design, rng);
        let tau = self.tau(saved[0], setting);
        let values = rng.sample_iter(StandardNormal).map(|normal: f64| (tau * normal).round());
        (setting.design.store(&forest, values), saved)
    }

    fn fit(&self, setting: &Setting<'_>, draw: Draw<'_>) -> Vec<f64> {
        let (design, mut fit) = (setting.design, vec![0.0; setting.design.rows()]);
        let (forest, values) = design.read(draw);
        for (rows, value) in design.leaves(&forest).into_iter().zip(values) {
            members(rows).for_each(|row| fit[row] += value);
        }
        fit
    }

    fn statistics(
        &self,
        setting: &Setting<'_>,
        draw: Draw<'_>,
        saved: &[f64],
        to: &mut Statistics,
    ) {
        let ((forest, values), tau) = (setting.design.read(draw), self.tau(saved[0], setting));
        self.describe_structure(setting.design, &forest, saved, to);
        let squares: f64 = values.iter().map(|value| (value / tau).powi(2)).sum();
        to.add("mean squared leaf", 0, squash(squares / values.len() as f64));
    }
}
