//! Regression: `y[i] ~ N(offset[i] + f(x[i]), sigma^2 / weight[i])`.
//!
//! The description holds `y`, any `weights` and `offset`, and the `range` that the prior on f(x)
//! covers. Unless it fixes `sigma`, `sigma^2 ~ df * scale^2 / chisq(df)`.

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use super::{Distribution, Family, Point};
use crate::kernels::Values;
use crate::stats::normal;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Scale, to_step};
use crate::{Error, Result, Rng, memory};

/// The steps in the range of y: the spacing of single precision, with residuals exact up to twice
/// the range.
const RANGE_STEPS: f64 = (1 << 23) as f64;

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let rows = family.doubles("y")?.len();
    let y = family.by_row("y", rows)?.unwrap_or_default();
    let (offset, weights) = (family.by_row("offset", rows)?, family.by_row("weights", rows)?);
    let &[min, max] = family.doubles("range")? else { return Err(Error::Invalid("range")) };
    let scale = Scale { center: min.midpoint(max), step: (max - min) / RANGE_STEPS };
    Error::require(scale.step.is_normal() && scale.step > 0.0, "y has a positive, finite range")?;
    let (df, prior_scale) = (family.number("df")?, family.number("scale")?);
    Error::require(df > 0.0 && prior_scale > 0.0, "the prior on sigma is proper")?;
    Error::require(weights.is_none_or(|w| w.iter().all(|&w| w >= 0.0)), "no weight is negative")?;

    let counted = weights.map_or(rows, |weights| weights.iter().filter(|&&w| w > 0.0).count());
    let mean_weight = weights.filter(|_| counted > 0);
    let mean_weight = mean_weight.map_or(1.0, |w| w.iter().map(|w| w / counted as f64).sum());
    let sigma_step = scale.step * mean_weight.sqrt();
    let prior_squares = df * (prior_scale / sigma_step).powi(2);
    Error::require(prior_squares.is_normal(), "the prior on sigma is on the scale of y")?;
    let target = |(row, y): (usize, &f64)| {
        to_step((y - offset.map_or(0.0, |offset| offset[row]) - scale.center) / scale.step) as f32
    };
    let sigma = family.optional("sigma", Value::number)?;
    Ok(Box::new(Gaussian {
        target: memory::collect(y.iter().enumerate().map(target)),
        weights: weights.map(|w| memory::collect(w.iter().map(|w| (w / mean_weight) as f32))),
        scale,
        sigma_step,
        prior_squares,
        posterior_df: sigma
            .is_none()
            .then(|| ChiSquared::new(df + counted as f64).expect("df > 0")),
        variance: (sigma.unwrap_or(prior_scale) / sigma_step).powi(2),
    }))
}

struct Gaussian {
    target: Vec<f32>,
    /// With mean 1.
    weights: Option<Vec<f32>>,
    scale: Scale,
    /// The sigma that amounts to one step for a row of average weight.
    sigma_step: f64,
    prior_squares: f64,
    /// `None` if sigma is fixed.
    posterior_df: Option<ChiSquared<f64>>,
    variance: f64,
}

impl Family for Gaussian {
    fn rows(&self) -> usize {
        self.target.len()
    }

    fn scales(&self) -> Vec<Scale> {
        vec![self.scale]
    }

    fn half_range(&self, _: usize) -> f64 {
        RANGE_STEPS / 2.0
    }

    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let working = &mut predictors[0].working;
        working.retarget(self.target.iter().copied());
        working.weights = self.weights.as_ref().map(|weights| Values::new(weights.iter().copied()));
        self.update(predictors, rng);
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let working = &mut predictors[0].working;
        if let Some(posterior_df) = self.posterior_df {
            let [_, squares] = working.moments(&working.residual, &working.residual);
            self.variance = (self.prior_squares + squares) / rng.sample(posterior_df);
        }
        working.variance = self.variance;
    }

    fn names(&self) -> Vec<String> {
        vec!["sigma".into()]
    }

    fn save(&self) -> Vec<f64> {
        vec![self.variance.sqrt() * self.sigma_step]
    }

    fn restore(&mut self, saved: &[f64]) -> Result<()> {
        let &[sigma] = saved else { return Err(Error::Invalid("sigma was saved")) };
        if self.posterior_df.is_some() {
            self.variance = (sigma / self.sigma_step).powi(2);
        }
        Ok(())
    }
}

pub(super) fn open(_: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(Normal))
}

struct Normal;

impl Distribution for Normal {
    fn is_identity(&self) -> bool {
        true
    }

    fn mean(&self, point: Point<'_>, _: usize) -> f64 {
        point.link[0]
    }

    #[inline]
    fn sd(&self, point: Point<'_>) -> f64 {
        point.parameters[0] / point.weight.sqrt()
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        let sd = self.sd(point);
        normal::log_density((y[0] - point.link[0]) / sd) - sd.ln()
    }

    #[inline]
    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        let inverse = point.weight.sqrt() / point.parameters[0];
        let (below, height) = normal::tabulated()((y - point.link[0]) * inverse);
        (below, height * inverse)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        point.link[0] + self.sd(point) * rng.sample::<f64, _>(StandardNormal)
    }
}
