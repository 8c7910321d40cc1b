//! Logistic regression for any real number of trials, described as in [`super::binomial`].
//!
//! Given `w ~ PG(trials, link)`, a row's log likelihood is `(successes - trials / 2) link - w link^2 / 2`
//! (Polson, Scott and Windle 2013). Where events are rare, w is far above the information in the row, and
//! f(x) hardly moves. A description whose terms all take an exponential likelihood can then name the
//! `rare` side, "successes" or "failures", for the latents of [`Rare`].

use std::marker::PhantomData;

use rand::RngExt;
use rand_distr::Gamma;

use super::binomial::{Binomial, Link, Trials};
use super::{Distribution, Family, latents};
use crate::kernels::{Kernels, Values};
use crate::stats::polya_gamma;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Exponential, Scale, Working};
use crate::{Result, Rng, memory};

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let trials = Trials::<Logit>::read(family)?;
    Ok(match family.optional("rare", Value::text)? {
        None => Box::new(trials),
        Some(side) => Box::new(Rare { trials, side: usize::from(side == "failures") }),
    })
}

pub(super) fn open(_: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(Binomial::<Logit>(PhantomData)))
}

pub(super) struct Logit;

impl Link for Logit {
    /// Sums are exact up to 256 on the link scale.
    const UNIT_STEPS: f64 = (1 << 16) as f64;
    /// `pi / sqrt(3)`.
    const SD: f64 = 1.813_799_364_234_217_8;

    #[inline]
    fn chance(link: f64) -> f64 {
        1.0 / (1.0 + (-link).exp())
    }

    fn log_chance(link: f64) -> f64 {
        link.min(0.0) - (-link.abs()).exp().ln_1p()
    }

    /// A row's log likelihood is `successes * link - trials * ln(1 + exp(link))`.
    fn log_ratio(counts: &[[f64; 2]], [new, old]: [&mut [f64]; 2], kernels: Kernels) -> f64 {
        let total = |new: &[f64], old: &[f64], shares: [f64; 2]| -> f64 {
            let weights = counts.iter().map(|row| row[0] * shares[0] + row[1] * shares[1]);
            weights.zip(new).zip(old).map(|((weight, new), old)| weight * (new - old)).sum()
        };
        let gain = total(new, old, [1.0, 0.0]);
        kernels.softplus(new);
        kernels.softplus(old);
        gain - total(new, old, [1.0, 1.0])
    }

    fn present(trials: &Trials<Self>, working: &mut Working, rng: &mut Rng) {
        let links = working.fit().enumerate().map(|(row, fit)| trials.link(row, fit.into()));
        let mut weights = memory::collect(links);
        polya_gamma::fill(
            &mut weights,
            |row| trials.counts[row][0] + trials.counts[row][1],
            working.kernels,
            rng,
        );
        latents::present(working, rng, |row, _, _| {
            let ([successes, failures], weight) = (trials.counts[row], weights[row]);
            let pull = 0.5 * (successes - failures) - weight * trials.known[row];
            [weight, pull * Self::UNIT_STEPS]
        });
    }
}

/// With `odds` of the rare side, a row's likelihood is `odds^events / (1 + odds)^trials`. Given
/// `g ~ Gamma(trials, 1 + odds)` it is that of a Poisson count with exposure g.
struct Rare {
    trials: Trials<Logit>,
    /// The position of the events in a row's counts.
    side: usize,
}

impl Family for Rare {
    fn rows(&self) -> usize {
        self.trials.rows()
    }

    fn scales(&self) -> Vec<Scale> {
        self.trials.scales()
    }

    fn half_range(&self, predictor: usize) -> f64 {
        self.trials.half_range(predictor)
    }

    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        self.update(predictors, rng);
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let (working, Trials { counts, known, .. }) = (&mut predictors[0].working, &self.trials);
        let sign = [1.0, -1.0][self.side];
        let exposure = |(row, fit): (usize, f32)| {
            let gamma = Gamma::new(counts[row][0] + counts[row][1], 1.0);
            let chance = Logit::chance(-sign * self.trials.link(row, fit.into()));
            gamma.map_or(0.0, |gamma| rng.sample(gamma) * chance * (sign * known[row]).exp()) as f32
        };
        working.exponential = Some(Exponential {
            counts: Values::new(counts.iter().map(|counts| counts[self.side] as f32)),
            exposures: Values::new(working.fit().enumerate().map(exposure)),
            step: sign / Logit::UNIT_STEPS,
        });
    }
}
