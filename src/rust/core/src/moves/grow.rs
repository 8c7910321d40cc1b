//! The grow move: split a random leaf by a rule from the prior.

use super::choice::MoveMix;
use super::proposal::Edit;
use crate::Rng;
use crate::kernels::Page;
use crate::prior::TreePrior;
use crate::stats::Dice;
use crate::tree::Tree;

#[inline(always)]
pub(super) fn propose<T: Copy>(
    tree: &Tree<T>,
    prior: &mut TreePrior,
    mix: MoveMix,
    subsets: &mut Vec<Page>,
    dice: &mut Dice,
    rng: &mut Rng,
) -> Option<(Edit, f64)> {
    let leaf = tree.leaf(dice.pick(tree.leaf_count()));
    if !prior.can_split(tree, leaf) {
        return None;
    }
    let rule = prior.draw_rule(tree, leaf, subsets, rng);
    // The leaf becomes a twig, and its parent stops being one.
    let twigs = tree.twig_count() + 1 - usize::from(tree.is_beside_leaf(leaf));
    let odds = prior.growth_odds(tree, leaf, rule) * mix.prune_over_grow(twigs, tree.leaf_count());
    Some((Edit::Grow(leaf, rule), odds))
}
