//! The prune move: join the two leaves of a random twig. It is the reverse of grow.

use super::choice::MoveMix;
use super::proposal::Edit;
use crate::prior::TreePrior;
use crate::stats::Dice;
use crate::tree::Tree;

#[inline(always)]
pub(super) fn propose<T: Copy>(
    tree: &Tree<T>,
    prior: &mut TreePrior,
    mix: MoveMix,
    dice: &mut Dice,
) -> (Edit, f64) {
    let twig = tree.twig(dice.pick(tree.twig_count()));
    let reverse_odds = prior.growth_odds(tree, twig, tree[twig].rule)
        * mix.prune_over_grow(tree.twig_count(), tree.leaf_count() - 1);
    (Edit::Prune(twig), 1.0 / reverse_odds)
}
