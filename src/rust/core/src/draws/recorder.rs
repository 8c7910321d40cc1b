//! Writes one term's draws into flat arrays.

use rustc_hash::FxHashMap;

use super::{Split, SplitRecord, TreeRecord};
use crate::data::{Grid, Rule};
use crate::kernels::Page;
use crate::tree::{Node, Tree};
use crate::value::Value;
use crate::working::step_bits;
use crate::{Error, Result, memory, record};

/// Holds each distinct subset of levels once.
#[derive(Default)]
pub(crate) struct DistinctSubsets {
    pub pages: Vec<Page>,
    codes: FxHashMap<Vec<Page>, u32>,
}

impl DistinctSubsets {
    /// `rule`, pointing here instead of into `subsets`.
    #[inline]
    pub fn adopt(&mut self, rule: Rule, grid: &Grid, subsets: &[Page]) -> Rule {
        if subsets.is_empty() {
            rule
        } else {
            Rule { code: self.code(rule, rule.subset(grid, subsets)), ..rule }
        }
    }

    fn code(&mut self, rule: Rule, subset: &[Page]) -> u32 {
        if subset.is_empty() {
            return rule.code;
        }
        self.codes.get(subset).copied().unwrap_or_else(|| {
            let code = self.pages.len() as u32;
            memory::extend(&mut self.pages, subset.iter().copied());
            memory::require(self.codes.try_reserve(1));
            self.codes.insert(subset.to_vec(), code);
            code
        })
    }
}

/// Gathers the draws of one term in one run of one chain.
pub struct Recorder {
    grid: Grid,
    draws: usize,
    trees: Vec<TreeRecord>,
    splits: Vec<SplitRecord>,
    subsets: DistinctSubsets,
    /// The bits of single-precision numbers, which no way of saving them can round.
    numbers: Vec<i32>,
    /// Whether a jump was too large to store.
    overflows: bool,
}

impl Recorder {
    /// A recorder that will be given `draws` draws.
    pub fn new(grid: &Grid, draws: usize) -> Self {
        let (trees, splits, subsets, numbers) = Default::default();
        Self { grid: grid.clone(), draws, trees, splits, subsets, numbers, overflows: false }
    }

    /// Adds the trees of a draw. `value` reads a leaf, in whole steps.
    #[inline]
    pub fn add_trees<T: Copy>(
        &mut self,
        trees: &[Tree<T>],
        value: impl Fn(&T) -> f64,
        subsets: &[Page],
    ) {
        if self.trees.is_empty() {
            self.trees = memory::with_capacity(self.draws * trees.len());
            self.splits = memory::with_capacity(2 * self.draws * trees.len());
        }
        // As bits, sizes keep their order, and NaN is the largest.
        let (first, mut largest) = (self.splits.len(), 0);
        let mut whole = |steps: f64| {
            largest = largest.max(steps.abs().to_bits());
            step_bits(steps)
        };
        for tree in trees {
            let nodes = &tree[..];
            let base = |node: &Node<T>| value(&nodes[node.rightmost()].data);
            self.trees.push([tree.split_count() as i32, whole(base(&nodes[0]))]);
            if self.splits.capacity() - self.splits.len() < tree.split_count() {
                memory::reserve(&mut self.splits, tree.split_count());
            }
            for [left, _] in nodes[1..].as_chunks().0 {
                let parent = &nodes[left.parent()];
                let (Rule { column, code }, jump) = (parent.rule, base(left) - base(parent));
                self.splits.push([left.parent() as i32, column as i32, code as i32, whole(jump)]);
            }
        }
        self.overflows |= largest > f64::from(i32::MAX).to_bits();
        if !subsets.is_empty() {
            for record in &mut self.splits[first..] {
                let rule = Split::from(&*record).rule;
                record[2] = self.subsets.adopt(rule, &self.grid, subsets).code as i32;
            }
        }
    }

    /// Adds the numbers of a draw.
    pub fn add_numbers(&mut self, numbers: impl ExactSizeIterator<Item = f32>) {
        if self.numbers.is_empty() {
            self.numbers = memory::with_capacity(self.draws * numbers.len());
        }
        self.numbers.extend(numbers.map(|number| number.to_bits() as i32));
    }

    /// The draws so far.
    pub fn finish(self) -> Result<Value<'static>> {
        Error::require(!self.overflows, "leaf values stay near the scale of y")?;
        Ok(record!(
            draws = self.draws,
            trees = self.trees.into_flattened(),
            splits = self.splits.into_flattened(),
            subsets = self.subsets.pages.into_flattened(),
            numbers = self.numbers
        ))
    }
}
