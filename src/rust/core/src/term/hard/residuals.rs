//! The running residual, with the updates that are still pending.
//!
//! A tree is written as one value for all rows plus, for each split, a jump for the rows that go
//! left. The first needs no mask: it waits in a scalar until the sweep ends. The jumps wait for the
//! next tree's pass, so each tree costs one pass over the rows.

use crate::kernels::{Kernels, Mask, MaskPool, Pass, Sums, Update, Values};
use crate::working::Working;

pub(super) struct Residuals {
    pub masks: MaskPool,
    pub pass: Pass,
    /// What every row's residual has yet to gain.
    pub shift: f64,
    /// The sums over all rows, as if nothing were pending.
    pub all: Sums,
    kernels: Kernels,
}

impl Residuals {
    pub fn new(rows: usize, trees: usize, kernels: Kernels) -> Self {
        let masks = MaskPool::new(rows, 3 * trees + 8);
        Self { masks, pass: Pass::default(), shift: 0.0, all: Sums::default(), kernels }
    }

    /// Starts a sweep.
    pub fn measure(&mut self, working: &Working) {
        let total = working.moments(&working.residual, &working.residual)[0];
        self.all = Sums { weight: working.total_weight(), total };
    }

    /// Notes that the residuals in `mask` are to gain `amount`.
    #[inline]
    pub fn defer(&mut self, mask: Mask, amount: f64) {
        self.pass.updates.push(Update { mask, amount: amount as f32 });
    }

    /// Applies the masked updates, and takes the requested sums.
    #[inline(always)]
    pub fn run_pass(&mut self, working: &mut Working) {
        let weights = working.weights.as_ref().map(|weights| (weights, self.shift as f32));
        self.kernels.run(&mut self.pass, &mut working.residual, weights, &self.masks);
        self.masks.recycle();
    }

    /// The weight of the rows in both masks.
    #[inline]
    pub fn shared_weight(&self, working: &Working, a: Mask, b: Mask) -> f64 {
        match &working.weights {
            None => self.kernels.count_both(&self.masks, a, b) as f64,
            Some(weights) => self.kernels.sum_both(weights, &self.masks, a, b),
        }
    }

    /// Applies everything that is pending to `values`.
    pub fn apply_pending(&mut self, values: &mut Values) {
        self.pass.clear_sums();
        self.kernels.run(&mut self.pass, values, None, &self.masks);
        self.masks.recycle();
        self.kernels.shift(values, std::mem::take(&mut self.shift) as f32);
    }
}
