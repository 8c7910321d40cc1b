//! A few rows with the outcome of every ordered rule worked out, for prediction.
//!
//! A forest applies the same rules hundreds of thousands of times. With a mask short enough for a
//! register, each application is one look-up.

use super::{Column, Grid, Matrix, Rule, index::level};
use crate::kernels::{Kernels, LevelCodes, Page};

/// The most rows in a [`Strip`].
pub const STRIP_ROWS: usize = u128::BITS as usize;

enum Outcomes {
    /// For each cut from 0, the rows at or below it; and the missing rows.
    Ordered(Vec<u128>, u128),
    /// The codes, and the pages in a subset.
    Levels(Box<LevelCodes>, usize),
}

/// Up to [`STRIP_ROWS`] rows. In a mask, row `i` is bit `i`.
pub struct Strip {
    columns: Vec<Outcomes>,
    rows: usize,
    kernels: Kernels,
}

impl Strip {
    /// Works out the rules of `grid` on `x`.
    pub fn new(x: Matrix<'_>, grid: &Grid, kernels: Kernels) -> Self {
        assert!(x.rows() <= STRIP_ROWS);
        let outcomes = |(j, column): (usize, &Column)| match column {
            Column::Ordered { cuts, .. } => {
                let (mut below, mut missing) = (crate::memory::filled(0, cuts.len() + 2), 0);
                for (row, &value) in x.column(j).iter().enumerate() {
                    let bin = cuts.partition_point(|&cut| cut < value);
                    *(if value.is_nan() { &mut missing } else { &mut below[bin + 1] }) |= 1 << row;
                }
                (1..below.len()).for_each(|cut| below[cut] |= below[cut - 1]);
                Outcomes::Ordered(below, missing)
            }
            Column::Levels { count, .. } => {
                let codes = LevelCodes::new(x.column(j).iter().map(|&value| level(value, *count)));
                Outcomes::Levels(Box::new(codes), column.pages())
            }
        };
        Self { columns: grid.iter().enumerate().map(outcomes).collect(), rows: x.rows(), kernels }
    }

    /// The rows that `rule` sends left.
    #[inline(always)]
    pub fn left(&self, rule: Rule, subsets: &[Page]) -> u128 {
        match &self.columns[rule.column as usize] {
            Outcomes::Ordered(below, missing) => {
                below[rule.bins_left() as usize] | if rule.missing_left() { *missing } else { 0 }
            }
            Outcomes::Levels(codes, pages) => {
                let word = self.kernels.members(
                    codes,
                    &subsets[rule.code as usize..][..*pages],
                    self.rows,
                );
                u128::from_le_bytes(word.0.as_chunks().0[0])
            }
        }
    }
}
