//! The linear term's side of its trades with group effects.

use rand::RngExt;

use super::Linear;
use super::components::Component;
use crate::kernels::Values;
use crate::term::{Groups, Level};
use crate::working::Working;
use crate::{Rng, memory};

/// The most coefficients that trade in one sweep.
const MOST_TRADES: usize = 3;

impl Linear {
    /// Moves some of the coefficients whose columns the groups can stand in for.
    pub(super) fn trade_columns(
        &mut self,
        groups: &mut Groups,
        working: &mut Working,
        rng: &mut Rng,
    ) {
        let contested = |&at: &usize| groups.competes_for(self.predictors[at]);
        let contested = memory::collect((0..self.predictors.len()).filter(contested));
        for _ in 0..contested.len().min(MOST_TRADES) {
            let at = contested[rng.random_range(0..contested.len())];
            let entry = |component: &Component| {
                *component.direction.get(at.wrapping_sub(component.start)).unwrap_or(&0.0)
            };
            let entries = memory::collect(self.components.iter().map(entry));
            let (mut column, mut squares, mut total) = (Values::zeros(self.fit.len()), 0.0, 0.0);
            for ((component, entry), along) in self.components.iter().zip(&entries).zip(&self.along)
            {
                self.kernels.add_multiple(&mut column, *entry as f32, &component.scores);
                (squares, total) = (squares + entry * entry, total + entry * along);
            }
            let prior = Level { mean: -total / squares, precision: squares / self.scale.powi(2) };
            groups.follow(&column, prior, working, rng, |amount, working| {
                self.refit(working, |term, _| {
                    term.along.iter_mut().zip(&entries).for_each(|(b, entry)| *b += amount * entry);
                    term.kernels.add_multiple(&mut term.exact, amount as f32, &column);
                });
                amount
            });
        }
    }
}
