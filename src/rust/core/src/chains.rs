//! Runs chains side by side on the current rayon pool, and keeps their draws.

use rayon::prelude::*;

use crate::forest::{Draw, Recorder, Segment};
use crate::model::Scale;
use crate::sampler::{Chain, Hyperparameters, Posterior, Tally};
use crate::workers::Monitor;
use crate::{Error, Result};

/// Draws of the training fit are written this many at a time, to fill whole cache lines.
const FIT_BATCH: usize = 32;

/// The length and the random stream of one chain, of any model.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// Seeds the chain's own generator.
    pub seed: u64,
    /// The sweeps before any is kept.
    pub burn_in: usize,
    /// The sweeps after that.
    pub sweeps: usize,
    /// How many of those to keep, evenly spaced and ending with the last.
    pub draws: usize,
}

/// What becomes of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It is this sweep of the burn-in, counting from 0.
    BurnIn(usize),
    /// It falls between kept draws.
    Thinned,
    /// It is kept.
    Kept,
}

impl Schedule {
    /// Calls `sweep` for each sweep in turn, and reports progress.
    pub fn follow(
        &self,
        monitor: &Monitor,
        mut sweep: impl FnMut(Stage) -> Result<()>,
    ) -> Result<()> {
        Error::require(
            0 < self.draws && self.draws <= self.sweeps,
            "a chain keeps from one to all of its sweeps",
        )?;
        let kept_by = |sweep: usize| sweep as u64 * self.draws as u64 / self.sweeps as u64;
        let stages = (0..self.sweeps)
            .map(|s| if kept_by(s + 1) > kept_by(s) { Stage::Kept } else { Stage::Thinned });
        (0..self.burn_in).map(Stage::BurnIn).chain(stages).try_for_each(|stage| {
            monitor.check()?;
            sweep(stage)?;
            monitor.advance(1);
            Ok(())
        })
    }
}

/// One chain of BART to run.
pub struct Plan<'a> {
    /// Its length and seed.
    pub schedule: Schedule,
    /// Where an earlier run ended; `None` starts from single leaves.
    pub start: Option<(Draw<'a>, Hyperparameters)>,
}

/// What one chain keeps.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The trees of each draw.
    pub trees: Segment,
    /// [`Chain::trace`] at each sweep of the burn-in.
    pub burn_in_trace: Vec<f64>,
    /// The same at each draw.
    pub trace: Vec<f64>,
    /// k at each draw.
    pub k: Vec<f64>,
    /// Each training row's sum over the draws of its fit, in steps.
    pub fit_sums: Vec<f64>,
    /// The moves after the burn-in.
    pub tally: Tally,
    /// With the last draw, the state to run on from.
    pub last: Hyperparameters,
}

/// Where the draws of f at the training rows go.
pub struct TrainingFits<'a> {
    /// A draws by rows matrix, with the chains' draws one after another.
    pub matrix: &'a mut [f64],
    /// A known addition for each row.
    pub offset: Option<&'a [f64]>,
}

/// Runs a chain for each of `plans`.
pub fn run(
    posterior: Posterior<'_>,
    plans: &[Plan<'_>],
    fits: Option<TrainingFits<'_>>,
    monitor: &Monitor,
) -> Result<Vec<Output>> {
    let writers = match fits {
        Some(fits) => FitWriter::share(fits, posterior, plans)?.into_iter().map(Some).collect(),
        None => plans.iter().map(|_| None).collect::<Vec<_>>(),
    };
    plans
        .par_iter()
        .zip(writers)
        .with_max_len(1)
        .map(|(plan, writer)| run_chain(posterior, plan, writer, monitor))
        .collect()
}

fn run_chain(
    posterior: Posterior<'_>,
    plan: &Plan<'_>,
    mut writer: Option<FitWriter<'_>>,
    monitor: &Monitor,
) -> Result<Output> {
    let schedule = plan.schedule;
    let mut chain = Chain::new(posterior, schedule.seed)?;
    if let Some((draw, hyperparameters)) = &plan.start {
        chain.restore(*draw, hyperparameters)?;
    }
    let mut recorder = Recorder::new(posterior.grid, schedule.draws * posterior.prior.tree_count);
    let mut output = Output { fit_sums: vec![0.0; posterior.index.rows()], ..Output::default() };
    schedule.follow(monitor, |stage| {
        chain.holds_shares = plan.start.is_none()
            && matches!(stage, Stage::BurnIn(sweep) if sweep < schedule.burn_in / 2);
        chain.sweep(monitor)?;
        match stage {
            Stage::BurnIn(_) => {
                output.burn_in_trace.push(chain.trace());
                chain.tally = Tally::default();
            }
            Stage::Thinned => {}
            Stage::Kept => {
                chain.record(&mut recorder);
                output.trace.push(chain.trace());
                output.k.push(chain.k());
                output
                    .fit_sums
                    .iter_mut()
                    .zip(chain.fit())
                    .for_each(|(sum, fit)| *sum += f64::from(fit));
                writer.iter_mut().for_each(|writer| writer.add(chain.fit()));
            }
        }
        Ok(())
    })?;
    Ok(Output {
        trees: recorder.finish()?,
        tally: chain.tally,
        last: chain.hyperparameters(),
        ..output
    })
}

/// Writes one chain's part of [`TrainingFits`].
struct FitWriter<'a> {
    /// For each row, the draws still to be written.
    remaining: Vec<&'a mut [f64]>,
    /// The draws that are waiting, one after another.
    batch: Vec<f32>,
    offset: Option<&'a [f64]>,
    scale: Scale,
}

impl<'a> FitWriter<'a> {
    fn share(
        fits: TrainingFits<'a>,
        posterior: Posterior<'_>,
        plans: &[Plan<'_>],
    ) -> Result<Vec<Self>> {
        let (rows, draws) =
            (posterior.index.rows(), plans.iter().map(|plan| plan.schedule.draws).sum::<usize>());
        Error::require(
            draws > 0 && fits.matrix.len() == rows * draws,
            "the fits have room for each draw",
        )?;
        Error::require(
            fits.offset.is_none_or(|offset| offset.len() == rows),
            "each row has one offset",
        )?;
        let mut rest: Vec<&mut [f64]> = fits.matrix.chunks_mut(draws).collect();
        let writer = |plan: &Plan<'_>| {
            let part = |row: &mut &'a mut [f64]| {
                row.split_off_mut(..plan.schedule.draws).expect("the draws add up")
            };
            let remaining = rest.iter_mut().map(part).collect();
            Self {
                remaining,
                batch: Vec::new(),
                offset: fits.offset,
                scale: posterior.response.scale(),
            }
        };
        Ok(plans.iter().map(writer).collect())
    }

    fn add(&mut self, fit: impl Iterator<Item = f32>) {
        let rows = self.remaining.len();
        let count = FIT_BATCH.min(self.remaining[0].len());
        self.batch.reserve_exact(count * rows - self.batch.len());
        self.batch.extend(fit);
        if self.batch.len() < count * rows {
            return;
        }
        for (row, remaining) in self.remaining.iter_mut().enumerate() {
            let offset = self.offset.map_or(0.0, |offset| offset[row]);
            let values = remaining.split_off_mut(..count).expect("all rows are at the same draw");
            for (value, fit) in values.iter_mut().zip(self.batch.chunks_exact(rows)) {
                *value = self.scale.apply(fit[row].into()) + offset;
            }
        }
        self.batch.clear();
    }
}
