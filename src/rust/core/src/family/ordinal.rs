//! Ordered classes, by the cumulative probit: `P(y[i] <= c) = Phi(cut[c] - offset[i] - f(x[i]))`.
//!
//! The description holds the number of `classes`, each row's class `y`, counting from 1, any whole
//! `weights` and `offset`, the `center` toward which f(x) is shrunk, and the `anchor`: the number of
//! the cut that is zero. The distance from the first cut to the last is exponential, and the cuts
//! between them are uniform.

use std::ops::Range;

use rand::RngExt;

use super::binomial::Link;
use super::classes::Classes;
use super::latents::Refresh;
use super::probit::Probit;
use super::{Family, latents};
use crate::kernels::Values;
use crate::rescaling::Rescaling;
use crate::stats::accepts;
use crate::stats::log_product::LogProduct;
use crate::stats::{Normals, normal, truncated_normal, truncated_sum};
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Scale, Working, to_step};
use crate::{Error, Result, Rng, memory};

const UNIT_STEPS: f64 = Probit::UNIT_STEPS;
/// The prior mean of the distance from the first cut to the last.
const MEAN_SPAN: f64 = 5.0;

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let (count, anchor) = (family.count("classes")?, family.count("anchor")?);
    Error::require((1..count).contains(&anchor), "the anchor is a cut")?;
    let (Classes { codes, weights }, center) =
        (Classes::read(family, count)?, family.number("center")?);
    let whole = weights.is_none_or(|all| all.iter().all(|weight| weight.fract() == 0.0));
    Error::require(whole, "the weights are whole numbers")?;
    let offset = family.by_row("offset", codes.len())?;
    let response = |(row, &class): (usize, &usize)| Response {
        class,
        known: center + offset.map_or(0.0, |offset| offset[row]),
        count: weights.map_or(1.0, |weights| weights[row]),
    };
    let responses = memory::collect(codes.iter().enumerate().map(response));
    Error::require(responses.iter().all(|each| each.known.abs() < 1e6), "offsets are moderate")?;
    let mut order = memory::collect(0..codes.len());
    order.sort_unstable_by_key(|&row| (codes[row], row));
    let starts = (0..=count).map(|class| order.partition_point(|&row| codes[row] < class));
    let mut totals = memory::filled(0.5, count);
    responses.iter().for_each(|each| totals[each.class] += each.count);
    let (cuts, sds) = marginal_cuts(&totals, anchor);
    Ok(Box::new(Ordinal {
        starts: memory::collect(starts),
        total: totals.iter().sum(),
        weighted: weights.is_some(),
        refresh: Refresh::read(family, codes.len())?,
        responses,
        order,
        cuts,
        sds,
        anchor,
        center,
    }))
}

/// The cuts that fit the classes' `totals` without predictors, between two infinite ones, and the
/// standard deviation of each given the others.
fn marginal_cuts(totals: &[f64], anchor: usize) -> (Vec<f64>, Vec<f64>) {
    let (all, mut below) = (totals.iter().sum::<f64>(), 0.0);
    let (mut cuts, mut sds) = (vec![f64::NEG_INFINITY], vec![0.0]);
    for &[lower, upper] in totals.array_windows() {
        below += lower;
        let cut = normal::quantile(below / all).max(cuts[cuts.len() - 1] + 1e-5);
        let density = all * normal::log_density(cut).exp();
        cuts.push(cut);
        sds.push((1.0 / (density * (1.0 / lower + 1.0 / upper).sqrt())).min(1.0));
    }
    cuts.push(f64::INFINITY);
    (cuts.iter().map(|cut| cut - cuts[anchor]).collect(), sds)
}

struct Response {
    class: usize,
    /// `center + offset`.
    known: f64,
    count: f64,
}

impl Response {
    /// Where the latent's error lies, if the terms add up to `fit` steps and the class to `ends`.
    #[inline]
    fn interval(&self, ends: [f64; 2], fit: f64) -> [f64; 2] {
        ends.map(|end| end - (self.known + fit / UNIT_STEPS))
    }
}

struct Ordinal {
    responses: Vec<Response>,
    /// The rows by class, and where each class starts among them.
    order: Vec<usize>,
    starts: Vec<usize>,
    /// Class c, counting from 0, lies between `cuts[c]` and `cuts[c + 1]`.
    cuts: Vec<f64>,
    sds: Vec<f64>,
    anchor: usize,
    center: f64,
    total: f64,
    weighted: bool,
    refresh: Refresh,
}

/// The log prior density of cuts with this `span`, among which are so many `gaps`.
fn log_prior(span: f64, gaps: usize) -> f64 {
    if gaps == 0 { 0.0 } else { -span / MEAN_SPAN - (gaps - 1) as f64 * span.ln() }
}

/// Now and then a long one, or on large data a new chain would creep to its cuts.
fn step(sd: f64, rng: &mut Rng) -> f64 {
    latents::jitter(if rng.random_bool(0.25) { sd.max(0.03) } else { sd }, rng)
}

impl Ordinal {
    fn rows_of(&self, class: usize) -> &[usize] {
        &self.order[self.starts[class]..self.starts[class + 1]]
    }

    fn ends(&self, class: usize) -> [f64; 2] {
        [self.cuts[class], self.cuts[class + 1]]
    }

    /// The log posterior ratio if each cut goes to `moved` of its number, which changes only `classes`.
    /// The latents are integrated out: given them, a cut could move only as far as the nearest one.
    /// The fit in `working` counts as `shifted` steps less than it is.
    fn log_ratio(
        &self,
        classes: Range<usize>,
        moved: impl Fn(usize) -> f64,
        working: &Working,
        shifted: f64,
    ) -> f64 {
        let mut odds = LogProduct::ONE;
        for class in classes {
            let ends = [[moved(class), moved(class + 1)], self.ends(class)];
            if ends[0][0] >= ends[0][1] {
                return f64::NEG_INFINITY;
            }
            for &row in self.rows_of(class) {
                let fit = f64::from(working.target[row] - working.residual[row]) - shifted;
                let [new, old] = ends.map(|ends| self.responses[row].interval(ends, fit));
                odds.times_intervals(new, old, self.responses[row].count);
            }
        }
        let last = self.cuts.len() - 2;
        odds.log() + log_prior(moved(last) - moved(1), last - 1)
            - log_prior(self.cuts[last] - self.cuts[1], last - 1)
    }

    /// The anchor moves as any cut does, and then f(x) and all cuts are shifted to put it back at zero.
    fn move_cut(&mut self, cut: usize, predictor: &mut Predictor, rng: &mut Rng) {
        let amount = step(self.sds[cut], rng);
        let log_ratio = |working: &Working, amount: f64, shifted| {
            let moved = |at: usize| self.cuts[at] + if at == cut { amount } else { 0.0 };
            self.log_ratio(cut - 1..cut + 1, moved, working, shifted)
        };
        if cut != self.anchor {
            if accepts(log_ratio(&predictor.working, amount, 0.0).exp(), rng) {
                self.cuts[cut] += amount;
            }
        } else if let Some(added) =
            latents::try_shift(predictor, amount * UNIT_STEPS, rng, |working, added| {
                log_ratio(working, -added / UNIT_STEPS, added)
            })
        {
            self.cuts.iter_mut().for_each(|cut| *cut += added / UNIT_STEPS);
            self.cuts[cut] = 0.0;
        }
    }

    /// One at a time, many cuts would take long to spread out or close up together.
    fn stretch(&mut self, working: &Working, rng: &mut Rng) {
        let (count, log_factor) = (self.cuts.len() - 1, step(self.total.powf(-0.5), rng));
        let (factor, free) = (log_factor.exp(), (count - 2) as f64);
        let log_ratio = self.log_ratio(0..count, |at| factor * self.cuts[at], working, 0.0);
        if accepts((log_ratio + free * log_factor).exp(), rng) {
            self.cuts.iter_mut().for_each(|cut| *cut *= factor);
        }
    }

    fn draw_latents(&self, working: &mut Working, rng: &mut Rng) {
        if self.weighted {
            return latents::present(working, rng, |row, fit, rng| {
                let response @ &Response { class, count, .. } = &self.responses[row];
                let errors =
                    truncated_sum::draw(response.interval(self.ends(class), fit), count, rng);
                [count, count * fit + errors * UNIT_STEPS]
            });
        }
        let (target, residual) = (&mut *working.target, &mut *working.residual);
        let (mut draws, normals) = ([0.0; 256], &mut Normals::new(working.kernels));
        for class in 0..self.cuts.len() - 1 {
            for rows in self.rows_of(class).chunks(draws.len()) {
                let interval = |&row: &usize| {
                    let fit = target[row] - residual[row];
                    self.responses[row].interval(self.ends(class), fit.into())
                };
                truncated_normal::fill_within(rows.iter().map(interval), &mut draws, normals, rng);
                for (&row, draw) in rows.iter().zip(&draws) {
                    let fit = target[row] - residual[row];
                    residual[row] = to_step(draw * UNIT_STEPS) as f32;
                    target[row] = fit + residual[row];
                }
            }
        }
    }
}

impl Family for Ordinal {
    fn rows(&self) -> usize {
        self.responses.len()
    }

    fn scales(&self) -> Vec<Scale> {
        vec![Scale { center: self.center, step: 1.0 / UNIT_STEPS }]
    }

    fn half_range(&self, _: usize) -> f64 {
        3.0 * UNIT_STEPS
    }

    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let working = &mut predictors[0].working;
        (working.variance, working.weights) = (UNIT_STEPS * UNIT_STEPS, None);
        self.draw_latents(working, rng);
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        if !self.refresh.is_due() {
            return;
        }
        let chance = self.refresh.chance();
        for cut in 1..self.cuts.len() - 1 {
            if rng.random_bool(chance) {
                self.move_cut(cut, &mut predictors[0], rng);
            }
        }
        if self.cuts.len() > 4 && rng.random_bool(chance) {
            self.stretch(&predictors[0].working, rng);
        }
        self.draw_latents(&mut predictors[0].working, rng);
    }

    fn propose_rescaling(&self, working: &Working, part: &Values, rng: &mut Rng) -> Rescaling {
        if !self.refresh.stale.get() && !rng.random_bool(self.refresh.chance()) {
            return Rescaling::normal(working, part, rng);
        }
        self.refresh.stale.set(true);
        Rescaling::walk_by_row(working, part, self.total, rng, |odds, row, new, old| {
            let response = &self.responses[row];
            let [new, old] =
                [new, old].map(|fit| response.interval(self.ends(response.class), fit));
            odds.times_intervals(new, old, response.count);
        })
    }

    fn names(&self) -> Vec<String> {
        (1..self.cuts.len() - 1).map(|cut| format!("cut[{cut}]")).collect()
    }

    /// The first cut may be the anchor, which never moves.
    fn traced(&self) -> Option<String> {
        None
    }

    fn save(&self) -> Vec<f64> {
        self.cuts[1..self.cuts.len() - 1].to_vec()
    }

    fn restore(&mut self, saved: &[f64]) -> Result<()> {
        let usable = saved.len() + 2 == self.cuts.len() && saved.is_sorted_by(|a, b| a < b);
        Error::require(usable && saved[self.anchor - 1] == 0.0, "the cuts were saved")?;
        self.cuts[1..=saved.len()].copy_from_slice(saved);
        Ok(())
    }
}
