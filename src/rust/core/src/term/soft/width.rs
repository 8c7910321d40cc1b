//! The prior on the trees' widths, and their proposals.
//!
//! Widths lie on a ladder that halves from [`WIDEST`]. A rung's probability is proportional to
//! `(width * exp(-width / mode))^shape`: a gamma density on the log scale. The logs of the mode and the
//! shape are uniform over [`RANGES`]. So a forest learns whether its function is smooth, rough, or
//! some of each.

use std::f64::consts::LN_2;
use std::ops::Range;

use rand::RngExt;

use crate::stats::accepts;
use crate::{Error, Result, Rng};

const WIDEST: f32 = 3.2;
const RUNGS: usize = 11;
/// Of the mode and of the shape.
const RANGES: [Range<f64>; 2] = [0.1..6.4, 1.0..8.0];
/// The longest steps in their logs, in a forest of one tree.
const STEPS: [f64; 2] = [2.0, 3.0];
/// The trees start at these widths in turn. Narrow ones are slow to find a smooth function, and wide
/// ones a rough function.
pub(super) const FIRST_WIDTHS: [f32; 2] = [WIDEST / 4.0, WIDEST / 8.0];

/// The mode and the shape.
#[derive(Clone, Copy)]
pub(super) struct WidthPrior(pub [f64; 2]);

fn ladder() -> impl Iterator<Item = f32> {
    (0..RUNGS).map(|rung| WIDEST / (1 << rung) as f32)
}

/// The log of a rung, up to a constant: rungs differ only in their exponents.
fn log_width(width: f32) -> f64 {
    f64::from(((width / WIDEST).to_bits() >> 23) as i32 - 127) * LN_2
}

fn is_rung(width: f32) -> bool {
    ladder().any(|rung| rung == width)
}

impl WidthPrior {
    pub const START: Self = Self([1.2, 3.0]);

    /// This prior, if an earlier chain whose trees had `widths` could have ended with it.
    pub fn checked(self, widths: &[f32]) -> Result<Self> {
        let possible = self.is_possible() && widths.iter().copied().all(is_rung);
        Error::require(possible, "the widths are on the ladder").map(|()| self)
    }

    fn is_possible(self) -> bool {
        RANGES.iter().zip(self.0).all(|(range, number)| range.contains(&number))
    }

    /// The log of the weight of some widths, from their sum and that of their logs.
    fn log_weight(self, total: f64, logs: f64) -> f64 {
        self.0[1] * (logs - total / self.0[0])
    }

    /// A width one or two rungs away with its prior ratio, unless that is off the ladder.
    pub fn propose(self, width: f32, rng: &mut Rng) -> Option<(f32, f64)> {
        let rungs = [-2, -1, -1, 1, 1, 2][rng.random_range(0..6u32) as usize];
        let new = width * (1 << (rungs + 2)) as f32 / 4.0;
        let log_ratio = self.log_weight((new - width).into(), f64::from(rungs) * LN_2);
        is_rung(new).then(|| (new, log_ratio.exp()))
    }

    /// A random-walk step on the logs of both numbers.
    pub fn update(&mut self, widths: &[f32], rng: &mut Rng) {
        let total = widths.iter().map(|&width| f64::from(width)).sum();
        let (logs, count) = (widths.iter().copied().map(log_width).sum(), widths.len() as f64);
        let log_density = |prior: Self| {
            let weights =
                ladder().map(|width| prior.log_weight(width.into(), log_width(width)).exp());
            prior.log_weight(total, logs) - count * weights.sum::<f64>().ln()
        };
        let step = |at: usize| (STEPS[at] * rng.random_range(-1.0..1.0) / count.sqrt()).exp();
        let factors = [0, 1].map(step);
        let new = Self([0, 1].map(|at| self.0[at] * factors[at]));
        if new.is_possible() && accepts((log_density(new) - log_density(*self)).exp(), rng) {
            *self = new;
        }
    }
}

/// The standard deviation of a tree's leaves, as a multiple of the forest's. A wide gate changes
/// little over most rows, and needs larger leaves to do as much.
pub(super) fn leaf_spread(width: f32) -> f64 {
    f64::from((width / (WIDEST / 8.0)).max(1.0))
}
