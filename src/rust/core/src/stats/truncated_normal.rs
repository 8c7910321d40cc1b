//! Exact draws from a standard normal above a bound, however far out the bound is.

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use crate::Rng;

/// After this many plain tries, the rows that remain are mostly in the tail.
const PLAIN_ROUNDS: usize = 3;

/// Sets `draws[i]` to a standard normal above `bounds[i]`, for up to 256 bounds.
///
/// Plain rejection would mispredict a branch at every other row. Instead each round gives all
/// waiting rows one try and shortens the list without branching. A failed try says nothing about
/// the next, so changing method for the last rows keeps the draws exact.
pub fn fill_above(bounds: &[f64], draws: &mut [f64; 256], rng: &mut Rng) {
    let mut waiting: [u8; 256] = std::array::from_fn(|row| row as u8);
    let mut count = bounds.len();
    // A local copy stays in registers.
    let mut local = rng.clone();
    for _ in 0..PLAIN_ROUNDS {
        for position in 0..std::mem::take(&mut count) {
            let row = usize::from(waiting[position]);
            let normal: f64 = local.sample(StandardNormal);
            // Above a positive bound, folding the normal doubles its chance.
            let fold = u64::from(bounds[row] >= 0.0) << 63;
            draws[row] = f64::from_bits(normal.to_bits() & !fold);
            waiting[count % 256] = row as u8;
            count += usize::from(draws[row] <= bounds[row]);
        }
    }
    *rng = local;
    for &row in &waiting[..count] {
        draws[usize::from(row)] = above(bounds[usize::from(row)], rng);
    }
}

/// One draw. Above a positive bound, by Robert's (1995) shifted exponential proposal.
pub fn above(bound: f64, rng: &mut Rng) -> f64 {
    let rate = (bound + (bound * bound + 4.0).sqrt()) / 2.0;
    loop {
        if bound < 0.0 {
            let draw = rng.sample(StandardNormal);
            if draw > bound {
                return draw;
            }
        } else {
            let draw = bound + rng.sample::<f64, _>(Exp1) / rate;
            if 2.0 * rng.sample::<f64, _>(Exp1) >= (draw - rate).powi(2) {
                return draw;
            }
        }
    }
}

/// One draw between two bounds, of which either may be infinite.
pub fn between(low: f64, high: f64, rng: &mut Rng) -> f64 {
    if low + high < 0.0 {
        return -between(-high, -low, rng);
    }
    // Where the density falls by less than this, a uniform proposal is the better one.
    let fall = |x: f64| (x - low.max(0.0)) * (x + low.max(0.0)) / 2.0;
    let narrow = fall(high) < 1.0;
    loop {
        let draw = if narrow { low + (high - low) * rng.random::<f64>() } else { above(low, rng) };
        if if narrow { rng.sample::<f64, _>(Exp1) >= fall(draw) } else { draw <= high } {
            return draw;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    /// Kolmogorov-Smirnov tests that together fail by chance about once in 10,000 seeds.
    #[test]
    fn draws_follow_the_exact_tail() {
        let mut rng = Rng::seed_from_u64(1);
        let tail = |x: f64| libm::erfc(x / 2f64.sqrt());
        for bound in [-6.0, -1.0, -0.01, 0.0, 0.5, 2.0, 8.0, 30.0] {
            let mut uniforms = Vec::new();
            for _ in 0..400 {
                let mut draws = [0.0; 256];
                fill_above(&[bound; 256], &mut draws, &mut rng);
                uniforms.extend(draws.map(|draw| tail(draw) / tail(bound)));
            }
            uniforms.sort_by(f64::total_cmp);
            let count = uniforms.len() as f64;
            let gaps = uniforms.iter().enumerate().map(|(i, u)| (u - i as f64 / count).abs());
            assert!(gaps.fold(0.0, f64::max) * count.sqrt() < 2.45, "bound {bound}");
        }
    }

    /// These too fail by chance about once in 10,000 seeds.
    #[test]
    fn draws_between_two_bounds_follow_the_exact_density() {
        let (mut rng, far) = (Rng::seed_from_u64(1), f64::INFINITY);
        let tail = |x: f64| libm::erfc(x / 2f64.sqrt());
        for (low, high) in [
            (-far, far),
            (-far, -1.0),
            (-1.3, 0.4),
            (-0.5, 2.0),
            (0.5, 1.4),
            (9.0, 9.1),
            (9.0, 9.2),
        ] {
            let place = |x: f64| (tail(low) - tail(x)) / (tail(low) - tail(high));
            let mut places: Vec<_> =
                (0..50_000).map(|_| place(between(low, high, &mut rng))).collect();
            places.sort_by(f64::total_cmp);
            let gaps = places.iter().enumerate().map(|(i, u)| (u - i as f64 / 5e4).abs());
            assert!(gaps.fold(0.0, f64::max) * 5e4f64.sqrt() < 2.45, "from {low} to {high}");
        }
    }
}
