//! The regularised incomplete gamma and beta functions, which give the distribution functions of
//! counts.

use std::f64::consts::TAU;

use super::normal;

/// A series or continued fraction stops at this relative change.
const TOLERANCE: f64 = 1e-13;
/// From this shape on, two terms of an expansion in it are right to 1e-9.
const LARGE_SHAPE: f64 = 1e4;

/// `ln(Gamma(a + count) / (Gamma(a) a^count))`, which for a large `a` is a small difference of two
/// large logs. There it comes from Stirling's series.
pub fn log_rising(a: f64, count: f64) -> f64 {
    if a < 100.0 {
        return libm::lgamma(a + count) - libm::lgamma(a) - count * a.ln();
    }
    let tail = |x: f64| (1.0 - 1.0 / (30.0 * x * x)) / (12.0 * x);
    (a + count - 0.5) * (count / a).ln_1p() - count + tail(a + count) - tail(a)
}

/// `first + a(1) / (b(1) + a(2) / (b(2) + ...))` by Lentz's method, where `term(n)` is `(a, b)`.
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let (mut value, mut upper, mut lower) = (nonzero(first), nonzero(first), 0.0);
    for n in 1..1_000_000 {
        let (a, b) = term(n.into());
        (upper, lower) = (nonzero(b + a / upper), 1.0 / nonzero(b + a * lower));
        value *= upper * lower;
        if (upper * lower - 1.0).abs() < TOLERANCE || value.is_nan() {
            break;
        }
    }
    value
}

/// The probability that a gamma variable of shape `a` is above `x`. `front` is
/// `x^a exp(-x) / Gamma(a)`.
pub fn gamma_above(a: f64, x: f64, front: f64) -> f64 {
    if a >= LARGE_SHAPE {
        // Temme's uniform expansion.
        let excess = x / a - 1.0;
        let eta = (2.0 * (excess - excess.ln_1p())).sqrt().copysign(excess);
        let term = if eta.abs() < 1e-3 { eta / 12.0 - 1.0 / 3.0 } else { 1.0 / excess - 1.0 / eta };
        return normal::cdf(-eta * a.sqrt())
            + term * (-0.5 * a * eta * eta).exp() / (TAU * a).sqrt();
    }
    if x > a + 1.0 {
        return front / continued_fraction(x + 1.0 - a, |n| (n * (a - n), x + 1.0 - a + 2.0 * n));
    }
    let (mut sum, mut term, mut shape) = (0.0, 1.0 / a, a);
    while term > TOLERANCE * sum {
        (sum, shape) = (sum + term, shape + 1.0);
        term *= x / shape;
    }
    1.0 - front * sum
}

/// The probability that a beta variable of shapes `a` and `b` is below `x`. `rest` is `1 - x`, and
/// `front` is `x^a rest^b / B(a, b)`.
pub fn beta_below([a, b]: [f64; 2], [x, rest]: [f64; 2], front: f64) -> f64 {
    let tail = |a: f64, b: f64, x: f64| {
        let fraction = continued_fraction(1.0, |n| {
            let m = (n / 2.0).floor();
            let top = if n > 2.0 * m { -(a + m) * (a + b + m) } else { m * (b - m) };
            (top * x / ((a + n - 1.0) * (a + n)), 1.0)
        });
        front / (a * fraction)
    };
    if x * (b + 1.0) < rest * (a + 1.0) { tail(a, b, x) } else { 1.0 - tail(b, a, rest) }
}
