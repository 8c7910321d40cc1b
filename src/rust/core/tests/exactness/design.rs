//! Tiny data sets, and a notation for trees on them that owes nothing to the core's.
//!
//! A predictor takes the codes 1, 2, ..., with 0 for a missing value. Sets of codes and sets of rows
//! are bit masks. A forest is its nodes in preorder, tree after tree.

use rustbart_core::data::{Column, Grid, Rule};
use rustbart_core::draws::{Draw, Draws, Recorder, StoredTree};
use rustbart_core::kernels::{Kernels, Page};
use rustbart_core::model::Data;
use rustbart_core::record;
use rustbart_core::tree::Tree;
use rustbart_core::value::Value;
use rustbart_core::workers::Monitor;

/// A kind of column, with its highest code.
#[derive(Clone, Copy)]
pub enum Axis {
    /// With a cut between each code and the next.
    Ordered(u32),
    Levels(u32),
}

/// A split: the codes of one column that go left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub column: usize,
    pub left: u32,
}

/// `None` is a leaf.
pub type Node = Option<Question>;

/// A node in its place: 1 for a root, and `2p` and `2p + 1` below `p`.
pub struct Placed {
    pub place: u64,
    pub rows: u64,
    pub node: Node,
}

#[derive(Clone)]
pub struct Design {
    pub columns: Vec<(Axis, Vec<u32>)>,
    pub grid: Grid,
    /// The rows, as the core reads them.
    pub rows: Value<'static>,
    /// Whether the prior allows a leaf with no rows.
    pub empty_leaves: bool,
}

/// The members of a set of rows.
pub fn members(rows: u64) -> impl Iterator<Item = usize> {
    (0..64 - rows.leading_zeros() as usize).filter(move |row| rows >> row & 1 == 1)
}

fn value_of(code: u32) -> f64 {
    if code == 0 { f64::NAN } else { code.into() }
}

impl Design {
    pub fn new(columns: &[(Axis, &[u32])]) -> Self {
        let describe = |&(axis, codes): &(Axis, &[u32])| match axis {
            Axis::Ordered(top) => Column::Ordered {
                cuts: (1..top).map(|code| f64::from(code) + 0.5).collect(),
                missing: codes.contains(&0),
            },
            Axis::Levels(top) => Column::Levels { count: top as usize, varies: true },
        };
        let grid = Grid::new(columns.iter().map(describe).collect()).unwrap();
        let x: Vec<f64> =
            columns.iter().flat_map(|column| column.1).map(|&c| value_of(c)).collect();
        let x = Value::Matrix(x.into(), [columns[0].1.len(), columns.len()]);
        let rows = record!(x = x, grid = grid.write());
        let columns = columns.iter().map(|&(axis, codes)| (axis, codes.to_vec())).collect();
        Self { columns, grid, rows, empty_leaves: false }
    }

    pub fn with_empty_leaves(&self) -> Self {
        Self { empty_leaves: true, ..self.clone() }
    }

    pub fn rows(&self) -> usize {
        self.columns[0].1.len()
    }

    pub fn all_rows(&self) -> u64 {
        (1 << self.rows()) - 1
    }

    /// The left and right parts of `rows`.
    pub fn divide(&self, rows: u64, question: Question) -> [u64; 2] {
        let codes = &self.columns[question.column].1;
        let left: u64 =
            members(rows).map(|row| u64::from(question.left >> codes[row] & 1) << row).sum();
        [left, rows - left]
    }

    pub fn place(&self, forest: &[Node]) -> Vec<Placed> {
        let mut waiting = Vec::new();
        let place = |&node: &Node| {
            let (place, rows) = waiting.pop().unwrap_or((1, self.all_rows()));
            if let Some(question) = node {
                let [left, right] = self.divide(rows, question);
                waiting.extend([(2 * place + 1, right), (2 * place, left)]);
            }
            Placed { place, rows, node }
        };
        forest.iter().map(place).collect()
    }

    /// The rows of each leaf.
    pub fn leaves(&self, forest: &[Node]) -> Vec<u64> {
        self.place(forest).iter().filter(|at| at.node.is_none()).map(|at| at.rows).collect()
    }

    pub fn data(&self) -> Data<'_> {
        Data::read(&self.rows, Kernels::best(), &Monitor::default()).unwrap()
    }

    /// The one draw in a term's `records`.
    pub fn open<'a>(&self, records: &'a Value<'a>) -> Draw<'a> {
        Draws::read(&self.grid, std::iter::once(records)).unwrap().draws[0]
    }

    /// The nodes of a draw in preorder, and the values of its leaves in steps.
    pub fn read(&self, draw: Draw<'_>) -> (Vec<Node>, Vec<f64>) {
        let mut found = Default::default();
        for tree in draw.trees() {
            self.read_below(tree, (0, tree.base), draw.subsets, &mut found);
        }
        found
    }

    fn read_below(
        &self,
        tree: StoredTree<'_>,
        (node, value): (usize, f64),
        subsets: &[Page],
        found: &mut (Vec<Node>, Vec<f64>),
    ) {
        let Some((number, split)) = tree.splits().enumerate().find(|(_, split)| split.node == node)
        else {
            found.0.push(None);
            return found.1.push(value);
        };
        let column = split.rule.column as usize;
        let (Axis::Ordered(top) | Axis::Levels(top)) = self.columns[column].0;
        let goes_left =
            |code| u32::from(split.rule.sends_left(value_of(code), &self.grid, subsets));
        let left = (0..=top).map(|code| goes_left(code) << code).sum();
        found.0.push(Some(Question { column, left }));
        self.read_below(tree, (2 * number + 1, value + split.jump), subsets, found);
        self.read_below(tree, (2 * number + 2, value), subsets, found);
    }

    /// A recorder that holds `forest` as one draw, given its leaf values in whole steps.
    pub fn store(&self, forest: &[Node], mut values: impl Iterator<Item = f64>) -> Recorder {
        let (mut nodes, mut trees, mut subsets) = (forest.iter(), Vec::new(), Vec::new());
        while nodes.len() > 0 {
            let mut tree = Tree::new(0.0);
            self.build(&mut tree, 0, &mut nodes, &mut values, &mut subsets);
            trees.push(tree);
        }
        let mut recorder = Recorder::new(&self.grid, 1);
        recorder.add_trees(&trees, |&value| value, &subsets);
        recorder
    }

    /// Grows the subtree at `at`, with `values` at its leaves.
    fn build(
        &self,
        tree: &mut Tree<f64>,
        at: usize,
        nodes: &mut std::slice::Iter<'_, Node>,
        values: &mut impl Iterator<Item = f64>,
        subsets: &mut Vec<Page>,
    ) {
        let Some(Question { column, left }) = *nodes.next().unwrap() else {
            return tree[at].data = values.next().unwrap();
        };
        let rule = match self.columns[column].0 {
            Axis::Ordered(_) => {
                Rule::ordered(column as u32, (left / 2).count_ones(), left % 2 == 1)
            }
            Axis::Levels(_) => {
                let mut page = [0; 64];
                page[..4].copy_from_slice(&left.to_le_bytes());
                subsets.push(page);
                Rule { column: column as u32, code: subsets.len() as u32 - 1 }
            }
        };
        tree.grow(at, rule, [0.0; 2]);
        for child in tree[at].children() {
            self.build(tree, child, nodes, values, subsets);
        }
    }
}
