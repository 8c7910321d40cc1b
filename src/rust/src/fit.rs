//! Learns the grid and runs BART's chains, for a fit or for cross-validation.

use extendr_api::prelude::*;
use rustbart_core::chains::{self, Output, Plan, TrainingFits};
use rustbart_core::data::{Grid, Index, Kind, Spacing};
use rustbart_core::sampler::{Hyperparameters, Posterior};
use rustbart_core::validation::{self, Fold, HeldOut, Job};
use rustbart_core::{Error, Result};

use crate::fields::{Fields, double_vector, new_matrix};
use crate::forest::{StoredForest, read_donors, write_segment};
use crate::model::{read_grid, read_prior, read_response, read_schedule, write_grid};
use crate::session::{Session, kernels};

#[extendr]
fn rust_grid(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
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
        Ok(write_grid(&session.run(|monitor| Grid::learn(x, &kinds, monitor))?))
    })
}

#[extendr]
fn rust_sample(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let (x, kernels) = (args.matrix("x")?, kernels()?);
        let (grid, prior) = (&read_grid(args.get("grid")?)?, &read_prior(args.get("prior")?)?);
        Error::require(x.columns() == grid.len(), "the grid has the columns of x")?;
        let response = &*read_response(args.get("response")?)?()?;
        let earlier = args.optional("earlier").map(StoredForest::read).transpose()?;
        let plans = read_plans(args, earlier.as_ref())?;

        let draws = plans.iter().map(|plan| plan.schedule.draws).sum();
        let mut fits = args.flag("keep_fits")?.then(|| new_matrix(draws, x.rows()));
        let offset = args.optional_doubles("offset")?;
        let target = fits.as_mut().map(|fits| TrainingFits { matrix: fits.data_mut(), offset });
        let outputs = session.run(|monitor| {
            let index = &Index::new(x, grid, kernels, monitor)?;
            chains::run(Posterior { grid, index, response, prior }, &plans, target, monitor)
        })?;
        let (chains, scale) =
            (List::from_values(outputs.into_iter().map(write_output)), response.scale());
        Ok(list!(
            chains = chains,
            fits = fits.map_or(r!(NULL), Robj::from),
            center = scale.center,
            step = scale.step
        )
        .into())
    })
}

/// A plan with a `start` runs on from that draw of the `earlier` forest.
fn read_plans<'a>(args: &Fields, earlier: Option<&'a StoredForest<'a>>) -> Result<Vec<Plan<'a>>> {
    let draws =
        earlier.map(StoredForest::open).transpose()?.map_or_else(Vec::new, |forest| forest.draws);
    let read_start = |start: &Fields| {
        let draw = draws.get(start.count("draw")?.wrapping_sub(1)).ok_or(Error::Damaged)?;
        let (k, concentration) = (start.number("k")?, start.number("concentration")?);
        Ok((*draw, Hyperparameters { k, concentration, shares: start.doubles("shares")?.to_vec() }))
    };
    let read = |plan: &Fields| {
        Ok(Plan {
            schedule: read_schedule(plan)?,
            start: plan.optional("start").map(read_start).transpose()?,
        })
    };
    args.get("plans")?.elements().iter().map(read).collect()
}

fn write_output(output: Output) -> List {
    let Hyperparameters { k, concentration, shares } = output.last;
    let counts = |counts: [u64; 4]| double_vector(&counts.map(|count| count as f64));
    list!(
        segments = list!(write_segment(output.trees.records())),
        burn_in = output.burn_in_trace,
        trace = output.trace,
        k = output.k,
        fit_sums = output.fit_sums,
        proposed = counts(output.tally.proposed),
        accepted = counts(output.tally.accepted),
        state = list!(k = k, concentration = concentration, shares = shares)
    )
}

#[extendr]
fn rust_validate(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let folds =
            args.get("folds")?.elements().iter().map(read_fold).collect::<Result<Vec<_>>>()?;
        let jobs = args.get("jobs")?.elements().iter().map(read_job).collect::<Result<Vec<_>>>()?;
        let kernels = kernels()?;
        let scores = session.run(|monitor| validation::run(&folds, &jobs, kernels, monitor))?;
        Ok(List::from_values(scores).into())
    })
}

fn read_fold(fold: &Fields) -> Result<Fold<'_>> {
    let test = fold.get("test")?;
    let held_out = HeldOut {
        x: test.matrix("x")?,
        offset: test.optional_doubles("offset")?,
        observed: test.optional_doubles("y")?.zip(test.optional_doubles("weights")?),
    };
    Ok(Fold { x: fold.matrix("x")?, grid: read_grid(fold.get("grid")?)?, held_out })
}

fn read_job(job: &Fields) -> Result<Job<'_>> {
    Ok(Job {
        fold: job.count("fold")?.wrapping_sub(1),
        prior: read_prior(job.get("prior")?)?,
        response: read_response(job.get("response")?)?,
        plans: read_plans(job, None)?,
        donors: read_donors(job)?,
    })
}

extendr_module! {
    mod fit;
    fn rust_grid;
    fn rust_sample;
    fn rust_validate;
}
