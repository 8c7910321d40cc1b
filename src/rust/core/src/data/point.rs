//! One row, ready for the rules of a forest: too few to fill a mask.

use super::{Column, Grid, Rule, bin, level};
use crate::kernels::Page;

/// What decides a rule on one column. In an ordered column, the row goes left if these `bits` of the
/// rule's code are at least its `rank`. A column of levels has no bits, and the rank is the level.
#[derive(Clone, Copy)]
struct Test {
    bits: u32,
    rank: u32,
}

/// One row of predictors.
pub struct Point(Vec<Test>);

impl Point {
    /// From a value for each column of `grid`.
    pub fn new(values: impl Iterator<Item = f64>, grid: &Grid) -> Self {
        let test = |(column, value): (&Column, f64)| match column {
            Column::Ordered { .. } if value.is_nan() => Test { bits: 1, rank: 1 },
            Column::Ordered { cuts, .. } => {
                let cut = bin(value, cuts) + 1;
                Test { bits: u32::MAX, rank: Rule::ordered(0, cut as u32, false).code }
            }
            Column::Levels { count, .. } => Test { bits: 0, rank: level(value, *count) as u32 },
        };
        Self(grid.iter().zip(values).map(test).collect())
    }

    /// Whether `rule` sends the row left.
    #[inline(always)]
    pub fn goes_left(&self, rule: Rule, subsets: &[Page]) -> bool {
        let Test { bits, rank } = self.0[rule.column as usize];
        if subsets.is_empty() || bits != 0 {
            return rule.code & bits >= rank;
        }
        let subset: &[u8] = bytemuck::cast_slice(&subsets[rule.code as usize..]);
        (subset[rank as usize / 8] >> (rank % 8)) % 2 == 1
    }
}
