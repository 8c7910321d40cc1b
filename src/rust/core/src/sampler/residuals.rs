//! The running residual, with the updates that it still owes.
//!
//! A tree is written as one value for all rows plus, for each split, a jump for the rows that go
//! left. The first needs no mask: it waits in a scalar until the sweep ends. The jumps wait for the
//! next tree's pass, so each tree costs one pass over the rows.

use super::Cell;
use crate::Rng;
use crate::kernels::{Kernels, Mask, MaskPool, Pass, Update, Values};
use crate::model::{Response, ResponseState, Working};

pub(super) struct Residuals<'a> {
    pub working: Working<'a>,
    pub masks: MaskPool,
    pub pass: Pass,
    /// What every row's residual is still owed.
    pub shift: f64,
    /// The weighted sum of all residuals, with everything owed.
    pub total: f64,
}

impl<'a> Residuals<'a> {
    /// The residuals of an empty forest, and the response's state that goes with them.
    pub fn new(
        response: &'a dyn Response,
        kernels: Kernels,
        trees: usize,
    ) -> (Self, Box<dyn ResponseState + 'a>) {
        let rows = response.rows();
        let (target, residual) = (Values::zeros(rows), Values::zeros(rows));
        let mut working =
            Working { target, residual, weights: response.weights(), kernels, total: None };
        let state = response.start(&mut working.target);
        working.residual.copy_from_slice(&working.target);
        let masks = MaskPool::new(rows, 3 * trees + 8);
        (Self { working, masks, pass: Pass::default(), shift: 0.0, total: 0.0 }, state)
    }

    /// The cell of a root.
    pub fn root(&self) -> Cell {
        let count = self.working.target.len();
        Cell { mask: Mask::ALL, count, weight: self.weight(Mask::ALL, count), ..Cell::default() }
    }

    /// The weight of the `count` rows in `mask`.
    #[inline]
    pub fn weight(&self, mask: Mask, count: usize) -> f64 {
        if self.working.weights.is_some() { self.shared_weight(mask, mask) } else { count as f64 }
    }

    /// The weight of the rows in both masks.
    #[inline]
    pub fn shared_weight(&self, a: Mask, b: Mask) -> f64 {
        match self.working.weights {
            None => self.working.kernels.count_both(&self.masks, a, b) as f64,
            Some(weights) => self.working.kernels.sum_both(weights, &self.masks, a, b),
        }
    }

    /// Notes that the residuals in `mask` gain `amount`.
    #[inline]
    pub fn owe(&mut self, mask: Mask, amount: f64) {
        self.pass.updates.push(Update { mask, amount: amount as f32 });
    }

    /// Takes the split with this left cell out of the fit, and gives up its masks.
    #[inline]
    pub fn remove_split(&mut self, left: &Cell) {
        self.owe(left.mask, left.jump);
        self.masks.retire_pair(left.mask);
    }

    /// Pays the masked updates, and takes the requested sums.
    #[inline]
    pub fn run_pass(&mut self) {
        let Working { residual, weights, kernels, .. } = &mut self.working;
        kernels.run(&mut self.pass, residual, *weights, &self.masks);
        self.masks.recycle();
    }

    /// The weighted sum over `cell`, in position `request` of the last pass, of the residuals
    /// without the cell's own tree.
    #[inline]
    pub fn partial_sum(&self, request: usize, cell: &Cell) -> f64 {
        self.pass.sum(request) + (self.shift * cell.weight + cell.fitted)
    }

    /// Pays everything owed.
    pub fn settle(&mut self) {
        self.pass.clear_sums();
        if !self.pass.updates.is_empty() {
            self.run_pass();
        }
        self.working
            .kernels
            .shift(&mut self.working.residual, std::mem::take(&mut self.shift) as f32);
    }

    /// Returns to the residuals of an empty forest.
    pub fn reset(&mut self) {
        self.pass.updates.clear();
        self.shift = 0.0;
        self.working.residual.copy_from_slice(&self.working.target);
    }

    /// Lets `response` draw its unknowns.
    pub fn update(&mut self, response: &mut dyn ResponseState, rng: &mut Rng) {
        self.settle();
        self.working.total = None;
        response.update(&mut self.working, rng);
        self.total = self.working.total.unwrap_or_else(|| self.working.measure()[0]);
    }
}
