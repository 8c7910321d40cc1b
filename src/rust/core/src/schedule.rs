//! The length of a chain, and which of its sweeps are kept.

use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result};

/// The length and the random stream of one chain, of any model.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// Seeds the chain's own generator.
    pub seed: u64,
    /// The sweeps before any is kept.
    pub burn_in: usize,
    /// The sweeps after that.
    pub sweeps: usize,
    /// How many of those to keep, evenly spaced and ending with the last.
    pub draws: usize,
}

impl Schedule {
    /// Reads `seed`, `nskip`, `ndpost` and `draws`.
    pub fn read(plan: &Value<'_>) -> Result<Self> {
        Ok(Self {
            seed: plan.seed()?,
            burn_in: plan.count("nskip")?,
            sweeps: plan.count("ndpost")?,
            draws: plan.count("draws")?,
        })
    }

    /// Calls `sweep` for each sweep after the burn-in, with whether it is kept, and reports progress.
    pub fn follow(
        &self,
        monitor: &Monitor,
        mut sweep: impl FnMut(bool) -> Result<()>,
    ) -> Result<()> {
        Error::require(
            0 < self.draws && self.draws <= self.sweeps,
            "a chain keeps from one to all of its sweeps",
        )?;
        let kept_by = |sweep: usize| sweep as u64 * self.draws as u64 / self.sweeps as u64;
        (0..self.sweeps).try_for_each(|done| {
            monitor.check()?;
            sweep(kept_by(done + 1) > kept_by(done))?;
            monitor.advance(1);
            Ok(())
        })
    }
}
