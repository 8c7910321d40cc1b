//! The kept draws of the linear term at new rows.

use std::ops::Range;

use super::columns::Standardised;
use crate::boxes::{Boxes, Gate, Node};
use crate::draws::Draws;
use crate::forest::Focus;
use crate::kernels::{LANES, Line};
use crate::term::{Evaluate, NewRows};
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, memory};

pub fn open<'a>(
    stored: &'a Value<'a>,
    draws: &'a Draws<'a>,
    new: NewRows<'a>,
) -> Result<Box<dyn Evaluate + 'a>> {
    Ok(Box::new(Lines::new(stored, draws, new)?))
}

/// The kept draws of a linear term.
pub struct Lines<'a> {
    /// Its columns, which the methods count by their place here.
    pub columns: Vec<Standardised>,
    draws: &'a Draws<'a>,
    new: NewRows<'a>,
    /// For each of `columns`, any stand-ins for its missing values, by draw.
    donors: Vec<Option<&'a [f64]>>,
}

impl<'a> Lines<'a> {
    /// Opens the `draws` of the term with this `stored` description.
    pub fn new(stored: &Value<'_>, draws: &'a Draws<'a>, new: NewRows<'a>) -> Result<Self> {
        let columns = Standardised::read(stored)?;
        let whole = draws.draws.iter().all(|draw| draw.numbers.len() == columns.len());
        Error::require(whole, "each column has a coefficient")?;
        let donors = columns.iter().map(|each| new.donors_of(each.column, &draws.grid)).collect();
        Ok(Self { columns, draws, new, donors })
    }

    /// What one column adds at `value` in one draw, in steps.
    pub fn contribution(&self, at: usize, value: f64, draw: usize) -> f64 {
        let value = self.donors[at].filter(|_| value.is_nan()).map_or(value, |donors| donors[draw]);
        self.columns[at].apply(value) * f64::from(self.draws.draws[draw].numbers[at])
    }

    /// For each draw, the average of one column's contribution over `values`.
    pub fn mean_contributions(&self, at: usize, values: &[f64]) -> Vec<f64> {
        let total: f64 = values.iter().map(|&value| self.columns[at].apply(value)).sum();
        let missing = values.iter().filter(|value| value.is_nan()).count() as f64;
        let mean = |draw: usize| {
            let observed = total * f64::from(self.draws.draws[draw].numbers[at]);
            (observed + missing * self.contribution(at, f64::NAN, draw)) / values.len() as f64
        };
        memory::collect((0..self.draws.draws.len()).map(mean))
    }
}

impl Evaluate for Lines<'_> {
    fn add(&self, rows: Range<usize>, lines: &mut [Line], monitor: &Monitor) -> Result<()> {
        let (x, count) = (self.new.rows.x.slice(rows), self.draws.draws.len());
        let mut values = memory::filled([0.0; LANES], self.columns.len());
        for (start, lines) in (0..x.rows()).step_by(LANES).zip(lines.chunks_mut(count)) {
            monitor.check()?;
            let mut lent = Vec::new();
            for (at, (values, column)) in values.iter_mut().zip(&self.columns).enumerate() {
                *values = [0.0; LANES];
                for (lane, &raw) in x.column(column.column)[start..].iter().take(LANES).enumerate()
                {
                    values[lane] = column.apply(raw);
                    lent.extend((raw.is_nan() && self.donors[at].is_some()).then_some((at, lane)));
                }
            }
            for (number, (line, draw)) in lines.iter_mut().zip(&self.draws.draws).enumerate() {
                let mut sums = [0.0; LANES];
                for (values, &slope) in values.iter().zip(draw.numbers) {
                    sums.iter_mut().zip(values).for_each(|(sum, v)| *sum += f64::from(slope) * v);
                }
                for &(at, lane) in &lent {
                    sums[lane] += self.contribution(at, f64::NAN, number);
                }
                line.iter_mut().zip(sums).for_each(|(line, sum)| *line += sum as f32);
            }
        }
        Ok(())
    }

    fn add_boxes(&self, boxes: &mut Boxes<'_>, root: Node, monitor: &Monitor) -> Result<()> {
        for (at, column) in self.columns.iter().enumerate() {
            monitor.check()?;
            let mut add = |convert: &dyn Fn(f64) -> f32, amount: &dyn Fn(usize) -> f64| {
                let gate = Gate::value(boxes.source(column.column, convert));
                let node = boxes.times(root, gate);
                (0..self.draws.draws.len()).for_each(|draw| boxes.add(node, draw, amount(draw)));
            };
            add(&|value| column.apply(value) as f32, &|draw| {
                self.draws.draws[draw].numbers[at].into()
            });
            if self.donors[at].is_some() {
                add(&|value| value.is_nan().into(), &|draw| self.contribution(at, f64::NAN, draw));
            }
        }
        Ok(())
    }

    fn dependence(&self, foci: &[Focus<'_>], monitor: &Monitor) -> Result<Vec<Vec<f64>>> {
        let (x, draws) = (self.new.rows.x, self.draws.draws.len());
        let means = |at: usize| self.mean_contributions(at, x.column(self.columns[at].column));
        let mut plain = memory::filled(0.0, draws);
        for at in 0..self.columns.len() {
            monitor.check()?;
            plain.iter_mut().zip(means(at)).for_each(|(plain, mean)| *plain += mean);
        }
        let hold = |focus: &Focus<'_>| {
            monitor.check()?;
            let settings = focus.settings.rows();
            let mut averages =
                memory::collect((0..draws * settings).map(|at| plain[at / settings]));
            for (at, column) in self.columns.iter().enumerate() {
                let Some(held) = focus.columns.iter().position(|&j| j == column.column) else {
                    continue;
                };
                for (draw, (averages, mean)) in
                    averages.chunks_mut(settings).zip(means(at)).enumerate()
                {
                    for (average, &value) in averages.iter_mut().zip(focus.settings.column(held)) {
                        *average += self.contribution(at, value, draw) - mean;
                    }
                }
            }
            Ok(averages)
        };
        foci.iter().map(hold).collect()
    }
}
