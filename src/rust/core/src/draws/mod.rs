//! The kept draws of any term, as flat arrays: some trees and some numbers for each draw.

mod recorder;

pub(crate) use recorder::DistinctSubsets;
pub use recorder::Recorder;

use crate::data::{Column, Grid, Matrix, Rule};
use crate::kernels::Page;
use crate::value::Value;
use crate::{Error, Result, memory};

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
    /// Its splits, as they are stored.
    pub records: &'a [SplitRecord],
}

impl StoredTree<'_> {
    /// The splits, parents first.
    pub fn splits(&self) -> impl ExactSizeIterator<Item = Split> {
        self.records.iter().map(Split::from)
    }
}

/// One draw of one term.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// Tree after tree.
    pub trees: &'a [TreeRecord],
    /// The splits of those trees, in the same order.
    pub splits: &'a [SplitRecord],
    /// The subsets that rules on levels point into.
    pub subsets: &'a [Page],
    /// What else the term keeps, such as coefficients. Every draw has as many.
    pub numbers: &'a [f32],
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
    pub fn base(&self) -> f64 {
        self.trees.iter().map(|&[_, base]| i64::from(base)).sum::<i64>() as f64
    }

    /// The splits of all trees, with nodes numbered as if they were one tree with many roots.
    pub(crate) fn joined_splits(&self) -> impl Iterator<Item = Split> {
        let mut first = 0;
        self.splits.iter().map(Split::from).enumerate().map(move |(position, split)| {
            first = if split.node == 0 { position } else { first };
            Split { node: if split.node == 0 { 0 } else { 2 * first + split.node }, ..split }
        })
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

impl<'a> Donors<'a> {
    /// Reads the field `donors`, if it is there.
    pub fn read(rows: &'a Value<'_>) -> Result<Option<Self>> {
        let read = |donors: &'a Value<'_>| {
            Ok(Self { columns: donors.positions("columns")?, values: donors.matrix("values")? })
        };
        rows.find("donors").map(read).transpose()
    }
}

/// Posterior draws of one term.
pub struct Draws<'a> {
    /// The cuts and levels that their rules name.
    pub grid: Grid,
    /// The draws.
    pub draws: Vec<Draw<'a>>,
    /// The splits in the largest tree.
    pub most_splits: usize,
}

impl<'a> Draws<'a> {
    /// The draws in `segments`, each of which a [`Recorder`] wrote.
    pub fn read(grid: &Grid, segments: impl Iterator<Item = &'a Value<'a>>) -> Result<Self> {
        let (mut draws, mut most_splits) = (Vec::new(), 0);
        for segment in segments {
            let count = segment.count("draws")?;
            let trees: &[TreeRecord] = segment.integers("trees")?.as_chunks().0;
            let mut rest: &[SplitRecord] = segment.integers("splits")?.as_chunks().0;
            let subsets = segment.bytes("subsets")?.as_chunks().0;
            let numbers: &[f32] = bytemuck::cast_slice(segment.integers("numbers")?);
            memory::reserve(&mut draws, count);
            for number in 0..count {
                let trees = share(trees, number, count);
                let (total, most) = trees
                    .iter()
                    .fold((0, 0), |(sum, most), &[splits, _]| (sum + splits, splits.max(most)));
                most_splits = most_splits.max(most as usize);
                let splits = rest.split_off(..total as usize).ok_or(Error::Damaged)?;
                draws.push(Draw { trees, splits, subsets, numbers: share(numbers, number, count) });
            }
        }
        Ok(Self { grid: grid.clone(), draws, most_splits })
    }

    /// Keeps the draws at `positions`, in that order.
    pub fn select(&mut self, positions: &[usize]) -> Result<()> {
        Error::require(positions.iter().all(|&at| at < self.draws.len()), "the draws exist")?;
        self.draws = memory::collect(positions.iter().map(|&at| self.draws[at]));
        Ok(())
    }

    /// Sends missing values the way of `donors`. The rewritten splits live in `storage`.
    pub fn lend(&mut self, donors: &Donors<'_>, storage: &'a mut Vec<SplitRecord>) -> Result<()> {
        let Donors { columns, values: donors } = donors;
        let fits = donors.rows() == self.draws.len() && donors.columns() == columns.len();
        Error::require(fits, "each draw has a donor for each column")?;
        let grid = &self.grid;
        let mut lent = vec![None; grid.len()];
        for (position, &column) in columns.iter().enumerate() {
            if let Some(Column::Ordered { missing: false, .. }) = grid.get(column) {
                lent[column] = Some(donors.column(position));
            }
        }
        for (number, draw) in self.draws.iter().enumerate() {
            memory::extend(
                storage,
                draw.splits.iter().map(|record @ &[node, column, code, jump]| {
                    let sends_left = |donors: &[f64]| {
                        Split::from(record).rule.sends_left(donors[number], grid, &[])
                    };
                    [
                        node,
                        column,
                        code | i32::from(lent[column as usize].is_some_and(sends_left)),
                        jump,
                    ]
                }),
            );
        }
        let mut rest = &storage[..];
        for draw in &mut self.draws {
            (draw.splits, rest) = rest.split_at(draw.splits.len());
        }
        Ok(())
    }
}

/// What a [`Recorder`] wrote, with only the draws at `positions`.
pub fn thin(records: &Value<'_>, positions: &[usize]) -> Result<Value<'static>> {
    let mut kept = Draws::read(&Grid::new(Vec::new())?, std::iter::once(records))?;
    kept.select(positions)?;
    let joined = |part: for<'d> fn(&Draw<'d>) -> &'d [i32]| {
        let mut all = Vec::new();
        kept.draws.iter().for_each(|draw| memory::extend(&mut all, part(draw).iter().copied()));
        all
    };
    Ok(crate::record!(
        draws = positions.len(),
        trees = joined(|draw| draw.trees.as_flattened()),
        splits = joined(|draw| draw.splits.as_flattened()),
        subsets = memory::collect(records.bytes("subsets")?.iter().copied()),
        numbers = joined(|draw| bytemuck::cast_slice(draw.numbers))
    ))
}

/// One of `count` equal parts.
fn share<T>(all: &[T], number: usize, count: usize) -> &[T] {
    &all[number * (all.len() / count)..][..all.len() / count]
}
