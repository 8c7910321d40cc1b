//! Hard trees that each never fall, or never rise, in some columns. `monotone` gives each column's
//! direction: 1, -1 or 0.
//!
//! The prior is the plain joint density of trees and leaves, times 1 if every tree is monotone and
//! 0 if not, times `h(n)` for each monotone column that has `n` cuts in the whole forest:
//!
//! `h(n) = prod(1.5 * min(1, i / usual))` over `i = 1..=n`.
//!
//! No tree's density is normalised by itself, so no move needs the chance that its leaves are in
//! order. `usual` is the number of splits that the plain prior expects on a column. That many jumps,
//! all one way, would tilt a flat truth by more than the data could undo. `i / usual` cancels their
//! Poisson weights, which leaves a count that is about geometric, with its mode at no cut. Half of
//! all jumps go the wrong way, and the 1.5 makes up for part of that; 2 overshoots at the ends of
//! the column. The sparse prior learns the count itself, and has `usual = 1`.

mod order;

use super::leaves::{self, NodeFit};
use super::plan::Plan;
use super::residuals::Rows;
use super::{HardForest, backfit};
use crate::data::Rule;
use crate::kernels::Page;
use crate::moves::{Edit, Proposal};
use crate::prior::{LeafModel, TreePrior};
use crate::tree::Tree;
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::Working;
use crate::{Result, Rng};
use order::Order;

/// What a monotone forest needs beside a plain one. Nothing in it lasts from one sweep to the next.
#[derive(Clone)]
pub(super) struct Monotone {
    order: Order,
    usual: f64,
    /// The cuts in the forest on each monotone column.
    cuts: Vec<u32>,
    /// The tree in hand, or the one proposed for it, with its leaf values.
    values: Tree<f64>,
    /// The tree as it was before its pass, which may level some leaves.
    before: Tree<f64>,
}

impl Monotone {
    pub fn read(term: &Value<'_>, prior: &TreePrior) -> Result<Option<Self>> {
        if term.find("monotone").is_none() {
            return Ok(None);
        }
        let expected = term.count("ntree")? as f64 * prior.splits_per_column();
        Ok(Some(Self {
            order: Order::new(term, &prior.grid)?,
            usual: if prior.sparse.is_some() { 1.0 } else { expected },
            cuts: vec![0; prior.grid.len()],
            values: Tree::new(0.0),
            before: Tree::new(0.0),
        }))
    }

    /// Whether `rule` orders the leaves on its two sides.
    pub fn binds(&self, rule: Rule) -> bool {
        self.order.binds(rule)
    }

    /// Whether `tree` is monotone.
    pub fn allows(&mut self, tree: &Tree<NodeFit>, subsets: &[Page]) -> bool {
        self.values.copy_from(tree, |node| node.value);
        self.order.find(&self.values, subsets);
        self.order.holds(&self.values)
    }

    /// The columns that `edit` takes a monotone cut from, and gives one to.
    fn exchange(&self, tree: &Tree<NodeFit>, edit: Edit) -> [Option<usize>; 2] {
        let rules = match edit {
            Edit::Grow(_, rule) => [None, Some(rule)],
            Edit::Prune(twig) => [Some(tree[twig].rule), None],
            Edit::Change(top, rule) => [Some(tree[top].rule), Some(rule)],
        };
        let column = |rule: Rule| self.order.binds(rule).then_some(rule.column as usize);
        rules.map(|rule| rule.and_then(column))
    }

    /// The ratio of `h` for such an exchange.
    fn count_odds(&self, [loses, gains]: [Option<usize>; 2]) -> f64 {
        let factor = |cut: u32| 1.5 * (f64::from(cut) / self.usual).min(1.0);
        let lost = loses.map_or(1.0, |column| factor(self.cuts[column]));
        let gained = gains.map_or(1.0, |column| factor(self.cuts[column] + 1));
        if loses == gains { 1.0 } else { gained / lost }
    }

    /// Makes the edit of `plan` in a copy of `tree`, with new leaves from `draw`, and gives the factor
    /// that the constraint adds to the ratio.
    fn propose_leaves(
        &mut self,
        tree: &Tree<NodeFit>,
        plan: &Plan<'_>,
        exchange @ [loses, gains]: [Option<usize>; 2],
        subsets: &[Page],
        mut draw: impl FnMut(&NodeFit) -> f64,
    ) -> f64 {
        let Some(edit) = plan.edit else { return 0.0 };
        if gains.is_none() && self.order.cuts(tree).count() == usize::from(loses.is_some()) {
            return self.count_odds(exchange);
        }
        let Self { order, values, .. } = self;
        values.copy_from(tree, |node| node.value);
        match edit {
            Edit::Grow(leaf, rule) => {
                values.grow(leaf, rule, [0, 1].map(|at| draw(&plan.made[at])))
            }
            Edit::Prune(twig) => {
                values[twig].data = draw(&plan.made[0]);
                values.prune(twig);
            }
            Edit::Change(top, rule) => {
                values[top].rule = rule;
                for (&place, leaf) in plan.removed.iter().zip(&*plan.made) {
                    values[place].data = draw(leaf);
                }
            }
        }
        order.find(values, subsets);
        if order.holds(values) { self.count_odds(exchange) } else { 0.0 }
    }
}

impl HardForest {
    /// The plain moves, made to propose new leaves together with the new structure. Then each leaf is
    /// drawn between the bounds that the others set. Trees without a monotone cut are plain.
    ///
    /// The leaves that an edit makes are drawn from their unconstrained posterior, and the others
    /// keep their values. Prior times likelihood over that proposal is the plain marginal likelihood,
    /// so the ratio is the plain one if the tree comes out monotone, and otherwise zero.
    pub(super) fn sweep_monotone(
        &mut self,
        working: &mut Working,
        model: &LeafModel,
        rng: &mut Rng,
        monitor: &Monitor,
    ) -> Result<()> {
        let Self { trees, structure, planner, index, residuals, normals, monotone, .. } = self;
        let monotone = monotone.as_mut().expect("the forest is monotone");
        let rows = &mut Rows { residual: &mut working.residual, weights: working.weights.as_ref() };
        monotone.cuts.fill(0);
        for rule in trees.iter().flat_map(|tree| monotone.order.cuts(tree)) {
            monotone.cuts[rule.column as usize] += 1;
        }
        for tree in trees {
            monitor.check()?;
            let Proposal { kind, edit, odds, bar } = structure.propose(tree, 0.0, rng);
            let exchange = edit.map_or([None; 2], |edit| monotone.exchange(tree, edit));
            let subsets = &structure.subsets[..];
            let had_cuts = monotone.order.cuts(tree).next().is_some();
            if had_cuts {
                monotone.before.copy_from(tree, |node| node.value);
            }
            let accepted = planner.plan(
                (tree, edit),
                (index, subsets),
                residuals,
                |tree, mut plan, residuals| {
                    let evidence = backfit::weigh(tree, &mut plan, rows, residuals, model);
                    let draw = |leaf: &NodeFit| model.value(leaf.sums, normals.draw(rng));
                    let odds = odds * monotone.propose_leaves(tree, &plan, exchange, subsets, draw);
                    plan.settle(|| evidence.accepts(odds, bar), tree, residuals)
                },
            );
            structure.tally.add(kind, accepted);
            let Monotone { order, values, before, cuts, .. } = &mut *monotone;
            if accepted {
                exchange[0].into_iter().for_each(|column| cuts[column] -= 1);
                exchange[1].into_iter().for_each(|column| cuts[column] += 1);
            }
            let has_cuts = if accepted { order.cuts(tree).next().is_some() } else { had_cuts };
            if !has_cuts {
                leaves::draw(tree, residuals, |_, sums| model.value(sums, normals.draw(rng)));
                continue;
            }
            if !accepted {
                std::mem::swap(values, before);
                order.find(values, subsets);
            }
            leaves::draw(tree, residuals, |leaf, sums| {
                values[leaf].data = model.draw_between(sums, order.bounds(values, leaf), rng);
                values[leaf].data
            });
        }
        Ok(())
    }
}
