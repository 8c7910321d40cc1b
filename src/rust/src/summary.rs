//! Answers questions about the draws at some rows.

use extendr_api::prelude::*;
use rustbart_core::Result;
use rustbart_core::shapley::Explanation;
use rustbart_core::summary::{DrawSource, Summary};

use crate::session::{Session, kernels};
use crate::{convert, stored};

/// Up to this many values for each draw take little longer than reading the draws.
const BRIEF_VALUES: usize = 32;

#[extendr]
fn rust_predict(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ &Session { args, .. }| {
        stored::open_chosen(args)?.at_rows(args, kernels()?, |source| summarise(session, source))
    })
}

// The same, from the draws by rows matrix `link`.
#[extendr]
fn rust_predict_from_link(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session| summarise(session, &session.args.matrix("link")?))
}

// Shapley values, in the shape that the explanation gives.
#[extendr]
fn rust_shapley(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ &Session { args, .. }| {
        stored::open_chosen(args)?.at_rows(args, kernels()?, |source| {
            let explanation = Explanation::read(args, source)?;
            let fill = |out: &mut [f64]| session.run(|monitor| explanation.write(out, monitor));
            Ok(convert::with_matrix(explanation.shape(), fill)?.0)
        })
    })
}

/// A matrix with a column for each row or group, which holds the output for one value after another.
pub fn summarise(session: &Session<'_>, source: &dyn DrawSource) -> Result<Robj> {
    let summary = Summary::read(session.args, source)?;
    let [numbers, values, rows] = summary.shape();
    let is_long = source.rows() * values > BRIEF_VALUES;
    let fill =
        |out: &mut [f64]| session.run_if_long(is_long, |monitor| summary.write(out, monitor));
    Ok(convert::with_matrix([numbers * values, rows], fill)?.0)
}

extendr_module! {
    mod summary;
    fn rust_predict;
    fn rust_predict_from_link;
    fn rust_shapley;
}
