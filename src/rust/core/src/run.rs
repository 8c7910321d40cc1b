//! Runs chains side by side on the current rayon pool, and keeps their draws.

use rayon::prelude::*;

use crate::burn_in::BurnIn;
use crate::chain::Chain;
use crate::draws::{Draw, Recorder};
use crate::kernels::Kernels;
use crate::model::Model;
use crate::schedule::Schedule;
use crate::training_fits::{FitWriter, TrainingFits};
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::Scale;
use crate::{Result, memory, record};

/// One chain to run.
pub struct Plan<'a> {
    /// Its length and seed.
    pub schedule: Schedule,
    /// Where an earlier run ended: each term's last draw, and what [`Chain::save`] gave.
    pub start: Option<(Vec<Draw<'a>>, &'a Value<'a>)>,
}

/// Runs a chain for each of `plans`. Each gives a list:
///
/// | Field | Content |
/// |---|---|
/// | `segment` | The draws of each term. |
/// | `burn_in`, `trace` | [`Chain::trace`] at each sweep of the burn-in, and at each draw. |
/// | `traced` | The name of what they follow. |
/// | `names`, `parameters` | [`Chain::parameters`], draw after draw. |
/// | `family` | All that the family saves, draw after draw. |
/// | `fit_means` | The mean of the first predictor at each row, without its offset. |
/// | `moves`, `proposed`, `accepted` | The moves after the burn-in. |
/// | `state` | With the last draw, what a later run starts from. |
pub fn chains(
    model: &Model<'_>,
    plans: &[Plan<'_>],
    mut fits: Option<TrainingFits<'_>>,
    monitor: &Monitor,
) -> Result<Vec<Value<'static>>> {
    let writers = match &mut fits {
        Some(fits) => {
            let draws: Vec<usize> = plans.iter().map(|plan| plan.schedule.draws).collect();
            fits.writers(model, &draws)?.into_iter().map(Some).collect()
        }
        None => plans.iter().map(|_| None).collect::<Vec<_>>(),
    };
    let chains = plans.par_iter().zip(writers).with_max_len(1);
    let chains = chains
        .map(|(plan, writer)| run_chain(model, plan, writer, monitor))
        .collect::<Result<_>>()?;
    fits.into_iter().for_each(TrainingFits::centre);
    Ok(chains)
}

fn run_chain(
    model: &Model<'_>,
    plan: &Plan<'_>,
    mut writer: Option<FitWriter<'_>>,
    monitor: &Monitor,
) -> Result<Value<'static>> {
    let schedule = plan.schedule;
    let mut chain = model.chain(schedule.seed)?;
    if let Some((draws, state)) = &plan.start {
        chain.restore(draws, state)?;
    }
    let mut kept = Kept::new(model, &chain, schedule.draws);
    let mut burn_in = BurnIn::new(schedule.burn_in, model.gauge.as_ref(), &model.scales);
    while kept.burn_in.len() < burn_in.length {
        let done = kept.burn_in.len();
        chain.sweep(done < schedule.burn_in / 2 && plan.start.is_none(), monitor)?;
        memory::extend(&mut kept.burn_in, [chain.trace()]);
        burn_in.observe(done + 1, &chain);
        monitor.advance(usize::from(done < schedule.burn_in));
    }
    chain.take_tally();
    schedule.follow(monitor, |keep| {
        chain.sweep(false, monitor)?;
        if keep {
            kept.add(&chain, model.kernels);
            writer.iter_mut().for_each(|writer| writer.add(&chain));
        }
        Ok(())
    })?;
    kept.finish(&mut chain, model.scales[0])
}

/// What one chain has kept so far.
struct Kept {
    recorders: Vec<Recorder>,
    burn_in: Vec<f64>,
    trace: Vec<f64>,
    parameters: Vec<f64>,
    family: Vec<f64>,
    fit_sums: Vec<f64>,
}

impl Kept {
    fn new(model: &Model<'_>, chain: &Chain, draws: usize) -> Self {
        let recorders = chain.terms().map(|_| Recorder::new(&model.grid, draws)).collect();
        let [burn_in, trace, parameters, family] = Default::default();
        let fit_sums = memory::filled(0.0, model.rows);
        Self { recorders, burn_in, trace, parameters, family, fit_sums }
    }

    fn add(&mut self, chain: &Chain, kernels: Kernels) {
        chain.terms().zip(&mut self.recorders).for_each(|(term, recorder)| term.record(recorder));
        self.trace.push(chain.trace());
        memory::extend(&mut self.parameters, chain.parameters().into_iter().map(|named| named.1));
        memory::extend(&mut self.family, chain.family().save());
        let rows = self.fit_sums.iter_mut().zip(chain.fit(0));
        kernels.vectorize(|| rows.for_each(|(sum, fit)| *sum += f64::from(fit)));
    }

    fn finish(mut self, chain: &mut Chain, scale: Scale) -> Result<Value<'static>> {
        let segment =
            self.recorders.into_iter().map(Recorder::finish).collect::<Result<Vec<_>>>()?;
        let (draws, tally) = (self.trace.len() as f64, chain.take_tally());
        self.fit_sums.iter_mut().for_each(|sum| *sum = scale.apply(*sum / draws));
        let counts = |at: usize| tally.iter().map(|each| each.1[at] as f64).collect::<Vec<_>>();
        Ok(record!(
            segment = Value::list(segment),
            burn_in = self.burn_in,
            trace = self.trace,
            traced = chain.family().traced().unwrap_or("mean_f".into()),
            names = chain.parameters().into_iter().map(|named| named.0).collect::<Vec<_>>(),
            parameters = self.parameters,
            family = self.family,
            fit_means = self.fit_sums,
            moves = tally.iter().map(|each| each.0.to_owned()).collect::<Vec<_>>(),
            proposed = counts(0),
            accepted = counts(1),
            state = chain.save()
        ))
    }
}
