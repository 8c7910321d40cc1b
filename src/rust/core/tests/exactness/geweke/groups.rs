//! Group effects, drawn directly from their prior and summarised.

use rand::RngExt;
use rand_distr::{Cauchy, StandardNormal};
use rustbart_core::draws::{Draw, Recorder};
use rustbart_core::value::Value;
use rustbart_core::{Rng, record};

use super::counts::Counts;
use super::hard::Hard;
use super::linear::Linear;
use super::monotone::Monotone;
use super::normal::{Changing, PROBIT, REGRESSION, WEIGHTED};
use super::product::{MULTIPLIERS, Product};
use super::soft::Soft;
use super::{Case, Setting, Statistics, TermCase, squash};
use crate::design::Axis::{Levels, Ordered};
use crate::design::Design;

/// The columns that no tree splits: a treatment, three groupings, of which the second is nested in the first and
/// the third crosses both, then what effects multiply.
const Z: [[f64; 8]; 9] = [
    MULTIPLIERS,
    [1., 1., 1., 1., 1., 2., 2., 2.],
    [1., 1., 2., 2., 2., 3., 4., 4.],
    [1., 2., 3., 1., 2., 3., 1., 2.],
    [1.; 8],
    [10., 13., 11., 12., 16., 12., 10., 14.],
    [0.5, -1., 0., 2., -0.5, 1., 0., -1.5],
    [1., 0., 1., 0., 0., 1., 0., 1.],
    [0., 1., 0., 1., 1., 0., 1., 0.],
];
const OUTER: usize = 1;
const INNER: usize = 2;
const CROSSED: usize = 3;
const ONES: usize = 4;
const TIME: usize = 5;
const DOSE: usize = 6;
const ARMS: [usize; 2] = [7, 8];
const CUTOFF: f64 = 10.0;

/// The first two predictors are constant within the inner groups, and the third follows time.
fn grouped() -> Design {
    with_groups(Design::new(&[
        (Ordered(3), &[1, 1, 0, 0, 0, 2, 3, 3]),
        (Levels(2), &[1, 1, 1, 1, 1, 2, 2, 2]),
        (Ordered(3), &[1, 2, 1, 2, 3, 2, 1, 3]),
    ]))
}

fn with_groups(mut design: Design) -> Design {
    design.rows = design.rows.with("z", Value::Matrix(Z.as_flattened().into(), [8, Z.len()]));
    design
}

struct Effects {
    codes: usize,
    columns: Vec<usize>,
    blocks: Vec<usize>,
    /// The columns as the prior sees them.
    standardised: Vec<[f64; 8]>,
}

impl Effects {
    /// Effects on `blocks` of correlated columns.
    fn new(codes: usize, blocks: &[&[usize]]) -> Self {
        let each =
            || blocks.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |c| (at, c)));
        let standardise = |(block, &column): (usize, &usize)| {
            let centered = column != ONES && blocks[block][0] == ONES;
            let mean = if centered { Z[column].iter().sum::<f64>() / 8.0 } else { 0.0 };
            let values = Z[column].map(|value| value - mean);
            let count = values.iter().filter(|&&value| centered || value != 0.0).count();
            let square = values.iter().map(|value| value * value).sum::<f64>() / count as f64;
            values.map(|value| value / square.sqrt())
        };
        let standardised = each().map(standardise).collect();
        Self {
            codes,
            columns: blocks.concat(),
            blocks: each().map(|e| e.0).collect(),
            standardised,
        }
    }

    fn intercepts(codes: usize) -> Self {
        Self::new(codes, &[&[ONES]])
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = (0..self.columns.len()).flat_map(|k| (0..k).map(move |l| (k, l)));
        all.filter(|&(k, l)| self.blocks[k] == self.blocks[l])
    }

    fn groups(&self) -> usize {
        Z[self.codes].iter().copied().fold(0.0, f64::max) as usize
    }

    /// The Cholesky factor of a uniform correlation matrix, by rejection.
    fn draw_correlations(&self, rng: &mut Rng) -> Vec<Vec<f64>> {
        let width = self.columns.len();
        loop {
            let mut factor = vec![vec![0.0; width]; width];
            let left = |row: &[f64], k: usize| 1.0 - row[..k].iter().map(|x| x * x).sum::<f64>();
            for k in 0..width {
                for (_, l) in self.pairs().filter(|pair| pair.0 == k) {
                    let known: f64 = (0..l).map(|m| factor[k][m] * factor[l][m]).sum();
                    factor[k][l] = (rng.random_range(-1.0..1.0) - known) / factor[l][l];
                }
                factor[k][k] = left(&factor[k], k).sqrt();
            }
            if factor.iter().flatten().all(|each| each.is_finite()) {
                return factor;
            }
        }
    }
}

impl TermCase for Effects {
    fn describe(&self) -> Value<'static> {
        let positions = |all: &[usize]| Value::from_positions(all.iter().copied().map(Some));
        record!(
            name = "groups",
            codes = self.codes + 1,
            cutoff = CUTOFF,
            rescale = self.codes == INNER,
            columns = positions(&self.columns),
            blocks = positions(&self.blocks),
            names = vec![String::new(); self.columns.len() + self.pairs().count()]
        )
    }

    fn draw(&self, setting: &Setting<'_>, rng: &mut Rng) -> (Recorder, Vec<f64>) {
        let (width, scale) = (self.columns.len(), setting.half_range / setting.step / 3.0);
        let cauchy = rng.sample_iter(Cauchy::new(0.0, 1.0).unwrap()).map(f64::abs);
        let mut saved: Vec<f64> =
            cauchy.filter(|&sd| sd < CUTOFF).map(|sd| scale * sd).take(width).collect();
        let root = self.draw_correlations(rng);
        let partial = |(k, l): (usize, usize)| {
            root[k][l] / root[k][l..].iter().map(|each| each * each).sum::<f64>().sqrt()
        };
        saved.extend(self.pairs().map(partial));
        let entry = |k: usize, l: usize| saved[k] * root[k][l];
        let mut numbers: Vec<f64> = Vec::from_fn(width * width, |at| entry(at / width, at % width));
        for _ in 0..self.groups() {
            let normals: Vec<f64> = rng.sample_iter(StandardNormal).take(width).collect();
            let effect = |k| (0..width).map(|l| entry(k, l) * normals[l]).sum::<f64>().round();
            numbers.extend((0..width).map(effect));
        }
        let mut recorder = Recorder::new(&setting.design.grid, 1);
        recorder.add_numbers(numbers.iter().map(|&number| number as f32));
        (recorder, saved)
    }

    fn fit(&self, _: &Setting<'_>, draw: Draw<'_>) -> Vec<f64> {
        let width = self.columns.len();
        let at_row = |row: usize| {
            let effects = &draw.numbers[(width + Z[self.codes][row] as usize - 1) * width..];
            self.standardised.iter().zip(effects).map(|(z, &u)| z[row] * f64::from(u)).sum()
        };
        Vec::from_fn(8, at_row)
    }

    fn statistics(&self, setting: &Setting<'_>, draw: Draw<'_>, _: &[f64], to: &mut Statistics) {
        let (width, scale) = (self.columns.len(), setting.half_range / setting.step / 3.0);
        let numbers: Vec<f64> = draw.numbers.iter().map(|&each| f64::from(each) / scale).collect();
        let rows: Vec<&[f64]> = numbers.chunks(width).collect();
        let (factor, effects) = rows.split_at(width);
        let covariance = |k: usize, l: usize| (0..width).map(|m| factor[k][m] * factor[l][m]).sum();
        let sd = |k: usize| f64::sqrt(covariance(k, k));
        let product = |k: usize, l: usize| {
            effects.iter().map(|u| u[k] * u[l]).sum::<f64>()
                / (sd(k) * sd(l) * effects.len() as f64)
        };
        for k in 0..width {
            to.add("sd of effects", k, squash(sd(k)));
            to.add("spread of sd", k, (squash(sd(k)) - 0.5).abs());
            to.add("mean squared effect", k, squash(product(k, k)));
            let total: f64 = effects.iter().map(|u| u[k]).sum();
            to.add("size of mean effect", k, squash(total.abs() / sd(k)));
            effects.iter().for_each(|u| to.add("size of effect", k, squash(u[k].abs())));
        }
        for (at, (k, l)) in self.pairs().enumerate() {
            let correlation = covariance(k, l) / (sd(k) * sd(l));
            to.add("correlation", at, correlation);
            to.add("size of correlation", at, correlation.abs());
            to.add("correlation times effects", at, squash(correlation * product(k, l)));
        }
    }
}

fn forest(k: Option<f64>) -> Hard {
    Hard { trees: 2, ..Hard::new(k) }
}

/// The trees trade with both groupings, and the groupings with each other.
#[test]
fn nested_intercepts_with_changing_weights() {
    let case = Case::new(grouped(), Changing).with(0, forest(Some(1.5)));
    case.with(0, Effects::intercepts(OUTER)).with(0, Effects::intercepts(INNER)).check("nested");
}

#[test]
fn correlated_slopes() {
    let slopes = Effects::new(INNER, &[&[ONES, TIME, DOSE]]);
    Case::new(grouped(), WEIGHTED).with(0, forest(Some(1.5))).with(0, slopes).check("slopes");
}

/// The outer groups have a column that the inner lack.
#[test]
fn nested_slopes() {
    let outer = Effects::new(OUTER, &[&[ONES, TIME], &[DOSE]]);
    let inner = Effects::new(INNER, &[&[ONES, TIME]]);
    Case::new(grouped(), REGRESSION).with(0, outer).with(0, inner).check("nested slopes");
}

#[test]
fn crossed_groups_in_probit() {
    let case = Case::new(grouped(), PROBIT).with(0, forest(None));
    let case = case.with(0, Effects::new(CROSSED, &[&[TIME]]));
    case.with(0, Effects::new(INNER, &[&ARMS])).check("crossed, probit");
}

#[test]
fn intercepts_and_slopes_in_poisson() {
    let case = Case::new(grouped(), Counts::Poisson).with(0, forest(Some(2.0)));
    let case = case.with(0, Effects::new(OUTER, &[&[ONES, TIME]]));
    case.with(0, Effects::intercepts(INNER)).check("poisson groups");
}

#[test]
fn beside_soft_trees_a_linear_term_and_a_treatment() {
    let case = Case::new(grouped(), WEIGHTED).with(0, Soft(forest(Some(1.5))));
    let case =
        case.with(0, Linear(vec![0, 2])).with(0, Product(Hard { trees: 1, ..forest(Some(2.0)) }));
    case.with(0, Effects::new(INNER, &[&[ONES, TIME]])).check("soft, linear, treatment and groups");
}

#[test]
fn beside_monotone_trees() {
    let design = with_groups(Design::new(&[
        (Ordered(2), &[1, 1, 2, 2, 2, 1, 2, 2]),
        (Ordered(2), &[1, 2, 1, 1, 2, 1, 1, 2]),
    ]));
    let forest = Monotone::new(&design, &[1, 0], Some(1.5));
    let slopes = Effects::new(INNER, &[&[ONES], &[TIME]]);
    Case::new(design, REGRESSION).with(0, forest).with(0, slopes).check("monotone and groups");
}
