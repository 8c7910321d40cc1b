//! The binomial, multinomial and ordinal families.

use rand::RngExt;
use rand_distr::{Binomial, Exp1, StandardNormal};
use rustbart_core::value::Value;
use rustbart_core::{Rng, record};

use super::designs::{mixed, plain};
use super::hard::Hard;
use super::{Case, FamilyCase, Statistics, squash};
use crate::likelihood::{CENTER, normal_cdf};

const OFFSET: [f64; 8] = [0.5, -1.0, 0.0, -2.0, 1.5, -0.5, 0.3, -3.0];
const LOGISTIC_SD: f64 = std::f64::consts::PI / 1.732_050_807_568_877_2;

/// How each row's outcome agrees with its `chance`.
fn add_residuals(rows: impl Iterator<Item = (f64, f64)>, to: &mut Statistics) {
    let mut total = 0.0;
    for (row, (outcome, chance)) in rows.enumerate() {
        to.add("size of residual", row, (outcome - chance).abs());
        to.add("residual times chance", row, 2.0 * (outcome - chance) * chance);
        total += outcome - chance;
    }
    to.add("size of total residual", 0, squash(total.abs()));
}

/// Successes in some trials.
pub struct Trials {
    link: &'static str,
    trials: [u64; 8],
    /// Whether each of the first three rows gives a fraction of its weight to its twin.
    split: bool,
    rare: Option<&'static str>,
}

pub const LOGIT: Trials =
    Trials { link: "logit", trials: [1, 1, 3, 0, 2, 1, 60, 5], split: false, rare: None };

impl Trials {
    fn chance(&self, link: f64) -> f64 {
        if self.link == "logit" { 1.0 / (1.0 + (-link).exp()) } else { normal_cdf(link) }
    }

    fn chances(&self, fits: &[f64]) -> Vec<f64> {
        let offset = |row: usize| OFFSET[if self.split && row < 7 { row % 4 } else { row }];
        fits.iter().enumerate().map(|(row, fit)| self.chance(CENTER + offset(row) + fit)).collect()
    }
}

impl FamilyCase for Trials {
    fn half_ranges(&self) -> Vec<f64> {
        vec![if self.link == "logit" { 3.0 * LOGISTIC_SD } else { 3.0 }]
    }

    fn draw_parameters(&self, _: &mut Rng) -> Vec<f64> {
        Vec::new()
    }

    fn draw_data(&self, fits: &[Vec<f64>], _: &[f64], rng: &mut Rng) -> Value<'static> {
        let share = |(chance, &trials): (f64, &u64)| {
            rng.sample(Binomial::new(trials, chance).unwrap()) as f64 / trials.max(1) as f64
        };
        let mut y: Vec<f64> =
            self.chances(&fits[0]).into_iter().zip(&self.trials).map(share).collect();
        let (mut weights, mut offset) = (self.trials.map(|trials| trials as f64), OFFSET);
        if self.split {
            for (row, part) in [0.3, 0.02, 1e-5].into_iter().enumerate() {
                (y[row + 4], offset[row + 4]) = (y[row], offset[row]);
                (weights[row], weights[row + 4]) =
                    ((1.0 - part) * weights[row], part * weights[row]);
            }
        }
        let (weights, offset) = (weights.to_vec(), offset.to_vec());
        record!(name = self.link, y = y, weights = weights, offset = offset, center = CENTER)
            .with("rare", self.rare)
            .with("refresh", 2)
    }

    fn statistics(&self, fits: &[Vec<f64>], _: &[f64], data: &Value<'_>, to: &mut Statistics) {
        add_residuals(data.doubles("y").unwrap().iter().copied().zip(self.chances(&fits[0])), to);
    }
}

struct Unordered;

const CENTERS: [f64; 3] = [0.5, -1.0, 0.2];

fn softmax(fits: &[Vec<f64>], row: usize) -> [f64; 3] {
    let odds: [f64; 3] = std::array::from_fn(|class| (CENTERS[class] + fits[class][row]).exp());
    odds.map(|each| each / odds.iter().sum::<f64>())
}

impl FamilyCase for Unordered {
    fn half_ranges(&self) -> Vec<f64> {
        vec![3.0 * LOGISTIC_SD / 2f64.sqrt(); 3]
    }

    fn draw_parameters(&self, _: &mut Rng) -> Vec<f64> {
        Vec::new()
    }

    fn draw_data(&self, fits: &[Vec<f64>], _: &[f64], rng: &mut Rng) -> Value<'static> {
        let class = |row| {
            let ([first, second, _], uniform) = (softmax(fits, row), rng.random::<f64>());
            1.0 + f64::from(uniform > first) + f64::from(uniform > first + second)
        };
        let (y, weights) =
            ((0..8).map(class).collect::<Vec<_>>(), vec![1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        record!(name = "multinomial", y = y, weights = weights, center = CENTERS.to_vec())
    }

    /// The row of no weight is left out, since its response has no bearing on the fit.
    fn statistics(&self, fits: &[Vec<f64>], _: &[f64], data: &Value<'_>, to: &mut Statistics) {
        let y = data.doubles("y").unwrap();
        for class in 0..3 {
            let each =
                |row: usize| (f64::from(y[row] == (class + 1) as f64), softmax(fits, row)[class]);
            add_residuals((0..8).filter(|&row| row != 2).map(each), to);
        }
        to.add("size of level", 0, squash(fits.iter().flatten().sum::<f64>().abs() / 24.0));
    }
}

/// Five classes, whose second cut is zero.
struct Ordered {
    /// Whether the first three rows are merged with their twins where they have the same class.
    weighted: bool,
}

impl Ordered {
    fn links(&self, fits: &[f64]) -> Vec<f64> {
        fits.iter().enumerate().map(|(row, fit)| CENTER + OFFSET[row % 4] + fit).collect()
    }
}

impl FamilyCase for Ordered {
    fn shifts_terms(&self) -> bool {
        true
    }

    fn half_ranges(&self) -> Vec<f64> {
        vec![3.0]
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        let mut cuts = [0.0, rng.random(), rng.random(), 1.0];
        cuts.sort_by(f64::total_cmp);
        let span = 5.0 * rng.sample::<f64, _>(Exp1);
        cuts.iter().map(|cut| span * (cut - cuts[1])).collect()
    }

    fn draw_data(&self, fits: &[Vec<f64>], cuts: &[f64], rng: &mut Rng) -> Value<'static> {
        let class = |link: f64| {
            let latent = link + rng.sample::<f64, _>(StandardNormal);
            1.0 + cuts.iter().filter(|&&cut| cut < latent).count() as f64
        };
        let y: Vec<f64> = self.links(&fits[0]).into_iter().map(class).collect();
        let weight = |row: usize| {
            if row % 4 < 3 && y[row] == y[row ^ 4] { 2.0 * f64::from(row < 4) } else { 1.0 }
        };
        let weights = self.weighted.then(|| (0..8).map(weight).collect::<Vec<_>>());
        let offset = [&OFFSET[..4]; 2].concat();
        record!(name = "ordinal", classes = 5, anchor = 2, refresh = 2, center = CENTER)
            .with("y", y)
            .with("weights", weights)
            .with("offset", offset)
    }

    fn statistics(&self, fits: &[Vec<f64>], cuts: &[f64], data: &Value<'_>, to: &mut Statistics) {
        let (y, links) = (data.doubles("y").unwrap(), self.links(&fits[0]));
        for (at, cut) in cuts.iter().enumerate() {
            let each =
                |row: usize| (f64::from(y[row] <= (at + 1) as f64), normal_cdf(cut - links[row]));
            add_residuals((0..8).map(each), to);
        }
        for (at, [low, high]) in cuts.array_windows().enumerate() {
            to.add("gap", at, squash(high - low));
        }
    }
}

#[test]
fn logit_with_trials_and_learned_k() {
    Case::new(mixed(), LOGIT).with(0, Hard::new(None)).check("logit");
}

#[test]
fn logit_with_gamma_latents() {
    let family = Trials { rare: Some("failures"), ..LOGIT };
    Case::new(plain(), family).with(0, Hard::new(Some(3.0))).check("rare events");
}

/// The lightest row's target is mostly out of range.
#[test]
fn logit_with_fractional_weights() {
    let family = Trials { trials: [1, 2, 1, 1, 0, 0, 0, 1], split: true, ..LOGIT };
    Case::new(super::designs::twice(), family).with(0, Hard::new(Some(2.0))).check("fractions");
}

#[test]
fn probit_with_trials_and_learned_k() {
    let family =
        Trials { link: "probit", trials: [1, 2, 0, 4, 1, 1, 300, 3], split: false, rare: None };
    Case::new(plain(), family).with(0, Hard::new(None)).check("probit trials");
}

#[test]
fn multinomial() {
    let forest = |k| Hard { trees: 1, ..Hard::new(k) };
    let case = Case::new(plain(), Unordered).with(0, forest(Some(2.0))).with(1, forest(None));
    case.with(2, forest(Some(1.5))).check("multinomial");
}

#[test]
fn ordinal_with_learned_k() {
    Case::new(mixed(), Ordered { weighted: false }).with(0, Hard::new(None)).check("ordinal");
}

#[test]
fn ordinal_with_weights() {
    let case = Case::new(super::designs::twice(), Ordered { weighted: true });
    case.with(0, Hard::new(Some(2.0))).check("weighted ordinal");
}
