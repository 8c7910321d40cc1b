//! The updates of a learned k.
//!
//! Given hundreds of leaves, k can move by only a few percent, and the leaves then follow it slowly.
//! So a second move scales tau and all leaves by one factor, which keeps the leaves' standardised
//! values and their prior. The likelihood of the factor is normal; drawing from it leaves the prior
//! of tau as the acceptance ratio.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Chain, Context, leaves};
use crate::model::{Working, to_step};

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
        let Working { target, residual, weights, kernels, .. } = &residuals.working;
        let [tt, tr, rr] = [(target, target), (target, residual), (residual, residual)]
            .map(|(a, b)| kernels.moments(a, b, *weights)[1]);
        // With fit = target - residual, these are <fit, fit> and <target, fit>.
        let (fit_squares, agreement) = (tt - 2.0 * tr + rr, tt - tr);
        let normal: f64 = rng.sample(StandardNormal);
        let factor =
            agreement / fit_squares + normal * (self.response.variance() / fit_squares).sqrt();
        if factor > 0.0 && rng.random::<f64>() < self.leaf_prior.rescaling_odds(factor) {
            self.leaf_prior.k /= factor;
            for tree in &mut self.trees {
                leaves::assign(tree, residuals, |leaf| to_step(factor * leaf.value));
            }
        }
    }
}
