//! The choice among the moves, and the count of how they fare.

use std::hint::select_unpredictable;

use crate::stats::Dice;
use crate::value::Value;
use crate::{Error, Result};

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

const SIDES: usize = 1000;

/// The probability of each move on a tree with a split. A single leaf always tries to grow.
#[derive(Clone, Copy, Debug)]
pub struct MoveMix {
    /// The sides of a die that stand for growing, and as many for pruning.
    grow: usize,
    /// Those for changing. Shifting takes the rest.
    change: usize,
}

impl MoveMix {
    /// Reads `mix`, which if it is given holds the probabilities of growing and of changing.
    pub fn read(term: &Value<'_>) -> Result<Self> {
        match *term.optional("mix", Value::doubles)?.unwrap_or(&[0.25, 0.2]) {
            [grow, change]
                if grow * SIDES as f64 >= 1.0 && change >= 0.0 && 2.0 * grow + change <= 1.0 =>
            {
                let [grow, change] = [grow, change].map(|share| (share * SIDES as f64) as usize);
                Ok(Self { grow, change })
            }
            _ => Err(Error::Invalid("the moves have probabilities")),
        }
    }

    #[inline]
    pub(super) fn draw(self, splits: usize, dice: &mut Dice) -> Move {
        let u = dice.pick(if splits == 0 { 1 } else { SIDES });
        if u < 2 * self.grow {
            if u < self.grow { Move::Grow } else { Move::Prune }
        } else if u < 2 * self.grow + self.change {
            Move::Change
        } else {
            Move::Shift
        }
    }

    /// The probability of proposing one prune of a tree with `twigs` twigs, over that of choosing
    /// the leaf that grows it back, among `leaves`.
    #[inline]
    pub(super) fn prune_over_grow(self, twigs: usize, leaves: usize) -> f64 {
        let ways = select_unpredictable(leaves == 1, self.grow, leaves * SIDES);
        // A signed number converts in one instruction.
        ways as i64 as f64 / (twigs * SIDES) as i64 as f64
    }
}

/// For each move, all of its proposals and those that were accepted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally([[u64; 2]; 4]);

impl Tally {
    /// Counts one proposal.
    #[inline]
    pub fn add(&mut self, kind: Move, accepted: bool) {
        self.0[kind as usize][0] += 1;
        self.0[kind as usize][1] += u64::from(accepted);
    }

    /// The counts by name. They start again from zero.
    pub fn take(&mut self) -> Vec<(&'static str, [u64; 2])> {
        ["grow", "prune", "change", "shift"].into_iter().zip(std::mem::take(self).0).collect()
    }
}
