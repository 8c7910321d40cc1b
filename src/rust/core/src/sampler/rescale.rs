//! The updates of a learned k.
//!
//! Given hundreds of leaves, k can move by only a few percent, and the leaves then follow it slowly.
//! So a second move scales tau and all leaves by one factor, which keeps the leaves' standardised
//! values and their prior. The response model proposes the factor.

use rand::RngExt;

use super::{Chain, Context, leaves};
use crate::model::{Rescaling, to_step};

/// Rescaling costs about a third of a sweep, so it is tried once in this many.
const RESCALE_EVERY: usize = 3;

impl Chain<'_> {
    pub(super) fn update_k(&mut self) {
        if self.sweeps.is_multiple_of(RESCALE_EVERY) {
            self.rescale();
        }
        let (mut count, mut squares) = (0, 0.0);
        for tree in &self.trees {
            count += tree.leaves().len();
            squares += tree
                .leaves()
                .iter()
                .map(|&leaf| tree[leaf as usize].cell.value.powi(2))
                .sum::<f64>();
        }
        self.leaf_prior.draw_k(count, squares, &mut self.context.rng);
    }

    fn rescale(&mut self) {
        let Context { residuals, rng, .. } = &mut self.context;
        residuals.settle();
        let Rescaling { factor, odds } = self.response.propose_rescaling(&residuals.working, rng);
        if factor > 0.0 && rng.random::<f64>() < odds * self.leaf_prior.rescaling_odds(factor) {
            self.leaf_prior.k /= factor;
            for tree in &mut self.trees {
                leaves::assign(tree, residuals, |leaf| to_step(factor * leaf.value));
            }
        }
    }
}
