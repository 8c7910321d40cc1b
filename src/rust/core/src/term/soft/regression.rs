//! One soft tree as a normal regression, with its leaves integrated out or drawn.
//!
//! Coefficient 0 is the tree's base, and coefficient `s + 1` the jump of split `s`, whose regressor
//! is each row's share in the split's left child. Leaves are independent with one variance. So the
//! prior precision of two coefficients is the number of leaves that both enter, and the change from
//! leaves to coefficients has determinant 1.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::width::leaf_spread;
use crate::Rng;
use crate::prior::Evidence;
use crate::working::to_step;

/// Each diagonal entry gains this share, which is more than sums in double precision can be off by. So
/// the matrix stays positive even where a response without noise leaves the prior no weight.
const ROUNDING: f64 = 1e-13;

/// What every tree of a sweep shares.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    pub variance: f64,
    /// The noise variance over that of a leaf.
    pub prior_weight: f64,
}

impl Noise {
    /// For a tree of this `width`.
    #[inline]
    pub fn at(self, width: f32) -> Self {
        Self { prior_weight: self.prior_weight / leaf_spread(width).powi(2), ..self }
    }
}

/// Where entry `(a, b)` of a symmetric matrix lies in its lower triangle, for `b <= a`.
#[inline]
pub(super) fn entry(a: usize, b: usize) -> usize {
    a * (a + 1) / 2 + b
}

#[derive(Default)]
pub(super) struct Regression {
    /// The node that each split divides.
    pub nodes: Vec<usize>,
    /// The weighted sums of the products of regressors.
    pub products: Vec<f64>,
    /// The weighted sum of each regressor times the residual without this tree.
    pub totals: Vec<f64>,
    /// The posterior precision as `L D L'`, with `1 / D` on the diagonal.
    factor: Vec<f64>,
    /// `totals` times the inverse of `L`.
    solved: Vec<f64>,
    /// The leaves at or below each node.
    leaves: Vec<f64>,
}

impl Regression {
    #[inline]
    fn add_prior(&mut self, prior_weight: f64) {
        self.leaves.clear();
        self.leaves.resize(2 * self.nodes.len() + 1, prior_weight);
        for (split, &node) in self.nodes.iter().enumerate().rev() {
            let shared = self.leaves[2 * split + 1];
            self.leaves[node] = shared + self.leaves[2 * split + 2];
            self.factor[entry(split + 1, 0)] += shared;
            let mut above = 2 * split + 1;
            while above > 0 {
                if above % 2 == 1 {
                    self.factor[entry(split + 1, above.div_ceil(2))] += shared;
                }
                above = self.nodes[(above - 1) / 2];
            }
        }
        self.factor[0] += self.leaves[0];
    }

    /// Gets ready to draw.
    #[inline]
    pub fn solve(&mut self, noise: Noise) {
        self.factor.clone_from(&self.products);
        self.solved.clone_from(&self.totals);
        self.add_prior(noise.prior_weight);
        for a in 0..self.solved.len() {
            let (done, row) = self.factor.split_at_mut(entry(a, 0));
            for b in 1..a {
                let earlier = row[..b].iter().zip(&done[entry(b, 0)..]);
                row[b] -= earlier.map(|(scaled, lower)| scaled * lower).sum::<f64>();
            }
            let mut pivot = row[a] * (1.0 + ROUNDING);
            for b in 0..a {
                let lower = row[b] * done[entry(b, b)];
                pivot -= lower * std::mem::replace(&mut row[b], lower);
                self.solved[a] -= lower * self.solved[b];
            }
            // The prior alone gives this much, so anything less is rounding.
            row[a] = 1.0 / pivot.max(0.5 * noise.prior_weight);
        }
    }

    /// The likelihood. Leaves out the sum of squared residuals, which no move changes.
    #[inline]
    pub fn evidence(&self, noise: Noise) -> Evidence {
        let half_precision = 0.5 / noise.variance;
        self.solved.iter().enumerate().fold(Evidence::EVEN, |evidence, (a, solved)| {
            let inverse = self.factor[entry(a, a)];
            evidence.and(noise.prior_weight * inverse, solved * solved * inverse * half_precision)
        })
    }

    /// Draws the coefficients from their posterior, each to the nearest step.
    #[inline]
    pub fn draw(&mut self, noise: Noise, rng: &mut Rng) -> &[f64] {
        for (a, solved) in self.solved.iter_mut().enumerate() {
            let (inverse, normal) =
                (self.factor[entry(a, a)], rng.sample::<f64, _>(StandardNormal));
            *solved = *solved * inverse + normal * (noise.variance * inverse).sqrt();
        }
        for a in (0..self.solved.len()).rev() {
            // Rounding first lets the earlier coefficients make up for it.
            self.solved[a] = to_step(self.solved[a]);
            for b in 0..a {
                self.solved[b] -= self.factor[entry(a, b)] * self.solved[a];
            }
        }
        &self.solved
    }
}
