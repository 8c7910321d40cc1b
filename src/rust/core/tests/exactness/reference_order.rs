//! What the prior on monotone trees adds to the plain one, written again by brute force.
//!
//! The core compares the rules above two leaves. Here every combination of codes is sent down the
//! tree, and then again with one code raised.

use crate::design::{Axis, Design, Node};

pub struct ReferenceOrder<'a> {
    pub design: &'a Design,
    /// For each column, 1, -1 or 0.
    pub directions: &'a [i32],
}

/// The number of the leaf of `tree` that `codes` reach.
fn leaf_of(tree: &[Node], codes: &[u32]) -> usize {
    let mut waiting = vec![true];
    let reached = tree.iter().filter_map(|node| {
        let here = waiting.pop().unwrap();
        let Some(question) = node else { return Some(here) };
        let left = question.left >> codes[question.column] & 1 == 1;
        waiting.extend([here && !left, here && left]);
        None
    });
    reached.enumerate().find(|leaf| leaf.1).unwrap().0
}

impl ReferenceOrder<'_> {
    fn top(&self, column: usize) -> u32 {
        let (Axis::Ordered(top) | Axis::Levels(top)) = self.design.columns[column].0;
        top
    }

    /// For each leaf of `tree`, the set of leaves that may not exceed it.
    pub fn below(&self, tree: &[Node]) -> Vec<usize> {
        let mut points = vec![Vec::new()];
        for column in 0..self.directions.len() {
            let extend = |point: Vec<u32>| {
                (0..=self.top(column)).map(move |code| [&point[..], &[code]].concat())
            };
            points = points.into_iter().flat_map(extend).collect();
        }
        let mut below = vec![0; tree.len().div_ceil(2)];
        for point in points {
            for (column, &direction) in self.directions.iter().enumerate() {
                if direction != 0 && (1..self.top(column)).contains(&point[column]) {
                    let mut raised = point.clone();
                    raised[column] += 1;
                    let [from, to] = [&point, &raised].map(|codes| leaf_of(tree, codes));
                    let [low, high] = if direction > 0 { [from, to] } else { [to, from] };
                    below[high] |= usize::from(low != high) << low;
                }
            }
        }
        below
    }

    /// The cuts on one column, if it is monotone. The set 1 is a split on missingness.
    pub fn cuts(&self, forest: &[Node], column: usize) -> usize {
        let cuts = forest.iter().flatten().filter(|split| split.column == column && split.left > 1);
        if self.directions[column] == 0 { 0 } else { cuts.count() }
    }

    /// The factor 1.5 for each monotone cut.
    pub fn boost(&self, forest: &[Node]) -> f64 {
        (0..self.directions.len())
            .map(|column| 1.5f64.powi(self.cuts(forest, column) as i32))
            .product()
    }

    /// The rest of `h`, which is at most 1, for `trees` trees under this plain prior.
    pub fn thinning(&self, forest: &[Node], trees: usize, base: f64, power: f64) -> f64 {
        let (mut nodes, mut splits) = (1.0, 0.0);
        for depth in 1..=4 {
            let here = nodes * base / f64::from(depth).powf(power);
            (nodes, splits) = (2.0 * here, splits + here);
        }
        let usual = trees as f64 * splits / self.directions.len() as f64;
        let cuts = (0..self.directions.len()).flat_map(|column| 1..=self.cuts(forest, column));
        cuts.map(|cut| (cut as f64 / usual).min(1.0)).product()
    }
}

/// Whether each leaf is at least those `below` it.
pub fn in_order(below: &[usize], values: &[f64]) -> bool {
    let leaves = 0..below.len();
    leaves.clone().all(|a| leaves.clone().all(|b| below[a] >> b & 1 == 0 || values[b] <= values[a]))
}

/// The chance that independent normal leaves, each with a mean and a standard deviation, are in
/// order. For each set of leaves, this integrates the chance that they are in order and all below a
/// point, over which of them is the highest.
pub fn chance_of_order(below: &[usize], leaves: &[[f64; 2]]) -> f64 {
    const POINTS: usize = 600;
    const WIDTH: f64 = 0.02;
    let density = |&[mean, sd]: &[f64; 2]| {
        let scores = (0..POINTS).map(|at| ((at as f64 - 300.0) * WIDTH - mean) / sd);
        scores.map(|z| (-z * z / 2.0).exp() / sd / std::f64::consts::TAU.sqrt()).collect()
    };
    let densities: Vec<Vec<f64>> = leaves.iter().map(density).collect();
    let mut chances = vec![Some(vec![1.0; POINTS])];
    for set in 1..1usize << leaves.len() {
        let mut chance = None;
        for highest in (0..leaves.len()).filter(|&at| set >> at & 1 == 1 && below[at] & !set == 0) {
            let Some(others) = &chances[set ^ 1 << highest] else { continue };
            let (chance, mut total) = (chance.get_or_insert_with(|| vec![0.0; POINTS]), 0.0);
            for at in 0..POINTS {
                let slice = densities[highest][at] * others[at] * WIDTH;
                chance[at] += total + slice / 2.0;
                total += slice;
            }
        }
        chances.push(chance);
    }
    chances.pop().unwrap().unwrap()[POINTS - 1]
}
