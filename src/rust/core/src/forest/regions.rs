//! The distinct splits of a forest.
//!
//! The same path of rules recurs across trees and draws. Merged into one tree in which a node may
//! have many splits, each is evaluated once for whatever is linear in the draws.

use rustc_hash::FxHashMap;

use crate::data::Rule;
use crate::draws::DistinctSubsets;
use crate::draws::Draws;
use crate::kernels::{Mask, MaskPool, Page};
use crate::memory;

/// A split that is distinct in its rule or in the path above it.
pub(super) struct Region {
    /// The node that it divides. Region `r` makes nodes `2r + 1` and `2r + 2`.
    pub node: usize,
    pub rule: Rule,
    /// The next region that divides the same node.
    next: Option<u32>,
}

pub(super) struct Regions {
    pub list: Vec<Region>,
    pub subsets: Vec<Page>,
    /// The first region that divides each node.
    first: Vec<Option<u32>>,
}

impl Regions {
    /// Merges the splits of `forest`, and shows `visit` the region, draw and jump of each.
    pub fn new(forest: &Draws<'_>, mut visit: impl FnMut(usize, usize, f64)) -> Self {
        let (mut list, mut first) = (Vec::new(), vec![None]);
        let mut subsets = DistinctSubsets::default();
        let mut known: FxHashMap<(u32, Rule), u32> = FxHashMap::default();
        let mut merged_node = Vec::new();
        for (number, draw) in forest.draws.iter().enumerate() {
            memory::reserve(&mut list, draw.splits.len());
            memory::reserve(&mut first, 2 * draw.splits.len());
            memory::require(known.try_reserve(draw.splits.len()));
            merged_node.clear();
            merged_node.push(0);
            for split in draw.joined_splits() {
                let node = merged_node[split.node];
                let rule = subsets.adopt(split.rule, &forest.grid, draw.subsets);
                let region = *known.entry((node, rule)).or_insert_with(|| {
                    let region = list.len() as u32;
                    list.push(Region {
                        node: node as usize,
                        rule,
                        next: first[node as usize].replace(region),
                    });
                    first.extend([None, None]);
                    region
                });
                merged_node.extend([2 * region + 1, 2 * region + 2]);
                visit(region as usize, number, split.jump);
            }
        }
        Self { list, subsets: subsets.pages, first }
    }

    /// The regions that divide `node`.
    pub fn at(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.first[node], |&region| self.list[region as usize].next)
            .map(|r| r as usize)
    }

    /// The rules that lead to the left side of `region`, from the bottom up, each with whether the
    /// path goes left there.
    pub fn path(&self, region: usize) -> impl Iterator<Item = (Rule, bool)> {
        let above = |&node: &usize| Some(self.list[(node - 1) / 2].node).filter(|&node| node > 0);
        std::iter::successors(Some(2 * region + 1), above)
            .map(|node| (self.list[(node - 1) / 2].rule, node % 2 == 1))
    }

    /// A depth-first walk that starts at `regions`, which all divide the rows of `mask`.
    pub fn walk(&self, regions: impl Iterator<Item = usize>, mask: Mask) -> Walk<'_> {
        Walk { regions: self, steps: regions.map(|region| Step::Visit(region, mask)).collect() }
    }
}

enum Step {
    Visit(usize, Mask),
    Retire(Mask),
}

/// Visits regions while holding only the masks of one path.
pub(super) struct Walk<'a> {
    regions: &'a Regions,
    steps: Vec<Step>,
}

impl Walk<'_> {
    /// The next region, and the rows that it divides.
    pub fn next(&mut self, pool: &mut MaskPool) -> Option<(usize, Mask)> {
        loop {
            match self.steps.pop()? {
                Step::Visit(region, mask) => return Some((region, mask)),
                Step::Retire(left) => pool.retire_pair(left),
            }
        }
    }

    /// Goes on below `region`, whose two sides hold the rows of `sides`, and then retires `pair`.
    pub fn descend(&mut self, region: usize, sides: [Mask; 2], pair: Option<Mask>) {
        self.steps.extend(pair.map(Step::Retire));
        for (node, mask) in (2 * region + 1..).zip(sides) {
            self.steps.extend(self.regions.at(node).map(|below| Step::Visit(below, mask)));
        }
    }
}
