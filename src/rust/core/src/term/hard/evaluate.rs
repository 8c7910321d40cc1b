//! The kept draws of hard trees at new rows.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Result;
use crate::boxes::{Boxes, Node};
use crate::data::Matrix;
use crate::draws::Draws;
use crate::forest::{Focus, Roots};
use crate::kernels::{Kernels, Line};
use crate::term::{Evaluate, NewRows};
use crate::value::Value;
use crate::workers::Monitor;

/// From this many rows, means repay the search for distinct splits.
const MANY_ROWS: usize = 1024;
/// From this many, draws repay the tables of roots.
const TABLE_ROWS: usize = 4096;

pub fn open<'a>(
    _: &'a Value<'a>,
    draws: &'a Draws<'a>,
    new: NewRows<'a>,
) -> Result<Box<dyn Evaluate + 'a>> {
    Ok(Box::new(HardTrees { draws, x: new.rows.x, kernels: new.kernels, roots: OnceLock::new() }))
}

struct HardTrees<'a> {
    draws: &'a Draws<'a>,
    x: Matrix<'a>,
    kernels: Kernels,
    /// Made by the first block of rows that needs them.
    roots: OnceLock<Roots<'a>>,
}

impl Evaluate for HardTrees<'_> {
    fn add(&self, rows: Range<usize>, lines: &mut [Line], monitor: &Monitor) -> Result<()> {
        let roots = (self.x.rows() >= TABLE_ROWS)
            .then(|| self.roots.get_or_init(|| Roots::new(self.draws)));
        self.draws.add_trees(self.x.slice(rows), roots, lines, self.kernels, monitor)
    }

    fn add_means(&self, means: &mut [f64], monitor: &Monitor) -> Option<Result<()>> {
        (self.x.rows() >= MANY_ROWS)
            .then(|| self.draws.add_tree_means(self.x, means, self.kernels, monitor))
    }

    fn add_boxes(&self, boxes: &mut Boxes<'_>, root: Node, monitor: &Monitor) -> Result<()> {
        for (number, draw) in self.draws.draws.iter().enumerate() {
            monitor.check()?;
            for tree in draw.trees() {
                let gate = |boxes: &mut Boxes<'_>, _, rule| boxes.rule(rule, draw.subsets);
                boxes.add_tree((root, number), tree.base, tree.splits(), gate);
            }
        }
        Ok(())
    }

    fn dependence(&self, foci: &[Focus<'_>], monitor: &Monitor) -> Result<Vec<Vec<f64>>> {
        self.draws.partial_dependence(self.x, foci, self.kernels, monitor)
    }
}
