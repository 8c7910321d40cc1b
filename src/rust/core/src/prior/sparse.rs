//! Linero's (2018) Dirichlet prior on which variable splits.
//!
//! The shares of the p variables are `Dirichlet(theta / p, ..., theta / p)`, and a variable's
//! columns divide its share equally. `theta / (theta + p)` is `Beta(0.5, 1)`, cut off below
//! [`MIN_CONCENTRATION`].
//!
//! A node draws columns until one has a rule available. Given those failed draws, which are sampled
//! as latent counts, the shares are conjugate. The condition of no empty leaf applies to shares and
//! trees jointly, so it adds no factor.

use rand::RngExt;
use rand_distr::{Exp1, Gamma, Poisson, StandardNormal};

use super::sum_tree::SumTree;
use crate::data::Grid;
use crate::tree::Tree;
use crate::{Error, Result, Rng};

/// Below this, the second largest share could be too small for double precision.
const MIN_CONCENTRATION: f64 = 0.05;
/// Shares are floored here, so that a node always has a column to draw.
const MIN_SHARE: f64 = 1e-280;
/// Above this mean, a Poisson count equals its mean to seven digits.
const LARGE_COUNT: f64 = 1e15;

/// The shares and concentration of one chain.
#[derive(Clone)]
pub struct SparsePrior {
    /// theta.
    concentration: f64,
    /// Each variable's share, up to a common factor.
    shares: Vec<f64>,
    /// Each variable's number of usable columns.
    sizes: Vec<f64>,
    /// The variable of each column, numbered among those with a usable column.
    variable_of: Vec<usize>,
    usable: Vec<u32>,
    weights: SumTree,
    counts: Vec<f64>,
}

impl SparsePrior {
    pub(super) fn new(groups: &[usize], usable: &[u32]) -> Self {
        let mut variables: Vec<usize> =
            usable.iter().map(|&column| groups[column as usize]).collect();
        variables.sort_unstable();
        variables.dedup();
        let variable_of: Vec<usize> =
            groups.iter().map(|g| variables.partition_point(|v| v < g)).collect();
        let mut sizes = vec![0.0; variables.len()];
        usable.iter().for_each(|&column| sizes[variable_of[column as usize]] += 1.0);
        let mut prior = Self {
            concentration: (variables.len() as f64).sqrt(),
            shares: vec![1.0; variables.len()],
            sizes,
            variable_of,
            usable: usable.to_vec(),
            weights: SumTree::new(groups.len()),
            counts: vec![0.0; variables.len()],
        };
        prior.spread_over_columns();
        prior
    }

    /// The concentration, then each usable variable's share up to a common factor.
    pub(super) fn save(&self) -> Vec<f64> {
        [&[self.concentration], &self.shares[..]].concat()
    }

    pub(super) fn restore(&mut self, saved: &[f64]) -> Result<()> {
        let usable = saved.len() == 1 + self.shares.len() && saved[0] > 0.0;
        Error::require(usable, "the stored shares fit the columns")?;
        self.concentration = saved[0];
        self.shares
            .iter_mut()
            .zip(&saved[1..])
            .for_each(|(share, &stored)| *share = stored.max(MIN_SHARE));
        self.spread_over_columns();
        Ok(())
    }

    fn spread_over_columns(&mut self) {
        self.weights.assign(self.usable.iter().map(|&column| {
            let variable = self.variable_of[column as usize];
            (column, self.shares[variable] / self.sizes[variable])
        }));
    }

    pub(super) fn weight_without(&mut self, used_up: &[u32]) -> f64 {
        self.weights.without(used_up, SumTree::total)
    }

    pub(super) fn draw_without(&mut self, used_up: &[u32], rng: &mut Rng) -> u32 {
        self.weights.without(used_up, |weights| weights.find(rng.random()))
    }

    /// Draws the failed draws, then the concentration with the shares integrated out, then the shares.
    pub fn update<T: Copy>(&mut self, trees: &[Tree<T>], grid: &Grid, rng: &mut Rng) {
        self.count_draws(trees, grid, rng);
        self.draw_concentration(rng);
        self.draw_shares(rng);
    }

    /// Think of columns arriving at rates equal to their weights. The wait for an available one is
    /// exponential, and the arrivals of each used-up column in that time are Poisson.
    fn count_draws<T: Copy>(&mut self, trees: &[Tree<T>], grid: &Grid, rng: &mut Rng) {
        self.counts.fill(0.0);
        let mut used_up = Vec::new();
        for tree in trees {
            for split in tree.lefts().map(|left| tree[left].parent()) {
                self.counts[self.variable_of[tree[split].rule.column as usize]] += 1.0;
                tree.used_up(split, grid, &mut used_up);
                if used_up.is_empty() {
                    continue;
                }
                let wait = rng.sample::<f64, _>(Exp1) / self.weight_without(&used_up);
                for &column in &used_up {
                    let mean = wait * self.weights.weight(column);
                    let failures = Poisson::new(mean).map_or(mean, |poisson| {
                        if mean < LARGE_COUNT { rng.sample(poisson) } else { mean }
                    });
                    self.counts[self.variable_of[column as usize]] += failures;
                }
            }
        }
    }

    /// A random-walk step on `log(theta)` under the Dirichlet-multinomial likelihood. Given the
    /// shares instead, theta could hardly move when p is large.
    fn draw_concentration(&mut self, rng: &mut Rng) {
        let old = self.concentration;
        let new = old * (0.5 * rng.sample::<f64, _>(StandardNormal)).exp();
        let p = self.counts.len() as f64;
        let log_prior = |theta: f64| 0.5 * theta.ln() - 1.5 * (theta + p).ln();
        let mut log_odds = log_prior(new) - log_prior(old);
        log_odds -= log_rising_ratio(new, old)(self.counts.iter().sum());
        let used = self.counts.iter().copied().filter(|&count| count > 0.0);
        log_odds += used.map(log_rising_ratio(new / p, old / p)).sum::<f64>();
        if new >= MIN_CONCENTRATION && log_odds > -rng.sample::<f64, _>(Exp1) {
            self.concentration = new;
        }
    }

    /// Independent gamma variables, as logs: `Gamma(a)` is `Gamma(a + 1) * U^(1 / a)`, which would
    /// underflow for the small `a` of an unused variable.
    fn draw_shares(&mut self, rng: &mut Rng) {
        let prior_count = self.concentration / self.counts.len() as f64;
        let gamma = |shape: f64| Gamma::new(shape + 1.0, 1.0).expect("the shape is positive");
        let unused = gamma(prior_count);
        let mut largest = f64::MIN;
        for (share, &count) in self.shares.iter_mut().zip(&self.counts) {
            let shape = prior_count + count;
            let larger: f64 = rng.sample(if count == 0.0 { unused } else { gamma(shape) });
            *share = larger.ln() - rng.sample::<f64, _>(Exp1) / shape;
            largest = largest.max(*share);
        }
        let floor = MIN_SHARE.ln();
        for share in &mut self.shares {
            *share = if *share - largest > floor { (*share - largest).exp() } else { MIN_SHARE };
        }
        self.spread_over_columns();
    }
}

/// As a function of n, `log(a (a + 1) ... (a + n - 1)) - log(b (b + 1) ... (b + n - 1))`.
fn log_rising_ratio(a: f64, b: f64) -> impl Fn(f64) -> f64 {
    let start = libm::lgamma(b) - libm::lgamma(a);
    move |n| {
        // For large n the two log gammas cancel to nothing, while the midpoint rule is exact to 1e-12.
        let ends = if n > 1e6 {
            (a - b) * (n + (a + b - 1.0) / 2.0).ln()
        } else {
            libm::lgamma(a + n) - libm::lgamma(b + n)
        };
        start + ends
    }
}
