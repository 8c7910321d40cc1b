//! Standard normal draws in single precision, made a batch at a time.

use rand::Rng as _;

use crate::Rng;
use crate::kernels::Kernels;

const PAIRS: usize = 128;

/// The rest of a batch.
#[derive(Clone)]
pub struct Normals {
    batch: [[f32; PAIRS]; 2],
    used: usize,
    pub(super) kernels: Kernels,
}

impl Normals {
    /// With none drawn yet.
    pub fn new(kernels: Kernels) -> Self {
        Self { batch: [[0.0; PAIRS]; 2], used: 2 * PAIRS, kernels }
    }

    /// One draw.
    #[inline(always)]
    pub fn draw(&mut self, rng: &mut Rng) -> f64 {
        if self.used >= 2 * PAIRS {
            self.refill(rng);
        }
        self.used += 1;
        self.batch.as_flattened()[(self.used - 1) % (2 * PAIRS)].into()
    }

    /// As many draws as `values` has room for.
    pub fn fill(&mut self, mut values: &mut [f32], rng: &mut Rng) {
        while !values.is_empty() {
            if self.used >= 2 * PAIRS {
                self.refill(rng);
            }
            let rest = &self.batch.as_flattened()[self.used..];
            let count = rest.len().min(values.len());
            values[..count].copy_from_slice(&rest[..count]);
            (values, self.used) = (&mut values[count..], self.used + count);
        }
    }

    #[cold]
    fn refill(&mut self, rng: &mut Rng) {
        let mut bits = [[0; PAIRS]; 2];
        for pair in bits.as_flattened_mut().as_chunks_mut().0 {
            let word = rng.next_u64();
            *pair = [word as u32, (word >> 32) as u32];
        }
        self.kernels.normals(&bits, &mut self.batch);
        self.used = 0;
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::stats::{is_uniform, normal};

    /// The two halves of a batch are the two sides of each pair. If they are independent, their
    /// sum is normal too.
    #[test]
    fn draws_are_normal_and_pairs_independent() {
        let (rng, mut normals) = (&mut Rng::seed_from_u64(1), Normals::new(Kernels::best()));
        let draws: Vec<f64> = Vec::from_fn(4000 * PAIRS, |_| normals.draw(rng));
        assert!(is_uniform(draws.iter().map(|&draw| normal::cdf(draw)).collect()));
        let pairs = draws.chunks(2 * PAIRS).flat_map(|batch| batch.iter().zip(&batch[PAIRS..]));
        assert!(is_uniform(pairs.map(|(a, b)| normal::cdf(0.6 * a + 0.8 * b)).collect()));
    }
}
