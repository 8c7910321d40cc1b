//! A second forest for the noise, in any family that has noise.

use rustbart_core::Rng;
use rustbart_core::value::Value;

use super::designs::{mixed, plain};
use super::hard::Hard;
use super::latent_noise::{Censored, LIMITS, Student};
use super::normal::{REGRESSION, WEIGHTED};
use super::{Case, FamilyCase, Statistics, squash};

/// Draws each row as the inner family would, with that row's sigma.
///
/// The core saves sigma times `exp(level)`, and last the level. Any level may be restored.
pub struct Unequal<F>(pub F);

impl<F> Unequal<F> {
    /// The inner family's parameters at a row where the second forest is `log_scale`.
    fn at(parameters: &[f64], log_scale: f64) -> Vec<f64> {
        let (level, own) = parameters.split_last().unwrap();
        [&[own[0] * (log_scale - level).exp()], &own[1..]].concat()
    }
}

impl<F: FamilyCase> FamilyCase for Unequal<F> {
    fn half_ranges(&self) -> Vec<f64> {
        [self.0.half_ranges(), vec![0.5]].concat()
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        [self.0.draw_parameters(rng), vec![0.0]].concat()
    }

    fn shifts_terms(&self) -> bool {
        true
    }

    fn draw_data(&self, fits: &[Vec<f64>], parameters: &[f64], rng: &mut Rng) -> Value<'static> {
        let draw = |&scale: &f64| self.0.draw_data(&fits[..1], &Self::at(parameters, scale), rng);
        let all: Vec<_> = fits[1].iter().map(draw).collect();
        let mut data = all[0].clone().with("floor", 0.0);
        for name in if data.find("lower").is_some() { vec!["lower", "upper"] } else { vec!["y"] } {
            let own = all.iter().enumerate().map(|(row, data)| data.doubles(name).unwrap()[row]);
            data = data.with(name, own.collect::<Vec<_>>());
        }
        data
    }

    fn statistics(
        &self,
        fits: &[Vec<f64>],
        parameters: &[f64],
        data: &Value<'_>,
        to: &mut Statistics,
    ) {
        for row in [0, 5] {
            self.0.statistics(&fits[..1], &Self::at(parameters, fits[1][row]), data, to);
        }
        let sigma = Self::at(parameters, 0.0)[0];
        to.add("sigma without the forest", 0, squash(sigma));
        to.add("sigma times the forest", 0, squash(sigma.ln() * fits[1][0]));
    }
}

#[test]
fn weighted_regression() {
    let (mean, noise) = (Hard::new(Some(2.0)), Hard { trees: 2, ..Hard::new(Some(0.7)) });
    Case::new(mixed(), Unequal(WEIGHTED)).with(0, mean).with(1, noise).check("variance");
}

#[test]
fn student_with_learned_k() {
    let [mean, noise] = [Some(2.0), None].map(|k| Hard { trees: 2, ..Hard::new(k) });
    Case::new(plain(), Unequal(Student)).with(0, mean).with(1, noise).check("student, variance");
}

#[test]
fn censored_times() {
    let [mean, noise] = [2.0, 0.7].map(|k| Hard { trees: 2, ..Hard::new(Some(k)) });
    let case = Case::new(plain(), Unequal(Censored(REGRESSION, LIMITS)));
    case.with(0, mean).with(1, noise).check("aft, variance");
}
