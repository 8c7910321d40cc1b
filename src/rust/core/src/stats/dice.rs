//! Several uniform choices from one random number.

use rand::Rng as _;

use crate::Rng;

/// A uniform fraction of 64 bits. Each choice takes its leading digit, in the base of the number of
/// options. The chances are off by the product of those numbers over 2^64 at most.
pub struct Dice(u64);

impl Dice {
    /// A new fraction.
    #[inline(always)]
    pub fn new(rng: &mut Rng) -> Self {
        Self(rng.next_u64())
    }

    /// What is left, between 0 and 1.
    #[inline(always)]
    pub fn fraction(self) -> f64 {
        (self.0 >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    /// A number below `count`.
    #[inline(always)]
    pub fn pick(&mut self, count: usize) -> usize {
        let product = u128::from(self.0) * count as u128;
        self.0 = product as u64;
        (product >> 64) as usize
    }
}
