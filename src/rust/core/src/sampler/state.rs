//! Reads a chain's state out, and takes a stored one up again.

use super::{Cell, Chain, leaves};
use crate::forest::{Draw, Recorder};
use crate::kernels::Page;
use crate::tree::Tree;
use crate::{Error, Result};

/// The unknowns that a chain carries besides its trees. Sigma and the latents are not among them,
/// since a chain starts by drawing those given the trees.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hyperparameters {
    /// The current k.
    pub k: f64,
    /// The sparse prior's concentration.
    pub concentration: f64,
    /// The sparse prior's shares, up to a common factor; empty without that prior.
    pub shares: Vec<f64>,
}

impl Chain<'_> {
    /// The trees, with leaf values in steps.
    pub fn trees(&self) -> &[Tree<Cell>] {
        &self.trees
    }

    /// The subsets that the trees' rules on levels point into.
    pub fn subsets(&self) -> &[Page] {
        &self.context.subsets
    }

    /// Sigma for regression; the average of f(x) over the training rows for probit.
    pub fn trace(&self) -> f64 {
        self.response.trace()
    }

    /// The current k.
    pub fn k(&self) -> f64 {
        self.leaf_prior.k
    }

    /// The sum of trees at each training row, in steps, read off the residuals.
    pub fn fit(&self) -> impl Iterator<Item = f32> {
        let working = &self.context.residuals.working;
        working
            .target
            .iter()
            .zip(working.residual.iter())
            .map(|(target, residual)| target - residual)
    }

    /// The unknowns besides the trees.
    pub fn hyperparameters(&self) -> Hyperparameters {
        let sparse = self.context.tree_prior.sparse.as_ref();
        Hyperparameters {
            k: self.k(),
            concentration: sparse.map_or(0.0, |sparse| sparse.concentration),
            shares: sparse.map_or_else(Vec::new, |sparse| sparse.shares().to_vec()),
        }
    }

    /// Adds the trees to `recorder` as one draw.
    pub fn record(&self, recorder: &mut Recorder<'_>) {
        for tree in &self.trees {
            recorder.add_tree(tree, |cell| cell.jump, self.subsets());
        }
    }

    /// Moves a new chain to a stored draw on the same predictors.
    pub fn restore(&mut self, draw: Draw<'_>, stored: &Hyperparameters) -> Result<()> {
        Error::require(
            self.sweeps == 0 && draw.trees().count() == self.trees.len(),
            "the draw fits the chain",
        )?;
        let context = &mut self.context;
        context.subsets = draw.subsets.to_vec();
        for (tree, stored) in self.trees.iter_mut().zip(draw.trees()) {
            tree[0].cell.value = stored.base;
            for split in stored.splits() {
                let parent = tree[split.node].cell;
                let children = context.divide(&parent, split.rule);
                let [mut left, mut right] =
                    children.ok_or(Error::Invalid("the stored trees fit the training rows"))?;
                (left.value, right.value) = (parent.value + split.jump, parent.value);
                tree.grow(split.node, split.rule, [left, right]);
            }
            leaves::assign(tree, &mut context.residuals, |leaf| leaf.value);
        }
        if self.learns_k {
            Error::require(stored.k > 0.0 && stored.k.is_finite(), "k is positive")?;
            self.leaf_prior.k = stored.k;
        }
        if let Some(sparse) = &mut context.tree_prior.sparse {
            let usable = stored.shares.len() == sparse.shares().len() && stored.concentration > 0.0;
            Error::require(usable, "the stored shares fit the columns")?;
            sparse.restore(stored.concentration, &stored.shares);
        }
        self.update_response();
        Ok(())
    }

    pub(super) fn rebuild_residuals(&mut self) {
        let residuals = &mut self.context.residuals;
        residuals.reset();
        for tree in &mut self.trees {
            tree.iter_mut().for_each(|node| node.cell.jump = 0.0);
            leaves::assign(tree, residuals, |leaf| leaf.value);
        }
    }

    /// Proposals only ever add subsets. This keeps the ones that a rule points to.
    pub(super) fn drop_unused_subsets(&mut self) {
        if self.context.subsets.is_empty() {
            return;
        }
        let kept = &mut self.spare_subsets;
        kept.clear();
        for tree in &mut self.trees {
            for node in tree.iter_mut().filter(|node| !node.is_leaf()) {
                let subset = node.rule.subset(self.context.tree_prior.grid, &self.context.subsets);
                if !subset.is_empty() {
                    node.rule.code = kept.len() as u32;
                    kept.extend_from_slice(subset);
                }
            }
        }
        std::mem::swap(kept, &mut self.context.subsets);
    }
}
