//! The change move: give a random split a new rule from the prior, and keep the rules below it.
//!
//! The new rule's prior probability cancels against its proposal. What remains of the prior ratio
//! comes from below, where the rule alters what is available.

use super::proposal::Edit;
use crate::data::Rule;
use crate::prior::TreePrior;
use crate::stats::Dice;
use crate::tree::{Node, Tree};

/// A uniform choice among the splits of `tree`.
#[inline]
pub(super) fn pick_split<T: Copy>(tree: &Tree<T>, dice: &mut Dice) -> usize {
    tree[2 * dice.pick(tree.split_count()) + 1].parent()
}

/// The proposal of `rule` at `top`, by a move whose own ratio cancels the rule's prior.
#[inline(always)]
pub(super) fn propose<T: Copy>(
    tree: &mut Tree<T>,
    top: usize,
    rule: Rule,
    prior: &mut TreePrior,
    splits: &mut Vec<usize>,
) -> Option<(Edit, f64)> {
    if rule == tree[top].rule {
        return None;
    }
    if tree.is_twig(top) && !prior.may_run_out(tree[top].depth() + 1) {
        return Some((Edit::Change(top, rule), 1.0));
    }
    if leaves_the_rest(tree, top, rule, prior) {
        return Some((Edit::Change(top, rule), 1.0));
    }
    tree.splits_from(top, splits);
    let odds = prior_odds(tree, splits, rule, prior);
    (odds != 0.0).then_some((Edit::Change(top, rule), odds))
}

/// A quick proof that no node below `top` would gain or lose a rule that matters to its prior: neither
/// rule uses its column up, and no later split is on either column.
#[inline(always)]
fn leaves_the_rest<T: Copy>(tree: &Tree<T>, top: usize, rule: Rule, prior: &TreePrior) -> bool {
    let (old, grid) = (tree[top].rule, &prior.grid);
    let shares = |node: &Node<T>| {
        !node.is_leaf() & ((node.rule.column == old.column) | (node.rule.column == rule.column))
    };
    let is_inside = |rule: Rule| {
        tree.open_rules(top, rule.column, grid).is_none_or(|open| open.has_cuts_around(rule))
    };
    !tree[tree[top].left()..].iter().fold(false, |found, node| found | shares(node))
        && !prior.may_run_out(tree.split_count())
        && is_inside(old) & is_inside(rule)
}

/// The prior ratio from the nodes below `splits[0]`, were its rule replaced.
#[inline(never)]
fn prior_odds<T: Copy>(
    tree: &mut Tree<T>,
    splits: &[usize],
    rule: Rule,
    prior: &mut TreePrior,
) -> f64 {
    let (top, old_rule) = (splits[0], tree[splits[0]].rule);
    let mut odds = 1.0;
    for &split in splits {
        let may_run_out = prior.may_run_out(tree[split].depth() + 1);
        if split == top && !may_run_out {
            continue;
        }
        // Taken node by node, the ratio cannot underflow in a large tree.
        let [new, old] = [rule, old_rule].map(|rule| {
            tree[top].rule = rule;
            let mut density = if split == top { 1.0 } else { prior.rule_probability(tree, split) };
            for side in 0..2 {
                if may_run_out && tree[tree[split].left() + side].is_leaf() {
                    density *= prior.child_stops(tree, split, tree[split].rule, side == 0);
                }
            }
            density
        });
        odds *= new / old;
    }
    odds
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::data::{Column, Grid};
    use crate::{Rng, record};

    /// Columns of few cuts are soon used up, and from three splits on so may be all of a narrow grid.
    #[test]
    fn the_quick_proof_holds_only_where_the_ratio_is_one() {
        let (rng, mut proofs) = (&mut Rng::seed_from_u64(1), 0);
        for number in 0..100_000 {
            let mut dice = Dice::new(rng);
            let column = |_| match dice.pick(8) {
                0 => Column::Levels { count: 3, varies: true },
                cuts => Column::Ordered { cuts: vec![0.0; cuts], missing: dice.pick(3) == 0 },
            };
            let grid = Grid::new((0..3 + number % 5).map(column).collect()).unwrap();
            let mut prior = TreePrior::read(&record!(base = 0.9, power = 1.0), &grid).unwrap();
            let (mut tree, subsets, splits) = (Tree::new(()), &mut Vec::new(), &mut Vec::new());
            for _ in 0..2 + dice.pick(3) {
                let leaf = tree.leaf(dice.pick(tree.leaf_count()));
                if prior.can_split(&tree, leaf) {
                    tree.grow(leaf, prior.draw_rule(&tree, leaf, subsets, rng), [(); 2]);
                }
            }
            let top = pick_split(&tree, &mut dice);
            let rule = prior.draw_rule(&tree, top, subsets, rng);
            if leaves_the_rest(&tree, top, rule, &prior) {
                proofs += usize::from(!tree.is_twig(top));
                tree.splits_from(top, splits);
                assert_eq!(
                    prior_odds(&mut tree, splits, rule, &mut prior),
                    1.0,
                    "{tree:?} {rule:?}"
                );
            }
        }
        assert!(proofs > 1000, "{proofs}");
    }
}
