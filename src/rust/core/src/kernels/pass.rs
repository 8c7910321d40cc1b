//! The fused pass: apply masked updates to the rows, then take masked sums of them.
//!
//! Plainly, `for each update { values[mask] += amount }`, then `for each mask { sum(values[mask]) }`.
//! Here a group of rows is loaded once, meets every mask while in registers, and is stored once.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::values::{GROUP_ROWS, GROUP_VECTORS, Group, LANES};
use super::{Kernels, Mask, MaskPool, Values, WORD_ROWS, Word};

const WORD_GROUPS: usize = WORD_ROWS / GROUP_ROWS;
/// Lane sums move to double precision after this many groups, which bounds their rounding error.
const FLUSH_GROUPS: usize = 256;

/// An amount to add to the rows of a mask.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    /// The rows to change.
    pub mask: Mask,
    /// What each of them gains.
    pub amount: f32,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct MaskedSum {
    lanes: [f32; LANES],
    mask: Mask,
    total: f64,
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

    /// Asks for the sum over `mask`.
    #[inline]
    pub fn request(&mut self, mask: Mask) {
        self.sums.push(MaskedSum { lanes: [0.0; LANES], mask, total: 0.0 });
    }

    /// The sum that was asked for in position `request`.
    #[inline]
    pub fn sum(&self, request: usize) -> f64 {
        self.sums[request].total
    }
}

impl Kernels {
    /// Applies the updates of `pass` to `values`, then takes its sums of `weights * values`.
    #[inline]
    pub fn run(
        self,
        pass: &mut Pass,
        values: &mut Values,
        weights: Option<&Values>,
        pool: &MaskPool,
    ) {
        let (updates, sums, groups) = (&pass.updates[..], &mut pass.sums[..], values.groups_mut());
        match weights.map(Values::groups) {
            None => {
                dispatch!(self.0, simd => run::<_, false>(simd, updates, sums, groups, &[], &pool.words))
            }
            Some(weights) => {
                dispatch!(self.0, simd => run::<_, true>(simd, updates, sums, groups, weights, &pool.words));
            }
        }
        pass.updates.clear();
    }

    /// The sum of `values` over the rows in both `a` and `b`.
    pub fn sum_both(self, values: &Values, pool: &MaskPool, a: Mask, b: Mask) -> f64 {
        dispatch!(self.0, simd => sum_both(simd, values.groups(), pool.get(a), pool.get(b)))
    }
}

#[inline(always)]
fn run<S: Simd, const WEIGHTED: bool>(
    simd: S,
    updates: &[Update],
    sums: &mut [MaskedSum],
    groups: &mut [Group],
    weights: &[Group],
    words: &[Word],
) {
    let count = groups.len();
    for (index, group) in groups.iter_mut().enumerate() {
        let bits = |mask: Mask| group_bits(&words[mask.0 + index / WORD_GROUPS], index);
        for part in 0..LANES / S::f32s::LEN {
            let lane = part * S::f32s::LEN;
            let mut rows = load(simd, group, lane);
            for update in updates {
                let (bits, amount) = (bits(update.mask), S::f32s::splat(simd, update.amount));
                for (vector, row) in rows.iter_mut().enumerate() {
                    *row += keep(simd, amount, bits[vector], lane);
                }
            }
            for (row, stored) in rows.iter().zip(group.iter_mut()) {
                row.store_slice(&mut stored[lane..][..S::f32s::LEN]);
            }
            if WEIGHTED {
                for (row, weight) in rows.iter_mut().zip(load(simd, &weights[index], lane)) {
                    *row *= weight;
                }
            }
            for sum in sums.iter_mut() {
                accumulate(simd, &mut sum.lanes, &rows, bits(sum.mask), lane);
            }
        }
        if ends_run(index, count) {
            for sum in sums.iter_mut() {
                sum.total += flush(simd, &mut sum.lanes);
            }
        }
    }
}

#[inline(always)]
fn sum_both<S: Simd>(simd: S, groups: &[Group], a: &[Word], b: &[Word]) -> f64 {
    let mut total = 0.0;
    let run_words = FLUSH_GROUPS / WORD_GROUPS;
    for ((groups, a), b) in
        groups.chunks(FLUSH_GROUPS).zip(a.chunks(run_words)).zip(b.chunks(run_words))
    {
        let mut lanes = [0.0; LANES];
        for ((groups, a), b) in groups.chunks(WORD_GROUPS).zip(a).zip(b) {
            let both = Word(std::array::from_fn(|byte| a.0[byte] & b.0[byte]));
            // Reading the bits back from memory is faster than extracting them from a register.
            let both = std::hint::black_box(&both);
            for (index, group) in groups.iter().enumerate() {
                for part in 0..LANES / S::f32s::LEN {
                    let lane = part * S::f32s::LEN;
                    accumulate(
                        simd,
                        &mut lanes,
                        &load(simd, group, lane),
                        group_bits(both, index),
                        lane,
                    );
                }
            }
        }
        total += flush(simd, &mut lanes);
    }
    total
}

#[inline(always)]
fn ends_run(index: usize, count: usize) -> bool {
    (index + 1).is_multiple_of(FLUSH_GROUPS) || index + 1 == count
}

/// The 16 bits of each vector in group `index`.
#[inline(always)]
fn group_bits(word: &Word, index: usize) -> &[[u8; 2]; GROUP_VECTORS] {
    &word.0.as_chunks().0.as_chunks().0[index % WORD_GROUPS]
}

/// One register's width of each vector in a group, starting at `lane`.
#[inline(always)]
fn load<S: Simd>(simd: S, group: &Group, lane: usize) -> [S::f32s; GROUP_VECTORS] {
    let mut rows = [S::f32s::splat(simd, 0.0); GROUP_VECTORS];
    for (row, stored) in rows.iter_mut().zip(group) {
        *row = S::f32s::from_slice(simd, &stored[lane..][..S::f32s::LEN]);
    }
    rows
}

#[inline(always)]
fn accumulate<S: Simd>(
    simd: S,
    lanes: &mut [f32; LANES],
    rows: &[S::f32s; GROUP_VECTORS],
    bits: &[[u8; 2]; GROUP_VECTORS],
    lane: usize,
) {
    let mut sum = keep(simd, rows[0], bits[0], lane);
    for vector in 1..GROUP_VECTORS {
        sum += keep(simd, rows[vector], bits[vector], lane);
    }
    let lanes = &mut lanes[lane..][..S::f32s::LEN];
    (S::f32s::from_slice(simd, lanes) + sum).store_slice(lanes);
}

#[inline(always)]
fn flush<S: Simd>(simd: S, lanes: &mut [f32; LANES]) -> f64 {
    f64::from(f32x16::load_array(simd, std::mem::take(lanes)).reduce_sum())
}

#[repr(align(32))]
struct Expanded([u32; 8]);

/// Each byte as eight lanes of all ones or all zeros.
static EXPANDED: [Expanded; 256] = {
    let mut table = [const { Expanded([0; 8]) }; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        table[entry / 8].0[entry % 8] = ((entry / 8) >> (entry % 8)) as u32 % 2 * u32::MAX;
        entry += 1;
    }
    table
};

/// `values` where a bit is set and zero elsewhere, for the register that starts at `lane`.
#[inline(always)]
fn keep<S: Simd>(simd: S, values: S::f32s, bits: [u8; 2], lane: usize) -> S::f32s {
    if S::f32s::LEN == LANES {
        // Adding -0.0 changes no number, so the compiler folds this into a masked addition.
        let mask = S::mask32s::from_bitmask(simd, u16::from_le_bytes(bits).into());
        mask.select(values, S::f32s::splat(simd, -0.0))
    } else {
        // Without mask registers, one load beats the three instructions that expand the bits.
        let mask = &EXPANDED[usize::from(bits[lane / 8])].0[lane % 8..][..S::f32s::LEN];
        (values.bitcast::<S::u32s>() & S::u32s::from_slice(simd, mask)).bitcast()
    }
}
