//! The prior on a tree's width, and its proposals.
//!
//! Widths lie on a ladder that halves from [`WIDEST`]. A rung's probability is that of an
//! exponential variable on the log scale: `width * exp(-width / mean)`, up to a constant.

use rand::RngExt;

use crate::{Error, Result, Rng};

const WIDEST: f32 = 3.2;
const RUNGS: usize = 11;

#[derive(Clone, Copy)]
pub(super) struct WidthPrior {
    pub mean: f64,
    pub flat: f64,
}

impl WidthPrior {
    fn ladder() -> impl Iterator<Item = f32> + Clone {
        (0..RUNGS).map(|rung| WIDEST / (1 << rung) as f32)
    }

    /// Fails unless `width` is on the ladder.
    pub fn check(width: f32) -> Result<()> {
        Error::require(Self::ladder().any(|rung| rung == width), "a width is on the ladder")
    }

    /// Where every tree starts.
    pub fn first(self) -> f32 {
        Self::ladder().find(|&width| f64::from(width) <= 1.01 * self.mean).unwrap_or(WIDEST)
    }

    fn weight(self, width: f32) -> f64 {
        f64::from(width).powf(self.flat) * (-f64::from(width) / self.mean).exp()
    }

    /// A width one or two rungs away with its prior ratio, unless that is off the ladder.
    pub fn propose(self, width: f32, rng: &mut Rng) -> Option<(f32, f64)> {
        let new = width * [0.25, 0.5, 0.5, 2.0, 2.0, 4.0][rng.random_range(0..6u32) as usize];
        Self::check(new).ok().map(|()| (new, self.weight(new) / self.weight(width)))
    }
}
