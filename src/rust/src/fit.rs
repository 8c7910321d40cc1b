//! Learns the grid and runs BART's chains, for a fit or for cross-validation.

use extendr_api::prelude::*;
use rustbart_core::data::{Grid, Kind, Spacing};
use rustbart_core::model::{Data, Model};
use rustbart_core::prior::{DEPTH_RANGES, LeafPrior};
use rustbart_core::run::{self, Plan};
use rustbart_core::schedule::Schedule;
use rustbart_core::stored::Stored;
use rustbart_core::training_fits::TrainingFits;
use rustbart_core::value::Value;
use rustbart_core::{Error, Result, record, validation};

use crate::session::{Session, kernels};
use crate::{convert, stored};

/// Up to this many values have their cuts found in a millisecond.
const BRIEF_VALUES: usize = 20_000;
/// Up to this many passes over a hundred rows take a few milliseconds.
const BRIEF_PASSES: f64 = 20_000.0;
/// What a family's update counts for. It keeps a brief run of the slowest under a tenth of a second.
const FAMILY_PASSES: f64 = 50.0;

#[extendr]
fn rust_grid(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ &Session { args, .. }| {
        let spacing = match args.text("spacing")? {
            "even" => Spacing::Even,
            "rank" => Spacing::Rank,
            _ => Spacing::Blend,
        };
        let kind = |(&cuts, &levels): (&i32, &i32)| match levels {
            0 => Kind::Ordered(cuts as usize, spacing),
            _ => Kind::Levels(levels as usize),
        };
        let kinds: Vec<Kind> =
            args.integers("numcut")?.iter().zip(args.integers("levels")?).map(kind).collect();
        let x = args.matrix("x")?;
        let learn = |monitor: &_| Grid::learn(x, &kinds, monitor);
        convert::write(&session.run_if_long(x.rows() * x.columns() > BRIEF_VALUES, learn)?.write())
    })
}

// A list of two: the `layout` and the `chains`, then the draws at the training rows of as many
// predictors as `kept_fits` says.
#[extendr]
fn rust_sample(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ &Session { args, .. }| {
        let earlier = args.find("earlier").map(stored::open).transpose()?;
        let read = |plan| read_plan(plan, earlier.as_ref());
        let plans = args.get("plans")?.elements().map(read).collect::<Result<Vec<_>>>()?;
        let (predictors, offset) = (
            args.optional("kept_fits", Value::count)?.unwrap_or(0),
            args.optional("offset", Value::doubles)?,
        );
        let draws = plans.iter().map(|plan| plan.schedule.draws).sum();
        let shape = [draws, args.matrix("x")?.rows() * predictors];
        let kernels = kernels()?.with_threads(session.threads()? / plans.len().max(1));
        let (fits, result) = convert::with_matrix(shape, |array| {
            session.run_if_long(!is_brief(args, &plans)?, |monitor| {
                let model = Model::read(args, &Data::read(args, kernels, monitor)?)?;
                let fits = (predictors > 0).then_some(TrainingFits { array, predictors, offset });
                let chains = Value::list(run::chains(&model, &plans, fits, monitor)?);
                Ok(record!(layout = model.layout().into_exact(), chains = chains))
            })
        })?;
        Ok(List::from_values([convert::write(&result)?, fits]).into())
    })
}

/// Whether the chains end too soon to need threads or an interrupt. A sweep counts as a pass for
/// each tree and column, plus the family's. A term that is no forest, or a burn-in that can grow, may
/// take any time.
fn is_brief(args: &Value<'_>, plans: &[Plan<'_>]) -> Result<bool> {
    let trees = |term: &Value<'_>| term.number("ntree").unwrap_or(f64::INFINITY);
    let sweeps = |plan: &Plan<'_>| (plan.schedule.burn_in + plan.schedule.sweeps) as f64;
    let x = args.matrix("x")?;
    let passes = plans.iter().map(sweeps).sum::<f64>()
        * (args.get("terms")?.elements().map(trees).sum::<f64>()
            + x.columns() as f64
            + FAMILY_PASSES)
        * x.rows().div_ceil(100) as f64;
    Ok(passes <= BRIEF_PASSES && args.find("gauge").is_none())
}

/// A plan with a `start` runs on from that `draw` of the `earlier` fit.
fn read_plan<'a>(plan: &'a Value<'a>, earlier: Option<&Stored<'a>>) -> Result<Plan<'a>> {
    let read_start = |start: &'a Value<'a>| {
        Ok((earlier.ok_or(Error::Damaged)?.draw(start.count("draw")?.wrapping_sub(1))?, start))
    };
    Ok(Plan {
        schedule: Schedule::read(plan)?,
        start: plan.find("start").map(read_start).transpose()?,
    })
}

#[extendr]
fn rust_validate(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, monitor| validation::run(args, kernels()?, monitor))
}

// The `range` that a family's prior on f(x) covers, and quantiles of the prior on a learned `k`.
#[extendr]
fn rust_prior(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, _| {
        let family = rustbart_core::family::read(args.get("family")?)?;
        let range = [-1.0, 1.0].map(|side| family.scales()[0].apply(side * family.half_range(0)));
        Ok(record!(range = range.to_vec(), k = LeafPrior::k_quantiles(1000)))
    })
}

// The ends of the range of a learned base, then of a learned power.
#[extendr]
fn rust_depth_ranges() -> Vec<f64> {
    DEPTH_RANGES.iter().flat_map(|range| [range.start, range.end]).collect()
}

extendr_module! {
    mod fit;
    fn rust_grid;
    fn rust_sample;
    fn rust_validate;
    fn rust_prior;
    fn rust_depth_ranges;
}
