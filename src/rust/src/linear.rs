//! Runs the chains of the ridge and the lasso, and predicts from their draws.

use extendr_api::prelude::*;
use rustbart_core::linear::{self, Lambda, Output, Penalty, Predictions, Prior, Reduced};
use rustbart_core::{Error, Result};

use crate::fields::Fields;
use crate::model::read_schedule;
use crate::session::Session;
use crate::summary::summarise;

#[extendr]
fn rust_sample_linear(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let data = Reduced::new(
            args.matrix("x")?,
            args.doubles("y")?,
            args.number("residual_squares")?,
            args.count("rows")?,
        )?;
        let prior = read_prior(args.get("prior")?)?;
        let schedules =
            args.get("plans")?.elements().iter().map(read_schedule).collect::<Result<Vec<_>>>()?;
        let outputs = session.run(|monitor| linear::run(&data, prior, &schedules, monitor))?;
        let write = |Output { beta, level, sigma, lambda }| {
            list!(beta = beta, level = level, sigma = sigma, lambda = lambda)
        };
        Ok(List::from_values(outputs.into_iter().map(write)).into())
    })
}

fn read_prior(prior: &Fields) -> Result<Prior> {
    let lambda = match *prior.doubles("lambda")? {
        [value] => Lambda::Fixed(value),
        [shape, rate] => Lambda::Gamma(shape, rate),
        _ => return Err(Error::Invalid("lambda is a value, or a shape and a rate")),
    };
    Ok(Prior {
        penalty: if prior.flag("lasso")? { Penalty::Lasso } else { Penalty::Ridge },
        lambda,
        sigma: prior.optional("sigma").map(|_| prior.number("sigma")).transpose()?,
    })
}

#[extendr]
fn rust_predict_linear(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let (intercept, beta) = (args.doubles("intercept")?, args.doubles("beta")?);
        summarise(session, &Predictions::new(intercept, beta, args.matrix("x")?)?)
    })
}

extendr_module! {
    mod linear;
    fn rust_sample_linear;
    fn rust_predict_linear;
}
