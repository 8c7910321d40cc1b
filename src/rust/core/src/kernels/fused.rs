//! The inner loops of a pass: masked updates and masked sums of the rows.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::masked::{Bits, add_where, add_where_by_shifts, multiply_where};
use super::pass::{MaskedSum, Run};
use super::{Kernels, Line, Mask, Update, Word};

impl Kernels {
    /// Sets up to a word of `lines` to `start`, plus each of `amounts` at the rows of its mask.
    pub fn add_up(self, start: f32, masks: &[Word], amounts: &[f32], lines: &mut [Line]) {
        dispatch!(self.0, simd => {
            for (part, lines) in lines.chunks_mut(ADDED_VECTORS).enumerate() {
                if lines.len() <= 2 {
                    add_up::<_, 2>(simd, start, (masks, amounts), part, lines);
                } else {
                    add_up::<_, ADDED_VECTORS>(simd, start, (masks, amounts), part, lines);
                }
            }
        });
    }
}

/// The vectors that [`Kernels::add_up`] keeps in registers.
const ADDED_VECTORS: usize = 8;

/// For up to `V` lines, in one `part` of the word.
#[inline(always)]
fn add_up<S: Simd, const V: usize>(
    simd: S,
    start: f32,
    (masks, amounts): (&[Word], &[f32]),
    part: usize,
    lines: &mut [Line],
) {
    let mut totals = [f32x16::splat(simd, start); V];
    for (mask, &amount) in masks.iter().zip(amounts) {
        let pairs = &mask.0.as_chunks().0[part * ADDED_VECTORS / 2..][..V / 2];
        for (vector, total) in totals.iter_mut().enumerate() {
            let bits = Bits::halves(&pairs[vector / 2])[vector % 2];
            *total = add_where(simd, bits, *total, f32x16::splat(simd, amount));
        }
    }
    totals.into_iter().zip(lines).for_each(|(total, line)| total.store_array(line));
}

/// Applies the updates to the rows of `run`, and adds to the sums. With `PRODUCTS`, an update
/// multiplies its rows, and the values and the weights are summed apart. Each turn of the loop takes
/// `PAIRS` pairs of vectors.
#[inline(always)]
pub(super) fn fused<
    S: Simd,
    const U: usize,
    const N: usize,
    const WEIGHTED: bool,
    const PRODUCTS: bool,
    const PAIRS: usize,
>(
    simd: S,
    run: &mut Run<'_>,
    updates: &[Update; U],
    sums: &mut [MaskedSum; N],
) {
    let values = bytemuck::cast_slice_mut::<_, [Line; 2]>(run.groups).as_chunks_mut::<PAIRS>().0;
    let weights = bytemuck::cast_slice::<_, [Line; 2]>(run.weights).as_chunks::<PAIRS>().0;
    let weights = if WEIGHTED { &weights[..values.len()] } else { &[] };
    let zero = f32x16::splat(simd, 0.0);
    let (mut changed, mut amounts, mut summed, mut totals) =
        ([&[][..]; U], [zero; U], [&[][..]; N], [[zero; 2]; N]);
    let (shift, mut weight_totals) = (f32x16::splat(simd, run.shift), [zero; N]);
    for u in 0..U {
        changed[u] = bits_of::<PAIRS>(updates[u].mask, run.words, values.len());
        amounts[u] = f32x16::splat(simd, updates[u].amount);
    }
    for n in 0..N {
        summed[n] = bits_of::<PAIRS>(sums[n].mask, run.words, values.len());
    }
    // With few sums each addition would wait for the last, so two running sums take turns.
    let in_turns = N <= 2 && !WEIGHTED;
    for at in 0..values.len() {
        for pair in 0..PAIRS {
            let changed: [_; U] = std::array::from_fn(
                #[inline(always)]
                |u| Bits::halves(&changed[u][at][pair]),
            );
            let summed: [_; N] = std::array::from_fn(
                #[inline(always)]
                |n| Bits::halves(&summed[n][at][pair]),
            );
            for half in 0..2 {
                let mut rows = f32x16::load_array_ref(simd, &values[at][pair][half]);
                for u in 0..U {
                    let bits = changed[u][half];
                    rows = if PRODUCTS {
                        multiply_where(simd, bits, rows, amounts[u])
                    } else if u == 0 && !WEIGHTED {
                        add_where_by_shifts(simd, bits, rows, amounts[u])
                    } else {
                        add_where(simd, bits, rows, amounts[u])
                    };
                }
                if U > 0 {
                    rows.store_array(&mut values[at][pair][half]);
                }
                let weights = if WEIGHTED {
                    f32x16::load_array_ref(simd, &weights[at][pair][half])
                } else {
                    zero
                };
                if WEIGHTED && !PRODUCTS {
                    rows = (rows + shift) * weights;
                }
                let turn = if in_turns { half } else { 0 };
                for n in 0..N {
                    totals[n][turn] = add_where(simd, summed[n][half], totals[n][turn], rows);
                    if WEIGHTED {
                        weight_totals[n] =
                            add_where(simd, summed[n][half], weight_totals[n], weights);
                    }
                }
            }
        }
    }
    for n in 0..N {
        let total = if in_turns { totals[n][0] + totals[n][1] } else { totals[n][0] };
        sums[n].sums.total += f64::from(total.reduce_sum());
        if WEIGHTED {
            sums[n].sums.weight += f64::from(weight_totals[n].reduce_sum());
        }
    }
}

/// The bits of `mask` for the first `count` turns of a loop.
#[inline(always)]
fn bits_of<const PAIRS: usize>(mask: Mask, words: &[Word], count: usize) -> &[[[u8; 4]; PAIRS]] {
    let start = mask.start() * (size_of::<Word>() / (4 * PAIRS));
    &bytemuck::cast_slice::<_, [u8; 4]>(words).as_chunks().0[start..start + count]
}
