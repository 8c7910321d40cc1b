//! Responses on tiny designs: the core's model for each, and beside it the same model by brute force.

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};
use rustbart_core::value::Value;
use rustbart_core::{Rng, record};

use crate::design::members;

/// The prior mean of f(x).
pub const CENTER: f64 = 0.4;
/// For regression, half of the range that the prior on f(x) covers.
const HALF_RANGE: f64 = 2.0;
/// With these degrees of freedom, sigma is its prior's scale to six digits.
const CERTAIN: f64 = 1e13;

/// `sigma^2 ~ df * scale^2 / chisq(df)`.
#[derive(Clone, Copy)]
pub struct NoisePrior {
    pub df: f64,
    pub scale: f64,
}

/// The distribution of y given f(x). An event is a positive y.
#[derive(Clone, Copy)]
pub enum Likelihood<'a> {
    Normal { noise: NoisePrior, weights: Option<&'a [f64]> },
    Probit { offset: &'a [f64] },
}

pub fn normal_cdf(x: f64) -> f64 {
    libm::erfc(-x / 2f64.sqrt()) / 2.0
}

/// The integral of a smooth `f` that vanishes beyond 8, up to a constant factor.
fn integrate(f: impl Fn(f64) -> f64) -> f64 {
    (-160..=160).map(|point| f(f64::from(point) / 20.0)).sum::<f64>() / 20.0
}

impl<'a> Likelihood<'a> {
    pub fn known_sigma(scale: f64, weights: Option<&'a [f64]>) -> Self {
        Self::Normal { noise: NoisePrior { df: CERTAIN, scale }, weights }
    }

    /// The description of the core's family.
    pub fn describe(self, y: &[f64]) -> Value<'static> {
        match self {
            Self::Normal { noise, weights } => record!(
                name = "gaussian",
                y = y.to_vec(),
                weights = weights.map(<[f64]>::to_vec),
                range = vec![CENTER - HALF_RANGE, CENTER + HALF_RANGE],
                df = noise.df,
                scale = noise.scale
            ),
            Self::Probit { offset } => {
                record!(name = "probit", y = y.to_vec(), center = CENTER, offset = offset.to_vec())
            }
        }
    }

    pub fn half_range(self) -> f64 {
        if matches!(self, Self::Normal { .. }) { HALF_RANGE } else { 3.0 }
    }

    /// The prior standard deviation of a leaf.
    pub fn tau(self, k: f64, trees: usize) -> f64 {
        self.half_range() / (k * (trees as f64).sqrt())
    }

    fn weight(self, row: usize) -> f64 {
        if let Self::Normal { weights: Some(weights), .. } = self { weights[row] } else { 1.0 }
    }

    /// The mean of y, or of its latent, where the trees sum to zero.
    fn known(self, row: usize) -> f64 {
        CENTER + if let Self::Probit { offset } = self { offset[row] } else { 0.0 }
    }

    pub fn draw_sigma(self, rng: &mut Rng) -> f64 {
        let Self::Normal { noise: NoisePrior { df, scale }, .. } = self else { return 1.0 };
        scale * (df / rng.sample(ChiSquared::new(df).unwrap())).sqrt()
    }

    pub fn draw_y(self, fit: &[f64], sigma: f64, rng: &mut Rng) -> Vec<f64> {
        let draw = |(row, fit): (usize, &f64)| {
            let error = rng.sample::<f64, _>(StandardNormal) * sigma / self.weight(row).sqrt();
            self.known(row) + fit + error
        };
        fit.iter().enumerate().map(draw).collect()
    }

    /// How far `y` lies from its mean, on a scale of about 1.
    pub fn residual(self, row: usize, y: f64, fit: f64, sigma: f64) -> f64 {
        let mean = self.known(row) + fit;
        match self {
            Self::Normal { .. } => (y - mean) * self.weight(row).sqrt() / sigma,
            Self::Probit { .. } => 2.0 * (f64::from(y > 0.0) - normal_cdf(mean)),
        }
    }

    /// The likelihood of a forest with these leaves, with all else integrated out, up to a constant
    /// factor. Probit allows one tree only.
    pub fn marginal(self, y: &[f64], leaves: &[u64], tau: f64) -> f64 {
        match self {
            Self::Normal { noise: NoisePrior { df: CERTAIN, scale }, .. } => {
                self.normal_density(y, leaves, tau, scale)
            }
            // The variable of integration is log(chi-squared / df).
            Self::Normal { noise: NoisePrior { df, scale }, .. } => integrate(|t| {
                let density = self.normal_density(y, leaves, tau, scale * (-t / 2.0).exp());
                density * (df / 2.0 * (t - t.exp())).exp()
            }),
            Self::Probit { .. } => {
                let leaf = |&rows: &u64| {
                    integrate(|z| {
                        let row = |i: usize| normal_cdf(y[i].signum() * (self.known(i) + tau * z));
                        let density = (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
                        density * members(rows).map(row).product::<f64>()
                    })
                };
                leaves.iter().map(leaf).product()
            }
        }
    }

    /// y is multivariate normal, and two rows covary by `tau^2` for each leaf that they share. This
    /// multiplies the density of each row given those before it.
    fn normal_density(self, y: &[f64], leaves: &[u64], tau: f64, sigma: f64) -> f64 {
        let n = y.len();
        let entry = |i: usize, j: usize| {
            let shared = leaves.iter().filter(|&&rows| rows >> i & rows >> j & 1 == 1).count();
            tau * tau * shared as f64 + f64::from(i == j) * sigma * sigma / self.weight(i)
        };
        let mut covariance: Vec<f64> = Vec::from_fn(n * n, |at| entry(at / n, at % n));
        let mut errors: Vec<f64> = y.iter().map(|y| y - CENTER).collect();
        let mut density = 1.0;
        for i in 0..n {
            let variance = covariance[i * n + i];
            density *= (-errors[i].powi(2) / (2.0 * variance)).exp() / variance.sqrt();
            for j in i + 1..n {
                let slope = covariance[j * n + i] / variance;
                errors[j] -= slope * errors[i];
                for k in i + 1..n {
                    covariance[j * n + k] -= slope * covariance[i * n + k];
                }
            }
        }
        density
    }
}
