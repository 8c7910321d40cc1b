//! Lists every monotone tree on a tiny design with its exact posterior probability. That is the
//! plain one, times the chance that the plain posterior puts the leaves in order, times `h`.
//!
//! Each test fails by chance under once in 1,000 seeds.

use rustbart_core::record;

use crate::design::Axis::{Levels, Ordered};
use crate::design::{Design, Node, members};
use crate::enumeration::{Sampler, Target};
use crate::likelihood::{CENTER, Likelihood};
use crate::reference_order::{ReferenceOrder, chance_of_order};
use crate::reference_prior::ReferencePrior;

const K: f64 = 2.0;
const BASE: f64 = 0.9;
const POWER: f64 = 0.4;
const SIGMA: f64 = 0.9;
/// Partly with the constraints, and partly against them.
const Y: [f64; 8] = [-0.9, 0.9, 0.2, 1.6, 0.6, -0.4, 1.1, 2.0];

fn check(name: &str, design: &Design, directions: &[i32], y: &[f64]) {
    let likelihood = Likelihood::known_sigma(SIGMA, None);
    let (order, tau) = (ReferenceOrder { design, directions }, likelihood.tau(K, 1));
    let posterior = |&rows: &u64| {
        let precision = f64::from(rows.count_ones()) / SIGMA.powi(2) + tau.powi(-2);
        let sum: f64 = members(rows).map(|row| y[row] - CENTER).sum();
        [sum / SIGMA.powi(2) / precision, precision.powf(-0.5)]
    };
    let weights = vec![1.0; directions.len()];
    let mut trees = ReferencePrior { design, base: BASE, power: POWER, weights }.list(1);
    for (tree, mass) in &mut trees {
        let leaves = design.leaves(tree);
        let posteriors: Vec<_> = leaves.iter().map(posterior).collect();
        *mass *= likelihood.marginal(y, &leaves, tau)
            * chance_of_order(&order.below(tree), &posteriors)
            * order.boost(tree)
            * order.thinning(tree, 1, BASE, POWER);
    }
    // With one cut, the chance of order is a half whatever the tree, which hides many faults.
    let is_telling = |tree: &[Node]| {
        order.cuts(tree, 0) >= 2 && tree.iter().flatten().any(|split| split.column != 0)
    };
    let telling: f64 = trees.iter().filter(|tree| is_telling(&tree.0)).map(|tree| tree.1).sum();
    let share = telling / trees.iter().map(|tree| tree.1).sum::<f64>();
    assert!(share > 0.1, "the telling trees have a share of {share}");
    let term = record!(name = "hard", ntree = 1, base = BASE, power = POWER, k = K);
    let term = term.with("monotone", directions.to_vec());
    let sampler = Sampler { design, family: likelihood.describe(y), term };
    Target::new(design, trees).check(name, &sampler);
}

#[test]
fn three_cuts_beside_a_free_column() {
    let design = Design::new(&[
        (Ordered(4), &[1, 2, 3, 4, 1, 2, 3, 4]),
        (Ordered(2), &[1, 1, 1, 1, 2, 2, 2, 2]),
    ]);
    check("monotone", &design, &[1, 0], &Y);
}

#[test]
fn opposite_directions_with_missing_values_in_both_columns() {
    let design = Design::new(&[
        (Ordered(3), &[1, 2, 0, 3, 2, 1, 2, 3]),
        (Ordered(2), &[2, 1, 2, 0, 2, 0, 0, 1]),
    ]);
    check("two monotone columns", &design, &[1, -1], &[-2.0, 1.3, 0.0, 2.2, -0.2, -1.4, 0.5, 3.0]);
}

/// No row has a missing level, and yet it orders the leaves that it would fall into.
#[test]
fn subsets_of_levels_on_both_sides_of_a_cut() {
    let design = Design::new(&[
        (Ordered(4), &[1, 2, 3, 4, 1, 2, 3, 4]),
        (Levels(2), &[1, 1, 1, 1, 2, 2, 2, 2]),
    ]);
    check(
        "monotone beside a factor",
        &design,
        &[1, 0],
        &[-2.0, -1.2, 0.4, 0.9, -0.6, 1.2, 1.0, 2.8],
    );
}
