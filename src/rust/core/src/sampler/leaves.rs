//! What a chain keeps at each node, and the draw of a tree's leaf values.

use super::{Context, Residuals};
use crate::data::Rule;
use crate::kernels::Mask;
use crate::model::{Evidence, LeafModel};
use crate::tree::Tree;

/// The rows at one node, and the tree's fit to them. Values are in steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub(super) mask: Mask,
    pub(super) count: usize,
    pub(super) weight: f64,
    /// The weighted sum of the residuals without this tree. Current only during its update.
    pub(super) sum: f64,
    /// The weighted sum of this tree's fit.
    pub(super) fitted: f64,
    /// At a leaf, its value; at a split, that of its rightmost leaf.
    pub value: f64,
    /// At a left child, its value less its sibling's. At the root, its value. Adding these over the
    /// root and the left children that hold a row gives the row's leaf value.
    pub jump: f64,
}

impl Cell {
    #[inline]
    pub(super) fn evidence(&self, model: &LeafModel) -> Evidence {
        model.evidence(self.weight, self.sum)
    }
}

impl Context<'_> {
    /// The two sides of `parent` under `rule`, unless one would be empty.
    #[inline]
    pub(super) fn divide(&mut self, parent: &Cell, rule: Rule) -> Option<[Cell; 2]> {
        let masks = &mut self.residuals.masks;
        let ([left, right], count) =
            self.index.split::<true>(masks, parent.mask, rule, &self.subsets);
        if count == 0 || count == parent.count {
            masks.retire_pair(left);
            return None;
        }
        let weight = self.residuals.weight(left, count).min(parent.weight);
        Some([
            Cell { mask: left, count, weight, ..Cell::default() },
            Cell {
                mask: right,
                count: parent.count - count,
                weight: parent.weight - weight,
                ..Cell::default()
            },
        ])
    }
}

/// Asks the next pass for the sums that `tree` needs: one for each left child.
#[inline]
pub(super) fn request_sums(tree: &Tree<Cell>, residuals: &mut Residuals<'_>) {
    residuals.pass.clear_sums();
    for left in tree.lefts() {
        residuals.pass.request(tree[left].cell.mask);
    }
}

/// Gives every node its sum. A right child's is its parent's less its sibling's.
#[inline]
pub(super) fn collect_sums(tree: &mut Tree<Cell>, residuals: &Residuals<'_>) {
    tree[0].cell.sum = residuals.total + tree[0].cell.fitted;
    for left in tree.lefts() {
        let sum = residuals.partial_sum(left / 2, &tree[left].cell);
        tree[left + 1].cell.sum = tree[tree[left].parent()].cell.sum - sum;
        tree[left].cell.sum = sum;
    }
}

/// Draws the leaves of `tree` from their posterior.
#[inline]
pub(super) fn draw(tree: &mut Tree<Cell>, context: &mut Context<'_>) {
    let Context { leaf_model, rng, residuals, .. } = context;
    assign(tree, residuals, |leaf| leaf_model.draw(leaf.weight, leaf.sum, rng));
    residuals.total = tree[0].cell.sum - tree[0].cell.fitted;
}

/// Gives each leaf a new value, and owes the residuals the difference.
#[inline]
pub(super) fn assign(
    tree: &mut Tree<Cell>,
    residuals: &mut Residuals<'_>,
    mut value: impl FnMut(&Cell) -> f64,
) {
    for position in 0..tree.leaves().len() {
        let leaf = tree.leaves()[position] as usize;
        let cell = &mut tree[leaf].cell;
        cell.value = value(cell);
        cell.fitted = cell.weight * cell.value;
    }
    for left in tree.lefts().rev() {
        let (parent, right) = (tree[left].parent(), tree[left + 1].cell);
        let cell = &mut tree[left].cell;
        let jump = cell.value - right.value;
        residuals.owe(cell.mask, std::mem::replace(&mut cell.jump, jump) - jump);
        tree[parent].cell.fitted = cell.fitted + right.fitted;
        tree[parent].cell.value = right.value;
    }
    let root = &mut tree[0].cell;
    residuals.shift += root.jump - root.value;
    root.jump = root.value;
}
