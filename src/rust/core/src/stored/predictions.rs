//! Adds the terms up at new rows.

use std::ops::Range;

use rayon::prelude::*;

use super::Stored;
use crate::data::Grid;
use crate::forest::Focus;
use crate::kernels::{LANES, Line, WORD_ROWS};
use crate::summary::DrawSource;
use crate::term::{self, Evaluate, NewRows};
use crate::workers::Monitor;
use crate::working::Scale;
use crate::{Result, memory};

/// A block holds at most this many values, whatever the number of draws.
const BLOCK_VALUES: usize = 1 << 24;

/// The draws of every predictor at some rows.
pub struct Predictions<'a> {
    /// Each term, with the predictor that it adds to.
    terms: Vec<(usize, Box<dyn Evaluate + 'a>)>,
    pub(crate) scales: &'a [Scale],
    pub(crate) grid: &'a Grid,
    pub(crate) new: NewRows<'a>,
    draws: usize,
}

impl<'a> Predictions<'a> {
    pub(super) fn new(stored: &'a Stored<'a>, new: NewRows<'a>) -> Result<Self> {
        let open = |term: &'a super::StoredTerm<'a>| {
            Ok((term.predictor, term::open(term.description, &term.draws, new)?))
        };
        let terms = stored.terms.iter().map(open).collect::<Result<_>>()?;
        Ok(Self {
            terms,
            scales: &stored.scales,
            grid: &stored.grid,
            new,
            draws: stored.draw_count(),
        })
    }

    pub(crate) fn terms_of(&self, predictor: usize) -> impl Iterator<Item = &dyn Evaluate> {
        self.terms.iter().filter(move |term| term.0 == predictor).map(|term| &*term.1)
    }

    /// The sum of `terms` at a block of rows, as a draws by vectors matrix.
    pub(crate) fn lines<'t>(
        &self,
        mut terms: impl Iterator<Item = &'t dyn Evaluate>,
        rows: Range<usize>,
        monitor: &Monitor,
    ) -> Result<Vec<Line>> {
        let mut lines = memory::filled([0.0; LANES], rows.len().div_ceil(LANES) * self.draws);
        terms.try_for_each(|term| term.add(rows.clone(), &mut lines, monitor))?;
        Ok(lines)
    }

    fn add_means(&self, term: &dyn Evaluate, means: &mut [f64], monitor: &Monitor) -> Result<()> {
        let block = self.block_rows();
        term.add_means(means, monitor).unwrap_or_else(|| {
            means.par_chunks_mut(block).enumerate().try_for_each(|(number, means)| {
                let rows = number * block..number * block + means.len();
                let lines = self.lines(std::iter::once(term), rows, monitor)?;
                for (means, lines) in means.chunks_mut(LANES).zip(lines.chunks(self.draws)) {
                    let sums = lines.iter().fold([0.0; LANES], |sums, line| {
                        std::array::from_fn(|lane| sums[lane] + f64::from(line[lane]))
                    });
                    means
                        .iter_mut()
                        .zip(sums)
                        .for_each(|(mean, sum)| *mean += sum / self.draws as f64);
                }
                monitor.advance(means.len());
                Ok(())
            })
        })
    }

    /// For each focus, the average of one predictor over the rows, as a settings by draws matrix.
    pub fn dependence(
        &self,
        predictor: usize,
        foci: &[Focus<'_>],
        monitor: &Monitor,
    ) -> Result<Vec<Vec<f64>>> {
        let Scale { center, step } = self.scales[predictor];
        let start = |focus: &Focus<'_>| memory::filled(center, focus.settings.rows() * self.draws);
        let mut totals: Vec<_> = foci.iter().map(start).collect();
        for term in self.terms_of(predictor) {
            let parts = term.dependence(foci, monitor)?;
            let pairs = totals.iter_mut().flatten().zip(parts.iter().flatten());
            pairs.for_each(|(total, part)| *total += step * part);
        }
        Ok(totals)
    }
}

impl DrawSource for Predictions<'_> {
    fn rows(&self) -> usize {
        self.new.rows.x.rows()
    }

    fn draw_count(&self) -> usize {
        self.draws
    }

    fn block_rows(&self) -> usize {
        (BLOCK_VALUES / (self.draws * self.scales.len()).max(1)).clamp(LANES, WORD_ROWS) / LANES
            * LANES
    }

    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        visit: &mut dyn FnMut(usize, &mut [f64]),
    ) -> Result<()> {
        let count = self.scales.len();
        let lines =
            (0..count).map(|number| self.lines(self.terms_of(number), rows.clone(), monitor));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let mut link = memory::filled(0.0, count * self.draws);
        for (position, row) in rows.enumerate() {
            monitor.check()?;
            for (number, (lines, scale)) in lines.iter().zip(self.scales).enumerate() {
                let lines = &lines[position / LANES * self.draws..];
                for (values, line) in link.chunks_exact_mut(count).zip(lines) {
                    values[number] = scale.apply(line[position % LANES].into());
                }
            }
            visit(row, &mut link);
        }
        Ok(())
    }

    fn means(&self, means: &mut [f64], monitor: &Monitor) -> Result<()> {
        means.fill(0.0);
        self.terms_of(0).try_for_each(|term| self.add_means(term, means, monitor))?;
        means.iter_mut().for_each(|mean| *mean = self.scales[0].apply(*mean));
        Ok(())
    }
}
