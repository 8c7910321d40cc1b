//! The splits at the roots of stored trees, added up without masks.
//!
//! Most splits are roots. Those of one draw on one ordered column add up to a function of the row's
//! bin. With a lane for each of sixteen draws, a row then takes one addition for each column.

use std::ops::Range;

use crate::data::{Column, Matrix, bin};
use crate::draws::{Draws, Split, SplitRecord};
use crate::kernels::{Kernels, LANES, Line, Tile, add_line};
use crate::memory;

/// A column is in the tables if it has at most this many entries for each of a draw's roots on it.
const ENTRIES_PER_ROOT: usize = 16;
/// Looking a column up at every row costs about as much as reading this many entries.
const LEAST_ENTRIES: usize = 64;

/// A column's part of a table: an entry that no row reads, one for each bin, and one for missing values.
#[derive(Clone, Copy)]
struct Span<'a> {
    cuts: &'a [f64],
    start: usize,
}

impl Span<'_> {
    fn missing(self) -> usize {
        self.start + self.cuts.len() + 2
    }

    fn entry(self, value: f64) -> usize {
        if value.is_nan() { self.missing() } else { self.start + 1 + bin(value, self.cuts) }
    }
}

/// The draws of a forest, as tables and the splits that those leave.
pub struct Roots<'a> {
    /// For each column, if it is in the tables.
    spans: Vec<Option<Span<'a>>>,
    /// One for each sixteen draws. The first entry holds their bases, so that a row's running sum stays
    /// on the scale of f(x), where it is exact.
    tables: Vec<Vec<Line>>,
    /// The splits that still need masks. A root that others lie below stays, without its jump.
    rest: Vec<SplitRecord>,
    /// Each draw's part of `rest`.
    draws: Vec<Range<usize>>,
}

impl<'a> Roots<'a> {
    /// Moves the roots on the most used columns to the tables.
    pub fn new(forest: &'a Draws<'_>) -> Self {
        let (spans, length) = choose_spans(forest);
        let mut roots = Self { spans, tables: Vec::new(), rest: Vec::new(), draws: Vec::new() };
        for draws in forest.draws.chunks(LANES) {
            let mut table = memory::filled([0.0; LANES], length);
            for (lane, draw) in draws.iter().enumerate() {
                let start = roots.rest.len();
                roots.take(draw.splits, |entry, jump| table[entry][lane] += jump);
                memory::extend(&mut roots.draws, std::iter::once(start..roots.rest.len()));
                table[0][lane] = draw.base() as f32;
            }
            // A jump stands at the last bin that goes left, and belongs to all before it too.
            for span in roots.spans.iter().flatten() {
                let mut total = [0.0; LANES];
                for line in table[span.start..span.missing()].iter_mut().rev() {
                    add_line(&mut total, line);
                    *line = total;
                }
            }
            memory::extend(&mut roots.tables, [table]);
        }
        roots
    }

    /// Gives `enter` the entry and jump of each root that a table can hold, and keeps the rest.
    fn take(&mut self, splits: &[SplitRecord], mut enter: impl FnMut(usize, f32)) {
        let rest = &mut self.rest;
        memory::reserve(rest, splits.len());
        for (at, record @ &[_, column, code, _]) in splits.iter().enumerate() {
            let Split { node, rule, jump } = Split::from(record);
            let Some(span) = self.spans[rule.column as usize].filter(|_| node == 0) else {
                rest.push(*record);
                continue;
            };
            enter(span.start + rule.bins_left() as usize, jump as f32);
            if rule.missing_left() {
                enter(span.missing(), jump as f32);
            }
            if splits.get(at + 1).is_some_and(|next| Split::from(next).node > 0) {
                rest.push([0, column, code, 0]);
            }
        }
    }

    /// The splits of one draw that its table does not stand for.
    pub(super) fn rest(&self, draw: usize) -> &[SplitRecord] {
        &self.rest[self.draws[draw].clone()]
    }

    /// Adds the tables at the rows of `x` to `lines`, a draws by vectors matrix.
    #[inline(always)]
    pub(super) fn add(&self, x: Matrix<'_>, lines: &mut [Line], kernels: Kernels) {
        let spans = self.spans.iter().enumerate().filter_map(|(j, &span)| Some((j, span?)));
        let spans: Vec<_> = spans.map(|(j, span)| (x.column(j), span)).collect();
        let at =
            |row: usize| spans.iter().map(move |(values, span)| span.entry(values[row]) as u32);
        let entries: Vec<u32> = (0..x.rows()).flat_map(at).collect();
        let mut by_row = vec![[0.0; LANES]; x.rows()];
        let mut tiles = vec![Tile::default(); x.rows().div_ceil(LANES)];
        for (number, table) in self.tables.iter().enumerate() {
            for (row, line) in by_row.iter_mut().enumerate() {
                let (mut sum, entries) = (table[0], &entries[row * spans.len()..][..spans.len()]);
                entries.iter().for_each(|&entry| add_line(&mut sum, &table[entry as usize]));
                *line = sum;
            }
            kernels.transpose(&by_row, 1, &mut tiles);
            for (lines, tile) in lines.chunks_mut(self.draws.len()).zip(&tiles) {
                let draws = lines[number * LANES..].iter_mut().zip(tile);
                draws.for_each(|(line, sum)| add_line(line, sum));
            }
        }
    }
}

/// The place of each column that repays one, and the length of a table.
fn choose_spans<'a>(forest: &'a Draws<'_>) -> (Vec<Option<Span<'a>>>, usize) {
    let (mut roots, mut length) = (memory::filled(0, forest.grid.len()), 1);
    for split in forest.draws.iter().flat_map(|draw| draw.splits).map(Split::from) {
        roots[split.rule.column as usize] += usize::from(split.node == 0);
    }
    let lanes = forest.draws.len().next_multiple_of(LANES);
    let place = |(column, roots): (&'a Column, usize)| {
        let Column::Ordered { cuts, .. } = column else { return None };
        let span = Span { cuts, start: length };
        let repays = lanes * cuts.len().max(LEAST_ENTRIES) <= ENTRIES_PER_ROOT * roots;
        repays.then(|| {
            length = span.missing() + 1;
            span
        })
    };
    (memory::collect(forest.grid.iter().zip(roots).map(place)), length)
}
