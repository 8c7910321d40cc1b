//! Regression with heavy tails: `y[i] = offset[i] + f(x[i]) + sigma * t(df) / sqrt(weight[i])`.
//!
//! It is described as in [`noise`], and y may lie any distance outside the `range`. Each row has a
//! latent precision that is `Gamma(df / 2, df / 2)`. The prior on df is Gamma(2, 0.1), above 2.

use rand::RngExt;
use rand_distr::{Gamma, StudentT};

use super::latents::Refresh;
use super::noise::{self, Noise, Regression, Responses};
use super::{Distribution, Family, Point, latents};
use crate::stats::log_product::{LogProduct, log_beta};
use crate::stats::{accepts, incomplete};
use crate::term::Predictor;
use crate::value::Value;
use crate::working::Working;
use crate::{Error, Result, Rng, memory};

const MIN_DF: f64 = 2.0;
const DF_RATE: f64 = 0.1;
/// A response beyond this many steps counts as this many, so that its square is a number.
const WILDEST: f64 = 1e80;

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let y = family.by_row("y", family.doubles("y")?.len())?.unwrap_or_default();
    let noise = Noise::read(family, y.len(), noise::ROOMY_STEPS)?;
    let mut y = noise.steps(family, y)?;
    y.iter_mut().for_each(|y| *y = y.clamp(-WILDEST, WILDEST));
    let precisions = memory::filled(0.0, y.len());
    let refresh = Refresh::read(family, y.len())?;
    Ok(Box::new(Regression { noise, responses: Student { y, precisions, df: 10.0, refresh } }))
}

struct Student {
    /// In steps.
    y: Vec<f64>,
    /// The latents. While df is drawn, this holds the rows' weighted squared residuals instead.
    precisions: Vec<f64>,
    df: f64,
    refresh: Refresh,
}

impl Student {
    /// The log likelihood without the latents, up to a constant.
    fn log_likelihood(&self, counted: f64, df: f64, variance: f64) -> f64 {
        let (mut product, inverse) = (LogProduct::ONE, 1.0 / (df * variance));
        self.precisions.iter().for_each(|square| product.times(1.0 + square * inverse, 1.0));
        counted * (0.5 * inverse.ln() - log_beta(0.5 * df, 0.5)) - 0.5 * (df + 1.0) * product.log()
    }

    /// A random walk on `log(df - 2)`. It keeps `sigma * (df + 1) / df`, on which the data inform apart
    /// from df. The best step depends on df itself, so it is drawn from a wide range.
    fn draw_df(&mut self, noise: &mut Noise, rng: &mut Rng) {
        let counted = noise.counted as f64;
        let log_prior = |df: f64| (df * (df - MIN_DF)).ln() - DF_RATE * df;
        let mut current =
            self.log_likelihood(counted, self.df, noise.variance) + log_prior(self.df);
        for spread in [4.0, 16.0] {
            let step = latents::jitter((spread / counted.sqrt()).min(0.7), rng);
            let df = MIN_DF + (self.df - MIN_DF) * step.exp();
            let (variance, noise_odds) = noise.scaled((1.0 + 1.0 / self.df) / (1.0 + 1.0 / df));
            let proposed = self.log_likelihood(counted, df, variance) + log_prior(df);
            if accepts((proposed - current + noise_odds).exp(), rng) {
                (self.df, noise.variance, current) = (df, variance, proposed);
            }
        }
    }
}

impl Responses for Student {
    fn start(&mut self, _: &mut Working) {
        self.refresh.stale.set(true);
    }

    fn draw(&mut self, noise: &mut Noise, predictor: &mut Predictor, rng: &mut Rng) {
        if !self.refresh.is_due() {
            return;
        }
        for (row, fit) in predictor.working.fit().enumerate() {
            self.precisions[row] = noise.precision(row) * (self.y[row] - f64::from(fit)).powi(2);
        }
        self.draw_df(noise, rng);
        let gamma = Gamma::new(0.5 * (self.df + 1.0), 2.0).expect("df is positive");
        let (df, inverse) = (self.df, 1.0 / noise.variance);
        self.precisions
            .iter_mut()
            .for_each(|each| *each = rng.sample(gamma) / (df + *each * inverse));
    }

    fn squares(&self, working: &Working) -> impl Iterator<Item = f64> {
        let errors = self.y.iter().zip(working.fit()).map(|(y, fit)| y - f64::from(fit));
        errors.zip(&self.precisions).map(|(error, precision)| precision * error.powi(2))
    }

    fn total_square(&self, noise: &Noise, working: &Working) -> f64 {
        noise.weighted_sum(self.squares(working))
    }

    fn present(&mut self, noise: &Noise, working: &mut Working, rng: &mut Rng) {
        latents::present(working, rng, |row, _, _| {
            let weight = noise.precision(row) * self.precisions[row];
            [weight, weight * self.y[row]]
        });
    }

    fn parameters(&self) -> Vec<(&'static str, f64)> {
        vec![("df", self.df)]
    }

    fn restore(&mut self, saved: &[f64]) -> Result<()> {
        Error::require(matches!(saved, &[df] if df >= MIN_DF && df.is_finite()), "df was saved")?;
        self.df = saved[0];
        Ok(())
    }
}

pub(super) fn open(_: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(ScaledT))
}

struct ScaledT;

fn log_density(t: f64, df: f64) -> f64 {
    -(df + 1.0) * (t / df.sqrt()).hypot(1.0).ln() - 0.5 * df.ln() - log_beta(0.5 * df, 0.5)
}

impl Distribution for ScaledT {
    fn is_identity(&self) -> bool {
        true
    }

    fn mean(&self, point: Point<'_>, _: usize) -> f64 {
        point.link[0]
    }

    fn sd(&self, point: Point<'_>) -> f64 {
        noise::sigma(point) / (1.0 - 2.0 / point.parameters[1]).sqrt()
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        let sigma = noise::sigma(point);
        log_density((y[0] - point.link[0]) / sigma, point.parameters[1]) - sigma.ln()
    }

    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        let (sigma, df) = (noise::sigma(point), point.parameters[1]);
        let t = (y - point.link[0]) / sigma;
        let (x, rest) = (df / (df + t * t), 1.0 / (1.0 + df / (t * t)));
        let height = (0.5 * df * x.ln() - log_beta(0.5 * df, 0.5)).exp();
        let tail = 0.5 * incomplete::beta_below([0.5 * df, 0.5], [x, rest], height * rest.sqrt());
        (if t < 0.0 { tail } else { 1.0 - tail }, height * (x / df).sqrt() / sigma)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        let t = StudentT::new(point.parameters[1]).map_or(f64::NAN, |t| rng.sample(t));
        point.link[0] + noise::sigma(point) * t
    }
}
