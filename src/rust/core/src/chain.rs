//! One Markov chain: each term in turn, then the family's own unknowns.

use rand::SeedableRng;

use crate::data::Grid;
use crate::draws::{Draw, Recorder};
use crate::family::Family;
use crate::term::{Predictor, Term};
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, Rng, record};

/// Residuals are exact unless one grows past twice the range of y. Rebuilding them from the terms
/// this often clears the rounding that such a spell leaves.
const REBUILD_EVERY: usize = 128;

/// The state of one chain.
pub struct Chain {
    predictors: Vec<Predictor>,
    family: Box<dyn Family>,
    rng: Rng,
    sweeps: usize,
    /// Whether the family has been replaced since the last sweep.
    replaced: bool,
}

impl Chain {
    /// Updates every unknown once. `early` is set in the first half of a new chain's burn-in.
    pub fn sweep(&mut self, early: bool, monitor: &Monitor) -> Result<()> {
        if std::mem::take(&mut self.replaced) {
            self.restart();
        }
        let Self { predictors, family, rng, sweeps, .. } = self;
        *sweeps += 1;
        for number in 0..predictors.len() {
            family.aim(number, predictors, rng);
            let predictor = &mut predictors[number];
            if early && *sweeps == 1 {
                predictor.terms.iter_mut().for_each(|term| term.lead(&mut predictor.working, rng));
            }
            for term in &mut predictor.terms {
                let suits = predictor.working.exponential.is_none() || term.takes_exponential();
                Error::require(suits, "each term suits the family")?;
                term.update(&mut predictor.working, rng, monitor)?;
            }
            if sweeps.is_multiple_of(REBUILD_EVERY) {
                predictor.rebuild_residuals();
            }
            predictor.trade_levels(rng);
            predictor.trade_with_groups(rng);
            predictor.rescale(
                *sweeps,
                |working, part, rng| family.propose_rescaling(working, part, rng),
                rng,
            );
            predictor.terms.iter_mut().for_each(|term| term.update_prior(early, rng));
        }
        family.update(predictors, rng);
        Ok(())
    }

    pub(crate) fn new(
        mut predictors: Vec<Predictor>,
        mut family: Box<dyn Family>,
        seed: u64,
    ) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        family.start(&mut predictors, &mut rng);
        Self { predictors, family, rng, sweeps: 0, replaced: false }
    }

    /// Takes other responses, weights or offsets from the next sweep on, and keeps every unknown. On
    /// an error the chain is as it was.
    pub fn replace_family(&mut self, mut family: Box<dyn Family>) -> Result<()> {
        let alike = family.rows() == self.family.rows() && family.scales() == self.family.scales();
        Error::require(alike, "the new responses have the rows and scale of the old")?;
        family.restore(&self.family.save())?;
        (self.family, self.replaced) = (family, true);
        Ok(())
    }

    fn restart(&mut self) {
        // A residual this large may have been rounded, and with it the fit that is read off it.
        const LARGE: f32 = (1 << 23) as f32;
        for predictor in &mut self.predictors {
            let working = &mut predictor.working;
            if working.residual.iter().fold(false, |found, each| found | (each.abs() >= LARGE)) {
                working.target.fill(0.0);
                predictor.rebuild_residuals();
            }
        }
        self.family.start(&mut self.predictors, &mut self.rng);
    }

    /// The family.
    pub fn family(&self) -> &dyn Family {
        &*self.family
    }

    /// The terms, predictor after predictor.
    pub fn terms(&self) -> impl Iterator<Item = &dyn Term> {
        self.predictors.iter().flat_map(|predictor| &predictor.terms).map(|term| &**term)
    }

    fn terms_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn Term>> {
        self.predictors.iter_mut().flat_map(|predictor| &mut predictor.terms)
    }

    /// One predictor at each training row, in steps, read off the residuals.
    pub fn fit(&self, predictor: usize) -> impl ExactSizeIterator<Item = f32> {
        self.predictors[predictor].working.fit()
    }

    /// The unknowns that users see, by name: the family's, then those of the terms.
    pub fn parameters(&self) -> Vec<(String, f64)> {
        let own = self.family.names().into_iter().zip(self.family.save());
        own.chain(self.terms().flat_map(Term::parameters)).collect()
    }

    /// The number to follow in a trace plot: the family's first named parameter, or else the average
    /// of f(x) over the training rows.
    pub fn trace(&self) -> f64 {
        match self.family.traced() {
            Some(_) => self.family.save()[0],
            None => self.family.mean_link(&self.predictors),
        }
    }

    /// The current state of the terms, as a segment of one draw.
    pub fn current_draw(&self, grid: &Grid) -> Result<Value<'static>> {
        let record = |term: &dyn Term| {
            let mut recorder = Recorder::new(grid, 1);
            term.record(&mut recorder);
            recorder.finish()
        };
        Ok(Value::list(self.terms().map(record).collect::<Result<Vec<_>>>()?))
    }

    /// For each move of any term, the proposals and acceptances since the last call.
    pub fn take_tally(&mut self) -> Vec<(&'static str, [u64; 2])> {
        let mut totals: Vec<(&str, [u64; 2])> = Vec::new();
        for (name, counts) in self.terms_mut().flat_map(|term| term.take_tally()) {
            match totals.iter_mut().find(|total| total.0 == name) {
                Some((_, total)) => *total = [total[0] + counts[0], total[1] + counts[1]],
                None => totals.push((name, counts)),
            }
        }
        totals
    }

    /// The unknowns that the terms' draws do not hold. Latents are not among them, since a chain
    /// starts by drawing those given the rest.
    pub fn save(&self) -> Value<'static> {
        let terms = self.terms().map(|term| record!(saved = term.save()));
        record!(family = self.family.save(), terms = Value::list(terms))
    }

    /// Moves a new chain to a stored draw of each term, and to what [`Self::save`] gave with them.
    pub fn restore(&mut self, draws: &[Draw<'_>], state: &Value<'_>) -> Result<()> {
        let (saved, count) = (state.get("terms")?.elements(), self.terms().count());
        let fits = self.sweeps == 0 && draws.len() == count && saved.len() == count;
        Error::require(fits, "the draw fits the chain")?;
        for ((term, draw), saved) in self.terms_mut().zip(draws).zip(saved) {
            term.restore(*draw, saved.doubles("saved")?)?;
        }
        self.predictors.iter_mut().for_each(Predictor::rebuild_residuals);
        self.family.restore(state.doubles("family")?)?;
        self.family.start(&mut self.predictors, &mut self.rng);
        Ok(())
    }
}
