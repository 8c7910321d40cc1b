//! What a proposal would do to the rows of a hard tree. Nothing here reads the response.
//!
//! Every edit takes the rows of some leaves, and divides them among others.

use super::leaves::NodeFit;
use super::residuals::Residuals;
use crate::data::{Index, Rule};
use crate::kernels::{MaskPool, Page};
use crate::moves::Edit;
use crate::tree::Tree;

/// The rows of one edit. A proposal that would leave a leaf empty has no edit, and no leaves.
#[derive(Default)]
pub(super) struct Plan<'a> {
    pub edit: Option<Edit>,
    /// The current leaves that would go.
    pub removed: &'a [usize],
    /// The leaves that would hold their rows. In a change they take the same places.
    pub made: &'a mut [NodeFit],
    /// Whether a twig's cut moves along its column, so that one right side holds the other.
    pub nested: bool,
    /// Whether the leaves removed have all been set to the base.
    pub is_level: bool,
    /// In a change, the splits whose rows would differ, with their places.
    inner: &'a [(usize, NodeFit)],
}

/// Room for the plan of a change above a twig.
#[derive(Default)]
pub(super) struct Planner {
    removed: Vec<usize>,
    made: Vec<NodeFit>,
    inner: Vec<(usize, NodeFit)>,
}

impl Planner {
    /// Divides the rows as `edit` would, and goes on with `then`.
    ///
    /// Most plans have a known number of leaves. So `then` is called in several places, and each copy
    /// of it loses its loops.
    #[inline(always)]
    pub fn plan<T>(
        &mut self,
        (tree, edit): (&mut Tree<NodeFit>, Option<Edit>),
        (index, subsets): (&Index, &[Page]),
        residuals: &mut Residuals,
        then: impl FnOnce(&mut Tree<NodeFit>, Plan<'_>, &mut Residuals) -> T,
    ) -> T {
        let masks = &mut residuals.masks;
        match edit {
            None => {}
            Some(Edit::Grow(leaf, rule)) => {
                if let Some(made) = &mut tree[leaf].data.divide(rule, subsets, index, masks) {
                    return then(
                        tree,
                        Plan { edit, removed: &[leaf], made, ..Plan::default() },
                        residuals,
                    );
                }
            }
            Some(Edit::Prune(twig)) => {
                let (removed, made) = (&tree[twig].children(), &mut [tree[twig].data]);
                return then(tree, Plan { edit, removed, made, ..Plan::default() }, residuals);
            }
            Some(Edit::Change(twig, rule)) if tree.is_twig(twig) => {
                if let Some(made) = &mut tree[twig].data.divide(rule, subsets, index, masks) {
                    let (removed, nested) =
                        (&tree[twig].children(), index.nests(rule, tree[twig].rule));
                    return then(
                        tree,
                        Plan { edit, removed, made, nested, ..Plan::default() },
                        residuals,
                    );
                }
            }
            Some(Edit::Change(top, rule)) => {
                let has_rows = self.send_down(tree, top, rule, subsets, index, masks);
                let Self { removed, made, inner } = self;
                let plan = Plan { edit, removed, made, inner, ..Plan::default() };
                if has_rows {
                    return then(tree, plan, residuals);
                }
                plan.reject(masks);
            }
        }
        then(tree, Plan::default(), residuals)
    }

    /// Sends the rows down from `split`, with `rule` there, until a side would be empty.
    #[inline(never)]
    fn send_down(
        &mut self,
        tree: &Tree<NodeFit>,
        mut split: usize,
        mut rule: Rule,
        subsets: &[Page],
        index: &Index,
        masks: &mut MaskPool,
    ) -> bool {
        self.removed.clear();
        self.made.clear();
        self.inner.clear();
        let (mut rows, mut next) = (tree[split].data, 0);
        while let Some(sides) = rows.divide(rule, subsets, index, masks) {
            for (child, side) in tree[split].children().into_iter().zip(sides) {
                if tree[child].is_leaf() {
                    self.removed.push(child);
                    self.made.push(side);
                } else {
                    self.inner.push((child, side));
                }
            }
            let Some(&below) = self.inner.get(next) else { return true };
            ((split, rows), rule, next) = (below, tree[below.0].rule, next + 1);
        }
        false
    }
}

impl Plan<'_> {
    /// The value of the first leaf removed, at which the leaves made start.
    #[inline(always)]
    pub fn base(&self, tree: &Tree<NodeFit>) -> f64 {
        self.removed.first().map_or(0.0, |&leaf| tree[leaf].data.value)
    }

    /// The leaves removed whose values may differ from the base.
    #[inline(always)]
    pub fn above_base(&self) -> &[usize] {
        if self.is_level { &[] } else { self.removed.get(1..).unwrap_or_default() }
    }

    /// Visits those, each with its value above the base.
    #[inline(always)]
    pub fn each_difference(&self, tree: &Tree<NodeFit>, mut visit: impl FnMut(&NodeFit, f64)) {
        let base = self.base(tree);
        for &leaf in self.above_base() {
            visit(&tree[leaf].data, tree[leaf].data.value - base);
        }
    }

    /// Makes the edit if there is one and `accepts` says so, and says whether it did.
    #[inline(always)]
    pub fn settle(
        &self,
        accepts: impl FnOnce() -> bool,
        tree: &mut Tree<NodeFit>,
        residuals: &mut Residuals,
    ) -> bool {
        let accepted = self.edit.is_some() && accepts();
        if accepted {
            self.accept(tree, residuals);
        } else {
            self.reject(&mut residuals.masks);
        }
        accepted
    }

    /// Has the residuals take all rows of the edit to be at the base.
    #[inline(always)]
    pub fn defer_differences(&self, tree: &Tree<NodeFit>, residuals: &mut Residuals) {
        self.each_difference(
            tree,
            #[inline(always)]
            |leaf, difference| residuals.defer(leaf.mask, difference),
        );
    }

    #[inline(always)]
    fn accept(&self, tree: &mut Tree<NodeFit>, residuals: &mut Residuals) {
        self.defer_differences(tree, residuals);
        match self.edit {
            None => {}
            Some(Edit::Grow(leaf, rule)) => tree.grow(leaf, rule, [self.made[0], self.made[1]]),
            Some(Edit::Prune(twig)) => {
                residuals.masks.retire_pair(tree[self.removed[0]].data.mask);
                tree[twig].data = self.made[0];
                tree.prune(twig);
            }
            Some(Edit::Change(top, rule)) => {
                tree[top].rule = rule;
                self.each_changed(|place, node| {
                    let old = std::mem::replace(&mut tree[place].data, *node);
                    old.release(place, &mut residuals.masks);
                });
            }
        }
    }

    /// Gives up the masks of an edit that is not made.
    #[inline(always)]
    fn reject(&self, masks: &mut MaskPool) {
        match self.edit {
            None | Some(Edit::Prune(_)) => {}
            Some(Edit::Grow(..)) => masks.retire_pair(self.made[0].mask),
            Some(Edit::Change(..)) => self.each_changed(|place, node| node.release(place, masks)),
        }
    }

    /// Visits the new nodes of a change, with their places.
    #[inline(always)]
    fn each_changed(&self, mut visit: impl FnMut(usize, &NodeFit)) {
        self.removed.iter().zip(&*self.made).for_each(|(&place, leaf)| visit(place, leaf));
        self.inner.iter().for_each(|(place, split)| visit(*place, split));
    }
}
