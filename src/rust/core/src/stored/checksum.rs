//! Catches damage to draws that have been out of the core's hands.

use std::hash::Hasher;

use twox_hash::XxHash3_64;

use crate::data::Grid;
use crate::value::Value;
use crate::{Error, Result};

/// A hash of the layout and the segments in `stored`.
pub fn checksum(stored: &Value<'_>) -> Result<Vec<u8>> {
    let mut parts = ["grid", "centers", "steps", "terms", "segments"].into_iter();
    let hash = parts.try_fold(0, |hash, name| stored.get(name).map(|part| part.hash(hash)))?;
    Ok(hash.to_le_bytes().to_vec())
}

/// Fails unless `stored` matches its field `checksum`.
pub fn verify(stored: &Value<'_>) -> Result<()> {
    compare(stored, checksum(stored))
}

/// As [`verify`], for the single forest of format 1.
pub fn verify_format_1(trees: &Value<'_>) -> Result<()> {
    compare(trees, checksum_of_format_1(trees))
}

fn compare(stored: &Value<'_>, found: Result<Vec<u8>>) -> Result<()> {
    let intact = found.is_ok_and(|found| stored.bytes("checksum") == Ok(&found));
    intact.ok_or(Error::Damaged)
}

fn checksum_of_format_1(trees: &Value<'_>) -> Result<Vec<u8>> {
    let mut frame = XxHash3_64::new();
    for name in ["center", "step", "ntree"] {
        frame.write(&trees.number(name)?.to_ne_bytes());
    }
    for column in Grid::read(trees.get("grid")?)?.iter() {
        let (cuts, levels, flag) = column.parts();
        frame.write(bytemuck::cast_slice(&[cuts.len() as u64, levels as u64, u64::from(flag)]));
        frame.write(bytemuck::cast_slice(cuts));
    }
    let mut hash = frame.finish();
    for segment in trees.get("segments")?.elements() {
        let [trees, splits] = [segment.integers("trees")?, segment.integers("splits")?];
        let parts =
            [bytemuck::cast_slice(trees), bytemuck::cast_slice(splits), segment.bytes("subsets")?];
        hash = parts.into_iter().fold(hash, XxHash3_64::oneshot_with_seed);
    }
    Ok(hash.to_le_bytes().to_vec())
}
