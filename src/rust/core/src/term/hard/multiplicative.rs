//! The update of hard trees under an exponential likelihood, where each leaf multiplies a rate.
//!
//! A tree's leaves are drawn exactly. An edit is then proposed together with values for the leaves
//! that it makes, so close to their posterior that the ratio is nearly that of marginal likelihoods.

use rand::{RngExt, SeedableRng};

use super::edits::Backfit;
use super::leaves::{self, NodeFit};
use super::rates::Rates;
use crate::kernels::{Page, Sums};
use crate::moves::{Edit, Leaves, Structure};
use crate::prior::{Evidence, ExponentialLeaf};
use crate::tree::Tree;
use crate::workers::Monitor;
use crate::working::to_step;
use crate::{Error, Result, Rng};

/// The residuals are not read in a sweep, so they take their updates this many at a time.
const BATCH: usize = 32;

/// Updates each tree once, and may leave updates of the residuals pending. `tau` is the prior
/// standard deviation of a leaf, in steps.
pub(super) fn update(
    trees: &mut [Tree<NodeFit>],
    structure: &mut Structure,
    backfit: Backfit<'_>,
    tau: f64,
    rng: &mut Rng,
    monitor: &Monitor,
) -> Result<()> {
    let rates = Rates::new(backfit.working);
    let mut products = Products {
        precision: (tau * rates.step).powi(-2),
        rng: Rng::seed_from_u64(rng.random()),
        backfit,
        rates,
        current: Vec::new(),
        removed: Vec::new(),
        made: Vec::new(),
    };
    for tree in trees {
        monitor.check()?;
        let Products { backfit, rates, .. } = &mut products;
        rates.include(tree, -1.0, backfit.residuals, backfit.working);
        structure.update(tree, &mut products, rng);
        let Products { backfit: Backfit { residuals, working, .. }, rates, .. } = &mut products;
        leaves::assign(tree, residuals, |leaf| leaf.value);
        Error::require(tree.iter().all(|node| node.data.value.is_finite()), "rates are finite")?;
        rates.include(tree, 1.0, residuals, working);
        if residuals.pass.updates.len() >= BATCH {
            residuals.apply_pending(&mut working.residual);
        }
    }
    Ok(())
}

/// A node's sums are those of [`Rates::sums`], without its own tree.
struct Products<'a> {
    /// Makes and gives up the masks of an edit.
    backfit: Backfit<'a>,
    rates: Rates,
    /// Of a leaf's prior, on the scale of f.
    precision: f64,
    rng: Rng,
    /// The density of each current leaf, by its number.
    current: Vec<ExponentialLeaf>,
    /// The current leaves that the edit would remove, and the proposed nodes that would replace them.
    removed: Vec<usize>,
    made: Vec<usize>,
}

impl Leaves for Products<'_> {
    type Node = NodeFit;

    #[inline]
    fn ratio(
        &mut self,
        tree: &mut Tree<NodeFit>,
        edit: Option<Edit<'_>>,
        subsets: &[Page],
    ) -> Option<f64> {
        let edit = self.backfit.prepare(tree, edit, subsets);
        self.list_leaves(tree, edit);
        self.sum_leaves(tree, matches!(edit, Some(Edit::Prune(_))));
        self.draw_leaves(tree);
        edit.map(|_| self.compare_leaves(tree).value())
    }

    #[inline]
    fn accept(&mut self, tree: &mut Tree<NodeFit>, edit: Edit<'_>) {
        self.backfit.accept(tree, edit);
        if let Edit::Prune(twig) = edit {
            tree[twig].data.value = self.backfit.proposed[0].value;
        }
    }

    #[inline]
    fn reject(&mut self, tree: &Tree<NodeFit>, edit: Edit<'_>) {
        self.backfit.reject(tree, edit);
    }
}

impl Products<'_> {
    #[inline]
    fn list_leaves(&mut self, tree: &Tree<NodeFit>, edit: Option<Edit<'_>>) {
        let Self { removed, made, .. } = self;
        removed.clear();
        made.clear();
        let children = |&split: &usize| [tree[split].left(), tree[split].left() + 1];
        match edit {
            None => {}
            Some(Edit::Grow(leaf, _)) => {
                removed.push(leaf);
                made.extend([0, 1]);
            }
            Some(Edit::Prune(twig)) => {
                removed.extend(children(&twig));
                made.push(0);
            }
            Some(Edit::Change(splits, _)) => {
                removed.extend(splits.iter().flat_map(children).filter(|&at| tree[at].is_leaf()));
                made.extend_from_slice(removed);
            }
        }
    }

    /// Runs the pass. The leaves made hold the rows of those removed, and their sums are scaled to
    /// agree exactly: with large counts, a difference in rounding would swamp the ratio.
    #[inline]
    fn sum_leaves(&mut self, tree: &mut Tree<NodeFit>, joins: bool) {
        let Self { backfit: Backfit { proposed, working, residuals, .. }, rates, made, .. } = self;
        rates.pass.clear_sums();
        for position in 0..tree.leaves().len() {
            let leaf = tree.leaves()[position] as usize;
            tree[leaf].data.request = rates.pass.request(tree[leaf].data.mask);
        }
        for &node in made.iter().filter(|_| !joins) {
            proposed[node].request = rates.pass.request(proposed[node].mask);
        }
        rates.run_pass(working, residuals);
        let old = total(self.removed.iter().map(|&leaf| rates.sums(tree[leaf].data.request)));
        if joins {
            proposed[0].sums = old;
            return;
        }
        let new = total(made.iter().map(|&node| rates.sums(proposed[node].request)));
        let over = |old: f64, new: f64| if new > 0.0 { old / new } else { 0.0 };
        let factors = [over(old.weight, new.weight), over(old.total, new.total)];
        for &node in made.iter() {
            let Sums { weight, total } = rates.sums(proposed[node].request);
            proposed[node].sums = Sums { weight: weight * factors[0], total: total * factors[1] };
        }
    }

    #[inline]
    fn draw_leaves(&mut self, tree: &mut Tree<NodeFit>) {
        self.current.resize(self.current.len().max(tree.len()), ExponentialLeaf::default());
        for position in 0..tree.leaves().len() {
            let leaf = tree.leaves()[position] as usize;
            let sums = self.rates.sums(tree[leaf].data.request);
            self.current[leaf] = ExponentialLeaf::new(sums.weight, sums.total, self.precision);
            tree[leaf].data.value =
                to_step(self.current[leaf].draw(&mut self.rng) / self.rates.step);
        }
    }

    /// Proposes a value for each leaf made, and weighs those against the leaves removed.
    #[inline]
    fn compare_leaves(&mut self, tree: &Tree<NodeFit>) -> Evidence {
        let (mut evidence, step) = (Evidence::EVEN, self.rates.step);
        for &leaf in &self.removed {
            evidence = evidence / self.current[leaf].evidence(step * tree[leaf].data.value);
        }
        for &node in &self.made {
            let node = &mut self.backfit.proposed[node];
            let leaf = ExponentialLeaf::new(node.sums.weight, node.sums.total, self.precision);
            let value = leaf.propose(&mut self.rng);
            node.value = to_step(value / step);
            evidence = evidence * leaf.evidence(value);
        }
        evidence
    }
}

#[inline]
fn total(parts: impl Iterator<Item = Sums>) -> Sums {
    parts.fold(Sums::default(), |sum, part| Sums {
        weight: sum.weight + part.weight,
        total: sum.total + part.total,
    })
}
