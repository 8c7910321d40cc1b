//! Negative binomial counts, with mean `mu = exp(offset + f(x))` and variance `mu + mu^2 / size`,
//! described as in [`counts`]. The prior on `1 / sqrt(size)` is exponential with mean 1.
//!
//! A row's likelihood is proportional to `mu^y / (size + mu)^(y + size)`. A gamma latent makes that
//! exponential in f, with A = y. Written in `1 / mu` it is likewise exponential in -f, with A = size.
//! Given the latents f can move by about `1 / sqrt(A)`, so either form alone would hardly mix where
//! its A is the larger. Each sweep picks one, by odds that do not depend on f.

use std::ops::Range;

use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};

use super::counts::{self, Counts};
use super::{Distribution, Family, Point, Row};
use crate::kernels::Values;
use crate::stats::accepts;
use crate::stats::incomplete::{self, log_rising};
use crate::stats::log_product::LogProduct;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Exponential, Scale, Working};
use crate::{Error, Result, Rng, memory};

/// The prior is cut off here, where no count can be told from a Poisson one.
const MAX_SIZE: f64 = 1e10;

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let rows = Counts::read(family, "y")?;
    let Counts { y, weights, .. } = &rows;
    let mut order = memory::collect((0..y.len()).filter(|&row| weights[row] > 0.0));
    let compare =
        |&a: &usize, &b: &usize| y[a].total_cmp(&y[b]).then(weights[a].total_cmp(&weights[b]));
    order.sort_unstable_by(|a, b| compare(a, b).then(a.cmp(b)));
    let mut end = 0;
    let sets = memory::collect(order.chunk_by(|a, b| compare(a, b).is_eq()).map(|alike| {
        end += alike.len();
        Alike { y: y[alike[0]], weight: weights[alike[0]], places: end - alike.len()..end }
    }));
    let weight: f64 = weights.iter().sum();
    Error::require(weight > 0.0, "some row has weight")?;
    let mean = rows.weighted().map(f64::from).sum::<f64>() / weight;
    Ok(Box::new(NegativeBinomial { rows, order, sets, weight, mean, size: 1.0 }))
}

/// Rows of one count and weight. They share a gamma distribution, and one logarithm.
struct Alike {
    y: f64,
    weight: f64,
    /// Their places in the order.
    places: Range<usize>,
}

struct NegativeBinomial {
    rows: Counts,
    /// The rows that have weight, set after set.
    order: Vec<usize>,
    sets: Vec<Alike>,
    /// The weight of all rows, and their mean count.
    weight: f64,
    mean: f64,
    size: f64,
}

impl NegativeBinomial {
    /// The rows' means, in the order.
    fn means(&self, working: &Working) -> Vec<f64> {
        let (exposures, factors) = (&self.rows.exposures, working.factors(self.rows.scale.step));
        memory::collect(self.order.iter().map(|&row| exposures[row] * f64::from(factors[row])))
    }

    /// The log density of the log of `size`, given the means but not the latents.
    fn log_posterior(&self, size: f64, means: &[f64]) -> f64 {
        let (mut sum, inverse) = (-0.5 * size.ln() - size.sqrt().recip(), size.recip());
        for Alike { y, weight, places } in &self.sets {
            let mut product = LogProduct::ONE;
            means[places.clone()].iter().for_each(|mean| product.times(1.0 + mean * inverse, 1.0));
            sum +=
                weight * (places.len() as f64 * log_rising(size, *y) - (y + size) * product.log());
        }
        sum
    }

    /// Two steps of a random walk on its log. The first suits strong overdispersion, which the data
    /// pin down most tightly. The second may be far longer, for counts that are nearly Poisson.
    fn draw_size(&mut self, means: &[f64], rng: &mut Rng) {
        const LONGEST: f64 = 4.0;
        let short = (5.0 / self.weight.sqrt()).min(LONGEST);
        let mut current = self.log_posterior(self.size, means);
        for step in [short, LONGEST * (short / LONGEST).powf(rng.random::<f64>().powi(2))] {
            let size = self.size * (step * rng.sample::<f64, _>(StandardNormal)).exp();
            let proposed = self.log_posterior(size, means);
            if size <= MAX_SIZE && accepts((proposed - current).exp(), rng) {
                (self.size, current) = (size, proposed);
            }
        }
    }

    fn draw_latents(&self, means: &[f64], likelihood: &mut Exponential, rng: &mut Rng) {
        let (Counts { exposures, scale, .. }, size) = (&self.rows, self.size);
        let mirrored = rng.random::<f64>() * (self.mean + size) < self.mean;
        likelihood.step = if mirrored { -scale.step } else { scale.step };
        let (a, b) = (&mut *likelihood.counts, &mut *likelihood.exposures);
        for Alike { y, weight, places } in &self.sets {
            let gamma = Gamma::new(weight * (y + size), 1.0).expect("the shape is positive");
            let count = (weight * if mirrored { size } else { *y }) as f32;
            for (&row, mean) in self.order[places.clone()].iter().zip(&means[places.clone()]) {
                let exposure = if mirrored { size * mean / exposures[row] } else { exposures[row] };
                (a[row], b[row]) = (count, (rng.sample(gamma) * (exposure / (size + mean))) as f32);
            }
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
        let means = self.means(working);
        let likelihood = Exponential { counts, exposures, step: self.rows.scale.step };
        self.draw_latents(&means, working.exponential.insert(likelihood), rng);
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let working = &mut predictors[0].working;
        let means = self.means(working);
        self.draw_size(&means, rng);
        self.draw_latents(&means, working.exponential.as_mut().expect("it was started"), rng);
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
        let shares = [size, mean].map(|part| part / (size + mean));
        if y < counts::FEW {
            let zero = (-size * (mean / size).ln_1p()).exp();
            return counts::add_up(y, zero, |count| shares[1] * (size + count - 1.0) / count);
        }
        let mass = log_probability(point, y).exp();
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
