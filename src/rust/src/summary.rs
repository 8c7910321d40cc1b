//! Predicts new rows: draws, means, intervals or averages.

use extendr_api::prelude::*;
use rustbart_core::Result;
use rustbart_core::forest::Predictions;
use rustbart_core::summary::{DrawSource, Noise, Summary};

use crate::fields::new_matrix;
use crate::forest::StoredForest;
use crate::session::{Session, kernels};

#[extendr]
fn rust_predict(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let (stored, mut storage) = (StoredForest::read(args.get("trees")?)?, Vec::new());
        let forest = stored.open_for(args, &mut storage)?;
        summarise(session, &Predictions::new(&forest, args.matrix("x")?, kernels()?)?)
    })
}

/// The `output` that the call asks for. All but "average" are a matrix with a column for each row.
pub fn summarise(session: &Session, source: &dyn DrawSource) -> Result<Robj> {
    let args = &session.args;
    let summary =
        Summary { source, offset: args.optional_doubles("offset")?, probit: args.flag("probit")? };
    let output = args.text("output")?;
    if output == "average" {
        return Ok(session.run(|monitor| summary.average(monitor))?.into());
    }
    let probabilities = args.optional_doubles("probabilities")?.unwrap_or_default();
    let noise = args.optional_doubles("sigma")?.zip(args.optional_doubles("weights")?);
    let noise = noise.map(|(sigma, weights)| Noise { sigma, weights });
    let width = match output {
        "draws" => source.draw_count(),
        "means" => 1,
        _ => 2 + probabilities.len(),
    };
    let mut result = new_matrix(width, source.rows());
    let out = result.data_mut();
    session.run(|monitor| match output {
        "draws" => summary.draws(out, monitor),
        "means" => summary.means(out, monitor),
        _ => summary.describe(probabilities, noise, out, monitor),
    })?;
    Ok(result.into())
}

extendr_module! {
    mod summary;
    fn rust_predict;
}
