//! The arithmetic of a game at a tile of rows, whose `shares` are each player's `g`.

use std::sync::LazyLock;

use nalgebra::DMatrix;

use crate::boxes::{TILE_ROWS, Tile, each_row};

/// The most players in a set of failures.
pub const PATTERN_BITS: usize = u128::BITS as usize;

/// `a! c! / (a + c + 1)!`: the chance that a player follows `a` given others and precedes `c` more.
static ORDERS: LazyLock<Vec<[f64; PATTERN_BITS + 1]>> = LazyLock::new(|| {
    let chance = |a: usize, c: usize| {
        (1..=c).fold(1.0 / (a + 1) as f64, |chance, k| chance * k as f64 / (a + k + 1) as f64)
    };
    (0..=PATTERN_BITS).map(|a| std::array::from_fn(|c| chance(a, c))).collect()
});

/// Adds a tile to eight running totals, so that a sum is the same at every instruction level.
#[inline(always)]
pub fn add_lanes(sums: &mut [f64; 8], tile: &Tile) {
    let mut quarter = [0.0; TILE_ROWS / 4];
    for at in 0..quarter.len() {
        quarter[at] = (tile[at] + tile[at + 32]) + (tile[at + 64] + tile[at + 96]);
    }
    for at in 0..8 {
        sums[at] += (quarter[at] + quarter[at + 8]) + (quarter[at + 16] + quarter[at + 24]);
    }
}

/// Sets each set's product to that of the empty set times its players' `shares`.
#[inline(always)]
pub fn multiply_sets(shares: &[Tile], products: &mut [Tile]) {
    for (player, share) in shares.iter().enumerate() {
        let (without, with) = products.split_at_mut(1 << player);
        for set in 0..without.len() {
            let (with, without) = (&mut with[set], &without[set]);
            each_row(|row| with[row] = without[row] * share[row]);
        }
    }
}

/// A player's value is a weighted sum of the worths of the sets that hold it, less an amount that is
/// the same for all. That amount follows from the values' total, and folding the sets in half, one
/// player after another, gives every sum in `2^d` additions.
#[inline(always)]
pub fn by_sets(means: &[f64], shares: &[Tile], products: &mut [Tile], values: &mut [Tile]) {
    let (players, all, orders) = (shares.len(), means.len() - 1, &*ORDERS);
    // Most boxes have one or two players, for which the definition is quicker.
    match (shares, &mut *values, means) {
        ([g], [value], &[_, mean]) => return each_row(|row| value[row] = g[row] - mean),
        ([g, h], [first, second], &[_, mean_g, mean_h, both]) => {
            return each_row(|row| {
                let (total, gap) = (g[row] * h[row] - both, g[row] * mean_h - h[row] * mean_g);
                (first[row], second[row]) = (0.5 * (total + gap), 0.5 * (total - gap));
            });
        }
        _ => products[0] = [1.0; TILE_ROWS],
    }
    multiply_sets(shares, products);
    let (mut excess, mean) = (products[all], means[all]);
    each_row(|row| excess[row] = mean - excess[row]);
    for set in 1..=all {
        let (inside, outside) = (set.count_ones() as usize, (all ^ set).count_ones() as usize);
        let precedes = if outside > 0 { orders[inside][outside - 1] } else { 0.0 };
        let weight = (orders[inside - 1][outside] + precedes) * means[all ^ set];
        let product = &mut products[set];
        each_row(|row| product[row] *= weight);
    }
    for player in (0..players).rev() {
        let ((without, with), value) = (products.split_at_mut(1 << player), &mut values[player]);
        *value = with[0];
        for set in 1..without.len() {
            let (without, with) = (&mut without[set], &with[set]);
            each_row(|row| {
                (value[row], without[row]) = (value[row] + with[row], without[row] + with[row])
            });
        }
        each_row(|row| excess[row] += value[row]);
    }
    let each = 1.0 / players as f64;
    for value in values {
        each_row(|row| value[row] -= each * excess[row]);
    }
}

/// For each row, the set of players whose `shares` are 0.
#[inline(always)]
pub fn failures(shares: &[Tile]) -> [u128; TILE_ROWS] {
    let mut sets = [0; TILE_ROWS];
    for (player, share) in shares.iter().enumerate() {
        each_row(|row| sets[row] |= u128::from(share[row] == 0.0) << player);
    }
    sets
}

/// A mix of two rows is in the box only if no player fails in both. It enters with the last of the
/// players that the background row fails, and leaves with the first that the other row fails.
#[inline(always)]
pub fn by_patterns(patterns: &[(u128, f64)], failed: &[u128], values: &mut [Tile]) {
    let members = |set: u128| {
        let rest = std::iter::successors(Some(set), |set| Some(set & set.wrapping_sub(1)));
        rest.take_while(|&set| set != 0).map(|set| set.trailing_zeros() as usize)
    };
    let orders = &*ORDERS;
    for (row, &own) in failed.iter().enumerate() {
        if let Some(twin) = failed[..row].iter().position(|&other| other == own) {
            values.iter_mut().for_each(|value| value[row] = value[twin]);
            continue;
        }
        let (leaving, mut loss, mut sums) = (own.count_ones() as usize, 0.0, [0.0; PATTERN_BITS]);
        for &(other, share) in patterns.iter().filter(|other| other.0 & own == 0) {
            let entering = other.count_ones() as usize;
            let gain = share * orders[entering.saturating_sub(1)][leaving];
            members(other).for_each(|player| sums[player] += gain);
            loss += share * orders[entering][leaving.saturating_sub(1)];
        }
        members(own).for_each(|player| sums[player] = -loss);
        values.iter_mut().zip(sums).for_each(|(value, sum)| value[row] = sum);
    }
}

/// Against one `other` row, a player's value is the integral over t from 0 to 1 of its gap in `g`
/// times the product of `t g(x) + (1 - t) g(b)` over the other players (Owen 1972). This adds one
/// point of that integral, from the products before and after each player.
#[inline(always)]
pub fn add_point(
    shares: &[Tile],
    other: &[f64],
    [point, weight]: [f64; 2],
    before: &mut [Tile],
    values: &mut [Tile],
) {
    let mut product = [weight; TILE_ROWS];
    for ((before, share), other) in before.iter_mut().zip(shares).zip(other) {
        *before = product;
        each_row(|row| product[row] *= other + point * (share[row] - other));
    }
    product.fill(1.0);
    for (((value, before), share), other) in
        values.iter_mut().zip(&*before).zip(shares).zip(other).rev()
    {
        for row in 0..TILE_ROWS {
            let gap = share[row] - other;
            value[row] += gap * before[row] * product[row];
            product[row] *= other + point * gap;
        }
    }
}

/// Points and weights between 0 and 1 that integrate any polynomial of degree below `2 * count`, by
/// the method of Golub and Welsch.
pub fn gauss_legendre(count: usize) -> Vec<[f64; 2]> {
    let entry = |i: usize, j: usize| {
        let k = i.max(j) as f64;
        if i.abs_diff(j) == 1 { k / (4.0 * k * k - 1.0).sqrt() } else { 0.0 }
    };
    let found = DMatrix::from_fn(count, count, entry).symmetric_eigen();
    let pair = |k: usize| [found.eigenvalues[k].midpoint(1.0), found.eigenvectors[(0, k)].powi(2)];
    Vec::from_fn(count, pair)
}
