//! What a hard tree keeps at each node, and the ways in which its leaves get new values.

use super::residuals::Residuals;
use crate::data::{Index, Rule};
use crate::kernels::{Mask, MaskPool, Page, Sums};
use crate::tree::Tree;

/// The rows at one node, and the tree's fit to them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeFit {
    pub mask: Mask,
    pub count: u32,
    /// At a leaf, its value.
    pub value: f64,
    /// At a leaf, the weight of the rows, and the weighted sum of their residuals without this tree.
    /// Current only while the tree is being updated.
    pub sums: Sums,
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
        let side = |mask, count| Self { mask, count, value: self.value, sums: Sums::default() };
        Some([side(left, count as u32), side(right, self.count - count as u32)])
    }

    /// Gives up the masks of two siblings, if this is the left one by its `place` in the tree.
    #[inline(always)]
    pub fn release(&self, place: usize, masks: &mut MaskPool) {
        if place % 2 == 1 {
            masks.retire_pair(self.mask);
        }
    }
}

/// Gives each leaf in turn the value that `draw` makes of its place and its sums.
#[inline(always)]
pub(super) fn draw(
    tree: &mut Tree<NodeFit>,
    residuals: &mut Residuals,
    mut draw: impl FnMut(usize, Sums) -> f64,
) {
    let mut total = 0.0;
    assign(
        tree,
        residuals,
        #[inline(always)]
        |place, leaf| {
            let value = draw(place, leaf.sums);
            total += leaf.sums.total - leaf.sums.weight * value;
            value
        },
    );
    residuals.all.total = total;
}

/// Gives each leaf the value that `value` makes of its place and itself, and defers the change in the
/// residuals.
#[inline(always)]
pub(super) fn assign(
    tree: &mut Tree<NodeFit>,
    residuals: &mut Residuals,
    mut value: impl FnMut(usize, &NodeFit) -> f64,
) {
    let first = tree.leaf(0);
    let common = replace_value(first, &mut tree[first].data, &mut value);
    tree.each_leaf_from(
        1,
        #[inline(always)]
        |_, place, leaf| {
            let gain = replace_value(place, leaf, &mut value);
            residuals.defer(leaf.mask, gain - common);
        },
    );
    residuals.shift += common;
}

/// Gives one leaf its new value, and returns what the residuals of its rows gain.
#[inline(always)]
fn replace_value(
    place: usize,
    leaf: &mut NodeFit,
    value: &mut impl FnMut(usize, &NodeFit) -> f64,
) -> f64 {
    let new = value(place, leaf);
    std::mem::replace(&mut leaf.value, new) - new
}

/// A tree's fit as an amount for all rows, and one more for each of some leaves.
#[inline(always)]
pub(super) fn parts(tree: &Tree<NodeFit>) -> (f64, impl Iterator<Item = (Mask, f64)>) {
    let common = tree[tree.leaf(0)].data.value;
    let others = tree.leaves().skip(1).map(|leaf| &tree[leaf].data);
    (common, others.map(move |leaf| (leaf.mask, leaf.value - common)))
}

/// Defers adding `sign` times the tree's fit.
pub(super) fn include(tree: &Tree<NodeFit>, sign: f64, residuals: &mut Residuals) {
    let (common, others) = parts(tree);
    residuals.shift += sign * common;
    others.for_each(|(mask, amount)| residuals.defer(mask, sign * amount));
}
