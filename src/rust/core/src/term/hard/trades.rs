//! The forest's side of its trades with group effects.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{HardForest, leaves};
use crate::Rng;
use crate::term::Groups;
use crate::working::to_step;

impl HardForest {
    /// Draws an amount for the leaves that hold some whole groups to take from their intercepts.
    pub(super) fn trade_leaves(&mut self, groups: &mut Groups, rng: &mut Rng) {
        let own = self.leaf_prior.tau().powi(-2);
        let Self { trees, structure, monotone, residuals, .. } = self;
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
            leaves::assign(tree, residuals, |leaf| leaf.value);
            // The groups' loss cancels these changes in the residuals.
            residuals.pass.updates.clear();
            residuals.shift = 0.0;
            amount
        });
    }
}
