//! Compares rows in pairs, draw by draw, so that no draws need leave the core.

use crate::value::Value;
use crate::{Error, Result};

/// How each second row is compared with the one before it.
#[derive(Clone, Copy)]
pub(super) enum Contrast {
    Difference,
    Ratio,
    /// The ratio of the odds of two probabilities.
    Odds,
}

impl Contrast {
    /// Reads `contrast`, if it is there.
    pub fn read(request: &Value<'_>, rows: usize) -> Result<Option<Self>> {
        let Some(name) = request.optional("contrast", Value::text)? else { return Ok(None) };
        Error::require(rows.is_multiple_of(2), "the rows of a contrast come in pairs")?;
        match name {
            "difference" => Ok(Some(Self::Difference)),
            "ratio" => Ok(Some(Self::Ratio)),
            "odds" => Ok(Some(Self::Odds)),
            _ => Err(Error::Invalid("the contrast is a known one")),
        }
    }

    /// Replaces the draws `to` by their contrasts with `from`.
    pub fn take(self, from: &[f64], to: &mut [f64]) {
        let pairs = to.iter_mut().zip(from);
        match self {
            Self::Difference => pairs.for_each(|(to, from)| *to -= from),
            Self::Ratio => pairs.for_each(|(to, from)| *to /= from),
            Self::Odds => pairs.for_each(|(to, from)| *to *= (1.0 - from) / (from * (1.0 - *to))),
        }
    }
}

/// The `reference` that draws are compared with, if there is one, and the lengths of the `chains`.
pub(super) fn read_reference<'a>(
    request: &'a Value<'_>,
    draws: usize,
) -> Result<Option<(f64, &'a [i32])>> {
    let Some(reference) = request.optional("reference", Value::number)? else { return Ok(None) };
    let chains = request.integers("chains")?;
    let whole = chains.iter().all(|&length| length > 0)
        && chains.iter().map(|&length| length as usize).sum::<usize>() == draws;
    Error::require(whole, "each draw has a chain").map(|()| Some((reference, chains)))
}
