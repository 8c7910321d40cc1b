//! One single-precision number per row, and the sums over all rows that a sweep ends with.

use fearless_simd::dispatch;

use super::Kernels;

/// The lanes over which every sum runs, at any instruction level.
pub(super) const LANES: usize = 16;
/// The vectors that a pass holds in registers at once.
pub(super) const GROUP_VECTORS: usize = 8;
pub(super) const GROUP_ROWS: usize = LANES * GROUP_VECTORS;

/// The rows that a pass holds in registers at once.
pub(super) type Group = [[f32; LANES]; GROUP_VECTORS];

/// A number per row, starting on a cache line and padded with zeros to whole groups.
pub struct Values {
    buffer: Vec<f32>,
    start: usize,
    rows: usize,
}

impl Values {
    /// `rows` zeros.
    pub fn zeros(rows: usize) -> Self {
        let buffer = vec![0.0; rows.next_multiple_of(GROUP_ROWS) + LANES - 1];
        let start = buffer.as_ptr().addr().wrapping_neg() % 64 / size_of::<f32>();
        Self { buffer, start, rows }
    }

    /// The rows and their padding, a cache line at a time.
    pub fn lines(&self) -> &[[f32; LANES]] {
        self.groups().as_flattened()
    }

    #[inline(always)]
    pub(super) fn groups(&self) -> &[Group] {
        self.buffer[self.start..].as_chunks().0.as_chunks().0
    }

    #[inline(always)]
    pub(super) fn groups_mut(&mut self) -> &mut [Group] {
        self.buffer[self.start..].as_chunks_mut().0.as_chunks_mut().0
    }
}

impl std::ops::Deref for Values {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.buffer[self.start..][..self.rows]
    }
}

impl std::ops::DerefMut for Values {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.buffer[self.start..][..self.rows]
    }
}

impl Kernels {
    /// The sums of `w * a` and of `w * a * b`, in double precision. No weights means `w = 1`.
    pub fn moments(self, a: &Values, b: &Values, weights: Option<&Values>) -> [f64; 2] {
        let [a, b] = [a.lines(), b.lines()];
        dispatch!(self.0, _ => match weights {
            None => moments(a, b, std::iter::repeat(&[1.0; LANES])),
            Some(weights) => moments(a, b, weights.lines().iter()),
        })
    }

    /// Adds `shift` to every row.
    pub fn shift(self, values: &mut Values, shift: f32) {
        dispatch!(self.0, _ => values.iter_mut().for_each(|value| *value += shift));
    }
}

#[inline(always)]
fn moments<'a>(
    a: &[[f32; LANES]],
    b: &[[f32; LANES]],
    weights: impl Iterator<Item = &'a [f32; LANES]>,
) -> [f64; 2] {
    let (mut sums, mut products) = ([0.0; LANES], [0.0; LANES]);
    for ((a, b), weights) in a.iter().zip(b).zip(weights) {
        for lane in 0..LANES {
            let weighted = f64::from(a[lane]) * f64::from(weights[lane]);
            sums[lane] += weighted;
            products[lane] += weighted * f64::from(b[lane]);
        }
    }
    [sums.iter().sum(), products.iter().sum()]
}
