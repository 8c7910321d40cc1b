//! Arithmetic on those of 16 rows whose bit is set, in the fastest way at each instruction level.

use fearless_simd::{f32x8, f32x16, i32x16, mask32x16, prelude::*};

use super::values::LANES;

/// The bits of one vector of rows, as half of those of a pair.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8; 2],
    pair: u32,
    half: usize,
}

impl<'a> Bits<'a> {
    /// Without mask registers loads limit a loop, so the bits of two vectors come in one.
    #[inline(always)]
    pub fn halves(bytes: &'a [u8; 4]) -> [Self; 2] {
        let (pair, halves) = (u32::from_le_bytes(*bytes), bytes.as_chunks().0);
        [Self { bytes: &halves[0], pair, half: 0 }, Self { bytes: &halves[1], pair, half: 1 }]
    }

    #[inline(always)]
    fn mask<S: Simd>(self, simd: S) -> mask32x16<S> {
        mask32x16::from_bitmask(simd, u16::from_le_bytes(*self.bytes).into())
    }

    /// A one for each bit that is set, and a zero for the others.
    #[inline(always)]
    fn ones<S: Simd>(self, simd: S) -> f32x16<S> {
        let bits = self.pair as usize >> (LANES * self.half);
        let low = f32x8::load_array_ref(simd, &EXPANDED[bits & 255].0);
        low.combine(f32x8::load_array_ref(simd, &EXPANDED[bits >> 8 & 255].0))
    }

    /// Each lane's bit at this `place`, among others.
    #[inline(always)]
    fn shifted_to<S: Simd>(self, simd: S, place: i32) -> i32x16<S> {
        const NUMBERS: [i32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let bits = i32x16::splat(simd, self.pair.cast_signed()) >> (LANES * self.half) as u32;
        bits << (i32x16::splat(simd, place) - i32x16::load_array_ref(simd, &NUMBERS))
    }
}

#[repr(align(32))]
struct Expanded([f32; 8]);

/// Each byte as eight zeros and ones.
static EXPANDED: [Expanded; 256] = {
    let mut table = [const { Expanded([0.0; 8]) }; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        table[entry / 8].0[entry % 8] = (((entry / 8) >> (entry % 8)) % 2) as f32;
        entry += 1;
    }
    table
};

/// `base + values` where a bit is set, and `base` elsewhere.
#[inline(always)]
pub(super) fn add_where<S: Simd>(
    simd: S,
    bits: Bits<'_>,
    base: f32x16<S>,
    values: f32x16<S>,
) -> f32x16<S> {
    if S::f32s::LEN == LANES {
        // Adding -0.0 changes no number, so the compiler folds this into a masked addition.
        base + bits.mask(simd).select(values, f32x16::splat(simd, -0.0))
    } else {
        // A product with 0 or 1 is exact, so it does not matter whether the level fuses this.
        values.mul_add(bits.ones(simd), base)
    }
}

/// As [`add_where`]. With AVX2 it reads no table, and takes up vector units that the table leaves
/// idle. They have room for one mask of a loop.
#[inline(always)]
pub(super) fn add_where_by_shifts<S: Simd>(
    simd: S,
    bits: Bits<'_>,
    base: f32x16<S>,
    values: f32x16<S>,
) -> f32x16<S> {
    if S::f32s::LEN == LANES / 2 {
        // The number 2.0 is bit 30 alone.
        let twos: f32x16<S> = (bits.shifted_to(simd, 30) & (1 << 30)).bitcast();
        (values * 0.5).mul_add(twos, base)
    } else {
        add_where(simd, bits, base, values)
    }
}

/// `rows * factors` where a bit is set, and `rows` elsewhere.
#[inline(always)]
pub(super) fn multiply_where<S: Simd>(
    simd: S,
    bits: Bits<'_>,
    rows: f32x16<S>,
    factors: f32x16<S>,
) -> f32x16<S> {
    let one = f32x16::splat(simd, 1.0);
    if S::f32s::LEN == LANES {
        rows * bits.mask(simd).select(factors, one)
    } else if S::f32s::LEN == LANES / 2 {
        rows * bits.shifted_to(simd, 31).simd_lt(0).select(factors, one)
    } else {
        // Adding the factor less one would lose a small factor.
        rows * add_where(simd, bits, add_where(simd, bits, one, -one), factors)
    }
}
