//! The Shapley values of one box.
//!
//! Write `g[j]` for the product of the box's gates on its `j`th player, of `d`. A set S of players is
//! worth the average, over background rows b, of the product of `g[j](x)` inside S and `g[j](b)`
//! outside it. There are three ways to the same values:
//!
//! | Box | Keeps of the background | Cost of a row |
//! |---|---|---|
//! | Few players | The average product of `g` for each set | `2^d` |
//! | Many, with hard gates | Each distinct set of players that a row fails | Those sets |
//! | Any other | Every row's `g` | `d^2` times the rows |

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::solutions::{
    PATTERN_BITS, add_lanes, add_point, by_patterns, by_sets, failures, gauss_legendre,
    multiply_sets,
};
use crate::boxes::{Boxes, Gate, Node, TILE_ROWS, Tile, each_row};
use crate::data::Index;
use crate::kernels::{Mask, MaskPool};
use crate::workers::Monitor;
use crate::{Result, memory};

/// With at most this many players, what a box keeps of the background is small.
const FEW_PLAYERS: usize = 7;
/// Soft gates go by sets up to this many players, where a tile for each set takes 16 MB.
const MOST_BY_SETS: usize = 14;

/// The background rows.
#[derive(Clone, Copy)]
pub struct Weighted<'a> {
    /// The first of them.
    pub start: usize,
    /// One for each, adding up to 1.
    pub weights: &'a [f64],
    /// Their index, if the weights are equal, so that averages of hard gates are counts.
    pub index: Option<&'a Index>,
}

impl Weighted<'_> {
    /// The first row and the weights of each tile.
    pub fn tiles(&self) -> impl Iterator<Item = (usize, &[f64])> {
        (self.start..).step_by(TILE_ROWS).zip(self.weights.chunks(TILE_ROWS))
    }
}

/// A box, with its gates sorted by player.
pub struct Game<'a> {
    boxes: &'a Boxes<'a>,
    /// Each gate, with the place of its player in `players`.
    gates: Vec<(usize, (Gate, bool))>,
    pub players: Vec<usize>,
}

/// What a game keeps of the background. Player `j` is bit `j` of a set.
pub enum Background {
    /// For each set, the average of its product.
    Sets(Vec<f64>),
    /// Sets of failed players, each with its share of the rows.
    Patterns(Vec<(u128, f64)>),
    /// Each row's weight and `g`, and the points and weights of a quadrature.
    Rows(Vec<f64>, Vec<[f64; 2]>),
}

/// Room to work in.
#[derive(Default)]
pub struct Room {
    shares: Vec<Tile>,
    products: Vec<Tile>,
    values: Vec<Tile>,
    pool: Option<MaskPool>,
}

impl<'a> Game<'a> {
    /// The game of the box `node`, in which each column counts for its `player_of`.
    pub fn new(boxes: &'a Boxes<'a>, node: Node, player_of: &[usize]) -> Self {
        let with_player = |side: (Gate, bool)| (player_of[boxes.column(side.0)], side);
        let (mut gates, mut players) =
            (boxes.path(node).map(with_player).collect::<Vec<_>>(), vec![]);
        gates.sort_by_key(|gate| gate.0);
        for (player, _) in &mut gates {
            if players.last() != Some(player) {
                players.push(*player);
            }
            *player = players.len() - 1;
        }
        Self { boxes, gates, players }
    }

    /// Whether its [`Background`] is small, however many rows that has.
    pub fn is_small(&self) -> bool {
        self.players.len() <= FEW_PLAYERS
    }

    /// Sets `shares` to each player's `g` at the rows from `start` on.
    #[inline(always)]
    fn share(&self, start: usize, shares: &mut [Tile]) {
        for share in &mut *shares {
            each_row(|row| share[row] = 1.0);
        }
        for &(player, side) in &self.gates {
            self.boxes.multiply(side, start, &mut shares[player]);
        }
    }

    /// Reads the background.
    #[inline(always)]
    pub fn learn(&self, rows: &Weighted<'_>, room: &mut Room) -> Background {
        let players = self.players.len();
        let shares = first(&mut room.shares, players);
        let is_hard =
            |&(_, (gate, _)): &(usize, (Gate, bool))| self.boxes.hard_rule(gate).is_some();
        let hard = self.gates.iter().all(is_hard) && players <= PATTERN_BITS;
        if let Some(index) = rows.index.filter(|_| hard && self.is_small()) {
            let pool = room.pool.get_or_insert_with(|| MaskPool::new(index.rows(), FEW_PLAYERS));
            let mut means = vec![1.0; 1 << players];
            self.count(index, pool, (0, Mask::ALL), &mut means);
            Background::Sets(means)
        } else if self.is_small() || (!hard && players <= MOST_BY_SETS) {
            let products = first(&mut room.products, 1 << players);
            let mut sums = memory::filled([0.0; 8], products.len());
            for (start, weights) in rows.tiles() {
                self.share(start, shares);
                let (present, absent) = products[0].split_at_mut(weights.len());
                present.copy_from_slice(weights);
                absent.fill(0.0);
                multiply_sets(shares, products);
                for (sum, product) in sums.iter_mut().zip(&*products) {
                    add_lanes(sum, product);
                }
            }
            Background::Sets(memory::collect(sums.iter().map(|sum| sum.iter().sum())))
        } else if hard {
            let mut patterns = FxHashMap::default();
            for (start, weights) in rows.tiles() {
                self.share(start, shares);
                memory::require(patterns.try_reserve(TILE_ROWS));
                for (pattern, weight) in failures(shares).into_iter().zip(weights) {
                    *patterns.entry(pattern).or_default() += weight;
                }
            }
            let mut patterns = memory::collect(patterns);
            patterns.sort_unstable_by_key(|pattern| pattern.0);
            Background::Patterns(patterns)
        } else {
            let mut all = memory::with_capacity(rows.weights.len() * (1 + players));
            for (start, weights) in rows.tiles() {
                self.share(start, shares);
                for (row, &weight) in weights.iter().enumerate() {
                    all.push(weight);
                    all.extend(shares.iter().map(|shares| shares[row]));
                }
            }
            Background::Rows(all, gauss_legendre(players.div_ceil(2)))
        }
    }

    /// Finds the `means` of the sets that add later players to `set`, whose rows are `mask`.
    fn count(
        &self,
        index: &Index,
        pool: &mut MaskPool,
        (set, mask): (usize, Mask),
        means: &mut [f64],
    ) {
        let groups = self.gates.chunk_by(|a, b| a.0 == b.0);
        for gates in groups.filter(|gates| 1 << gates[0].0 > set) {
            let (mut rows, mut held) = (mask, None);
            for &(_, (gate, left)) in gates {
                let (rule, subsets) = self.boxes.hard_rule(gate).expect("the gates are hard");
                let pair = index.split::<false>(pool, rows, rule, subsets).0;
                rows = pair[usize::from(!left)];
                held.replace(pair[0]).into_iter().for_each(|used| pool.retire_pair(used));
            }
            let set = set | 1 << gates[0].0;
            means[set] = index.kernels.count_both(pool, rows, rows) as f64 / index.rows() as f64;
            self.count(index, pool, (set, rows), means);
            held.into_iter().for_each(|used| pool.retire_pair(used));
            pool.recycle();
        }
    }

    /// Each player's values at up to a tile of `rows`.
    #[inline(always)]
    pub fn values<'r>(
        &self,
        background: &Background,
        rows: Range<usize>,
        room: &'r mut Room,
        monitor: &Monitor,
    ) -> Result<&'r [Tile]> {
        let players = self.players.len();
        let (shares, values) = (first(&mut room.shares, players), first(&mut room.values, players));
        self.share(rows.start, shares);
        match background {
            Background::Sets(means) => {
                by_sets(means, shares, first(&mut room.products, means.len()), values);
            }
            Background::Patterns(patterns) => {
                by_patterns(patterns, &failures(shares)[..rows.len()], values);
            }
            Background::Rows(all, points) => {
                values.as_flattened_mut().fill(0.0);
                let products = first(&mut room.products, players);
                for other in all.chunks(1 + players) {
                    monitor.check()?;
                    for &[point, weight] in points {
                        add_point(
                            shares,
                            &other[1..],
                            [point, other[0] * weight],
                            products,
                            values,
                        );
                    }
                }
            }
        }
        Ok(values)
    }
}

#[inline(always)]
fn first(tiles: &mut Vec<Tile>, count: usize) -> &mut [Tile] {
    if tiles.len() < count {
        *tiles = memory::filled([0.0; TILE_ROWS], count);
    }
    &mut tiles[..count]
}
