//! Fits a model and scores it on held-out rows, without keeping its trees.

use crate::Result;
use crate::chains::{self, Plan};
use crate::data::Matrix;
use crate::forest::{Forest, Frame, Predictions};
use crate::sampler::Posterior;
use crate::summary::{Noise, Summary};
use crate::workers::Monitor;

/// Rows that the fit has not seen.
#[derive(Clone, Copy)]
pub struct HeldOut<'a> {
    /// Their predictors.
    pub x: Matrix<'a>,
    /// Their offsets.
    pub offset: Option<&'a [f64]>,
    /// For regression, their responses and weights; `None` for probit.
    pub observed: Option<(&'a [f64], &'a [f64])>,
    /// The arguments of [`Forest::lend`].
    pub donors: (&'a [usize], Matrix<'a>),
}

/// Runs `plans`, then gives for each held-out row in turn its predicted mean and, for regression,
/// the predictive probability of a response below the observed one.
pub fn score(
    posterior: Posterior<'_>,
    plans: &[Plan<'_>],
    held_out: HeldOut<'_>,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let outputs = chains::run(posterior, plans, None, monitor)?;
    let frame = Frame {
        grid: posterior.grid.clone(),
        scale: posterior.response.scale(),
        tree_count: posterior.prior.tree_count,
    };
    let segments: Vec<_> = outputs.iter().map(|output| output.trees.records()).collect();
    let mut lent = Vec::new();
    let mut forest = Forest::new(&frame, &segments);
    forest.lend(held_out.donors.0, held_out.donors.1, &mut lent)?;
    let source = Predictions::new(&forest, held_out.x, posterior.index.kernels)?;
    let summary =
        Summary { source: &source, offset: held_out.offset, probit: held_out.observed.is_none() };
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
