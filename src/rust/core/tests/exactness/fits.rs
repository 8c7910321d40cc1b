//! The fit that a chain keeps running, and the predictions of its stored draws, against the trees.
//!
//! These hold on every seed.

use rustbart_core::data::{Grid, Matrix};
use rustbart_core::draws::{Draw, Draws};
use rustbart_core::kernels::Kernels;
use rustbart_core::model::{Data, Model};
use rustbart_core::value::Value;
use rustbart_core::workers::Monitor;

use crate::simulated::{Family, Simulated, models};

/// Each row's sum of leaves in steps, by a walk down each tree.
fn walk(draw: Draw<'_>, grid: &Grid, x: Matrix<'_>) -> Vec<f64> {
    let mut fit = vec![0.0; x.rows()];
    for tree in draw.trees() {
        for (row, fit) in fit.iter_mut().enumerate() {
            let mut node = 0;
            *fit += tree.base;
            for (number, split) in tree.splits().enumerate() {
                if split.node == node {
                    let value = x.column(split.rule.column as usize)[row];
                    let left = split.rule.sends_left(value, grid, draw.subsets);
                    node = 2 * number + if left { 1 } else { 2 };
                    *fit += if left { split.jump } else { 0.0 };
                }
            }
        }
    }
    fit
}

/// Runs `unchecked` sweeps, then checks each of the next 300. Those span a whole cycle of rebuilding
/// the residuals. Returns the leaves of the largest tree.
fn check_running_fit(rows: usize, case: &(Family, Value<'static>), unchecked: usize) -> usize {
    let (data, monitor) = (Simulated::new(rows), &Monitor::default());
    let description = data.describe(case).unwrap();
    let indexed = Data::read(&description, Kernels::best(), monitor).unwrap();
    let model = Model::read(&description, &indexed).unwrap();
    let (mut chain, mut leaves) = (model.chain(1).unwrap(), 0);
    (0..unchecked).for_each(|_| chain.sweep(false, monitor).unwrap());
    for sweep in unchecked..unchecked + 300 {
        chain.sweep(false, monitor).unwrap();
        let segment = chain.current_draw(&model.grid).unwrap();
        let draws = Draws::read(&model.grid, segment.elements()).unwrap();
        let gaps = chain.fit(0).zip(walk(draws.draws[0], &model.grid, data.matrix()));
        let gap = gaps.map(|(running, walked)| (f64::from(running) - walked).abs()).sum::<f64>();
        assert_eq!(gap, 0.0, "{case:?}, sweep {sweep}");
        leaves = draws.most_splits + 1;
    }
    leaves
}

#[test]
fn running_fits_are_exact_after_long_runs() {
    for model in models(20) {
        check_running_fit(601, &model, 10_000);
    }
}

#[test]
fn running_fits_are_exact_from_the_first_sweep_of_a_default_forest() {
    for model in models(200) {
        check_running_fit(70, &model, 0);
    }
}

#[test]
fn running_fits_are_exact_in_one_large_tree() {
    for (family, prior) in models(1) {
        let leaves = check_running_fit(2100, &(family, prior.with("power", 0.5)), 10_000);
        assert!(leaves > 10, "{family:?} has only {leaves} leaves");
    }
}

/// The slices are predicted row by row, by masks, by masks with the shortcut for means, and in many
/// blocks with tables of roots.
#[test]
fn stored_draws_predict_the_training_fits_by_every_route() {
    const ROWS: usize = 4200;
    const DRAWS: usize = 2 * 37;
    let (data, monitor) = (Simulated::new(ROWS), &Monitor::default());
    for model in models(60) {
        let fitted = data.fit(&model, 0..2, DRAWS / 2, Kernels::best(), monitor).unwrap();
        let fit_means = fitted.stacked("fit_means");
        for rows in [0..1, 1..3, 10..13, 20..24, 30..47, 100..611, 700..1212, 0..2500, 0..ROWS] {
            let case = format!("{model:?}, rows {rows:?}");
            let x = &data.rows(rows.clone());
            let [draws, means] = fitted.predict(x, Kernels::best(), monitor).unwrap();
            assert!(draws == fitted.training_fits[rows.start * DRAWS..rows.end * DRAWS], "{case}");
            for ((row, mean), draws) in rows.zip(means).zip(draws.chunks(DRAWS)) {
                let sampled = fit_means[row].midpoint(fit_means[ROWS + row]);
                for other in [sampled, draws.iter().sum::<f64>() / DRAWS as f64] {
                    // Unlike a draw, a mean has a fraction of a step to round.
                    assert!(
                        (mean - other).abs() < 0.01 * fitted.scale.step,
                        "{case}: {mean}, {other}"
                    );
                }
            }
        }
    }
}
