//! The likelihood ratio of each edit of a hard tree, from one pass over the rows.
//!
//! The pass sums over each left child, current or proposed. A right child's sums are its parent's
//! less its sibling's.

use super::leaves::NodeFit;
use super::residuals::Residuals;
use crate::data::{Index, Rule};
use crate::kernels::{Mask, Page, Sums};
use crate::moves::{Edit, Leaves};
use crate::prior::{Evidence, LeafModel};
use crate::tree::Tree;
use crate::working::Working;

/// Below this share of all weight, a difference of single-precision sums keeps too few digits.
const LIGHT: f64 = 1.0 / 256.0;

/// All that the update of one tree uses, other than the tree.
pub(super) struct Backfit<'a> {
    pub index: &'a Index,
    pub working: &'a mut Working,
    pub residuals: &'a mut Residuals,
    pub model: LeafModel,
    /// For a change, the proposed nodes by their number. Otherwise the first two are the new leaves.
    pub proposed: &'a mut Vec<NodeFit>,
}

impl Leaves for Backfit<'_> {
    type Node = NodeFit;

    #[inline(always)]
    fn ratio(
        &mut self,
        tree: &mut Tree<NodeFit>,
        edit: Option<Edit<'_>>,
        subsets: &[Page],
    ) -> Option<f64> {
        let edit = self.prepare(tree, edit, subsets);
        self.sum_nodes(tree);
        let evidence = match edit? {
            Edit::Grow(leaf, _) => {
                self.sum_proposed(tree[leaf].data.sums, 0);
                self.proposed[0].evidence(&self.model) * self.proposed[1].evidence(&self.model)
                    / tree[leaf].data.evidence(&self.model)
            }
            Edit::Prune(twig) => {
                let [left, right] = [0, 1].map(|side| &tree[tree[twig].left() + side].data);
                let sum = left.partial_sum() + right.partial_sum();
                self.model.evidence(tree[twig].data.sums.weight, sum)
                    / (left.evidence(&self.model) * right.evidence(&self.model))
            }
            Edit::Change(splits, _) => self.compare_leaves(tree, splits),
        };
        Some(evidence.value())
    }

    #[inline(always)]
    fn accept(&mut self, tree: &mut Tree<NodeFit>, edit: Edit<'_>) {
        match edit {
            Edit::Grow(leaf, rule) => tree.grow(leaf, rule, [self.proposed[0], self.proposed[1]]),
            Edit::Prune(twig) => {
                let [left, right] = [0, 1].map(|side| tree[tree[twig].left() + side].data);
                self.remove_split(&left);
                let joined = &mut tree[twig].data;
                (joined.sums.total, joined.value) = (left.partial_sum() + right.partial_sum(), 0.0);
                tree.prune(twig);
            }
            Edit::Change(splits, rule) => {
                tree[splits[0]].rule = rule;
                for &split in splits {
                    let left = tree[split].left();
                    self.remove_split(&tree[left].data);
                    tree[left].data = self.proposed[left];
                    tree[left + 1].data = self.proposed[left + 1];
                }
            }
        }
    }

    #[inline(always)]
    fn reject(&mut self, tree: &Tree<NodeFit>, edit: Edit<'_>) {
        match edit {
            Edit::Grow(..) => self.residuals.masks.retire_pair(self.proposed[0].mask),
            Edit::Prune(_) => {}
            Edit::Change(splits, _) => self.retire_proposed(tree, splits),
        }
    }
}

impl Backfit<'_> {
    /// Proposes the nodes of `edit`, and gives it back unless one would be empty.
    #[inline(always)]
    pub fn prepare<'e>(
        &mut self,
        tree: &Tree<NodeFit>,
        edit: Option<Edit<'e>>,
        subsets: &[Page],
    ) -> Option<Edit<'e>> {
        if self.proposed.len() <= tree.len() {
            self.proposed.resize(tree.len() + 1, NodeFit::default());
        }
        self.residuals.pass.clear_sums();
        let has_rows = match edit? {
            Edit::Grow(leaf, rule) => self.divide(tree[leaf].data, rule, subsets, 0),
            Edit::Prune(_) => true,
            Edit::Change(splits, rule) => self.regroup(tree, splits, rule, subsets),
        };
        if has_rows { edit } else { None }
    }

    /// Proposes the sides of `parent` as the nodes from `left` on, unless one would be empty.
    #[inline(always)]
    fn divide(&mut self, parent: NodeFit, rule: Rule, subsets: &[Page], left: usize) -> bool {
        let Some(mut sides) = parent.divide(rule, subsets, self.index, &mut self.residuals.masks)
        else {
            return false;
        };
        sides[0].request = self.residuals.pass.request(sides[0].mask);
        self.proposed[left..left + 2].copy_from_slice(&sides);
        true
    }

    /// Sends the rows down `splits` with `rule` at the first, unless a leaf would be empty.
    #[inline(always)]
    fn regroup(
        &mut self,
        tree: &Tree<NodeFit>,
        splits: &[usize],
        rule: Rule,
        subsets: &[Page],
    ) -> bool {
        self.proposed[splits[0]] = tree[splits[0]].data;
        for (position, &split) in splits.iter().enumerate() {
            let rule = if position == 0 { rule } else { tree[split].rule };
            if !self.divide(self.proposed[split], rule, subsets, tree[split].left()) {
                self.retire_proposed(tree, &splits[..position]);
                self.residuals.pass.clear_sums();
                return false;
            }
        }
        true
    }

    #[inline]
    fn retire_proposed(&mut self, tree: &Tree<NodeFit>, splits: &[usize]) {
        for &split in splits {
            self.residuals.masks.retire_pair(self.proposed[tree[split].left()].mask);
        }
    }

    /// Takes the split with this left child out of the fit, and gives up its masks.
    #[inline]
    fn remove_split(&mut self, left: &NodeFit) {
        self.residuals.defer(left.mask, left.jump);
        self.residuals.masks.retire_pair(left.mask);
    }

    /// Runs the pass, and gives every node of `tree` its sums.
    #[inline(always)]
    fn sum_nodes(&mut self, tree: &mut Tree<NodeFit>) {
        for left in tree.lefts() {
            tree[left].data.request = self.residuals.pass.request(tree[left].data.mask);
        }
        self.residuals.run_pass(self.working);
        tree[0].data.sums = self.residuals.all;
        for left in tree.lefts() {
            let parent = tree[tree[left].parent()].data.sums;
            [tree[left].data.sums, tree[left + 1].data.sums] =
                self.sides(parent, tree[left].data, tree[left + 1].data.mask);
        }
    }

    #[inline(always)]
    fn sum_proposed(&mut self, parent: Sums, left: usize) {
        [self.proposed[left].sums, self.proposed[left + 1].sums] =
            self.sides(parent, self.proposed[left], self.proposed[left + 1].mask);
    }

    /// The sums of two siblings. They add up to their parent's exactly, as the ratios need.
    #[inline(always)]
    fn sides(&mut self, parent: Sums, left: NodeFit, right: Mask) -> [Sums; 2] {
        let mut sums = self.residuals.pass.sums(left.request);
        if self.working.weights.is_none() {
            sums.weight = left.count.into();
            sums.total += self.residuals.shift * sums.weight;
        } else if self.cancels(sums.weight, parent.weight - sums.weight) {
            let right = self.sum_alone(right);
            return [parent - right, right];
        }
        [sums, parent - sums]
    }

    /// Whether a right child is too light to be found by subtraction.
    #[inline]
    fn cancels(&self, left: f64, right: f64) -> bool {
        right < left && right < LIGHT * self.residuals.all.weight
    }

    #[cold]
    fn sum_alone(&mut self, mask: Mask) -> Sums {
        let mut pass = crate::kernels::Pass::default();
        let request = pass.request(mask);
        let weights = self.working.weights.as_ref().map(|w| (w, self.residuals.shift as f32));
        self.index.kernels.run(
            &mut pass,
            &mut self.working.residual,
            weights,
            &self.residuals.masks,
        );
        pass.sums(request)
    }

    /// The likelihood of the proposed leaves below `splits` over that of the current ones.
    ///
    /// A proposed node holds rows of several current leaves. So the current fit is added to its sum,
    /// and its value is left at zero.
    #[inline(always)]
    fn compare_leaves(&mut self, tree: &Tree<NodeFit>, splits: &[usize]) -> Evidence {
        let top = &tree[splits[0]].data;
        self.proposed[splits[0]].sums = top.sums;
        for &split in splits {
            self.sum_proposed(self.proposed[split].sums, tree[split].left());
        }
        let lefts = || splits.iter().map(|&split| &tree[tree[split].left()].data);
        self.proposed[splits[0]].sums.total =
            top.partial_sum() + lefts().map(|left| left.jump * left.sums.weight).sum::<f64>();
        let mut evidence = Evidence::EVEN;
        for &split in splits {
            let left = tree[split].left();
            let weight = |node: usize| self.proposed[node].sums.weight;
            let right_first =
                self.working.weights.is_some() && self.cancels(weight(left), weight(left + 1));
            let [first, second] = if right_first { [left + 1, left] } else { [left, left + 1] };
            let NodeFit { mask, sums, .. } = self.proposed[first];
            let mut jumps = 0.0;
            for old in lefts() {
                jumps += old.jump * self.residuals.shared_weight(self.working, mask, old.mask);
            }
            let sum = sums.total + sums.weight * top.value + jumps;
            let rest = self.proposed[split].sums.total - sum;
            for (child, total) in [(first, sum), (second, rest)] {
                let new = &mut self.proposed[child];
                (new.sums.total, new.value) = (total, 0.0);
                if tree[child].is_leaf() {
                    evidence = evidence
                        * (new.evidence(&self.model) / tree[child].data.evidence(&self.model));
                }
            }
        }
        evidence
    }
}
