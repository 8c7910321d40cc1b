//! What a pass of soft trees is to do: its gates, additions and sums.

use super::{LevelCodes, Values};
use crate::memory;

/// Sends the share `3t^2 - 2t^3` of a row left, where `t = (end - position) / length`, within 0 and 1.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    /// The position from which nothing goes left.
    pub end: f32,
    /// A power of two, so that dividing by it is exact and can wait for the cubic's coefficients.
    pub length: f32,
    /// The position of a missing value.
    pub missing: f32,
}

impl Ramp {
    /// The share that goes left at `position`: the plain twin of the pass's own.
    #[inline(always)]
    pub fn share(self, position: f32) -> f32 {
        let position = if position.is_nan() { self.missing } else { position };
        let t = ((self.end - position) * self.length.recip()).clamp(0.0, 1.0);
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

impl GateColumn {
    /// The column of these positions. Its padding lies where nothing goes left.
    pub fn positions(positions: impl ExactSizeIterator<Item = f32>) -> Self {
        let mut values = Values::new(positions);
        let (rows, missing) = (values.len(), values.iter().any(|position| position.is_nan()));
        bytemuck::cast_slice_mut(&mut values.groups)[rows..].fill(f32::MAX);
        Self::Positions(values, missing)
    }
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
    /// The sums of one factor times each of the first so many others.
    Sums(u32, u32, [u32; SHARED_SUMS]),
}

/// The most sums that load their common factor together.
pub(super) const SHARED_SUMS: usize = 4;

/// The steps of one pass.
#[derive(Default)]
pub struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) jumps: Vec<(u32, f32)>,
    pub(super) slots: usize,
    pub(super) sums: usize,
}

impl Program {
    /// Stands for the values, as a factor of a sum.
    pub const VALUES: u32 = u32::MAX;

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

    /// Asks for the weighted sum of one slot times another. Sums in a row are faster if their `common`
    /// factor is the same.
    #[inline]
    pub fn sum(&mut self, common: u32, other: u32) {
        self.sums += 1;
        if let Some(Step::Sums(first, count, others)) = self.steps.last_mut()
            && *first == common
            && let Some(free) = others.get_mut(*count as usize)
        {
            (*free, *count) = (other, *count + 1);
        } else {
            self.push(Step::Sums(common, 1, [other; SHARED_SUMS]));
        }
    }
}
