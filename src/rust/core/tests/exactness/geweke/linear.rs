//! The linear term, drawn directly from its prior and summarised: alone, and beside trees.

use rand::RngExt;
use rand_distr::{Cauchy, StandardNormal};
use rustbart_core::draws::{Draw, Recorder};
use rustbart_core::value::Value;
use rustbart_core::{Rng, record};

use super::designs::{mixed, plain};
use super::hard::Hard;
use super::normal::{Changing, PROBIT, REGRESSION, WEIGHTED};
use super::soft::Soft;
use super::{Case, Setting, Statistics, TermCase, squash};
use crate::design::{Axis::Ordered, Design};

/// The columns, counting from 0. None is constant.
pub struct Linear(pub Vec<usize>);

impl Linear {
    /// The prior median of the scale, in steps.
    fn median(&self, setting: &Setting<'_>) -> f64 {
        setting.half_range / setting.step / 2.0 / (self.0.len() as f64).sqrt()
    }
}

fn standardise(codes: &[u32]) -> Vec<f64> {
    let seen: Vec<f64> = codes.iter().filter(|&&code| code > 0).map(|&code| code.into()).collect();
    let mean = seen.iter().sum::<f64>() / seen.len() as f64;
    let sd = (seen.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / seen.len() as f64).sqrt();
    codes.iter().map(|&code| if code == 0 { 0.0 } else { (f64::from(code) - mean) / sd }).collect()
}

impl TermCase for Linear {
    fn describe(&self) -> Value<'static> {
        record!(name = "linear", columns = Value::from_positions(self.0.iter().copied().map(Some)))
    }

    fn draw(&self, setting: &Setting<'_>, rng: &mut Rng) -> (Recorder, Vec<f64>) {
        let mut ratios = rng.sample_iter(Cauchy::new(0.0, 1.0).unwrap()).map(f64::abs);
        let scale = self.median(setting) * ratios.find(|&ratio| ratio <= 1000.0).unwrap();
        let mut recorder = Recorder::new(&setting.design.grid, 1);
        let slope = |_| (scale * rng.sample::<f64, _>(StandardNormal)) as f32;
        recorder.add_numbers(self.0.iter().map(slope));
        (recorder, vec![scale])
    }

    fn fit(&self, setting: &Setting<'_>, draw: Draw<'_>) -> Vec<f64> {
        let mut fit = vec![0.0; setting.design.rows()];
        for (&column, &slope) in self.0.iter().zip(draw.numbers) {
            let rows = fit.iter_mut().zip(standardise(&setting.design.columns[column].1));
            rows.for_each(|(fit, x)| *fit += f64::from(slope) * x);
        }
        fit
    }

    fn statistics(
        &self,
        setting: &Setting<'_>,
        draw: Draw<'_>,
        saved: &[f64],
        to: &mut Statistics,
    ) {
        let scale = squash(saved[0] / self.median(setting));
        to.add("scale", 0, scale);
        to.add("spread of scale", 0, (scale - 0.5).abs());
        let slopes: Vec<f64> =
            draw.numbers.iter().map(|&slope| f64::from(slope) / saved[0]).collect();
        for (at, slope) in slopes.iter().enumerate() {
            to.add("slope", at, squash(*slope));
            to.add("size of slope", at, squash(slope.abs()));
            to.add("slope times the next", at, squash(slope * slopes[(at + 1) % slopes.len()]));
        }
    }
}

#[test]
fn collinear_columns_with_missing_values_and_changing_weights() {
    let design = Design::new(&[
        (Ordered(5), &[1, 2, 3, 4, 5, 1, 3, 5]),
        (Ordered(5), &[5, 4, 3, 2, 1, 5, 3, 1]),
        (Ordered(5), &[1, 0, 3, 5, 5, 0, 2, 4]),
    ]);
    Case::new(design, Changing).with(0, Linear(vec![0, 1, 2])).check("linear, changing");
}

#[test]
fn more_columns_than_rows() {
    let codes = [[1, 2, 3], [3, 1, 1], [2, 3, 1], [1, 1, 2], [1, 3, 2]];
    let design = Design::new(&codes.each_ref().map(|codes| (Ordered(3), &codes[..])));
    Case::new(design, REGRESSION).with(0, Linear((0..5).collect())).check("linear, wide");
}

#[test]
fn beside_hard_trees_in_probit() {
    let case = Case::new(mixed(), PROBIT).with(0, Hard::new(None));
    case.with(0, Linear(vec![0])).check("hard and linear");
}

#[test]
fn beside_soft_trees_in_weighted_regression() {
    let case = Case::new(plain(), WEIGHTED).with(0, Soft::new(None));
    case.with(0, Linear(vec![1, 0])).check("soft and linear");
}

/// The forests trade their levels.
#[test]
fn beside_hard_and_soft_trees() {
    let [hard, soft] = [1, 2].map(|trees| Hard { trees, ..Hard::new(Some(2.0)) });
    let case = Case::new(plain(), REGRESSION).with(0, hard).with(0, Soft(soft));
    case.with(0, Linear(vec![0])).check("hard, soft and linear");
}
