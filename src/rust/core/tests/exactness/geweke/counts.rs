//! The Poisson and negative binomial families, and hard trees under their exponential likelihood.

use rand::RngExt;
use rand_distr::{Exp1, Gamma, Poisson};
use rustbart_core::value::Value;
use rustbart_core::{Rng, record};

use super::designs::{SPARSE_VARIABLES, mixed, plain, sparse};
use super::hard::Hard;
use super::{Case, FamilyCase, Statistics, squash};

const CENTER: f64 = 0.4;
const OFFSET: [f64; 8] = [0.5, -1.0, 0.0, -2.0, 1.5, -0.5, 0.3, -3.0];
const WEIGHTS: [f64; 8] = [1.0, 2.0, 1.0, 1.0, 0.0, 1.0, 3.0, 1.0];

#[derive(Clone, Copy)]
pub enum Counts {
    Poisson,
    NegativeBinomial,
}

impl FamilyCase for Counts {
    fn half_ranges(&self) -> Vec<f64> {
        vec![3.0]
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        match self {
            Self::Poisson => Vec::new(),
            Self::NegativeBinomial => {
                let sizes = rng.sample_iter(Exp1).map(|root: f64| root.powi(-2));
                sizes.filter(|&size| size <= 1e10).take(1).collect()
            }
        }
    }

    /// The mean of w Poisson counts has the likelihood of one count of weight w.
    fn draw_data(&self, fits: &[Vec<f64>], parameters: &[f64], rng: &mut Rng) -> Value<'static> {
        let weights = match self {
            Self::Poisson => WEIGHTS,
            Self::NegativeBinomial => WEIGHTS.map(|weight| weight.min(1.0)),
        };
        let count = |row: usize| {
            let mut mean = (CENTER + OFFSET[row] + fits[0][row]).exp();
            if let [size] = parameters {
                mean *= rng.sample(Gamma::new(*size, 1.0 / size).unwrap());
            }
            let copies = weights[row].max(1.0);
            Poisson::new((copies * mean).min(1e18)).map_or(0.0, |sum| rng.sample(sum) / copies)
        };
        record!(
            name = if parameters.is_empty() { "poisson" } else { "negbin" },
            y = (0..8).map(count).collect::<Vec<f64>>(),
            offset = OFFSET.to_vec(),
            weights = weights.to_vec(),
            center = CENTER,
            half_range = 3.0
        )
    }

    fn statistics(
        &self,
        fits: &[Vec<f64>],
        parameters: &[f64],
        data: &Value<'_>,
        to: &mut Statistics,
    ) {
        let (y, size) = (data.doubles("y").unwrap(), *parameters.first().unwrap_or(&f64::INFINITY));
        let mut squares = 0.0;
        for (row, &fit) in fits[0].iter().enumerate().filter(|row| WEIGHTS[row.0] > 0.0) {
            let mean = (CENTER + OFFSET[row] + fit).exp();
            let residual = (y[row] - mean) / (mean + mean * mean / size).sqrt();
            to.add("residual", row, squash(residual));
            to.add("size of residual", row, squash(residual.abs()));
            to.add("residual times fit", row, squash(residual * fit));
            squares += residual * residual;
        }
        to.add("mean squared residual", 0, squash(squares / 8.0));
        parameters.iter().for_each(|&size| to.add("size", 0, squash(size)));
    }
}

#[test]
fn poisson_with_weights_missing_values_and_subsets() {
    Case::new(mixed(), Counts::Poisson).with(0, Hard::new(Some(2.0))).check("poisson");
}

/// One wide leaf is as far from normal as a leaf gets, and is at times too large to be
/// multiplied in.
#[test]
fn poisson_with_one_sparse_tree() {
    let variables = Some(SPARSE_VARIABLES.to_vec());
    let tree = Hard { trees: 1, variables, ..Hard::new(Some(0.7)) };
    Case::new(sparse(), Counts::Poisson).with(0, tree).check("poisson, one tree");
}

#[test]
fn negative_binomial() {
    Case::new(plain(), Counts::NegativeBinomial).with(0, Hard::new(Some(2.0))).check("negbin");
}
