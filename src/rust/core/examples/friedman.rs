//! Fits Friedman's function without R, and prints the error at new points and the time per sweep.
//!
//! Usage: `cargo run --release -p rustbart-core --example friedman [rows] [sweeps]`

use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rustbart_core::data::{Grid, Kind, Matrix, Spacing};
use rustbart_core::kernels::Kernels;
use rustbart_core::model::{Data, Model};
use rustbart_core::run::{self, Plan};
use rustbart_core::schedule::Schedule;
use rustbart_core::stored::Stored;
use rustbart_core::summary::DrawSource;
use rustbart_core::value::Value;
use rustbart_core::workers::Monitor;
use rustbart_core::{Result, Rng, record};

const COLUMNS: usize = 10;
const NEW_ROWS: usize = 1000;

/// Predictors, column by column, and the true function at each row.
fn simulate(rows: usize, rng: &mut Rng) -> (Vec<f64>, Vec<f64>) {
    let x: Vec<f64> = Vec::from_fn(rows * COLUMNS, |_| rng.random());
    let truth = (0..rows).map(|row| {
        let [a, b, c, d, e] = std::array::from_fn(|column| x[column * rows + row]);
        10.0 * (std::f64::consts::PI * a * b).sin() + 20.0 * (c - 0.5).powi(2) + 10.0 * d + 5.0 * e
    });
    let truth = truth.collect();
    (x, truth)
}

fn main() -> Result<()> {
    let argument = |position| {
        std::env::args().nth(position).map_or(1000, |text| text.parse().expect("a count"))
    };
    let (rows, sweeps): (usize, usize) = (argument(1), argument(2));
    let mut rng = Rng::seed_from_u64(1);
    let (x, truth) = simulate(rows, &mut rng);
    let y: Vec<f64> = truth.iter().map(|f| f + rng.sample::<f64, _>(StandardNormal)).collect();

    let (monitor, kernels) = (&Monitor::default(), Kernels::best());
    let kinds = [Kind::Ordered(100, Spacing::Blend); COLUMNS];
    let description = record!(
        grid = Grid::learn(Matrix::new(&x, rows, COLUMNS)?, &kinds, monitor)?.write(),
        x = Value::Matrix(x.into(), [rows, COLUMNS]),
        family = record!(name = "gaussian", y = y, range = vec![0.0, 30.0], df = 3.0, scale = 1.0),
        terms =
            Value::list([record!(name = "hard", ntree = 200, base = 0.95, power = 2.0, k = 2.0)])
    );
    let model = Model::read(&description, &Data::read(&description, kernels, monitor)?)?;
    let schedule = Schedule { seed: 2, burn_in: sweeps, sweeps, draws: sweeps.min(1000) };
    let started = Instant::now();
    let chains = run::chains(&model, &[Plan { schedule, start: None }], None, monitor)?;
    let per_sweep = started.elapsed() / (2 * sweeps as u32);

    let (layout, (new_x, new_truth)) = (model.layout(), simulate(NEW_ROWS, &mut rng));
    let new_rows = record!(x = Value::Matrix(new_x.into(), [NEW_ROWS, COLUMNS]));
    let mut means = vec![0.0; NEW_ROWS];
    Stored::read(&layout, std::iter::once(chains[0].get("segment")?))?.at_rows(
        &new_rows,
        kernels,
        |draws| draws.means(&mut means, monitor),
    )?;
    let squares: f64 = means.iter().zip(new_truth).map(|(mean, f)| (mean - f).powi(2)).sum();
    println!(
        "{rows} rows: RMSE {:.3}, {per_sweep:.1?} per sweep",
        (squares / NEW_ROWS as f64).sqrt()
    );
    Ok(())
}
