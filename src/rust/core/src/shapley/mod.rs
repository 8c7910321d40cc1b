//! Exact interventional Shapley values of a model's predictors.
//!
//! The values are linear in the model, and a model is a sum of [`crate::boxes`]. So each distinct
//! box is solved once, whichever draws hold it.
//!
//! | `output` | For each player in each predictor, and each row |
//! |---|---|
//! | `means` | The mean over the draws. |
//! | `draws` | The draws. |
//! | `describe` | The mean, and the quantiles at `probabilities`. |
//!
//! | `output` | For each player, averaged over the rows and the predictors |
//! |---|---|
//! | `sizes` | The absolute value of the mean. |
//! | `size_draws` | Each draw's value times the sign of the mean. They average to `sizes`. |

mod block;
mod game;
mod solutions;
mod terms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;

use crate::boxes::TILE_ROWS;
use crate::data::Index;
use crate::stats::moments::{self, Moments};
use crate::stats::normal;
use crate::stored::Predictions;
use crate::summary::DrawSource;
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, memory};
use block::{Block, Keep};
use game::Weighted;
use terms::Terms;

/// One block holds at most about this many totals, and the blocks that are held at once this many.
const BLOCK_VALUES: usize = 1 << 22;
const CHUNK_VALUES: usize = 1 << 24;

#[derive(Clone, Copy)]
enum Output<'a> {
    Means,
    Draws,
    Describe(&'a [f64]),
    Sizes,
    SizeDraws,
}

/// A question about the Shapley values at a source's leading rows.
pub struct Explanation<'a> {
    source: &'a Predictions<'a>,
    output: Output<'a>,
    rows: usize,
    background: Weighted<'a>,
    player_of: Vec<usize>,
    players: usize,
    /// The step of each predictor that is explained.
    steps: Vec<f64>,
}

impl<'a> Explanation<'a> {
    /// Reads the `output`; the player that each column of x and then z counts for, from `players`;
    /// the numbers of leading `predictors` and of leading rows that are `explained`; and the `shares`
    /// of the trailing rows that are the background. The same rows can be both, and for sizes must be.
    pub fn read(request: &'a Value<'a>, source: &'a Predictions<'a>) -> Result<Self> {
        let output = match request.text("output")? {
            "means" => Output::Means,
            "draws" => Output::Draws,
            "describe" => Output::Describe(request.doubles("probabilities")?),
            "sizes" => Output::Sizes,
            "size_draws" => Output::SizeDraws,
            _ => return Err(Error::Invalid("the output is a known one")),
        };
        let (rows, weights) = (request.count("explained")?, request.doubles("shares")?);
        let (player_of, all) = (request.positions("players")?, source.new.rows);
        let present = rows <= source.rows() && (1..=source.rows()).contains(&weights.len());
        Error::require(present, "there are rows to explain, and a background")?;
        let alike = rows == source.rows() && rows == weights.len();
        let by_row = !matches!(output, Output::Sizes | Output::SizeDraws);
        Error::require(by_row || alike, "sizes are of the background rows")?;
        let columns = all.x.columns() + all.z.columns();
        Error::require(player_of.len() == columns && columns > 0, "each column has a player")?;
        let scales = source.scales.get(..request.count("predictors")?).unwrap_or_default();
        Error::require(!scales.is_empty(), "the predictors exist")?;
        Ok(Self {
            source,
            output,
            rows,
            background: Weighted { start: source.rows() - weights.len(), weights, index: None },
            players: player_of.iter().max().map_or(0, |last| last + 1),
            player_of,
            steps: scales.iter().map(|scale| scale.step).collect(),
        })
    }

    fn slots(&self) -> usize {
        self.players * self.steps.len()
    }

    /// The shape of the answer: the numbers for one row or, for sizes, one player; and those.
    pub fn shape(&self) -> [usize; 2] {
        let draws = self.source.draw_count();
        match self.output {
            Output::Means => [self.slots(), self.rows],
            Output::Draws => [draws * self.slots(), self.rows],
            Output::Describe(wanted) => [(1 + wanted.len()) * self.slots(), self.rows],
            Output::Sizes => [1, self.players],
            Output::SizeDraws => [draws, self.players],
        }
    }

    /// The answer, as a new array.
    pub fn answer(&self, monitor: &Monitor) -> Result<Vec<f64>> {
        let mut out = memory::filled(0.0, self.shape().iter().product());
        self.write(&mut out, monitor).map(|()| out)
    }

    /// Fills `out` with the answer.
    pub fn write(&self, out: &mut [f64], monitor: &Monitor) -> Result<()> {
        let gather = |predictor| terms::gather(self.source, predictor, monitor);
        let boxes =
            (0..self.steps.len()).into_par_iter().map(gather).collect::<Result<Vec<_>>>()?;
        let players = (&self.player_of[..], self.players);
        let (Weighted { start, weights, .. }, new) = (self.background, self.source.new);
        let x = new.rows.x.slice(start..start + weights.len());
        let equal = weights.iter().all(|&weight| weight == weights[0]);
        let index =
            equal.then(|| Index::new(x, self.source.grid, new.kernels, monitor)).transpose()?;
        let background = Weighted { start, weights, index: index.as_ref() };
        let terms = &Terms::new(self.source, &boxes, players, background, monitor)?;
        match self.output {
            Output::Means | Output::Draws | Output::Describe(_) => self.by_row(terms, out, monitor),
            Output::Sizes | Output::SizeDraws => self.sizes(terms, out, monitor),
        }
    }

    /// Shows `visit` the finished blocks a chunk at a time, with their `draws` or else their means.
    /// A block counts as `spare` more totals.
    fn each_chunk(
        &self,
        terms: &Terms<'_>,
        (draws, spare): (bool, usize),
        monitor: &Monitor,
        mut visit: impl FnMut(Vec<Block>) -> Result<()>,
    ) -> Result<()> {
        let per_row = self.slots() * if draws { self.source.draw_count() } else { 1 };
        let size = if draws { (BLOCK_VALUES / per_row).clamp(1, TILE_ROWS) } else { TILE_ROWS };
        let count = (CHUNK_VALUES / (size * per_row + spare)).max(rayon::current_num_threads());
        for first in (0..self.rows).step_by(count * size) {
            let block = |start: usize| {
                let keep = if draws { Keep::Draws } else { Keep::Means };
                self.block(start..self.rows.min(start + size), keep)
            };
            let starts = (first..self.rows.min(first + count * size)).into_par_iter().step_by(size);
            let mut blocks: Vec<Block> = starts.map(block).collect();
            terms.add(&mut blocks, monitor)?;
            blocks.par_iter_mut().for_each(|block| {
                block.scale(&self.steps);
                block.center(self.steps.len());
            });
            visit(blocks)?;
        }
        Ok(())
    }

    fn block(&self, rows: Range<usize>, keep: Keep) -> Block {
        Block::new(rows, keep, self.slots(), self.source.draw_count())
    }

    fn by_row(&self, terms: &Terms<'_>, out: &mut [f64], monitor: &Monitor) -> Result<()> {
        let width = self.shape()[0];
        self.each_chunk(terms, (!matches!(self.output, Output::Means), 0), monitor, |blocks| {
            let Range { start, end } = blocks[0].rows;
            let parts = out[start * width..].par_chunks_mut((end - start) * width).zip(blocks);
            parts.try_for_each(|(out, block)| monitor.check().map(|()| self.condense(&block, out)))
        })
    }

    /// Writes the output at the rows of `block`.
    fn condense(&self, block: &Block, out: &mut [f64]) {
        let (rows, width) = (block.rows.len(), self.shape()[0]);
        let (numbers, mut draws, mut tail) = (width / self.slots(), Vec::new(), Vec::new());
        for (slot, row) in (0..self.slots()).flat_map(|slot| (0..rows).map(move |row| (slot, row)))
        {
            let out = &mut out[row * width + slot * numbers..][..numbers];
            draws.clear();
            memory::extend(&mut draws, block.slot(slot)[row..].iter().step_by(rows).copied());
            let Output::Describe(probabilities) = self.output else {
                out.copy_from_slice(&draws);
                continue;
            };
            let found = Moments::of(&draws);
            out[0] = found.mean;
            for (quantile, &p) in out[1..].iter_mut().zip(probabilities) {
                *quantile = moments::quantile(&mut draws, found, p, normal::quantile(p), &mut tail);
            }
        }
    }

    fn sizes(&self, terms: &Terms<'_>, out: &mut [f64], monitor: &Monitor) -> Result<()> {
        let (numbers, each) = (self.shape()[0], 1.0 / self.steps.len() as f64);
        let by_draw = matches!(self.output, Output::SizeDraws);
        out.fill(0.0);
        self.each_chunk(terms, (false, self.slots() * numbers), monitor, |mut blocks| {
            if by_draw {
                blocks = blocks.par_iter().map(|means| self.with_signs(means)).collect();
                terms.add(&mut blocks, monitor)?;
                blocks.iter_mut().for_each(|block| block.scale(&self.steps));
            }
            for (block, slot) in blocks.iter().flat_map(|b| (0..self.slots()).map(move |s| (b, s)))
            {
                let (out, totals) = (&mut out[slot % self.players * numbers..], block.slot(slot));
                if by_draw {
                    out.iter_mut().zip(totals).for_each(|(out, total)| *out += each * total);
                } else {
                    let rows = totals.iter().zip(&self.background.weights[block.rows.start..]);
                    out[0] += each * rows.map(|(mean, weight)| mean.abs() * weight).sum::<f64>();
                }
            }
            Ok(())
        })
    }

    /// A block that averages each draw with the signs of these `means`. Centring the signs gives the
    /// same total over the predictors as centring the values.
    fn with_signs(&self, means: &Block) -> Block {
        let signs = |slot: usize| {
            let (own, weights) = (means.slot(slot), &self.background.weights[means.rows.start..]);
            std::array::from_fn(|row| own.get(row).map_or(0.0, |mean| weights[row].copysign(*mean)))
        };
        let mut signs = memory::collect((0..self.slots()).map(signs));
        block::center(signs.as_flattened_mut(), self.steps.len());
        self.block(means.rows.clone(), Keep::Sums(signs))
    }
}
