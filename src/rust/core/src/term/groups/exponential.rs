//! Effects under the likelihood `A f - B exp(f)`, which no normal prior is conjugate to.
//!
//! A normal approximation that does not depend on the current effects gives each group standard
//! scores. Those take a Metropolis step. The covariance is then drawn with the scores held, which is
//! nearly the same as integrating the effects out, and is exact however rough the approximation.

use std::array::from_fn;

use rand::RngExt;
use rand_distr::{ChiSquared, Exp1, StandardNormal};

use super::covariance::Covariance;
use super::design::{Design, fit};
use super::normal::{
    LogProduct, Posterior, Quadratics, Square, add_row, dot, solve, squares, times,
};
use crate::working::{Working, to_step};
use crate::{Rng, memory};

/// Scores are proposed from a t distribution. A normal one could not leave the likelihood's long tail.
const PROPOSAL_DF: f64 = 8.0;
/// The search for the modes ends when no group is further from its own than this many standard
/// deviations, squared, or after this many passes.
const CLOSE: f64 = 0.25;
const MAX_PASSES: usize = 30;

/// Draws the covariance, and gives the new effects.
pub(super) fn draw(
    design: &Design,
    effects: &[f64],
    working: &Working,
    covariance: &mut Covariance,
    rng: &mut Rng,
) -> Vec<f64> {
    by_width!(design.width, draw_all(design, effects, working, covariance, rng))
}

fn draw_all<const Q: usize>(
    design: &Design,
    effects: &[f64],
    working: &Working,
    covariance: &mut Covariance,
    rng: &mut Rng,
) -> Vec<f64> {
    let effects = effects.as_chunks::<Q>().0;
    let likelihood = Likelihood::new(design, effects, working);
    let normal = likelihood.approximate(covariance.scale);
    let scores = likelihood.draw_scores(&normal, effects, &squares(&covariance.factor())[0], rng);
    let log_density = |factor: &[f64]| {
        let (factor, mut determinants) = (&squares(factor)[0], LogProduct::ONE);
        let place = |(posterior, scores): (Posterior<Q>, _)| {
            determinants.multiply(posterior.determinant());
            posterior.place(scores)
        };
        let places = memory::collect(normal.posteriors(factor).zip(&scores).map(place));
        likelihood.log_posteriors(&places, factor).iter().sum::<f64>() - determinants.value()
    };
    covariance.draw(log_density, rng);
    let factor = squares(&covariance.factor())[0];
    let effects = |(posterior, scores): (Posterior<Q>, _)| {
        times(&factor, &posterior.place(scores)).map(to_step)
    };
    memory::collect(normal.posteriors(&factor).zip(&scores).map(effects)).into_flattened()
}

/// A row or, where groups have only intercepts, the sum of a group's rows.
#[derive(Clone, Copy)]
struct Part<const Q: usize> {
    group: usize,
    /// The change in f for each step of an effect.
    slopes: [f64; Q],
    count: f64,
    /// B, times the other terms' share of `exp(f)`.
    exposure: f64,
}

struct Likelihood<const Q: usize> {
    parts: Vec<Part<Q>>,
    /// Effects near each group's mode.
    guesses: Vec<[f64; Q]>,
}

impl<const Q: usize> Likelihood<Q> {
    fn new(design: &Design, effects: &[[f64; Q]], working: &Working) -> Self {
        let form = working.exponential.as_ref().expect("the likelihood is exponential");
        let empty = |group| Part { group, slopes: [form.step; Q], count: 0.0, exposure: 0.0 };
        let mut totals = memory::collect((0..design.groups).map(empty));
        let mut rows =
            memory::with_capacity(if design.is_plain() { 0 } else { design.codes.len() });
        let data = form.counts.iter().zip(form.exposures.iter()).zip(working.fit());
        for ((group, z), ((&count, &exposure), all)) in design.rows::<Q>().zip(data) {
            let others = form.step * (f64::from(all) - fit(&effects[group], z));
            let (count, exposure) = (f64::from(count), f64::from(exposure) * others.exp());
            totals[group].count += count;
            totals[group].exposure += exposure;
            if !design.is_plain() {
                rows.push(Part { group, slopes: z.map(|z| form.step * z), count, exposure });
            }
        }
        let guess = |total: &Part<Q>| {
            let level = ((total.count + 1.0) / (total.exposure + 1.0)).ln() / form.step;
            from_fn(|k| if k < design.intercepts { level } else { 0.0 })
        };
        let guesses = memory::collect(totals.iter().map(guess));
        Self { parts: if design.is_plain() { totals } else { rows }, guesses }
    }

    /// Each group's log likelihood and log prior, at its `w`.
    fn log_posteriors(&self, places: &[[f64; Q]], factor: &Square<Q>) -> Vec<f64> {
        let effects = memory::collect(places.iter().map(|w| times(factor, w)));
        let mut logs = memory::collect(places.iter().map(|w| -dot(w, w) / 2.0));
        for part in &self.parts {
            let f = dot(&effects[part.group], &part.slopes);
            logs[part.group] += part.count * f - part.exposure * f.exp();
        }
        logs
    }

    /// The second-order expansion about each group's mode under independent priors with standard
    /// deviation `scale`, found by Newton's method with step halving.
    fn approximate(&self, scale: f64) -> Quadratics {
        let factor: Square<Q> = from_fn(|k| from_fn(|l| if k == l { scale } else { 0.0 }));
        let groups = self.guesses.len();
        let mut best = Quadratics::new(groups, Q);
        let precisions: &mut [Square<Q>] = best.precisions.as_chunks_mut().0.as_chunks_mut().0;
        let scores = best.scores.as_chunks_mut().0;
        let mut trials = memory::collect(self.guesses.iter().copied());
        let mut highest = memory::filled((f64::NEG_INFINITY, [0.0; Q]), groups);
        for _ in 0..MAX_PASSES {
            let mut close = true;
            for (group, (log, precision, score)) in self.expand(&trials).into_iter().enumerate() {
                let (trial, highest) = (&mut trials[group], &mut highest[group]);
                let w = trial.map(|effect| effect / scale);
                let log = log - dot(&w, &w) / 2.0;
                let posterior = Posterior::new(&precision, &score, &factor);
                let distances = posterior.standardise(&w);
                let near = dot(&distances, &distances) < CLOSE;
                close &= near;
                if log >= highest.0 || near {
                    (*highest, precisions[group], scores[group]) =
                        ((log, *trial), precision, score);
                    *trial = times(&factor, &posterior.place(&[0.0; Q]));
                } else {
                    *trial = from_fn(|k| trial[k].midpoint(highest.1[k]));
                }
            }
            if close {
                break;
            }
        }
        best
    }

    /// Each group's log likelihood at `effects`, and the `P` and `s` of its expansion there.
    fn expand(&self, effects: &[[f64; Q]]) -> Vec<(f64, Square<Q>, [f64; Q])> {
        let mut sums = memory::filled((0.0, [[0.0; Q]; Q], [0.0; Q]), effects.len());
        for part in &self.parts {
            let (log, precision, score) = &mut sums[part.group];
            let f = dot(&effects[part.group], &part.slopes);
            let mean = part.exposure * f.exp();
            *log += part.count * f - mean;
            add_row((precision, score), &part.slopes, mean, part.count - mean + mean * f);
        }
        sums
    }

    /// Each group's standard scores after one independence Metropolis step from `effects`.
    fn draw_scores(
        &self,
        normal: &Quadratics,
        effects: &[[f64; Q]],
        factor: &Square<Q>,
        rng: &mut Rng,
    ) -> Vec<[f64; Q]> {
        let chi_squared = ChiSquared::new(PROPOSAL_DF).expect("df is positive");
        let current = |(posterior, &effects): (Posterior<Q>, _)| {
            posterior.standardise(&solve(factor, effects))
        };
        let mut scores = memory::collect(normal.posteriors(factor).zip(effects).map(current));
        let proposed: Vec<[f64; Q]> = memory::collect(effects.iter().map(|_| {
            let spread = (PROPOSAL_DF / rng.sample(chi_squared)).sqrt();
            from_fn(|_| spread * rng.sample::<f64, _>(StandardNormal))
        }));
        let [old, new] = [&scores, &proposed].map(|all| {
            let places = normal.posteriors(factor).zip(all).map(|(each, at)| each.place(at));
            let mut log_weights = self.log_posteriors(&memory::collect(places), factor);
            for (log, at) in log_weights.iter_mut().zip(all) {
                *log += (PROPOSAL_DF + Q as f64) / 2.0 * (dot(at, at) / PROPOSAL_DF).ln_1p();
            }
            log_weights
        });
        for (group, scores) in scores.iter_mut().enumerate() {
            if new[group] + rng.sample::<f64, _>(Exp1) > old[group] {
                *scores = proposed[group];
            }
        }
        scores
    }
}
