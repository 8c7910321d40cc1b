//! Log-normal survival times: `log(T[i]) ~ N(offset[i] + f(x[i]), sigma^2 / weight[i])`.
//!
//! It is described as in [`noise`], on the log scale, but each time is known only to lie between its
//! `lower` and `upper`. These are equal for an event, and otherwise may be zero and infinity. The log
//! times of censored rows are latents.

use rand::RngExt;

use super::gaussian::{Normal, Unbounded};
use super::noise::{self, Noise, Regression, Responses};
use super::{Distribution, Family, Point, Row, latents};
use crate::stats::log_product::LogProduct;
use crate::stats::{Normals, normal, truncated_normal};
use crate::term::Predictor;
use crate::value::Value;
use crate::working::Working;
use crate::{Error, Result, Rng, memory};

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let (lower, upper) = (family.doubles("lower")?, family.doubles("upper")?);
    let ordered =
        |(&low, &high): (&f64, &f64)| low.is_finite() && 0.0 <= low && low <= high && high > 0.0;
    let usable = lower.len() == upper.len() && lower.iter().zip(upper).all(ordered);
    Error::require(usable, "each time lies in an interval of positive times")?;
    let noise = Noise::read(family, lower.len(), noise::ROOMY_STEPS)?;
    let steps = |times: &[f64]| noise.steps(family, &memory::collect(times.iter().map(|t| t.ln())));
    let (lower, upper) = (steps(lower)?, steps(upper)?);
    let counted = (0..lower.len()).filter(|&row| noise.precision(row) > 0.0);
    let events = memory::collect(counted.clone().filter(|&row| lower[row] == upper[row]));
    let censored = counted.filter(|&row| lower[row] < upper[row]);
    let censored = memory::collect(censored.map(|row| (row, [lower[row], upper[row]])));
    let mut y = memory::filled(0.0, lower.len());
    events.iter().for_each(|&row| y[row] = lower[row]);
    let open =
        |side: usize| censored.iter().filter(|each| each.1[side].is_infinite()).count() as f64;
    let lean = (open(1) - open(0)) / noise.counted.max(1) as f64;
    Ok(Box::new(Regression { noise, responses: Times { y: Unbounded(y), events, censored, lean } }))
}

struct Times {
    /// Each log time in steps, observed or latent.
    y: Unbounded,
    events: Vec<usize>,
    /// Each censored row, with the ends of its log time.
    censored: Vec<(usize, [f64; 2])>,
    /// The share of rows censored on the right, less that on the left.
    lean: f64,
}

#[inline]
fn fit(working: &Working, row: usize) -> f64 {
    (working.target[row] - working.residual[row]).into()
}

impl Times {
    /// Under heavy censoring the latents hold sigma and the level in place, and the data leave a ridge
    /// along which the two rise together. This moves along it, with the latents integrated out.
    fn move_along_ridge(&self, noise: &mut Noise, predictor: &mut Predictor, rng: &mut Rng) {
        let seen = (1.0 - self.lean.abs()) * noise.counted as f64;
        let log_factor = latents::jitter((2.0 * seen + 4.0).powf(-0.5), rng);
        let (variance, noise_odds) = noise.scaled(log_factor.exp());
        let [new_sd, old_sd] = [variance, noise.variance].map(f64::sqrt);
        // The slope of the level on sigma, within a few tenths, for times censored at one point.
        let amount = 2.0 * self.lean * self.lean.abs() * (new_sd - old_sd);
        let log_ratio = |working: &Working, added: f64| {
            let mut odds = LogProduct::ONE;
            let scores = |row: usize, y: f64| {
                let (error, root) = (y - fit(working, row), noise.root_precision(row));
                [error * (root / new_sd), (error + added) * (root / old_sd)]
            };
            for &row in &self.events {
                let [new, old] = scores(row, self.y.0[row]);
                odds.times_exp(0.5 * (old * old - new * new));
            }
            for &(row, ends) in &self.censored {
                let [low, high] = ends.map(|end| scores(row, end));
                odds.times_intervals([low[0], high[0]], [low[1], high[1]], 1.0);
            }
            noise_odds + odds.log() - self.events.len() as f64 * (new_sd / old_sd).ln()
        };
        if latents::try_shift(predictor, amount, rng, log_ratio).is_some() {
            noise.variance = variance;
        }
    }
}

impl Responses for Times {
    fn draw(&mut self, noise: &mut Noise, predictor: &mut Predictor, rng: &mut Rng) {
        if rng.random_bool(0.1 + 0.9 * self.lean.powi(4)) {
            self.move_along_ridge(noise, predictor, rng);
        }
        let (working, sd, mut draws) = (&predictor.working, noise.variance.sqrt(), [0.0; 256]);
        let normals = &mut Normals::new(working.kernels);
        for rows in self.censored.chunks(draws.len()) {
            let interval = |&(row, ends): &(usize, [f64; 2])| {
                let inverse = noise.root_precision(row) / sd;
                ends.map(|end| (end - fit(working, row)) * inverse)
            };
            truncated_normal::fill_within(rows.iter().map(interval), &mut draws, normals, rng);
            for (&(row, _), draw) in rows.iter().zip(&draws) {
                self.y.0[row] = fit(working, row) + draw * (sd / noise.root_precision(row));
            }
        }
    }

    fn squares(&self, working: &Working) -> impl Iterator<Item = f64> {
        self.y.squares(working)
    }

    fn total_square(&self, noise: &Noise, working: &Working) -> f64 {
        self.y.total_square(noise, working)
    }

    fn present(&mut self, noise: &Noise, working: &mut Working, rng: &mut Rng) {
        self.y.present(noise, working, rng);
    }
}

/// The mean is of the time restricted to each of `horizons`.
pub(super) fn open(family: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(LogNormal(family.doubles("horizons")?.to_vec())))
}

struct LogNormal(Vec<f64>);

impl Distribution for LogNormal {
    fn widths(&self) -> [usize; 2] {
        [1, self.0.len()]
    }

    fn mean(&self, point: Point<'_>, value: usize) -> f64 {
        let (limit, sd) = (self.0[value], noise::sigma(point));
        let score = (limit.ln() - point.link[0]) / sd;
        let reached = if limit.is_finite() { limit * normal::cdf(-score) } else { 0.0 };
        (point.link[0] + 0.5 * sd * sd + normal::log_cdf(score - sd)).exp() + reached
    }

    /// Of the log time.
    fn sd(&self, point: Point<'_>) -> f64 {
        Normal.sd(point)
    }

    /// `y` holds the lower and upper ends. An event has the density of its time, not of the log.
    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        let ends = [y[0], y[y.len() - 1]].map(f64::ln);
        if ends[0] == ends[1] {
            Normal.log_density(point, &ends) - ends[0]
        } else {
            normal::log_within(ends.map(|end| (end - point.link[0]) / noise::sigma(point)))
        }
    }

    #[inline]
    fn cdf(&self, point: Point<'_>, time: f64) -> (f64, f64) {
        let (below, density) = Normal.cdf(point, time.max(0.0).ln());
        (below, density / time)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        Normal.draw(point, rng).exp()
    }

    fn quantile(&self, row: Row<'_>, probability: f64, score: f64) -> f64 {
        Normal.quantile(row, probability, score).exp()
    }
}
