//! What ordered and unordered classes share: a response that counts from 1, and weights that count rows.

use super::Point;
use crate::value::Value;
use crate::{Error, Result, memory};

/// The responses.
pub(super) struct Classes<'a> {
    /// Each row's class, counting from 0.
    pub codes: Vec<usize>,
    pub weights: Option<&'a [f64]>,
}

impl<'a> Classes<'a> {
    /// Reads `y` and any `weights`, for `count` classes.
    pub fn read(family: &'a Value<'_>, count: usize) -> Result<Self> {
        let y = family.doubles("y")?;
        Error::require(y.iter().all(|&y| is_class(y, count)), "each response is a class")?;
        let weights = family.by_row("weights", y.len())?;
        let usable = weights.is_none_or(|all| all.iter().all(|w| (0.0..1e16).contains(w)));
        Error::require(usable, "the weights are counts")?;
        Ok(Self { codes: memory::collect(y.iter().map(|&y| y as usize - 1)), weights })
    }
}

fn is_class(y: f64, count: usize) -> bool {
    (1.0..=count as f64).contains(&y) && y.fract() == 0.0
}

/// The log probability of the response `y`, as often as the row counts. `log_chance` takes its code.
pub(super) fn log_density(
    point: Point<'_>,
    y: f64,
    count: usize,
    log_chance: impl Fn(usize) -> f64,
) -> f64 {
    if is_class(y, count) { point.weight * log_chance(y as usize - 1) } else { f64::NEG_INFINITY }
}
