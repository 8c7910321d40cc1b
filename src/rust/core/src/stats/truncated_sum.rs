//! Sums of standard normals within an interval, in a time that does not grow with their number.

use std::f64::consts::PI;
use std::sync::LazyLock;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{normal, truncated_normal};
use crate::Rng;

/// Fewer terms than this are drawn one by one.
const MANY: f64 = 128.0;
const NODES: usize = 48;
/// Beyond the point where the log density has fallen this far, an interval holds nothing that counts.
const FALL: f64 = 36.0;

/// The nodes and weights of Gauss-Legendre quadrature on (0, 1), by Newton's method.
static QUADRATURE: LazyLock<[(f64, f64); NODES]> = LazyLock::new(|| {
    let count = NODES as f64;
    std::array::from_fn(|node| {
        let (mut x, mut slope) = ((PI * (node as f64 + 0.75) / (count + 0.5)).cos(), 0.0);
        for _ in 0..6 {
            let (value, before) = (1..=NODES)
                .map(|n| n as f64)
                .fold((1.0, 0.0), |(p, q), n| (((2.0 * n - 1.0) * x * p - (n - 1.0) * q) / n, p));
            slope = count * (x * value - before) / (x * x - 1.0);
            x -= value / slope;
        }
        (0.5 * (1.0 - x), 1.0 / ((1.0 - x * x) * slope * slope))
    })
});

/// The sum of a whole `count` of standard normals, each within `interval`.
///
/// A long sum comes from Cornish and Fisher's expansion through the fifth cumulant. Within four
/// standard deviations, the mean of its terms is then off by under 4e-6, which is half of the step to
/// which latents are rounded.
pub fn draw(interval: [f64; 2], count: f64, rng: &mut Rng) -> f64 {
    if count < MANY {
        (0..count as usize).map(|_| truncated_normal::within(interval, rng)).sum()
    } else {
        quantile(interval, count, rng.sample(StandardNormal))
    }
}

/// The quantile of the sum whose normal score is `z`.
fn quantile(interval: [f64; 2], count: f64, z: f64) -> f64 {
    let ([low, high], side) = normal::mirrored(interval);
    let [mean, variance, third, fourth, fifth] = cumulants(low, high);
    let sd = (count * variance).sqrt();
    let [a, b, c] =
        [(third, 3), (fourth, 4), (fifth, 5)].map(|(each, n)| count * each / sd.powi(n));
    let (z, s) = (side * z, z * z);
    let score = z + a * (s - 1.0) / 6.0 + b * z * (s - 3.0) / 24.0
        - a * a * z * (2.0 * s - 5.0) / 36.0
        + c * (s * (s - 6.0) + 3.0) / 120.0
        - a * b * (s * (s - 5.0) + 2.0) / 24.0
        + a.powi(3) * (s * (12.0 * s - 53.0) + 17.0) / 324.0;
    side * (count * mean + sd * score)
}

/// The first five cumulants of one term, where `high >= |low|`. The closed forms cancel in a far
/// tail and in a narrow interval, whereas quadrature is good everywhere.
fn cumulants(low: f64, high: f64) -> [f64; 5] {
    let mode = low.max(0.0);
    let reach = 2.0 * FALL / (mode + (mode * mode + 2.0 * FALL).sqrt());
    let (from, to) = ((low - mode).max(-reach), (high - mode).min(reach));
    let masses = QUADRATURE.map(|(node, weight)| {
        let x = from + node * (to - from);
        (x, weight * (-x * (mode + 0.5 * x)).exp())
    });
    let total: f64 = masses.iter().map(|(_, mass)| mass).sum();
    let moment = |about: f64, n| {
        masses.iter().map(|(x, mass)| mass * (x - about).powi(n)).sum::<f64>() / total
    };
    let mean = moment(0.0, 1);
    let [second, third, fourth, fifth] = [2, 3, 4, 5].map(|n| moment(mean, n));
    [mode + mean, second, third, fourth - 3.0 * second * second, fifth - 10.0 * third * second]
}

#[cfg(test)]
mod tests {
    use super::*;

    const INFINITY: f64 = f64::INFINITY;

    /// The distribution function of the sum at `total`, by inverting its characteristic function.
    fn below(low: f64, high: f64, total: f64) -> f64 {
        const POINTS: usize = 4000;
        let [mean, variance, ..] = cumulants(low, high);
        let (from, to) = (low.max(-9.0), high.min(low.max(0.0).hypot(9.0)));
        let simpson = |at: usize| {
            let x = from + (to - from) * at as f64 / POINTS as f64;
            let weight = if at.is_multiple_of(POINTS) { 1.0 } else { 2.0 + 2.0 * (at % 2) as f64 };
            (x - mean, weight * (-0.5 * x * x).exp())
        };
        let masses: Vec<_> = (0..=POINTS).map(simpson).collect();
        let all: f64 = masses.iter().map(|(_, mass)| mass).sum();
        let step = 0.2 / (MANY * variance).sqrt();
        let term = |k: i32| {
            let t = step * (f64::from(k) + 0.5);
            let part = |wave: fn(f64) -> f64| {
                masses.iter().map(|(x, mass)| mass * wave(t * x)).sum::<f64>() / all
            };
            let (real, imaginary) = (part(f64::cos), part(f64::sin));
            let angle = MANY * imaginary.atan2(real) - t * (total - MANY * mean);
            real.hypot(imaginary).powf(MANY) * angle.sin() * step / t
        };
        0.5 - (0..60).map(term).sum::<f64>() / PI
    }

    #[test]
    fn the_shortest_long_sums_have_the_stated_error() {
        let tails = [-12.0, -3.0, -1.0, 0.0, 1.0, 3.0, 20.0].map(|low| [low, INFINITY]);
        for [low, high] in tails.into_iter().chain([[-0.3, 0.4], [2.0, 2.001], [-1.0, 3.0]]) {
            for z in [-4.0, -2.0, 0.0, 1.0, 4.0] {
                let total = quantile([low, high], MANY, z);
                let [under, over] = [-4e-6, 4e-6].map(|gap| below(low, high, total + MANY * gap));
                assert!(under < normal::cdf(z) && normal::cdf(z) < over, "{low} to {high}, {z}");
                assert_eq!(quantile([-high, -low], MANY, -z), -total);
            }
        }
    }
}
