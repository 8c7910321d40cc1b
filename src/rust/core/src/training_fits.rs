//! Writes the draws at the training rows into the caller's array, while the chains run.

use crate::chain::Chain;
use crate::kernels::{Kernels, LANES, Line, Tile, write_lane};
use crate::model::Model;
use crate::working::Scale;
use crate::{Error, Result, memory};

/// The most draws that are written at a time. A longer stretch of a row waits less for memory.
const BATCH: usize = 128;
/// A batch is of fewer draws, down to a quarter, if it would hold more lines than this.
const MOST_LINES: usize = 1 << 17;

/// Where the draws at the training rows go.
pub struct TrainingFits<'a> {
    /// A draws by rows by predictors array, with the chains' draws one after another.
    pub array: &'a mut [f64],
    /// How many predictors it holds. Several are those of classes, and are given less their mean.
    pub predictors: usize,
    /// A known addition for each row.
    pub offset: Option<&'a [f64]>,
}

impl TrainingFits<'_> {
    /// A writer for each chain, given their numbers of `draws`.
    pub(crate) fn writers<'a>(
        &'a mut self,
        model: &'a Model<'_>,
        draws: &[usize],
    ) -> Result<Vec<FitWriter<'a>>> {
        let (total, offset) = (draws.iter().sum::<usize>(), self.offset);
        let has_room = total > 0 && self.array.len() == total * model.rows * self.predictors;
        Error::require(has_room, "the fits have room for each draw")?;
        Error::require(
            offset.is_none_or(|offset| offset.len() == model.rows),
            "each row has one offset",
        )?;
        let scales =
            model.scales.get(..self.predictors).ok_or(Error::Invalid("the predictors exist"))?;
        let mut rest: Vec<&mut [f64]> = memory::collect(self.array.chunks_mut(total));
        let writer = |&draws: &usize| {
            let part =
                |row: &mut &'a mut [f64]| row.split_off_mut(..draws).expect("the draws add up");
            let remaining = memory::collect(rest.iter_mut().map(part));
            FitWriter {
                remaining,
                batch: Vec::new(),
                waiting: 0,
                offset,
                scales,
                kernels: model.kernels,
            }
        };
        Ok(draws.iter().map(writer).collect())
    }

    /// Takes from several predictors their mean, which the data say nothing about.
    pub(crate) fn centre(self) {
        let length = self.array.len() / self.predictors;
        for first in (0..length).step_by(BATCH).filter(|_| self.predictors > 1) {
            let mut sums = [0.0; BATCH];
            for values in self.array.chunks(length) {
                sums.iter_mut().zip(&values[first..]).for_each(|(sum, value)| *sum += value);
            }
            let means = sums.map(|sum| sum / self.predictors as f64);
            for values in self.array.chunks_mut(length) {
                values[first..].iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
            }
        }
    }
}

/// Writes one chain's part of [`TrainingFits`].
pub(crate) struct FitWriter<'a> {
    /// For each row of each predictor, the draws still to be written.
    remaining: Vec<&'a mut [f64]>,
    /// Room for some draws, one after another. Each predictor fills whole lines.
    batch: Vec<Line>,
    /// The draws that it holds.
    waiting: usize,
    offset: Option<&'a [f64]>,
    scales: &'a [Scale],
    kernels: Kernels,
}

impl FitWriter<'_> {
    /// Takes the chain's current draw.
    pub fn add(&mut self, chain: &Chain) {
        let predictors = self.scales.len();
        let lines = (self.remaining.len() / predictors).div_ceil(LANES);
        let room = (MOST_LINES / (predictors * lines) / LANES * LANES).clamp(BATCH / 4, BATCH);
        let count = room.min(self.remaining[0].len());
        if self.batch.is_empty() {
            self.batch = memory::filled([0.0; LANES], count * predictors * lines);
        }
        for predictor in 0..predictors {
            let room = &mut self.batch[(self.waiting * predictors + predictor) * lines..];
            let rows = room.as_flattened_mut().iter_mut().zip(chain.fit(predictor));
            self.kernels.vectorize(|| rows.for_each(|(kept, fit)| *kept = fit));
        }
        self.waiting = (self.waiting + 1) % count;
        if self.waiting == 0 {
            for predictor in 0..predictors {
                self.kernels.vectorize(
                    #[inline(always)]
                    || self.write(predictor, count),
                );
            }
        }
    }

    /// Turns a few rows around at a time, so that the writes to all of them can wait for memory together.
    #[inline(always)]
    fn write(&mut self, predictor: usize, count: usize) {
        let (rows, scale) = (self.remaining.len() / self.scales.len(), self.scales[predictor]);
        let (lines, mut tiles) = (rows.div_ceil(LANES), [Tile::default(); BATCH / LANES]);
        let tiles = &mut tiles[..count.div_ceil(LANES)];
        let parts = self.remaining[predictor * rows..][..rows].chunks_mut(LANES);
        for (line, remaining) in parts.enumerate() {
            let batch = &self.batch[predictor * lines + line..];
            self.kernels.transpose(batch, self.scales.len() * lines, tiles);
            for (lane, remaining) in remaining.iter_mut().enumerate() {
                let offset = self.offset.map_or(0.0, |offset| offset[line * LANES + lane]);
                let values =
                    remaining.split_off_mut(..count).expect("all rows are at the same draw");
                write_lane(values, tiles, lane, |fit| scale.apply(fit.into()) + offset);
            }
        }
    }
}
