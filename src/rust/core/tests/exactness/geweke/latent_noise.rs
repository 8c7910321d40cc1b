//! Student-t errors, very light rows, and censored log-normal times.

use rand::RngExt;
use rand_distr::{Gamma, StudentT};
use rustbart_core::Rng;
use rustbart_core::value::Value;

use super::designs::{mixed, plain};
use super::hard::Hard;
use super::normal::{REGRESSION, WEIGHTED};
use super::{Case, FamilyCase, Statistics, squash};
use crate::likelihood::{CENTER, Likelihood};

/// The errors of the lightest rows reach far beyond the exact range.
const WEIGHTS: [f64; 8] = [1e-3, 2.0, 0.3, 1.0, 1e-8, 1.0, 3.0, 0.7];

fn light() -> Likelihood<'static> {
    let Likelihood::Normal { noise, .. } = WEIGHTED else { unreachable!("it is normal") };
    Likelihood::Normal { noise, weights: Some(&WEIGHTS) }
}

pub struct Student;

impl FamilyCase for Student {
    fn half_ranges(&self) -> Vec<f64> {
        light().half_ranges()
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        let sigma = light().draw_sigma(rng);
        let mut prior = std::iter::repeat_with(|| rng.sample(Gamma::new(2.0, 10.0).unwrap()));
        vec![sigma, prior.find(|&df| df > 2.0).unwrap()]
    }

    fn draw_data(&self, fits: &[Vec<f64>], parameters: &[f64], rng: &mut Rng) -> Value<'static> {
        let t = StudentT::new(parameters[1]).unwrap();
        let draw = |(fit, weight): (&f64, f64)| {
            CENTER + fit + parameters[0] * rng.sample(t) / weight.sqrt()
        };
        let y: Vec<f64> = fits[0].iter().zip(WEIGHTS).map(draw).collect();
        light().describe(&y).with("name", "student").with("refresh", 2)
    }

    fn statistics(
        &self,
        fits: &[Vec<f64>],
        parameters: &[f64],
        data: &Value<'_>,
        to: &mut Statistics,
    ) {
        light().statistics(fits, &parameters[..1], data, to);
        let (y, tails) = (data.doubles("y").unwrap(), 4.0 / parameters[1]);
        let size = |row: usize| light().residual(row, y[row], fits[0][row], parameters[0]).abs();
        to.add("tails", 0, tails);
        to.add(
            "tails times largest residual",
            0,
            tails * (0..8).map(size).fold(0.0, f64::max).ln(),
        );
    }
}

/// Each row's log time is seen exactly if it lies between the row's first two limits. Otherwise it is
/// censored at one of those, or lies between the last two.
pub struct Censored(pub Likelihood<'static>, pub [[f64; 3]; 8]);

const NONE: f64 = f64::INFINITY;
pub const LIMITS: [[f64; 3]; 8] = [
    [-NONE, 0.0, NONE],
    [-NONE, -1.0, NONE],
    [-NONE, 1.0, NONE],
    [0.0, 0.5, 2.0],
    [-NONE, -0.5, NONE],
    [-1.0, -1.0, 0.0],
    [-NONE, -2.0, NONE],
    [-NONE, 0.3, NONE],
];

fn censor(y: f64, [left, right, last]: [f64; 3]) -> [f64; 2] {
    match y {
        _ if y < left => [-NONE, left],
        _ if y <= right => [y, y],
        _ if y <= last => [right, last],
        _ => [last, NONE],
    }
}

impl FamilyCase for Censored {
    fn shifts_terms(&self) -> bool {
        true
    }

    fn half_ranges(&self) -> Vec<f64> {
        self.0.half_ranges()
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        self.0.draw_parameters(rng)
    }

    fn draw_data(&self, fits: &[Vec<f64>], parameters: &[f64], rng: &mut Rng) -> Value<'static> {
        // Times below this would be zero.
        let limits = self.1.map(|[left, right, last]| [left.max(-500.0), right, last]);
        let y = self.0.draw_y(&fits[0], parameters[0], rng);
        let ends: Vec<_> = y.into_iter().zip(limits).map(|(y, limits)| censor(y, limits)).collect();
        let [lower, upper] =
            [0, 1].map(|side| ends.iter().map(|ends| ends[side].exp()).collect::<Vec<_>>());
        self.0.describe(&[]).with("name", "aft").with("lower", lower).with("upper", upper)
    }

    fn statistics(
        &self,
        fits: &[Vec<f64>],
        parameters: &[f64],
        data: &Value<'_>,
        to: &mut Statistics,
    ) {
        for end in ["lower", "upper"] {
            let y: Vec<f64> =
                data.doubles(end).unwrap().iter().map(|t| t.ln().clamp(-4.0, 4.0)).collect();
            self.0.statistics(fits, parameters, &self.0.describe(&y), to);
        }
        let level = fits[0].iter().sum::<f64>() / 8.0;
        to.add("level times sigma", 0, squash(level * parameters[0].ln()));
    }
}

#[test]
fn student_with_light_rows_and_learned_k() {
    Case::new(mixed(), Student).with(0, Hard::new(None)).check("student");
}

#[test]
fn regression_with_light_rows_and_learned_k() {
    Case::new(mixed(), light()).with(0, Hard::new(None)).check("light rows");
}

#[test]
fn aft_with_every_kind_of_censoring() {
    Case::new(plain(), Censored(REGRESSION, LIMITS)).with(0, Hard::new(Some(1.5))).check("aft");
}

#[test]
fn aft_with_light_rows_and_learned_k() {
    Case::new(mixed(), Censored(light(), LIMITS)).with(0, Hard::new(None)).check("weighted aft");
}

/// Here the move along the ridge is tried in most sweeps, and the latents undo little of it.
#[test]
fn aft_under_heavy_censoring() {
    let family = Censored(REGRESSION, [[-NONE, -1.5, NONE]; 8]);
    Case::new(plain(), family).with(0, Hard::new(Some(3.0))).check("heavy censoring");
}
