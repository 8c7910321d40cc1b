//! The prior on one tree's shape and rules.
//!
//! A node splits with the chance in [`super::depth`] if any column has a rule available there. The
//! column is drawn from those that do: by their tickets, or by the sparse prior's weights. Then:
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
use super::depth::DepthPrior;
use crate::data::{Column, Grid, Rule};
use crate::kernels::Page;
use crate::stats::Dice;
use crate::tree::Tree;
use crate::value::Value;
use crate::{Error, Result, Rng, memory};

const MISSINGNESS_SHARE: f64 = 0.2;

/// The tree prior of one chain.
#[derive(Clone)]
pub struct TreePrior {
    /// The columns.
    pub grid: Grid,
    /// The weights of the columns, where they are not equal.
    pub sparse: Option<SparsePrior>,
    /// The columns that a root can split on.
    usable: Vec<u32>,
    depth: DepthPrior,
    used_up: Vec<u32>,
}

impl TreePrior {
    /// Reads any `base` and `power`. The trees split on all of `grid`, or on the given `columns`.
    /// `variables`, which gives the variable of each column, asks for the sparse prior. Without it, a
    /// column of levels counts as many times as it has `tickets`.
    pub fn read(term: &Value<'_>, grid: &Grid) -> Result<Self> {
        let columns = term.optional("columns", Value::positions)?;
        let columns = columns.unwrap_or_else(|| (0..grid.len()).collect());
        Error::require(columns.iter().all(|&column| column < grid.len()), "the columns exist")?;
        let mut usable: Vec<u32> =
            columns.into_iter().filter(|&j| grid[j].can_split()).map(|j| j as u32).collect();
        let variables = term.optional("variables", Value::positions)?;
        Error::require(
            variables.as_ref().is_none_or(|variables| variables.len() == grid.len()),
            "each column belongs to one variable",
        )?;
        let variables = variables.filter(|_| !usable.is_empty());
        let sparse = variables.map(|variables| SparsePrior::new(&variables, &usable));
        if sparse.is_none() && term.find("tickets").is_some() {
            let tickets = term.integers("tickets")?;
            Error::require(tickets.len() == grid.len(), "each column has its tickets")?;
            // Levels are never used up, so a repeat acts as one more column would.
            let times = |j: u32| if grid[j as usize].pages() > 0 { tickets[j as usize] } else { 1 };
            let repeats = usable.iter().flat_map(|&j| (0..times(j).clamp(1, 100)).map(move |_| j));
            usable = repeats.collect();
        }
        Ok(Self {
            grid: grid.clone(),
            sparse,
            usable,
            depth: DepthPrior::read(term)?,
            used_up: Vec::new(),
        })
    }

    /// The prior's own unknowns: those of the sparse prior, then those of the chances to split.
    pub fn save(&self) -> Vec<f64> {
        let shares = self.sparse.as_ref().map_or_else(Vec::new, SparsePrior::save);
        [&shares, self.depth.save()].concat()
    }

    /// Takes up what [`Self::save`] gave on the same data.
    pub fn restore(&mut self, mut saved: &[f64]) -> Result<()> {
        self.depth.restore(&mut saved)?;
        self.sparse.as_mut().map_or(Ok(()), |sparse| sparse.restore(saved))
    }

    /// Draws its own unknowns. The sparse prior's shares stay where they are while `early`: held equal,
    /// they cannot settle on the first few variables that the trees happen to find.
    pub fn update<T: Copy>(&mut self, trees: &[Tree<T>], early: bool, rng: &mut Rng) {
        if let Some(sparse) = self.sparse.as_mut().filter(|_| !early) {
            sparse.update(trees, &self.grid, rng);
        }
        if self.depth.is_learned() {
            let mut counts = Vec::new();
            for tree in trees {
                for (place, node) in tree.iter().enumerate() {
                    counts.resize(counts.len().max(node.depth() + 1), [0.0; 2]);
                    let is_free = self.can_split(tree, place);
                    counts[node.depth()][usize::from(node.is_leaf())] += f64::from(is_free);
                }
            }
            self.depth.update(&counts, trees.len(), rng);
        }
    }

    /// The splits on each column that a tree expects in its first four levels, if no rule runs out.
    pub fn splits_per_column(&self) -> f64 {
        let splits =
            (0..4).rfold(0.0, |below, depth| self.depth.splits(depth) * (1.0 + 2.0 * below));
        splits / self.usable.len() as f64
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
    pub fn child_stops<T>(&mut self, tree: &Tree<T>, node: usize, rule: Rule, left: bool) -> f64 {
        let depth = tree[node].depth() + 1;
        let can_split = depth < self.usable.len() || {
            tree.used_up(node, &self.grid, &mut self.used_up);
            let open = tree.open_rules(node, rule.column, &self.grid);
            let closes = open.is_some_and(|open| open.beyond(rule, left).is_empty());
            self.used_up.len() + usize::from(closes) < self.usable.len()
        };
        if can_split { 1.0 - self.depth.splits(depth) } else { 1.0 }
    }

    /// The prior of the tree with `node` split by `rule` into two leaves, over that with `node` a
    /// leaf. Leaves out the probability of the rule, which cancels against its proposal.
    #[inline(always)]
    pub fn growth_odds<T>(&mut self, tree: &Tree<T>, node: usize, rule: Rule) -> f64 {
        let depth = tree[node].depth();
        if !self.may_run_out(depth + 1) {
            return self.depth.growth_odds(depth);
        }
        let children =
            self.child_stops(tree, node, rule, true) * self.child_stops(tree, node, rule, false);
        let splits = self.depth.splits(depth);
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
    #[inline(always)]
    pub fn draw_rule<T>(
        &mut self,
        tree: &Tree<T>,
        node: usize,
        subsets: &mut Vec<Page>,
        rng: &mut Rng,
    ) -> Rule {
        let (column, open, mut dice) = loop {
            let mut dice = Dice::new(rng);
            let column = match &mut self.sparse {
                None => self.usable[dice.pick(self.usable.len())],
                Some(sparse) => {
                    tree.used_up(node, &self.grid, &mut self.used_up);
                    sparse.draw_without(&self.used_up, rng)
                }
            };
            match tree.open_rules(node, column, &self.grid) {
                None => return draw_subset(column, &self.grid, subsets, rng),
                Some(open) if !open.is_empty() => break (column, open, dice),
                Some(_) => {}
            }
        };
        if open.missingness && (open.cuts() == 0 || rng.random_bool(MISSINGNESS_SHARE)) {
            return Rule::ordered(column, 0, true);
        }
        let has_missing =
            matches!(self.grid[column as usize], Column::Ordered { missing: true, .. });
        let cut = open.start + dice.pick(open.cuts() as usize) as u32;
        Rule::ordered(column, cut, has_missing && dice.pick(2) == 1)
    }
}

fn draw_subset(column: u32, grid: &Grid, subsets: &mut Vec<Page>, rng: &mut Rng) -> Rule {
    let start = subsets.len();
    memory::reserve(subsets, grid[column as usize].pages());
    subsets.resize(start + grid[column as usize].pages(), [0; 64]);
    rng.fill_bytes(subsets[start..].as_flattened_mut());
    Rule { column, code: start as u32 }
}
