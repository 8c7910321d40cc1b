//! The chance that a node splits: `base * (1 + depth)^-power`.
//!
//! Either number can be learned, under a uniform prior over [`RANGES`]. A forest then finds its own
//! size. Any condition on the trees applies to them and these numbers jointly, so it adds no factor.

use std::ops::Range;

use rand::RngExt;

use crate::stats::accepts;
use crate::value::Value;
use crate::{Error, Result, Rng};

/// Of the base and of the power.
pub const RANGES: [Range<f64>; 2] = [0.2..0.95, 0.7..3.0];
/// Where they start,
const STARTS: [f64; 2] = [0.9, 2.0];
/// and their longest steps in a forest of one tree.
const STEPS: [f64; 2] = [0.6, 2.0];
/// Chances are tabulated for depths below this.
const TABLE_DEPTH: usize = 12;

/// The base and power of one chain.
#[derive(Clone)]
pub struct DepthPrior {
    numbers: [f64; 2],
    learned: [bool; 2],
    chances: [f64; TABLE_DEPTH],
    growth: [f64; TABLE_DEPTH],
}

impl DepthPrior {
    /// Reads `base` and `power`, unless they are to be learned.
    pub(super) fn read(term: &Value<'_>) -> Result<Self> {
        let given = [term.optional("base", Value::number)?, term.optional("power", Value::number)?];
        let numbers = [0, 1].map(|at| given[at].unwrap_or(STARTS[at]));
        Self::new(numbers, given.map(|number| number.is_none()))
    }

    fn new(numbers @ [base, power]: [f64; 2], learned: [bool; 2]) -> Result<Self> {
        Error::require(0.0 < base && base < 1.0, "base is between 0 and 1")?;
        Error::require(power >= 0.0, "power is not negative")?;
        let chances = std::array::from_fn(|depth| chance(numbers, depth));
        let growth = std::array::from_fn(|depth| growth(numbers, depth));
        Ok(Self { numbers, learned, chances, growth })
    }

    /// Whether there is anything to learn.
    pub(super) fn is_learned(&self) -> bool {
        self.learned.contains(&true)
    }

    /// Both numbers if either is learned, and otherwise nothing.
    pub(super) fn save(&self) -> &[f64] {
        if self.is_learned() { &self.numbers } else { &[] }
    }

    /// Takes what [`Self::save`] gave off the end of `saved`.
    pub(super) fn restore(&mut self, saved: &mut &[f64]) -> Result<()> {
        if self.is_learned() {
            let numbers;
            (*saved, numbers) = saved.split_last_chunk().ok_or(Error::Damaged)?;
            *self = Self::new(*numbers, self.learned)?;
        }
        Ok(())
    }

    /// The chance that a node splits, if it has a rule available.
    #[inline(always)]
    pub(super) fn splits(&self, depth: usize) -> f64 {
        self.chances.get(depth).copied().unwrap_or_else(|| chance(self.numbers, depth))
    }

    /// The prior of a split with two leaves over that of a leaf, if all three have a rule available.
    #[inline(always)]
    pub(super) fn growth_odds(&self, depth: usize) -> f64 {
        self.growth.get(depth).copied().unwrap_or_else(|| growth(self.numbers, depth))
    }

    /// A random-walk step, given the `counts` at each depth of splits, and of leaves that could be.
    pub(super) fn update(&mut self, counts: &[[f64; 2]], trees: usize, rng: &mut Rng) {
        let mut new = self.numbers;
        for at in (0..2).filter(|&at| self.learned[at]) {
            new[at] += STEPS[at] * rng.random_range(-1.0..1.0) / (trees as f64).sqrt();
            if !RANGES[at].contains(&new[at]) {
                return;
            }
        }
        let log_ratio = counts.iter().enumerate().map(|(depth, [splits, stops])| {
            let (new, old) = (chance(new, depth), self.splits(depth));
            splits * (new / old).ln() + stops * ((1.0 - new) / (1.0 - old)).ln()
        });
        // Under a huge power, both chances at a depth can be zero.
        if accepts(log_ratio.filter(|term| !term.is_nan()).sum::<f64>().exp(), rng) {
            *self = Self::new(new, self.learned).expect("both are within their ranges");
        }
    }
}

#[cold]
fn chance([base, power]: [f64; 2], depth: usize) -> f64 {
    base * (1.0 + depth as f64).powf(-power)
}

#[cold]
fn growth(numbers: [f64; 2], depth: usize) -> f64 {
    let splits = chance(numbers, depth);
    splits * (1.0 - chance(numbers, depth + 1)).powi(2) / (1.0 - splits)
}
