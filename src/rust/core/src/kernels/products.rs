//! The loops of an exponential likelihood: masked products of the rows' rates.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::Update;
use super::adding::{add_where, group_bits};
use super::pass::{MaskedSum, Run};
use super::values::{GROUP_ROWS, LANES};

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
        changed[u] = &group_bits(&run.words[updates[u].mask.start()..])[..groups.len()];
        factors[u] = f32x16::splat(simd, updates[u].amount);
    }
    for n in 0..N {
        summed[n] = &group_bits(&run.words[sums[n].mask.start()..])[..groups.len()];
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
