//! The shape of one tree, and what its rules leave open below them. No probability lives here.

mod open_rules;

use std::hint::select_unpredictable;

pub use open_rules::OpenRules;

use crate::data::Rule;

/// One node, with whatever its owner keeps there.
#[derive(Clone, Copy, Debug)]
pub struct Node<T> {
    parent: u32,
    /// The left child, with the right one after it; 0 for a leaf.
    left: u32,
    depth: u32,
    rightmost: u32,
    /// Node `i` holds entry `i` of the tree's lists of leaves and of twigs, which saves two allocations.
    listed: [u32; 2],
    /// Which rows go left. Meaningless at a leaf.
    pub rule: Rule,
    /// The owner's data.
    pub data: T,
}

impl<T> Node<T> {
    #[inline]
    fn leaf(parent: u32, depth: u32, data: T) -> Self {
        Self { parent, left: 0, depth, rightmost: 0, listed: [0; 2], rule: Rule::default(), data }
    }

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

    /// The children of a split.
    #[inline]
    pub fn children(&self) -> [usize; 2] {
        [self.left(), self.left() + 1]
    }

    /// The number of splits above.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    /// The leaf that is reached by always going right.
    #[inline]
    pub fn rightmost(&self) -> usize {
        self.rightmost as usize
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
    twig_count: usize,
}

impl<T: Copy> Tree<T> {
    /// A single leaf.
    pub fn new(data: T) -> Self {
        Self { nodes: vec![Node::leaf(0, 0, data)], twig_count: 0 }
    }

    /// Becomes a copy of `other`, with data made from its data, in the memory that it has.
    pub fn copy_from<U>(&mut self, other: &Tree<U>, data: impl Fn(&U) -> T) {
        self.nodes.clear();
        self.nodes.extend(other.nodes.iter().map(|node| {
            let &Node { parent, left, depth, rightmost, listed, rule, .. } = node;
            Node { parent, left, depth, rightmost, listed, rule, data: data(&node.data) }
        }));
        self.twig_count = other.twig_count;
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

    /// The number of leaves.
    #[inline]
    pub fn leaf_count(&self) -> usize {
        self.split_count() + 1
    }

    /// One of the leaves, counting from 0.
    #[inline]
    pub fn leaf(&self, number: usize) -> usize {
        self.nodes[number].listed[0] as usize
    }

    /// The data at one of the leaves.
    #[inline]
    pub fn leaf_data(&mut self, number: usize) -> &mut T {
        let leaf = self.leaf(number);
        &mut self.nodes[leaf].data
    }

    /// Visits the data of each leaf from this number on, with its number and its place.
    #[inline(always)]
    pub fn each_leaf_from(&mut self, first: usize, mut visit: impl FnMut(usize, usize, &mut T)) {
        let nodes = &mut self.nodes[..];
        for number in first..nodes.len().div_ceil(2) {
            let place = nodes[number].listed[0] as usize;
            visit(number, place, &mut nodes[place].data);
        }
    }

    /// The leaves.
    #[inline]
    pub fn leaves(&self) -> impl ExactSizeIterator<Item = usize> {
        self.nodes[..self.leaf_count()].iter().map(|node| node.listed[0] as usize)
    }

    /// The number of twigs: splits whose children are both leaves.
    #[inline]
    pub fn twig_count(&self) -> usize {
        self.twig_count
    }

    /// One of the twigs, counting from 0.
    #[inline]
    pub fn twig(&self, number: usize) -> usize {
        self.nodes[number].listed[1] as usize
    }

    /// Whether the children of the split `node` are both leaves.
    #[inline]
    pub fn is_twig(&self, node: usize) -> bool {
        let left = self.nodes[node].left();
        self.nodes[left].is_leaf() & self.nodes[left + 1].is_leaf()
    }

    /// Whether `node` has a sibling that is a leaf.
    #[inline(always)]
    pub fn is_beside_leaf(&self, node: usize) -> bool {
        let sibling = (node + 2 * (node % 2)).saturating_sub(1);
        (node > 0) & self.nodes[sibling].is_leaf()
    }

    /// The splits above `node`, from its parent up to the root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        let above = |&node: &usize| (node > 0).then(|| self.nodes[node].parent());
        std::iter::successors(above(&node), above)
    }

    /// The leaves at and below `top`.
    pub fn leaves_below(&self, top: usize) -> impl Iterator<Item = usize> {
        self.leaves()
            .filter(move |&leaf| leaf == top || self.ancestors(leaf).any(|node| node == top))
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
        self.nodes.extend(children.map(|data| Node::leaf(parent, depth, data)));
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

    /// Every node is written to the end of both lists, which then grow if it belongs there. Branches
    /// would be mispredicted.
    fn list_leaves_and_twigs(&mut self) {
        let (nodes, mut leaves, mut twigs) = (&mut self.nodes[..], 0, 0);
        for node in (0..nodes.len()).rev() {
            let (left, is_leaf) = (nodes[node].left(), nodes[node].is_leaf());
            let right = left + usize::from(!is_leaf);
            nodes[node].rightmost =
                select_unpredictable(is_leaf, node as u32, nodes[right].rightmost);
            (nodes[leaves].listed[0], nodes[twigs].listed[1]) = (node as u32, node as u32);
            leaves += usize::from(is_leaf);
            twigs += usize::from(!is_leaf & nodes[left].is_leaf() & nodes[right].is_leaf());
        }
        self.twig_count = twigs;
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
