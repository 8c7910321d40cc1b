//! The choice among the moves, and the count of how they fare.

use rand::RngExt;

use crate::value::Value;
use crate::{Error, Result, Rng};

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
    grow: f64,
    /// Of changing. Shifting takes the rest.
    change: f64,
}

impl MoveMix {
    /// Reads `mix`, which if it is given holds the probabilities of growing and of changing.
    pub fn read(term: &Value<'_>) -> Result<Self> {
        match *term.optional("mix", Value::doubles)?.unwrap_or(&[0.25, 0.2]) {
            [grow, change] if grow > 0.0 && change >= 0.0 && 2.0 * grow + change <= 1.0 => {
                Ok(Self { grow, change })
            }
            _ => Err(Error::Invalid("the moves have probabilities")),
        }
    }

    #[inline]
    pub(super) fn draw(self, splits: usize, rng: &mut Rng) -> Move {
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

/// For each move, all of its proposals and those that were accepted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally([[u64; 2]; 4]);

impl Tally {
    #[inline]
    pub(super) fn add(&mut self, kind: Move, accepted: bool) {
        self.0[kind as usize][0] += 1;
        self.0[kind as usize][1] += u64::from(accepted);
    }

    /// The counts by name. They start again from zero.
    pub fn take(&mut self) -> Vec<(&'static str, [u64; 2])> {
        ["grow", "prune", "change", "shift"].into_iter().zip(std::mem::take(self).0).collect()
    }
}

/// A uniform choice among `count` things.
#[inline]
pub(super) fn pick(count: usize, rng: &mut Rng) -> usize {
    rng.random_range(0..count as u32) as usize
}
