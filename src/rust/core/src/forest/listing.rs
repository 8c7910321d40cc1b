//! Counts and lists what the stored trees contain.

use super::{Forest, Split};
use crate::data::Rule;

/// One node of a stored tree.
#[derive(Clone, Copy, Debug)]
pub struct ListedNode {
    /// The node above, if any. Odd nodes are left children.
    pub parent: Option<usize>,
    /// The number of splits above.
    pub depth: usize,
    /// The rule, at a split.
    pub rule: Option<Rule>,
    /// At a leaf, its value on the link scale, with an equal share of the prior mean.
    pub value: f64,
}

/// The trees of one draw in which two variables split along one path.
#[derive(Clone, Copy, Debug)]
pub struct PairCount {
    /// The variables, the lower number first.
    pub variables: [u32; 2],
    /// The draw.
    pub draw: usize,
    /// The number of trees.
    pub trees: usize,
}

impl Forest<'_> {
    /// Fills `counts`, a draws by columns matrix, with the numbers of splits.
    pub fn count_splits(&self, counts: &mut [i32]) {
        counts.fill(0);
        for (number, draw) in self.draws.iter().enumerate() {
            for split in draw.splits.iter().map(Split::from) {
                counts[split.rule.column as usize * self.draws.len() + number] += 1;
            }
        }
    }

    /// How often two different variables split along one path, sorted by pair and then by draw.
    /// `variable_of` gives each column's variable.
    pub fn count_pairs(&self, variable_of: &[u32]) -> Vec<PairCount> {
        let mut meetings = Vec::new();
        let mut pairs = Vec::new();
        for (number, draw) in self.draws.iter().enumerate() {
            for tree in draw.trees() {
                let variable = |split: Split| variable_of[split.rule.column as usize];
                let above = |split: &Split| {
                    (split.node > 0).then(|| Split::from(&tree.records[(split.node - 1) / 2]))
                };
                for split in tree.splits() {
                    let others = std::iter::successors(above(&split), above).map(variable);
                    let own = variable(split);
                    pairs.extend(
                        others
                            .filter(|&other| other != own)
                            .map(|other| [own.min(other), own.max(other)]),
                    );
                }
                pairs.sort_unstable();
                pairs.dedup();
                meetings.extend(pairs.drain(..).map(|pair| (pair, number)));
            }
        }
        meetings.sort_unstable();
        let count = |same: &[_]| {
            let (variables, draw) = same[0];
            PairCount { variables, draw, trees: same.len() }
        };
        meetings.chunk_by(|a, b| a == b).map(count).collect()
    }

    /// The nodes of each tree in one draw, parents first.
    pub fn list_nodes(&self, draw: usize) -> Vec<Vec<ListedNode>> {
        let (scale, count) = (self.frame.scale, self.frame.tree_count as f64);
        let list = |tree: super::StoredTree<'_>| {
            let value = scale.center / count + scale.step * tree.base;
            let mut nodes = vec![ListedNode { parent: None, depth: 0, rule: None, value }];
            for split in tree.splits() {
                let parent = nodes[split.node];
                let right =
                    ListedNode { parent: Some(split.node), depth: parent.depth + 1, ..parent };
                nodes[split.node].rule = Some(split.rule);
                nodes.extend([
                    ListedNode { value: parent.value + scale.step * split.jump, ..right },
                    right,
                ]);
            }
            nodes
        };
        self.draws[draw].trees().map(list).collect()
    }
}
