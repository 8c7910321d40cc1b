//! Each row's group, and the columns that its group's effects multiply.
//!
//! The prior is stated for standardised columns, so that their units do not matter. Nor does the
//! origin of a slope that is correlated with an intercept.

use nalgebra::DMatrix;

use super::MAX_WIDTH;
use crate::data::Matrix;
use crate::stats::moments::{mean, root_sum_of_squares};
use crate::value::Value;
use crate::working::to_step;
use crate::{Error, Result, memory, record};

/// Where a term's columns lie in `z`, and how they are standardised.
pub(super) struct Source {
    /// The column of codes.
    pub codes: usize,
    pub columns: Vec<usize>,
    /// Takes a row's columns to their standardised values.
    pub transform: DMatrix<f64>,
}

impl Source {
    /// Reads the positions `codes` and `columns`, and any `transform`.
    pub fn read(term: &Value<'_>, z: Matrix<'_>) -> Result<Self> {
        let (codes, columns) = (term.count("codes")?.wrapping_sub(1), term.positions("columns")?);
        let width = columns.len();
        Error::require((1..=MAX_WIDTH).contains(&width), "a group has one to six effects")?;
        let present = columns.iter().chain([&codes]).all(|&column| column < z.columns());
        Error::require(present, "the rows have the columns of each group term")?;
        let transform = match term.optional("transform", Value::doubles)? {
            Some(all) if all.len() == width * width => {
                DMatrix::from_column_slice(width, width, all)
            }
            Some(_) => return Err(Error::Damaged),
            None => DMatrix::identity(width, width),
        };
        Ok(Self { codes, columns, transform })
    }

    pub fn write(&self) -> Value<'static> {
        record!(
            codes = self.codes + 1,
            columns = Value::from_positions(self.columns.iter().copied().map(Some)),
            transform = self.transform.as_slice().to_vec()
        )
    }

    /// The standardised columns, row after row.
    pub fn standardise(&self, z: Matrix<'_>) -> Vec<f64> {
        let width = self.columns.len();
        let columns: Vec<&[f64]> = self.columns.iter().map(|&at| z.column(at)).collect();
        let value = |at: usize| {
            let parts = columns.iter().enumerate();
            parts.map(|(k, column)| self.transform[(at % width, k)] * column[at / width]).sum()
        };
        memory::collect((0..z.rows() * width).map(value))
    }
}

/// The training rows of a term.
pub(super) struct Design {
    pub source: Source,
    pub groups: usize,
    pub width: usize,
    /// The number of leading columns that are indicators and add up to one in every row.
    pub intercepts: usize,
    /// Effects in different blocks are independent.
    pub blocks: Vec<usize>,
    /// Each row's group, counting from 0.
    pub codes: Vec<u32>,
    /// The standardised columns, row after row.
    pub values: Vec<f64>,
}

impl Design {
    /// Reads the fields of [`Source::read`], and the block of each column from `blocks`. The codes
    /// count from 1.
    pub fn read(term: &Value<'_>, z: Matrix<'_>) -> Result<Self> {
        let (mut source, blocks) = (Source::read(term, z)?, term.positions("blocks")?);
        let (width, codes) = (source.columns.len(), z.column(source.codes));
        Error::require(blocks.len() == width && blocks.is_sorted(), "each column has a block")?;
        let is_code = |code: &f64| (1.0..=codes.len() as f64).contains(code);
        Error::require(codes.iter().all(is_code), "each row has a group")?;
        let codes = memory::collect(codes.iter().map(|&code| code as u32 - 1));

        let columns: Vec<&[f64]> = source.columns.iter().map(|&at| z.column(at)).collect();
        let intercepts = (1..=width).find(|&count| partition_rows(&columns[..count])).unwrap_or(0);
        for (k, column) in columns.iter().enumerate().skip(intercepts) {
            let (center, count) = if intercepts > 0 && blocks[k] == blocks[0] {
                (mean(column), column.len())
            } else {
                (0.0, column.iter().filter(|&&value| value != 0.0).count())
            };
            let spread = root_sum_of_squares(column, center) / (count as f64).sqrt();
            // A column can be constant in one fold of data in which it varies.
            let spread = if spread > 0.0 { spread } else { 1.0 };
            source.transform[(k, k)] = 1.0 / spread;
            source.transform.view_mut((k, 0), (1, intercepts)).fill(-center / spread);
        }
        let values = source.standardise(z);
        Error::require(values.iter().all(|value| value.is_finite()), "slopes' columns are finite")?;
        let groups = codes.iter().max().map_or(0, |&last| last as usize + 1);
        Ok(Self { source, groups, width, intercepts, blocks, codes, values })
    }

    /// Whether each group has an intercept and nothing else.
    pub fn is_plain(&self) -> bool {
        self.width == 1 && self.intercepts == 1
    }

    /// Each row's group and columns.
    pub fn rows<const Q: usize>(&self) -> impl Iterator<Item = (usize, &[f64; Q])> {
        self.codes.iter().map(|&code| code as usize).zip(self.values.as_chunks().0)
    }

    /// Adds the fit of the `old` effects to `residuals`, and takes away that of the `new`.
    pub fn replace(&self, old: &[f64], new: &[f64], residuals: &mut [f32]) {
        if self.is_plain() {
            let gains = memory::collect(old.iter().zip(new).map(|(old, new)| (old - new) as f32));
            let rows = residuals.iter_mut().zip(&self.codes);
            rows.for_each(|(residual, &code)| *residual += gains[code as usize]);
        } else {
            by_width!(self.width, replace(self, old, new, residuals));
        }
    }
}

fn replace<const Q: usize>(design: &Design, old: &[f64], new: &[f64], residuals: &mut [f32]) {
    let (old, new) = (old.as_chunks::<Q>().0, new.as_chunks::<Q>().0);
    for (residual, (group, columns)) in residuals.iter_mut().zip(design.rows::<Q>()) {
        *residual += (fit(&old[group], columns) - fit(&new[group], columns)) as f32;
    }
}

/// A row's fit. Each product is rounded apart, so a whole change of intercept is exact.
#[inline(always)]
pub(super) fn fit<T: Copy + Into<f64>>(effects: &[T], columns: &[f64]) -> f64 {
    effects.iter().zip(columns).map(|(&effect, value)| to_step(effect.into() * value)).sum()
}

/// Whether, in every row, one of `columns` is 1 and the others are 0.
fn partition_rows(columns: &[&[f64]]) -> bool {
    (0..columns[0].len())
        .all(|row| columns.iter().map(|column| column[row]).filter(|&value| value != 0.0).eq([1.0]))
}
