//! A linear model's draws at new rows.

use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::data::Matrix;
use crate::summary::DrawSource;
use crate::workers::Monitor;
use crate::{Error, Result, memory};

const BLOCK_ROWS: usize = 64;

/// Draws of `intercept + x' beta` at the rows of a matrix.
pub struct Predictions<'a> {
    intercept: &'a [f64],
    beta: DMatrixView<'a, f64>,
    x: Matrix<'a>,
}

impl<'a> Predictions<'a> {
    /// `beta` is a matrix of draws by columns of `x`.
    pub fn new(intercept: &'a [f64], beta: &'a [f64], x: Matrix<'a>) -> Result<Self> {
        Error::require(
            !beta.is_empty() && beta.len() == intercept.len() * x.columns(),
            "each draw has an intercept and a coefficient for each column",
        )?;
        Ok(Self { intercept, beta: DMatrixView::from_slice(beta, intercept.len(), x.columns()), x })
    }
}

impl DrawSource for Predictions<'_> {
    fn rows(&self) -> usize {
        self.x.rows()
    }

    fn draw_count(&self) -> usize {
        self.intercept.len()
    }

    fn block_rows(&self) -> usize {
        BLOCK_ROWS
    }

    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        visit: &mut dyn FnMut(usize, &mut [f64]),
    ) -> Result<()> {
        monitor.check()?;
        let x = self.x.slice(rows.clone());
        let by_row =
            (0..x.rows() * x.columns()).map(|at| x.column(at % x.columns())[at / x.columns()]);
        let x = DMatrix::from_vec(x.columns(), x.rows(), memory::collect(by_row));
        let mut draws = memory::with_capacity(self.draw_count() * rows.len());
        rows.clone().for_each(|_| draws.extend_from_slice(self.intercept));
        let mut draws = DMatrix::from_vec(self.draw_count(), rows.len(), draws);
        draws.gemm(1.0, &self.beta, &x, 1.0);
        rows.zip(draws.as_mut_slice().chunks_exact_mut(self.draw_count()))
            .for_each(|(row, draws)| visit(row, draws));
        Ok(())
    }

    fn means(&self, means: &mut [f64], monitor: &Monitor) -> Result<()> {
        means.fill(DVector::from_column_slice(self.intercept).mean());
        for (column, beta) in self.beta.row_mean().iter().enumerate() {
            means.iter_mut().zip(self.x.column(column)).for_each(|(mean, x)| *mean += beta * x);
        }
        monitor.advance(means.len());
        Ok(())
    }
}
