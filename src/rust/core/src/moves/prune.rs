//! The prune move: join the two leaves of a random twig. It is the reverse of grow.

use super::choice::{MoveMix, pick};
use super::proposal::{Edit, Proposal};
use crate::Rng;
use crate::prior::TreePrior;
use crate::tree::Tree;

#[inline(always)]
pub(super) fn propose<T: Copy>(
    tree: &Tree<T>,
    prior: &mut TreePrior,
    mix: MoveMix,
    rng: &mut Rng,
) -> Proposal<'static> {
    let twigs = tree.twigs();
    let twig = twigs[pick(twigs.len(), rng)] as usize;
    let reverse_odds = prior.growth_odds(tree, twig, tree[twig].rule)
        * mix.prune_over_grow(twigs.len(), tree.leaves().len() - 1);
    Proposal { edit: Edit::Prune(twig), odds: 1.0 / reverse_odds }
}
