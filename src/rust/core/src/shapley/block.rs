//! Adds up the boxes' values at a few rows. A slot is one player in one predictor.

use std::ops::Range;

use super::solutions::add_lanes;
use crate::boxes::{Amount, TILE_ROWS, Tile, each_row};
use crate::memory;

/// What is kept for each slot.
pub enum Keep {
    /// Each row's mean over the draws.
    Means,
    /// Each row's value in each draw, draw after draw.
    Draws,
    /// Each draw's sum over the rows, with these weights.
    Sums(Vec<Tile>),
}

pub struct Block {
    /// At most a tile of them.
    pub rows: Range<usize>,
    keep: Keep,
    /// The totals in one slot.
    width: usize,
    totals: Vec<f64>,
}

impl Block {
    pub fn new(rows: Range<usize>, keep: Keep, slots: usize, draws: usize) -> Self {
        let width = match keep {
            Keep::Means => rows.len(),
            Keep::Draws => rows.len() * draws,
            Keep::Sums(_) => draws,
        };
        Self { rows, keep, width, totals: memory::filled(0.0, slots * width) }
    }

    /// Adds `values` times each of `amounts` to its draw. `mean` is their sum over the number of draws.
    #[inline(always)]
    pub fn add(&mut self, slot: usize, values: &Tile, amounts: &[Amount], mean: f64) {
        let (totals, rows) = (&mut self.totals[slot * self.width..][..self.width], self.rows.len());
        match &self.keep {
            Keep::Means => add_multiple(totals, mean, values),
            Keep::Draws => {
                for amount in amounts {
                    let own = &mut totals[amount.draw as usize * rows..][..rows];
                    add_multiple(own, amount.steps, values);
                }
            }
            Keep::Sums(weights) => {
                let (weights, mut weighted, mut sums) =
                    (&weights[slot], [0.0; TILE_ROWS], [0.0; 8]);
                each_row(|row| weighted[row] = weights[row] * values[row]);
                add_lanes(&mut sums, &weighted);
                let [a, b, c, d, e, f, g, h] = sums;
                let sum = ((a + e) + (c + g)) + ((b + f) + (d + h));
                for amount in amounts {
                    totals[amount.draw as usize] += amount.steps * sum;
                }
            }
        }
    }

    /// The totals of one slot.
    pub fn slot(&self, slot: usize) -> &[f64] {
        &self.totals[slot * self.width..][..self.width]
    }

    /// Takes each predictor's totals from steps to its own scale.
    pub fn scale(&mut self, steps: &[f64]) {
        let each = self.totals.len() / steps.len();
        for (totals, step) in self.totals.chunks_mut(each).zip(steps) {
            totals.iter_mut().for_each(|total| *total *= step);
        }
    }

    /// See [`center`].
    pub fn center(&mut self, predictors: usize) {
        center(&mut self.totals, predictors);
    }
}

#[inline(always)]
fn add_multiple(totals: &mut [f64], factor: f64, values: &Tile) {
    match totals.first_chunk_mut::<TILE_ROWS>() {
        Some(totals) => each_row(|row| totals[row] += factor * values[row]),
        None => totals.iter_mut().zip(values).for_each(|(total, value)| *total += factor * value),
    }
}

/// `values` has a part for each predictor. Several predictors count only by their differences, so
/// this takes their mean away, as their link does.
pub fn center(values: &mut [f64], predictors: usize) {
    let each = values.len() / predictors;
    for at in (0..each).filter(|_| predictors > 1) {
        let mean = values[at..].iter().step_by(each).sum::<f64>() / predictors as f64;
        values[at..].iter_mut().step_by(each).for_each(|value| *value -= mean);
    }
}
