//! Kept draws of the trees, as flat arrays of integers, and what can be computed from them.

mod dependence;
mod listing;
mod predict;
mod recorder;
mod regions;

use std::hash::Hasher;

pub use dependence::Focus;
pub use listing::{ListedNode, ListedRule, ListedSplit, Listing, PairCount};
pub use predict::Predictions;
pub use recorder::{Recorder, Segment};

use crate::data::{Column, Grid, Matrix, Rule};
use crate::kernels::Page;
use crate::model::Scale;
use crate::{Error, Result};

/// A stored tree: its number of splits, and the value of its rightmost leaf in steps.
pub type TreeRecord = [i32; 2];
/// A stored split: the fields of [`Split`], with the rule as its column and code.
pub type SplitRecord = [i32; 4];

/// One split of a stored tree.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// The node that it divides: 0 for the root, and `2s + 1` or `2s + 2` for the left or right
    /// child of the tree's split `s`.
    pub node: usize,
    /// Which rows go left.
    pub rule: Rule,
    /// What the rows that go left gain, in steps.
    pub jump: f64,
}

impl From<&SplitRecord> for Split {
    #[inline]
    fn from(&[node, column, code, jump]: &SplitRecord) -> Self {
        Self {
            node: node as usize,
            rule: Rule { column: column as u32, code: code as u32 },
            jump: jump.into(),
        }
    }
}

/// One stored tree. A row's value is `base` plus the jump of each split where it goes left.
#[derive(Clone, Copy)]
pub struct StoredTree<'a> {
    /// The value of the rightmost leaf, in steps.
    pub base: f64,
    records: &'a [SplitRecord],
}

impl StoredTree<'_> {
    /// The splits, parents first.
    pub fn splits(&self) -> impl ExactSizeIterator<Item = Split> {
        self.records.iter().map(Split::from)
    }
}

/// The records of one draw, or of several in a row.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// Tree after tree.
    pub trees: &'a [TreeRecord],
    /// The splits of those trees, in the same order.
    pub splits: &'a [SplitRecord],
    /// The subsets that rules on levels point into.
    pub subsets: &'a [Page],
}

impl<'a> Draw<'a> {
    /// The trees.
    pub fn trees(&self) -> impl Iterator<Item = StoredTree<'a>> + use<'a> {
        let mut rest = self.splits;
        self.trees.iter().map(move |&[count, base]| {
            let records;
            (records, rest) = rest.split_at(count as usize);
            StoredTree { base: base.into(), records }
        })
    }

    /// The sum of the trees' bases, in steps.
    fn base(&self) -> f64 {
        self.trees.iter().map(|&[_, base]| i64::from(base)).sum::<i64>() as f64
    }

    /// The splits of all trees, with nodes numbered as if they were one tree with many roots.
    fn joined_splits(&self) -> impl Iterator<Item = Split> {
        let mut first = 0;
        self.splits.iter().map(Split::from).enumerate().map(move |(position, split)| {
            first = if split.node == 0 { position } else { first };
            Split { node: if split.node == 0 { 0 } else { 2 * first + split.node }, ..split }
        })
    }
}

/// What stored draws mean: the cuts and levels that their rules name, and their scale.
pub struct Frame {
    /// The columns.
    pub grid: Grid,
    /// The size of a step.
    pub scale: Scale,
    /// The trees in one draw.
    pub tree_count: usize,
}

impl Frame {
    /// A hash of this frame and `segments`. Numbers enter in the machine's byte order.
    pub fn checksum(&self, segments: &[Draw<'_>]) -> u64 {
        let mut frame = twox_hash::XxHash3_64::new();
        frame.write(bytemuck::cast_slice(&[
            self.scale.center,
            self.scale.step,
            self.tree_count as f64,
        ]));
        for column in self.grid.iter() {
            let (cuts, levels, flag) = column.parts();
            frame.write(bytemuck::cast_slice(&[cuts.len() as u64, levels as u64, u64::from(flag)]));
            frame.write(bytemuck::cast_slice(cuts));
        }
        let parts = segments.iter().flat_map(|segment| {
            [
                bytemuck::cast_slice(segment.trees),
                bytemuck::cast_slice(segment.splits),
                segment.subsets.as_flattened(),
            ]
        });
        parts.fold(frame.finish(), twox_hash::XxHash3_64::oneshot_with_seed)
    }
}

/// Stand-ins for missing values in ordered columns that had none in training, where the sampler
/// learned no side for them.
pub struct Donors<'a> {
    /// The columns.
    pub columns: Vec<usize>,
    /// For each draw, a value of each of `columns`.
    pub values: Matrix<'a>,
}

/// Posterior draws of the sum of trees.
pub struct Forest<'a> {
    /// The meaning of the draws.
    pub frame: &'a Frame,
    /// The draws.
    pub draws: Vec<Draw<'a>>,
    /// The splits in the largest tree.
    most_splits: usize,
}

impl<'a> Forest<'a> {
    /// The draws in `segments`, as a [`Recorder`] wrote them.
    pub fn new(frame: &'a Frame, segments: &[Draw<'a>]) -> Self {
        let (mut draws, mut most_splits) = (Vec::new(), 0);
        for segment in segments {
            let mut rest = segment.splits;
            for trees in segment.trees.chunks_exact(frame.tree_count) {
                let (count, most) = trees.iter().fold((0, 0), |(sum, most), &[count, _]| {
                    (sum + count as usize, count.max(most))
                });
                let splits;
                (splits, rest) = rest.split_at(count);
                most_splits = most_splits.max(most as usize);
                draws.push(Draw { trees, splits, subsets: segment.subsets });
            }
        }
        Self { frame, draws, most_splits }
    }

    /// As [`Self::new`], for segments that have been out of the core's hands.
    pub fn verified(frame: &'a Frame, segments: &[Draw<'a>], checksum: u64) -> Result<Self> {
        if frame.checksum(segments) != checksum {
            return Err(Error::Damaged);
        }
        Ok(Self::new(frame, segments))
    }

    /// Sends missing values the way of `donors`. The rewritten splits live in `storage`.
    pub fn lend(&mut self, donors: &Donors<'_>, storage: &'a mut Vec<SplitRecord>) -> Result<()> {
        let Donors { columns, values: donors } = donors;
        let fits = donors.rows() == self.draws.len() && donors.columns() == columns.len();
        Error::require(fits, "each draw has a donor for each column")?;
        let grid = &self.frame.grid;
        let mut lent = vec![None; grid.len()];
        for (position, &column) in columns.iter().enumerate() {
            if let Some(Column::Ordered { missing: false, .. }) = grid.get(column) {
                lent[column] = Some(donors.column(position));
            }
        }
        for (number, draw) in self.draws.iter().enumerate() {
            storage.extend(draw.splits.iter().map(|record @ &[node, column, code, jump]| {
                let sends_left =
                    |donors: &[f64]| Split::from(record).rule.sends_left(donors[number], grid, &[]);
                [
                    node,
                    column,
                    code | i32::from(lent[column as usize].is_some_and(sends_left)),
                    jump,
                ]
            }));
        }
        let mut rest = &storage[..];
        for draw in &mut self.draws {
            (draw.splits, rest) = rest.split_at(draw.splits.len());
        }
        Ok(())
    }

    fn check_columns(&self, x: Matrix<'_>) -> Result<()> {
        Error::require(x.columns() == self.frame.grid.len(), "new rows have the training columns")
    }
}
