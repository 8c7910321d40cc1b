//! All unknowns of a model: drawn directly from the prior, read off a chain, and summarised.

use rand::RngExt;
use rand_distr::{ChiSquared, Gamma, StandardNormal};
use rustbart_core::Rng;
use rustbart_core::model::{Prior, Shrinkage};
use rustbart_core::sampler::{Chain, Hyperparameters, MoveMix};

use crate::design::{Design, Node, members};
use crate::likelihood::Likelihood;
use crate::reference_prior::ReferencePrior;

/// The sparse prior's concentration is cut off below this.
const MIN_CONCENTRATION: f64 = 0.05;

pub struct Model<'a> {
    pub design: Design,
    pub likelihood: Likelihood<'a>,
    pub prior: Prior,
    pub mix: MoveMix,
}

pub struct State {
    pub forest: Vec<Node>,
    /// The leaves, in the units of y.
    pub values: Vec<f64>,
    pub sigma: f64,
    /// The sigma with which the trees were drawn. It too has the joint distribution with them.
    pub earlier_sigma: f64,
    pub hyperparameters: Hyperparameters,
}

/// What a statistic measures, and for which row, column or variable.
pub type Label = (&'static str, usize);

impl Model<'_> {
    /// Draws the concentration, the shares and all trees again until no leaf is empty.
    pub fn draw(&self, rng: &mut Rng) -> State {
        let Prior { tree_count, base, power, shrinkage, .. } = self.prior;
        let k = match shrinkage {
            Shrinkage::Fixed(k) => k,
            Shrinkage::Learned => {
                let chi = rng.sample_iter(ChiSquared::new(1.5f64).unwrap()).map(f64::sqrt);
                chi.map(|chi| 2.0 * chi).find(|&k| k >= 0.1).unwrap()
            }
        };
        let mut hyperparameters = Hyperparameters { k, ..Hyperparameters::default() };
        let forest = loop {
            let weights = self.draw_weights(&mut hyperparameters, rng);
            let prior = ReferencePrior { design: &self.design, base, power, weights };
            if let Some(forest) = prior.draw(tree_count, rng) {
                break forest;
            }
        };
        let tau = self.likelihood.tau(k, tree_count);
        let leaves = forest.iter().filter(|node| node.is_none());
        let values = leaves.map(|_| tau * rng.sample::<f64, _>(StandardNormal)).collect();
        let sigma = self.likelihood.draw_sigma(rng);
        State { forest, values, sigma, earlier_sigma: sigma, hyperparameters }
    }

    /// The weight of each column. Every variable must have a column that can split.
    fn draw_weights(&self, drawn: &mut Hyperparameters, rng: &mut Rng) -> Vec<f64> {
        let grid = &self.design.grid;
        let Some(groups) = &self.prior.sparse_groups else { return vec![1.0; grid.len()] };
        let variables = groups.iter().max().unwrap() + 1;
        let p = f64::from(variables);
        drawn.concentration = loop {
            // The square of a uniform is Beta(0.5, 1).
            let beta = rng.random::<f64>().powi(2);
            let concentration = p * beta / (1.0 - beta);
            if concentration >= MIN_CONCENTRATION {
                break concentration;
            }
        };
        let gamma = Gamma::new(drawn.concentration / p, 1.0).unwrap();
        drawn.shares = (0..variables).map(|_| rng.sample(gamma).max(1e-280)).collect();
        let weight = |&group: &u32| {
            let columns = groups.iter().zip(grid.iter());
            let size = columns.filter(|&(&other, column)| other == group && column.can_split());
            drawn.shares[group as usize] / size.count() as f64
        };
        groups.iter().map(weight).collect()
    }

    pub fn sigma(&self, chain: &Chain<'_>) -> f64 {
        if matches!(self.likelihood, Likelihood::Normal { .. }) { chain.trace() } else { 1.0 }
    }

    pub fn read(&self, chain: &Chain<'_>, step: f64, earlier_sigma: f64) -> State {
        let (mut forest, mut values) = (Vec::new(), Vec::new());
        self.design.read(chain, |node, cell| {
            forest.push(node);
            values.extend(node.is_none().then_some(step * cell.value));
        });
        let (sigma, hyperparameters) = (self.sigma(chain), chain.hyperparameters());
        State { forest, values, sigma, earlier_sigma, hyperparameters }
    }

    /// The sum of trees at each row.
    pub fn fit(&self, state: &State) -> Vec<f64> {
        let mut fit = vec![0.0; self.design.rows()];
        for (rows, value) in self.design.leaves(&state.forest).into_iter().zip(&state.values) {
            members(rows).for_each(|row| fit[row] += value);
        }
        fit
    }

    /// Functions of the unknowns and y. Those with heavy tails are squashed into a bounded range.
    pub fn statistics(&self, state: &State, fit: &[f64], y: &[f64]) -> Vec<(Label, f64)> {
        let squash = |value: f64| value / (1.0 + value.abs());
        let mut statistics = self.tree_statistics(&state.forest);
        let mut add = |name, position, value| statistics.push(((name, position), value));
        let residual = |row: usize, sigma| self.likelihood.residual(row, y[row], fit[row], sigma);
        for (row, &fit) in fit.iter().enumerate() {
            add("fit", row, squash(fit));
            add("size of fit", row, squash(fit.abs()));
            add("size of residual", row, squash(residual(row, state.sigma).abs()));
            add("residual times fit", row, squash(residual(row, state.sigma) * fit));
        }
        for (age, sigma) in [state.sigma, state.earlier_sigma].into_iter().enumerate() {
            let squares: f64 = (0..y.len()).map(|row| residual(row, sigma).powi(2)).sum();
            let mean_square = squash(squares / y.len() as f64);
            add("mean squared residual", age, mean_square);
            add("spread of mean squared residual", age, (mean_square - 0.5).abs());
        }
        let Hyperparameters { k, concentration, ref shares } = state.hyperparameters;
        let tau = self.likelihood.tau(k, self.prior.tree_count);
        let squares: f64 = state.values.iter().map(|value| (value / tau).powi(2)).sum();
        add("mean squared leaf", 0, squash(squares / state.values.len() as f64));
        if matches!(self.likelihood, Likelihood::Normal { .. }) {
            add("sigma", 0, squash(state.sigma));
        }
        if self.prior.shrinkage == Shrinkage::Learned {
            add("k", 0, squash(k / 2.0));
            add("spread of k", 0, (squash(k / 2.0) - 0.5).abs());
        }
        if let Some(groups) = &self.prior.sparse_groups {
            let share = |variable: usize| shares[variable] / shares.iter().sum::<f64>();
            add("concentration", 0, squash(concentration / shares.len() as f64));
            (0..shares.len()).for_each(|variable| add("share", variable, share(variable)));
            add("largest share", 0, (0..shares.len()).map(share).fold(0.0, f64::max));
            let used = state.forest.iter().flatten().map(|split| groups[split.column] as usize);
            add("shares of the splits", 0, squash(used.map(share).sum()));
        }
        statistics
    }

    /// Counts of nodes, per tree.
    fn tree_statistics(&self, forest: &[Node]) -> Vec<(Label, f64)> {
        let (placed, trees) = (self.design.place(forest), self.prior.tree_count as f64);
        let mut statistics = Vec::new();
        let mut add = |label, count: usize| statistics.push((label, count as f64 / trees));
        let leaves = || placed.iter().filter(|at| at.node.is_none());
        for depth in 0..3 {
            let count = leaves().filter(|at| at.place.ilog2() as usize == depth).count();
            add(("leaves at depth", depth), count);
        }
        add(("leaves of one row", 0), leaves().filter(|at| at.rows.count_ones() == 1).count());
        for column in (0..self.design.grid.len()).filter(|&j| self.design.grid[j].can_split()) {
            let splits = || forest.iter().flatten().filter(|split| split.column == column);
            add(("splits on column", column), splits().count());
            add(
                ("code 1 goes left in column", column),
                splits().filter(|s| s.left & 2 > 0).count(),
            );
            if self.design.columns[column].1.contains(&0) {
                add(
                    ("missing go left in column", column),
                    splits().filter(|s| s.left & 1 > 0).count(),
                );
            }
        }
        statistics
    }
}
