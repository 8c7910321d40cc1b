//! The reduced response with the coefficients integrated out: `y ~ N(0, sigma^2 M)`, where
//! `M = I + K / precision` and `K = X diag(local) X'`.
//!
//! X has orthogonal rows, so once its diagonal is scaled away M is as well conditioned as the local
//! variances are alike, however collinear the predictors.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::Reduced;
use crate::workers::Monitor;
use crate::{Result, memory};

/// K is summed over this many columns of X at a time, which stay in the cache.
const BLOCK_COLUMNS: usize = 256;

/// The matrix K.
pub(super) enum Kernel {
    /// With every local variance at 1, the orthogonal rows leave only the diagonal.
    Diagonal(DVector<f64>),
    Full(DMatrix<f64>),
}

impl Kernel {
    pub fn ridge(data: &Reduced) -> Self {
        let squares = data.x_transposed.column_iter().map(|row| row.norm_squared());
        Self::Diagonal(DVector::from_iterator(data.y.len(), squares))
    }

    pub fn lasso(data: &Reduced, local: &[f64], monitor: &Monitor) -> Result<Self> {
        let rows = data.y.len();
        let mut kernel = DMatrix::from_vec(rows, rows, memory::filled(0.0, rows * rows));
        for (block, local) in local.chunks(BLOCK_COLUMNS).enumerate() {
            monitor.check()?;
            let (start, count) = (block * BLOCK_COLUMNS, local.len());
            let columns = &data.x.as_slice()[start * data.y.len()..][..count * data.y.len()];
            let mut scaled = DMatrix::from_column_slice(data.y.len(), count, columns);
            scaled.column_iter_mut().zip(local).for_each(|(mut column, &local)| column *= local);
            kernel.gemm(1.0, &scaled, &data.x_transposed.rows(start, count), 1.0);
        }
        Ok(Self::Full(kernel))
    }
}

enum Factor {
    Diagonal(DVector<f64>),
    Full(Cholesky<f64, Dyn>),
}

/// M at one precision, factored.
pub(super) struct Marginal {
    factor: Factor,
    pub precision: f64,
    /// `ln det M`.
    pub log_determinant: f64,
    /// `y' M^-1 y`, plus the squares that the reduction set aside.
    pub squares: f64,
}

impl Marginal {
    /// `None` if M is beyond double precision.
    pub fn new(data: &Reduced, kernel: &Kernel, precision: f64) -> Option<Self> {
        let (factor, log_determinant, squares) = match kernel {
            Kernel::Diagonal(kernel) => {
                let diagonal = kernel.map(|k| 1.0 + k / precision);
                let squares = data.y.iter().zip(&diagonal).map(|(y, m)| y * y / m).sum();
                let log_determinant = diagonal.iter().map(|m| m.ln()).sum();
                (Factor::Diagonal(diagonal), log_determinant, squares)
            }
            Kernel::Full(kernel) => {
                let scaled = memory::collect(kernel.iter().map(|k| k * precision.recip()));
                let mut matrix = DMatrix::from_vec(kernel.nrows(), kernel.nrows(), scaled);
                (0..matrix.nrows()).for_each(|row| matrix[(row, row)] += 1.0);
                let factor = matrix.cholesky()?;
                let squares = factor.l_dirty().solve_lower_triangular(&data.y)?.norm_squared();
                let log_determinant = factor.ln_determinant();
                (Factor::Full(factor), log_determinant, squares)
            }
        };
        let squares = squares + data.residual_squares;
        (precision.is_normal() && (log_determinant + squares).is_finite()).then_some(Self {
            factor,
            precision,
            log_determinant,
            squares,
        })
    }

    /// Multiplies `vector` by `M^-1`.
    pub fn solve(&self, vector: &mut DVector<f64>) {
        match &self.factor {
            Factor::Diagonal(diagonal) => vector.component_div_assign(diagonal),
            Factor::Full(factor) => factor.solve_mut(vector),
        }
    }
}
