//! What must not change the draws: threads, instruction levels, and the units of x and y.
//!
//! The tests of identical draws hold on every seed.

use rustbart_core::kernels::Kernels;
use rustbart_core::value::Value;
use rustbart_core::workers::{self, Monitor};

use crate::comparison::{Comparison, Estimate, assert_agree};
use crate::simulated::{FIRST_FACTOR, Family, Simulated, models};

/// More than one block of predictions.
const ROWS: usize = 2100;

/// All that a fit gives.
#[derive(PartialEq)]
struct Outcome {
    trees: Vec<Value<'static>>,
    /// What each chain's terms end with, such as k.
    states: Vec<Value<'static>>,
    /// The trace, the training fits, and the predicted draws and means.
    in_units_of_y: Vec<f64>,
}

fn outcome(
    data: &Simulated,
    model: &(Family, Value<'static>),
    threads: usize,
    kernels: Kernels,
) -> Outcome {
    let work = |monitor: &Monitor| {
        let fitted = data.fit(model, 0..3, 10, kernels, monitor)?;
        let [draws, means] = fitted.predict(&data.rows(0..ROWS), kernels, monitor)?;
        let trace = fitted.stacked("trace");
        let states = fitted.chains.iter().filter_map(|chain| chain.find("state")?.find("terms"));
        Ok(Outcome {
            states: states.cloned().collect(),
            trees: fitted
                .chains
                .iter()
                .filter_map(|chain| chain.find("segment"))
                .cloned()
                .collect(),
            in_units_of_y: [trace, fitted.training_fits, draws, means].concat(),
        })
    };
    workers::run(threads, |_| true, work).unwrap()
}

/// `data` with its ordered columns in other units.
fn with_x(data: &Simulated, factor: f64, shift: f64) -> Simulated {
    let mut data = data.clone();
    data.x[..FIRST_FACTOR * data.y.len()].iter_mut().for_each(|x| *x = factor * *x + shift);
    data
}

fn with_y(data: &Simulated, factor: f64, shift: f64) -> Simulated {
    let mut data = data.clone();
    data.y.iter_mut().for_each(|y| *y = factor * *y + shift);
    data.noise.scale *= factor.abs();
    data
}

#[test]
fn draws_are_identical_on_any_number_of_threads() {
    let data = Simulated::new(ROWS);
    for model in models(20) {
        let single = outcome(&data, &model, 1, Kernels::best());
        assert!(single.trees[0] != single.trees[1], "chains have their own streams");
        for threads in [2, 3, 8] {
            assert!(outcome(&data, &model, threads, Kernels::best()) == single, "{model:?}");
        }
    }
}

#[test]
fn draws_are_identical_at_every_instruction_level() {
    let data = Simulated::new(ROWS);
    for model in models(20) {
        let best = outcome(&data, &model, 1, Kernels::best());
        for (level, kernels) in Kernels::available() {
            assert!(outcome(&data, &model, 1, kernels) == best, "{level}, {model:?}");
        }
    }
}

#[test]
fn draws_are_identical_when_x_or_y_is_scaled_by_a_power_of_two() {
    let data = Simulated::new(ROWS);
    for model in models(20) {
        let run = |data: &Simulated| outcome(data, &model, 1, Kernels::best());
        let original = run(&data);
        for factor in [-200, 1, 200].map(|exponent| 2f64.powi(exponent)) {
            assert!(run(&with_x(&data, factor, 0.0)) == original, "{factor:e} x, {model:?}");
            if !matches!(model.0, Family::Probit) {
                let mut scaled = run(&with_y(&data, factor, 0.0));
                scaled.in_units_of_y.iter_mut().for_each(|value| *value /= factor);
                assert!(scaled == original, "{factor:e} y, {model:?}");
            }
        }
    }
}

/// Each chain's mean of f at each row is a batch. The two sets of chains have different seeds, and
/// the same distribution whether or not they have converged. Fails by chance under once in 10,000
/// seeds.
#[test]
fn fits_agree_under_other_shifts_and_scalings() {
    const CHAINS: u64 = 600;
    const DRAWS: usize = 20;
    let data = Simulated::new(40);
    for model in models(10) {
        let estimate = |data: &Simulated, first_seed: u64, factor: f64, shift: f64| {
            let seeds = first_seed..first_seed + CHAINS;
            let fitted =
                data.fit(&model, seeds, DRAWS, Kernels::best(), &Monitor::default()).unwrap();
            let squash = |mean: &f64| ((mean - shift) / factor).atan() / 2.0;
            let means = fitted.stacked("fit_means");
            let batches =
                means.chunks(data.y.len()).map(|means| means.iter().map(squash).collect());
            Estimate::each(&batches.collect::<Vec<_>>())
        };
        let (factor, shift) =
            if matches!(model.0, Family::Probit) { (1.0, 0.0) } else { (-37.3, 1e6) };
        let moved = with_y(&with_x(&data, 0.013, -511.7), factor, shift);
        let pairs =
            estimate(&moved, CHAINS, factor, shift).into_iter().zip(estimate(&data, 0, 1.0, 0.0));
        let compare =
            |(row, (found, expected))| Comparison { name: format!("row {row}"), found, expected };
        assert_agree(&format!("{model:?}"), &pairs.enumerate().map(compare).collect::<Vec<_>>());
    }
}
