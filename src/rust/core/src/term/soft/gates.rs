//! Turns a rule and a width into a gate: the share of a row that goes left.

use super::axis::Axis;
use crate::data::{Column, Grid, Matrix, Rule, level};
use crate::draws::Split;
use crate::kernels::{Fork, Gate, GateColumn, LevelCodes, Page, Ramp, WORD_ROWS};
use crate::value::Value;
use crate::{Error, Result, memory, record};

/// A gate goes from open to shut over its width divided by this, which gives a power of two.
const SLOPE: f32 = 0.8;
/// Short enough that no position lies on the ramp.
const HARD_LENGTH: f32 = 1.0 / (1 << 30) as f32;
/// Missing values lie this far out, where every gate is open or shut.
const FAR: f32 = 1000.0;

/// The gates of every rule on a grid.
pub struct Gates {
    grid: Grid,
    /// For each column; `None` if no tree splits on it.
    axes: Vec<Option<Axis>>,
    /// The position of each cut, counting from 1. Cut 0 parts the missing values from the rest.
    cuts: Vec<Vec<f32>>,
}

impl Gates {
    fn new(grid: &Grid, axes: Vec<Option<Axis>>) -> Self {
        let mut gates = Self { grid: grid.clone(), axes, cuts: Vec::new() };
        let cuts = |column: usize| {
            let own = grid[column].parts().0.iter().map(|&cut| match cut {
                f64::MIN => -0.5,
                f64::MAX => 1.5,
                _ => gates.position(column, cut),
            });
            memory::collect(std::iter::once(-FAR / 2.0).chain(own))
        };
        gates.cuts = Vec::from_fn(grid.len(), cuts);
        gates
    }

    /// Learns the positions of `columns` from the training rows.
    pub(super) fn learn(x: Matrix<'_>, grid: &Grid, columns: &[usize]) -> Self {
        let mut axes = vec![None; grid.len()];
        for &column in columns {
            axes[column] = Some(match grid[column] {
                Column::Ordered { .. } => Axis::learn(x.column(column)),
                Column::Levels { .. } => Axis::default(),
            });
        }
        Self::new(grid, axes)
    }

    /// The `columns` that trees split on, the `counts` of their knots, whether each is `hard`, and
    /// all the `knots`.
    pub(super) fn write(&self) -> Value<'static> {
        let axes = || self.axes.iter().flatten();
        let used = (0..self.axes.len()).filter(|&column| self.axes[column].is_some());
        record!(
            columns = Value::from_positions(used.map(Some)),
            counts = axes().map(|axis| axis.knots.len() as i32).collect::<Vec<_>>(),
            hard = axes().map(|axis| i32::from(axis.hard)).collect::<Vec<_>>(),
            knots = memory::collect(axes().flat_map(|axis| axis.knots.as_flattened()).copied())
        )
    }

    /// Reads a stored soft term's description.
    pub fn read(stored: &Value<'_>, grid: &Grid) -> Result<Self> {
        let (mut axes, mut rest) = (vec![None; grid.len()], stored.doubles("knots")?.as_chunks().0);
        let shapes = stored.integers("counts")?.iter().zip(stored.integers("hard")?);
        for (column, (&count, &hard)) in stored.positions("columns")?.into_iter().zip(shapes) {
            let knots = rest.split_off(..count as usize).ok_or(Error::Damaged)?.to_vec();
            *axes.get_mut(column).ok_or(Error::Damaged)? = Some(Axis { knots, hard: hard != 0 });
        }
        Ok(Self::new(grid, axes))
    }

    /// An infinity lies beyond the finite values if a cut sets it apart.
    pub(super) fn position(&self, column: usize, value: f64) -> f32 {
        match (value, self.grid[column].parts().0) {
            (f64::NEG_INFINITY, [f64::MIN, ..]) => -1.0,
            (f64::INFINITY, [.., f64::MAX]) => 2.0,
            _ => self.axes[column].as_ref().map_or(0.0, |axis| axis.position(value) as f32),
        }
    }

    /// The gate of `rule` in a tree of this `width`. A `donor` stands in for missing values.
    #[inline]
    pub fn gate(&self, rule: Rule, width: f32, donor: Option<f64>) -> Gate {
        let column = rule.column as usize;
        if matches!(self.grid[column], Column::Levels { .. }) {
            return Gate::Subset(rule.code);
        }
        let cut = self.cuts[column][rule.bins_left() as usize];
        let soft =
            (0.0..=1.0).contains(&cut) && self.axes[column].as_ref().is_some_and(|a| !a.hard);
        let length = if soft { width / SLOPE } else { HARD_LENGTH };
        let side = if rule.missing_left() { -FAR } else { FAR };
        let missing = donor.map_or(side, |donor| self.position(column, donor));
        Gate::Ramp(Ramp { end: cut + 0.5 * length, length, missing })
    }

    /// The share of a row with `value` in the column of `rule` that its `gate` sends left.
    pub fn share(&self, rule: Rule, gate: Gate, value: f64, subsets: &[Page]) -> f64 {
        match gate {
            Gate::Ramp(ramp) => ramp.share(self.position(rule.column as usize, value)).into(),
            _ => f64::from(u8::from(rule.sends_left(value, &self.grid, subsets))),
        }
    }

    /// The rows of `x`, as a pass reads them.
    pub fn columns(&self, x: Matrix<'_>) -> Vec<GateColumn> {
        let read = |(j, column): (usize, &Column)| match *column {
            _ if self.axes[j].is_none() => GateColumn::Unused,
            Column::Ordered { .. } => {
                GateColumn::positions(x.column(j).iter().map(|&value| self.position(j, value)))
            }
            Column::Levels { count, .. } => {
                let codes = |word: &[f64]| LevelCodes::new(word.iter().map(|&v| level(v, count)));
                let codes = memory::collect(x.column(j).chunks(WORD_ROWS).map(codes));
                GateColumn::Levels(codes, column.pages())
            }
        };
        self.grid.iter().enumerate().map(read).collect()
    }
}

/// The fork of a stored tree's split `number`, with each node in the slot of its own number.
pub(super) fn stored_fork(splits: &[Split], number: usize, gate: Gate) -> Fork {
    let (Split { node, rule, .. }, left) = (splits[number], 2 * number + 1);
    let both = splits[number..].iter().any(|below| below.node == left + 1);
    Fork { column: rule.column, gate, parent: node as u32, left: left as u32, both }
}
