//! The causal forest: one forest for the outcome, and one that is multiplied by the treatment.

use rustbart_core::draws::{Draw, Recorder};
use rustbart_core::value::Value;
use rustbart_core::{Rng, record};

use super::designs::{mixed, plain};
use super::hard::Hard;
use super::normal::{PROBIT, WEIGHTED};
use super::{Case, Setting, Statistics, TermCase};
use crate::design::Design;

/// Treatments less their propensities, some of which are nearly or wholly certain.
pub const MULTIPLIERS: [f64; 8] = [0.5, -0.9, 0.0, 1.0, -1e-5, 0.2, -0.4, 0.8];
const REACH: f64 = 1.5;

pub struct Product<T>(pub T);

fn inner<'a>(setting: &Setting<'a>) -> Setting<'a> {
    Setting { half_range: REACH * setting.half_range, ..*setting }
}

impl<T: TermCase> TermCase for Product<T> {
    fn describe(&self) -> Value<'static> {
        record!(name = "product", multiplier = 1, reach = REACH, inner = self.0.describe())
    }

    fn draw(&self, setting: &Setting<'_>, rng: &mut Rng) -> (Recorder, Vec<f64>) {
        self.0.draw(&inner(setting), rng)
    }

    fn fit(&self, setting: &Setting<'_>, draw: Draw<'_>) -> Vec<f64> {
        self.0.fit(&inner(setting), draw).iter().zip(MULTIPLIERS).map(|(g, z)| g * z).collect()
    }

    fn statistics(
        &self,
        setting: &Setting<'_>,
        draw: Draw<'_>,
        saved: &[f64],
        to: &mut Statistics,
    ) {
        self.0.statistics(&inner(setting), draw, saved, to);
    }
}

fn treated(design: Design) -> Design {
    Design { rows: design.rows.with("z", MULTIPLIERS.to_vec()), ..design }
}

fn forest() -> Hard {
    Hard { trees: 2, ..Hard::new(None) }
}

#[test]
fn two_forests_in_weighted_regression() {
    let case = Case::new(treated(mixed()), WEIGHTED).with(0, forest());
    case.with(0, Product(forest())).check("causal");
}

#[test]
fn two_forests_in_probit() {
    let case = Case::new(treated(plain()), PROBIT).with(0, forest());
    case.with(0, Product(forest())).check("causal, probit");
}
