//! Moves stored trees between R and the core, and answers questions about them.

use extendr_api::prelude::*;
use rustbart_core::data::Column;
use rustbart_core::forest::{
    Donors, Draw, Focus, Forest, Frame, ListedNode, PairCount, SplitRecord,
};
use rustbart_core::model::Scale;
use rustbart_core::{Error, Result};

use crate::fields::{Fields, double_vector, integer_vector};
use crate::model::read_grid;
use crate::session::{Session, kernels};

/// The `trees` component of a fit.
pub struct StoredForest<'a> {
    frame: Frame,
    segments: Vec<Draw<'a>>,
    checksum: Option<u64>,
}

impl<'a> StoredForest<'a> {
    /// A part that is absent or of the wrong type counts as damage.
    pub fn read(trees: &'a Fields) -> Result<Self> {
        let read = || {
            let scale = Scale { center: trees.number("center")?, step: trees.number("step")? };
            let frame = Frame {
                grid: read_grid(trees.get("grid")?)?,
                scale,
                tree_count: trees.count("ntree")?,
            };
            let segments = trees
                .get("segments")?
                .elements()
                .iter()
                .map(read_segment)
                .collect::<Result<_>>()?;
            let checksum = trees
                .bytes("checksum")
                .ok()
                .and_then(|bytes| bytes.try_into().ok())
                .map(u64::from_le_bytes);
            Ok(Self { frame, segments, checksum })
        };
        read().map_err(|_: Error| Error::Damaged)
    }

    pub fn open(&self) -> Result<Forest<'_>> {
        Forest::verified(&self.frame, &self.segments, self.checksum.ok_or(Error::Damaged)?)
    }

    /// The forest, ready for new rows whose missing values follow the `donors` in `args`.
    pub fn open_for<'b>(
        &'b self,
        args: &Fields,
        storage: &'b mut Vec<SplitRecord>,
    ) -> Result<Forest<'b>> {
        let mut forest = self.open()?;
        if let Some(donors) = read_donors(args)? {
            forest.lend(&donors, storage)?;
        }
        Ok(forest)
    }
}

fn read_segment(segment: &Fields) -> Result<Draw<'_>> {
    Ok(Draw {
        trees: records(segment.integers("trees")?)?,
        splits: records(segment.integers("splits")?)?,
        subsets: records(segment.bytes("subsets")?)?,
    })
}

fn records<T, const N: usize>(values: &[T]) -> Result<&[[T; N]]> {
    let (records, []) = values.as_chunks() else { return Err(Error::Damaged) };
    Ok(records)
}

pub fn write_segment(segment: Draw<'_>) -> List {
    list!(
        trees = integer_vector(segment.trees.as_flattened()),
        splits = integer_vector(segment.splits.as_flattened()),
        subsets = Raw::from_bytes(segment.subsets.as_flattened())
    )
}

pub fn read_donors(args: &Fields) -> Result<Option<Donors<'_>>> {
    let read = |donors| {
        Ok(Donors {
            columns: Fields::positions(donors, "columns")?,
            values: donors.matrix("values")?,
        })
    };
    args.optional("donors").map(read).transpose()
}

// Gives newly assembled trees their checksum, and counts their splits.
#[extendr]
fn rust_seal(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |Session { args, .. }| {
        let stored = StoredForest::read(args.get("trees")?)?;
        let forest = Forest::new(&stored.frame, &stored.segments);
        let mut counts = RMatrix::<i32>::new(forest.draws.len(), stored.frame.grid.len());
        forest.count_splits(counts.data_mut());
        let checksum = stored.frame.checksum(&stored.segments).to_le_bytes();
        Ok(list!(checksum = Raw::from_bytes(&checksum), varcount = counts).into())
    })
}

#[extendr]
fn rust_dependence(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let (stored, mut storage) = (StoredForest::read(args.get("trees")?)?, Vec::new());
        let forest = stored.open_for(args, &mut storage)?;
        let read = |focus| {
            Ok(Focus {
                columns: Fields::positions(focus, "columns")?,
                settings: focus.matrix("settings")?,
            })
        };
        let foci = args.get("foci")?.elements().iter().map(read).collect::<Result<Vec<_>>>()?;
        let (x, kernels) = (args.matrix("x")?, kernels()?);
        Ok(List::from_values(
            session.run(|monitor| forest.partial_dependence(x, &foci, kernels, monitor))?,
        )
        .into())
    })
}

// A row for each pair of variables and draw in which they meet.
#[extendr]
fn rust_pairs(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |Session { args, .. }| {
        let stored = StoredForest::read(args.get("trees")?)?;
        let variables: Vec<u32> =
            args.integers("variables")?.iter().map(|&variable| variable as u32).collect();
        Error::require(variables.len() == stored.frame.grid.len(), "each column has one variable")?;
        let mut table: [Vec<i32>; 4] = Default::default();
        for PairCount { variables: [first, second], draw, trees } in
            stored.open()?.count_pairs(&variables)
        {
            let row = [first as i32, second as i32, draw as i32 + 1, trees as i32];
            table.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        }
        let [first, second, draw, trees] = table.map(|column| integer_vector(&column));
        Ok(list!(first = first, second = second, draw = draw, trees = trees).into())
    })
}

// A row for each node of the chosen trees in the chosen draws, as eight numbers in turn: draw, tree,
// node, parent, depth, column, cut and value. `left` holds a byte for each node's missing value and,
// at a split on levels, one for each level: whether it goes left.
#[extendr]
fn rust_nodes(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |Session { args, .. }| {
        let stored = StoredForest::read(args.get("trees")?)?;
        let (forest, grid, chosen) =
            (stored.open()?, &stored.frame.grid, args.positions("which_trees")?);
        let (mut table, mut left) = (Vec::new(), Vec::new());
        for draw in args.positions("which_draws")? {
            let subsets = forest.draws.get(draw).ok_or(Error::Invalid("the draws exist"))?.subsets;
            let trees = forest.list_nodes(draw);
            for &tree in &chosen {
                let nodes = trees.get(tree).ok_or(Error::Invalid("the trees exist"))?;
                for (node, &ListedNode { parent, depth, rule, value }) in nodes.iter().enumerate() {
                    let (cuts, levels, _) = rule
                        .map(|rule| Column::parts(&grid[rule.column as usize]))
                        .unwrap_or_default();
                    let cut =
                        rule.and_then(|rule| cuts.get((rule.bins_left() as usize).checked_sub(1)?));
                    let number = |position: Option<usize>| {
                        position.map_or(f64::na(), |position| position as f64 + 1.0)
                    };
                    table.extend([Some(draw), Some(tree), Some(node), parent].map(number));
                    table.extend([depth as f64, number(rule.map(|rule| rule.column as usize))]);
                    table.extend([
                        cut.copied().unwrap_or(f64::na()),
                        if rule.is_none() { value } else { f64::na() },
                    ]);
                    let values =
                        std::iter::once(f64::NAN).chain((1..=levels).map(|level| level as f64));
                    left.extend(values.map(|value| {
                        u8::from(rule.is_some_and(|rule| rule.sends_left(value, grid, subsets)))
                    }));
                }
            }
        }
        Ok(list!(table = double_vector(&table), left = Raw::from_bytes(&left)).into())
    })
}

extendr_module! {
    mod forest;
    fn rust_seal;
    fn rust_dependence;
    fn rust_pairs;
    fn rust_nodes;
}
