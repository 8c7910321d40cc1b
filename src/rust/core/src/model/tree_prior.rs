//! The prior on one tree's shape and rules.
//!
//! A node at depth `d` splits with probability `base * (1 + d)^-power` if any column has a rule
//! available there. The column is drawn from those that do: uniformly, or by the sparse prior's
//! weights. Then:
//!
//! - An ordered column's cut is uniform over the available ones. If the column has missing values,
//!   a fair coin gives their side. Where both missing and observed values can arrive, the rule is
//!   instead a split on missingness with probability [`MISSINGNESS_SHARE`], or 1 if no cut remains.
//! - For a column of levels, a fair coin gives the side of each level and of the missing value,
//!   whatever the ancestors did and whether or not the level was observed.
//!
//! The whole prior is conditioned on no leaf being empty, which the moves see to.

use rand::{Rng as _, RngExt};

use super::{Prior, SparsePrior};
use crate::Rng;
use crate::data::{Column, Grid, Rule};
use crate::kernels::Page;
use crate::tree::Tree;

const MISSINGNESS_SHARE: f64 = 0.2;
/// Split probabilities are tabulated for depths below this.
const TABLE_DEPTH: usize = 32;

/// The tree prior of one chain.
pub struct TreePrior<'a> {
    /// The columns.
    pub grid: &'a Grid,
    /// The weights of the columns, where they are not equal.
    pub sparse: Option<SparsePrior>,
    /// The columns that a root can split on.
    usable: Vec<u32>,
    base: f64,
    power: f64,
    by_depth: [f64; TABLE_DEPTH],
    used_up: Vec<u32>,
}

impl<'a> TreePrior<'a> {
    /// The prior over trees on `grid`.
    pub fn new(prior: &Prior, grid: &'a Grid) -> Self {
        let usable: Vec<u32> =
            (0..grid.len() as u32).filter(|&j| grid[j as usize].can_split()).collect();
        let groups = prior.sparse_groups.as_ref().filter(|_| !usable.is_empty());
        Self {
            grid,
            sparse: groups.map(|groups| SparsePrior::new(groups, &usable)),
            usable,
            base: prior.base,
            power: prior.power,
            by_depth: std::array::from_fn(|depth| {
                split_probability(prior.base, prior.power, depth)
            }),
            used_up: Vec::new(),
        }
    }

    #[inline]
    fn at_depth(&self, depth: usize) -> f64 {
        self.by_depth
            .get(depth)
            .copied()
            .unwrap_or_else(|| split_probability(self.base, self.power, depth))
    }

    /// Whether any rule is available at `node`.
    #[inline]
    pub fn can_split<T>(&mut self, tree: &Tree<T>, node: usize) -> bool {
        tree[node].depth() < self.usable.len() || {
            tree.used_up(node, self.grid, &mut self.used_up);
            self.used_up.len() < self.usable.len()
        }
    }

    /// The probability that one child of `node` stays a leaf, were `node` split by `rule`.
    #[inline]
    pub fn child_stops<T>(&mut self, tree: &Tree<T>, node: usize, rule: Rule, left: bool) -> f64 {
        let depth = tree[node].depth() + 1;
        let can_split = depth < self.usable.len() || {
            tree.used_up(node, self.grid, &mut self.used_up);
            let room = tree.room(node, rule.column, self.grid);
            let closes = room.is_some_and(|room| room.beyond(rule, left).is_empty());
            self.used_up.len() + usize::from(closes) < self.usable.len()
        };
        if can_split { 1.0 - self.at_depth(depth) } else { 1.0 }
    }

    /// The prior of the tree with `node` split by `rule` into two leaves, over that with `node` a
    /// leaf. Leaves out the probability of the rule, which cancels against its proposal.
    #[inline]
    pub fn growth_odds<T>(&mut self, tree: &Tree<T>, node: usize, rule: Rule) -> f64 {
        let splits = self.at_depth(tree[node].depth());
        let children =
            self.child_stops(tree, node, rule, true) * self.child_stops(tree, node, rule, false);
        splits * children / (1.0 - splits)
    }

    /// Whether the leaves at `depth` might have no rule available.
    #[inline]
    pub fn may_run_out(&self, depth: usize) -> bool {
        depth >= self.usable.len()
    }

    /// The probability of the rule at the split `node`, up to factors that its ancestors do not
    /// affect. Zero if they have already decided it.
    pub fn rule_probability<T>(&mut self, tree: &Tree<T>, node: usize) -> f64 {
        let rule = tree[node].rule;
        let given_column = match tree.room(node, rule.column, self.grid) {
            None => 1.0,
            Some(room) if room.has_cut(rule) => {
                (if room.missingness { 1.0 - MISSINGNESS_SHARE } else { 1.0 })
                    / f64::from(room.cuts())
            }
            Some(room) if room.missingness && rule.bins_left() == 0 => {
                if room.cuts() == 0 {
                    1.0
                } else {
                    MISSINGNESS_SHARE
                }
            }
            Some(_) => return 0.0,
        };
        tree.used_up(node, self.grid, &mut self.used_up);
        let available = match &mut self.sparse {
            None => (self.usable.len() - self.used_up.len()) as f64,
            Some(sparse) => sparse.weight_without(&self.used_up),
        };
        given_column / available
    }

    /// Draws a rule for `node`, which must have one available. A subset is added to `subsets`.
    #[inline]
    pub fn draw_rule<T>(
        &mut self,
        tree: &Tree<T>,
        node: usize,
        subsets: &mut Vec<Page>,
        rng: &mut Rng,
    ) -> Rule {
        let (column, room) = loop {
            let column = match &mut self.sparse {
                None => self.usable[rng.random_range(0..self.usable.len() as u32) as usize],
                Some(sparse) => {
                    tree.used_up(node, self.grid, &mut self.used_up);
                    sparse.draw_without(&self.used_up, rng)
                }
            };
            match tree.room(node, column, self.grid) {
                None => return draw_subset(column, self.grid, subsets, rng),
                Some(room) if !room.is_empty() => break (column, room),
                Some(_) => {}
            }
        };
        if room.missingness && (room.cuts() == 0 || rng.random_bool(MISSINGNESS_SHARE)) {
            return Rule::ordered(column, 0, true);
        }
        let has_missing =
            matches!(self.grid[column as usize], Column::Ordered { missing: true, .. });
        Rule::ordered(column, rng.random_range(room.start..room.end), has_missing && rng.random())
    }
}

fn split_probability(base: f64, power: f64, depth: usize) -> f64 {
    base * (1.0 + depth as f64).powf(-power)
}

fn draw_subset(column: u32, grid: &Grid, subsets: &mut Vec<Page>, rng: &mut Rng) -> Rule {
    let start = subsets.len();
    subsets.resize(start + grid[column as usize].pages(), [0; 64]);
    rng.fill_bytes(subsets[start..].as_flattened_mut());
    Rule { column, code: start as u32 }
}
