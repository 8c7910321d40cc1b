//! The sizes of trees under the default prior, against Chipman, George and McCulloch (2010).

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustbart_core::data::{Grid, Kind, MAX_CUTS, Matrix, Spacing};
use rustbart_core::draws::Draws;
use rustbart_core::kernels::Kernels;
use rustbart_core::model::{Data, Model};
use rustbart_core::value::Value;
use rustbart_core::workers::Monitor;
use rustbart_core::{Rng, record};

use crate::comparison::{Comparison, Estimate, assert_agree};
use crate::likelihood::Likelihood;

/// The probability that a node at `depth` ends in `leaves` leaves, if nothing limits its splits.
fn probability(leaves: usize, depth: u32) -> f64 {
    let splits = 0.95 / f64::from(1 + depth).powi(2);
    let divided = |left| probability(left, depth + 1) * probability(leaves - left, depth + 1);
    if leaves == 1 { 1.0 - splits } else { splits * (1..leaves).map(divided).sum::<f64>() }
}

/// With no likelihood the trees are independent, so each one's history is a batch. Empty leaves and
/// exhausted cuts move the shares by a fraction of an error. Fails by chance under once in 10,000
/// seeds.
#[test]
fn sizes_are_those_of_the_paper() {
    const TREES: usize = 200;
    const SWEEPS: usize = 4000;
    let mut exact: Vec<f64> = (1..5).map(|leaves| probability(leaves, 0)).collect();
    exact.push(1.0 - exact.iter().sum::<f64>());
    let percent: Vec<f64> = exact.iter().map(|p| (100.0 * p).round()).collect();
    assert_eq!(percent, [5.0, 55.0, 28.0, 9.0, 3.0]);

    let (rows, monitor) = (MAX_CUTS + 1, &Monitor::default());
    let mut x: Vec<f64> = Vec::from_fn(2 * rows, |value| value as f64);
    x[rows..].shuffle(&mut Rng::seed_from_u64(1));
    let kinds = [Kind::Ordered(MAX_CUTS, Spacing::Rank); 2];
    let grid = &Grid::learn(Matrix::new(&x, rows, 2).unwrap(), &kinds, monitor).unwrap();
    let model = record!(
        x = Value::Matrix(x.into(), [rows, 2]),
        grid = grid.write(),
        family = Likelihood::known_sigma(1e6, None).describe(&vec![0.0; rows]),
        terms =
            Value::list([record!(name = "hard", ntree = TREES, base = 0.95, power = 2.0, k = 2.0)])
    );
    let data = Data::read(&model, Kernels::best(), monitor).unwrap();
    let mut chain = Model::read(&model, &data).unwrap().chain(2).unwrap();

    (0..300).for_each(|_| chain.sweep(false, monitor).unwrap());
    let mut shares = vec![vec![0.0; 5]; TREES];
    for _ in 0..SWEEPS {
        chain.sweep(false, monitor).unwrap();
        let segment = chain.current_draw(grid).unwrap();
        let draw = Draws::read(grid, segment.elements()).unwrap().draws[0];
        for (shares, tree) in shares.iter_mut().zip(draw.trees()) {
            shares[tree.splits().len().min(4)] += 1.0 / SWEEPS as f64;
        }
    }
    let compare = |(splits, found): (usize, Estimate)| Comparison {
        name: format!("{} leaves", splits + 1),
        found,
        expected: Estimate::exact(exact[splits]),
    };
    let comparisons: Vec<_> =
        Estimate::each(&shares).into_iter().enumerate().map(compare).collect();
    assert_agree("tree sizes", &comparisons);
}
