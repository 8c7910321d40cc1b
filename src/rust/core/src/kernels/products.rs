//! The loops of an exponential likelihood: masked products of the rows' rates, and `exp` itself.

use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*};

use super::adding::{add_where, group_bits};
use super::pass::{MaskedSum, Run};
use super::values::{GROUP_ROWS, LANES};
use super::{Kernels, Update, Values};

/// The largest size of an exponent, which keeps its result a normal number.
const REACH: f32 = 80.0;

impl Kernels {
    /// Replaces each value by `exp(step * value)`, times its factor if there are any.
    pub fn exponentiate(self, values: &mut Values, step: f32, factors: Option<&Values>) {
        dispatch!(self.0, _ => match factors {
            None => values.iter_mut().for_each(|value| *value = exp(step * *value)),
            Some(factors) => {
                let rows = values.iter_mut().zip(factors.iter());
                rows.for_each(|(value, factor)| *value = factor * exp(step * *value));
            }
        });
    }
}

/// With `x = n ln 2 + r`, this is `2^n` times the Taylor series of `exp(r)`. Unlike a library call
/// it can run in every lane, and gives the same bits at every level.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // In a sum with this, the last bits are the nearest whole number.
    const ROUNDER: f32 = (3 << 22) as f32;
    // The first part of ln 2 is short enough for its multiples to be exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, (std::f64::consts::LN_2 - 355.0 / 512.0) as f32];
    const SERIES: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let x = x.clamp(-REACH, REACH);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = (x - (rounded - ROUNDER) * LN_2[0]) - (rounded - ROUNDER) * LN_2[1];
    let series = SERIES.iter().fold(1.0 / 5040.0, |sum, coefficient| sum * r + coefficient);
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// Multiplies the rows of each update by its amount, then sums the values and the weights apart.
#[inline(always)]
pub(super) fn fused<S: Simd, const U: usize, const N: usize>(
    simd: S,
    run: &mut Run<'_>,
    updates: &[Update; U],
    sums: &mut [MaskedSum; N],
) {
    let (groups, zero) = (&mut *run.groups, f32x16::splat(simd, 0.0));
    let weights = &run.weights[..groups.len()];
    let (mut changed, mut factors, mut summed) = ([&[][..]; U], [zero; U], [&[][..]; N]);
    let (mut totals, mut weight_totals) = ([zero; N], [zero; N]);
    for u in 0..U {
        changed[u] = &group_bits(&run.words[updates[u].mask.0..])[..groups.len()];
        factors[u] = f32x16::splat(simd, updates[u].amount);
    }
    for n in 0..N {
        summed[n] = &group_bits(&run.words[sums[n].mask.0..])[..groups.len()];
    }
    for group in 0..groups.len() {
        for vector in 0..GROUP_ROWS / LANES {
            let mut rows = f32x16::load_array_ref(simd, &groups[group].0[vector]);
            for u in 0..U {
                rows = multiply_where(simd, changed[u][group][vector], rows, factors[u]);
            }
            if U > 0 {
                rows.store_array(&mut groups[group].0[vector]);
            }
            let weights = f32x16::load_array_ref(simd, &weights[group].0[vector]);
            for n in 0..N {
                let bits = summed[n][group][vector];
                totals[n] = add_where(simd, bits, totals[n], rows);
                weight_totals[n] = add_where(simd, bits, weight_totals[n], weights);
            }
        }
    }
    for n in 0..N {
        sums[n].sums.total += f64::from(totals[n].reduce_sum());
        sums[n].sums.weight += f64::from(weight_totals[n].reduce_sum());
    }
}

/// `rows * factors` where a bit is set, and `rows` elsewhere.
#[inline(always)]
fn multiply_where<S: Simd>(
    simd: S,
    bits: [u8; 2],
    rows: f32x16<S>,
    factors: f32x16<S>,
) -> f32x16<S> {
    let one = f32x16::splat(simd, 1.0);
    if S::f32s::LEN == LANES {
        rows * mask32x16::from_bitmask(simd, u16::from_le_bytes(bits).into()).select(factors, one)
    } else {
        // Adding the factor less one would lose a small factor.
        rows * add_where(simd, bits, add_where(simd, bits, one, -one), factors)
    }
}
