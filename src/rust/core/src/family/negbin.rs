//! Negative binomial counts, with mean `mu = exp(offset + f(x))` and variance `mu + mu^2 / size`,
//! described as in [`counts`]. The prior on `1 / sqrt(size)` is exponential with mean 1.
//!
//! A row's likelihood is proportional to `mu^y / (size + mu)^(y + size)`. A gamma latent makes that
//! exponential in f, with A = y. Written in `1 / mu` it is likewise exponential in -f, with A = size.
//! Given the latents f can move by about `1 / sqrt(A)`, so either form alone would hardly mix where
//! its A is the larger. Each sweep picks one, by odds that do not depend on f.

use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};

use super::counts::{self, Counts};
use super::{Distribution, Family, Point, Row};
use crate::kernels::Values;
use crate::moves::accepts;
use crate::stats::incomplete::{self, log_rising};
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Exponential, Scale};
use crate::{Error, Result, Rng, memory};

/// The prior is cut off here, where no count can be told from a Poisson one.
const MAX_SIZE: f64 = 1e10;

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let rows = Counts::read(family, "y")?;
    let mut table = memory::collect(rows.y.iter().copied().zip(rows.weights.iter().copied()));
    table.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let tally = |equal: &[(f64, f64)]| (equal[0].0, equal.iter().map(|row| row.1).sum::<f64>());
    let table = memory::collect(table.chunk_by(|a, b| a.0 == b.0).map(tally));
    let weight: f64 = table.iter().map(|(_, weight)| weight).sum();
    Error::require(weight > 0.0, "some row has weight")?;
    let mean = table.iter().map(|(y, weight)| y * weight).sum::<f64>() / weight;
    Ok(Box::new(NegativeBinomial { rows, table, weight, mean, size: 1.0 }))
}

struct NegativeBinomial {
    rows: Counts,
    /// Each distinct count, with the weight of its rows.
    table: Vec<(f64, f64)>,
    /// The weight of all rows, and their mean count.
    weight: f64,
    mean: f64,
    size: f64,
}

impl NegativeBinomial {
    /// The log density of the log of `size`, given `exp(f)` at each row but not the latents.
    fn log_posterior(&self, size: f64, factors: &[f32]) -> f64 {
        let Counts { y, weights, exposures, .. } = &self.rows;
        let (mut sum, inverse) = (-0.5 * size.ln() - size.sqrt().recip(), size.recip());
        for &(y, weight) in &self.table {
            sum += weight * log_rising(size, y);
        }
        for (row, &factor) in factors.iter().enumerate() {
            let odds = exposures[row] * f64::from(factor) * inverse;
            sum -= weights[row] * (y[row] + size) * (1.0 + odds).ln();
        }
        sum
    }

    /// Two steps of a random walk on its log. The first suits strong overdispersion, which the data
    /// pin down most tightly. The second may be far longer, for counts that are nearly Poisson.
    fn draw_size(&mut self, factors: &[f32], rng: &mut Rng) {
        const LONGEST: f64 = 4.0;
        let short = (5.0 / self.weight.sqrt()).min(LONGEST);
        let mut current = self.log_posterior(self.size, factors);
        for step in [short, LONGEST * (short / LONGEST).powf(rng.random::<f64>().powi(2))] {
            let size = self.size * (step * rng.sample::<f64, _>(StandardNormal)).exp();
            let proposed = self.log_posterior(size, factors);
            if size <= MAX_SIZE && accepts((proposed - current).exp(), rng) {
                (self.size, current) = (size, proposed);
            }
        }
    }

    fn draw_latents(&self, factors: &[f32], likelihood: &mut Exponential, rng: &mut Rng) {
        let (Counts { y, weights, exposures, scale, .. }, size) = (&self.rows, self.size);
        let mirrored = rng.random::<f64>() * (self.mean + size) < self.mean;
        likelihood.step = if mirrored { -scale.step } else { scale.step };
        let rows = likelihood.counts.iter_mut().zip(likelihood.exposures.iter_mut());
        for (row, ((a, b), &factor)) in rows.zip(factors).enumerate() {
            // A row of no weight has no latent.
            let gamma = Gamma::new(weights[row] * (y[row] + size), 1.0);
            let (gamma, factor) = (gamma.map_or(0.0, |gamma| rng.sample(gamma)), f64::from(factor));
            let latent = gamma / (size + exposures[row] * factor);
            let (count, exposure) =
                if mirrored { (size, size * factor) } else { (y[row], exposures[row]) };
            (*a, *b) = ((weights[row] * count) as f32, (latent * exposure) as f32);
        }
    }
}

impl Family for NegativeBinomial {
    fn rows(&self) -> usize {
        self.rows.y.len()
    }

    fn scales(&self) -> Vec<Scale> {
        vec![self.rows.scale]
    }

    fn half_range(&self, _: usize) -> f64 {
        self.rows.half_range
    }

    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let [counts, exposures] = [self.rows(); 2].map(Values::zeros);
        let working = &mut predictors[0].working;
        let factors = working.factors(self.rows.scale.step);
        let likelihood = Exponential { counts, exposures, step: self.rows.scale.step };
        self.draw_latents(&factors, working.exponential.insert(likelihood), rng);
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let working = &mut predictors[0].working;
        let factors = working.factors(self.rows.scale.step);
        self.draw_size(&factors, rng);
        self.draw_latents(&factors, working.exponential.as_mut().expect("it was started"), rng);
    }

    fn names(&self) -> Vec<String> {
        vec!["size".into()]
    }

    fn save(&self) -> Vec<f64> {
        vec![self.size]
    }

    fn restore(&mut self, saved: &[f64]) -> Result<()> {
        Error::require(matches!(saved, &[size] if size > 0.0), "the size was saved")?;
        self.size = saved[0];
        Ok(())
    }
}

pub(super) fn open(_: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(Overdispersed))
}

struct Overdispersed;

/// Of the count and the size, the larger is kept out of any difference of large logs.
fn log_probability(point: Point<'_>, y: f64) -> f64 {
    let (link, size) = (point.link[0], point.parameters[0]);
    if y > size + 100.0 {
        let (choices, odds) = (log_rising(y + 1.0, size - 1.0), link.exp() / size);
        let choices = choices + (size - 1.0) * (y + 1.0).ln() - libm::lgamma(size);
        return choices - y * odds.recip().ln_1p() - size * odds.ln_1p();
    }
    log_rising(size, y) - libm::lgamma(y + 1.0) + y * link
        - (y + size) * (link.exp() / size).ln_1p()
}

impl Distribution for Overdispersed {
    #[inline]
    fn mean(&self, point: Point<'_>, _: usize) -> f64 {
        point.link[0].exp()
    }

    fn sd(&self, point: Point<'_>) -> f64 {
        let mean = self.mean(point, 0);
        (mean + mean * mean / point.parameters[0]).sqrt()
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        point.weight * log_probability(point, y[0])
    }

    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        if y < 0.0 {
            return (0.0, 0.0);
        }
        let (y, mean, size) = (y.floor(), self.mean(point, 0), point.parameters[0]);
        let (mass, shares) =
            (log_probability(point, y).exp(), [size, mean].map(|part| part / (size + mean)));
        (incomplete::beta_below([size, y + 1.0], shares, mass * shares[1] * (size + y)), mass)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        let size = point.parameters[0];
        let gamma = Gamma::new(size, 1.0 / size).map_or(f64::NAN, |gamma| rng.sample(gamma));
        counts::draw(gamma * self.mean(point, 0), rng)
    }

    fn quantile(&self, row: Row<'_>, probability: f64, _: f64) -> f64 {
        counts::quantile(self, row, probability)
    }
}
