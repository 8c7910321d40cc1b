//! Draws from the Polya-Gamma distribution PG(b, c) of Polson, Scott and Windle (2013), for any b.
//!
//! PG(b, c) is the sum over k = 1, 2, ... of `Gamma(b) / (2 pi^2 (k - 1/2)^2 + c^2 / 2)`. Its Levy
//! density is therefore `b x^(-3/2) exp(-g^2 x / 2) (1 + x h(x)) / sqrt(8 pi)`, where
//! `g^2 = pi^2 + c^2` and h is [`excess`]. The 1 in the bracket gives an inverse Gaussian. The rest
//! has finite mass, and gives about `b pi / g` jumps, which are drawn by thinning.

use std::f64::consts::{PI, TAU};

use rand::RngExt;
use rand_distr::{Gamma, Poisson};

use super::{Dice, Normals};
use crate::Rng;
use crate::kernels::Kernels;

/// A bound on [`excess`].
const PEAK: f64 = 6.33;

/// The draws made together, few enough to stay in the first-level cache.
const BATCH: usize = 256;

/// The candidates for jumps that a row of b = 1 expects at most.
const SLOT: f64 = 0.5 * PEAK / PI;

/// Replaces each c in `values` by a draw with the b that `shape` gives for its position. The draw is
/// exact, unless b is so large that [`by_series`] is quicker.
#[inline]
pub fn fill(values: &mut [f64], shape: impl Fn(usize) -> f64, kernels: Kernels, rng: &mut Rng) {
    let mut batch = Batch { normals: Normals::new(kernels), slots: Vec::new(), kernels };
    let mut shapes = [0.0; BATCH];
    for (number, values) in values.chunks_mut(BATCH).enumerate() {
        let shapes = &mut shapes[..values.len()];
        shapes.iter_mut().enumerate().for_each(|(at, b)| *b = shape(number * BATCH + at));
        batch.fill(values, shapes, rng);
    }
}

/// Row by row, the count of jumps would mispredict a branch at most rows. Here each stage has a loop of
/// its own, and all candidates come from one Poisson count.
struct Batch {
    normals: Normals,
    /// Each slot's row. A row has enough of them for the rate of its candidates.
    slots: Vec<u8>,
    kernels: Kernels,
}

impl Batch {
    fn fill(&mut self, values: &mut [f64], shapes: &[f64], rng: &mut Rng) {
        let [mut inverses, mut sums, mut uniforms, mut needs, mut heights] = [[0.0; BATCH]; 5];
        let count = values.len().min(BATCH);
        let (values, shapes) = (&mut values[..count], &shapes[..count]);
        for row in 0..count {
            (sums[row], uniforms[row]) = (self.normals.draw(rng), rng.random());
        }
        self.kernels.vectorize(
            #[inline(always)]
            || {
                for row in 0..count {
                    // The inverse Gaussian, by Michael, Schucany and Haas (1976).
                    inverses[row] = 1.0 / (PI * PI + values[row] * values[row]).sqrt();
                    let (mean, scale) =
                        (0.5 * shapes[row] * inverses[row], 1.0 / shapes[row].max(1e-100));
                    let spread = sums[row] * sums[row] * inverses[row] * scale;
                    let root = 1.0 + spread + (spread * (spread + 2.0)).sqrt();
                    sums[row] =
                        mean * if uniforms[row] * (1.0 + root) > root { root } else { 1.0 / root };
                    // Spare room in the slots is thinned away by greater heights.
                    needs[row] = (mean * (PEAK / SLOT)).ceil();
                    heights[row] = needs[row] * SLOT / mean;
                }
            },
        );
        self.slots.clear();
        for row in 0..count {
            if needs[row] == 1.0 {
                self.slots.push(row as u8);
            } else if needs[row] * SLOT > 2.0 * series_terms(values[row]) + SLOT {
                sums[row] = by_series(shapes[row], values[row], rng);
            } else {
                self.slots.resize(self.slots.len() + needs[row] as usize, row as u8);
            }
        }
        self.add_jumps(&mut sums, &inverses, &heights, rng);
        values.copy_from_slice(&sums[..count]);
    }

    fn add_jumps(&mut self, sums: &mut Rows, inverses: &Rows, heights: &Rows, rng: &mut Rng) {
        let Ok(count) = Poisson::new(SLOT * self.slots.len() as f64) else { return };
        let (mut left, mut doubtful) = (rng.sample(count) as usize, [(0, 0.0, 0.0); BATCH]);
        while left > 0 {
            let mut found = 0;
            for _ in 0..left.min(BATCH) {
                let mut dice = Dice::new(rng);
                let row = usize::from(self.slots[dice.pick(self.slots.len())]);
                let jump = (self.normals.draw(rng) * inverses[row]).powi(2);
                let height = heights[row] * dice.fraction();
                let sure = height < below_excess(jump);
                sums[row] += jump * f64::from(sure);
                doubtful[found % BATCH] = (row, jump, height);
                found += usize::from(!sure & (height < PEAK));
            }
            for &(row, jump, height) in &doubtful[..found] {
                sums[row] += jump * f64::from(height < excess(jump));
            }
            left = left.saturating_sub(BATCH);
        }
    }
}

type Rows = [f64; BATCH];

/// `(theta(x) exp(pi^2 x / 2) - 1) / x`, where theta(x) is the sum over all integers n of
/// `(-1)^n exp(-n^2 / (2 x))`. Poisson's summation formula gives the series for large x.
fn excess(x: f64) -> f64 {
    if x < 0.16 {
        let q = (-0.5 / x).exp();
        let lost = 2.0 * (q - q.powi(4) + q.powi(9));
        ((0.5 * PI * PI * x).exp_m1() * (1.0 - lost) - lost) / x
    } else {
        let q = (-TAU * TAU * x).exp();
        (2.0 * (TAU * x).sqrt() * (1.0 + q + q.powi(3)) - 1.0) / x
    }
}

/// A lower bound on [`excess`], which settles most jumps.
#[inline]
fn below_excess(x: f64) -> f64 {
    (4.93 + 12.0 * x).min(6.1).min(6.8 - 3.8 * x)
}

#[inline]
fn series_terms(c: f64) -> f64 {
    8.0 + 2.0 * c.abs()
}

/// The scales of the first terms of the defining series.
fn series_scales(c: f64) -> impl Iterator<Item = f64> {
    let scale = move |k: usize| 2.0 / ((TAU * (k as f64 + 0.5)).powi(2) + c * c);
    (0..series_terms(c) as usize).map(scale)
}

/// The mean and the variance of PG(1, c).
fn moments(c: f64) -> [f64; 2] {
    let (c, square) = (c.abs().max(1e-100), c * c);
    let (tanh, sech_squared) = ((0.5 * c).tanh(), (0.5 * c).cosh().powi(-2));
    let variance = if c < 0.05 {
        sech_squared * (1.0 + square / 20.0 + square * square / 840.0) / 24.0
    } else {
        (2.0 * tanh - c * sech_squared) / (4.0 * c.powi(3))
    };
    [tanh / (2.0 * c), variance]
}

/// The first terms of the series, and one gamma variable with the mean and variance of the others.
/// Where this is used, the skewness is off by under 3e-7, and so the distribution function by
/// about 2e-8. Single precision, in which the draws are kept, resolves 6e-8.
fn by_series(b: f64, c: f64, rng: &mut Rng) -> f64 {
    let gamma = |shape, scale| Gamma::new(shape, scale).expect("both are positive");
    let ([mut mean, mut variance], each, mut sum) = (moments(c), gamma(b, 1.0), 0.0);
    for scale in series_scales(c) {
        sum += scale * rng.sample(each);
        (mean, variance) = (mean - scale, variance - scale * scale);
    }
    sum + rng.sample(gamma(b * mean * mean / variance, variance / mean))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_excess_lies_between_its_bounds() {
        for x in (1..200_000).map(|at| f64::from(at) * 1e-4) {
            assert!(below_excess(x) < excess(x) && excess(x) < PEAK, "at {x}");
        }
        assert!((excess(0.16 - 1e-12) - excess(0.16)).abs() < 1e-9);
    }

    /// `E exp(-t X) = (cosh(c / 2) / cosh(sqrt(c^2 / 4 + t / 2)))^b`. The 90 comparisons together
    /// fail by chance about once in 20,000 seeds.
    #[test]
    fn draws_have_the_laplace_transform() {
        const COUNT: usize = 100_000;
        let rng = &mut Rng::seed_from_u64(1);
        for b in [0.03, 1.0, 2.7, 15.0, 40.0, 3e6] {
            for c in [0.0, 0.04, -1.5, 6.0, 25.0] {
                let mut draws = vec![c; COUNT];
                fill(&mut draws, |_| b, Kernels::best(), rng);
                let [mean, variance] = moments(c).map(|moment| b * moment);
                let log_transform = |t: f64| {
                    b * ((c / 2.0).cosh() / (c * c / 4.0 + t / 2.0).sqrt().cosh()).ln() + t * mean
                };
                for t in [0.1, 0.5, 1.5].map(|t| t / variance.sqrt()) {
                    let scaled = |x: &f64| (t * (mean - x) - log_transform(t)).exp();
                    let found = draws.iter().map(scaled).sum::<f64>() / COUNT as f64;
                    let spread = (log_transform(2.0 * t) - 2.0 * log_transform(t)).exp_m1();
                    let score = (found - 1.0) / (spread / COUNT as f64).sqrt();
                    assert!(score.abs() < 5.0, "PG({b}, {c}) at {t} has score {score}");
                }
            }
        }
    }

    #[test]
    fn the_series_has_the_stated_error_in_skewness() {
        for c in [0.0, 0.04, 0.06, 0.49, 1.0, 2.0, 4.0, 7.0, 12.0, 30.0, 100.0] {
            let least_b = 4.0 * series_terms(c) * PI.hypot(c) / PEAK;
            let rest = (series_scales(c).count()..1_000_000)
                .map(|k| 2.0 / ((TAU * (k as f64 + 0.5)).powi(2) + c * c));
            let third: f64 = rest.map(|scale| 2.0 * scale.powi(3)).sum();
            let [mean, variance] = series_scales(c)
                .fold(moments(c), |[mean, variance], s| [mean - s, variance - s * s]);
            let missed = (third - 2.0 * variance * variance / mean).abs();
            let error = missed / moments(c)[1].powf(1.5) / least_b.sqrt();
            assert!(error < 3e-7, "{error} at {c}");
        }
    }
}
