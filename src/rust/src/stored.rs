//! Opens the draws that a fit stores, and gives new ones their checksum.

use extendr_api::prelude::*;
use rustbart_core::data::Grid;
use rustbart_core::stored::{self, Stored};
use rustbart_core::value::Value;
use rustbart_core::{Error, Result, draws, record};

use crate::convert;
use crate::session::Session;

/// The `trees` component of a fit.
pub fn open<'a>(trees: &'a Value<'a>) -> Result<Stored<'a>> {
    stored::verify(trees)?;
    read(trees)
}

fn read<'a>(trees: &'a Value<'a>) -> Result<Stored<'a>> {
    Stored::read(trees, trees.get("segments")?.elements())
}

/// The terms and draws that the call picks from its `trees`, which may be `verified` already.
pub fn open_chosen<'a>(args: &'a Value<'a>) -> Result<Stored<'a>> {
    let trees = args.get("trees")?;
    if args.flag("verified") { read(trees) } else { open(trees) }?.select(args)
}

// Gives newly assembled trees their checksum, and counts their splits.
#[extendr]
fn rust_seal(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |&Session { args, .. }| {
        let trees = args.get("trees")?;
        let (drawn, checksum) = (read(trees)?, convert::write(&stored::checksum(trees)?.into())?);
        let shape = [drawn.draw_count(), drawn.grid.len()];
        let (counts, ()) = convert::with_matrix(shape, |counts| drawn.count_splits(counts))?;
        Ok(list!(checksum = checksum, varcount = counts).into())
    })
}

// Checks the trees of format 1, and gives the layout that they have in the current format.
#[extendr]
fn rust_upgrade(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |trees, _| {
        stored::verify_format_1(trees)?;
        let layout = record!(
            grid = Grid::read(trees.get("grid")?)?.write(),
            centers = trees.number("center")?,
            steps = trees.number("step")?,
            terms = Value::list([record!(name = "hard", predictor = 1)])
        );
        Ok(layout.into_exact())
    })
}

#[extendr]
fn rust_verify(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session| {
        stored::verify(session.args.get("trees")?).map(|()| r!(NULL))
    })
}

// The `segments` of one chain, with only the draws in `which_draws`.
#[extendr]
fn rust_thin(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, _| {
        let (kept, mut before) = (args.positions("which_draws")?, 0);
        let thin = |segment: &Value<'_>| {
            let count = segment.elements().next().ok_or(Error::Damaged)?.count("draws")?;
            let own = kept.iter().filter_map(|at| at.checked_sub(before)).filter(|&at| at < count);
            let own: Vec<usize> = own.collect();
            before += count;
            let terms = segment.elements().map(|records| draws::thin(records, &own));
            Ok(Value::list(terms.collect::<Result<Vec<_>>>()?))
        };
        Ok(Value::list(args.get("segments")?.elements().map(thin).collect::<Result<Vec<_>>>()?))
    })
}

// The `layout` and `segments` of the terms inside the products of `trees`, on some `columns`.
#[extendr]
fn rust_inner_terms(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |&Session { args, .. }| {
        let trees = args.get("trees")?;
        stored::verify(trees)?;
        convert::write(&stored::inner_terms(trees, &args.positions("columns")?)?)
    })
}

extendr_module! {
    mod stored;
    fn rust_inner_terms;
    fn rust_seal;
    fn rust_upgrade;
    fn rust_verify;
    fn rust_thin;
}
