//! A predictor's draws as a weighted sum of boxes, each a product of gates on single columns.
//!
//! A split adds its jump times the gates on the way to its left child. The same path recurs across
//! trees and draws, and is held once. A coefficient is a box with one gate, its column's value.

use rustc_hash::FxHashMap;

use crate::data::{Column, Grid, Rows, Rule, bin, level};
use crate::draws::{DistinctSubsets, Split};
use crate::kernels::{Page, Ramp};
use crate::memory;

/// The rows that a gate is applied to at once.
pub const TILE_ROWS: usize = 128;
/// A number for each of those.
pub type Tile = [f64; TILE_ROWS];

/// A loop over a tile. Unlike an iterator's, it is always inlined, and so compiled for its caller's
/// instruction level.
#[inline(always)]
pub fn each_row(mut visit: impl FnMut(usize)) {
    for row in 0..TILE_ROWS {
        visit(row);
    }
}

/// A box. Gate number `g` makes boxes `2g + 1` and `2g + 2` out of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    /// The box without gates, which is 1 at every row.
    pub const ROOT: Self = Self(0);
}

/// One column of the rows, in the form that some gates read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Test {
    /// The rule's code, on a source of bins.
    Cut(u32),
    /// Where the subset starts, on a source of levels.
    Subset(u32),
    /// The bits of a [`Ramp`], on a source of positions.
    Ramp([u32; 3]),
    /// The source itself.
    Value,
}

/// A function of one column.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gate(Source, Test);

impl Gate {
    /// The value of `source`.
    pub fn value(source: Source) -> Self {
        Self(source, Test::Value)
    }

    /// The share that `ramp` sends left at the positions in `source`.
    pub fn ramp(source: Source, Ramp { end, length, missing }: Ramp) -> Self {
        Self(source, Test::Ramp([end, length, missing].map(f32::to_bits)))
    }
}

/// What one box is multiplied by in one draw, in steps.
#[derive(Clone, Copy)]
pub struct Amount {
    /// The box.
    pub node: Node,
    /// The draw.
    pub draw: u32,
    /// The multiple.
    pub steps: f64,
}

/// The boxes of some terms, at some rows. Constants are left out.
pub struct Boxes<'a> {
    /// In the order in which they were added.
    pub amounts: Vec<Amount>,
    rows: Rows<'a>,
    grid: &'a Grid,
    /// The column behind each source, and its values with a tile of padding.
    sources: Vec<(usize, Vec<f32>)>,
    /// The bins or levels of each column of x that a rule has named.
    coded: Vec<Option<Source>>,
    gates: Vec<(Node, Gate)>,
    known: FxHashMap<(Node, Gate), u32>,
    subsets: DistinctSubsets,
    /// The boxes of the tree that is being added.
    tree: Vec<Node>,
}

impl<'a> Boxes<'a> {
    /// None yet.
    pub fn new(rows: Rows<'a>, grid: &'a Grid) -> Self {
        let (amounts, sources, gates, known, subsets, tree) = Default::default();
        let coded = memory::filled(None, grid.len());
        Self { amounts, rows, grid, sources, coded, gates, known, subsets, tree }
    }

    /// The number of columns in x. Those of z are numbered after them.
    pub fn first_z(&self) -> usize {
        self.rows.x.columns()
    }

    /// A new source: what `convert` makes of each value in `column`.
    pub fn source(&mut self, column: usize, convert: impl Fn(f64) -> f32) -> Source {
        let values = match column.checked_sub(self.first_z()) {
            Some(column) => self.rows.z.column(column),
            None => self.rows.x.column(column),
        };
        let padded = values.iter().map(|&value| convert(value)).chain([0.0; TILE_ROWS]);
        memory::extend(&mut self.sources, [(column, memory::collect(padded))]);
        Source(self.sources.len() as u32 - 1)
    }

    /// The gate of a hard `rule`, whose levels are in `subsets`.
    pub fn rule(&mut self, rule: Rule, subsets: &[Page]) -> Gate {
        let (grid, column) = (self.grid, rule.column as usize);
        let source = self.coded[column].unwrap_or_else(|| {
            self.source(column, |value| match &grid[column] {
                Column::Levels { count, .. } => level(value, *count) as f32,
                Column::Ordered { .. } if value.is_nan() => f32::NAN,
                Column::Ordered { cuts, .. } => bin(value, cuts) as f32,
            })
        });
        self.coded[column] = Some(source);
        match grid[column] {
            Column::Ordered { .. } => Gate(source, Test::Cut(rule.code)),
            Column::Levels { .. } => {
                Gate(source, Test::Subset(self.subsets.adopt(rule, grid, subsets).code))
            }
        }
    }

    /// The box `parent` times `gate`.
    pub fn times(&mut self, parent: Node, gate: Gate) -> Node {
        memory::require(self.known.try_reserve(1));
        let number = *self.known.entry((parent, gate)).or_insert_with(|| {
            memory::extend(&mut self.gates, [(parent, gate)]);
            self.gates.len() as u32 - 1
        });
        Node(2 * number + 1)
    }

    /// Adds `steps` times a box to one draw.
    pub fn add(&mut self, node: Node, draw: usize, steps: f64) {
        if node != Node::ROOT && steps != 0.0 {
            memory::extend(&mut self.amounts, [Amount { node, draw: draw as u32, steps }]);
        }
    }

    /// Adds the box `root` times a tree to one draw. `gate` is given each split with its number.
    pub fn add_tree(
        &mut self,
        (root, draw): (Node, usize),
        base: f64,
        splits: impl Iterator<Item = Split>,
        mut gate: impl FnMut(&mut Self, usize, Rule) -> Gate,
    ) {
        self.add(root, draw, base);
        self.tree.clear();
        self.tree.push(root);
        for (number, split) in splits.enumerate() {
            let gate = gate(self, number, split.rule);
            let left = self.times(self.tree[split.node], gate);
            self.tree.extend([left, Node(left.0 + 1)]);
            self.add(left, draw, split.jump);
        }
    }

    /// The gates of a box. Those with `false` count as one less the gate.
    pub fn path(&self, node: Node) -> impl Iterator<Item = (Gate, bool)> {
        let own = |node: Node| self.gates[(node.0 as usize - 1) / 2];
        let above = move |&node: &Node| Some(own(node).0).filter(|&above| above != Node::ROOT);
        std::iter::successors(Some(node), above).map(move |node| (own(node).1, node.0 % 2 == 1))
    }

    /// The column that `gate` reads.
    pub fn column(&self, gate: Gate) -> usize {
        self.sources[gate.0.0 as usize].0
    }

    /// The rule of a gate that is 0 or 1 at every row, and the subsets that it points into.
    pub fn hard_rule(&self, gate: Gate) -> Option<(Rule, &[Page])> {
        let (Test::Cut(code) | Test::Subset(code)) = gate.1 else { return None };
        Some((Rule { column: self.column(gate) as u32, code }, &self.subsets.pages))
    }

    /// Multiplies `tile` by one of a path's gates, at the rows from `start` on.
    #[inline(always)]
    pub fn multiply(
        &self,
        (Gate(source, test), left): (Gate, bool),
        start: usize,
        tile: &mut Tile,
    ) {
        let values: &[f32; TILE_ROWS] =
            self.sources[source.0 as usize].1[start..].first_chunk().expect("sources are padded");
        let keep = |share: &mut f64, goes: bool| *share = if goes == left { *share } else { 0.0 };
        match test {
            Test::Cut(code) => {
                let rule = Rule { column: 0, code };
                let (bins, missing) = (rule.bins_left() as f32, rule.missing_left());
                each_row(|row| {
                    keep(&mut tile[row], (values[row] < bins) | (missing & values[row].is_nan()))
                });
            }
            Test::Subset(first) => {
                let bytes = self.subsets.pages[first as usize..].as_flattened();
                let holds = |level: usize| (bytes[level / 8] >> (level % 8)) % 2 == 1;
                each_row(|row| keep(&mut tile[row], holds(values[row] as u32 as usize)));
            }
            Test::Ramp(bits) => {
                let [end, length, missing] = bits.map(f32::from_bits);
                let ramp = Ramp { end, length, missing };
                let (whole, sign) = if left { (0.0, 1.0) } else { (1.0, -1.0) };
                each_row(|row| tile[row] *= whole + sign * f64::from(ramp.share(values[row])));
            }
            Test::Value => each_row(|row| tile[row] *= f64::from(values[row])),
        }
    }
}
