//! Regression with normal errors and a scaled inverse chi-squared prior on their variance.

use rand_distr::{ChiSquared, Distribution};

use super::{Response, ResponseState, Scale, Working, to_step};
use crate::kernels::Values;
use crate::{Error, Result, Rng};

/// The steps in the range of y: the spacing of single precision, with residuals exact up to twice
/// the range.
const RANGE_STEPS: f64 = (1 << 23) as f64;

/// `sigma^2 ~ df * scale^2 / chisq(df)`.
#[derive(Clone, Copy, Debug)]
pub struct NoisePrior {
    /// Degrees of freedom.
    pub df: f64,
    /// In the units of sigma.
    pub scale: f64,
}

/// `y[i] ~ N(f(x[i]), sigma^2 / weight[i])`.
pub struct Gaussian {
    target: Vec<f32>,
    weights: Option<Values>,
    scale: Scale,
    /// The sigma that amounts to one step for a row of average weight.
    sigma_step: f64,
    prior_squares: f64,
    posterior_df: ChiSquared<f64>,
}

impl Gaussian {
    /// A model whose prior on f(x) covers the range of `y`.
    pub fn new(y: &[f64], weights: Option<&[f64]>, prior: NoisePrior) -> Result<Self> {
        let range = y.iter().fold([f64::MAX, f64::MIN], |[min, max], &y| [min.min(y), max.max(y)]);
        Self::with_range(y, range, weights, prior)
    }

    /// A model whose prior on f(x) covers `[min, max]`.
    pub fn with_range(
        y: &[f64],
        [min, max]: [f64; 2],
        weights: Option<&[f64]>,
        prior: NoisePrior,
    ) -> Result<Self> {
        let scale = Scale { center: min.midpoint(max), step: (max - min) / RANGE_STEPS };
        Error::require(y.iter().all(|y| y.is_finite()), "y is finite")?;
        Error::require(
            scale.step.is_normal() && scale.step > 0.0,
            "y has a positive, finite range",
        )?;
        Error::require(prior.df > 0.0 && prior.scale > 0.0, "the prior on sigma is proper")?;
        let usable = |w: &[f64]| w.len() == y.len() && w.iter().all(|&w| w > 0.0 && w.is_finite());
        Error::require(weights.is_none_or(usable), "each row has a positive weight")?;

        let mean_weight = weights.map_or(1.0, |w| w.iter().map(|w| w / y.len() as f64).sum());
        let weights = weights.map(|weights| {
            let mut scaled = Values::zeros(y.len());
            scaled
                .iter_mut()
                .zip(weights)
                .for_each(|(scaled, w)| *scaled = (w / mean_weight) as f32);
            scaled
        });
        let sigma_step = scale.step * mean_weight.sqrt();
        let prior_squares = prior.df * (prior.scale / sigma_step).powi(2);
        Error::require(prior_squares.is_normal(), "the prior on sigma is on the scale of y")?;
        Ok(Self {
            target: y.iter().map(|y| to_step((y - scale.center) / scale.step) as f32).collect(),
            weights,
            scale,
            sigma_step,
            prior_squares,
            posterior_df: ChiSquared::new(prior.df + y.len() as f64).expect("df is positive"),
        })
    }
}

impl Response for Gaussian {
    fn rows(&self) -> usize {
        self.target.len()
    }

    fn scale(&self) -> Scale {
        self.scale
    }

    fn half_range(&self) -> f64 {
        RANGE_STEPS / 2.0
    }

    fn weights(&self) -> Option<&Values> {
        self.weights.as_ref()
    }

    fn start(&self, target: &mut [f32]) -> Box<dyn ResponseState + '_> {
        target.copy_from_slice(&self.target);
        Box::new(Noise { model: self, variance: f64::NAN })
    }
}

struct Noise<'a> {
    model: &'a Gaussian,
    variance: f64,
}

impl ResponseState for Noise<'_> {
    fn update(&mut self, working: &mut Working<'_>, rng: &mut Rng) {
        let [_, squares] = working.measure();
        self.variance = (self.model.prior_squares + squares) / self.model.posterior_df.sample(rng);
    }

    fn variance(&self) -> f64 {
        self.variance
    }

    /// Sigma.
    fn trace(&self) -> f64 {
        self.variance.sqrt() * self.model.sigma_step
    }
}
