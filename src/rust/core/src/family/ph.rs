//! Proportional hazards: a row's hazard is `baseline(t) * exp(offset + f(x))`, and the baseline is
//! constant in each of some bins of time.
//!
//! The description is that of [`Counts`], with `events` of 0 or 1 at the times `y`. It also holds
//! the bins' `ends`, of which the last is no limit, and a `reference` hazard for each. The baseline
//! is the reference times ratios whose geometric mean is 1, so f(x) alone has the level. The ratios
//! are proportional to independent gamma variables with this `shape`.
//!
//! The parameters are the baseline's cumulative hazard at each end.

use rand::RngExt;
use rand_distr::Gamma;

use super::Family;
use super::counts::Counts;
use crate::kernels::Values;
use crate::stats::accepts;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Exponential, Scale};
use crate::{Error, Result, Rng, memory};

/// The `ends` of a description, after a zero.
pub(super) fn edges(family: &Value<'_>) -> Result<Vec<f64>> {
    let edges = [&[0.0], family.doubles("ends")?].concat();
    let rising = edges.len() > 1 && edges.is_sorted_by(|a, b| a < b);
    Error::require(rising, "the bins of time are in order").map(|()| edges)
}

/// The bin of `time`, and the share of its width that has passed by then.
#[inline]
pub(super) fn locate(edges: &[f64], time: f64) -> (usize, f64) {
    let bin = edges[1..edges.len() - 1].partition_point(|&end| end < time);
    (bin, (time - edges[bin]) / (edges[bin + 1] - edges[bin]))
}

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let (rows, edges) = (Counts::read(family, "events")?, edges(family)?);
    let times = family.by_row("y", rows.y.len())?.ok_or(Error::Invalid("y"))?;
    Error::require(times.iter().all(|&time| time >= 0.0), "no time is negative")?;
    let (hazards, shape) = (family.doubles("reference")?, family.number("shape")?);
    let proper =
        hazards.len() + 1 == edges.len() && hazards.iter().all(|&h| h > 0.0) && shape > 0.0;
    Error::require(proper, "the prior on the baseline is proper")?;
    let places = memory::collect(times.iter().map(|&time| locate(&edges, time)));
    let mut events = vec![0.0; hazards.len()];
    places.iter().zip(rows.weighted()).for_each(|(at, event)| events[at.0] += f64::from(event));
    let reference =
        edges.array_windows().zip(hazards).map(|([start, end], h)| (end - start) * h).collect();
    Ok(Box::new(Hazards {
        rows,
        places,
        reference,
        shape,
        ratios: vec![1.0; events.len()],
        events,
    }))
}

struct Hazards {
    rows: Counts,
    /// Each row's time, as [`locate`] gives it.
    places: Vec<(usize, f64)>,
    /// For each bin, the weight of its events, and the reference hazard times its width.
    events: Vec<f64>,
    reference: Vec<f64>,
    shape: f64,
    ratios: Vec<f64>,
}

impl Hazards {
    /// The events to expect in each bin at a ratio of 1, given `exp(f)` at each row.
    fn expected(&self, factors: &[f32]) -> Vec<f64> {
        // The risk of the rows that end in each bin, and that times their share of it.
        let mut ending = vec![[0.0; 2]; self.events.len()];
        for (row, (&(bin, share), &factor)) in self.places.iter().zip(factors).enumerate() {
            let risk = self.rows.weights[row] * self.rows.exposures[row] * f64::from(factor);
            ending[bin] = [ending[bin][0] + risk, ending[bin][1] + risk * share];
        }
        let (mut expected, mut later) = (self.reference.clone(), 0.0);
        for (expected, [risk, part]) in expected.iter_mut().zip(ending).rev() {
            *expected *= later + part;
            later += risk;
        }
        expected
    }

    /// The ratios times the exponential of f(x)'s level are free, and the likelihood makes them
    /// gamma. So they are proposed together, and only the priors can refuse: that of the level, and
    /// the part of the ratios' own that comes from dividing by their sum.
    fn draw_baseline(&mut self, predictor: &mut Predictor, rng: &mut Rng) {
        let step = self.rows.scale.step;
        let expected = self.expected(&predictor.working.factors(step));
        let draw = |(events, expected): (&f64, f64)| {
            rng.sample(Gamma::new(self.shape + events, 1.0).expect("shape > 0")) / expected
        };
        let free: Vec<f64> = self.events.iter().zip(expected).map(draw).collect();
        let bins = free.len() as f64;
        let amount = free.iter().map(|ratio| ratio.ln()).sum::<f64>() / (bins * step);
        let Some(level) = predictor.level() else { return };
        let sums = self.ratios.iter().sum::<f64>() / free.iter().sum::<f64>();
        let log_odds =
            bins * self.shape * sums.ln() + level.precision * amount * (level.mean - 0.5 * amount);
        if accepts(log_odds.exp(), rng) {
            let factor = (-step * predictor.shift(amount)).exp();
            self.ratios = free.iter().map(|ratio| ratio * factor).collect();
        }
    }

    /// B is a row's cumulative hazard at f = 0.
    fn expose(&self, exposures: &mut [f32]) {
        let cumulative = [vec![0.0], self.save()].concat();
        for (row, (exposure, &(bin, share))) in exposures.iter_mut().zip(&self.places).enumerate() {
            let hazard = cumulative[bin] + share * (cumulative[bin + 1] - cumulative[bin]);
            *exposure = (self.rows.weights[row] * self.rows.exposures[row] * hazard) as f32;
        }
    }
}

impl Family for Hazards {
    fn rows(&self) -> usize {
        self.places.len()
    }

    fn scales(&self) -> Vec<Scale> {
        vec![self.rows.scale]
    }

    fn half_range(&self, _: usize) -> f64 {
        self.rows.half_range
    }

    fn start(&mut self, predictors: &mut [Predictor], _: &mut Rng) {
        let (counts, mut exposures) =
            (Values::new(self.rows.weighted()), Values::zeros(self.rows()));
        self.expose(&mut exposures);
        predictors[0].working.exponential =
            Some(Exponential { counts, exposures, step: self.rows.scale.step });
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        self.draw_baseline(&mut predictors[0], rng);
        let likelihood = predictors[0].working.exponential.as_mut().expect("it was started");
        self.expose(&mut likelihood.exposures);
    }

    fn save(&self) -> Vec<f64> {
        let add = |total: &mut f64, (reference, ratio): (&f64, &f64)| {
            *total += reference * ratio;
            Some(*total)
        };
        self.reference.iter().zip(&self.ratios).scan(0.0, add).collect()
    }

    fn restore(&mut self, saved: &[f64]) -> Result<()> {
        let cumulative = [&[0.0], saved].concat();
        let fits = saved.len() == self.ratios.len() && cumulative.is_sorted();
        Error::require(fits, "the baseline was saved")?;
        let bins = cumulative.array_windows().zip(&self.reference);
        self.ratios = bins.map(|([start, end], reference)| (end - start) / reference).collect();
        Ok(())
    }
}
