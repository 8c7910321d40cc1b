//! What the training data fix about each column: its cuts or levels, and whether values are missing.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Matrix, Spacing, cuts};
use crate::kernels::PAGE_LEVELS;
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, memory, record};

/// The most cuts that can be asked for in one column.
pub const MAX_CUTS: usize = 10_000;
/// The most levels in a column that is split by subsets.
pub const MAX_LEVELS: usize = 100_000;

/// How the caller wants a column to be split.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// At up to this many cuts.
    Ordered(usize, Spacing),
    /// By subsets of this many levels.
    Levels(usize),
}

/// One predictor column.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// A column split at a cut.
    Ordered {
        /// Increasing cut points. A value's bin is the number of cuts below it.
        cuts: Vec<f64>,
        /// Whether the training data hold both missing and observed values.
        missing: bool,
    },
    /// A column split by subsets of its levels. A missing value counts as level 0.
    Levels {
        /// The number of levels, not counting the missing value.
        count: usize,
        /// Whether the training data hold more than one level.
        varies: bool,
    },
}

impl Column {
    fn learn(values: &[f64], kind: Kind) -> Self {
        match kind {
            Kind::Ordered(limit, spacing) => {
                let missing = values.iter().filter(|value| value.is_nan()).count();
                let cuts = cuts::choose(values, limit, spacing);
                Self::Ordered { cuts, missing: 0 < missing && missing < values.len() }
            }
            Kind::Levels(count) => {
                let varies = values.array_windows().any(|&[a, b]| a as usize != b as usize);
                Self::Levels { count, varies }
            }
        }
    }

    /// Whether a root could split on this column.
    pub fn can_split(&self) -> bool {
        match self {
            Self::Ordered { cuts, missing } => *missing || !cuts.is_empty(),
            Self::Levels { varies, .. } => *varies,
        }
    }

    /// The cuts, the number of levels and the flag, with nothing and zero for what does not apply.
    pub fn parts(&self) -> (&[f64], usize, bool) {
        match self {
            Self::Ordered { cuts, missing } => (cuts, 0, *missing),
            Self::Levels { count, varies } => (&[], *count, *varies),
        }
    }

    /// The pages in one subset of this column's levels.
    pub fn pages(&self) -> usize {
        match self {
            Self::Ordered { .. } => 0,
            Self::Levels { count, .. } => (count + 1).div_ceil(PAGE_LEVELS),
        }
    }
}

/// The columns of a data set. Clones share them.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid(Arc<[Column]>);

impl Grid {
    /// Checks the limits on cuts and levels.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let within_limits = columns.iter().all(|column| match column {
            // Each infinity may have a cut of its own.
            Column::Ordered { cuts, .. } => cuts.len() <= MAX_CUTS + 2,
            Column::Levels { count, .. } => *count <= MAX_LEVELS,
        });
        Error::require(within_limits, "a column has at most 10,000 cuts or 100,000 levels")?;
        Ok(Self(columns.into()))
    }

    /// As four arrays: all `cuts` in one, then each column's number of cuts, number of levels (0 if
    /// it is ordered) and flag (`missing` or `varies`).
    pub fn write(&self) -> Value<'static> {
        let mut cuts = Vec::new();
        self.iter().for_each(|column| memory::extend(&mut cuts, column.parts().0.iter().copied()));
        let each = |part: fn((&[f64], usize, bool)) -> usize| {
            self.iter().map(|column| part(column.parts()) as i32).collect::<Vec<_>>()
        };
        record!(
            cuts = cuts,
            counts = each(|parts| parts.0.len()),
            levels = each(|parts| parts.1),
            flags = each(|parts| parts.2.into())
        )
    }

    /// Reads what [`Self::write`] gave.
    pub fn read(grid: &Value<'_>) -> Result<Self> {
        let (mut rest, counts) = (grid.doubles("cuts")?, grid.integers("counts")?);
        let (levels, flags) = (grid.integers("levels")?, grid.integers("flags")?);
        let columns = counts.iter().zip(levels).zip(flags).map(|((&count, &levels), &flag)| {
            let cuts = rest.split_off(..count as usize).ok_or(Error::Damaged)?;
            Ok(match levels {
                0 => Column::Ordered {
                    cuts: memory::collect(cuts.iter().copied()),
                    missing: flag != 0,
                },
                _ => Column::Levels { count: levels as usize, varies: flag != 0 },
            })
        });
        Self::new(columns.collect::<Result<_>>()?)
    }

    /// Learns each column of `x`.
    pub fn learn(x: Matrix<'_>, kinds: &[Kind], monitor: &Monitor) -> Result<Self> {
        Error::require(kinds.len() == x.columns(), "each column has one kind")?;
        let learn = |(j, &kind)| monitor.check().map(|()| Column::learn(x.column(j), kind));
        Self::new(kinds.par_iter().enumerate().map(learn).collect::<Result<_>>()?)
    }
}

impl std::ops::Deref for Grid {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.0
    }
}
