//! The grow move: split a random leaf by a rule from the prior.

use super::moves::{Proposal, pick};
use super::{Cell, Context, MoveMix};
use crate::data::Rule;
use crate::tree::Tree;

pub(super) struct Grow {
    leaf: usize,
    rule: Rule,
    children: [Cell; 2],
    /// The prior ratio times the proposal ratio.
    odds: f64,
}

impl Grow {
    #[inline]
    pub fn propose(tree: &Tree<Cell>, context: &mut Context<'_>, mix: MoveMix) -> Option<Self> {
        let leaves = tree.leaves();
        let leaf = leaves[pick(leaves.len(), &mut context.rng)] as usize;
        if !context.tree_prior.can_split(tree, leaf) {
            return None;
        }
        let rule = context.tree_prior.draw_rule(tree, leaf, &mut context.subsets, &mut context.rng);
        let mut children = context.divide(&tree[leaf].cell, rule)?;
        children[0].fitted = children[0].weight * tree[leaf].cell.value;
        context.residuals.pass.request(children[0].mask);

        // The leaf becomes a twig, and its parent stops being one.
        let twigs =
            tree.twigs().len() + 1 - usize::from(leaf != 0 && tree.is_twig(tree[leaf].parent()));
        let odds = context.tree_prior.growth_odds(tree, leaf, rule)
            * mix.prune_over_grow(twigs, leaves.len());
        Some(Self { leaf, rule, children, odds })
    }
}

impl Proposal for Grow {
    #[inline]
    fn ratio(&mut self, tree: &Tree<Cell>, context: &mut Context<'_>) -> f64 {
        let (parent, [left, right]) = (&tree[self.leaf].cell, &mut self.children);
        left.sum = context.residuals.partial_sum(tree.split_count(), left);
        right.sum = parent.sum - left.sum;
        let model = &context.leaf_model;
        self.odds * (left.evidence(model) * right.evidence(model) / parent.evidence(model)).value()
    }

    #[inline]
    fn accept(self, tree: &mut Tree<Cell>, _: &mut Context<'_>) {
        tree.grow(self.leaf, self.rule, self.children);
    }

    #[inline]
    fn reject(self, _: &Tree<Cell>, context: &mut Context<'_>) {
        context.residuals.masks.retire_pair(self.children[0].mask);
    }
}
