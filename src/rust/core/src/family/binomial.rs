//! Successes in a number of trials, under any link: the chance is `link(offset[i] + f(x[i]))`.
//!
//! The description holds each row's share of successes `y`, any `weights` as its trials, any
//! `offset`, and the `center` toward which f(x) is shrunk.

use std::marker::PhantomData;

use rand::RngExt;

use super::{Distribution, Family, Point, latents};
use crate::kernels::{Kernels, Values};
use crate::rescaling::Rescaling;
use crate::stats::incomplete;
use crate::stats::log_product::log_beta;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Scale, Working};
use crate::{Error, Result, Rng, memory};

/// The share of sweeps that try to move the level, which takes a pass over the rows.
const LEVEL_CHANCE: f64 = 0.25;

/// The rows whose likelihood is taken together, few enough to stay in the first-level cache.
const BATCH: usize = 512;

/// A symmetric link, with its latents.
pub(super) trait Link: Sized + Send + Sync + 'static {
    /// The steps in one unit of the link scale.
    const UNIT_STEPS: f64;
    /// The standard deviation of the distribution whose quantile function the link is.
    const SD: f64;

    /// The chance of a success.
    fn chance(link: f64) -> f64;

    /// Its log.
    fn log_chance(link: f64) -> f64;

    /// The log likelihood of some rows' `counts` at new `links`, less that at old ones. May overwrite
    /// both.
    fn log_ratio(counts: &[[f64; 2]], links: [&mut [f64]; 2], kernels: Kernels) -> f64;

    /// Draws the latents, and sets the working regression.
    fn present(trials: &Trials<Self>, working: &mut Working, rng: &mut Rng);
}

/// The responses, in one chain.
pub(super) struct Trials<L> {
    /// Each row's successes and failures.
    pub counts: Vec<[f64; 2]>,
    /// Each row's link where the terms are zero.
    pub known: Vec<f64>,
    totals: [f64; 2],
    center: f64,
    timing: latents::Refresh,
    link: PhantomData<L>,
}

impl<L: Link> Trials<L> {
    pub fn read(family: &Value<'_>) -> Result<Self> {
        let (y, center) = (family.doubles("y")?, family.number("center")?);
        let (weights, offset) =
            (family.by_row("weights", y.len())?, family.by_row("offset", y.len())?);
        let counts = |(row, y): (usize, &f64)| {
            [*y, 1.0 - y].map(|share| share * weights.map_or(1.0, |weights| weights[row]))
        };
        let mut trials = Self::new(memory::collect(y.iter().enumerate().map(counts)), center)?;
        trials.timing = latents::Refresh::read(family, y.len())?;
        let offsets = trials.known.iter_mut().zip(offset.unwrap_or_default());
        offsets.for_each(|(known, offset)| *known += offset);
        Error::require(trials.known.iter().all(|known| known.abs() < 1e6), "offsets are moderate")?;
        Ok(trials)
    }

    pub fn new(counts: Vec<[f64; 2]>, center: f64) -> Result<Self> {
        let usable = counts.iter().flatten().all(|count| (0.0..1e16).contains(count));
        Error::require(usable && center.is_finite(), "successes and failures are counts")?;
        let totals = [0, 1].map(|side| counts.iter().map(|counts| counts[side]).sum());
        let known = memory::filled(center, counts.len());
        Ok(Self {
            counts,
            known,
            totals,
            center,
            timing: latents::Refresh::every(1),
            link: PhantomData,
        })
    }

    /// The link at a row whose terms add up to `fit` steps.
    #[inline]
    pub fn link(&self, row: usize, fit: f64) -> f64 {
        self.known[row] + fit / L::UNIT_STEPS
    }

    /// The gain in log likelihood, were each row's fit to `change` by some steps.
    fn log_ratio(&self, working: &Working, change: impl Fn(usize) -> f64) -> f64 {
        let (mut fits, mut links) = (working.fit().enumerate(), [[0.0; BATCH]; 2]);
        let batch = |counts: &[[f64; 2]]| {
            let [new, old] = links.each_mut().map(|links| &mut links[..counts.len()]);
            for ((new, old), (row, fit)) in new.iter_mut().zip(&mut *old).zip(&mut fits) {
                *old = self.link(row, fit.into());
                *new = *old + change(row) / L::UNIT_STEPS;
            }
            L::log_ratio(counts, [new, old], working.kernels)
        };
        self.counts.chunks(BATCH).map(batch).sum()
    }

    /// With rare events the latents know the level far better than the data do, and so hold it in
    /// place. This now and then moves it with the latents integrated out, and then draws them.
    pub fn refresh(&self, predictor: &mut Predictor, rng: &mut Rng) {
        if rng.random_bool(LEVEL_CHANCE) {
            let information = 1.0 + self.totals[0].min(self.totals[1]);
            let amount = latents::jitter(0.6 * L::SD * L::UNIT_STEPS / information.sqrt(), rng);
            latents::try_shift(predictor, amount, rng, |working, added| {
                -self.log_ratio(working, |_| -added)
            });
        }
        predictor.working.variance = L::UNIT_STEPS * L::UNIT_STEPS;
        L::present(self, &mut predictor.working, rng);
    }
}

impl<L: Link> Family for Trials<L> {
    fn rows(&self) -> usize {
        self.counts.len()
    }

    fn scales(&self) -> Vec<Scale> {
        vec![Scale { center: self.center, step: 1.0 / L::UNIT_STEPS }]
    }

    fn half_range(&self, _: usize) -> f64 {
        3.0 * L::SD * L::UNIT_STEPS
    }

    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        self.refresh(&mut predictors[0], rng);
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        if self.timing.is_due() {
            self.refresh(&mut predictors[0], rng);
        }
    }

    fn propose_rescaling(&self, working: &Working, part: &Values, rng: &mut Rng) -> Rescaling {
        self.timing.stale.set(true);
        let count = self.totals[0] + self.totals[1];
        Rescaling::walk(count, rng, |factor| {
            self.log_ratio(working, |row| (factor - 1.0) * f64::from(part[row]))
        })
    }
}

/// The successes in a row's trials, which are its weight. The mean is that of one trial.
pub(super) struct Binomial<L>(pub PhantomData<L>);

impl<L: Link> Distribution for Binomial<L> {
    #[inline]
    fn mean(&self, point: Point<'_>, _: usize) -> f64 {
        L::chance(point.link[0])
    }

    fn sd(&self, point: Point<'_>) -> f64 {
        (L::chance(point.link[0]) * L::chance(-point.link[0]) * point.weight).sqrt()
    }

    /// `y` holds the successes and the failures, or else the share of successes in one trial.
    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        let (successes, failures, orders) = match *y {
            [a, b] => (a, b, -(a + b).ln_1p() - log_beta(a + 1.0, b + 1.0)),
            _ => (y[0], 1.0 - y[0], 0.0),
        };
        let log = |count: f64, link| if count == 0.0 { 0.0 } else { count * L::log_chance(link) };
        orders + log(successes, point.link[0]) + log(failures, -point.link[0])
    }

    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        if y < 0.0 || y >= point.weight {
            return ((y >= 0.0).into(), f64::NAN);
        }
        let [chance, rest] = [point.link[0], -point.link[0]].map(L::chance);
        let [a, b] = [point.weight - y.floor(), y.floor() + 1.0];
        let front = (a * rest.ln() + b * chance.ln() - log_beta(a, b)).exp();
        (incomplete::beta_below([a, b], [rest, chance], front), f64::NAN)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        let chance = self.mean(point, 0);
        if point.weight == 1.0 {
            return (rng.random::<f64>() < chance).into();
        }
        let binomial = rand_distr::Binomial::new(point.weight as u64, chance);
        binomial.map_or(f64::NAN, |binomial| rng.sample(binomial) as f64)
    }
}
