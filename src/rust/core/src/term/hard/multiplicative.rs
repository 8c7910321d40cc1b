//! The update of hard trees under an exponential likelihood, where each leaf multiplies a rate.
//!
//! A tree's leaves are drawn exactly. An edit is then proposed together with values for the leaves
//! that it makes, so close to their posterior that the ratio is nearly that of marginal likelihoods.

use super::HardForest;
use super::leaves::{self, NodeFit};
use super::plan::Plan;
use super::rates::Rates;
use super::residuals::Residuals;
use crate::kernels::Sums;
use crate::moves::Proposal;
use crate::prior::{Evidence, ExponentialLeaf};
use crate::tree::Tree;
use crate::workers::Monitor;
use crate::working::{Working, to_step};
use crate::{Error, Result, Rng};

/// The residuals are not read in a sweep, so they take their updates this many at a time.
const BATCH: usize = 32;

impl HardForest {
    /// Updates each tree once, and may leave updates of the residuals pending.
    pub(super) fn sweep_exponential(
        &mut self,
        working: &mut Working,
        rng: &mut Rng,
        monitor: &Monitor,
    ) -> Result<()> {
        let Self { trees, structure, planner, index, residuals, leaf_prior, .. } = self;
        let rates = Rates::new(working);
        let precision = (leaf_prior.tau() * rates.step).powi(-2);
        let mut products = Products { rates, precision, current: Vec::new() };
        for tree in trees {
            monitor.check()?;
            products.rates.include(tree, -1.0, residuals, working);
            let Proposal { kind, edit, odds, bar } = structure.propose(tree, 0.0, rng);
            let rows = (&**index, &structure.subsets[..]);
            let accepted =
                planner.plan((tree, edit), rows, residuals, |tree, mut plan, residuals| {
                    products.sum_leaves(tree, &mut plan, working, residuals);
                    products.draw_leaves(tree, residuals, rng);
                    let (base, evidence) =
                        (plan.base(tree), products.compare(tree, &mut plan, rng));
                    let accepted = plan.settle(|| evidence.accepts(odds, bar), tree, residuals);
                    for leaf in plan.made.iter().filter(|_| accepted) {
                        residuals.defer(leaf.mask, base - leaf.value);
                    }
                    accepted
                });
            structure.tally.add(kind, accepted);
            let is_finite = tree.leaves().all(|leaf| tree[leaf].data.value.is_finite());
            Error::require(is_finite, "rates are finite")?;
            products.rates.include(tree, 1.0, residuals, working);
            if residuals.pass.updates.len() >= BATCH {
                residuals.apply_pending(&mut working.residual);
            }
        }
        Ok(())
    }
}

/// A leaf's sums are those of [`Rates::sums`], without its own tree.
struct Products {
    rates: Rates,
    /// Of a leaf's prior, on the scale of f.
    precision: f64,
    /// The density of each current leaf, by its place.
    current: Vec<ExponentialLeaf>,
}

impl Products {
    /// Runs the pass. The leaves made hold the rows of those removed, and their sums are scaled to
    /// agree exactly: with large counts, a difference in rounding would swamp the ratio.
    #[inline]
    fn sum_leaves(
        &mut self,
        tree: &mut Tree<NodeFit>,
        plan: &mut Plan<'_>,
        working: &Working,
        residuals: &Residuals,
    ) {
        let (rates, joins) = (&mut self.rates, plan.made.len() == 1);
        rates.pass.clear_sums();
        rates.pass.request_all(tree.leaves().map(|leaf| tree[leaf].data.mask));
        rates.pass.request_all(plan.made.iter().filter(|_| !joins).map(|leaf| leaf.mask));
        rates.run_pass(working, residuals);
        for number in 0..tree.leaf_count() {
            tree.leaf_data(number).sums = rates.sums(number);
        }
        let old = plan.removed.iter().fold(Sums::default(), |sum, &at| sum + tree[at].data.sums);
        if joins {
            return plan.made[0].sums = old;
        }
        let requests = tree.leaf_count()..rates.pass.requests();
        let new = requests.clone().fold(Sums::default(), |sum, at| sum + rates.sums(at));
        let over = |old: f64, new: f64| if new > 0.0 { old / new } else { 0.0 };
        let factors = [over(old.weight, new.weight), over(old.total, new.total)];
        for (leaf, request) in plan.made.iter_mut().zip(requests) {
            let Sums { weight, total } = rates.sums(request);
            leaf.sums = Sums { weight: weight * factors[0], total: total * factors[1] };
        }
    }

    #[inline]
    fn draw_leaves(&mut self, tree: &mut Tree<NodeFit>, residuals: &mut Residuals, rng: &mut Rng) {
        self.current.resize(self.current.len().max(tree.len()), ExponentialLeaf::default());
        leaves::assign(tree, residuals, |place, NodeFit { sums, .. }| {
            self.current[place] = ExponentialLeaf::new(sums.weight, sums.total, self.precision);
            to_step(self.current[place].draw(rng) / self.rates.step)
        });
    }

    /// Proposes a value for each leaf made, and weighs those against the leaves removed.
    #[inline]
    fn compare(&self, tree: &Tree<NodeFit>, plan: &mut Plan<'_>, rng: &mut Rng) -> Evidence {
        let (mut evidence, step) = (Evidence::EVEN, self.rates.step);
        for &leaf in plan.removed {
            evidence = evidence / self.current[leaf].evidence(step * tree[leaf].data.value);
        }
        for node in &mut *plan.made {
            let leaf = ExponentialLeaf::new(node.sums.weight, node.sums.total, self.precision);
            let value = leaf.propose(rng);
            node.value = to_step(value / step);
            evidence = evidence * leaf.evidence(value);
        }
        evidence
    }
}
