//! Predictors: their cut points, and the bit index that finds the rows on one side of a cut.

mod cuts;
mod grid;
mod index;
mod point;

use std::ops::Range;

pub use cuts::Spacing;
pub use grid::{Column, Grid, Kind, MAX_CUTS, MAX_LEVELS};
pub use index::{Index, Rule};
pub(crate) use index::{bin, level};
pub use point::Point;

use crate::value::Value;
use crate::{Error, Result};

/// A borrowed matrix, column by column. NaN is a missing value, and a factor's levels are 1, 2, ...
#[derive(Clone, Copy, Default)]
pub struct Matrix<'a> {
    values: &'a [f64],
    stride: usize,
    start: usize,
    rows: usize,
    columns: usize,
}

impl Value<'_> {
    /// A field that is a matrix. Plain numbers are one column.
    pub fn matrix(&self, name: &'static str) -> Result<Matrix<'_>> {
        let values = self.doubles(name)?;
        let [rows, columns] =
            if let Self::Matrix(_, shape) = self.get(name)? { *shape } else { [values.len(), 1] };
        Matrix::new(values, rows, columns)
    }
}

/// All that terms read of some rows.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The predictors.
    pub x: Matrix<'a>,
    /// The columns that no tree splits on, such as the codes of groups.
    pub z: Matrix<'a>,
}

impl<'a> Rows<'a> {
    /// Reads `x`, and `z` if it is there.
    pub fn read(rows: &'a Value<'_>) -> Result<Self> {
        let x = rows.matrix("x")?;
        let z = rows.optional("z", Value::matrix)?.unwrap_or(Matrix::new(&[], x.rows(), 0)?);
        Error::require(z.rows() == x.rows(), "x and z have the same rows")?;
        Ok(Self { x, z })
    }
}

impl<'a> Matrix<'a> {
    /// Views `values` as `rows` by `columns`.
    pub fn new(values: &'a [f64], rows: usize, columns: usize) -> Result<Self> {
        Error::require(
            Some(values.len()) == rows.checked_mul(columns),
            "a matrix has rows x columns values",
        )?;
        Ok(Self { values, stride: rows, start: 0, rows, columns })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The values of one column.
    pub fn column(&self, column: usize) -> &'a [f64] {
        &self.values[column * self.stride + self.start..][..self.rows]
    }

    /// A view of some of the rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows);
        Self { start: self.start + rows.start, rows: rows.len(), ..*self }
    }
}
