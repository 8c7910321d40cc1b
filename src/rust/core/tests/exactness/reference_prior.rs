//! The prior that `model/tree_prior.rs` describes, written again: as a list of all trees, and as
//! direct draws.
//!
//! The core tracks a range of cuts. Here a node holds the set of codes that can reach it.

use rand::RngExt;
use rustbart_core::Rng;

use crate::design::{Axis, Design, Node, Question};

const MISSINGNESS_SHARE: f64 = 0.2;
/// The set that holds only the missing value.
const MISSING: u32 = 1;

pub struct ReferencePrior<'a> {
    pub design: &'a Design,
    pub base: f64,
    pub power: f64,
    /// The weight of each column.
    pub weights: Vec<f64>,
}

#[derive(Clone)]
struct Region {
    depth: u32,
    rows: u64,
    /// For each column, the codes that the ancestors let through.
    codes: Vec<u32>,
}

fn codes_up_to(top: u32) -> u32 {
    (2 << top) - 2
}

impl ReferencePrior<'_> {
    fn root(&self) -> Region {
        let codes = self.design.columns.iter().map(|(axis, codes)| {
            let (Axis::Ordered(top) | Axis::Levels(top)) = *axis;
            codes_up_to(top) | u32::from(codes.contains(&0))
        });
        Region { depth: 0, rows: self.design.all_rows(), codes: codes.collect() }
    }

    /// The two sides of a split, unless one has no rows.
    fn children(&self, region: &Region, question: Question) -> Option<[Region; 2]> {
        let [left, right] = self.design.divide(region.rows, question);
        (self.design.empty_leaves || (left != 0 && right != 0)).then(|| {
            [(left, question.left), (right, !question.left)].map(|(rows, kept)| {
                let mut codes = region.codes.clone();
                codes[question.column] &= kept;
                Region { depth: region.depth + 1, rows, codes }
            })
        })
    }

    /// Each set of codes that may go left, with its probability given the column.
    fn rules(&self, column: usize, reach: u32) -> Vec<(u32, f64)> {
        let (axis, codes) = &self.design.columns[column];
        let top = match *axis {
            Axis::Ordered(top) => top,
            Axis::Levels(top) => {
                return (0..2 << top).map(|left| (left, 0.5f64.powi(top as i32 + 1))).collect();
            }
        };
        let observed = reach & !MISSING;
        let undecided = |left: &u32| observed & left != 0 && observed & !left != 0;
        let mut cuts: Vec<u32> = (1..top).map(codes_up_to).filter(undecided).collect();
        if codes.contains(&0) {
            cuts = cuts.iter().flat_map(|left| [*left, left | MISSING]).collect();
        }
        let missingness = match (reach & MISSING != 0 && observed != 0, cuts.is_empty()) {
            (false, _) => 0.0,
            (true, false) => MISSINGNESS_SHARE,
            (true, true) => 1.0,
        };
        let rules = cuts.iter().map(|&left| (left, (1.0 - missingness) / cuts.len() as f64));
        rules.chain((missingness > 0.0).then_some((MISSING, missingness))).collect()
    }

    /// All that a node can be, with probabilities that sum to 1.
    fn outcomes(&self, region: &Region) -> Vec<(Node, f64)> {
        let open: Vec<_> = (0..self.weights.len())
            .map(|column| (column, self.rules(column, region.codes[column])))
            .filter(|(_, rules)| !rules.is_empty())
            .collect();
        if open.is_empty() {
            return vec![(None, 1.0)];
        }
        let splits = self.base / f64::from(1 + region.depth).powf(self.power);
        let total: f64 = open.iter().map(|&(column, _)| self.weights[column]).sum();
        let mut outcomes = vec![(None, 1.0 - splits)];
        for (column, rules) in open {
            let chosen = splits * (self.weights[column] / total);
            outcomes.extend(
                rules.iter().map(|&(left, p)| (Some(Question { column, left }), chosen * p)),
            );
        }
        outcomes
    }

    /// Every forest of `trees` trees with no empty leaf, and its probability before that condition.
    pub fn list(&self, trees: usize) -> Vec<(Vec<Node>, f64)> {
        let single = self.list_below(&self.root());
        (1..trees).fold(single.clone(), |forests, _| join(&forests, &single))
    }

    fn list_below(&self, region: &Region) -> Vec<(Vec<Node>, f64)> {
        let subtrees = |(node, probability): (Node, f64)| {
            let top = vec![(vec![node], probability)];
            let Some(question) = node else { return top };
            self.children(region, question).map_or_else(Vec::new, |children| {
                children.iter().fold(top, |tops, child| join(&tops, &self.list_below(child)))
            })
        };
        self.outcomes(region).into_iter().flat_map(subtrees).collect()
    }

    /// One try at a forest of `trees` trees; `None` if a leaf came out empty.
    pub fn draw(&self, trees: usize, rng: &mut Rng) -> Option<Vec<Node>> {
        let (mut forest, mut waiting) = (Vec::new(), vec![self.root(); trees]);
        while let Some(region) = waiting.pop() {
            let mut rest: f64 = rng.random();
            let (node, _) = self.outcomes(&region).into_iter().find(|(_, probability)| {
                rest -= probability;
                rest < 0.0
            })?;
            forest.push(node);
            if let Some(question) = node {
                waiting.extend(self.children(&region, question)?.into_iter().rev());
            }
        }
        Some(forest)
    }
}

/// Each of `firsts` followed by each of `seconds`.
fn join(firsts: &[(Vec<Node>, f64)], seconds: &[(Vec<Node>, f64)]) -> Vec<(Vec<Node>, f64)> {
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
    pairs.map(|((a, p), (b, q))| ([&a[..], b].concat(), p * q)).collect()
}
