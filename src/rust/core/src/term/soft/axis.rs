//! Places the values of one ordered column between 0 and 1, where widths are measured.
//!
//! A value's position is the average of its rank and its place in the range. Ranks follow the data
//! only as closely as chance allows, since their noise would pass into every smooth function.

use crate::memory;

/// Ranks are taken among at most about this many values.
const RANKED: usize = 20_000;

/// By chance, ranks stray this far over the root of their number in one column of 150.
const CHANCE: f64 = 1.7;

/// A broken line from values to positions, which is flat beyond its ends.
#[derive(Clone, Default)]
pub(super) struct Axis {
    /// Increasing values, each with its position.
    pub knots: Vec<[f64; 2]>,
    /// Whether the column has at most two finite values, so that there is nothing to smooth.
    pub hard: bool,
}

impl Axis {
    pub fn learn(values: &[f64]) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (min, max) = finite().fold((f64::MAX, f64::MIN), |(a, b), v| (a.min(v), b.max(v)));
        if min / 2.0 >= max / 2.0 {
            return Self { knots: Vec::new(), hard: true };
        }
        // Thinning after the sort keeps the order of the rows out of the result.
        let mut sorted = memory::collect(finite());
        sorted.sort_unstable_by(f64::total_cmp);
        let stride = sorted.len().div_ceil(RANKED);
        let mut sorted: Vec<f64> = sorted.into_iter().step_by(stride).collect();
        if sorted[sorted.len() - 1] < max {
            sorted.push(max);
        }
        let ranks = ranks(&sorted);
        let mut knots = vec![ranks[0]];
        follow(&ranks, CHANCE / (sorted.len() as f64).sqrt(), &mut knots);
        for [value, position] in &mut knots {
            *position = position.midpoint(between([min, 0.0], [max, 1.0], *value));
        }
        Self { knots, hard: finite().all(|value| value == min || value == max) }
    }

    /// NaN stays NaN.
    pub fn position(&self, value: f64) -> f64 {
        match self.knots.partition_point(|knot| knot[0] < value) {
            _ if value.is_nan() => f64::NAN,
            0 => 0.0,
            above if above == self.knots.len() => 1.0,
            above => between(self.knots[above - 1], self.knots[above], value),
        }
    }
}

/// Each distinct value with its middle rank, from 0 at the least to 1 at the greatest.
fn ranks(sorted: &[f64]) -> Vec<[f64; 2]> {
    let ties = sorted.chunk_by(|a, b| a / 2.0 == b / 2.0).scan(0.0, |below, same| {
        *below += same.len() as f64;
        Some([same[0], *below - same.len() as f64 / 2.0])
    });
    let ties: Vec<_> = ties.collect();
    let (first, last) = (ties[0][1], ties[ties.len() - 1][1]);
    ties.into_iter().map(|[value, rank]| [value, (rank - first) / (last - first)]).collect()
}

/// The height at `value` of the line through two points. Halves keep every difference finite.
fn between(from: [f64; 2], to: [f64; 2], value: f64) -> f64 {
    from[1] + (to[1] - from[1]) * ((value / 2.0 - from[0] / 2.0) / (to[0] / 2.0 - from[0] / 2.0))
}

/// Adds the knots after the first of a broken line that passes within `tolerance` of `points`.
fn follow(points: &[[f64; 2]], tolerance: f64, knots: &mut Vec<[f64; 2]>) {
    let (first, last) = (points[0], points[points.len() - 1]);
    let misses = points.iter().map(|point| (point[1] - between(first, last, point[0])).abs());
    match misses.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((worst, miss)) if miss > tolerance && 0 < worst && worst + 1 < points.len() => {
            follow(&points[..=worst], tolerance, knots);
            follow(&points[worst..], tolerance, knots);
        }
        _ => knots.push(last),
    }
}
