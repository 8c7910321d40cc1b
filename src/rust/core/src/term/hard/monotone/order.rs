//! Which leaves of a tree must not exceed which, for it to be monotone in some columns.
//!
//! Two leaves are ordered if a row can pass from one to the other by changing one observed value
//! of such a column. They then part at a cut on that column, and agree on every other. That is
//! decided from the rules and not from the training rows, so it holds at any new row.

use crate::data::{Column, Grid, Rule};
use crate::kernels::Page;
use crate::tree::Tree;
use crate::value::Value;
use crate::{Error, Result};

/// The constraints, and the pairs of leaves that they order in one tree.
#[derive(Clone)]
pub(super) struct Order {
    grid: Grid,
    /// For each column, 1 if f never falls in it, -1 if f never rises, and otherwise 0.
    directions: Vec<i32>,
    /// The first leaf of each is at most the second.
    pairs: Vec<[usize; 2]>,
}

/// The rules above `node`, each with whether the way to it goes left.
fn path<T>(tree: &Tree<T>, node: usize) -> impl Iterator<Item = (usize, Rule, bool)> + Clone {
    std::iter::successors(Some(node), |&node| Some(tree[node].parent()))
        .take_while(|&node| node != 0)
        .map(|node| (tree[node].parent(), tree[tree[node].parent()].rule, node % 2 == 1))
}

impl Order {
    pub fn new(term: &Value<'_>, grid: &Grid) -> Result<Self> {
        let directions = term.integers("monotone")?.to_vec();
        let allowed = |(direction, column): (&i32, &Column)| match column {
            Column::Ordered { .. } => (-1..=1).contains(direction),
            Column::Levels { .. } => *direction == 0,
        };
        let fits = directions.len() == grid.len() && directions.iter().zip(&**grid).all(allowed);
        Error::require(fits, "each column has a direction, and only ordered ones are monotone")?;
        Ok(Self { grid: grid.clone(), directions, pairs: Vec::new() })
    }

    /// Whether `rule` is a cut on a monotone column. A split on missingness orders nothing.
    #[inline]
    pub fn binds(&self, rule: Rule) -> bool {
        self.directions[rule.column as usize] != 0 && rule.bins_left() > 0
    }

    /// The rules of `tree` that order some leaves.
    #[inline]
    pub fn cuts<T: Copy>(&self, tree: &Tree<T>) -> impl Iterator<Item = Rule> {
        tree.lefts().map(|left| tree[tree[left].parent()].rule).filter(|&rule| self.binds(rule))
    }

    /// Finds the ordered pairs of `tree`.
    pub fn find<T: Copy>(&mut self, tree: &Tree<T>, subsets: &[Page]) {
        self.pairs.clear();
        for low in tree.leaves() {
            for (split, rule, _) in path(tree, low).filter(|step| step.2) {
                if !self.binds(rule) {
                    continue;
                }
                for high in tree.leaves() {
                    if path(tree, high).any(|step| step.0 == split && !step.2)
                        && self.in_line(tree, [low, high], rule.column, subsets)
                    {
                        let rises = self.directions[rule.column as usize] > 0;
                        self.pairs.push(if rises { [low, high] } else { [high, low] });
                    }
                }
            }
        }
    }

    /// Whether two leaves hold points that differ only in observed values of `column`.
    fn in_line<T>(&self, tree: &Tree<T>, pair: [usize; 2], column: u32, subsets: &[Page]) -> bool {
        let steps = path(tree, pair[0]).chain(path(tree, pair[1]));
        let on = |column: u32| steps.clone().filter(move |step| step.1.column == column);
        let observed = !on(column).any(|(_, rule, left)| left && rule.bins_left() == 0);
        let mut others = path(tree, pair[0]).map(|step| step.1.column).filter(|&j| j != column);
        observed && others.all(|j| self.can_hold(j, on(j).map(|step| (step.1, step.2)), subsets))
    }

    /// Whether some value of `column`, or a missing one, takes the given side of each rule.
    fn can_hold(
        &self,
        column: u32,
        mut sides: impl Iterator<Item = (Rule, bool)> + Clone,
        subsets: &[Page],
    ) -> bool {
        match self.grid[column as usize] {
            Column::Ordered { .. } => {
                let cuts = |side| sides.clone().filter(move |each| each.1 == side);
                let above = cuts(false).map(|each| each.0.bins_left()).max().unwrap_or(0);
                cuts(true).all(|each| each.0.bins_left() > above)
                    || sides.all(|(rule, left)| rule.missing_left() == left)
            }
            // Level 0 is the missing value, and the last byte has bits beyond the last level.
            Column::Levels { count, .. } => (0..=count / 8).any(|byte| {
                let levels = u8::MAX >> (8 * byte + 7).saturating_sub(count);
                let narrow = |levels: u8, (rule, left): (Rule, bool)| {
                    let members = rule.subset(&self.grid, subsets).as_flattened()[byte];
                    levels & if left { members } else { !members }
                };
                sides.clone().fold(levels, narrow) != 0
            }),
        }
    }

    /// Whether the leaf values of the tree last given to [`Self::find`] are in order.
    pub fn holds(&self, values: &Tree<f64>) -> bool {
        self.pairs.iter().all(|&[low, high]| values[low].data <= values[high].data)
    }

    /// The least and the most that `leaf` of that tree may be, given the others.
    pub fn bounds(&self, values: &Tree<f64>, leaf: usize) -> [f64; 2] {
        let beside = |side: usize| {
            let pairs = self.pairs.iter().filter(move |pair| pair[1 - side] == leaf);
            pairs.map(move |pair| values[pair[side]].data)
        };
        [beside(0).fold(f64::NEG_INFINITY, f64::max), beside(1).fold(f64::INFINITY, f64::min)]
    }
}
