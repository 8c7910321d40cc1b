//! The kept draws of group effects at new rows.
//!
//! | A row's code | Its effects |
//! |---|---|
//! | 1, 2, ... | Those of that training group. |
//! | 0 | A new group's: over the draws, an even spread of the population. No other row matters. |
//! | past the last group | A new group's, independent of any other's, with mean zero over the draws. |
//! | negative | A new group's, drawn at random with the code as the seed. |
//! | NaN | None. |

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::design::{Source, fit};
use crate::draws::{Draw, Draws};
use crate::forest::Focus;
use crate::kernels::{LANES, Line};
use crate::stats::normal;
use crate::term::{Evaluate, NewRows};
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, Rng, memory};

pub fn open<'a>(
    stored: &'a Value<'a>,
    draws: &'a Draws<'a>,
    new: NewRows<'a>,
) -> Result<Box<dyn Evaluate + 'a>> {
    let source = Source::read(stored, new.rows.z)?;
    let (width, codes) = (source.columns.len(), new.rows.z.column(source.codes));
    let count = draws.draws.first().map_or(0, |draw| draw.numbers.len() / width);
    let groups = count.checked_sub(width).ok_or(Error::Damaged)?;
    let values = source.standardise(new.rows.z);
    let (draws, stream) = (&draws.draws[..], source.codes as u64);
    let mut effects = Effects { draws, codes, values, width, groups, stream, spread: Vec::new() };
    if codes.contains(&0.0) {
        effects.spread = effects.spread_evenly(&source.columns);
    }
    Ok(Box::new(effects))
}

struct Effects<'a> {
    draws: &'a [Draw<'a>],
    codes: &'a [f64],
    /// The standardised columns, row after row.
    values: Vec<f64>,
    width: usize,
    groups: usize,
    /// The place of the codes in z, which sets this term's seeds apart from those of others.
    stream: u64,
    /// The effects for the code 0, draw after draw.
    spread: Vec<f64>,
}

impl Effects<'_> {
    fn columns(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// Where the effects of a row's group lie among a draw's numbers, if it is a training group.
    fn known(&self, row: usize) -> Option<Range<usize>> {
        let start = || (self.width + self.codes[row] as usize - 1) * self.width;
        (1.0..=self.groups as f64).contains(&self.codes[row]).then(|| start()..start() + self.width)
    }

    /// The effects of a new group with these standard normal `scores`, both draw after draw.
    fn with_scores(&self, scores: &[f64]) -> Vec<f64> {
        let effect = |at: usize| {
            let (draw, k) = (at / self.width, at % self.width);
            let factor = &self.draws[draw].numbers[k * self.width..][..self.width];
            factor.iter().zip(&scores[draw * self.width..]).map(|(&l, s)| f64::from(l) * s).sum()
        };
        memory::collect((0..scores.len()).map(effect))
    }

    /// Each draw takes one of as many evenly spaced normal quantiles. They come in the order of the
    /// fractional parts of the multiples of an irrational number. Each column of `z` has its own,
    /// so that the scores of several effects fill their space evenly too.
    fn spread_evenly(&self, columns: &[usize]) -> Vec<f64> {
        let (count, width) = (self.draws.len(), self.width);
        let quantile = |rank: usize| normal::quantile((rank as f64 + 0.5) / count as f64);
        let quantiles = memory::collect((0..count).map(quantile));
        let mut scores = memory::filled(0.0, count * width);
        for (k, &column) in columns.iter().enumerate() {
            let mut primes = (2u32..).filter(|&n| (2..=n.isqrt()).all(|by| n % by > 0));
            let root = f64::from(primes.nth(column).expect("primes never end")).sqrt();
            let fraction = |draw: usize| ((draw + 1) as f64 * root).fract();
            let mut order = memory::collect(0..count);
            order.sort_unstable_by(|&a, &b| fraction(a).total_cmp(&fraction(b)));
            order
                .iter()
                .zip(&quantiles)
                .for_each(|(draw, &score)| scores[draw * width + k] = score);
        }
        self.center(self.with_scores(&scores))
    }

    /// Gives a new group's effects mean zero over the draws.
    fn center(&self, mut effects: Vec<f64>) -> Vec<f64> {
        let (count, width) = (self.draws.len(), self.width);
        for k in 0..width {
            let mean = effects[k..].iter().step_by(width).sum::<f64>() / count as f64;
            effects[k..].iter_mut().step_by(width).for_each(|effect| *effect -= mean);
        }
        effects
    }

    /// Shows `visit` each draw's number and fit, at a row that is in a new group.
    fn each_new_draw(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        let code = self.codes[row];
        if code.is_nan() {
            return;
        }
        let own = (code != 0.0).then(|| {
            let rng = Rng::seed_from_u64(code.abs() as u64 ^ self.stream.rotate_right(8));
            let scores = rng.sample_iter(StandardNormal).take(self.draws.len() * self.width);
            let effects = self.with_scores(&memory::collect(scores));
            if code > 0.0 { self.center(effects) } else { effects }
        });
        let effects = own.as_ref().unwrap_or(&self.spread);
        for (number, effects) in effects.chunks_exact(self.width).enumerate() {
            visit(number, effects.iter().zip(self.columns(row)).map(|(u, z)| u * z).sum());
        }
    }
}

impl Evaluate for Effects<'_> {
    fn add(&self, rows: Range<usize>, lines: &mut [Line], monitor: &Monitor) -> Result<()> {
        monitor.check()?;
        let (count, mut known) = (self.draws.len(), Vec::new());
        for (position, row) in rows.enumerate() {
            let (first, lane) = (position / LANES * count, position % LANES);
            match self.known(row) {
                Some(effects) => known.push((first, lane, effects, self.columns(row))),
                None => self.each_new_draw(row, |at, fit| lines[first + at][lane] += fit as f32),
            }
        }
        for (number, draw) in self.draws.iter().enumerate() {
            for (first, lane, effects, columns) in &known {
                lines[first + number][*lane] += fit(&draw.numbers[effects.clone()], columns) as f32;
            }
        }
        Ok(())
    }

    fn add_means(&self, means: &mut [f64], monitor: &Monitor) -> Option<Result<()>> {
        let mut totals = memory::filled(0.0, (self.width + self.groups) * self.width);
        for draw in self.draws {
            totals.iter_mut().zip(draw.numbers).for_each(|(sum, &each)| *sum += f64::from(each));
        }
        // A new group's effects have mean zero.
        for (row, mean) in means.iter_mut().enumerate() {
            if let Some(effects) = self.known(row) {
                let products = totals[effects].iter().zip(self.columns(row)).map(|(u, z)| u * z);
                *mean += products.sum::<f64>() / self.draws.len() as f64;
            }
        }
        Some(monitor.check())
    }

    fn label(&self) -> Option<usize> {
        Some(self.stream as usize)
    }

    /// The foci hold columns of x, which this term does not read.
    fn dependence(&self, foci: &[Focus<'_>], monitor: &Monitor) -> Result<Vec<Vec<f64>>> {
        let mut totals = memory::filled(0.0, self.draws.len());
        let mut weights = memory::filled(0.0, (self.width + self.groups) * self.width);
        for row in 0..self.codes.len() {
            monitor.check()?;
            match self.known(row) {
                Some(at) => {
                    weights[at].iter_mut().zip(self.columns(row)).for_each(|(w, z)| *w += z)
                }
                None => self.each_new_draw(row, |number, fit| totals[number] += fit),
            }
        }
        for (total, draw) in totals.iter_mut().zip(self.draws) {
            *total += weights.iter().zip(draw.numbers).map(|(w, &u)| w * f64::from(u)).sum::<f64>();
        }
        let repeat = |focus: &Focus<'_>| {
            let settings = focus.settings.rows();
            let mean = |at: usize| totals[at / settings] / self.codes.len() as f64;
            memory::collect((0..settings * totals.len()).map(mean))
        };
        Ok(foci.iter().map(repeat).collect())
    }
}
