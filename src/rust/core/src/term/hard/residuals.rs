//! The running residual, with the updates that are still pending.
//!
//! A tree's change is written as one amount for all rows, plus one for each leaf but the first. The
//! former needs no mask: it waits in a scalar until the sweep ends. The others wait for the next pass,
//! so each tree costs one pass over the rows.

use crate::kernels::{Kernels, Mask, MaskPool, Pass, Sums, Update, Values};
use crate::working::Working;

/// What a pass reads of a [`Working`]. Where the compiler sees that there are no weights, it drops
/// all that concerns them.
pub(super) struct Rows<'a> {
    pub residual: &'a mut Values,
    pub weights: Option<&'a Values>,
}

impl Rows<'_> {
    /// A copy for a call that is not inlined, so that the original can stay in registers.
    #[inline(always)]
    pub fn lend(&mut self) -> Rows<'_> {
        Rows { residual: self.residual, weights: self.weights }
    }
}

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

    /// Applies the masked updates, and takes the requested sums.
    #[inline(always)]
    pub fn run_pass(&mut self, rows: &mut Rows<'_>) {
        let weights = rows.weights.map(|weights| (weights, self.shift as f32));
        self.kernels.run(&mut self.pass, rows.residual, weights, &self.masks);
        self.masks.recycle();
    }

    /// One of the sums of the last pass, whose mask has `count` rows, as if nothing were pending.
    #[inline(always)]
    pub fn sums(&self, request: usize, count: u32, rows: &Rows<'_>) -> Sums {
        let sums = self.pass.sums(request);
        match rows.weights {
            Some(_) => sums,
            None => Sums { weight: count.into(), ..sums }.with_fit(self.shift),
        }
    }

    /// The weighted sums over `mask` from a pass of their own, while no update is pending.
    #[cold]
    pub fn sum_alone(&self, mask: Mask, rows: Rows<'_>) -> Sums {
        let mut pass = Pass::default();
        let request = pass.request(mask);
        let weights = rows.weights.map(|weights| (weights, self.shift as f32));
        self.kernels.run(&mut pass, rows.residual, weights, &self.masks);
        pass.sums(request)
    }

    /// The number of rows in both masks.
    #[inline(always)]
    pub fn shared_rows(&self, a: Mask, b: Mask) -> f64 {
        self.kernels.count_both(&self.masks, a, b) as f64
    }

    /// Applies everything that is pending to `values`.
    pub fn apply_pending(&mut self, values: &mut Values) {
        self.pass.clear_sums();
        self.kernels.run(&mut self.pass, values, None, &self.masks);
        self.masks.recycle();
        self.kernels.shift(values, std::mem::take(&mut self.shift) as f32);
    }
}
