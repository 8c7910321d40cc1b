//! The forest's side of its trades with group effects.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::HardForest;
use super::residuals::Residuals;
use crate::Rng;
use crate::kernels::{Update, Values};
use crate::term::{Groups, Level, Trend};
use crate::working::{Working, to_step};

/// The share of sweeps in which trends are traded, which costs about a third of one.
const TREND_SHARE: f64 = 0.3;
/// The most trees in a staircase.
const MOST_STAIRS: usize = 48;

impl HardForest {
    /// Draws an amount for the leaves that hold some whole groups to take from their intercepts.
    pub(super) fn trade_leaves(&mut self, groups: &mut Groups, rng: &mut Rng) {
        let own = self.leaf_prior.tau().powi(-2);
        let Self { trees, structure, monotone, .. } = self;
        groups.trade_with_trees(trees, &structure.subsets, |tree, below, offer| {
            let total: f64 = below.iter().map(|&leaf| tree[leaf].data.value).sum();
            let precision = offer.precision + own * below.len() as f64;
            let mean = (offer.precision * offer.mean - own * total) / precision;
            let amount = to_step(mean + rng.sample::<f64, _>(StandardNormal) / precision.sqrt());
            below.iter().for_each(|&leaf| tree[leaf].data.value += amount);
            if monotone.as_mut().is_some_and(|order| !order.allows(tree, &structure.subsets)) {
                below.iter().for_each(|&leaf| tree[leaf].data.value -= amount);
                return 0.0;
            }
            // The groups' loss leaves the residuals as they were.
            amount
        });
    }

    /// Passes part of each trend between the groups' slopes and the trees.
    pub(super) fn trade_trends(
        &mut self,
        groups: &mut Groups,
        working: &mut Working,
        rng: &mut Rng,
    ) {
        for trend in groups.trends().iter() {
            if !rng.random_bool(TREND_SHARE) {
                continue;
            }
            let stairs = self.staircase(trend);
            let (mut squares, mut total) = (0.0, 0.0);
            for &(number, gains) in &stairs {
                let tree = &self.trees[number];
                for (side, gain) in gains.into_iter().enumerate() {
                    let mask = tree[1 + side].data.mask;
                    self.residuals.pass.updates.push(Update { mask, amount: gain as f32 });
                    for leaf in tree.leaves_below(1 + side) {
                        (squares, total) =
                            (squares + gain * gain, total + gain * tree[leaf].data.value);
                    }
                }
            }
            let mut direction = Values::zeros(trend.values.len());
            self.residuals.apply_pending(&mut direction);
            let precision = squares / self.leaf_prior.tau().powi(2);
            if precision > 0.0 {
                let prior = Level { mean: -total / squares, precision };
                groups.follow(&direction, prior, working, rng, |amount, working| {
                    self.climb(&stairs, amount, working);
                    amount
                });
            }
        }
    }

    /// Some trees whose roots split on the trend's predictor, each with a gain for the leaves on either
    /// side. Between one of their cuts and the next, the gains add up to the trend's mean there.
    fn staircase(&mut self, trend: &Trend) -> Vec<(usize, [f64; 2])> {
        let is_stair = |&number: &usize| {
            let root = &self.trees[number][0];
            let is_free = !self.monotone.as_ref().is_some_and(|order| order.binds(root.rule));
            !root.is_leaf() && root.rule.column as usize == trend.predictor && is_free
        };
        let mut numbers: Vec<_> =
            (0..self.trees.len()).filter(is_stair).take(MOST_STAIRS).collect();
        let left = |number: usize| self.trees[number][1].data;
        numbers.sort_by_key(|&number| left(number).count);

        let Residuals { pass, masks, .. } = &mut self.residuals;
        pass.clear_sums();
        let sides = numbers.iter().map(|&number| left(number)).chain([self.trees[0][0].data]);
        let requests: Vec<_> = sides.map(|node| (node.count, pass.request(node.mask))).collect();
        let mut values = Values::new(trend.values.iter().copied());
        self.index.kernels.run(pass, &mut values, None, masks);
        // For each distinct cut and then for the end, its trees and the mean since the last.
        let (mut before, mut steps) = ((0, 0.0), Vec::new());
        for alike in requests.chunk_by(|a, b| a.0 == b.0) {
            let sums = (alike[0].0, pass.sums(alike[0].1).total);
            steps.push((alike.len(), (sums.1 - before.1) / f64::from(sums.0 - before.0)));
            before = sums;
        }
        let right = steps[steps.len() - 1].1 / numbers.len() as f64;
        let gains = steps.array_windows().flat_map(|&[(count, value), (_, next)]| {
            let jump = (value - next) / count as f64;
            std::iter::repeat_n([right + jump, right], count)
        });
        numbers.into_iter().zip(gains).collect()
    }

    /// Adds `amount` times a staircase.
    fn climb(&mut self, stairs: &[(usize, [f64; 2])], amount: f64, working: &mut Working) {
        for &(number, gains) in stairs {
            let tree = &mut self.trees[number];
            for (side, gain) in gains.into_iter().enumerate() {
                let gain = to_step(amount * gain);
                for leaf in tree.leaves_below(1 + side).collect::<Vec<_>>() {
                    tree[leaf].data.value += gain;
                }
                self.residuals.defer(tree[1 + side].data.mask, -gain);
            }
        }
        self.residuals.apply_pending(&mut working.residual);
    }
}
