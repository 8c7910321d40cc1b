//! The kept draws of soft trees at new rows.
//!
//! A split adds its jump times a row's share in its left child, which is a product of gates. With
//! some columns held, their gates are the same for every row and come out of the average. So partial
//! dependence expands no data.

use std::ops::Range;

use rayon::prelude::*;

use super::gates::{Gates, stored_fork};
use crate::boxes::{self, Boxes, Node};
use crate::draws::{Draws, Split};
use crate::forest::Focus;
use crate::kernels::{
    Gate, GateColumn, GateRows, Line, Program, Slots, Values, Weighting, add_line,
};
use crate::term::{Evaluate, NewRows};
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, memory};

pub fn open<'a>(
    stored: &'a Value<'a>,
    draws: &'a Draws<'a>,
    new: NewRows<'a>,
) -> Result<Box<dyn Evaluate + 'a>> {
    let trees = SoftTrees::new(stored, draws, new)?;
    let programs = memory::collect((0..draws.draws.len()).map(|draw| trees.program(draw)));
    Ok(Box::new(Predictions { trees, programs }))
}

/// The kept draws of a soft forest, with their gates.
pub struct SoftTrees<'a> {
    /// What gives [`Self::each_tree`]'s gates their shares.
    pub gates: Gates,
    draws: &'a Draws<'a>,
    new: NewRows<'a>,
    /// For each column, any stand-ins for its missing values, by draw.
    donors: Vec<Option<&'a [f64]>>,
}

impl<'a> SoftTrees<'a> {
    /// Opens the `draws` of the term with this `stored` description.
    pub fn new(stored: &Value<'_>, draws: &'a Draws<'a>, new: NewRows<'a>) -> Result<Self> {
        let whole = draws.draws.iter().all(|draw| draw.numbers.len() == draw.trees.len());
        Error::require(whole, "each soft tree has a width")?;
        let donors = Vec::from_fn(draws.grid.len(), |column| new.donors_of(column, &draws.grid));
        Ok(Self { gates: Gates::read(stored, &draws.grid)?, draws, new, donors })
    }

    /// Shows `visit` each tree of a draw: its base, its splits and their gates.
    pub fn each_tree(&self, number: usize, mut visit: impl FnMut(f64, &[Split], &[Gate])) {
        let (draw, mut splits, mut gates) = (self.draws.draws[number], Vec::new(), Vec::new());
        for (tree, &width) in draw.trees().zip(draw.numbers) {
            splits.clear();
            splits.extend(tree.splits());
            gates.clear();
            gates.extend(splits.iter().map(|split: &Split| {
                let donor = self.donors[split.rule.column as usize].map(|donors| donors[number]);
                self.gates.gate(split.rule, width, donor)
            }));
            visit(tree.base, &splits, &gates);
        }
    }

    /// The steps that add one draw to the values.
    fn program(&self, draw: usize) -> Program {
        let mut program = Program::default();
        self.each_tree(draw, |base, splits, gates| {
            for (number, &gate) in gates.iter().enumerate() {
                program.fork(stored_fork(splits, number, gate));
            }
            let jumps = splits.iter().enumerate().map(|(s, at)| (2 * s as u32 + 1, at.jump as f32));
            program.add(base as f32, jumps);
        });
        program
    }

    fn rows<'r>(&'r self, draw: usize, columns: &'r [GateColumn]) -> GateRows<'r> {
        GateRows {
            columns,
            subsets: self.draws.draws[draw].subsets,
            weighting: Weighting::default(),
        }
    }

    /// One draw's average at each setting of each focus.
    fn averages(&self, draw: usize, foci: &[Focus<'_>], room: &mut Averaging<'_>) -> Vec<Vec<f64>> {
        let mut averages: Vec<_> = foci.iter().map(|f| vec![0.0; f.settings.rows()]).collect();
        let mut common = 0.0;
        self.each_tree(draw, |base, splits, gates| {
            let mut free = None;
            for (focus, averages) in foci.iter().zip(&mut averages) {
                if splits.iter().any(|split| focus.position(split.rule).is_some()) {
                    let parts = room.parts(self, draw, splits, gates, Some(focus));
                    for (setting, average) in averages.iter_mut().enumerate() {
                        *average += self.hold(draw, splits, gates, (focus, setting), &parts);
                    }
                } else {
                    let free = *free.get_or_insert_with(|| {
                        room.parts(self, draw, splits, gates, None).iter().sum::<f64>()
                    });
                    averages.iter_mut().for_each(|average| *average += free);
                }
            }
            common += base;
        });
        averages.iter_mut().flatten().for_each(|average| *average += common);
        averages
    }

    /// The sum of each split's part times the held gates on the way to its left child.
    fn hold(
        &self,
        draw: usize,
        splits: &[Split],
        gates: &[Gate],
        (focus, setting): (&Focus<'_>, usize),
        parts: &[f64],
    ) -> f64 {
        let (mut reach, subsets) = (vec![1.0], self.draws.draws[draw].subsets);
        for (split, &gate) in splits.iter().zip(gates) {
            let held = focus.position(split.rule).map(|at| focus.settings.column(at)[setting]);
            let share = held.map(|value| self.gates.share(split.rule, gate, value, subsets));
            let sides = share.map_or([1.0; 2], |share| [share, 1.0 - share]);
            reach.extend(sides.map(|side| side * reach[split.node]));
        }
        parts.iter().zip(reach.iter().skip(1).step_by(2)).map(|(part, reach)| part * reach).sum()
    }
}

/// Room to average over all rows.
struct Averaging<'a> {
    columns: &'a [GateColumn],
    /// Never read or changed: the sums are of shares alone.
    values: Values,
    program: Program,
    slots: Slots,
}

impl Averaging<'_> {
    /// Each split's jump times the average share in its left child, with the gates of `focus` open.
    fn parts(
        &mut self,
        trees: &SoftTrees<'_>,
        draw: usize,
        splits: &[Split],
        gates: &[Gate],
        focus: Option<&Focus<'_>>,
    ) -> Vec<f64> {
        self.program.clear();
        for (number, (split, &gate)) in splits.iter().zip(gates).enumerate() {
            let held = focus.is_some_and(|focus| focus.position(split.rule).is_some());
            self.program.fork(stored_fork(splits, number, if held { Gate::Open } else { gate }));
            self.program.sum(2 * number as u32 + 1, 0);
        }
        let (rows, count) = (trees.rows(draw, self.columns), self.values.len() as f64);
        trees.new.kernels.run_gates(&self.program, rows, &mut self.values, &mut self.slots);
        splits.iter().zip(&self.slots.sums).map(|(split, sum)| split.jump * sum / count).collect()
    }
}

struct Predictions<'a> {
    trees: SoftTrees<'a>,
    programs: Vec<Program>,
}

impl Evaluate for Predictions<'_> {
    fn add(&self, rows: Range<usize>, lines: &mut [Line], monitor: &Monitor) -> Result<()> {
        let (mut values, mut slots, new) =
            (Values::zeros(rows.len()), Slots::default(), self.trees.new);
        let columns = self.trees.gates.columns(new.rows.x.slice(rows));
        for (draw, program) in self.programs.iter().enumerate() {
            monitor.check()?;
            values.fill(0.0);
            new.kernels.run_gates(
                program,
                self.trees.rows(draw, &columns),
                &mut values,
                &mut slots,
            );
            let own = lines[draw..].iter_mut().step_by(self.programs.len());
            for (line, sum) in own.zip(values.lines()) {
                add_line(line, sum);
            }
        }
        Ok(())
    }

    fn add_boxes(&self, boxes: &mut Boxes<'_>, root: Node, monitor: &Monitor) -> Result<()> {
        let (trees, mut positions) = (&self.trees, vec![None; self.trees.donors.len()]);
        for (number, draw) in trees.draws.draws.iter().enumerate() {
            monitor.check()?;
            trees.each_tree(number, |base, splits, gates| {
                boxes.add_tree((root, number), base, splits.iter().copied(), |boxes, at, rule| {
                    let Gate::Ramp(ramp) = gates[at] else { return boxes.rule(rule, draw.subsets) };
                    let column = rule.column as usize;
                    let source = positions[column].get_or_insert_with(|| {
                        boxes.source(column, |value| trees.gates.position(column, value))
                    });
                    boxes::Gate::ramp(*source, ramp)
                });
            });
        }
        Ok(())
    }

    fn dependence(&self, foci: &[Focus<'_>], monitor: &Monitor) -> Result<Vec<Vec<f64>>> {
        let x = self.trees.new.rows.x;
        Error::require(x.rows() > 0, "there are rows to average over")?;
        let columns = &self.trees.gates.columns(x);
        let room = || {
            let (program, slots) = Default::default();
            Averaging { columns, values: Values::zeros(x.rows()), program, slots }
        };
        let average = |room: &mut Averaging<'_>, draw| {
            monitor.check().map(|()| self.trees.averages(draw, foci, room))
        };
        let draws = (0..self.programs.len()).into_par_iter().map_init(room, average);
        let draws = draws.collect::<Result<Vec<_>>>()?;
        let gather = |focus: usize| {
            let mut all = memory::with_capacity(draws.len() * foci[focus].settings.rows());
            draws.iter().for_each(|draw| all.extend_from_slice(&draw[focus]));
            all
        };
        Ok(Vec::from_fn(foci.len(), gather))
    }
}
