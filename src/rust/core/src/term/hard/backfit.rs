//! The update of one hard tree with normal leaves, from one pass over the rows.
//!
//! The pass sums over the current leaves and those that the proposal would make, except for the first
//! of each. Those have what the others leave of a known total.

use super::HardForest;
use super::leaves::{self, NodeFit};
use super::plan::Plan;
use super::residuals::{Residuals, Rows};
use crate::kernels::{Mask, Sums};
use crate::moves::Proposal;
use crate::prior::{Evidence, LeafModel};
use crate::tree::Tree;
use crate::workers::Monitor;
use crate::working::Working;
use crate::{Result, Rng};

/// Below this share of all weight, a difference of single-precision sums keeps too few digits.
const LIGHT: f64 = 1.0 / 256.0;

impl HardForest {
    /// Runs [`Self::backfit`] as compiled for the processor, with weights or without.
    #[inline(never)]
    pub(super) fn sweep(
        &mut self,
        working: &mut Working,
        model: LeafModel,
        rng: &mut Rng,
        monitor: &Monitor,
    ) -> Result<()> {
        let Working { residual, weights, kernels, .. } = working;
        match weights.as_ref() {
            None => kernels.vectorize(
                #[inline(always)]
                move || self.backfit(&mut Rows { residual, weights: None }, &model, rng, monitor),
            ),
            weights @ Some(_) => kernels.vectorize(
                #[inline(always)]
                move || self.backfit(&mut Rows { residual, weights }, &model, rng, monitor),
            ),
        }
    }

    /// Draws the structure of each tree with its leaves integrated out, and then its leaves.
    #[inline(always)]
    fn backfit(
        &mut self,
        rows: &mut Rows<'_>,
        model: &LeafModel,
        rng: &mut Rng,
        monitor: &Monitor,
    ) -> Result<()> {
        let Self { trees, structure, planner, index, residuals, normals, .. } = self;
        for tree in trees {
            monitor.check()?;
            let Proposal { kind, edit, odds, bar } = structure.propose(tree, 0.0, rng);
            let accepted = planner.plan(
                (tree, edit),
                (index, &structure.subsets),
                residuals,
                #[inline(always)]
                |tree, mut plan, residuals| {
                    let evidence = weigh(tree, &mut plan, rows, residuals, model);
                    plan.settle(|| evidence.accepts(odds, bar), tree, residuals)
                },
            );
            structure.tally.add(kind, accepted);
            leaves::draw(
                tree,
                residuals,
                #[inline(always)]
                |_, sums| model.value(sums, normals.draw(rng)),
            );
        }
        Ok(())
    }
}

/// Gives the leaves of `tree` and of `plan` their sums, and returns the likelihood ratio of the edit.
#[inline(always)]
pub(super) fn weigh(
    tree: &mut Tree<NodeFit>,
    plan: &mut Plan<'_>,
    rows: &mut Rows<'_>,
    residuals: &mut Residuals,
    model: &LeafModel,
) -> Evidence {
    // A leaf made can hold rows of any leaf removed. Counting those is cheap, but weighing them would
    // take a pass. So with weights, the leaves removed first get one value.
    let levels = rows.weights.is_some() && plan.made.len() > 1;
    if levels {
        plan.defer_differences(tree, residuals);
    }
    let pass = &mut residuals.pass;
    pass.clear_sums();
    tree.each_leaf_from(
        1,
        #[inline(always)]
        |_, _, leaf| {
            pass.request(leaf.mask);
        },
    );
    pass.request_all(plan.made.iter().skip(1).map(|leaf| leaf.mask));
    residuals.run_pass(rows);
    sum_current(tree, rows, residuals);
    if levels {
        level(tree, plan);
    }
    sum_first_if_light(tree, rows, residuals);
    sum_made(tree, plan, rows, residuals);
    let mut evidence = Evidence::EVEN;
    // Taken in pairs, the ratio cannot underflow in a large tree. A leaf with no rows is even.
    for number in 0..plan.made.len().max(plan.removed.len()) {
        let new = plan.made.get(number).map_or(Sums::default(), |leaf| leaf.sums);
        let old = plan.removed.get(number).map_or(Sums::default(), |&at| tree[at].data.sums);
        evidence = evidence * model.compare(new, old);
    }
    evidence
}

#[inline(always)]
fn sum_current(tree: &mut Tree<NodeFit>, rows: &mut Rows<'_>, residuals: &Residuals) {
    let mut rest = residuals.all;
    tree.each_leaf_from(
        1,
        #[inline(always)]
        |number, _, leaf| {
            let sums = residuals.sums(number - 1, leaf.count, rows);
            (rest, leaf.sums) = (rest - sums, sums.with_fit(leaf.value));
        },
    );
    let first = tree.leaf_data(0);
    first.sums = rest.with_fit(first.value);
}

/// Sets the leaves removed to their base, as the pass already took them to be. It found each one's
/// difference among its rows, and so left that much less for the first leaf.
#[inline(always)]
fn level(tree: &mut Tree<NodeFit>, plan: &mut Plan<'_>) {
    let base = plan.base(tree);
    for &place in plan.above_base() {
        let leaf = &mut tree[place].data;
        let found = leaf.sums.weight * (std::mem::replace(&mut leaf.value, base) - base);
        leaf.sums.total -= found;
        tree.leaf_data(0).sums.total += found;
    }
    plan.is_level = true;
}

#[inline(always)]
fn sum_first_if_light(tree: &mut Tree<NodeFit>, rows: &mut Rows<'_>, residuals: &Residuals) {
    let first = tree.leaf_data(0);
    if is_light(first.sums, rows, residuals) {
        first.sums = residuals.sum_alone(first.mask, rows.lend()).with_fit(first.value);
    }
}

/// The leaves made have exactly the total of those removed, as the ratio needs.
#[inline(always)]
fn sum_made(tree: &Tree<NodeFit>, plan: &mut Plan<'_>, rows: &mut Rows<'_>, residuals: &Residuals) {
    let Some((&first, others)) = plan.removed.split_first() else { return };
    let mut rest = others.iter().fold(tree[first].data.sums, |sum, &at| sum + tree[at].data.sums);
    let base = plan.base(tree);
    for number in 1..plan.made.len() {
        let NodeFit { mask, count, .. } = plan.made[number];
        let sums = residuals.sums(tree.split_count() + number - 1, count, rows);
        let sums = without_tree(sums, mask, tree, plan, residuals);
        (rest, plan.made[number]) = (rest - sums, NodeFit { mask, count, value: base, sums });
    }
    (plan.made[0].value, plan.made[0].sums) = (base, rest);
    if is_light(rest, rows, residuals) {
        let weight = |number: &usize| plan.made[*number].sums.weight;
        let heaviest = (0..plan.made.len()).max_by(|a, b| weight(a).total_cmp(&weight(b)));
        if let Some(heaviest) = heaviest.filter(|&number| number > 0) {
            let sums = residuals.sum_alone(plan.made[0].mask, rows.lend()).with_fit(base);
            plan.made[0].sums = sums;
            plan.made[heaviest].sums = plan.made[heaviest].sums + (rest - sums);
        }
    }
}

/// Adds the tree's fit to the `sums` of a leaf made. Unless the plan is level, no row has a weight.
#[inline(always)]
fn without_tree(
    sums: Sums,
    mask: Mask,
    tree: &Tree<NodeFit>,
    plan: &Plan<'_>,
    residuals: &Residuals,
) -> Sums {
    let mut sums = sums.with_fit(plan.base(tree));
    plan.each_difference(
        tree,
        #[inline(always)]
        |leaf, difference| {
            let shared = if plan.nested {
                sums.weight.min(leaf.sums.weight)
            } else {
                residuals.shared_rows(mask, leaf.mask)
            };
            sums.total += difference * shared;
        },
    );
    sums
}

/// Whether a leaf is too light to be found by subtraction.
#[inline(always)]
fn is_light(sums: Sums, rows: &Rows<'_>, residuals: &Residuals) -> bool {
    rows.weights.is_some() && sums.weight < LIGHT * residuals.all.weight
}
