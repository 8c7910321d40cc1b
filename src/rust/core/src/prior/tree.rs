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

use super::SparsePrior;
use crate::data::{Column, Grid, Rule};
use crate::kernels::Page;
use crate::tree::Tree;
use crate::value::Value;
use crate::{Error, Result, Rng, memory};

const MISSINGNESS_SHARE: f64 = 0.2;
/// Split probabilities are tabulated for depths below this.
const TABLE_DEPTH: usize = 32;

/// The tree prior of one chain.
#[derive(Clone)]
pub struct TreePrior {
    /// The columns.
    pub grid: Grid,
    /// The weights of the columns, where they are not equal.
    pub sparse: Option<SparsePrior>,
    /// The columns that a root can split on.
    usable: Vec<u32>,
    base: f64,
    power: f64,
    by_depth: [f64; TABLE_DEPTH],
    used_up: Vec<u32>,
}

impl TreePrior {
    /// Reads `base` and `power`. The trees split on all of `grid`, or on the given `columns`.
    /// `variables`, which gives the variable of each column, asks for the sparse prior.
    pub fn read(term: &Value<'_>, grid: &Grid) -> Result<Self> {
        let (base, power) = (term.number("base")?, term.number("power")?);
        Error::require(0.0 < base && base < 1.0, "base is between 0 and 1")?;
        Error::require(power >= 0.0, "power is not negative")?;
        let columns = term.optional("columns", Value::positions)?;
        let columns = columns.unwrap_or_else(|| (0..grid.len()).collect());
        Error::require(columns.iter().all(|&column| column < grid.len()), "the columns exist")?;
        let usable: Vec<u32> =
            columns.into_iter().filter(|&j| grid[j].can_split()).map(|j| j as u32).collect();
        let variables = term.optional("variables", Value::positions)?;
        Error::require(
            variables.as_ref().is_none_or(|variables| variables.len() == grid.len()),
            "each column belongs to one variable",
        )?;
        let variables = variables.filter(|_| !usable.is_empty());
        Ok(Self {
            grid: grid.clone(),
            sparse: variables.map(|variables| SparsePrior::new(&variables, &usable)),
            usable,
            base,
            power,
            by_depth: std::array::from_fn(|depth| split_probability(base, power, depth)),
            used_up: Vec::new(),
        })
    }

    /// The prior's own unknowns: nothing, or the sparse prior's concentration and shares.
    pub fn save(&self) -> Vec<f64> {
        self.sparse.as_ref().map_or_else(Vec::new, SparsePrior::save)
    }

    /// Takes up what [`Self::save`] gave on the same data.
    pub fn restore(&mut self, saved: &[f64]) -> Result<()> {
        self.sparse.as_mut().map_or(Ok(()), |sparse| sparse.restore(saved))
    }

    /// The splits on each column that a tree expects in its first four levels, if no rule runs out.
    pub fn splits_per_column(&self) -> f64 {
        let splits = (0..4).rfold(0.0, |below, depth| self.at_depth(depth) * (1.0 + 2.0 * below));
        splits / self.usable.len() as f64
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
            tree.used_up(node, &self.grid, &mut self.used_up);
            self.used_up.len() < self.usable.len()
        }
    }

    /// The probability that one child of `node` stays a leaf, were `node` split by `rule`.
    #[inline]
    pub fn child_stops<T>(&mut self, tree: &Tree<T>, node: usize, rule: Rule, left: bool) -> f64 {
        let depth = tree[node].depth() + 1;
        let can_split = depth < self.usable.len() || {
            tree.used_up(node, &self.grid, &mut self.used_up);
            let open = tree.open_rules(node, rule.column, &self.grid);
            let closes = open.is_some_and(|open| open.beyond(rule, left).is_empty());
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
        let given_column = match tree.open_rules(node, rule.column, &self.grid) {
            None => 1.0,
            Some(open) if open.has_cut(rule) => {
                (if open.missingness { 1.0 - MISSINGNESS_SHARE } else { 1.0 })
                    / f64::from(open.cuts())
            }
            Some(open) if open.missingness && rule.bins_left() == 0 => {
                if open.cuts() == 0 {
                    1.0
                } else {
                    MISSINGNESS_SHARE
                }
            }
            Some(_) => return 0.0,
        };
        tree.used_up(node, &self.grid, &mut self.used_up);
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
        let (column, open) = loop {
            let column = match &mut self.sparse {
                None => self.usable[rng.random_range(0..self.usable.len() as u32) as usize],
                Some(sparse) => {
                    tree.used_up(node, &self.grid, &mut self.used_up);
                    sparse.draw_without(&self.used_up, rng)
                }
            };
            match tree.open_rules(node, column, &self.grid) {
                None => return draw_subset(column, &self.grid, subsets, rng),
                Some(open) if !open.is_empty() => break (column, open),
                Some(_) => {}
            }
        };
        if open.missingness && (open.cuts() == 0 || rng.random_bool(MISSINGNESS_SHARE)) {
            return Rule::ordered(column, 0, true);
        }
        let has_missing =
            matches!(self.grid[column as usize], Column::Ordered { missing: true, .. });
        Rule::ordered(column, rng.random_range(open.start..open.end), has_missing && rng.random())
    }
}

fn split_probability(base: f64, power: f64, depth: usize) -> f64 {
    base * (1.0 + depth as f64).powf(-power)
}

fn draw_subset(column: u32, grid: &Grid, subsets: &mut Vec<Page>, rng: &mut Rng) -> Rule {
    let start = subsets.len();
    memory::reserve(subsets, grid[column as usize].pages());
    subsets.resize(start + grid[column as usize].pages(), [0; 64]);
    rng.fill_bytes(subsets[start..].as_flattened_mut());
    Rule { column, code: start as u32 }
}
