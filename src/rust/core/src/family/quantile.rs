//! Quantiles of the posterior predictive distribution at a row, which is a mixture over the draws.

use super::distribution::{Distribution, Quantity, Row};
use crate::stats::moments::{Moments, root_sum_of_squares};

/// Newton's method stops at a step of this many standard deviations. The next would be its square.
const TOLERANCE: f64 = 1e-4;

/// The mixture's distribution function and density at `y`.
#[inline]
pub(super) fn mixture<D: Distribution + ?Sized>(family: &D, row: Row<'_>, y: f64) -> (f64, f64) {
    let parts = row.points().map(|point| family.cdf(point, y));
    let (cdf, density) = parts.fold((0.0, 0.0), |sums, part| (sums.0 + part.0, sums.1 + part.1));
    (cdf / row.draws as f64, density / row.draws as f64)
}

/// Newton's method from the normal approximation, kept inside a shrinking bracket.
pub(super) fn continuous<D: Distribution + ?Sized>(
    family: &D,
    row: Row<'_>,
    probability: f64,
    score: f64,
) -> f64 {
    let mut draws = vec![0.0; row.draws];
    family.fill(Quantity::Mean, row, &mut draws);
    let moments = Moments::of(&draws);
    family.fill(Quantity::Sd, row, &mut draws);
    if draws[0].is_infinite() {
        return if probability == 0.5 { moments.mean } else { score * draws[0] };
    }
    let noise = root_sum_of_squares(&draws, 0.0) / (row.draws as f64).sqrt();
    let spread = noise.hypot(moments.sd.max(0.0));
    // Chebyshev's inequality gives the first bracket.
    let reach = 2.0 * spread / probability.min(1.0 - probability).sqrt();
    let (mut low, mut high, mut y) =
        (moments.mean - reach, moments.mean + reach, moments.mean + score * spread);
    for _ in 0..200 {
        let (cdf, density) = mixture(family, row, y);
        *(if cdf < probability { &mut low } else { &mut high }) = y;
        let newton = y + (probability - cdf) / density;
        let next = if (low..=high).contains(&newton) { newton } else { low.midpoint(high) };
        if (std::mem::replace(&mut y, next) - next).abs() <= TOLERANCE * noise {
            break;
        }
    }
    y
}
