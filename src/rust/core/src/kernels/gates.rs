//! The pass of soft trees: share each row out between nodes, add fits to the rows, and take sums.
//!
//! A [`Program`] lists the steps, and each acts on every row. Plainly, each step is one loop over
//! all rows. Here a block of rows meets all the steps at once, so a node's shares live in a slot of the
//! first-level cache and never reach memory. Products are fused with sums at every level, by emulation
//! if need be, so that all round alike.

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x16, i32x16, mask32x16, prelude::*};

use super::dots::{Factors, dots, load};
use super::pass::RUN_GROUPS;
use super::program::{Fork, Gate, GateColumn, Program, Ramp, Step};
use super::values::{GROUP_ROWS, Group, LANES, Line, VECTORS};
use super::{Kernels, Page, Values, WORD_ROWS, Word, masks};

/// The rows that share the slots. With no more rows than this, the slots outlast a pass.
pub const BLOCK_ROWS: usize = 2 * WORD_ROWS;
const BLOCK_GROUPS: usize = BLOCK_ROWS / GROUP_ROWS;

/// The groups whose fits are added up in registers.
const ADDED_GROUPS: usize = 2;

/// One node's share of each row in a block.
type Slot = [Group; BLOCK_GROUPS];

/// How a pass takes its sums.
#[derive(Clone, Copy, Default)]
pub struct Weighting<'a> {
    /// The weights of the rows, unless all are 1.
    pub weights: Option<&'a Values>,
    /// Whether to sum in double precision.
    pub double: bool,
}

/// The rows that a [`Program`] runs on.
#[derive(Clone, Copy)]
pub struct GateRows<'a> {
    /// Their columns.
    pub columns: &'a [GateColumn],
    /// The subsets that gates on levels point into.
    pub subsets: &'a [Page],
    /// Their weights.
    pub weighting: Weighting<'a>,
}

/// Room for a pass, and afterwards its sums.
#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    /// The rows for which slot 0 holds 1.
    present: usize,
    /// The lanes of each sum over the blocks of the current run.
    lanes: Vec<Line>,
    /// In the order in which they were asked for.
    pub sums: Vec<f64>,
}

impl Kernels {
    /// Runs `program` on `values`.
    pub fn run_gates(
        self,
        program: &Program,
        rows: GateRows<'_>,
        values: &mut Values,
        slots: &mut Slots,
    ) {
        if slots.slots.len() <= program.slots {
            slots.slots.resize(program.slots + 1, Slot::zeroed());
        }
        slots.sums.clear();
        slots.sums.resize(program.sums, 0.0);
        slots.lanes.resize(program.sums.max(slots.lanes.len()), [0.0; LANES]);
        let count = values.len();
        dispatch!(self.0, simd => {
            for (block, values) in values.groups.chunks_mut(BLOCK_GROUPS).enumerate() {
                let present = (count - block * BLOCK_ROWS).min(BLOCK_ROWS);
                if std::mem::replace(&mut slots.present, present) != present {
                    let ones: &mut [f32] = bytemuck::cast_slice_mut(&mut slots.slots[0]);
                    ones[..present].fill(1.0);
                    ones[present..].fill(0.0);
                }
                run_block(simd, program, rows, block, values, slots);
                if (block + 1).is_multiple_of(RUN_GROUPS / BLOCK_GROUPS) || (block + 1) * BLOCK_ROWS >= count {
                    for (sum, lanes) in slots.sums.iter_mut().zip(&mut slots.lanes) {
                        *sum += f64::from(f32x16::load_array(simd, std::mem::take(lanes)).reduce_sum());
                    }
                }
            }
        });
    }
}

#[inline(always)]
fn run_block<S: Simd>(
    simd: S,
    program: &Program,
    rows: GateRows<'_>,
    block: usize,
    values: &mut [Group],
    Slots { slots, sums, lanes, .. }: &mut Slots,
) {
    let (mut jumps, mut sum, count) = (&program.jumps[..], 0, values.len());
    for step in &program.steps {
        match *step {
            Step::Fork(ref fork) => run_fork(simd, fork, rows, block, count, slots),
            Step::Add(base, own) => {
                add(simd, base, &jumps[..own as usize], slots, values);
                jumps = &jumps[own as usize..];
            }
            Step::Sums(common, own, others) => {
                let factor =
                    |slot: u32| slots.get(slot as usize).map_or(&*values, |slot| &slot[..count]);
                let factors = Factors {
                    common: factor(common),
                    others: [
                        factor(others[0]),
                        factor(others[1]),
                        factor(others[2]),
                        factor(others[3]),
                    ],
                    weights: rows.weighting.weights.map(|weights| part(weights, block, count)),
                    double: rows.weighting.double,
                };
                let own = sum..sum + own as usize;
                sum = own.end;
                dots(simd, &factors, &mut lanes[own.clone()], &mut sums[own]);
            }
        }
    }
}

#[inline(always)]
fn part(values: &Values, block: usize, count: usize) -> &[Group] {
    &values.groups[block * BLOCK_GROUPS..][..count]
}

#[inline(always)]
fn run_fork<S: Simd>(
    simd: S,
    fork: &Fork,
    rows: GateRows<'_>,
    block: usize,
    count: usize,
    slots: &mut [Slot],
) {
    let (above, below) = slots.split_at_mut(fork.left as usize);
    let (parent, [left, right, ..]) = (&above[fork.parent as usize][..count], below) else {
        unreachable!("the program counted its slots")
    };
    match (fork.gate, &rows.columns[fork.column as usize]) {
        (Gate::Ramp(ramp), GateColumn::Positions(positions, missing)) => {
            let positions = part(positions, block, count);
            let sides = [left, right];
            return match (missing, fork.parent, fork.both) {
                (true, _, _) => slide::<_, true, false, true>(simd, ramp, positions, parent, sides),
                (false, 0, false) => {
                    slide::<_, false, true, false>(simd, ramp, positions, parent, sides)
                }
                (false, 0, true) => {
                    slide::<_, false, true, true>(simd, ramp, positions, parent, sides)
                }
                (false, _, false) => {
                    slide::<_, false, false, false>(simd, ramp, positions, parent, sides)
                }
                (false, _, true) => {
                    slide::<_, false, false, true>(simd, ramp, positions, parent, sides)
                }
            };
        }
        (Gate::Subset(page), GateColumn::Levels(codes, pages)) => {
            let subset = &rows.subsets[page as usize..][..*pages];
            let words =
                parent.chunks(WORD_ROWS / GROUP_ROWS).zip(left.chunks_mut(WORD_ROWS / GROUP_ROWS));
            for ((parent, left), codes) in words.zip(&codes[block * BLOCK_ROWS / WORD_ROWS..]) {
                let word = masks::members(simd, codes, subset, parent.len() * GROUP_ROWS);
                keep(simd, &word, parent, left);
            }
        }
        (Gate::Open, _) => {
            left[..count].copy_from_slice(parent);
            return right[..count].copy_from_slice(parent);
        }
        _ => unreachable!("a gate suits its column"),
    }
    if fork.both {
        for ((parent, left), right) in parent.iter().zip(&*left).zip(right) {
            for (vector, right) in right.0.iter_mut().enumerate() {
                (load(simd, parent, vector) - load(simd, left, vector)).store_array(right);
            }
        }
    }
}

/// Sends left the rows in `word`.
#[inline(always)]
fn keep<S: Simd>(simd: S, word: &Word, parent: &[Group], left: &mut [Group]) {
    for ((parent, left), bits) in parent.iter().zip(left).zip(word.0.as_chunks().0) {
        for (vector, left) in left.0.iter_mut().enumerate() {
            let bits = u64::from_le_bytes(*bits) >> (LANES * vector) & 0xffff;
            mask32x16::from_bitmask(simd, bits)
                .select(load(simd, parent, vector), f32x16::splat(simd, 0.0))
                .store_array(left);
        }
    }
}

/// `ROOT` says that the parent holds all of every row, and `BOTH` that the right side is wanted.
#[inline(always)]
fn slide<S: Simd, const MISSING: bool, const ROOT: bool, const BOTH: bool>(
    simd: S,
    Ramp { end, length, missing }: Ramp,
    positions: &[Group],
    parent: &[Group],
    [left, right]: [&mut Slot; 2],
) {
    let (end, missing) = (f32x16::splat(simd, end), f32x16::splat(simd, missing));
    let [square, cube] = [3.0 * length.recip().powi(2), -2.0 * length.recip().powi(3)];
    for (((positions, parent), left), right) in positions.iter().zip(parent).zip(left).zip(right) {
        for vector in 0..VECTORS {
            let (mut position, parent) =
                (load(simd, positions, vector), load(simd, parent, vector));
            if MISSING {
                position = position.simd_eq(position).select(position, missing);
            }
            // The bits of numbers that are not negative have their order, and more units take integers.
            let bits: i32x16<S> = (end - position).bitcast();
            let t: f32x16<S> = bits.max(0).min(length.to_bits() as i32).bitcast();
            let share = (t * t) * t.mul_add(cube, square);
            let share = if ROOT { share } else { share * parent };
            share.store_array(&mut left.0[vector]);
            if BOTH {
                (parent - share).store_array(&mut right.0[vector]);
            }
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, base: f32, jumps: &[(u32, f32)], slots: &[Slot], values: &mut [Group]) {
    let (parts, rest) = values.as_chunks_mut::<ADDED_GROUPS>();
    for (number, values) in parts.iter_mut().enumerate() {
        add_to(simd, base, jumps, slots, number * ADDED_GROUPS, values);
    }
    for (number, values) in rest.iter_mut().enumerate() {
        let first = parts.len() * ADDED_GROUPS + number;
        add_to(simd, base, jumps, slots, first, std::array::from_mut(values));
    }
}

/// Adds a fit to the groups of a block from `first` on.
#[inline(always)]
fn add_to<S: Simd, const G: usize>(
    simd: S,
    base: f32,
    jumps: &[(u32, f32)],
    slots: &[Slot],
    first: usize,
    values: &mut [Group; G],
) {
    let mut fits = [[f32x16::splat(simd, 0.0); VECTORS]; G];
    for &(slot, jump) in jumps {
        for (fits, shares) in fits.iter_mut().zip(&slots[slot as usize][first..][..G]) {
            for (vector, fit) in fits.iter_mut().enumerate() {
                *fit = load(simd, shares, vector).mul_add_precise(jump, *fit);
            }
        }
    }
    for ((fits, ones), values) in fits.iter().zip(&slots[0][first..][..G]).zip(values) {
        for (vector, fit) in fits.iter().enumerate() {
            let fit = load(simd, ones, vector).mul_add(base, fit.round_ties_even());
            (load(simd, values, vector) + fit).store_array(&mut values.0[vector]);
        }
    }
}
