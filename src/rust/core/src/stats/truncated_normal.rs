//! Exact draws from a standard normal above a bound or within an interval, however far out.

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::{Normals, normal};
use crate::Rng;

/// After this many plain tries, the rows that remain are mostly in the tail.
const PLAIN_ROUNDS: usize = 3;

/// Intervals up to this width are tried with uniform proposals.
const NARROW: f64 = 2.5;

/// Fills the first `count` draws, up to 256. `propose` sets a number for each try of a round, which
/// `attempt` turns into a draw for a row, saying whether it is accepted.
///
/// Plain rejection would mispredict a branch at every other row. Instead each round gives all
/// waiting rows one try and shortens the list without branching. A failed try says nothing about
/// the next, so changing to the `last` method for the rows that remain keeps the draws exact.
#[inline(always)]
fn fill(
    mut count: usize,
    draws: &mut [f64; 256],
    rng: &mut Rng,
    mut propose: impl FnMut(&mut [f32], &mut Rng),
    attempt: impl Fn(usize, f64, &mut Rng) -> (f64, bool),
    last: impl Fn(usize, &mut Rng) -> f64,
) {
    let (mut numbers, mut refused, mut waiting) = ([0.0; 256], [false; 256], [0u8; 256]);
    // In the first round the rows are in order, so it can run in vectors.
    propose(&mut numbers[..count], rng);
    for row in 0..count {
        let (draw, accepted) = attempt(row, numbers[row].into(), rng);
        (draws[row], refused[row]) = (draw, !accepted);
    }
    for (row, &refused) in refused[..std::mem::take(&mut count)].iter().enumerate() {
        waiting[count % 256] = row as u8;
        count += usize::from(refused);
    }
    for _ in 1..PLAIN_ROUNDS {
        propose(&mut numbers[..count], rng);
        for position in 0..std::mem::take(&mut count) {
            let row = usize::from(waiting[position]);
            let accepted;
            (draws[row], accepted) = attempt(row, numbers[position].into(), rng);
            waiting[count % 256] = row as u8;
            count += usize::from(!accepted);
        }
    }
    for &row in &waiting[..count] {
        draws[usize::from(row)] = last(usize::from(row), rng);
    }
}

/// Above a positive `bound`, folding a standard normal doubles its chance.
#[inline(always)]
fn folded(bound: f64, normal: f64) -> f64 {
    f64::from_bits(normal.to_bits() & !(u64::from(bound >= 0.0) << 63))
}

/// A uniform proposal within a [`normal::mirrored`] interval, and whether it is accepted.
#[inline(always)]
fn uniform([low, high]: [f64; 2], rng: &mut Rng) -> (f64, bool) {
    let (draw, mode) = (low + (high - low) * rng.random::<f64>(), low.max(0.0));
    (draw, 2.0 * rng.sample::<f64, _>(Exp1) >= (draw - mode) * (draw + mode))
}

/// Sets `draws[i]` to a standard normal above `bounds[i]`, for up to 256 bounds.
pub fn fill_above(bounds: &[f64], draws: &mut [f64; 256], normals: &mut Normals, rng: &mut Rng) {
    let attempt = |row: usize, normal: f64, _: &mut Rng| {
        let draw = folded(bounds[row], normal);
        (draw, draw > bounds[row])
    };
    let last = |row: usize, rng: &mut Rng| above(bounds[row], rng);
    normals.kernels.vectorize(
        #[inline(always)]
        || {
            fill(
                bounds.len(),
                draws,
                rng,
                |numbers, rng| normals.fill(numbers, rng),
                attempt,
                last,
            );
        },
    );
}

/// Sets `draws[i]` to a standard normal within the ith of up to 256 intervals.
#[inline]
pub fn fill_within(
    intervals: impl ExactSizeIterator<Item = [f64; 2]>,
    draws: &mut [f64; 256],
    normals: &mut Normals,
    rng: &mut Rng,
) {
    let (mut ends, mut sides, mut narrow) = ([[0.0; 2]; 256], [0.0; 256], true);
    let count = intervals.len();
    for ((ends, side), interval) in ends.iter_mut().zip(&mut sides).zip(intervals) {
        (*ends, *side) = normal::mirrored(interval);
        narrow &= ends[1] - ends[0] <= NARROW;
    }
    let last = |row: usize, rng: &mut Rng| within(ends[row], rng);
    if narrow {
        fill(count, draws, rng, |_, _| {}, |row, _, rng| uniform(ends[row], rng), last);
    } else {
        let attempt = |row: usize, normal: f64, _: &mut Rng| {
            let draw = folded(ends[row][0], normal);
            (draw, (draw > ends[row][0]) & (draw < ends[row][1]))
        };
        fill(count, draws, rng, |numbers, rng| normals.fill(numbers, rng), attempt, last);
    }
    draws.iter_mut().zip(sides).for_each(|(draw, side)| *draw *= side);
}

/// One draw within an interval, either end of which may be infinite.
pub fn within(interval: [f64; 2], rng: &mut Rng) -> f64 {
    let ([low, high], side) = normal::mirrored(interval);
    // Where the density falls by more than this, the far end cuts off little.
    let flat = (high - low.max(0.0)) * (high + low.max(0.0)) <= 4.0;
    loop {
        let (draw, accepted) = if flat {
            uniform([low, high], rng)
        } else {
            let draw = above(low, rng);
            (draw, draw <= high)
        };
        if accepted {
            return side * draw;
        }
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
    use crate::kernels::Kernels;
    use crate::stats::is_uniform;

    /// Kolmogorov-Smirnov tests that together fail by chance about once in 10,000 seeds.
    #[test]
    fn draws_follow_the_exact_tail() {
        let mut rng = Rng::seed_from_u64(1);
        let tail = |x: f64| libm::erfc(x / 2f64.sqrt());
        for bound in [-6.0, -1.0, -0.01, 0.0, 0.5, 2.0, 8.0, 30.0] {
            let mut uniforms = Vec::new();
            for _ in 0..400 {
                let mut draws = [0.0; 256];
                fill_above(&[bound; 256], &mut draws, &mut Normals::new(Kernels::best()), &mut rng);
                uniforms.extend(draws.map(|draw| tail(draw) / tail(bound)));
            }
            assert!(is_uniform(uniforms), "bound {bound}");
        }
    }

    #[test]
    fn draws_follow_the_exact_law_within_an_interval() {
        let mut rng = Rng::seed_from_u64(1);
        let wide = [[f64::NEG_INFINITY, -1.0], [-1.0, 3.0], [-4.0, -0.5], [1.5, 4.2]];
        for [low, high] in wide.into_iter().chain([[-0.3, 0.4], [-2.0, 0.1], [40.0, 40.03]]) {
            let share = |x| (normal::log_within([low, x]) - normal::log_within([low, high])).exp();
            let mut uniforms = Vec::new();
            for _ in 0..400 {
                let mut draws = [0.0; 256];
                fill_within(
                    [[low, high]; 256].into_iter(),
                    &mut draws,
                    &mut Normals::new(Kernels::best()),
                    &mut rng,
                );
                uniforms.extend(draws.map(share));
            }
            assert!(is_uniform(uniforms), "from {low} to {high}");
        }
    }
}
