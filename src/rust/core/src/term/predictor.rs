//! A sum of terms, and the moves that take more than one of them.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Level, Term};
use crate::Rng;
use crate::kernels::Values;
use crate::rescaling::Rescaling;
use crate::working::Working;

/// One number for each row on the link scale, in one chain. Most models have one.
pub struct Predictor {
    /// Its likelihood and its residuals.
    pub working: Working,
    pub(crate) terms: Vec<Box<dyn Term>>,
}

impl Predictor {
    /// The prior of a constant added to the predictor, for a family that shares its level.
    pub fn level(&self) -> Option<Level> {
        self.terms.first()?.level()
    }

    /// Adds about `amount` steps at every row, and gives the whole steps that it did add.
    pub fn shift(&mut self, amount: f64) -> f64 {
        self.terms[0].shift(amount, &mut self.working)
    }

    /// The data fix only the sum of the terms' levels, so one at a time they would hardly move. This
    /// draws an amount to pass from each later term to the first, which only their priors feel.
    pub(crate) fn trade_levels(&mut self, rng: &mut Rng) {
        let Some((first, others)) = self.terms.split_first_mut() else { return };
        for other in others {
            let Some((loses, gains)) = other.level().zip(first.level()) else { continue };
            let precision = gains.precision + loses.precision;
            let mean = (gains.precision * gains.mean - loses.precision * loses.mean) / precision;
            let amount = mean + rng.sample::<f64, _>(StandardNormal) / precision.sqrt();
            let added = first.shift(amount, &mut self.working);
            other.shift(-added, &mut self.working);
        }
    }

    /// Lets each term trade with the group effects that come after it.
    pub(crate) fn trade_with_groups(&mut self, rng: &mut Rng) {
        for position in 1..self.terms.len() {
            let (earlier, later) = self.terms.split_at_mut(position);
            if let Some(groups) = later[0].as_groups() {
                earlier.iter_mut().for_each(|term| term.trade(groups, &mut self.working, rng));
            }
        }
    }

    /// Given hundreds of leaves, their prior's scale can move by only a few percent, and they then
    /// follow it slowly. This scales both by one factor, which `propose` draws for a term's fit.
    pub(crate) fn rescale(
        &mut self,
        sweep: usize,
        propose: impl Fn(&Working, &Values, &mut Rng) -> Rescaling,
        rng: &mut Rng,
    ) {
        for position in 0..self.terms.len() {
            if self.terms[position]
                .rescaling_period()
                .is_some_and(|every| sweep.is_multiple_of(every))
            {
                let mut part = Values::new(self.working.fit());
                let others = self.terms.iter_mut().enumerate().filter(|other| other.0 != position);
                others.for_each(|(_, other)| other.subtract(&mut part));
                let proposal = propose(&self.working, &part, rng);
                self.terms[position].rescale(proposal, &mut self.working, rng);
            }
        }
    }

    /// Works the residuals out from the terms.
    pub(crate) fn rebuild_residuals(&mut self) {
        let Working { target, residual, .. } = &mut self.working;
        residual.copy_from_slice(target);
        self.terms.iter_mut().for_each(|term| term.subtract(residual));
    }
}
