//! The pass of soft trees: share each row out between nodes, add fits to the rows, and take sums.
//!
//! A [`Program`] lists the steps, and each acts on every row. Plainly, each step is one loop over
//! all rows. Here 512 rows meet all the steps at once, so a node's shares live in a slot of the
//! first-level cache and never reach memory. A product is fused with a sum only where it is exact,
//! since levels would round the others differently.

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x16, f64x8, mask32x16, prelude::*};

use super::pass::RUN_WORDS;
use super::program::{Fork, Gate, GateColumn, Program, Ramp, Step};
use super::values::{GROUP_ROWS, Group, LANES, Line, widen};
use super::{Kernels, Page, Values, WORD_ROWS, masks};

const VECTORS: usize = GROUP_ROWS / LANES;
const BLOCK_GROUPS: usize = WORD_ROWS / GROUP_ROWS;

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
                let present = (count - block * WORD_ROWS).min(WORD_ROWS);
                if std::mem::replace(&mut slots.present, present) != present {
                    let ones: &mut [f32] = bytemuck::cast_slice_mut(&mut slots.slots[0]);
                    ones[..present].fill(1.0);
                    ones[present..].fill(0.0);
                }
                run_block(simd, program, rows, block, values, slots);
                if (block + 1).is_multiple_of(RUN_WORDS) || (block + 1) * WORD_ROWS >= count {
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
    Slots { slots, present, sums, lanes }: &mut Slots,
) {
    let (mut jumps, mut sum, count) = (&program.jumps[..], 0, values.len());
    for step in &program.steps {
        let (a, b) = match *step {
            Step::Fork(ref fork) => {
                run_fork(simd, fork, rows, block, (count, *present == WORD_ROWS), slots);
                continue;
            }
            Step::Add(base, own) => {
                add(simd, base, &jumps[..own as usize], slots, values);
                jumps = &jumps[own as usize..];
                continue;
            }
            Step::Total(slot) => (&slots[slot as usize][..count], &*values),
            Step::Product(a, b) => (&slots[a as usize][..count], &slots[b as usize][..count]),
        };
        let weights = rows.weighting.weights.map(|weights| part(weights, block, count));
        match (rows.weighting.double, weights) {
            (false, None) => dot::<_, false>(simd, [a, b, a], &mut lanes[sum]),
            (false, Some(weights)) => dot::<_, true>(simd, [a, b, weights], &mut lanes[sum]),
            (true, None) => sums[sum] += double_dot::<_, false>(simd, [a, b, a]),
            (true, Some(weights)) => sums[sum] += double_dot::<_, true>(simd, [a, b, weights]),
        }
        sum += 1;
    }
}

#[inline(always)]
fn part(values: &Values, block: usize, count: usize) -> &[Group] {
    &values.groups[block * BLOCK_GROUPS..][..count]
}

#[inline(always)]
fn load<S: Simd>(simd: S, group: &Group, vector: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &group.0[vector])
}

#[inline(always)]
fn run_fork<S: Simd>(
    simd: S,
    fork: &Fork,
    rows: GateRows<'_>,
    block: usize,
    (count, is_full): (usize, bool),
    slots: &mut [Slot],
) {
    let (above, below) = slots.split_at_mut(fork.left as usize);
    let (parent, [left, right, ..]) = (&above[fork.parent as usize][..count], below) else {
        unreachable!("the program counted its slots")
    };
    match (fork.gate, &rows.columns[fork.column as usize]) {
        (Gate::Ramp(ramp), GateColumn::Positions(positions, missing)) => {
            let positions = part(positions, block, count);
            match (missing, fork.parent == 0 && is_full) {
                (true, _) => slide::<_, true, false>(simd, ramp, positions, parent, left),
                (false, true) => slide::<_, false, true>(simd, ramp, positions, parent, left),
                (false, false) => slide::<_, false, false>(simd, ramp, positions, parent, left),
            }
        }
        (Gate::Subset(page), GateColumn::Levels(codes, pages)) => {
            let subset = &rows.subsets[page as usize..][..*pages];
            let word = masks::members(simd, &codes[block], subset, count * GROUP_ROWS);
            for ((parent, left), bits) in parent.iter().zip(&mut *left).zip(word.0.as_chunks().0) {
                for vector in 0..VECTORS {
                    let bits = u64::from_le_bytes(*bits) >> (LANES * vector) & 0xffff;
                    mask32x16::from_bitmask(simd, bits)
                        .select(load(simd, parent, vector), f32x16::splat(simd, 0.0))
                        .store_array(&mut left.0[vector]);
                }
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
            for vector in 0..VECTORS {
                (load(simd, parent, vector) - load(simd, left, vector))
                    .store_array(&mut right.0[vector]);
            }
        }
    }
}

/// `WHOLE` says that the parent holds all of every row.
#[inline(always)]
fn slide<S: Simd, const MISSING: bool, const WHOLE: bool>(
    simd: S,
    ramp: Ramp,
    positions: &[Group],
    parent: &[Group],
    left: &mut Slot,
) {
    let (start, slope) = (f32x16::splat(simd, ramp.start), f32x16::splat(simd, ramp.slope));
    let (missing, three) = (f32x16::splat(simd, ramp.missing), f32x16::splat(simd, 3.0));
    for ((positions, parent), left) in positions.iter().zip(parent).zip(left) {
        for vector in 0..VECTORS {
            let mut position = load(simd, positions, vector);
            if MISSING {
                position = position.simd_eq(position).select(position, missing);
            }
            let t = (start - slope * position).max(0.0).min(1.0);
            let share = (t * t) * t.mul_add(-2.0, three);
            let share = if WHOLE { share } else { share * load(simd, parent, vector) };
            share.store_array(&mut left.0[vector]);
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, base: f32, jumps: &[(u32, f32)], slots: &[Slot], values: &mut [Group]) {
    for (group, (values, ones)) in values.iter_mut().zip(&slots[0]).enumerate() {
        let mut fits = [f32x16::splat(simd, 0.0); VECTORS];
        for &(slot, jump) in jumps {
            let shares = &slots[slot as usize][group];
            for (vector, fit) in fits.iter_mut().enumerate() {
                *fit += load(simd, shares, vector) * jump;
            }
        }
        for (vector, fit) in fits.into_iter().enumerate() {
            let fit = load(simd, ones, vector).mul_add(base, fit.round_ties_even());
            (load(simd, values, vector) + fit).store_array(&mut values.0[vector]);
        }
    }
}

#[inline(always)]
fn dot<S: Simd, const WEIGHTED: bool>(simd: S, [a, b, weights]: [&[Group]; 3], lanes: &mut Line) {
    // With one running sum, each addition would wait for the last.
    let mut sums = [f32x16::splat(simd, 0.0); VECTORS];
    for ((a, b), weights) in a.iter().zip(b).zip(weights) {
        for (vector, sum) in sums.iter_mut().enumerate() {
            let product = load(simd, a, vector) * load(simd, b, vector);
            *sum += if WEIGHTED { product * load(simd, weights, vector) } else { product };
        }
    }
    (f32x16::load_array_ref(simd, lanes) + ((sums[0] + sums[1]) + (sums[2] + sums[3])))
        .store_array(lanes);
}

#[inline(always)]
fn double_dot<S: Simd, const WEIGHTED: bool>(simd: S, [a, b, weights]: [&[Group]; 3]) -> f64 {
    let mut sums = [[f64x8::splat(simd, 0.0); 2]; 2];
    for ((a, b), weights) in a.iter().zip(b).zip(weights) {
        for vector in 0..VECTORS {
            let (a, b) = (widen(simd, &a.0[vector]), widen(simd, &b.0[vector]));
            let (weights, sums) = (widen(simd, &weights.0[vector]), &mut sums[vector % 2]);
            for half in 0..2 {
                sums[half] = if WEIGHTED {
                    a[half] * b[half] * weights[half] + sums[half]
                } else {
                    a[half].mul_add(b[half], sums[half])
                };
            }
        }
    }
    ((sums[0][0] + sums[0][1]) + (sums[1][0] + sums[1][1])).reduce_sum()
}
