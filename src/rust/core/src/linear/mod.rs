//! Bayesian ridge regression and the Bayesian lasso (Park and Casella 2008). Knows nothing of trees.
//!
//! Both are `y ~ N(mu + X beta, sigma^2 I)` with `beta_j ~ N(0, sigma^2 local_j / precision)`, a flat
//! prior on mu and `p(sigma^2) = 1 / sigma^2`:
//!
//! | | `precision` | `local_j` |
//! |---|---|---|
//! | Ridge | lambda | 1 |
//! | Lasso | lambda^2 | Exponential with mean 2: the paper's `lambda^2 tau_j^2` |
//!
//! The data enter as a [`Reduced`] problem of r = min(n, p) rows. A sweep of the lasso costs
//! O(r^2 p), and a draw of the ridge O(r p).

mod chain;
mod marginal;
mod predict;
#[cfg(test)]
mod tests;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

pub use predict::Predictions;

use crate::data::Matrix;
use crate::schedule::Schedule;
use crate::workers::Monitor;
use crate::{Error, Result, memory};
use chain::Chain;

/// Centred data, turned by the decomposition `X = U D V'` into `U'y ~ N(D V' beta, sigma^2 I)`.
pub struct Reduced {
    /// `D V'`, whose rows are orthogonal.
    x: DMatrix<f64>,
    x_transposed: DMatrix<f64>,
    /// `U'y`.
    y: DVector<f64>,
    /// The sum of squares of y outside the span of U.
    residual_squares: f64,
    /// n - 1, as mu is integrated out.
    df: f64,
}

impl Reduced {
    /// Takes `D V'`, `U'y`, the sum of squares that U leaves, and the original number of rows.
    pub fn new(x: Matrix<'_>, y: &[f64], residual_squares: f64, rows: usize) -> Result<Self> {
        Error::require(x.rows() == y.len(), "each row has one response")?;
        Error::require(rows > 1 && x.rows() * x.columns() > 0, "there are rows and columns")?;
        // nalgebra cannot report a failed allocation, so the room for its matrices is tried first.
        drop(std::hint::black_box(memory::with_capacity::<f64>(2 * x.rows() * x.columns())));
        let x = DMatrix::from_fn(x.rows(), x.columns(), |row, column| x.column(column)[row]);
        let y = DVector::from_column_slice(y);
        // A perfect fit has no proper posterior, so it is taken to be off by its rounding error.
        let residual_squares = residual_squares.max(f64::EPSILON.powi(2) * y.norm_squared());
        Error::require(residual_squares.is_normal(), "the response varies")?;
        Ok(Self { x_transposed: x.transpose(), x, y, residual_squares, df: (rows - 1) as f64 })
    }
}

/// The shape of each coefficient's prior.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Penalty {
    /// Normal.
    Ridge,
    /// Laplace.
    Lasso,
}

/// What is known of lambda.
#[derive(Clone, Copy, Debug)]
pub enum Lambda {
    /// Its value.
    Fixed(f64),
    /// The shape and rate of a gamma prior on the precision.
    Gamma(f64, f64),
}

/// The prior of a linear model.
#[derive(Clone, Copy, Debug)]
pub struct Prior {
    /// Ridge or lasso.
    pub penalty: Penalty,
    /// How strongly it shrinks.
    pub lambda: Lambda,
    /// Sigma, if it is known.
    pub sigma: Option<f64>,
}

/// What one chain keeps, draw after draw.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// The coefficients.
    pub beta: Vec<f64>,
    /// The distance of mu from the mean of y, times the root of the rows' total weight.
    pub level: Vec<f64>,
    /// Sigma.
    pub sigma: Vec<f64>,
    /// Lambda.
    pub lambda: Vec<f64>,
}

/// Runs a chain for each of `schedules`.
pub fn run(
    data: &Reduced,
    prior: Prior,
    schedules: &[Schedule],
    monitor: &Monitor,
) -> Result<Vec<Output>> {
    let run_chain = |schedule: &Schedule| {
        let (mut chain, mut output) = (Chain::new(data, prior, schedule.seed)?, Output::default());
        output.beta = memory::with_capacity(schedule.draws * data.x.ncols());
        for _ in 0..schedule.burn_in {
            monitor.check()?;
            chain.sweep(None, monitor)?;
            monitor.advance(1);
        }
        schedule.follow(monitor, |keep| chain.sweep(keep.then_some(&mut output), monitor))?;
        Ok(output)
    };
    schedules.par_iter().with_max_len(1).map(run_chain).collect()
}
