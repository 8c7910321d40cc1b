//! The Metropolis-Hastings step on one tree's structure, with its leaves integrated out.

use rand::RngExt;

use super::change::Change;
use super::grow::Grow;
use super::prune::Prune;
use super::{Cell, Context, leaves, shift};
use crate::Rng;
use crate::tree::Tree;

/// A kind of proposal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Split a leaf.
    Grow,
    /// Join two leaves.
    Prune,
    /// Give a split a new rule from the prior.
    Change,
    /// Move a split's rule a little.
    Shift,
}

/// The probability of each move on a tree with a split. A single leaf always tries to grow.
#[derive(Clone, Copy, Debug)]
pub struct MoveMix {
    /// Of growing, and also of pruning.
    pub grow: f64,
    /// Of changing. Shifting takes the rest.
    pub change: f64,
}

impl Default for MoveMix {
    fn default() -> Self {
        Self { grow: 0.25, change: 0.2 }
    }
}

impl MoveMix {
    #[inline]
    fn draw(self, splits: usize, rng: &mut Rng) -> Move {
        let u = if splits == 0 { 0.0 } else { rng.random() };
        let passed = [self.grow, 2.0 * self.grow, 2.0 * self.grow + self.change]
            .map(|edge| usize::from(u >= edge));
        [Move::Grow, Move::Prune, Move::Change, Move::Shift][passed.iter().sum::<usize>()]
    }

    /// The probability of proposing one prune of a tree with `twigs` twigs, over that of choosing
    /// the leaf that grows it back, among `leaves`.
    #[inline]
    pub(super) fn prune_over_grow(self, twigs: usize, leaves: usize) -> f64 {
        (if leaves == 1 { self.grow } else { leaves as f64 }) / twigs as f64
    }
}

/// Counts of proposals, in the order of [`Move`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// All proposals, including those that were impossible.
    pub proposed: [u64; 4],
    /// Those that changed the tree.
    pub accepted: [u64; 4],
}

/// A proposed tree. Making one requests the sums that it needs, after those of the current tree.
pub(super) trait Proposal {
    /// The Metropolis-Hastings ratio, once the pass has run.
    fn ratio(&mut self, tree: &Tree<Cell>, context: &mut Context<'_>) -> f64;

    /// Makes the proposed tree the current one. Its leaves have sums, but no values yet.
    fn accept(self, tree: &mut Tree<Cell>, context: &mut Context<'_>);

    /// Gives up the proposal's masks.
    fn reject(self, tree: &Tree<Cell>, context: &mut Context<'_>);
}

/// Proposes one move, and accepts or rejects it. Either way, each leaf then holds its sum.
#[inline]
pub(super) fn update_structure(
    tree: &mut Tree<Cell>,
    context: &mut Context<'_>,
    mix: MoveMix,
    tally: &mut Tally,
) {
    let kind = mix.draw(tree.split_count(), &mut context.rng);
    leaves::request_sums(tree, &mut context.residuals);
    let accepted = match kind {
        Move::Grow => decide(Grow::propose(tree, context, mix), tree, context),
        Move::Prune => decide(Some(Prune::propose(tree, context, mix)), tree, context),
        Move::Change => decide(Change::propose(tree, context), tree, context),
        Move::Shift => decide(shift::propose(tree, context), tree, context),
    };
    tally.proposed[kind as usize] += 1;
    tally.accepted[kind as usize] += u64::from(accepted);
}

/// `None` stands for a proposal with no prior probability.
#[inline]
fn decide(
    proposal: Option<impl Proposal>,
    tree: &mut Tree<Cell>,
    context: &mut Context<'_>,
) -> bool {
    context.residuals.run_pass();
    leaves::collect_sums(tree, &context.residuals);
    let Some(mut proposal) = proposal else { return false };
    let accepted = context.rng.random::<f64>() < proposal.ratio(tree, context);
    if accepted {
        proposal.accept(tree, context);
    } else {
        proposal.reject(tree, context);
    }
    accepted
}

/// A uniform choice among `count` things.
#[inline]
pub(super) fn pick(count: usize, rng: &mut Rng) -> usize {
    rng.random_range(0..count as u32) as usize
}
