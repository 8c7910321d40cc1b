//! Where the draws of f(x) come from.

use std::ops::Range;

use crate::data::Matrix;
use crate::stats::moments::mean;
use crate::workers::Monitor;
use crate::{Result, memory};

/// Posterior draws of a model's predictors at some rows, on the link scale.
pub trait DrawSource: Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The number of draws.
    fn draw_count(&self) -> usize;

    /// The most rows to ask for at once.
    fn block_rows(&self) -> usize;

    /// Shows `visit` each of `rows` with its predictors, draw after draw, which it may overwrite.
    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        visit: &mut dyn FnMut(usize, &mut [f64]),
    ) -> Result<()>;

    /// Writes each row's mean of the first predictor.
    fn means(&self, means: &mut [f64], monitor: &Monitor) -> Result<()>;
}

/// A draws by rows matrix of one predictor, as a fit without its trees still has.
impl DrawSource for Matrix<'_> {
    fn rows(&self) -> usize {
        self.columns()
    }

    fn draw_count(&self) -> usize {
        Matrix::rows(self)
    }

    fn block_rows(&self) -> usize {
        128
    }

    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        visit: &mut dyn FnMut(usize, &mut [f64]),
    ) -> Result<()> {
        for row in rows {
            monitor.check()?;
            visit(row, &mut memory::collect(self.column(row).iter().copied()));
        }
        Ok(())
    }

    fn means(&self, means: &mut [f64], _: &Monitor) -> Result<()> {
        means.iter_mut().enumerate().for_each(|(row, each)| *each = mean(self.column(row)));
        Ok(())
    }
}
