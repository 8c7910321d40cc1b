//! Moments and quantiles of one row's draws.

/// A sum over eight running totals, which the compiler can keep in vector registers.
#[inline]
fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let totals = chunks
        .iter()
        .fold([0.0; 8], |totals, chunk| std::array::from_fn(|i| totals[i] + term(chunk[i])));
    totals.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>()
}

/// The mean.
pub fn mean(draws: &[f64]) -> f64 {
    let share = 1.0 / draws.len() as f64;
    let start = if draws[0].is_finite() { draws[0] } else { 0.0 };
    start + sum(draws, |draw| (draw - start) * share)
}

/// The mean and the standard deviation of some draws.
#[derive(Clone, Copy)]
pub struct Moments {
    /// The mean.
    pub mean: f64,
    /// NaN for a single draw.
    pub sd: f64,
}

impl Moments {
    /// Those of `draws`.
    pub fn of(draws: &[f64]) -> Self {
        let mean = mean(draws);
        Self { mean, sd: root_sum_of_squares(draws, mean) / ((draws.len() - 1) as f64).sqrt() }
    }
}

/// The root of the sum of squares about `center`.
///
/// Scaled first, so that very large or small units neither overflow nor underflow.
pub fn root_sum_of_squares(values: &[f64], center: f64) -> f64 {
    let unit = sum(values, |value| (value - center).abs()).max(f64::MIN_POSITIVE);
    let inverse = 1.0 / unit;
    unit * sum(values, |value| ((value - center) * inverse).powi(2)).sqrt()
}

/// The quantile that R calls type 7. `score` is the normal quantile at `probability`.
///
/// A tail quantile lies among few draws, so the draws beyond a point short of it are picked out
/// first, without branching. If those are too few, all are searched.
pub fn quantile(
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

/// The Monte Carlo standard error of the mean of `draws`, which come from chains of these `lengths`.
///
/// It is the larger of two estimates: from the spread of the chains' means, which alone shows chains
/// that have settled apart, and from that of the means of batches within each chain.
pub fn monte_carlo_error(draws: &[f64], lengths: &[i32]) -> f64 {
    let chains = lengths.len() as f64;
    let shortest = lengths.iter().min().map_or(0, |&length| length as usize);
    let batches = (16 / lengths.len()).max(4).min(shortest);
    let (mut rest, mut means, mut gaps) = (draws, Vec::new(), Vec::new());
    for chain in lengths.iter().filter_map(|&length| rest.split_off(..length as usize)) {
        let edge = |batch: usize| batch * chain.len() / batches;
        let own = mean(chain);
        gaps.extend((0..batches).map(|batch| mean(&chain[edge(batch)..edge(batch + 1)]) - own));
        means.push(own);
    }
    let between = root_sum_of_squares(&means, mean(&means)) / (chains * (chains - 1.0)).sqrt();
    let within =
        root_sum_of_squares(&gaps, 0.0) / chains / ((batches * (batches - 1)) as f64).sqrt();
    // With one chain, or one draw in each, `max` passes over the estimate that is NaN.
    between.max(within)
}

/// The log of the mean of the exponentials.
pub fn log_mean_exp(logs: &[f64]) -> f64 {
    let largest = logs.iter().copied().fold(f64::MIN, f64::max);
    largest + (sum(logs, |log| (log - largest).exp()) / logs.len() as f64).ln()
}
