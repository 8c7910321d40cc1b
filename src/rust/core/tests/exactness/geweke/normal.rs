//! The Gaussian and probit families.

use rand::RngExt;
use rustbart_core::Rng;
use rustbart_core::family::Family;
use rustbart_core::term::Predictor;
use rustbart_core::value::Value;
use rustbart_core::working::Scale;

use super::designs::{SPARSE_VARIABLES, mixed, plain, sparse};
use super::hard::Hard;
use super::{BATCHES, Case, FamilyCase, Statistics, squash};
use crate::comparison::assert_differ;
use crate::likelihood::{Likelihood, NoisePrior};

const NOISE: NoisePrior = NoisePrior { df: 5.0, scale: 1.2 };
const WEIGHTS: [f64; 8] = [0.05, 2.0, 0.3, 1.0, 0.1, 0.02, 3.0, 0.2];
pub const REGRESSION: Likelihood<'_> = Likelihood::Normal { noise: NOISE, weights: None };
pub const WEIGHTED: Likelihood<'_> = Likelihood::Normal { noise: NOISE, weights: Some(&WEIGHTS) };
pub const PROBIT: Likelihood<'_> =
    Likelihood::Probit { offset: &[0.5, -1.0, 0.0, -2.0, 1.5, -0.5, 0.3, -3.0] };

impl FamilyCase for Likelihood<'_> {
    fn half_ranges(&self) -> Vec<f64> {
        vec![self.half_range()]
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        if matches!(self, Self::Normal { .. }) { vec![self.draw_sigma(rng)] } else { Vec::new() }
    }

    fn draw_data(&self, fits: &[Vec<f64>], parameters: &[f64], rng: &mut Rng) -> Value<'static> {
        self.describe(&self.draw_y(&fits[0], *parameters.first().unwrap_or(&1.0), rng))
    }

    fn statistics(
        &self,
        fits: &[Vec<f64>],
        parameters: &[f64],
        data: &Value<'_>,
        to: &mut Statistics,
    ) {
        let (y, sigma) = (data.doubles("y").unwrap(), *parameters.first().unwrap_or(&1.0));
        let mut squares = 0.0;
        for (row, &fit) in fits[0].iter().enumerate() {
            let residual = self.residual(row, y[row], fit, sigma);
            to.add("size of residual", row, squash(residual.abs()));
            to.add("residual times fit", row, squash(residual * fit));
            squares += residual * residual;
        }
        let mean_square = squash(squares / y.len() as f64);
        to.add("mean squared residual", 0, mean_square);
        to.add("spread of mean squared residual", 0, (mean_square - 0.5).abs());
        parameters.iter().for_each(|&sigma| to.add("sigma", 0, squash(sigma)));
    }
}

/// Regression with new weights and offsets at every draw of y. Some weights are zero.
pub struct Changing;

impl FamilyCase for Changing {
    fn half_ranges(&self) -> Vec<f64> {
        REGRESSION.half_ranges()
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        REGRESSION.draw_parameters(rng)
    }

    fn draw_data(&self, fits: &[Vec<f64>], parameters: &[f64], rng: &mut Rng) -> Value<'static> {
        let mut weights: Vec<f64> =
            fits[0].iter().map(|_| WEIGHTS[rng.random_range(0..8)]).collect();
        let offset: Vec<f64> = fits[0].iter().map(|_| rng.random_range(-3.0..3.0)).collect();
        let likelihood = Likelihood::Normal { noise: NOISE, weights: Some(&weights) };
        let plain = likelihood.draw_y(&fits[0], parameters[0], rng);
        let mut y: Vec<f64> = plain.iter().zip(&offset).map(|(y, offset)| y + offset).collect();
        let seen = likelihood.describe(&plain);
        // A row of zero weight says nothing, whatever its response.
        let ignored = rng.random_range(0..y.len());
        (weights[ignored], y[ignored]) = (0.0, 5.0);
        seen.clone().with("y", y).with("weights", weights).with("offset", offset).with("seen", seen)
    }

    fn statistics(
        &self,
        fits: &[Vec<f64>],
        parameters: &[f64],
        data: &Value<'_>,
        to: &mut Statistics,
    ) {
        let likelihood = Likelihood::Normal { noise: NOISE, weights: data.doubles("weights").ok() };
        likelihood.statistics(fits, parameters, data.get("seen").unwrap(), to);
    }
}

fn sparse_forest(k: Option<f64>) -> Hard {
    Hard { variables: Some(SPARSE_VARIABLES.to_vec()), ..Hard::new(k) }
}

#[test]
fn regression() {
    Case::new(plain(), REGRESSION).with(0, Hard::new(Some(1.5))).check("regression");
}

#[test]
fn weights_missing_values_and_subsets() {
    let forest = Hard { tickets: Some(vec![1, 3]), ..Hard::new(Some(2.0)) };
    Case::new(mixed(), WEIGHTED).with(0, forest).check("weights");
}

#[test]
fn weights_and_offsets_that_change_between_sweeps() {
    Case::new(mixed(), Changing).with(0, Hard::new(Some(2.0))).check("changing");
}

#[test]
fn probit_with_offsets_missing_values_and_subsets() {
    Case::new(mixed(), PROBIT).with(0, Hard::new(Some(2.0))).check("probit");
}

#[test]
fn learned_k_and_depth_in_weighted_regression() {
    let forest = Hard { learns_depth: true, ..Hard::new(None) };
    Case::new(plain(), WEIGHTED).with(0, forest).check("learned k");
}

#[test]
fn learned_k_in_probit() {
    Case::new(plain(), PROBIT).with(0, Hard::new(None)).check("learned k, probit");
}

/// The forests trade their levels, and each is rescaled beside the other.
#[test]
fn two_forests_in_probit() {
    let single = Hard { trees: 1, ..Hard::new(None) };
    Case::new(plain(), PROBIT).with(0, Hard::new(None)).with(0, single).check("two forests");
}

/// Changes dominate, since theirs is the only ratio that the shares enter.
#[test]
fn sparse_regression() {
    let forest = Hard { mix: Some([0.1, 0.7]), ..sparse_forest(Some(2.0)) };
    Case::new(sparse(), REGRESSION).with(0, forest).check("sparse");
}

#[test]
fn sparse_probit_with_learned_k() {
    Case::new(sparse(), PROBIT).with(0, sparse_forest(None)).check("sparse, probit");
}

/// A family that shows the trees the sigma of one draw ago.
struct Stale(Box<dyn Family>, f64);

impl Family for Stale {
    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn scales(&self) -> Vec<Scale> {
        self.0.scales()
    }

    fn half_range(&self, predictor: usize) -> f64 {
        self.0.half_range(predictor)
    }

    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        self.0.start(predictors, rng);
        self.1 = predictors[0].working.variance;
    }

    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        self.0.update(predictors, rng);
        std::mem::swap(&mut self.1, &mut predictors[0].working.variance);
    }

    fn save(&self) -> Vec<f64> {
        self.0.save()
    }
}

/// A negative control. The miss is over twice the limit, so chance has no part.
#[test]
fn a_stale_sigma_is_rejected() {
    let case = Case::new(plain(), REGRESSION).with(0, Hard::new(Some(1.5)));
    let stale = case.compare(BATCHES / 10, Some(|family| Box::new(Stale(family, f64::NAN))));
    assert_differ("a stale sigma", &stale);
}
