//! Exponentials, logarithms and normal draws. Unlike library calls they can run in every lane,
//! and give the same bits at every level.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, PI};
use std::ops::{Add, Mul};

use fearless_simd::dispatch;

use super::{Kernels, Values};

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

    /// Replaces each x by `ln(1 + exp(x))`, to within 1e-12.
    pub fn softplus(self, values: &mut [f64]) {
        const ATANH: [f64; 12] = twice_atanh();
        const COSH: [f64; 7] = taylor(0, 2, 1.0);
        const SINH: [f64; 6] = taylor(1, 2, 1.0);
        // In one loop, the steps would wait for each other for longer than a processor looks ahead.
        dispatch!(self.0, _ => for values in values.chunks_mut(128) {
            let stage = &mut [0.0; 128][..values.len()];
            for (root, value) in stage.iter_mut().zip(&*values) {
                let x = value.abs().min(40.0) * (1.0 / 64.0);
                *root = polynomial(COSH, x * x) - x * polynomial(SINH, x * x);
            }
            for each in &mut *stage {
                // Squaring six times gives exp(-|x|), and beyond 40 that is negligible.
                let small = (0..6).fold(*each, |root, _| root * root);
                *each = small / (2.0 + small);
            }
            for (value, &ratio) in values.iter_mut().zip(&*stage) {
                *value = value.max(0.0) + ratio * polynomial(ATANH, ratio * ratio);
            }
        });
    }

    /// Turns each column of random `bits` into two standard normals, after Box and Muller (1958).
    /// They reach to 6.6, beyond which lies one in 30 billion.
    pub fn normals<const N: usize>(self, bits: &[[u32; N]; 2], normals: &mut [[f32; N]; 2]) {
        const SINE: [f32; 6] = single(taylor(1, 2, -1.0));
        const COSINE: [f32; 7] = single(taylor(0, 2, -1.0));
        const UNIT: f32 = 1.0 / (1u64 << 31) as f32;
        dispatch!(self.0, _ => for pair in 0..N {
            let (length, turn) = (bits[0][pair], bits[1][pair]);
            let radius = (-2.0 * ln(((length >> 1) as i32 as f32 + 0.5) * UNIT)).sqrt();
            // The angle covers half the circle, and the radius takes a sign.
            let radius = f32::from_bits(radius.to_bits() ^ (length << 31));
            let angle = turn as i32 as f32 * (0.5 * PI * UNIT);
            normals[0][pair] = radius * angle * polynomial(SINE, angle * angle);
            normals[1][pair] = radius * polynomial(COSINE, angle * angle);
        });
    }
}

/// `sign^i / (first + i * stride)!` for each i, where `first` is 0 or 1.
const fn taylor<const N: usize>(first: usize, stride: usize, sign: f64) -> [f64; N] {
    let (mut terms, mut term, mut power) = ([1.0; N], 1.0, first);
    while power < first + (N - 1) * stride {
        power += 1;
        term /= power as f64;
        if (power - first).is_multiple_of(stride) {
            term *= sign;
            terms[(power - first) / stride] = term;
        }
    }
    terms
}

/// The series of `2 atanh(x) / x` in `x^2`.
const fn twice_atanh<const N: usize>() -> [f64; N] {
    let (mut terms, mut number) = ([0.0; N], 0);
    while number < N {
        terms[number] = 2.0 / (2 * number + 1) as f64;
        number += 1;
    }
    terms
}

const fn single<const N: usize>(terms: [f64; N]) -> [f32; N] {
    let (mut rounded, mut number) = ([0.0; N], 0);
    while number < N {
        rounded[number] = terms[number] as f32;
        number += 1;
    }
    rounded
}

#[inline(always)]
fn polynomial<T, const N: usize>(coefficients: [T; N], x: T) -> T
where
    T: Copy + Add<Output = T> + Mul<Output = T>,
{
    coefficients[..N - 1].iter().rfold(coefficients[N - 1], |sum, &term| sum * x + term)
}

/// With `x = n ln 2 + r`, this is `2^n` times the Taylor series of `exp(r)`.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // In a sum with this, the last bits are the nearest whole number.
    const ROUNDER: f32 = (3 << 22) as f32;
    // The first part of ln 2 is short enough for its multiples to be exact.
    const PARTS: [f32; 2] = [355.0 / 512.0, (std::f64::consts::LN_2 - 355.0 / 512.0) as f32];
    const SERIES: [f32; 8] = single(taylor(0, 1, 1.0));
    let x = x.clamp(-REACH, REACH);
    let rounded = x * LOG2_E + ROUNDER;
    let r = (x - (rounded - ROUNDER) * PARTS[0]) - (rounded - ROUNDER) * PARTS[1];
    f32::from_bits(polynomial(SERIES, r).to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// For a positive normal number `2^n m`, this is `n ln 2 + 2 atanh((m - 1) / (m + 1))`.
#[inline(always)]
fn ln(x: f32) -> f32 {
    const SERIES: [f32; 5] = single(twice_atanh());
    let power = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let rest = f32::from_bits(x.to_bits().wrapping_sub((power << 23) as u32));
    let ratio = (rest - 1.0) / (rest + 1.0);
    power as f32 * LN_2 + ratio * polynomial(SERIES, ratio * ratio)
}
