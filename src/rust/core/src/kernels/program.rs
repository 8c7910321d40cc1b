//! What a pass of soft trees is to do: its gates, additions and sums.

use super::{LevelCodes, Values};
use crate::memory;

/// Sends the share `3t^2 - 2t^3` of a row left, where `t = start - slope * position`, within 0 and 1.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    /// `t` at position 0.
    pub start: f32,
    /// How fast `t` falls.
    pub slope: f32,
    /// The position of a missing value.
    pub missing: f32,
}

impl Ramp {
    /// The share that goes left at `position`: the plain twin of the pass's own.
    #[inline(always)]
    pub fn share(self, position: f32) -> f32 {
        let position = if position.is_nan() { self.missing } else { position };
        let t = (self.start - self.slope * position).clamp(0.0, 1.0);
        (t * t) * (3.0 - (t + t))
    }
}

/// How a split shares a row out.
#[derive(Clone, Copy, Debug)]
pub enum Gate {
    /// By its position in an ordered column.
    Ramp(Ramp),
    /// Whole, by whether its level is in the subset that starts at this page.
    Subset(u32),
    /// Whole to both sides, as if the split were not there.
    Open,
}

/// One column of the rows, as gates read it.
pub enum GateColumn {
    /// Each row's position, and whether any is NaN.
    Positions(Values, bool),
    /// Each row's level, and the pages in a subset.
    Levels(Vec<LevelCodes>, usize),
    /// No gate reads it.
    Unused,
}

/// Divides the shares in the slot `parent`. Slot 0 holds 1 for every row.
#[derive(Clone, Copy, Debug)]
pub struct Fork {
    /// The column that the gate reads.
    pub column: u32,
    /// The share that goes left.
    pub gate: Gate,
    /// The slot to divide.
    pub parent: u32,
    /// A later slot, for the left side.
    pub left: u32,
    /// Whether the slot after that is to get the right side.
    pub both: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Fork(Fork),
    /// A base, and the number of jumps that go with it.
    Add(f32, u32),
    Total(u32),
    Product(u32, u32),
}

/// The steps of one pass.
#[derive(Default)]
pub struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) jumps: Vec<(u32, f32)>,
    pub(super) slots: usize,
    pub(super) sums: usize,
}

impl Program {
    /// Forgets every step.
    #[inline]
    pub fn clear(&mut self) {
        self.steps.clear();
        self.jumps.clear();
        (self.slots, self.sums) = (0, 0);
    }

    #[inline]
    fn push(&mut self, step: Step) {
        if self.steps.len() == self.steps.capacity() {
            memory::reserve(&mut self.steps, 1);
        }
        self.steps.push(step);
    }

    /// Divides a slot.
    #[inline]
    pub fn fork(&mut self, fork: Fork) {
        self.slots = self.slots.max(fork.left as usize + 2);
        self.push(Step::Fork(fork));
    }

    /// Adds `base` to the values, and the sum of each slot times its jump to the nearest whole number.
    #[inline]
    pub fn add(&mut self, base: f32, jumps: impl ExactSizeIterator<Item = (u32, f32)>) {
        self.push(Step::Add(base, jumps.len() as u32));
        memory::extend(&mut self.jumps, jumps);
    }

    /// Asks for the weighted sum of a slot times the values.
    #[inline]
    pub fn total(&mut self, slot: u32) {
        self.sums += 1;
        self.push(Step::Total(slot));
    }

    /// Asks for the weighted sum of one slot times another.
    #[inline]
    pub fn product(&mut self, a: u32, b: u32) {
        self.sums += 1;
        self.push(Step::Product(a, b));
    }
}
