//! The standard normal distribution, quick enough to apply to every draw at every row.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::LazyLock;

/// The table covers this many standard deviations on each side,
const REACH: f64 = 8.0;
/// with this many knots in each.
const KNOTS: f64 = 256.0;

/// The distribution function and the density at each knot.
static TABLE: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    (0..=(2.0 * REACH * KNOTS) as usize).map(|knot| exact(knot as f64 / KNOTS - REACH)).collect()
});

/// The standard normal distribution function.
pub fn cdf(x: f64) -> f64 {
    0.5 * libm::erfc(-x * FRAC_1_SQRT_2)
}

#[cold]
fn exact(x: f64) -> (f64, f64) {
    (cdf(x), (-0.5 * x * x).exp() / TAU.sqrt())
}

/// A function that gives the distribution function, to a relative 1e-10, and roughly the density.
/// It takes four terms of the Taylor series about the nearest knot.
#[inline]
pub fn tabulated() -> impl Fn(f64) -> (f64, f64) {
    let table = &TABLE[..];
    move |x| if x.abs() < REACH { look_up(table, x) } else { exact(x) }
}

#[inline(always)]
fn look_up(table: &[(f64, f64)], x: f64) -> (f64, f64) {
    let knot = ((x + REACH) * KNOTS + 0.5) as i32;
    let (a, (cdf, density)) = (f64::from(knot) / KNOTS - REACH, table[knot as usize]);
    let (h, square) = (x - a, a * a);
    let series = 1.0
        + h * (-0.5 * a
            + h * ((square - 1.0) * (1.0 / 6.0) + h * a * (3.0 - square) * (1.0 / 24.0)));
    (cdf + density * h * series, density * (1.0 - a * h))
}

/// The log of the distribution function, however far out.
pub fn log_cdf(x: f64) -> f64 {
    if x > 0.0 {
        (-cdf(-x)).ln_1p()
    } else if x > -35.0 {
        cdf(x).ln()
    } else {
        // The asymptotic series of Mills' ratio.
        let u = 1.0 / (x * x);
        log_density(x) - (-x).ln() + (u * (-1.0 + u * (3.0 + u * (-15.0 + 105.0 * u)))).ln_1p()
    }
}

/// An interval or its mirror image, whichever lies higher, and the sign that gives it.
#[inline]
pub fn mirrored([low, high]: [f64; 2]) -> ([f64; 2], f64) {
    // Two maxima and a sign bit, since a branch on the side would often be mispredicted.
    let side = f64::from_bits(1f64.to_bits() | u64::from(-low > high) << 63);
    ([low.max(-high), high.max(-low)], side)
}

/// The probability of an interval, either end of which may be infinite.
///
/// A plain difference needs no branch on the side, and is right to 1e-15.
#[inline(always)]
pub fn within([low, high]: [f64; 2]) -> f64 {
    const EDGE: f64 = REACH - 1e-9;
    let table = &TABLE[..];
    let plain =
        look_up(table, high.clamp(-EDGE, EDGE)).0 - look_up(table, low.clamp(-EDGE, EDGE)).0;
    if plain > 1e-6 { plain } else { rare([low, high]) }
}

#[cold]
fn rare(interval: [f64; 2]) -> f64 {
    let ([low, high], _) = mirrored(interval);
    cdf(-low) - cdf(-high)
}

/// The log of the probability of an interval, however far out.
pub fn log_within(interval: [f64; 2]) -> f64 {
    let [above_low, above_high] = mirrored(interval).0.map(|end| log_cdf(-end));
    above_low + (-(above_high - above_low).exp_m1()).ln()
}

/// The log of the density.
#[inline]
pub fn log_density(x: f64) -> f64 {
    -0.5 * (x * x + TAU.ln())
}

/// The standard normal quantile, by bisection: it is needed once a call, as a starting point.
pub fn quantile(probability: f64) -> f64 {
    (0..24)
        .fold(0.0, |x, halving| x + (probability - cdf(x)).signum() * 4.0 / f64::from(1 << halving))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_of_the_tail_is_smooth_where_the_series_takes_over() {
        assert!((log_cdf(-35.000_000_001) / log_cdf(-34.999_999_999) - 1.0).abs() < 2e-10);
    }

    #[test]
    fn the_table_has_a_small_relative_error() {
        let normal = tabulated();
        for x in (-12_000..12_000).map(|i| f64::from(i) * 0.000_777) {
            assert!((normal(x).0 / cdf(x) - 1.0).abs() < 1e-10, "at {x}");
        }
    }
}
