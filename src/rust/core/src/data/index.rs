//! Split rules, and the bit index that applies one to 512 rows in a few instructions.
//!
//! Write a row's bin as two digits, `coarse * base + fine`. The index keeps a mask of the rows below
//! each value of each digit. Then `bin < a * base + b` is `coarse < a`, or `coarse < a + 1` and
//! `fine < b`: three masks, out of about `2 * sqrt(cuts)` for the column.

use rayon::prelude::*;

use super::{Column, Grid, Matrix};
use crate::kernels::{Kernels, LevelCodes, Mask, MaskPool, Page, Planes, WORD_ROWS, Word};
use crate::workers::Monitor;
use crate::{Result, memory};

/// Which rows go left at a split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The column that is tested.
    pub column: u32,
    /// For an ordered column, twice [`Self::bins_left`] plus [`Self::missing_left`]. For levels,
    /// where the subset starts in the pages that go with the rule.
    pub code: u32,
}

impl Rule {
    /// A rule for an ordered column.
    #[inline]
    pub fn ordered(column: u32, bins_left: u32, missing_left: bool) -> Self {
        Self { column, code: 2 * bins_left + u32::from(missing_left) }
    }

    /// The number of the cut, counting from 1. Zero is a split on missingness alone.
    #[inline]
    pub fn bins_left(self) -> u32 {
        self.code / 2
    }

    /// Whether missing values go left.
    #[inline]
    pub fn missing_left(self) -> bool {
        self.code % 2 == 1
    }

    /// The pages of this rule's subset; none for an ordered column.
    pub fn subset<'a>(self, grid: &Grid, subsets: &'a [Page]) -> &'a [Page] {
        match grid[self.column as usize].pages() {
            0 => &[],
            pages => &subsets[self.code as usize..][..pages],
        }
    }

    /// Whether `value` goes left: the plain twin of [`Index::split`].
    pub fn sends_left(self, value: f64, grid: &Grid, subsets: &[Page]) -> bool {
        match &grid[self.column as usize] {
            Column::Ordered { .. } if value.is_nan() => self.missing_left(),
            Column::Ordered { cuts, .. } => {
                self.bins_left() > 0 && value <= cuts[self.bins_left() as usize - 1]
            }
            Column::Levels { count, .. } => {
                let level = level(value, *count);
                (self.subset(grid, subsets).as_flattened()[level / 8] >> (level % 8)) % 2 == 1
            }
        }
    }
}

/// The bin of an observed `value`: the number of `cuts` below it.
#[inline]
pub(crate) fn bin(value: f64, cuts: &[f64]) -> usize {
    cuts.partition_point(|&cut| cut < value)
}

/// The level of `value`, or 0 if it is missing or out of range.
pub(crate) fn level(value: f64, count: usize) -> usize {
    if value <= count as f64 { value as usize } else { 0 }
}

enum Indexed {
    Ordered(Digits),
    Levels { codes: Vec<LevelCodes>, pages: usize },
}

/// The masks of an ordered column, one after another: no rows, the missing rows, `fine <= b` for
/// each `b`, then `coarse <= a` for each `a`.
struct Digits {
    masks: Vec<Word>,
    fine_bits: u32,
}

impl Digits {
    const MISSING: u32 = 1;
    const FINE: u32 = 2;

    fn new(values: &[f64], cuts: &[f64], kernels: Kernels) -> Self {
        let fine_bits = (cuts.len() + 1).ilog2() / 2;
        let base = 1 << fine_bits;
        let first_coarse = Self::FINE as usize + base - 1;
        let words = values.len().div_ceil(WORD_ROWS);
        let mut masks = memory::filled(Word::EMPTY, (first_coarse + cuts.len() / base + 1) * words);
        for (word, values) in values.chunks(WORD_ROWS).enumerate() {
            let [mut observed, mut fine, mut coarse] = [[u8::MAX; WORD_ROWS]; 3];
            for (row, &value) in values.iter().enumerate() {
                let bin = bin(value, cuts);
                observed[row] = u8::from(!value.is_nan());
                fine[row] = (bin % base) as u8;
                coarse[row] = if value.is_nan() { u8::MAX } else { (bin >> fine_bits) as u8 };
            }
            let mut masks =
                masks[Self::MISSING as usize * words + word..].iter_mut().step_by(words);
            kernels.at_most(&observed, masks.by_ref().take(1));
            kernels.at_most(&fine, masks.by_ref().take(base - 1));
            kernels.at_most(&coarse, masks);
        }
        Self { masks, fine_bits }
    }

    #[inline(always)]
    fn planes(&self, rule: Rule) -> Planes<'_> {
        let base = 1 << self.fine_bits;
        let (a, b) = (rule.bins_left() >> self.fine_bits, rule.bins_left() & (base - 1));
        let coarse = Self::FINE + base - 1 + a;
        let below = if a == 0 { 0 } else { coarse - 1 };
        // Where a term is empty, repeating `below` saves reading another mask.
        let (coarse, fine) = if b == 0 { (below, below) } else { (coarse, Self::FINE + b - 1) };
        let missing = if rule.missing_left() { Self::MISSING } else { below };
        Planes { masks: &self.masks, numbers: [below, coarse, fine, missing] }
    }
}

/// Some rows of predictors, ready to be split.
pub struct Index {
    columns: Vec<Indexed>,
    rows: usize,
    /// The kernels that built the index, and that work on its rows.
    pub kernels: Kernels,
}

impl Index {
    /// Indexes `x`, whose columns are those of `grid`.
    pub fn new(x: Matrix<'_>, grid: &Grid, kernels: Kernels, monitor: &Monitor) -> Result<Self> {
        let index = |(j, column): (usize, &Column)| {
            monitor.check()?;
            Ok(match column {
                Column::Ordered { cuts, .. } => {
                    Indexed::Ordered(Digits::new(x.column(j), cuts, kernels))
                }
                Column::Levels { count, .. } => {
                    let codes =
                        |values: &[f64]| LevelCodes::new(values.iter().map(|&v| level(v, *count)));
                    let codes = memory::collect(x.column(j).chunks(WORD_ROWS).map(codes));
                    Indexed::Levels { codes, pages: column.pages() }
                }
            })
        };
        crate::Error::require(x.columns() == grid.len(), "the grid has the columns of x")?;
        let columns = grid.par_iter().enumerate().map(index).collect::<Result<_>>()?;
        Ok(Self { columns, rows: x.rows(), kernels })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether two rules are cuts of one column, of which one sends left all that the other does.
    #[inline(always)]
    pub fn nests(&self, a: Rule, b: Rule) -> bool {
        let is_ordered = matches!(self.columns[a.column as usize], Indexed::Ordered(_));
        is_ordered & (a.column == b.column) & (a.missing_left() == b.missing_left())
    }

    /// The rows that `rule` sends left, if there is only a word of them. Bits past them are arbitrary.
    #[inline(always)]
    pub fn left(&self, rule: Rule, subsets: &[Page]) -> Word {
        match &self.columns[rule.column as usize] {
            Indexed::Ordered(digits) => digits.planes(rule).word(),
            Indexed::Levels { codes, pages } => {
                self.kernels.members(&codes[0], &subsets[rule.code as usize..][..*pages], self.rows)
            }
        }
    }

    /// Divides the rows of `parent` by `rule` into a new pair of masks. With `COUNT`, also gives
    /// the number that went left.
    #[inline(always)]
    pub fn split<const COUNT: bool>(
        &self,
        pool: &mut MaskPool,
        parent: Mask,
        rule: Rule,
        subsets: &[Page],
    ) -> ([Mask; 2], usize) {
        match &self.columns[rule.column as usize] {
            Indexed::Ordered(digits) => self.kernels.split_by_planes::<COUNT>(
                pool,
                parent,
                #[inline(always)]
                move || digits.planes(rule),
            ),
            Indexed::Levels { codes, pages } => {
                let subset = &subsets[rule.code as usize..][..*pages];
                self.kernels.split_by_levels(pool, parent, codes, subset)
            }
        }
    }
}
