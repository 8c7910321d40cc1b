//! Turns any model's draws at new rows into means, intervals and averages, a block at a time.

mod quantile;

use std::ops::Range;

use rayon::prelude::*;

use crate::model::normal;
use crate::workers::Monitor;
use crate::{Error, Result};
use quantile::{Mixture, Moments};

/// Posterior draws of f(x) at some rows, on the link scale.
pub trait DrawSource: Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The number of draws.
    fn draw_count(&self) -> usize;

    /// The most rows to ask for at once.
    fn block_rows(&self) -> usize;

    /// Shows `visit` each of `rows` with its draws, which it may overwrite.
    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        visit: &mut dyn FnMut(usize, &mut [f64]),
    ) -> Result<()>;

    /// Writes each row's mean, if the source has a quicker way to it than through the draws.
    fn shortcut_means(&self, means: &mut [f64], monitor: &Monitor) -> Option<Result<()>>;
}

/// The error about f(x) in new observations.
#[derive(Clone, Copy)]
pub struct Noise<'a> {
    /// Each draw's sigma.
    pub sigma: &'a [f64],
    /// Each row's precision.
    pub weights: &'a [f64],
}

/// A source's draws, moved by an offset and then through the inverse link.
#[derive(Clone, Copy)]
pub struct Summary<'a> {
    /// The draws.
    pub source: &'a dyn DrawSource,
    /// A known addition for each row.
    pub offset: Option<&'a [f64]>,
    /// Whether to give probabilities.
    pub probit: bool,
}

impl Summary<'_> {
    /// Fills `out`, a draws by rows matrix.
    pub fn draws(&self, out: &mut [f64], monitor: &Monitor) -> Result<()> {
        self.map_rows(self.source.draw_count(), out, monitor, |_, draws, _, out| {
            out.copy_from_slice(draws)
        })
    }

    /// Fills `out` with each row's mean.
    pub fn means(&self, out: &mut [f64], monitor: &Monitor) -> Result<()> {
        self.check(1, out)?;
        if let Some(result) =
            (!self.probit).then(|| self.source.shortcut_means(out, monitor)).flatten()
        {
            out.iter_mut()
                .zip(self.offset.unwrap_or(&[]))
                .for_each(|(mean, offset)| *mean += offset);
            return result;
        }
        self.map_rows(1, out, monitor, |_, draws, _, out| out[0] = quantile::mean(draws))
    }

    /// Fills `out`, row after row, with the mean, the standard deviation and the quantiles at
    /// `probabilities`. With `noise`, the quantiles are those of a new observation.
    pub fn describe(
        &self,
        probabilities: &[f64],
        noise: Option<Noise<'_>>,
        out: &mut [f64],
        monitor: &Monitor,
    ) -> Result<()> {
        Error::require(
            probabilities.iter().all(|p| (0.0..=1.0).contains(p)),
            "probabilities are between 0 and 1",
        )?;
        let mixture = noise.map(|noise| self.mixture(noise)).transpose()?;
        let scores: Vec<f64> = probabilities.iter().map(|&p| normal::quantile(p)).collect();
        self.map_rows(2 + probabilities.len(), out, monitor, |row, draws, scratch, out| {
            let moments = Moments::of(draws);
            (out[0], out[1]) = (moments.mean, moments.sd);
            for ((quantile, &p), &score) in out[2..].iter_mut().zip(probabilities).zip(&scores) {
                *quantile = match &mixture {
                    Some(mixture) => mixture.quantile(row, draws, moments, p, score),
                    None => quantile::of_draws(draws, moments, p, score, scratch),
                };
            }
        })
    }

    /// Fills `out`, row after row, with the mean and the predictive probability of a value below `y`.
    pub fn assess(
        &self,
        y: &[f64],
        noise: Noise<'_>,
        out: &mut [f64],
        monitor: &Monitor,
    ) -> Result<()> {
        Error::require(y.len() == self.source.rows(), "each row has one response")?;
        let mixture = self.mixture(noise)?;
        self.map_rows(2, out, monitor, |row, draws, _, out| {
            (out[0], out[1]) = (quantile::mean(draws), mixture.at(row, draws, y[row]).0);
        })
    }

    /// Each draw's average over the rows.
    pub fn average(&self, monitor: &Monitor) -> Result<Vec<f64>> {
        let (rows, block) = (self.source.rows(), self.source.block_rows());
        self.check(0, &[])?;
        let add = |totals: &mut [f64], terms: &[f64]| {
            totals.iter_mut().zip(terms).for_each(|(total, term)| *total += term)
        };
        let block_totals = |start: usize| {
            let mut totals = vec![0.0; self.source.draw_count()];
            self.each_row(start..rows.min(start + block), monitor, |_, draws| {
                add(&mut totals, draws)
            })?;
            Ok(totals)
        };
        // Adding the blocks in order makes the result the same on any number of threads.
        let blocks: Vec<Vec<f64>> =
            (0..rows).into_par_iter().step_by(block).map(block_totals).collect::<Result<_>>()?;
        let mut totals = vec![0.0; self.source.draw_count()];
        blocks.iter().for_each(|block| add(&mut totals, block));
        Ok(totals.into_iter().map(|total| total / rows as f64).collect())
    }

    fn mixture<'n>(&self, noise: Noise<'n>) -> Result<Mixture<'n>> {
        let fits = noise.sigma.len() == self.source.draw_count()
            && noise.weights.len() == self.source.rows();
        Error::require(fits, "each draw has a sigma and each row a weight")?;
        Ok(Mixture::new(noise))
    }

    fn check(&self, width: usize, out: &[f64]) -> Result<()> {
        let rows = self.source.rows();
        Error::require(
            self.offset.is_none_or(|offset| offset.len() == rows),
            "each row has one offset",
        )?;
        Error::require(out.len() == width * rows, "the result has room for each row")
    }

    /// Lets `fill` write `width` numbers for each row, given its draws and some scratch space.
    fn map_rows(
        &self,
        width: usize,
        out: &mut [f64],
        monitor: &Monitor,
        fill: impl Fn(usize, &mut [f64], &mut Vec<f64>, &mut [f64]) + Sync,
    ) -> Result<()> {
        self.check(width, out)?;
        let block = self.source.block_rows();
        out.par_chunks_mut(block * width).enumerate().try_for_each(|(number, out)| {
            let (start, mut scratch) = (number * block, Vec::new());
            self.each_row(start..start + out.len() / width, monitor, |row, draws| {
                fill(row, draws, &mut scratch, &mut out[(row - start) * width..][..width]);
            })
        })
    }

    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        mut visit: impl FnMut(usize, &mut [f64]),
    ) -> Result<()> {
        self.source.each_row(rows.clone(), monitor, &mut |row, draws| {
            if let Some(offset) = self.offset {
                draws.iter_mut().for_each(|draw| *draw += offset[row]);
            }
            if self.probit {
                normal::to_probabilities(draws);
            }
            visit(row, draws);
        })?;
        monitor.advance(rows.len());
        Ok(())
    }
}
