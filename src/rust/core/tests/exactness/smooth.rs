//! Soft trees and the linear term on data of realistic size: their stored draws, their partial
//! dependence, and what must not change them. These hold on every seed.

use rustbart_core::forest::Focus;
use rustbart_core::kernels::Kernels;
use rustbart_core::model::{Data, Model};
use rustbart_core::run::{self, Plan};
use rustbart_core::schedule::Schedule;
use rustbart_core::stored::Stored;
use rustbart_core::summary::DrawSource;
use rustbart_core::training_fits::TrainingFits;
use rustbart_core::value::Value;
use rustbart_core::workers::{self, Monitor};
use rustbart_core::{Result, record};

use crate::simulated::{Simulated, models};

const ROWS: usize = 1100;
const DRAWS: usize = 2 * 6;

#[derive(PartialEq)]
struct Fit {
    layout: Value<'static>,
    segments: Vec<Value<'static>>,
    training: Vec<f64>,
}

/// Each of the usual models with soft trees, alone or beside a linear term on the ordered columns.
fn descriptions(data: &Simulated, linear: bool) -> Vec<Value<'static>> {
    let describe = |model: (_, Value<'static>)| {
        let soft = model.1.clone().with("name", "soft");
        let line = linear.then(|| record!(name = "linear", columns = vec![3, 1, 2]));
        data.describe(&model).unwrap().with("terms", Value::list([soft].into_iter().chain(line)))
    };
    models(12).into_iter().map(describe).collect()
}

fn fit(description: &Value<'_>, threads: usize, kernels: Kernels) -> Fit {
    let work = |monitor: &Monitor| {
        let model = Model::read(description, &Data::read(description, kernels, monitor)?)?;
        let schedule = |seed| Schedule { seed, burn_in: 60, sweeps: 60, draws: DRAWS / 2 };
        let plans = [1, 2].map(|seed| Plan { schedule: schedule(seed), start: None });
        let mut training = vec![0.0; DRAWS * ROWS];
        let fits = TrainingFits { array: &mut training, predictors: 1, offset: None };
        let chains = run::chains(&model, &plans, Some(fits), monitor)?;
        let segments = chains.iter().filter_map(|chain| chain.find("segment")).cloned().collect();
        Ok(Fit { layout: model.layout(), segments, training })
    };
    workers::run(threads, |_| true, work).unwrap()
}

impl Fit {
    fn stored(&self) -> Stored<'_> {
        Stored::read(&self.layout, self.segments.iter()).unwrap()
    }

    fn step(&self) -> f64 {
        self.stored().scales[0].step
    }

    /// Row after row.
    fn predict(&self, rows: &Value<'_>, kernels: Kernels) -> Result<Vec<f64>> {
        self.stored().at_rows(rows, kernels, |source| {
            let (mut all, count) = (Vec::new(), source.rows());
            for start in (0..count).step_by(source.block_rows()) {
                let block = start..count.min(start + source.block_rows());
                source.each_row(block, &Monitor::default(), &mut |_, link| all.extend(&*link))?;
            }
            Ok(all)
        })
    }
}

fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

/// The first rows of `data`, with each of `held` columns at one value.
fn holding(data: &Simulated, rows: usize, held: &[(usize, f64)]) -> Value<'static> {
    let mut data = data.clone();
    held.iter().for_each(|&(column, value)| data.x[column * ROWS..][..ROWS].fill(value));
    data.rows(0..rows)
}

#[test]
fn stored_draws_predict_the_running_fit() {
    let data = Simulated::new(ROWS);
    // Coefficients are stored in single precision, so the linear term may miss by a few steps.
    for (linear, steps) in [(false, 0.0), (true, 3.0)] {
        for description in descriptions(&data, linear) {
            let fit = fit(&description, 1, Kernels::best());
            for rows in [0..1, 30..47, 0..ROWS] {
                let predicted = fit.predict(&data.rows(rows.clone()), Kernels::best()).unwrap();
                let running = &fit.training[rows.start * DRAWS..rows.end * DRAWS];
                assert!(largest_gap(&predicted, running) <= steps * fit.step());
            }
        }
    }
}

#[test]
fn draws_are_identical_on_any_threads_and_at_every_level() {
    let data = Simulated::new(ROWS);
    for description in descriptions(&data, true) {
        let best = fit(&description, 1, Kernels::best());
        let predicted = best.predict(&data.rows(0..200), Kernels::best());
        for (name, kernels) in Kernels::available() {
            assert!(fit(&description, 2, kernels) == best, "{name}");
            assert!(best.predict(&data.rows(0..200), kernels) == predicted, "{name}");
        }
    }
}

/// Predictions round each tree at each row, which averages do not.
#[test]
fn partial_dependence_equals_the_average_of_predictions() {
    const AVERAGED: usize = 530;
    let (data, kernels) = (Simulated::new(ROWS), Kernels::best());
    let fit = fit(&descriptions(&data, true)[0], 1, kernels);
    let settings: [&[(usize, f64)]; 5] = [
        &[(0, 0.3)],
        &[(1, f64::NAN)],
        &[(3, 2.0)],
        &[(2, 1e9), (0, 0.8)],
        &[(1, 0.1), (4, 550.0)],
    ];
    for held in settings {
        let values: Vec<f64> = held.iter().map(|each| each.1).collect();
        let focus = record!(
            columns = Value::from_positions(held.iter().map(|each| Some(each.0))),
            settings = Value::Matrix(values.into(), [1, held.len()])
        );
        let found = fit.stored().at_rows(&data.rows(0..AVERAGED), kernels, |source| {
            source.dependence(0, &[Focus::read(&focus, 5)?], &Monitor::default())
        });
        let each = fit.predict(&holding(&data, AVERAGED, held), kernels).unwrap();
        let mean = |draw| each[draw..].iter().step_by(DRAWS).sum::<f64>() / AVERAGED as f64;
        let expected: Vec<f64> = Vec::from_fn(DRAWS, mean);
        assert!(largest_gap(&found.unwrap()[0], &expected) < 8.0 * fit.step(), "{held:?}");
    }
}

#[test]
fn a_donor_counts_as_the_value_that_it_stands_in_for() {
    let (data, kernels) = (Simulated::new(ROWS), Kernels::best());
    let fit = fit(&descriptions(&data, true)[0], 1, kernels);
    let donors = record!(columns = vec![1], values = vec![0.37; DRAWS]);
    let lent = holding(&data, 40, &[(0, f64::NAN)]).with("donors", donors);
    let [lent, given] =
        [lent, holding(&data, 40, &[(0, 0.37)])].map(|rows| fit.predict(&rows, kernels).unwrap());
    assert!(largest_gap(&lent, &given) <= fit.step());
}
