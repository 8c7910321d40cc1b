//! The update of one soft tree, from one pass over the rows.
//!
//! The pass takes the previous tree's new fit from the residuals, gives this tree's fit back, and
//! sums over the tree and its proposal. Each tree's fit is rounded at each row, so all of that is
//! exact. Products of regressors that the proposal keeps are not summed twice, nor are the tree's own
//! from one sweep to the next if the rows have no weights.

use rand::RngExt;

use super::gates::Gates;
use super::regression::{Noise, Regression, entry};
use crate::Rng;
use crate::data::Rule;
use crate::kernels::{
    BLOCK_ROWS, Fork, GateColumn, GateRows, Kernels, Page, Program, Slots, Values, Weighting,
};
use crate::moves::{Edit, Proposal};
use crate::prior::Evidence;
use crate::tree::Tree;

/// The prior is conditioned on no tree having more splits, whose cost grows with their square.
const MAX_SPLITS: usize = 31;

/// A tree's fit at one node.
#[derive(Clone, Copy, Default)]
pub(super) struct NodeFit {
    /// At a leaf, its value; at a split, that of its rightmost leaf.
    pub value: f64,
    /// At a left child, its value less its sibling's. At the root, its value.
    pub jump: f64,
}

/// Gives `tree` a base and jumps, as a function of their number and their old value.
#[inline]
pub(super) fn assign(tree: &mut Tree<NodeFit>, new: impl Fn(usize, f64) -> f64) {
    let base = new(0, tree[0].data.jump);
    tree[0].data = NodeFit { value: base, jump: base };
    for left in tree.lefts() {
        let value = tree[tree[left].parent()].data.value;
        let jump = new(left.div_ceil(2), tree[left].data.jump);
        tree[left].data = NodeFit { value: value + jump, jump };
        tree[left + 1].data.value = value;
    }
}

/// The room that one tree's update leaves to the next.
#[derive(Default)]
pub(super) struct Workspace {
    pub program: Program,
    pub slots: Slots,
    current: Regression,
    proposed: Regression,
    /// The slot of each node in the proposal, where a node that stays as it is has its own number.
    moved: Vec<u32>,
    /// The slot of each regressor of the proposal.
    regressors: Vec<u32>,
}

/// Adds the steps that put each node of `tree` in the slot of its number. A leaf on the right is
/// left out, unless it is `wanted`.
#[inline]
pub(super) fn share_out(
    program: &mut Program,
    gates: &Gates,
    tree: &Tree<NodeFit>,
    width: f32,
    wanted: usize,
) {
    for left in tree.lefts() {
        let (parent, both) = (tree[left].parent(), !tree[left + 1].is_leaf() || left + 1 == wanted);
        let rule = tree[parent].rule;
        let (column, gate) = (rule.column, gates.gate(rule, width, None));
        program.fork(Fork { column, gate, parent: parent as u32, left: left as u32, both });
    }
}

/// Adds the step that gives the values `sign` times the fit of a tree that has been shared out.
#[inline]
pub(super) fn add_fit(program: &mut Program, tree: &Tree<NodeFit>, sign: f32) {
    let jump = |node: usize| sign * tree[node].data.jump as f32;
    program.add(jump(0), (1..tree.len()).step_by(2).map(|left| (left as u32, jump(left))));
}

/// All that the update of one tree uses, other than the tree.
pub(super) struct Backfit<'a> {
    pub gates: &'a Gates,
    pub columns: &'a [GateColumn],
    pub kernels: Kernels,
    pub residual: &'a mut Values,
    pub weighting: Weighting<'a>,
    pub noise: Noise,
    pub room: &'a mut Workspace,
    /// The tree's width.
    pub width: f32,
    /// The tree's products of regressors, or nothing if they are not known.
    pub products: &'a mut Vec<f64>,
}

impl Backfit<'_> {
    /// Accepts or rejects an edit, and gets the leaves ready to be drawn.
    pub fn try_edit(
        &mut self,
        tree: &mut Tree<NodeFit>,
        Proposal { edit, odds, .. }: Proposal,
        subsets: &[Page],
        rng: &mut Rng,
    ) -> bool {
        let edit = edit.filter(|e| !matches!(e, Edit::Grow(..)) || tree.split_count() < MAX_SPLITS);
        self.begin(tree, if let Some(Edit::Grow(leaf, _)) = edit { leaf } else { 0 });
        match edit {
            None => {}
            Some(Edit::Grow(leaf, rule)) => self.propose_growth(tree, leaf, rule),
            Some(Edit::Prune(twig)) => self.propose_pruning(tree[twig].left()),
            Some(Edit::Change(top, rule)) => self.propose_gates(tree, top, rule, self.width),
        }
        let accepted = self.decide(tree, edit.map(|_| (self.width, odds)), subsets, rng);
        match edit.filter(|_| accepted) {
            None => {}
            Some(Edit::Grow(leaf, rule)) => tree.grow(leaf, rule, [NodeFit::default(); 2]),
            Some(Edit::Prune(twig)) => tree.prune(twig),
            Some(Edit::Change(top, rule)) => tree[top].rule = rule,
        }
        accepted
    }

    /// The same for a width, which comes with its odds.
    pub fn try_width(
        &mut self,
        tree: &Tree<NodeFit>,
        proposal: Option<(f32, f64)>,
        subsets: &[Page],
        rng: &mut Rng,
    ) -> bool {
        self.begin(tree, 0);
        if let Some((width, _)) = proposal {
            self.propose_gates(tree, 0, tree[0].rule, width);
        }
        self.decide(tree, proposal, subsets, rng)
    }

    /// Runs the pass, and makes any proposal current if it is accepted.
    fn decide(
        &mut self,
        tree: &Tree<NodeFit>,
        proposal: Option<(f32, f64)>,
        subsets: &[Page],
        rng: &mut Rng,
    ) -> bool {
        let ratio = self.compare(tree, proposal.map(|(width, _)| width), subsets);
        let Some(((width, odds), ratio)) = proposal.zip(ratio) else { return false };
        let accepted = ratio.accepts(odds, rng.random());
        if accepted {
            std::mem::swap(&mut self.room.current, &mut self.room.proposed);
            self.width = width;
        }
        accepted
    }

    /// Draws the leaves of a tree that may have `changed`. The next pass takes their fit from the
    /// residuals.
    pub fn draw(&mut self, tree: &mut Tree<NodeFit>, changed: bool, rng: &mut Rng) {
        let Workspace { program, current, .. } = self.room;
        let drawn = current.draw(self.noise, rng);
        assign(tree, |number, _| drawn[number]);
        if changed || self.residual.len() > BLOCK_ROWS {
            share_out(program, self.gates, tree, self.width, 0);
        }
        add_fit(program, tree, -1.0);
        self.products.clear();
        if self.weighting.weights.is_none() {
            self.products.extend_from_slice(&current.products);
        }
    }

    /// Asks for the tree's own sums, and starts a proposal as a copy of it.
    #[inline]
    fn begin(&mut self, tree: &Tree<NodeFit>, wanted: usize) {
        let Workspace { program, current, proposed, regressors, .. } = self.room;
        share_out(program, self.gates, tree, self.width, wanted);
        add_fit(program, tree, 1.0);
        current.nodes.clear();
        current.nodes.extend(tree.lefts().map(|left| tree[left].parent()));
        proposed.nodes.clone_from(&current.nodes);
        regressors.clear();
        regressors.push(0);
        regressors.extend(tree.lefts().map(|left| left as u32));
        regressors.iter().for_each(|&slot| program.sum(Program::VALUES, slot));
        if self.weighting.weights.is_some() {
            self.products.clear();
        }
        if self.products.is_empty() {
            for (a, &slot) in regressors.iter().enumerate() {
                regressors[..=a].iter().for_each(|&other| program.sum(slot, other));
            }
        }
    }

    fn propose_growth(&mut self, tree: &Tree<NodeFit>, leaf: usize, rule: Rule) {
        let (left, gate) = (tree.len() as u32, self.gates.gate(rule, self.width, None));
        let fork = Fork { column: rule.column, gate, parent: leaf as u32, left, both: false };
        self.room.program.fork(fork);
        self.room.proposed.nodes.push(leaf);
        self.room.regressors.push(left);
    }

    fn propose_pruning(&mut self, left: usize) {
        let nodes = &mut self.room.proposed.nodes;
        nodes.remove(left / 2);
        nodes.iter_mut().filter(|node| **node > left).for_each(|node| *node -= 2);
        self.room.regressors.remove(left.div_ceil(2));
    }

    /// Shares the rows out again from `top` down, with `rule` there.
    fn propose_gates(&mut self, tree: &Tree<NodeFit>, top: usize, rule: Rule, width: f32) {
        let Workspace { program, moved, regressors, .. } = self.room;
        moved.clear();
        moved.extend(0..tree.len() as u32);
        let mut free = tree.len() as u32;
        for left in tree.lefts() {
            let split = tree[left].parent();
            if split == top || moved[split] != split as u32 {
                let rule = if split == top { rule } else { tree[split].rule };
                let (gate, both) = (self.gates.gate(rule, width, None), !tree[left + 1].is_leaf());
                let parent = moved[split];
                program.fork(Fork { column: rule.column, gate, parent, left: free, both });
                (moved[left], moved[left + 1]) = (free, free + 1);
                regressors[left.div_ceil(2)] = free;
                free += 2;
            }
        }
    }

    /// Runs the pass, and gives the likelihood ratio if there is a proposal, which has a `width`.
    #[inline]
    fn compare(
        &mut self,
        tree: &Tree<NodeFit>,
        width: Option<f32>,
        subsets: &[Page],
    ) -> Option<Evidence> {
        let Workspace { program, slots, current, proposed, regressors, .. } = self.room;
        // A regressor's number in the current tree, if it is there.
        let kept = |slot: u32| (slot < tree.len() as u32).then_some(slot.div_ceil(2) as usize);
        for (a, &slot) in regressors.iter().enumerate() {
            if kept(slot).is_none() {
                program.sum(slot, Program::VALUES);
            }
            let unknown = |other: &&u32| kept(slot).and(kept(**other)).is_none();
            regressors[..=a].iter().filter(unknown).for_each(|&other| program.sum(slot, other));
        }
        let rows = GateRows { columns: self.columns, subsets, weighting: self.weighting };
        self.kernels.run_gates(program, rows, self.residual, slots);
        program.clear();

        let (mut sums, size) = (slots.sums.iter().copied(), tree.split_count() + 1);
        current.totals.clear();
        current.totals.extend(sums.by_ref().take(size));
        current.products.clone_from(self.products);
        current.products.extend(sums.by_ref().take(entry(size, 0) - self.products.len()));
        let old = self.noise.at(self.width);
        current.solve(old);
        let new = self.noise.at(width?);
        let mut next = || sums.next().expect("each unknown sum was asked for");
        proposed.totals.clear();
        proposed.products.clear();
        for (a, &slot) in regressors.iter().enumerate() {
            proposed.totals.push(kept(slot).map_or_else(&mut next, |old| current.totals[old]));
            proposed.products.extend(regressors[..=a].iter().map(|&other| {
                let old = kept(slot).zip(kept(other));
                old.map_or_else(&mut next, |(a, b)| current.products[entry(a, b)])
            }));
        }
        proposed.solve(new);
        Some(proposed.evidence(new) / current.evidence(old))
    }
}
