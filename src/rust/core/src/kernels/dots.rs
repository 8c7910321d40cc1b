//! Sums over rows of one factor times each of a few others, with the common factor loaded once.

use fearless_simd::{f32x16, f64x8, prelude::*};

use super::program::SHARED_SUMS;
use super::values::{Group, Line, VECTORS, widen};

/// The same rows of each factor.
pub(super) struct Factors<'a> {
    pub common: &'a [Group],
    pub others: [&'a [Group]; SHARED_SUMS],
    pub weights: Option<&'a [Group]>,
    /// Whether to sum in double precision.
    pub double: bool,
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, group: &Group, vector: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &group.0[vector])
}

/// Adds one sum to each of `lanes`, or in double precision to each of `sums`.
#[inline(always)]
pub(super) fn dots<S: Simd>(simd: S, factors: &Factors<'_>, lanes: &mut [Line], sums: &mut [f64]) {
    match sums.len() {
        1 => counted::<_, 1>(simd, factors, lanes, sums),
        2 => counted::<_, 2>(simd, factors, lanes, sums),
        3 => counted::<_, 3>(simd, factors, lanes, sums),
        _ => counted::<_, SHARED_SUMS>(simd, factors, lanes, sums),
    }
}

#[inline(always)]
fn counted<S: Simd, const N: usize>(
    simd: S,
    factors: &Factors<'_>,
    lanes: &mut [Line],
    sums: &mut [f64],
) {
    let Factors { common, others, weights, double } = *factors;
    let others: [_; N] = std::array::from_fn(|n| &others[n][..common.len()]);
    match (double, weights) {
        (false, None) => single_dots::<_, N, false>(simd, [common, common], others, lanes),
        (false, Some(weights)) => single_dots::<_, N, true>(simd, [common, weights], others, lanes),
        (true, None) => double_dots::<_, N, false>(simd, [common, common], others, sums),
        (true, Some(weights)) => double_dots::<_, N, true>(simd, [common, weights], others, sums),
    }
}

#[inline(always)]
fn single_dots<S: Simd, const N: usize, const WEIGHTED: bool>(
    simd: S,
    [common, weights]: [&[Group]; 2],
    others: [&[Group]; N],
    lanes: &mut [Line],
) {
    // With one running sum, each addition would wait for the last.
    let (mut sums, weights) = ([[f32x16::splat(simd, 0.0); VECTORS]; N], &weights[..common.len()]);
    for group in 0..common.len() {
        for vector in 0..VECTORS {
            let mut factor = load(simd, &common[group], vector);
            if WEIGHTED {
                factor *= load(simd, &weights[group], vector);
            }
            for (sums, other) in sums.iter_mut().zip(others) {
                sums[vector] =
                    load(simd, &other[group], vector).mul_add_precise(factor, sums[vector]);
            }
        }
    }
    for (lanes, [a, b, c, d]) in lanes[..N].iter_mut().zip(sums) {
        (f32x16::load_array_ref(simd, lanes) + ((a + b) + (c + d))).store_array(lanes);
    }
}

#[inline(always)]
fn double_dots<S: Simd, const N: usize, const WEIGHTED: bool>(
    simd: S,
    [common, weights]: [&[Group]; 2],
    others: [&[Group]; N],
    totals: &mut [f64],
) {
    let (mut sums, weights) = ([[[f64x8::splat(simd, 0.0); 2]; 2]; N], &weights[..common.len()]);
    for group in 0..common.len() {
        for vector in 0..VECTORS {
            let (factor, weights) =
                (widen(simd, &common[group].0[vector]), widen(simd, &weights[group].0[vector]));
            for n in 0..N {
                let (other, sums) =
                    (widen(simd, &others[n][group].0[vector]), &mut sums[n][vector % 2]);
                for half in 0..2 {
                    // Only the product of two is exact.
                    sums[half] = if WEIGHTED {
                        factor[half] * weights[half] * other[half] + sums[half]
                    } else {
                        factor[half].mul_add(other[half], sums[half])
                    };
                }
            }
        }
    }
    for (total, [[a, b], [c, d]]) in totals[..N].iter_mut().zip(sums) {
        *total += ((a + b) + (c + d)).reduce_sum();
    }
}
