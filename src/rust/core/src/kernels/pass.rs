//! The fused pass: apply masked updates to the rows, then take masked sums of them.
//!
//! Plainly, `for each update { values[mask] += amount }`, then `for each mask { sum(values[mask]) }`.
//! Here 16 rows are loaded once, meet every mask while in a register, and are stored once. The loop
//! is compiled for each small number of masks, so that amounts and sums stay in registers too; more
//! masks take several rounds over a run of rows.

use super::rounds::{ADDING, MULTIPLYING, ROUND, Rounds, WEIGHTED, Work};
use super::values::{GROUP_ROWS, Group};
use super::{Kernels, Mask, MaskPool, SHARED_ROWS, Values, WORD_ROWS, Word};

/// The words in a run of rows. A run fits the first-level cache, and moving its sums to double
/// precision bounds their rounding error.
pub(super) const RUN_WORDS: usize = 16;
pub(super) const RUN_GROUPS: usize = RUN_WORDS * WORD_ROWS / GROUP_ROWS;

/// An amount to add to the rows of a mask.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    /// The rows to change.
    pub mask: Mask,
    /// What each of them gains.
    pub amount: f32,
}

/// Sums over the rows of a mask.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    /// Of the weights. A pass without weights leaves this at zero.
    pub weight: f64,
    /// Of the values times their weights.
    pub total: f64,
}

impl Sums {
    /// The same, were `amount` added to each value.
    #[inline(always)]
    pub fn with_fit(self, amount: f64) -> Self {
        Self { total: self.total + self.weight * amount, ..self }
    }
}

impl std::ops::Add for Sums {
    type Output = Self;

    #[inline]
    fn add(self, part: Self) -> Self {
        Self { weight: self.weight + part.weight, total: self.total + part.total }
    }
}

impl std::ops::Sub for Sums {
    type Output = Self;

    #[inline]
    fn sub(self, part: Self) -> Self {
        Self { weight: self.weight - part.weight, total: self.total - part.total }
    }
}

pub(super) struct MaskedSum {
    pub mask: Mask,
    pub sums: Sums,
}

/// The work of one pass, and afterwards its sums.
#[derive(Default)]
pub struct Pass {
    /// Updates to apply. Running the pass empties this.
    pub updates: Vec<Update>,
    sums: Vec<MaskedSum>,
}

impl Pass {
    /// Forgets the sums of the last pass.
    #[inline]
    pub fn clear_sums(&mut self) {
        self.sums.clear();
    }

    /// Asks for the sums over `mask`, and gives the number of the request.
    #[inline(always)]
    pub fn request(&mut self, mask: Mask) -> usize {
        self.sums.push(MaskedSum { mask, sums: Sums::default() });
        self.sums.len() - 1
    }

    /// Asks for the sums over each of `masks`.
    #[inline(always)]
    pub fn request_all(&mut self, masks: impl Iterator<Item = Mask>) {
        for mask in masks {
            self.request(mask);
        }
    }

    /// The number of requests.
    #[inline(always)]
    pub fn requests(&self) -> usize {
        self.sums.len()
    }

    /// The sums that were asked for.
    #[inline(always)]
    pub fn sums(&self, request: usize) -> Sums {
        self.sums[request].sums
    }
}

impl Kernels {
    /// Applies the updates of `pass` to `values`, then takes its sums. `weights` come with a shift
    /// that each value gains before it is weighted, so that heavy rows can add small numbers.
    #[inline(always)]
    pub fn run(
        self,
        pass: &mut Pass,
        values: &mut Values,
        weights: Option<(&Values, f32)>,
        pool: &MaskPool,
    ) {
        let rounds = if weights.is_some() { &WEIGHTED } else { &ADDING };
        let (weights, shift) = weights.map_or((&[][..], 0.0), |(w, shift)| (&w.groups, shift));
        let rows = Run { groups: &mut values.groups, weights, shift, words: &pool.words };
        self.run_with(rounds, pass, rows);
    }

    /// As [`Self::run`], but each update multiplies its rows, and the `total` is not weighted.
    #[inline]
    pub fn run_products(
        self,
        pass: &mut Pass,
        values: &mut Values,
        weights: &Values,
        pool: &MaskPool,
    ) {
        let (groups, weights) = (&mut values.groups[..], &weights.groups[..]);
        self.run_with(&MULTIPLYING, pass, Run { groups, weights, shift: 0.0, words: &pool.words });
    }

    #[inline(always)]
    fn run_with(self, rounds: &Rounds, pass: &mut Pass, rows: Run<'_>) {
        let (count, requests) = (pass.updates.len(), pass.sums.len());
        let is_short = rows.groups.len() <= RUN_GROUPS && count <= ROUND && requests <= ROUND;
        let work = &mut Work { rows, updates: &pass.updates, sums: &mut pass.sums };
        if is_short {
            rounds[count][requests](work, self);
        } else {
            self.run_long(rounds, work);
        }
        pass.updates.clear();
    }

    /// Out of line, so that a short pass writes its `work` once and never copies it.
    #[inline(never)]
    fn run_long(self, rounds: &Rounds, work: &mut Work<'_>) {
        let rows = Run { groups: work.rows.groups, ..work.rows };
        self.run_in_halves(rounds, rows, work.updates, work.sums);
    }

    /// Where the rows are halved depends only on their number, so no sum depends on the threads.
    fn run_in_halves(
        self,
        rounds: &Rounds,
        rows: Run<'_>,
        updates: &[Update],
        sums: &mut [MaskedSum],
    ) {
        if rows.groups.len() * GROUP_ROWS < SHARED_ROWS {
            return self.run_in_rounds(rounds, rows, updates, sums);
        }
        let Run { groups, weights, shift, words } = rows;
        let middle = (groups.len() / 2).next_multiple_of(WORD_ROWS / GROUP_ROWS);
        let (first, second) = groups.split_at_mut(middle);
        let first = Run { groups: first, weights, shift, words };
        let weights = weights.get(middle..).unwrap_or_default();
        let words = &words[middle * GROUP_ROWS / WORD_ROWS..];
        let second = Run { groups: second, weights, shift, words };
        let unsummed = |sum: &MaskedSum| MaskedSum { mask: sum.mask, sums: Sums::default() };
        let mut others: Vec<_> = sums.iter().map(unsummed).collect();
        self.share(
            |kernels| kernels.run_in_halves(rounds, first, updates, sums),
            |kernels| kernels.run_in_halves(rounds, second, updates, &mut others),
        );
        for (sum, other) in sums.iter_mut().zip(others) {
            sum.sums = sum.sums + other.sums;
        }
    }

    fn run_in_rounds(
        self,
        rounds: &Rounds,
        rows: Run<'_>,
        updates: &[Update],
        sums: &mut [MaskedSum],
    ) {
        for (number, groups) in rows.groups.chunks_mut(RUN_GROUPS).enumerate() {
            let weights = rows.weights.get(number * RUN_GROUPS..).unwrap_or_default();
            let words = &rows.words[number * RUN_WORDS..];
            let rows = Run { groups, weights, shift: rows.shift, words };
            let work = &mut Work { rows, updates, sums };
            while work.updates.len() > ROUND {
                rounds[ROUND][0](work, self);
                work.updates = &work.updates[ROUND..];
            }
            while !work.updates.is_empty() || !work.sums.is_empty() {
                let count = work.sums.len().min(ROUND);
                rounds[work.updates.len()][count](work, self);
                (work.updates, work.sums) = (&[], &mut std::mem::take(&mut work.sums)[count..]);
            }
        }
    }
}

/// Consecutive rows. In `words`, each mask's part for them starts at the mask's own position.
pub(super) struct Run<'a> {
    pub groups: &'a mut [Group],
    /// Empty if there are none.
    pub weights: &'a [Group],
    pub shift: f32,
    pub words: &'a [Word],
}
