//! Turns a line of rows for each draw into a line of draws for each row.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::{Kernels, LANES, Line};

/// Sixteen lines.
pub type Tile = [Line; LANES];

impl Kernels {
    /// Takes every `stride`th of `lines`, and writes each sixteen of those to a tile with lines and
    /// lanes exchanged. Where they run out, it writes zeros.
    pub fn transpose(self, lines: &[Line], stride: usize, tiles: &mut [Tile]) {
        dispatch!(self.0, simd => for (number, tile) in tiles.iter_mut().enumerate() {
            let mut vectors = [f32x16::splat(simd, 0.0); LANES];
            for (at, vector) in vectors.iter_mut().enumerate() {
                let line = lines.get((number * LANES + at) * stride).unwrap_or(&[0.0; LANES]);
                *vector = f32x16::load_array_ref(simd, line);
            }
            // Each shuffle turns the eight bits of a number's line and lane by one place.
            let vectors = shuffle(shuffle(shuffle(shuffle(vectors))));
            for at in 0..LANES {
                vectors[at].store_array(&mut tile[at]);
            }
        });
    }
}

#[inline(always)]
fn shuffle<S: Simd>(vectors: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    let mut shuffled = vectors;
    for at in 0..LANES / 2 {
        (shuffled[2 * at], shuffled[2 * at + 1]) = vectors[at].interleave(vectors[at + LANES / 2]);
    }
    shuffled
}

/// Sets `values` to what `convert` makes of the numbers that were in one `lane` before the transpose.
#[inline(always)]
pub fn write_lane(values: &mut [f64], tiles: &[Tile], lane: usize, convert: impl Fn(f32) -> f64) {
    let (lines, rest) = values.as_chunks_mut::<LANES>();
    for (values, tile) in lines.iter_mut().zip(tiles) {
        for at in 0..LANES {
            values[at] = convert(tile[lane][at]);
        }
    }
    if let Some(tile) = tiles.get(lines.len()) {
        rest.iter_mut().zip(tile[lane]).for_each(|(value, number)| *value = convert(number));
    }
}
