//! The running residual, with the updates that are still pending.
//!
//! A tree's change is written as one amount for all rows, plus one for each leaf but the first. The
//! former needs no mask: it waits in a scalar until the sweep ends. The others wait for the next pass,
//! so each tree costs one pass over the rows.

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
    #[inline(always)]
    pub fn defer(&mut self, mask: Mask, amount: f64) {
        self.pass.updates.push(Update { mask, amount: amount as f32 });
    }

    /// Applies the masked updates, and takes sums over some masks and then some more.
    #[inline(always)]
    pub fn run_pass(
        &mut self,
        masks: impl Iterator<Item = Mask>,
        more: impl Iterator<Item = Mask>,
        working: &mut Working,
    ) {
        self.pass.clear_sums();
        self.pass.request_all(masks);
        self.pass.request_all(more);
        let weights = working.weights.as_ref().map(|weights| (weights, self.shift as f32));
        self.kernels.run(&mut self.pass, &mut working.residual, weights, &self.masks);
        self.masks.recycle();
    }

    /// One of the sums of the last pass, whose mask has `count` rows, as if nothing were pending.
    #[inline(always)]
    pub fn sums(&self, request: usize, count: u32, working: &Working) -> Sums {
        let sums = self.pass.sums(request);
        match working.weights {
            Some(_) => sums,
            None => Sums { weight: count.into(), ..sums }.with_fit(self.shift),
        }
    }

    /// The weighted sums over `mask` from a pass of their own, while no update is pending.
    #[cold]
    pub fn sum_alone(&self, mask: Mask, working: &mut Working) -> Sums {
        let mut pass = Pass::default();
        let request = pass.request(mask);
        let weights = working.weights.as_ref().map(|weights| (weights, self.shift as f32));
        self.kernels.run(&mut pass, &mut working.residual, weights, &self.masks);
        pass.sums(request)
    }

    /// The weight of the rows in both masks.
    #[inline(always)]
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
