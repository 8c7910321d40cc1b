//! The games in a model's terms, and their sum at blocks of rows.

use rayon::prelude::*;

use super::block::Block;
use super::game::{Background, Game, Room, Weighted};
use crate::boxes::{Amount, Boxes, Node, TILE_ROWS};
use crate::kernels::LANES;
use crate::stored::Predictions;
use crate::summary::DrawSource;
use crate::term::Evaluate;
use crate::workers::Monitor;
use crate::{Result, memory};

/// The backgrounds of large games that are held at once take about this many numbers.
const WAVE_VALUES: usize = 1 << 23;

/// The boxes of one predictor, with their amounts in order.
pub fn gather<'a>(
    source: &'a Predictions<'a>,
    predictor: usize,
    monitor: &Monitor,
) -> Result<Boxes<'a>> {
    let mut boxes = Boxes::new(source.new.rows, source.grid);
    for term in source.terms_of(predictor).filter(|term| term.label().is_none()) {
        term.add_boxes(&mut boxes, Node::ROOT, monitor)?;
    }
    boxes.amounts.sort_unstable_by_key(|amount| (amount.node, amount.draw));
    Ok(boxes)
}

/// A game, with what it is multiplied by.
struct Entry<'a> {
    game: Game<'a>,
    /// The slot of the first player in its predictor.
    first_slot: usize,
    amounts: &'a [Amount],
    mean: f64,
}

/// A term that counts whole for one slot: its value is its fit less its background's average.
struct Whole<'a> {
    term: &'a dyn Evaluate,
    slot: usize,
    averages: Vec<f64>,
}

pub struct Terms<'a> {
    source: &'a Predictions<'a>,
    background: Weighted<'a>,
    small: Vec<Entry<'a>>,
    /// One for each of `small`.
    learned: Vec<Background>,
    large: Vec<Entry<'a>>,
    whole: Vec<Whole<'a>>,
}

impl<'a> Terms<'a> {
    /// `boxes` are those of each predictor, and each column counts for one of the `players`.
    pub fn new(
        source: &'a Predictions<'a>,
        boxes: &'a [Boxes<'a>],
        (player_of, players): (&[usize], usize),
        background: Weighted<'a>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (small, learned, large, whole) = Default::default();
        let mut terms = Self { source, background, small, learned, large, whole };
        for (predictor, boxes) in boxes.iter().enumerate() {
            let first_slot = predictor * players;
            for amounts in boxes.amounts.chunk_by(|a, b| a.node == b.node) {
                monitor.check()?;
                let game = Game::new(boxes, amounts[0].node, player_of);
                let total: f64 = amounts.iter().map(|amount| amount.steps).sum();
                let list = if game.is_small() { &mut terms.small } else { &mut terms.large };
                let mean = total / source.draw_count() as f64;
                memory::extend(list, [Entry { game, first_slot, amounts, mean }]);
            }
            for term in source.terms_of(predictor) {
                if let Some(column) = term.label() {
                    let slot = first_slot + player_of[boxes.first_z() + column];
                    let averages = terms.average(term, monitor)?;
                    terms.whole.push(Whole { term, slot, averages });
                }
            }
        }
        terms.learned = terms.learn(&terms.small, monitor)?;
        Ok(terms)
    }

    /// Each draw's average of `term` over the background.
    fn average(&self, term: &dyn Evaluate, monitor: &Monitor) -> Result<Vec<f64>> {
        let draws = self.source.draw_count();
        let mut sums = memory::filled(0.0, draws);
        for (start, weights) in self.background.tiles() {
            let rows = start..start + weights.len();
            let lines = self.source.lines(std::iter::once(term), rows, monitor)?;
            for (row, weight) in weights.iter().enumerate() {
                let own = sums.iter_mut().zip(&lines[row / LANES * draws..]);
                own.for_each(|(sum, line)| *sum += weight * f64::from(line[row % LANES]));
            }
        }
        Ok(sums)
    }

    fn learn(&self, entries: &[Entry<'_>], monitor: &Monitor) -> Result<Vec<Background>> {
        let mut learned = memory::collect(entries.iter().map(|_| Background::Sets(Vec::new())));
        let learn = |room: &mut Room, (learned, entry): (&mut Background, &Entry<'_>)| {
            monitor.check()?;
            *learned = self.source.new.kernels.vectorize(
                #[inline(always)]
                || entry.game.learn(&self.background, room),
            );
            Ok(())
        };
        learned.par_iter_mut().zip(entries).try_for_each_init(Room::default, learn)?;
        Ok(learned)
    }

    /// Adds every term to `blocks`, in steps, and in an order that the threads do not change.
    pub fn add(&self, blocks: &mut [Block], monitor: &Monitor) -> Result<()> {
        let most = self.large.iter().map(|entry| entry.game.players.len()).max().unwrap_or(1);
        for wave in
            self.large.chunks((WAVE_VALUES / (most * self.background.weights.len())).clamp(8, 512))
        {
            let learned = self.learn(wave, monitor)?;
            let add = |block: &mut Block| self.add_games(wave, &learned, block, monitor);
            blocks.par_iter_mut().try_for_each(add)?;
        }
        blocks.par_iter_mut().try_for_each(|block| {
            self.add_games(&self.small, &self.learned, block, monitor)?;
            self.whole.iter().try_for_each(|whole| self.add_whole(whole, block, monitor))?;
            monitor.advance(block.rows.len());
            Ok(())
        })
    }

    fn add_games(
        &self,
        entries: &[Entry<'_>],
        learned: &[Background],
        block: &mut Block,
        monitor: &Monitor,
    ) -> Result<()> {
        let room = &mut Room::default();
        self.source.new.kernels.vectorize(
            #[inline(always)]
            || {
                for (entry, background) in entries.iter().zip(learned) {
                    monitor.check()?;
                    let values =
                        entry.game.values(background, block.rows.clone(), room, monitor)?;
                    for (player, values) in entry.game.players.iter().zip(values) {
                        block.add(entry.first_slot + player, values, entry.amounts, entry.mean);
                    }
                }
                Ok(())
            },
        )
    }

    fn add_whole(&self, whole: &Whole<'_>, block: &mut Block, monitor: &Monitor) -> Result<()> {
        let lines = self.source.lines(std::iter::once(whole.term), block.rows.clone(), monitor)?;
        let (draws, mut values) = (whole.averages.len(), [0.0; TILE_ROWS]);
        for (draw, average) in whole.averages.iter().enumerate() {
            for (row, value) in values[..block.rows.len()].iter_mut().enumerate() {
                *value = f64::from(lines[row / LANES * draws + draw][row % LANES]) - average;
            }
            let once = Amount { node: Node::ROOT, draw: draw as u32, steps: 1.0 };
            block.add(whole.slot, &values, &[once], 1.0 / draws as f64);
        }
        Ok(())
    }
}
