//! The shape of one tree, and what its rules leave open below them. No probability lives here.

mod open_rules;

pub use open_rules::OpenRules;

use crate::data::Rule;

/// One node, with whatever its owner keeps there.
#[derive(Clone, Copy, Debug)]
pub struct Node<T> {
    parent: u32,
    /// The left child, with the right one after it; 0 for a leaf.
    left: u32,
    depth: u32,
    /// Which rows go left. Meaningless at a leaf.
    pub rule: Rule,
    /// The owner's data.
    pub data: T,
}

impl<T> Node<T> {
    /// The node above; 0 for the root itself.
    #[inline]
    pub fn parent(&self) -> usize {
        self.parent as usize
    }

    /// The left child of a split. The right child is the next node.
    #[inline]
    pub fn left(&self) -> usize {
        self.left as usize
    }

    /// The number of splits above.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    /// Whether the node has no children.
    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.left == 0
    }
}

/// A binary tree in one array. The root is node 0, split `s` made nodes `2s + 1` and `2s + 2`, and
/// parents come before their children, so a plain loop visits it from the top or from the bottom.
#[derive(Clone, Debug)]
pub struct Tree<T> {
    nodes: Vec<Node<T>>,
    leaves: Vec<u32>,
    twigs: Vec<u32>,
}

impl<T: Copy> Tree<T> {
    /// A single leaf.
    pub fn new(data: T) -> Self {
        let root = Node { parent: 0, left: 0, depth: 0, rule: Rule::default(), data };
        Self { nodes: vec![root], leaves: vec![0], twigs: Vec::new() }
    }

    /// Becomes a copy of `other`, with data made from its data, in the memory that it has.
    pub fn copy_from<U>(&mut self, other: &Tree<U>, data: impl Fn(&U) -> T) {
        self.nodes.clear();
        self.nodes.extend(other.nodes.iter().map(|node| {
            let &Node { parent, left, depth, rule, .. } = node;
            Node { parent, left, depth, rule, data: data(&node.data) }
        }));
        self.leaves.clone_from(&other.leaves);
        self.twigs.clone_from(&other.twigs);
    }

    /// The number of splits.
    #[inline]
    pub fn split_count(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The left child of each split, from the top down.
    #[inline]
    pub fn lefts(&self) -> impl DoubleEndedIterator<Item = usize> + use<T> {
        (0..self.split_count()).map(|split| 2 * split + 1)
    }

    /// The leaves.
    #[inline]
    pub fn leaves(&self) -> &[u32] {
        &self.leaves
    }

    /// The splits whose children are both leaves.
    #[inline]
    pub fn twigs(&self) -> &[u32] {
        &self.twigs
    }

    /// Whether the children of the split `node` are both leaves.
    #[inline]
    pub fn is_twig(&self, node: usize) -> bool {
        let left = self.nodes[node].left();
        self.nodes[left].is_leaf() & self.nodes[left + 1].is_leaf()
    }

    /// The splits above `node`, from its parent up to the root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        let above = |&node: &usize| (node > 0).then(|| self.nodes[node].parent());
        std::iter::successors(above(&node), above)
    }

    /// The leaves at and below `top`.
    pub fn leaves_below(&self, top: usize) -> impl Iterator<Item = usize> {
        let leaves = self.leaves.iter().map(|&leaf| leaf as usize);
        leaves.filter(move |&leaf| leaf == top || self.ancestors(leaf).any(|node| node == top))
    }

    /// Lists the splits at and below the split `top`, parents first.
    #[inline]
    pub fn splits_from(&self, top: usize, splits: &mut Vec<usize>) {
        splits.clear();
        splits.push(top);
        let mut next = 0;
        while let Some(&split) = splits.get(next) {
            let left = self.nodes[split].left();
            for child in [left, left + 1] {
                if !self.nodes[child].is_leaf() {
                    splits.push(child);
                }
            }
            next += 1;
        }
    }

    /// Splits `leaf` by `rule`.
    pub fn grow(&mut self, leaf: usize, rule: Rule, children: [T; 2]) {
        let (parent, depth) = (leaf as u32, self.nodes[leaf].depth + 1);
        self.nodes[leaf].left = self.nodes.len() as u32;
        self.nodes[leaf].rule = rule;
        self.nodes.extend(children.map(|data| Node {
            parent,
            left: 0,
            depth,
            rule: Rule::default(),
            data,
        }));
        self.list_leaves_and_twigs();
    }

    /// Makes a leaf of `twig`.
    pub fn prune(&mut self, twig: usize) {
        let left = std::mem::take(&mut self.nodes[twig].left);
        self.nodes.drain(left as usize..left as usize + 2);
        for node in &mut self.nodes {
            node.parent -= 2 * u32::from(node.parent > left);
            node.left -= 2 * u32::from(node.left > left);
        }
        self.list_leaves_and_twigs();
    }

    fn list_leaves_and_twigs(&mut self) {
        self.leaves.clear();
        self.twigs.clear();
        for node in 0..self.nodes.len() {
            if self.nodes[node].is_leaf() {
                self.leaves.push(node as u32);
            } else if self.is_twig(node) {
                self.twigs.push(node as u32);
            }
        }
    }
}

impl<T> std::ops::Deref for Tree<T> {
    type Target = [Node<T>];

    #[inline]
    fn deref(&self) -> &[Node<T>] {
        &self.nodes
    }
}

impl<T> std::ops::DerefMut for Tree<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Node<T>] {
        &mut self.nodes
    }
}
