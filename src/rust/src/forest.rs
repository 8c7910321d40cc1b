//! Moves stored trees between R and the core.

use extendr_api::prelude::*;
use rustbart_core::forest::{Donors, Draw, Forest, Frame, SplitRecord};
use rustbart_core::model::Scale;
use rustbart_core::{Error, Result};

use crate::fields::{Fields, record_matrix};
use crate::model::read_grid;
use crate::session::Session;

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
        trees = record_matrix(segment.trees),
        splits = record_matrix(segment.splits),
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

extendr_module! {
    mod forest;
    fn rust_seal;
}
