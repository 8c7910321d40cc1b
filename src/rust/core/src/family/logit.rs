//! Logistic regression for any real number of trials, described as in [`super::binomial`].
//!
//! Given `w ~ PG(trials, link)`, a row's log likelihood is `(successes - trials / 2) link - w link^2 / 2`
//! (Polson, Scott and Windle 2013).

use std::marker::PhantomData;

use super::binomial::{Binomial, Link, Trials};
use super::{Distribution, Family, latents};
use crate::stats::log_product::LogProduct;
use crate::stats::polya_gamma;
use crate::value::Value;
use crate::working::Working;
use crate::{Result, Rng, memory};

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    Ok(Box::new(Trials::<Logit>::read(family)?))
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

    #[inline]
    fn weigh(odds: &mut LogProduct, [successes, failures]: [f64; 2], new: f64, old: f64) {
        let [above, below] = [old, new].map(|link| 1.0 + (-link.abs()).exp());
        odds.times(above / below, successes + failures);
        odds.times_exp(
            successes * (new.min(0.0) - old.min(0.0)) - failures * (new.max(0.0) - old.max(0.0)),
        );
    }

    fn present(trials: &Trials<Self>, working: &mut Working, rng: &mut Rng) {
        let links = working.fit().enumerate().map(|(row, fit)| trials.link(row, fit.into()));
        let mut weights = memory::collect(links);
        polya_gamma::fill(&mut weights, |row| trials.counts[row][0] + trials.counts[row][1], rng);
        latents::present(working, rng, |row, _, _| {
            let ([successes, failures], weight) = (trials.counts[row], weights[row]);
            let pull = 0.5 * (successes - failures) - weight * trials.known[row];
            [weight, pull * Self::UNIT_STEPS]
        });
    }
}
