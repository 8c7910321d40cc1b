//! Turns any model's draws at some rows into means, intervals and averages, a block at a time.
//!
//! | `output` | For each row, and each value that a draw has there |
//! |---|---|
//! | `draws` | The draws. |
//! | `means`, `log_means` | Their mean; or for logs, the log of the mean. |
//! | `describe` | The mean, the standard deviation and the quantiles at `probabilities`. |
//! | `predictive` | As `describe`, with the quantiles of a new response. |
//!
//! `average` instead gives the draws of a sum over the rows, for each value and group. The rows
//! have their `shares` in it, and `by` gives their groups, of which there are `groups`.
//!
//! With a `contrast`, the rows come in pairs, and the output is of each pair's contrast. With a
//! `reference` and the lengths of the `chains`, `describe` adds the share of the draws above it and
//! the mean's Monte Carlo error.

mod contrast;
mod request;
mod source;

use std::ops::Range;

use rayon::prelude::*;

pub use source::DrawSource;

use crate::family::Row;
use crate::stats::moments::{self, Moments};
use crate::stats::normal;
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, memory};
use contrast::{Contrast, read_reference};
use request::Request;

/// The blocks of an average that are held at once.
const WAVE: usize = 32;

enum Output<'a> {
    Draws,
    Means,
    LogMeans,
    /// Each probability with its normal score, and whether they are of a new response.
    Describe(Vec<(f64, f64)>, bool),
    Average {
        shares: &'a [f64],
        by: Option<Vec<usize>>,
        groups: usize,
    },
}

impl<'a> Output<'a> {
    fn read(request: &'a Value<'a>, rows: usize) -> Result<Self> {
        Ok(match request.text("output")? {
            "draws" => Self::Draws,
            "means" => Self::Means,
            "log_means" => Self::LogMeans,
            "average" => {
                let shares = request.by_row("shares", rows)?.ok_or(Error::Invalid("shares"))?;
                let by = request.optional("by", Value::positions)?;
                let groups = request.optional("groups", Value::count)?.unwrap_or(1);
                let known = |by: &Vec<usize>| by.len() == rows && by.iter().all(|&at| at < groups);
                Error::require(by.as_ref().is_none_or(known), "each row has a group")?;
                Self::Average { shares, by, groups }
            }
            output => {
                let wanted = request.optional("probabilities", Value::doubles)?.unwrap_or_default();
                let usable = wanted.iter().all(|p| (0.0..=1.0).contains(p));
                Error::require(usable, "probabilities are between 0 and 1")?;
                let scored = wanted.iter().map(|&p| (p, normal::quantile(p))).collect();
                Self::Describe(scored, output == "predictive")
            }
        })
    }
}

/// A question about a source's draws.
pub struct Summary<'a> {
    source: &'a dyn DrawSource,
    request: Request<'a>,
    output: Output<'a>,
    contrast: Option<Contrast>,
    /// With the lengths of the chains.
    reference: Option<(f64, &'a [i32])>,
}

impl<'a> Summary<'a> {
    /// Reads the `output`, and the quantity that it is of.
    pub fn read(request: &'a Value<'a>, source: &'a dyn DrawSource) -> Result<Self> {
        let contrast = Contrast::read(request, source.rows())?;
        let output = Output::read(request, source.rows() >> u8::from(contrast.is_some()))?;
        Ok(Self {
            source,
            request: Request::read(request, source.rows(), source.draw_count())?,
            output,
            contrast,
            reference: read_reference(request, source.draw_count())?,
        })
    }

    /// The rows of the source that make one row of the answer.
    fn span(&self) -> usize {
        1 + usize::from(self.contrast.is_some())
    }

    /// The shape of the answer: the numbers for one value, the values, and the rows or groups.
    pub fn shape(&self) -> [usize; 3] {
        let (draws, rows) = (self.source.draw_count(), self.source.rows() / self.span());
        let (numbers, rows) = match &self.output {
            Output::Draws => (draws, rows),
            Output::Means | Output::LogMeans => (1, rows),
            Output::Describe(probabilities, _) => {
                (2 + probabilities.len() + 2 * usize::from(self.reference.is_some()), rows)
            }
            Output::Average { groups, .. } => (draws, *groups),
        };
        [numbers, self.request.width(), rows]
    }

    /// The answer, as a new array.
    pub fn answer(&self, monitor: &Monitor) -> Result<Vec<f64>> {
        let mut out = memory::filled(0.0, self.shape().iter().product());
        self.write(&mut out, monitor).map(|()| out)
    }

    /// Fills `out` with the answer.
    pub fn write(&self, out: &mut [f64], monitor: &Monitor) -> Result<()> {
        let ([numbers, values, rows], block) =
            (self.shape(), self.source.block_rows() / self.span());
        let width = numbers * values;
        Error::require(width > 0 && out.len() == width * rows, "the answer has room")?;
        match &self.output {
            Output::Average { shares, by, .. } => self.average(shares, by.as_deref(), out, monitor),
            Output::Means if self.contrast.is_none() && self.request.is_first_predictor() => {
                self.source.means(out, monitor)?;
                let offsets = self.request.offset.unwrap_or_default();
                out.iter_mut().zip(offsets).for_each(|(mean, offset)| *mean += offset);
                Ok(())
            }
            _ => out.par_chunks_mut(block * width).enumerate().try_for_each(|(number, out)| {
                let (start, mut tail) = (number * block, Vec::new());
                self.each_row(start..start + out.len() / width, monitor, |number, row, draws| {
                    let out = out[(number - start) * width..][..width].chunks_exact_mut(numbers);
                    for (draws, out) in draws.chunks_exact_mut(row.draws).zip(out) {
                        self.condense(row, draws, &mut tail, out);
                    }
                })
            }),
        }
    }

    /// Writes the output for the `draws` of one value at `row`.
    fn condense(&self, row: Row<'_>, draws: &mut [f64], tail: &mut Vec<f64>, out: &mut [f64]) {
        match &self.output {
            Output::Draws | Output::Average { .. } => out.copy_from_slice(draws),
            Output::Means => out[0] = moments::mean(draws),
            Output::LogMeans => out[0] = moments::log_mean_exp(draws),
            Output::Describe(probabilities, predictive) => {
                let found = Moments::of(draws);
                (out[0], out[1]) = (found.mean, found.sd);
                if let (Some((reference, chains)), [.., above, error]) = (self.reference, &mut *out)
                {
                    let count = draws.iter().filter(|&&draw| draw > reference).count();
                    *above = count as f64 / draws.len() as f64;
                    *error = moments::monte_carlo_error(draws, chains);
                }
                for (quantile, &(p, score)) in out[2..].iter_mut().zip(probabilities) {
                    *quantile = if *predictive {
                        self.request.family.quantile(row, p, score)
                    } else {
                        moments::quantile(draws, found, p, score, tail)
                    };
                }
            }
        }
    }

    /// Adding the blocks in order makes the result the same on any number of threads.
    fn average(
        &self,
        shares: &[f64],
        by: Option<&[usize]>,
        out: &mut [f64],
        monitor: &Monitor,
    ) -> Result<()> {
        let (rows, block) = (shares.len(), self.source.block_rows() / self.span());
        let width = self.request.width() * self.source.draw_count();
        let add = |totals: &mut [f64], terms: &[f64], share: f64| {
            totals.iter_mut().zip(terms).for_each(|(total, term)| *total += share * term)
        };
        let block_totals = |start: usize| {
            let mut totals = std::collections::BTreeMap::new();
            self.each_row(start..rows.min(start + block), monitor, |number, _, draws| {
                let group = totals.entry(by.map_or(0, |by| by[number]));
                add(
                    group.or_insert_with(|| memory::filled(0.0, width)).as_mut_slice(),
                    draws,
                    shares[number],
                );
            })?;
            Ok(totals)
        };
        out.fill(0.0);
        for first in (0..rows).step_by(WAVE * block) {
            let starts = (first..rows.min(first + WAVE * block)).into_par_iter().step_by(block);
            for (group, totals) in
                starts.map(block_totals).collect::<Result<Vec<_>>>()?.iter().flatten()
            {
                add(&mut out[group * width..], totals, 1.0);
            }
        }
        Ok(())
    }

    /// Shows `visit` each row's number, its predictors, and its quantity as draws by values.
    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        mut visit: impl FnMut(usize, Row<'_>, &mut [f64]),
    ) -> Result<()> {
        let mut draws = memory::filled(0.0, self.request.width() * self.source.draw_count());
        let mut first = memory::filled(0.0, draws.len() * (self.span() - 1));
        let spanned = self.span() * rows.start..self.span() * rows.end;
        self.source.each_row(spanned, monitor, &mut |number, link| {
            let row = self.request.row(number, link);
            self.request.fill(number, row, &mut draws);
            match self.contrast {
                None => visit(number, row, &mut draws),
                Some(_) if number.is_multiple_of(2) => std::mem::swap(&mut first, &mut draws),
                Some(contrast) => {
                    contrast.take(&first, &mut draws);
                    visit(number / 2, row, &mut draws);
                }
            }
        })?;
        monitor.advance(rows.len());
        Ok(())
    }
}
