//! What the families with normal noise share: the scale of f(x), the rows' weights, and sigma.
//!
//! The description holds `y`, any `weights` and `offset`, and the `range` that the prior on f(x)
//! covers. Unless it fixes `sigma`, `sigma^2 ~ df * scale^2 / chisq(df)`. A `floor` asks for the second
//! predictor of [`variance`].

use rand::RngExt;
use rand_distr::ChiSquared;

use super::variance::{self, Variance};
use super::{Family, Point};
use crate::kernels::Values;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Scale, Working};
use crate::{Error, Result, Rng, memory};

/// The steps in the range of a family whose responses or latents may lie well outside it. Residuals
/// are then exact up to 16 times the range.
pub(super) const ROOMY_STEPS: f64 = (1 << 20) as f64;

/// The scale of the noise in one draw at one row.
#[inline]
pub(super) fn sigma(point: Point<'_>) -> f64 {
    let level = || point.parameters[point.parameters.len() - 1];
    let factor = point.link.get(1).map_or(1.0, |log| (log - level()).exp());
    point.parameters[0] * factor / point.weight.sqrt()
}

/// The noise of one chain, in steps. A row's variance is `variance / precisions[row]`.
pub(super) struct Noise {
    pub variance: f64,
    /// The weights over their mean, times any second predictor's part, where the rows differ.
    pub precisions: Option<Vec<f32>>,
    second: Option<Variance>,
    /// What its floor adds to the sum of squares.
    floors: f64,
    prior_df: f64,
    /// The rows whose weight is positive.
    pub counted: usize,
    rows: usize,
    scale: Scale,
    range_steps: f64,
    /// The sigma that amounts to one step for a row of average weight.
    sigma_step: f64,
    prior_squares: f64,
    /// `None` if sigma is fixed.
    posterior_df: Option<ChiSquared<f64>>,
}

impl Noise {
    /// The `range` is cut into `range_steps` steps.
    pub fn read(family: &Value<'_>, rows: usize, range_steps: f64) -> Result<Self> {
        let weights = family.by_row("weights", rows)?;
        let &[min, max] = family.doubles("range")? else { return Err(Error::Invalid("range")) };
        let scale = Scale { center: min.midpoint(max), step: (max - min) / range_steps };
        let spread = scale.step.is_normal() && scale.step > 0.0;
        Error::require(spread, "y has a positive, finite range")?;
        let (df, prior_scale) = (family.number("df")?, family.number("scale")?);
        Error::require(df > 0.0 && prior_scale > 0.0, "the prior on sigma is proper")?;
        let usable = weights.is_none_or(|w| w.iter().all(|&w| w >= 0.0));
        Error::require(usable, "no weight is negative")?;

        let counted = weights.map_or(rows, |weights| weights.iter().filter(|&&w| w > 0.0).count());
        let mean_weight = weights.filter(|_| counted > 0);
        let mean_weight = mean_weight.map_or(1.0, |w| w.iter().map(|w| w / counted as f64).sum());
        let sigma_step = scale.step * mean_weight.sqrt();
        let prior_squares = df * (prior_scale / sigma_step).powi(2);
        Error::require(prior_squares.is_normal(), "the prior on sigma is on the scale of y")?;
        let sigma = family.optional("sigma", Value::number)?;
        let relative = |all: &[f64]| memory::collect(all.iter().map(|w| (w / mean_weight) as f32));
        let precisions = weights.map(relative);
        let floor = family.optional("floor", Value::number)?;
        Ok(Self {
            second: floor
                .map(|floor| Variance::new(precisions.as_deref(), rows, floor / sigma_step)),
            prior_df: df,
            variance: (sigma.unwrap_or(prior_scale) / sigma_step).powi(2),
            precisions,
            rows,
            scale,
            range_steps,
            sigma_step,
            counted,
            floors: 0.0,
            prior_squares,
            posterior_df: sigma
                .is_none()
                .then(|| ChiSquared::new(df + counted as f64).expect("df > 0")),
        })
    }

    /// Takes up the second predictor's fit, and gives what its floor adds to the sum of squares.
    fn follow(&mut self, predictors: &mut [Predictor], rng: &mut Rng) -> f64 {
        let [first, predictor] = predictors else { return 0.0 };
        if self.posterior_df.is_some() {
            let log_prior = |variance| self.log_prior(variance);
            self.variance = variance::trade_level(self.variance, log_prior, predictor, rng);
        }
        let second = self.second.as_mut().expect("there is a second predictor");
        let (precisions, floors) = second.precisions(&predictor.working);
        first.working.weights = Some(Values::new(precisions.iter().copied()));
        self.precisions = Some(precisions);
        floors
    }

    /// A row's precision over that of the average row.
    #[inline]
    pub fn precision(&self, row: usize) -> f64 {
        self.precisions.as_ref().map_or(1.0, |all| all[row].into())
    }

    /// Its square root.
    #[inline]
    pub fn root_precision(&self, row: usize) -> f64 {
        self.precisions.as_ref().map_or(1.0, |all| f64::from(all[row]).sqrt())
    }

    /// The sum over the rows of `each` times the precision. The compiler may reorder it, so there is
    /// one copy for all instruction levels.
    #[inline(never)]
    pub fn weighted_sum(&self, each: impl Iterator<Item = f64>) -> f64 {
        match &self.precisions {
            None => each.fold(0.0, f64::algebraic_add),
            Some(all) => each
                .zip(all)
                .map(|(each, &precision)| each * f64::from(precision))
                .fold(0.0, f64::algebraic_add),
        }
    }

    /// The log prior density of the log of a variance.
    fn log_prior(&self, variance: f64) -> f64 {
        -0.5 * (self.prior_df * variance.ln() + self.prior_squares / variance)
    }

    /// The variance if sigma is multiplied by `factor`, with its log odds under the prior and any floor.
    /// A fixed sigma stays as it is.
    pub fn scaled(&self, factor: f64) -> (f64, f64) {
        let variance = self.posterior_df.map_or(1.0, |_| factor * factor) * self.variance;
        let log_odds = |variance| self.log_prior(variance) - 0.5 * self.floors / variance;
        (variance, log_odds(variance) - log_odds(self.variance))
    }

    /// The values `y`, less any offset, in steps from the prior mean of f(x).
    pub fn steps(&self, family: &Value<'_>, y: &[f64]) -> Result<Vec<f64>> {
        let (offset, Scale { center, step }) = (family.by_row("offset", y.len())?, self.scale);
        let steps = |(row, y): (usize, &f64)| {
            (y - offset.map_or(0.0, |offset| offset[row]) - center) / step
        };
        Ok(memory::collect(y.iter().enumerate().map(steps)))
    }
}

/// The responses of a [`Regression`]. They are normal given any latents, which they own.
pub(super) trait Responses: Send {
    /// Sets the targets that no latent changes.
    fn start(&mut self, _working: &mut Working) {}

    /// Draws their parameters and latents given the fit and the noise.
    fn draw(&mut self, _noise: &mut Noise, _predictor: &mut Predictor, _rng: &mut Rng) {}

    /// Each row's squared residual at the current fit, times any latent precision.
    fn squares(&self, working: &Working) -> impl Iterator<Item = f64> {
        working.residual.iter().map(|&residual| f64::from(residual).powi(2))
    }

    /// The sum of [`Self::squares`] times the noise's precisions.
    fn total_square(&self, _noise: &Noise, working: &Working) -> f64 {
        working.moments(&working.residual, &working.residual)[1]
    }

    /// Sets the targets and weights that depend on latents, once the noise is drawn.
    fn present(&mut self, _noise: &Noise, _working: &mut Working, _rng: &mut Rng) {}

    /// Their parameters by name, which follow sigma.
    fn parameters(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// Takes up the values of [`Self::parameters`].
    fn restore(&mut self, saved: &[f64]) -> Result<()> {
        Error::require(saved.is_empty(), "only sigma was saved")
    }
}

/// A family of responses with noise around f(x).
pub(super) struct Regression<R> {
    pub noise: Noise,
    pub responses: R,
}

impl<R: Responses> Family for Regression<R> {
    fn rows(&self) -> usize {
        self.noise.rows
    }

    fn scales(&self) -> Vec<Scale> {
        let second = self.noise.second.as_ref().map(|_| variance::SCALE);
        std::iter::once(self.noise.scale).chain(second).collect()
    }

    fn half_range(&self, predictor: usize) -> f64 {
        if predictor == 0 { self.noise.range_steps / 2.0 } else { variance::HALF_RANGE }
    }

    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let working = &mut predictors[0].working;
        self.responses.start(working);
        working.weights =
            self.noise.precisions.as_ref().map(|all| Values::new(all.iter().copied()));
        self.update(predictors, rng);
    }

    fn aim(&mut self, predictor: usize, predictors: &mut [Predictor], _: &mut Rng) {
        if let (1, Some(second), [first, own]) = (predictor, &self.noise.second, predictors) {
            second.aim(
                self.noise.variance,
                self.responses.squares(&first.working),
                &mut own.working,
            );
        }
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        self.noise.floors = self.noise.follow(predictors, rng);
        let Self { noise, responses } = self;
        responses.draw(noise, &mut predictors[0], rng);
        let working = &mut predictors[0].working;
        if let Some(posterior_df) = noise.posterior_df {
            let squares = responses.total_square(noise, working) + noise.floors;
            noise.variance = (noise.prior_squares + squares) / rng.sample(posterior_df);
        }
        working.variance = noise.variance;
        responses.present(noise, working, rng);
    }

    fn names(&self) -> Vec<String> {
        let own = self.responses.parameters().into_iter().map(|(name, _)| name);
        std::iter::once("sigma").chain(own).map(String::from).collect()
    }

    /// With a second predictor, sigma is the geometric mean over the rows, and the level comes last.
    fn save(&self) -> Vec<f64> {
        let level = self.noise.second.as_ref().map(|second| second.level);
        let sigma =
            self.noise.variance.sqrt() * self.noise.sigma_step * level.map_or(1.0, f64::exp);
        let own = self.responses.parameters().into_iter().map(|(_, value)| value);
        std::iter::once(sigma).chain(own).chain(level).collect()
    }

    fn restore(&mut self, saved: &[f64]) -> Result<()> {
        let (&(mut sigma), mut own) =
            saved.split_first().ok_or(Error::Invalid("sigma was saved"))?;
        if let Some(second) = &mut self.noise.second {
            second.level = *own.split_off_last().ok_or(Error::Invalid("the level was saved"))?;
            sigma /= second.level.exp();
        }
        if self.noise.posterior_df.is_some() {
            self.noise.variance = (sigma / self.noise.sigma_step).powi(2);
        }
        self.responses.restore(own)
    }
}
