//! Runs the chains of the ridge and the lasso, and predicts from their draws.

use extendr_api::prelude::*;
use rustbart_core::linear::{self, Lambda, Output, Penalty, Predictions, Prior, Reduced};
use rustbart_core::schedule::Schedule;
use rustbart_core::value::Value;
use rustbart_core::{Error, Result, record};

use crate::session::Session;
use crate::summary::summarise;

#[extendr]
fn rust_sample_linear(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, monitor| {
        let data = Reduced::new(
            args.matrix("x")?,
            args.doubles("y")?,
            args.number("residual_squares")?,
            args.count("rows")?,
        )?;
        let prior = read_prior(args.get("prior")?)?;
        let schedules =
            args.get("plans")?.elements().map(Schedule::read).collect::<Result<Vec<_>>>()?;
        let write = |Output { beta, level, sigma, lambda }| {
            record!(beta = beta, level = level, sigma = sigma, lambda = lambda)
        };
        Ok(Value::list(linear::run(&data, prior, &schedules, monitor)?.into_iter().map(write)))
    })
}

fn read_prior(prior: &Value<'_>) -> Result<Prior> {
    let lambda = match *prior.doubles("lambda")? {
        [value] => Lambda::Fixed(value),
        [shape, rate] => Lambda::Gamma(shape, rate),
        _ => return Err(Error::Invalid("lambda is a value, or a shape and a rate")),
    };
    Ok(Prior {
        penalty: if prior.flag("lasso") { Penalty::Lasso } else { Penalty::Ridge },
        lambda,
        sigma: prior.optional("sigma", Value::number)?,
    })
}

#[extendr]
fn rust_predict_linear(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ &Session { args, .. }| {
        let (intercept, beta) = (args.doubles("intercept")?, args.doubles("beta")?);
        summarise(session, &Predictions::new(intercept, beta, args.matrix("x")?)?)
    })
}

extendr_module! {
    mod linear;
    fn rust_sample_linear;
    fn rust_predict_linear;
}
