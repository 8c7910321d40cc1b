//! One single-precision number per row, and the sums over all rows that a sweep ends with.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, f32x16, f64x8, prelude::*};

use super::Kernels;
use crate::memory;

/// The lanes over which every sum runs, at any instruction level.
pub const LANES: usize = 16;
/// One vector of rows.
pub type Line = [f32; LANES];
/// The vectors in one turn of a pass's loop,
pub(super) const VECTORS: usize = 4;
/// and their rows.
pub(super) const GROUP_ROWS: usize = VECTORS * LANES;

/// Adds `more` to `line`.
#[inline(always)]
pub fn add_line(line: &mut Line, more: &Line) {
    *line = std::array::from_fn(|lane| line[lane] + more[lane]);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Group(pub [Line; VECTORS]);

/// A number per row, padded with zeros to whole groups.
pub struct Values {
    pub(super) groups: Vec<Group>,
    rows: usize,
}

impl Values {
    /// `rows` zeros.
    pub fn zeros(rows: usize) -> Self {
        Self { groups: memory::filled(Group::zeroed(), rows.div_ceil(GROUP_ROWS)), rows }
    }

    /// One of `numbers` for each row.
    pub fn new(numbers: impl ExactSizeIterator<Item = f32>) -> Self {
        let mut values = Self::zeros(numbers.len());
        values.iter_mut().zip(numbers).for_each(|(value, number)| *value = number);
        values
    }

    /// The rows and their padding, a cache line at a time.
    pub fn lines(&self) -> &[Line] {
        bytemuck::cast_slice(&self.groups)
    }
}

impl std::ops::Deref for Values {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.groups)[..self.rows]
    }
}

impl std::ops::DerefMut for Values {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.groups)[..self.rows]
    }
}

impl Kernels {
    /// The sums of `w * a` and of `w * a * b`, in double precision. No weights means `w = 1`.
    pub fn moments(self, a: &Values, b: &Values, weights: Option<&Values>) -> [f64; 2] {
        let [a, b] = [a.lines(), b.lines()];
        dispatch!(self.0, simd => match weights {
            None => moments(simd, a, b, std::iter::repeat(&[1.0; LANES])),
            Some(weights) => moments(simd, a, b, weights.lines().iter()),
        })
    }

    /// Adds `factor` times `other` to `values`.
    pub fn add_multiple(self, values: &mut Values, factor: f32, other: &Values) {
        let rows = values.iter_mut().zip(other.iter());
        dispatch!(self.0, _ => rows.for_each(|(value, other)| *value += factor * other));
    }

    /// Adds `shift` to every row.
    pub fn shift(self, values: &mut Values, shift: f32) {
        dispatch!(self.0, _ => values.iter_mut().for_each(|value| *value += shift));
    }
}

#[inline(always)]
fn moments<'a, S: Simd>(
    simd: S,
    a: &[[f32; LANES]],
    b: &[[f32; LANES]],
    weights: impl Iterator<Item = &'a [f32; LANES]>,
) -> [f64; 2] {
    let (mut sums, mut products) = ([f64x8::splat(simd, 0.0); 2], [f64x8::splat(simd, 0.0); 2]);
    for ((a, b), weights) in a.iter().zip(b).zip(weights) {
        let (a, b, weights) = (widen(simd, a), widen(simd, b), widen(simd, weights));
        for half in 0..2 {
            let weighted = a[half] * weights[half];
            sums[half] += weighted;
            products[half] += weighted * b[half];
        }
    }
    [(sums[0] + sums[1]).reduce_sum(), (products[0] + products[1]).reduce_sum()]
}

#[inline(always)]
pub(super) fn widen<S: Simd>(simd: S, line: &[f32; LANES]) -> [f64x8<S>; 2] {
    simd.widen_f32x16(f32x16::load_array_ref(simd, line)).into()
}
