//! Turns the standardised columns to their principal components.
//!
//! The prior is the same in every direction, so any rotation leaves the model as it is. On principal
//! components the coefficients are independent given equal weights, and nearly so given others.
//! Drawing them one at a time then mixes well however collinear the columns are, and needs no matrix
//! when the weights change. Since a rough rotation is as exact as a perfect one, it is found from a
//! sample of the rows, and for a block of the columns at a time.

use nalgebra::DMatrix;

use super::columns::Standardised;
use crate::data::Matrix;
use crate::kernels::Values;
use crate::memory;

/// The most rows that choose the rotation.
const SAMPLE_ROWS: usize = 1024;
/// A block has this many columns, or as many more as keep columns x rows^2 within the budget.
const BLOCK_COLUMNS: usize = 256;
const BLOCK_BUDGET: usize = 1 << 26;
/// The rows that are rotated together.
const CHUNK_ROWS: usize = 128;

/// One direction among the coefficients. All are of length 1 and at right angles, and the training
/// rows say nothing about any direction that they leave out.
pub(super) struct Component {
    /// The first column of its block.
    pub start: usize,
    /// Its entries for the columns of the block.
    pub direction: Vec<f64>,
    /// Its value at each row.
    pub scores: Values,
    /// The sum of their squares.
    pub squares: f64,
}

impl Component {
    /// The part of `coefficients` that lies along it.
    pub fn project(&self, coefficients: &[f64]) -> f64 {
        self.direction.iter().zip(&coefficients[self.start..]).map(|(a, b)| a * b).sum()
    }
}

pub(super) fn find(x: Matrix<'_>, columns: &[Standardised]) -> Vec<Component> {
    let sampled = x.rows().min(SAMPLE_ROWS);
    let width = (BLOCK_BUDGET / (sampled * sampled)).max(BLOCK_COLUMNS);
    let mut components = Vec::new();
    for (number, block) in columns.chunks(width).enumerate() {
        let sample = memory::collect((0..sampled * block.len()).map(|at| {
            let column = &block[at / sampled];
            column.apply(x.column(column.column)[at % sampled * x.rows() / sampled])
        }));
        let rotation = DMatrix::from_vec(sampled, block.len(), sample).svd(false, true);
        let first = components.len();
        for direction in rotation.v_t.expect("it was asked for").row_iter() {
            let (direction, scores) =
                (direction.iter().copied().collect(), Values::zeros(x.rows()));
            components.push(Component { start: number * width, direction, scores, squares: 0.0 });
        }
        score(x, block, &mut components[first..]);
    }
    components
}

fn score(x: Matrix<'_>, block: &[Standardised], components: &mut [Component]) {
    let mut chunk = memory::filled([0.0; CHUNK_ROWS], block.len());
    for start in (0..x.rows()).step_by(CHUNK_ROWS) {
        for (values, column) in chunk.iter_mut().zip(block) {
            let rows = values.iter_mut().zip(&x.column(column.column)[start..]);
            rows.for_each(|(value, &raw)| *value = column.apply(raw));
        }
        for Component { direction, scores, squares, .. } in &mut *components {
            let mut sums = [0.0; CHUNK_ROWS];
            for (entry, values) in direction.iter().zip(&chunk) {
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += entry * value);
            }
            for (score, sum) in scores[start..].iter_mut().zip(sums) {
                *score = sum as f32;
                *squares += f64::from(*score).powi(2);
            }
        }
    }
}
