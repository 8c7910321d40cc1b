//! Chooses the cut points of one ordered column.

use super::MAX_CUTS;

/// A gap is wide if it spans two of this many equal parts of the range.
const EVEN_PARTS: usize = 100;
/// The most cuts that a wide gap gains on each side of its midpoint. Else one outlier would take most
/// of its column's proposals.
const MOST_EACH_SIDE: u32 = 8;

/// How cuts are spread over a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Evenly over the range.
    Even,
    /// Evenly over the ranks of the distinct values, at midpoints between them.
    Rank,
    /// Evenly over the average of rank and range, at midpoints, with more in wide gaps. One outlier
    /// wastes an even grid, and a rank grid is too coarse in a long tail.
    Blend,
}

/// Increasing cuts for `values`: at most `limit` between finite values, besides those in wide gaps.
/// Under the two spacings
/// by midpoints, one more sets apart an infinity that a cut's share of the rows hold.
pub(super) fn choose(values: &[f64], limit: usize, spacing: Spacing) -> Vec<f64> {
    let finite = values.iter().copied().filter(|value| value.is_finite());
    let mut cuts = match spacing {
        Spacing::Even => return even(finite, limit),
        Spacing::Rank => midpoints(&distinct(finite), limit, 0.0),
        Spacing::Blend => {
            let distinct = distinct(finite);
            fill_wide_gaps(midpoints(&distinct, limit, 0.5), &distinct, limit)
        }
    };
    for (infinity, cut) in [(f64::NEG_INFINITY, f64::MIN), (f64::INFINITY, f64::MAX)] {
        let count = values.iter().filter(|&&value| value == infinity).count();
        if count * (limit + 1) >= values.len()
            && values.iter().any(|&v| v != infinity && !v.is_nan())
        {
            cuts.insert(cuts.partition_point(|&other| other < cut), cut);
        }
    }
    cuts.dedup();
    cuts
}

fn even(finite: impl Iterator<Item = f64>, limit: usize) -> Vec<f64> {
    let (min, max) = finite.fold((f64::MAX, f64::MIN), |(min, max), v| (min.min(v), max.max(v)));
    // Halves keep the range finite, and change no digit.
    let half_step = (max / 2.0 - min / 2.0) / (limit + 1) as f64;
    let cuts = (1..=limit).map(|j| 2.0 * (min / 2.0 + j as f64 * half_step));
    let mut cuts: Vec<f64> = cuts.filter(|&cut| min <= cut && cut < max).collect();
    cuts.dedup();
    cuts
}

/// The sorted distinct values. Sorting integers in the same order is faster than sorting floats.
fn distinct(finite: impl Iterator<Item = f64>) -> Vec<f64> {
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let mut keys = crate::memory::with_capacity(finite.size_hint().1.unwrap_or(0));
    // Adding zero turns -0.0 into 0.0.
    keys.extend(finite.map(|value| flip((value + 0.0).to_bits() as i64)));
    keys.sort_unstable();
    keys.dedup();
    keys.into_iter().map(|key| f64::from_bits(flip(key) as u64)).collect()
}

/// Midpoints of the gaps that hold `limit` evenly spaced positions, where a value's position mixes
/// its rank with `range_share` of its place in the range.
fn midpoints(distinct: &[f64], limit: usize, range_share: f64) -> Vec<f64> {
    let midpoint = |gap: usize| {
        let middle = distinct[gap].midpoint(distinct[gap + 1]);
        if middle < distinct[gap + 1] { middle } else { distinct[gap] }
    };
    let gaps = distinct.len().saturating_sub(1);
    if gaps <= limit {
        return Vec::from_fn(gaps, midpoint);
    }
    let half_range = distinct[gaps] / 2.0 - distinct[0] / 2.0;
    let position = |rank: usize| {
        let in_range = (distinct[rank] / 2.0 - distinct[0] / 2.0) / half_range;
        (1.0 - range_share) * rank as f64 / gaps as f64 + range_share * in_range
    };
    let mut gap = 0;
    let mut cuts: Vec<f64> = (1..=limit)
        .map(|j| {
            while gap + 1 < gaps && position(gap + 1) <= j as f64 / (limit + 1) as f64 {
                gap += 1;
            }
            midpoint(gap)
        })
        .collect();
    cuts.dedup();
    cuts
}

/// With one cut in a wide gap, the fit there is one huge step at a place that the data did not
/// choose. Cuts on both sides of the midpoint make it a ramp.
fn fill_wide_gaps(mut cuts: Vec<f64>, distinct: &[f64], limit: usize) -> Vec<f64> {
    let [first, .., last] = *distinct else { return cuts };
    // The added cuts are at most as dense as an even grid. One with no more parts than there are gaps
    // adds none between evenly spaced values, such as codes.
    let parts = EVEN_PARTS.min(limit).min(distinct.len() - 1).min(MAX_CUTS.saturating_sub(limit));
    // Halves keep the range finite.
    let half_range = last / 2.0 - first / 2.0;
    for &[low, high] in distinct.array_windows() {
        let half_gap = high / 2.0 - low / 2.0;
        let each_side = ((half_gap / half_range * parts as f64 / 2.0) as u32).min(MOST_EACH_SIDE);
        let steps = (1..=each_side).map(|j| half_gap * (f64::from(j) / f64::from(each_side + 1)));
        let added = steps.flat_map(|step| [low + step, high - step]);
        cuts.extend(added.filter(|&cut| cut < high));
    }
    cuts.sort_by(f64::total_cmp);
    cuts
}

#[cfg(test)]
mod tests {
    use super::{Spacing::*, choose};

    #[test]
    fn even_cuts_divide_the_finite_range() {
        let values = [0.0, 8.0, f64::NAN, f64::INFINITY, 1.0];
        assert_eq!(choose(&values, 3, Even), [2.0, 4.0, 6.0]);
    }

    #[test]
    fn few_distinct_values_get_every_midpoint() {
        for spacing in [Rank, Blend] {
            assert_eq!(choose(&[4.0, -0.0, 0.0, -2.0, 4.0], 2, spacing), [-1.0, 2.0]);
        }
    }

    #[test]
    fn constant_and_empty_columns_have_no_cuts() {
        for spacing in [Even, Rank, Blend] {
            for value in [3.0, f64::NAN, f64::INFINITY] {
                assert_eq!(choose(&[value; 4], 10, spacing), []);
            }
        }
    }

    #[test]
    fn rank_cuts_reach_the_top_of_the_column() {
        let values: Vec<f64> = (0..190).map(f64::from).collect();
        let cuts = choose(&values, 100, Rank);
        assert_eq!(cuts.len(), 100);
        assert!(cuts[0] < 3.0 && cuts[99] > 186.0);
    }

    #[test]
    fn an_outlier_takes_half_of_the_blend_and_gets_a_few_cuts() {
        let values: Vec<f64> = (0..1000).map(f64::from).chain([1e12]).collect();
        let cuts = choose(&values, 100, Blend);
        assert_eq!(cuts.iter().filter(|&&cut| cut < 1000.0).count(), 50);
        assert_eq!(cuts.len(), 50 + 17);
    }

    #[test]
    fn a_wide_gap_is_divided_evenly_and_codes_are_not() {
        assert_eq!(choose(&[0.0, 1.0, 2.0, 3.0, 11.0], 100, Blend), [0.5, 1.5, 2.5, 5.0, 7.0, 9.0]);
        assert_eq!(choose(&[1.0, 2.0, 3.0], 100, Blend), [1.5, 2.5]);
    }

    #[test]
    fn a_common_infinity_can_be_split_off() {
        assert_eq!(choose(&[f64::NEG_INFINITY, 0.0, 0.0], 10, Blend), [f64::MIN]);
    }

    #[test]
    fn extreme_values_give_cuts_that_separate_them() {
        assert_eq!(choose(&[f64::MIN, f64::MAX], 1, Even), [0.0]);
        assert_eq!(choose(&[1f64.next_down(), 1.0], 1, Rank), [1f64.next_down()]);
    }
}
