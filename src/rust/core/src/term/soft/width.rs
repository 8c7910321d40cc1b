//! The prior on the trees' widths, and their proposals.
//!
//! Widths lie on a ladder that halves from [`WIDEST`]. A rung's probability is proportional to
//! `ratio^2 * exp(-ratio)`, where `ratio` is its width over the forest's scale: a gamma density on the
//! log scale. The log of that scale is uniform over [`SCALES`], so a forest learns whether its
//! function is smooth or rough.

use std::ops::Range;

use rand::RngExt;

use crate::moves::accepts;
use crate::{Error, Result, Rng};

const WIDEST: f32 = 3.2;
const RUNGS: usize = 11;
const SCALES: Range<f64> = 0.05..3.2;
/// Where every tree starts, and the scale too.
pub(super) const FIRST_WIDTH: f32 = WIDEST / 8.0;

#[derive(Clone, Copy)]
pub(super) struct WidthPrior {
    pub scale: f64,
}

fn ladder() -> impl Iterator<Item = f32> {
    (0..RUNGS).map(|rung| WIDEST / (1 << rung) as f32)
}

fn is_rung(width: f32) -> bool {
    ladder().any(|rung| rung == width)
}

impl WidthPrior {
    /// The prior of an earlier chain, whose trees had `widths`.
    pub fn restore(scale: f64, widths: &[f32]) -> Result<Self> {
        let possible = SCALES.contains(&scale) && widths.iter().copied().all(is_rung);
        Error::require(possible, "the widths are on the ladder").map(|()| Self { scale })
    }

    fn weight(self, width: f32) -> f64 {
        f64::from(width).powi(2) * (-f64::from(width) / self.scale).exp()
    }

    /// A width one or two rungs away with its prior ratio, unless that is off the ladder.
    pub fn propose(self, width: f32, rng: &mut Rng) -> Option<(f32, f64)> {
        let new = width * [0.25, 0.5, 0.5, 2.0, 2.0, 4.0][rng.random_range(0..6u32) as usize];
        is_rung(new).then(|| (new, self.weight(new) / self.weight(width)))
    }

    /// A random-walk step on the log of the scale.
    pub fn update(&mut self, widths: &[f32], rng: &mut Rng) {
        let (count, total) =
            (widths.len() as f64, widths.iter().copied().map(f64::from).sum::<f64>());
        let log_density = |prior: Self| {
            -total / prior.scale
                - count * ladder().map(|width| prior.weight(width)).sum::<f64>().ln()
        };
        let new = Self { scale: self.scale * (rng.random_range(-4.0..4.0) / count.sqrt()).exp() };
        if SCALES.contains(&new.scale)
            && accepts((log_density(new) - log_density(*self)).exp(), rng)
        {
            *self = new;
        }
    }
}
