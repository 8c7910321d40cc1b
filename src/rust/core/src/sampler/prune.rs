//! The prune move: join the two leaves of a random twig. It is the reverse of grow.

use super::moves::{Proposal, pick};
use super::{Cell, Context, MoveMix};
use crate::tree::Tree;

pub(super) struct Prune {
    twig: usize,
    /// The prior ratio times the proposal ratio, of the grow move that would undo this one.
    reverse_odds: f64,
}

impl Prune {
    #[inline]
    pub fn propose(tree: &Tree<Cell>, context: &mut Context<'_>, mix: MoveMix) -> Self {
        let twigs = tree.twigs();
        let twig = twigs[pick(twigs.len(), &mut context.rng)] as usize;
        let prior = context.tree_prior.growth_odds(tree, twig, tree[twig].rule);
        Self {
            twig,
            reverse_odds: prior * mix.prune_over_grow(twigs.len(), tree.leaves().len() - 1),
        }
    }
}

impl Proposal for Prune {
    #[inline]
    fn ratio(&mut self, tree: &Tree<Cell>, context: &mut Context<'_>) -> f64 {
        let evidence = |node: usize| tree[node].cell.evidence(&context.leaf_model);
        let left = tree[self.twig].left();
        (evidence(self.twig) / (evidence(left) * evidence(left + 1))).value() / self.reverse_odds
    }

    #[inline]
    fn accept(self, tree: &mut Tree<Cell>, context: &mut Context<'_>) {
        context.residuals.remove_split(&tree[tree[self.twig].left()].cell);
        tree.prune(self.twig);
    }

    #[inline]
    fn reject(self, _: &Tree<Cell>, _: &mut Context<'_>) {}
}
