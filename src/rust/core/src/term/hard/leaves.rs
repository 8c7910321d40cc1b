//! What a hard tree keeps at each node, and the draw of its leaf values.

use super::residuals::Residuals;
use crate::Rng;
use crate::data::{Index, Rule};
use crate::kernels::{Mask, MaskPool, Page, Request, Sums};
use crate::prior::{Evidence, LeafModel};
use crate::tree::Tree;

/// The rows at one node, and the tree's fit to them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeFit {
    pub mask: Mask,
    pub count: u32,
    /// At a left child, its claim on the current pass.
    pub request: Request,
    /// The weight of the rows, and the weighted sum of their residuals. Current only while the tree
    /// is being updated.
    pub sums: Sums,
    /// At a leaf, its value; at a split, that of its rightmost leaf.
    pub value: f64,
    /// At a left child, its value less its sibling's. At the root, its value. Adding these over the
    /// root and the left children that hold a row gives the row's leaf value.
    pub jump: f64,
}

impl NodeFit {
    pub fn root(rows: usize) -> Self {
        Self { mask: Mask::ALL, count: rows as u32, ..Self::default() }
    }

    /// The two sides under `rule`, each with this node's value, unless one would have no rows.
    #[inline(always)]
    pub fn divide(
        &self,
        rule: Rule,
        subsets: &[Page],
        index: &Index,
        masks: &mut MaskPool,
    ) -> Option<[Self; 2]> {
        let ([left, right], count) = index.split::<true>(masks, self.mask, rule, subsets);
        if count == 0 || count as u32 == self.count {
            masks.retire_pair(left);
            return None;
        }
        let side = |mask, count| Self { mask, count, value: self.value, ..Self::default() };
        Some([side(left, count as u32), side(right, self.count - count as u32)])
    }

    /// At a leaf, the weighted sum of the residuals without its tree.
    #[inline]
    pub fn partial_sum(&self) -> f64 {
        self.sums.total + self.sums.weight * self.value
    }

    #[inline]
    pub fn evidence(&self, model: &LeafModel) -> Evidence {
        model.evidence(self.sums.weight, self.partial_sum())
    }
}

/// Draws the leaves of `tree` from their posterior.
#[inline(always)]
pub(super) fn draw(
    tree: &mut Tree<NodeFit>,
    residuals: &mut Residuals,
    model: &LeafModel,
    rng: &mut Rng,
) {
    draw_by(tree, residuals, |weight, sum| model.draw(weight, sum, rng));
}

/// Gives each leaf in turn the value that `draw` makes of its weight and its partial sum.
#[inline(always)]
pub(super) fn draw_by(
    tree: &mut Tree<NodeFit>,
    residuals: &mut Residuals,
    mut draw: impl FnMut(f64, f64) -> f64,
) {
    let mut total = 0.0;
    assign(tree, residuals, |leaf| {
        let (weight, sum) = (leaf.sums.weight, leaf.partial_sum());
        let value = draw(weight, sum);
        total += sum - weight * value;
        value
    });
    residuals.all.total = total;
}

/// Gives each leaf a new value, and defers the change in the residuals.
#[inline(always)]
pub(super) fn assign(
    tree: &mut Tree<NodeFit>,
    residuals: &mut Residuals,
    mut value: impl FnMut(&NodeFit) -> f64,
) {
    for position in 0..tree.leaves().len() {
        let leaf = tree.leaves()[position] as usize;
        let leaf = &mut tree[leaf].data;
        leaf.value = value(leaf);
    }
    for left in tree.lefts().rev() {
        let (parent, right) = (tree[left].parent(), tree[left + 1].data.value);
        let node = &mut tree[left].data;
        let jump = node.value - right;
        residuals.defer(node.mask, std::mem::replace(&mut node.jump, jump) - jump);
        tree[parent].data.value = right;
    }
    let root = &mut tree[0].data;
    residuals.shift += root.jump - root.value;
    root.jump = root.value;
}
