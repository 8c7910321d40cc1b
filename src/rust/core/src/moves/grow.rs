//! The grow move: split a random leaf by a rule from the prior.

use super::choice::{MoveMix, pick};
use super::proposal::{Edit, Proposal};
use crate::Rng;
use crate::kernels::Page;
use crate::prior::TreePrior;
use crate::tree::Tree;

#[inline(always)]
pub(super) fn propose<T: Copy>(
    tree: &Tree<T>,
    prior: &mut TreePrior,
    mix: MoveMix,
    subsets: &mut Vec<Page>,
    rng: &mut Rng,
) -> Option<Proposal<'static>> {
    let leaves = tree.leaves();
    let leaf = leaves[pick(leaves.len(), rng)] as usize;
    if !prior.can_split(tree, leaf) {
        return None;
    }
    let rule = prior.draw_rule(tree, leaf, subsets, rng);
    // The leaf becomes a twig, and its parent stops being one.
    let twigs =
        tree.twigs().len() + 1 - usize::from(leaf != 0 && tree.is_twig(tree[leaf].parent()));
    let odds = prior.growth_odds(tree, leaf, rule) * mix.prune_over_grow(twigs, leaves.len());
    Some(Proposal { edit: Edit::Grow(leaf, rule), odds })
}
