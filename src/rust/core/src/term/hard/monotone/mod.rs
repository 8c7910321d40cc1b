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

use rand::{RngExt, SeedableRng};

use super::edits::Backfit;
use super::leaves::{self, NodeFit};
use crate::data::Rule;
use crate::kernels::Page;
use crate::moves::{Edit, Leaves, Structure};
use crate::prior::TreePrior;
use crate::tree::Tree;
use crate::value::Value;
use crate::workers::Monitor;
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
        }))
    }

    /// Updates each tree's structure and then its leaves. Trees without a monotone cut are plain.
    #[inline(never)]
    pub fn sweep(
        &mut self,
        trees: &mut [Tree<NodeFit>],
        structure: &mut Structure,
        backfit: &mut Backfit<'_>,
        rng: &mut Rng,
        monitor: &Monitor,
    ) -> Result<()> {
        self.cuts.fill(0);
        for rule in trees.iter().flat_map(|tree| self.order.cuts(tree)) {
            self.cuts[rule.column as usize] += 1;
        }
        let own = Rng::seed_from_u64(rng.random());
        let mut step = Step { monotone: self, backfit, rng: own, accepted: false };
        for tree in trees {
            monitor.check()?;
            step.accepted = false;
            structure.update(tree, &mut step, rng);
            step.draw_leaves(tree, &structure.subsets);
        }
        Ok(())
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
    fn exchange(&self, tree: &Tree<NodeFit>, edit: Edit<'_>) -> [Option<usize>; 2] {
        let rules = match edit {
            Edit::Grow(_, rule) => [None, Some(rule)],
            Edit::Prune(twig) => [Some(tree[twig].rule), None],
            Edit::Change(splits, rule) => [Some(tree[splits[0]].rule), Some(rule)],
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
}

/// The plain moves, made to propose new leaves together with the new structure.
///
/// The leaves that an edit makes are drawn from their unconstrained posterior, and the others keep
/// their values. Prior times likelihood over that proposal is the plain marginal likelihood, so the
/// ratio is the plain one if the tree comes out monotone, and otherwise zero.
struct Step<'a, 'b> {
    monotone: &'a mut Monotone,
    backfit: &'a mut Backfit<'b>,
    rng: Rng,
    accepted: bool,
}

impl Leaves for Step<'_, '_> {
    type Node = NodeFit;

    fn ratio(
        &mut self,
        tree: &mut Tree<NodeFit>,
        edit: Option<Edit<'_>>,
        subsets: &[Page],
    ) -> Option<f64> {
        let (ratio, edit) = self.backfit.ratio(tree, edit, subsets).zip(edit)?;
        let exchange = self.monotone.exchange(tree, edit);
        let kept = self.monotone.order.cuts(tree).count() - usize::from(exchange[0].is_some());
        let is_plain = kept == 0 && exchange[1].is_none();
        let allowed = is_plain || self.propose_leaves(tree, edit, subsets);
        Some(if allowed { ratio * self.monotone.count_odds(exchange) } else { 0.0 })
    }

    fn accept(&mut self, tree: &mut Tree<NodeFit>, edit: Edit<'_>) {
        let [loses, gains] = self.monotone.exchange(tree, edit);
        loses.into_iter().for_each(|column| self.monotone.cuts[column] -= 1);
        gains.into_iter().for_each(|column| self.monotone.cuts[column] += 1);
        self.backfit.accept(tree, edit);
        self.accepted = true;
    }

    fn reject(&mut self, tree: &Tree<NodeFit>, edit: Edit<'_>) {
        self.backfit.reject(tree, edit);
    }
}

impl Step<'_, '_> {
    /// Makes `edit` in a copy of `tree`, draws its new leaves, and says whether it is monotone.
    fn propose_leaves(&mut self, tree: &Tree<NodeFit>, edit: Edit<'_>, subsets: &[Page]) -> bool {
        let Monotone { order, values, .. } = self.monotone;
        let Backfit { model, proposed, .. } = &*self.backfit;
        let mut draw = |weight: f64, sum: f64| model.draw(weight, sum, &mut self.rng);
        values.copy_from(tree, |node| node.value);
        match edit {
            Edit::Grow(leaf, rule) => {
                let sides = [0, 1].map(|side| &proposed[side]);
                values.grow(leaf, rule, sides.map(|new| draw(new.sums.weight, new.partial_sum())));
            }
            Edit::Prune(twig) => {
                let sum = [0, 1].map(|side| tree[tree[twig].left() + side].data.partial_sum());
                values[twig].data = draw(tree[twig].data.sums.weight, sum[0] + sum[1]);
                values.prune(twig);
            }
            Edit::Change(splits, rule) => {
                values[splits[0]].rule = rule;
                let children = splits.iter().flat_map(|&at| [0, 1].map(|to| tree[at].left() + to));
                for leaf in children.filter(|&child| tree[child].is_leaf()) {
                    let new = &proposed[leaf];
                    values[leaf].data = draw(new.sums.weight, new.partial_sum());
                }
            }
        }
        order.find(values, subsets);
        order.holds(values)
    }

    /// Draws each leaf in turn, between the bounds that the others set.
    fn draw_leaves(&mut self, tree: &mut Tree<NodeFit>, subsets: &[Page]) {
        let Monotone { order, values, .. } = self.monotone;
        let (Backfit { model, residuals, .. }, rng) = (&mut *self.backfit, &mut self.rng);
        if order.cuts(tree).next().is_none() {
            return leaves::draw(tree, residuals, model, rng);
        }
        if !self.accepted {
            values.copy_from(tree, |node| node.value);
            order.find(values, subsets);
        }
        let mut position = 0;
        leaves::draw_by(tree, residuals, |weight, sum| {
            let leaf = values.leaves()[position] as usize;
            position += 1;
            values[leaf].data = model.draw_between(weight, sum, order.bounds(values, leaf), rng);
            values[leaf].data
        });
    }
}
