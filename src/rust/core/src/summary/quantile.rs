//! Moments and quantiles of one row's draws.

use super::Noise;
use crate::model::normal;

/// Newton's method stops at a step of this many standard deviations. The next would be its square.
const TOLERANCE: f64 = 1e-4;

/// A sum over eight running totals, which the compiler can keep in vector registers.
#[inline]
fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let totals = chunks
        .iter()
        .fold([0.0; 8], |totals, chunk| std::array::from_fn(|i| totals[i] + term(chunk[i])));
    totals.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>()
}

pub(super) fn mean(draws: &[f64]) -> f64 {
    let share = 1.0 / draws.len() as f64;
    draws[0] + sum(draws, |draw| (draw - draws[0]) * share)
}

#[derive(Clone, Copy)]
pub(super) struct Moments {
    pub mean: f64,
    /// NaN for a single draw.
    pub sd: f64,
}

impl Moments {
    pub fn of(draws: &[f64]) -> Self {
        let mean = mean(draws);
        Self { mean, sd: root_sum_of_squares(draws, mean) / ((draws.len() - 1) as f64).sqrt() }
    }
}

/// Scaled first, so that very large or small units neither overflow nor underflow.
fn root_sum_of_squares(values: &[f64], center: f64) -> f64 {
    let unit = sum(values, |value| (value - center).abs()).max(f64::MIN_POSITIVE);
    let inverse = 1.0 / unit;
    unit * sum(values, |value| ((value - center) * inverse).powi(2)).sqrt()
}

/// The quantile that R calls type 7. `score` is the normal quantile at `probability`.
///
/// A tail quantile lies among few draws, so the draws beyond a point short of it are picked out
/// first, without branching. If those are too few, all are searched.
pub(super) fn of_draws(
    draws: &mut [f64],
    moments: Moments,
    probability: f64,
    score: f64,
    tail: &mut Vec<f64>,
) -> f64 {
    let position = (draws.len() - 1) as f64 * probability;
    let (rank, fraction) = (position as usize, position.fract());
    let side = if probability < 0.5 { -1.0 } else { 1.0 };
    let edge = side * moments.mean + (score.abs() - 0.5) * moments.sd;
    tail.resize(draws.len(), 0.0);
    let mut count = 0;
    for &draw in draws.iter() {
        tail[count] = draw;
        count += usize::from(side * draw >= edge);
    }
    let skipped = if side < 0.0 { 0 } else { draws.len() - count };
    let (candidates, rank) = if skipped <= rank && rank + 1 < skipped + count {
        (&mut tail[..count], rank - skipped)
    } else {
        (draws, rank)
    };
    let (_, &mut lower, above) = candidates.select_nth_unstable_by(rank, f64::total_cmp);
    let upper = above.iter().copied().reduce(f64::min).unwrap_or(lower);
    lower + fraction * (upper - lower)
}

/// The predictive distribution at a row: a normal about each draw, with that draw's sigma.
pub(super) struct Mixture<'a> {
    inverse_sigma: Vec<f64>,
    typical_sigma: f64,
    weights: &'a [f64],
}

impl<'a> Mixture<'a> {
    pub fn new(Noise { sigma, weights }: Noise<'a>) -> Self {
        let typical_sigma = root_sum_of_squares(sigma, 0.0) / (sigma.len() as f64).sqrt();
        Self {
            inverse_sigma: sigma.iter().map(|sigma| 1.0 / sigma).collect(),
            typical_sigma,
            weights,
        }
    }

    /// The distribution function and the density at `y`.
    pub fn at(&self, row: usize, draws: &[f64], y: f64) -> (f64, f64) {
        let (normal, root_weight) = (normal::tabulated(), self.weights[row].sqrt());
        let (mut cdf, mut density) = (0.0, 0.0);
        for (draw, inverse_sigma) in draws.iter().zip(&self.inverse_sigma) {
            let inverse = inverse_sigma * root_weight;
            let (below, height) = normal((y - draw) * inverse);
            cdf += below;
            density += height * inverse;
        }
        (cdf / draws.len() as f64, density / draws.len() as f64)
    }

    /// Newton's method from the normal approximation, kept inside a shrinking bracket.
    pub fn quantile(
        &self,
        row: usize,
        draws: &[f64],
        moments: Moments,
        probability: f64,
        score: f64,
    ) -> f64 {
        let noise = self.typical_sigma / self.weights[row].sqrt();
        let spread = noise.hypot(moments.sd.max(0.0));
        if spread.is_infinite() {
            return score * spread;
        }
        // Chebyshev's inequality gives the first bracket.
        let reach = 2.0 * spread / probability.min(1.0 - probability).sqrt();
        let (mut low, mut high, mut y) =
            (moments.mean - reach, moments.mean + reach, moments.mean + score * spread);
        for _ in 0..200 {
            let (cdf, density) = self.at(row, draws, y);
            *(if cdf < probability { &mut low } else { &mut high }) = y;
            let newton = y + (probability - cdf) / density;
            let next = if (low..=high).contains(&newton) { newton } else { low.midpoint(high) };
            if (std::mem::replace(&mut y, next) - next).abs() <= TOLERANCE * noise {
                break;
            }
        }
        y
    }
}
