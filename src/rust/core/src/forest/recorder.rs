//! Writes a chain's trees into flat arrays.

use rustc_hash::FxHashMap;

use super::{Draw, SplitRecord, TreeRecord};
use crate::data::{Grid, Rule};
use crate::kernels::Page;
use crate::tree::Tree;
use crate::{Error, Result};

/// The draws of one run of one chain.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    trees: Vec<TreeRecord>,
    splits: Vec<SplitRecord>,
    subsets: Vec<Page>,
}

impl Segment {
    /// The records of all its draws.
    pub fn records(&self) -> Draw<'_> {
        Draw { trees: &self.trees, splits: &self.splits, subsets: &self.subsets }
    }
}

/// Holds each distinct subset of levels once.
#[derive(Default)]
pub(super) struct DistinctSubsets {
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
            self.pages.extend_from_slice(subset);
            self.codes.insert(subset.to_vec(), code);
            code
        })
    }
}

/// Builds a [`Segment`], tree by tree.
pub struct Recorder<'a> {
    grid: &'a Grid,
    trees: Vec<TreeRecord>,
    splits: Vec<SplitRecord>,
    subsets: DistinctSubsets,
    largest_jump: f64,
}

impl<'a> Recorder<'a> {
    /// A recorder that expects `trees` trees in all.
    pub fn new(grid: &'a Grid, trees: usize) -> Self {
        let (trees, splits) = (Vec::with_capacity(trees), Vec::with_capacity(2 * trees));
        Self { grid, trees, splits, subsets: DistinctSubsets::default(), largest_jump: 0.0 }
    }

    /// Adds `tree`. `jump` reads the base off the root's cell, and a split's jump off its left cell.
    #[inline]
    pub fn add_tree<T: Copy>(
        &mut self,
        tree: &Tree<T>,
        jump: impl Fn(&T) -> f64,
        subsets: &[Page],
    ) {
        let mut whole = |node: usize| {
            let jump = jump(&tree[node].cell);
            self.largest_jump =
                if jump.abs() > self.largest_jump { jump.abs() } else { self.largest_jump };
            jump as i32
        };
        self.trees.push([tree.split_count() as i32, whole(0)]);
        for left in tree.lefts() {
            let node = tree[left].parent();
            let rule = self.subsets.adopt(tree[node].rule, self.grid, subsets);
            self.splits.push([node as i32, rule.column as i32, rule.code as i32, whole(left)]);
        }
    }

    /// The trees so far.
    pub fn finish(self) -> Result<Segment> {
        Error::require(
            self.largest_jump < i32::MAX.into(),
            "leaf values stay near the scale of y",
        )?;
        Ok(Segment { trees: self.trees, splits: self.splits, subsets: self.subsets.pages })
    }
}
