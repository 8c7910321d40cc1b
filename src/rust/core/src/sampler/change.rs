//! The change move: give a random split a new rule from the prior, and keep the rules below it.
//!
//! The new rule's prior probability cancels against its proposal. What remains of the prior ratio
//! comes from below, where the rule alters what is available.

use super::moves::{Proposal, pick};
use super::{Cell, Context};
use crate::data::Rule;
use crate::model::{Evidence, TreePrior};
use crate::tree::Tree;

/// Room for the proposed subtree, reused from one proposal to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// The splits at and below the changed one, parents first.
    splits: Vec<usize>,
    /// The proposed cells, by node.
    cells: Vec<Cell>,
}

pub(super) struct Change {
    top: usize,
    rule: Rule,
    odds: f64,
}

/// A uniform choice among the splits of `tree`.
#[inline]
pub(super) fn pick_split(tree: &Tree<Cell>, context: &mut Context<'_>) -> usize {
    tree[2 * pick(tree.split_count(), &mut context.rng) + 1].parent()
}

impl Change {
    #[inline]
    pub fn propose(tree: &mut Tree<Cell>, context: &mut Context<'_>) -> Option<Self> {
        let top = pick_split(tree, context);
        let rule = context.tree_prior.draw_rule(tree, top, &mut context.subsets, &mut context.rng);
        Self::to(rule, top, tree, context)
    }

    /// The proposal of `rule` at `top`, by a move whose own ratio cancels the rule's prior.
    #[inline]
    pub fn to(
        rule: Rule,
        top: usize,
        tree: &mut Tree<Cell>,
        context: &mut Context<'_>,
    ) -> Option<Self> {
        if rule == tree[top].rule {
            return None;
        }
        tree.splits_from(top, &mut context.scratch.splits);
        let odds = prior_odds(tree, &context.scratch.splits, rule, &mut context.tree_prior);
        if odds == 0.0 {
            return None;
        }
        regroup(tree, rule, context)?;
        add_back_fit(tree, context);
        Some(Self { top, rule, odds })
    }
}

/// The prior ratio from the nodes below `splits[0]`, were its rule replaced.
#[inline]
fn prior_odds(
    tree: &mut Tree<Cell>,
    splits: &[usize],
    rule: Rule,
    prior: &mut TreePrior<'_>,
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

/// Sends the rows down the subtree with `rule` at its top, unless a leaf would be empty.
#[inline]
fn regroup(tree: &Tree<Cell>, rule: Rule, context: &mut Context<'_>) -> Option<()> {
    if context.scratch.cells.len() < tree.len() {
        context.scratch.cells.resize(tree.len(), Cell::default());
    }
    let top = context.scratch.splits[0];
    context.scratch.cells[top] = tree[top].cell;
    for position in 0..context.scratch.splits.len() {
        let split = context.scratch.splits[position];
        let (parent, left) = (context.scratch.cells[split], tree[split].left());
        let Some(children) =
            context.divide(&parent, if split == top { rule } else { tree[split].rule })
        else {
            for &done in &context.scratch.splits[..position] {
                context.residuals.masks.retire_pair(context.scratch.cells[tree[done].left()].mask);
            }
            return None;
        };
        context.scratch.cells[left..left + 2].copy_from_slice(&children);
    }
    Some(())
}

/// Works out the current tree's fit over each new left child, from the rows that it shares with the
/// old ones, and requests its sum.
#[inline]
fn add_back_fit(tree: &Tree<Cell>, context: &mut Context<'_>) {
    let Context { scratch: Scratch { splits, cells }, residuals, .. } = context;
    for &split in splits.iter() {
        let new = &mut cells[tree[split].left()];
        new.fitted = new.weight * tree[splits[0]].cell.value;
        for &other in splits.iter() {
            let old = &tree[tree[other].left()].cell;
            new.fitted += old.jump * residuals.shared_weight(new.mask, old.mask);
        }
        residuals.pass.request(new.mask);
    }
}

impl Proposal for Change {
    #[inline]
    fn ratio(&mut self, tree: &Tree<Cell>, context: &mut Context<'_>) -> f64 {
        let Context { scratch: Scratch { splits, cells }, residuals, leaf_model, .. } = context;
        cells[self.top].sum = tree[self.top].cell.sum;
        let mut evidence = Evidence::EVEN;
        for (position, &split) in splits.iter().enumerate() {
            let left = tree[split].left();
            cells[left].sum = residuals.partial_sum(tree.split_count() + position, &cells[left]);
            cells[left + 1].sum = cells[split].sum - cells[left].sum;
            for child in [left, left + 1] {
                if tree[child].is_leaf() {
                    evidence = evidence
                        * (cells[child].evidence(leaf_model)
                            / tree[child].cell.evidence(leaf_model));
                }
            }
        }
        self.odds * evidence.value()
    }

    #[inline]
    fn accept(self, tree: &mut Tree<Cell>, context: &mut Context<'_>) {
        tree[self.top].rule = self.rule;
        for &split in &context.scratch.splits {
            let left = tree[split].left();
            context.residuals.remove_split(&tree[left].cell);
            tree[left].cell = context.scratch.cells[left];
            tree[left + 1].cell = context.scratch.cells[left + 1];
        }
    }

    #[inline]
    fn reject(self, tree: &Tree<Cell>, context: &mut Context<'_>) {
        for &split in &context.scratch.splits {
            context.residuals.masks.retire_pair(context.scratch.cells[tree[split].left()].mask);
        }
    }
}
