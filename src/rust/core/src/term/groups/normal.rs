//! Effects whose likelihood is normal: `s . u - u' P u / 2` on the log scale, for each group.
//!
//! The algebra is in terms of `w`, with `u = L w`, which stays sound as a variance nears zero.

use std::array::from_fn;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::covariance::Covariance;
use super::design::Design;
use crate::working::{Working, to_step};
use crate::{Rng, memory};

/// A matrix, row after row.
pub(super) type Square<const Q: usize> = [[f64; Q]; Q];

/// Flat numbers as matrices.
#[inline(always)]
pub(super) fn squares<const Q: usize>(flat: &[f64]) -> &[Square<Q>] {
    flat.as_chunks().0.as_chunks().0
}

#[inline(always)]
pub(super) fn dot<const Q: usize>(a: &[f64; Q], b: &[f64; Q]) -> f64 {
    (1..Q).fold(a[0] * b[0], |sum, k| sum + a[k] * b[k])
}

/// The product of a matrix and a vector.
#[inline(always)]
pub(super) fn times<const Q: usize>(matrix: &Square<Q>, vector: &[f64; Q]) -> [f64; Q] {
    from_fn(|k| dot(&matrix[k], vector))
}

/// Solves `lower * x = b`.
#[inline(always)]
pub(super) fn solve<const Q: usize>(lower: &Square<Q>, mut b: [f64; Q]) -> [f64; Q] {
    for k in 0..Q {
        b[k] = (0..k).fold(b[k], |rest, l| rest - lower[k][l] * b[l]) / lower[k][k];
    }
    b
}

/// The likelihood of every group's effects.
pub(super) struct Quadratics {
    pub width: usize,
    /// `P`, group after group.
    pub precisions: Vec<f64>,
    /// `s`, group after group.
    pub scores: Vec<f64>,
}

impl Quadratics {
    /// A flat likelihood.
    pub fn new(groups: usize, width: usize) -> Self {
        let zeros = |each| memory::filled(0.0, groups * each);
        Self { width, precisions: zeros(width * width), scores: zeros(width) }
    }

    /// From one pass over `values`, whose precisions are `unit` times any `weights`.
    pub fn of_values(design: &Design, values: &[f32], weights: Option<&[f32]>, unit: f64) -> Self {
        let mut sums = Self::new(design.groups, design.width);
        by_width!(design.width, sum_rows(&mut sums, design, values, weights));
        sums.precisions.iter_mut().chain(&mut sums.scores).for_each(|sum| *sum *= unit);
        sums
    }

    /// From the residuals, which lack the current `effects`.
    pub fn of_rows(design: &Design, effects: &[f64], working: &Working) -> Self {
        let (weights, unit) = (working.weights.as_deref(), 1.0 / working.variance);
        let mut sums = Self::of_values(design, &working.residual, weights, unit);
        by_width!(design.width, add_effects(&mut sums, effects));
        sums
    }

    /// The posterior means of the effects.
    pub fn means(&self, covariance: &Covariance) -> Vec<f64> {
        by_width!(self.width, place_effects(self, &covariance.factor(), &mut || 0.0))
    }

    /// Draws the covariance with the effects integrated out, then the effects.
    pub fn draw(&self, covariance: &mut Covariance, rng: &mut Rng) -> Vec<f64> {
        covariance.draw(|factor| by_width!(self.width, log_evidence(self, factor)), rng);
        let score = &mut || rng.sample(StandardNormal);
        let mut effects = by_width!(self.width, place_effects(self, &covariance.factor(), score));
        effects.iter_mut().for_each(|effect| *effect = to_step(*effect));
        effects
    }

    /// Each group's posterior under the covariance with this `factor`.
    #[inline(always)]
    pub fn posteriors<const Q: usize>(
        &self,
        factor: &Square<Q>,
    ) -> impl Iterator<Item = Posterior<Q>> {
        let groups = squares(&self.precisions).iter().zip(self.scores.as_chunks().0);
        groups.map(|(precision, score)| Posterior::new(precision, score, factor))
    }
}

/// Adds `weight * z z'` to `precision`, and `amount * z` to `score`.
#[inline(always)]
pub(super) fn add_row<const Q: usize>(
    (precision, score): (&mut Square<Q>, &mut [f64; Q]),
    z: &[f64; Q],
    weight: f64,
    amount: f64,
) {
    for k in 0..Q {
        score[k] += amount * z[k];
        (0..Q).for_each(|l| precision[k][l] += weight * z[k] * z[l]);
    }
}

fn sum_rows<const Q: usize>(
    to: &mut Quadratics,
    design: &Design,
    values: &[f32],
    weights: Option<&[f32]>,
) {
    let precisions: &mut [Square<Q>] = to.precisions.as_chunks_mut().0.as_chunks_mut().0;
    let scores = to.scores.as_chunks_mut().0;
    for (row, ((group, z), &value)) in design.rows().zip(values).enumerate() {
        let weight = weights.map_or(1.0, |weights| f64::from(weights[row]));
        add_row((&mut precisions[group], &mut scores[group]), z, weight, weight * f64::from(value));
    }
}

fn add_effects<const Q: usize>(to: &mut Quadratics, effects: &[f64]) {
    let groups = to.scores.as_chunks_mut::<Q>().0.iter_mut().zip(effects.as_chunks::<Q>().0);
    for ((score, effects), precision) in groups.zip(squares(&to.precisions)) {
        *score = from_fn(|k| score[k] + dot(&precision[k], effects));
    }
}

/// The normal posterior of one group's `w`.
pub(super) struct Posterior<const Q: usize> {
    /// `R`, the Cholesky factor of its precision `I + L' P L`.
    root: Square<Q>,
    /// `R'` times its mean.
    center: [f64; Q],
}

impl<const Q: usize> Posterior<Q> {
    #[inline(always)]
    pub fn new(precision: &Square<Q>, score: &[f64; Q], factor: &Square<Q>) -> Self {
        let columns: Square<Q> = from_fn(|k| from_fn(|l| factor[l][k]));
        let mut root = [[0.0; Q]; Q];
        for k in 0..Q {
            let weighted = times(precision, &columns[k]);
            for l in 0..=k {
                let whole = dot(&weighted, &columns[l]);
                let rest = (0..l).fold(whole, |rest, m| rest - root[k][m] * root[l][m]);
                root[k][l] = if l == k { (1.0 + rest.max(0.0)).sqrt() } else { rest / root[l][l] };
            }
        }
        Self { root, center: solve(&root, times(&columns, score)) }
    }

    /// The determinant of `R`, which is at least 1.
    #[inline(always)]
    pub fn determinant(&self) -> f64 {
        (0..Q).map(|k| self.root[k][k]).product()
    }

    /// The `w` with these standard scores.
    #[inline(always)]
    pub fn place(&self, scores: &[f64; Q]) -> [f64; Q] {
        let mut w: [f64; Q] = from_fn(|k| self.center[k] + scores[k]);
        for k in (0..Q).rev() {
            w[k] = (k + 1..Q).fold(w[k], |rest, l| rest - self.root[l][k] * w[l]) / self.root[k][k];
        }
        w
    }

    /// The standard scores of `w`.
    pub fn standardise(&self, w: &[f64; Q]) -> [f64; Q] {
        from_fn(|k| (k..Q).map(|l| self.root[l][k] * w[l]).sum::<f64>() - self.center[k])
    }
}

/// A sum of logarithms of numbers above 1. A logarithm for each would cost more than the rest.
pub(super) struct LogProduct {
    log: f64,
    product: f64,
}

impl LogProduct {
    pub const ONE: Self = Self { log: 0.0, product: 1.0 };

    #[inline(always)]
    pub fn multiply(&mut self, factor: f64) {
        self.product *= factor;
        if self.product > 1e100 {
            self.log += std::mem::replace(&mut self.product, 1.0).ln();
        }
    }

    pub fn value(self) -> f64 {
        self.log + self.product.ln()
    }
}

/// The log likelihood of the covariance, with the effects integrated out.
fn log_evidence<const Q: usize>(sums: &Quadratics, factor: &[f64]) -> f64 {
    let (mut exponent, mut determinants) = (0.0, LogProduct::ONE);
    for posterior in sums.posteriors::<Q>(&squares(factor)[0]) {
        exponent += dot(&posterior.center, &posterior.center);
        determinants.multiply(posterior.determinant());
    }
    exponent / 2.0 - determinants.value()
}

/// The effects with the standard scores that `score` gives.
fn place_effects<const Q: usize>(
    sums: &Quadratics,
    factor: &[f64],
    score: &mut dyn FnMut() -> f64,
) -> Vec<f64> {
    let factor = &squares::<Q>(factor)[0];
    let place = |posterior: Posterior<Q>| times(factor, &posterior.place(&from_fn(|_| score())));
    memory::collect(sums.posteriors(factor).map(place)).into_flattened()
}
