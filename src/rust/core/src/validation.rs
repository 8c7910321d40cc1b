//! Cross-validation: many fits on one pool, each scored on held-out rows and then dropped.

use rayon::prelude::*;

use crate::chains::{self, Plan};
use crate::data::{Grid, Index, Matrix};
use crate::forest::{Donors, Forest, Frame, Predictions};
use crate::kernels::Kernels;
use crate::model::{Prior, Response};
use crate::sampler::Posterior;
use crate::summary::{Noise, Summary};
use crate::workers::Monitor;
use crate::{Error, Result};

/// Rows that a fit has not seen.
#[derive(Clone, Copy)]
pub struct HeldOut<'a> {
    /// Their predictors.
    pub x: Matrix<'a>,
    /// Their offsets.
    pub offset: Option<&'a [f64]>,
    /// For regression, their responses and weights; `None` for probit.
    pub observed: Option<(&'a [f64], &'a [f64])>,
}

/// One division of the rows.
pub struct Fold<'a> {
    /// The training predictors.
    pub x: Matrix<'a>,
    /// The grid learned from them.
    pub grid: Grid,
    /// The other rows.
    pub held_out: HeldOut<'a>,
}

/// Makes a response model when its turn comes, so that only running jobs hold one.
pub type ResponseBuilder<'a> = Box<dyn Fn() -> Result<Box<dyn Response>> + Sync + 'a>;

/// One fit.
pub struct Job<'a> {
    /// The position of its fold.
    pub fold: usize,
    /// The prior on its trees.
    pub prior: Prior,
    /// The response at its training rows.
    pub response: ResponseBuilder<'a>,
    /// Its chains.
    pub plans: Vec<Plan<'a>>,
    /// For held-out values that are missing where no training value is.
    pub donors: Option<Donors<'a>>,
}

/// For each job, and each held-out row in turn: the predicted mean and, for regression, the
/// predictive probability of a response below the observed one.
pub fn run(
    folds: &[Fold<'_>],
    jobs: &[Job<'_>],
    kernels: Kernels,
    monitor: &Monitor,
) -> Result<Vec<Vec<f64>>> {
    Error::require(jobs.iter().all(|job| job.fold < folds.len()), "each job has a fold")?;
    let indexes = folds
        .iter()
        .map(|fold| Index::new(fold.x, &fold.grid, kernels, monitor))
        .collect::<Result<Vec<_>>>()?;
    jobs.par_iter()
        .with_max_len(1)
        .map(|job| score(job, &folds[job.fold], &indexes[job.fold], monitor))
        .collect()
}

fn score(job: &Job<'_>, fold: &Fold<'_>, index: &Index, monitor: &Monitor) -> Result<Vec<f64>> {
    let (Fold { grid, held_out, .. }, response) = (fold, &*(job.response)()?);
    let outputs = chains::run(
        Posterior { grid, index, response, prior: &job.prior },
        &job.plans,
        None,
        monitor,
    )?;
    let frame =
        Frame { grid: grid.clone(), scale: response.scale(), tree_count: job.prior.tree_count };
    let segments: Vec<_> = outputs.iter().map(|output| output.trees.records()).collect();
    let mut storage = Vec::new();
    let mut forest = Forest::new(&frame, &segments);
    if let Some(donors) = &job.donors {
        forest.lend(donors, &mut storage)?;
    }
    let source = &Predictions::new(&forest, held_out.x, index.kernels)?;
    let summary = Summary { source, offset: held_out.offset, probit: held_out.observed.is_none() };
    let mut scores = vec![0.0; held_out.x.rows() * if summary.probit { 1 } else { 2 }];
    match held_out.observed {
        None => summary.means(&mut scores, monitor)?,
        Some((y, weights)) => {
            let sigma: Vec<f64> =
                outputs.iter().flat_map(|output| output.trace.iter().copied()).collect();
            summary.assess(y, Noise { sigma: &sigma, weights }, &mut scores, monitor)?;
        }
    }
    Ok(scores)
}
