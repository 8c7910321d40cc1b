//! The soft forest's side of its trades with group effects.

use rand::RngExt;

use super::SoftForest;
use super::backfit::{add_fit, assign, share_out};
use super::width::leaf_spread;
use crate::Rng;
use crate::kernels::Values;
use crate::term::{Groups, Level};
use crate::working::{Working, to_step};

/// The most jumps that trade in one sweep.
const MOST_TRADES: usize = 4;
/// A pass rounds to whole steps, so shares are read off a jump of this many.
const WHOLE: f32 = (1 << 20) as f32;

impl SoftForest {
    /// Moves some of the jumps that only columns which the groups can stand in for lead to.
    pub(super) fn trade_jumps(
        &mut self,
        groups: &mut Groups,
        working: &mut Working,
        rng: &mut Rng,
    ) {
        let mut contested = Vec::new();
        for (number, tree) in self.trees.iter().enumerate() {
            let is_contested = |&left: &usize| {
                let competes = |node: usize| groups.competes_for(tree[node].rule.column as usize);
                tree.ancestors(left).all(competes)
            };
            contested.extend(tree.lefts().filter(is_contested).map(|left| (number, left)));
        }
        for _ in 0..contested.len().min(MOST_TRADES) {
            let (number, left) = contested[rng.random_range(0..contested.len())];
            self.trade_jump(number, left, groups, working, rng);
        }
    }

    fn trade_jump(
        &mut self,
        number: usize,
        left: usize,
        groups: &mut Groups,
        working: &mut Working,
        rng: &mut Rng,
    ) {
        let (tree, width) = (&self.trees[number], self.widths[number]);
        let values = tree.leaves_below(left).map(|leaf| tree[leaf].data.value);
        let (count, total) = values.fold((0.0, 0.0), |sums, value| (sums.0 + 1.0, sums.1 + value));
        let tau = self.leaf_prior.tau() * leaf_spread(width);
        let prior = Level { mean: -total / count, precision: count / tau.powi(2) };
        let mut shares = Values::zeros(working.residual.len());
        share_out(&mut self.room.program, &self.shared.gates, tree, width, 0);
        self.room.program.add(0.0, std::iter::once((left as u32, WHOLE)));
        self.apply_pending(&mut shares);
        shares.iter_mut().for_each(|share| *share /= WHOLE);
        groups.follow(&shares, prior, working, rng, |amount, working| {
            let (tree, amount) = (&mut self.trees[number], to_step(amount));
            share_out(&mut self.room.program, &self.shared.gates, tree, width, 0);
            add_fit(&mut self.room.program, tree, 1.0);
            assign(tree, |jump, old| if jump == left.div_ceil(2) { old + amount } else { old });
            add_fit(&mut self.room.program, tree, -1.0);
            self.apply_pending(&mut working.residual);
            amount
        });
    }
}
