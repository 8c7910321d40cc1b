//! Counts and lists what the stored trees contain.

use rustc_hash::FxHashMap;

use crate::data::{Grid, Rule};
use crate::draws::DistinctSubsets;
use crate::draws::{Draws, Split, StoredTree};
use crate::kernels::Page;
use crate::workers::Monitor;
use crate::working::Scale;
use crate::{Error, Result, memory};

/// One node of a stored tree.
#[derive(Clone, Copy, Debug)]
pub struct ListedNode {
    /// Its place in its tree. The root is 0.
    pub number: usize,
    /// The node above, if any.
    pub parent: Option<usize>,
    /// The number of splits above.
    pub depth: usize,
    /// How it divides, unless it is a leaf.
    pub split: Option<ListedSplit>,
    /// At a leaf, its value on the link scale, with an equal share of the prior mean.
    pub value: f64,
}

/// How a listed node divides.
#[derive(Clone, Copy, Debug)]
pub struct ListedSplit {
    /// The place of its rule in [`Listing::rules`].
    pub rule: usize,
    /// The number of its left child. The right child follows.
    pub left: usize,
}

/// A rule in the units of the data.
#[derive(Clone, Debug)]
pub struct ListedRule {
    /// The column that is tested.
    pub column: usize,
    /// The largest value that goes left. None for levels, or for a split on missingness alone.
    pub cut: Option<f64>,
    /// Whether missing values go left.
    pub missing_left: bool,
    /// In a column of levels, those that go left, counting from 0.
    pub levels_left: Vec<usize>,
}

impl ListedRule {
    fn new(rule: Rule, grid: &Grid, subsets: &[Page]) -> Self {
        let column = rule.column as usize;
        let (cuts, levels, _) = grid[column].parts();
        let sends_left = |value| rule.sends_left(value, grid, subsets);
        Self {
            column,
            cut: (rule.bins_left() as usize).checked_sub(1).and_then(|cut| cuts.get(cut).copied()),
            missing_left: sends_left(f64::NAN),
            levels_left: (0..levels).filter(|&level| sends_left(level as f64 + 1.0)).collect(),
        }
    }
}

/// Some trees, node by node.
#[derive(Default)]
pub struct Listing {
    /// Tree after tree, parents first.
    pub nodes: Vec<ListedNode>,
    /// The distinct rules of the nodes.
    pub rules: Vec<ListedRule>,
}

/// The trees of one draw in which two variables split along one path.
#[derive(Clone, Copy, Debug)]
pub struct PairCount {
    /// The variables, the lower number first.
    pub variables: [usize; 2],
    /// The number of trees.
    pub trees: usize,
}

impl Draws<'_> {
    /// The share of trees with 0, 1, ... splits.
    pub fn tree_sizes(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.most_splits + 1];
        for &[splits, _] in self.draws.iter().flat_map(|draw| draw.trees) {
            counts[splits as usize] += 1.0;
        }
        let total: f64 = counts.iter().sum();
        counts.iter().map(|count| count / total).collect()
    }

    /// Adds the numbers of splits to `counts`, a draws by columns matrix.
    pub fn count_splits(&self, counts: &mut [i32]) {
        for (number, draw) in self.draws.iter().enumerate() {
            for split in draw.splits.iter().map(Split::from) {
                counts[split.rule.column as usize * self.draws.len() + number] += 1;
            }
        }
    }

    /// How often two different variables split along one path, draw after draw. `variable_of`
    /// gives each column's variable.
    pub fn count_pairs(&self, variable_of: &[usize], monitor: &Monitor) -> Result<Vec<PairCount>> {
        Error::require(variable_of.len() == self.grid.len(), "each column has one variable")?;
        let mut counts = Vec::new();
        for draw in &self.draws {
            monitor.check()?;
            let mut pairs: Vec<_> = draw.trees().flat_map(|tree| tree.pairs(variable_of)).collect();
            pairs.sort_unstable();
            let count = |same: &[_]| PairCount { variables: same[0], trees: same.len() };
            memory::extend(&mut counts, pairs.chunk_by(|a, b| a == b).map(count));
        }
        Ok(counts)
    }

    /// Lists each of `trees` in each draw.
    pub fn list(&self, trees: &[usize], scale: Scale, monitor: &Monitor) -> Result<Listing> {
        let (grid, mut listing) = (&self.grid, Listing::default());
        let (mut subsets, mut places) = (DistinctSubsets::default(), FxHashMap::default());
        for draw in &self.draws {
            monitor.check()?;
            let stored: Vec<_> = draw.trees().collect();
            memory::require(places.try_reserve(draw.splits.len()));
            let mut place = |rule| {
                *places.entry(subsets.adopt(rule, grid, draw.subsets)).or_insert_with(|| {
                    memory::extend(&mut listing.rules, [ListedRule::new(rule, grid, draw.subsets)]);
                    listing.rules.len() - 1
                })
            };
            for &tree in trees {
                let tree = stored.get(tree).ok_or(Error::Invalid("the trees exist"))?;
                memory::extend(
                    &mut listing.nodes,
                    list_tree(tree, scale, stored.len(), &mut place),
                );
            }
        }
        Ok(listing)
    }
}

fn list_tree(
    tree: &StoredTree<'_>,
    scale: Scale,
    tree_count: usize,
    mut place: impl FnMut(Rule) -> usize,
) -> Vec<ListedNode> {
    let value = scale.center / tree_count as f64 + scale.step * tree.base;
    let mut nodes = vec![ListedNode { number: 0, parent: None, depth: 0, split: None, value }];
    for split in tree.splits() {
        let (above, left) = (nodes[split.node], nodes.len());
        let child = ListedNode { parent: Some(split.node), depth: above.depth + 1, ..above };
        nodes[split.node].split = Some(ListedSplit { rule: place(split.rule), left });
        nodes.extend([
            ListedNode { number: left, value: above.value + scale.step * split.jump, ..child },
            ListedNode { number: left + 1, ..child },
        ]);
    }
    nodes
}

impl StoredTree<'_> {
    /// The distinct pairs of variables that split along one path.
    fn pairs(&self, variable_of: &[usize]) -> Vec<[usize; 2]> {
        let variable = |split: Split| variable_of[split.rule.column as usize];
        let above = |split: &Split| {
            (split.node > 0).then(|| Split::from(&self.records[(split.node - 1) / 2]))
        };
        let mut pairs = Vec::new();
        for split in self.splits() {
            let own = variable(split);
            let others = std::iter::successors(above(&split), above).map(variable);
            pairs.extend(
                others.filter(|&other| other != own).map(|other| [own.min(other), own.max(other)]),
            );
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }
}
