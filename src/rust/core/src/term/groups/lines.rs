//! Trades along any line in another term that the effects can nearly cancel.
//!
//! A trend that all groups share can lie in the trees or in every slope, and the effect of a treatment
//! given to whole groups in its own term or in their intercepts. Here the other term gains some
//! multiple of a direction, and each group's effects lose that multiple of their own fit to it. In
//! the normal case, that draws the multiple as if the effects were integrated out.

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::Groups;
use super::design::Design;
use super::normal::{Quadratics, dot};
use crate::data::Matrix;
use crate::kernels::Values;
use crate::stats::moments::{mean, root_sum_of_squares};
use crate::term::Level;
use crate::working::{Exponential, Working, to_step};
use crate::{Rng, memory};

/// A predictor stands for a slope's column if they are at least this correlated.
const ALIKE: f64 = 0.5;
/// The best step of a random walk on a normal density, in standard deviations.
const STRIDE: f64 = 2.4;

/// A column of the design, and the predictor that is most like it.
pub struct Trend {
    /// The position of the predictor.
    pub predictor: usize,
    /// The column at each row.
    pub values: Values,
}

impl Trend {
    pub(super) fn find(design: &Design, x: Matrix<'_>) -> Vec<Self> {
        let trend = |k: usize| {
            let own = memory::collect(design.values[k..].iter().step_by(design.width).copied());
            let center = mean(&own);
            let spread = root_sum_of_squares(&own, center);
            let likeness = |predictor: usize| {
                let (other, middle) = (x.column(predictor), mean(x.column(predictor)));
                let products = own.iter().zip(other).map(|(a, b)| (a - center) * (b - middle));
                let size = products.sum::<f64>().abs() / root_sum_of_squares(other, middle);
                (predictor, size / spread)
            };
            let candidates = (0..if spread > 0.0 { x.columns() } else { 0 }).map(likeness);
            let best = candidates.filter(|each| each.1 >= ALIKE).max_by(|a, b| a.1.total_cmp(&b.1));
            let values = || Values::new(own.iter().map(|&value| value as f32));
            best.map(|(predictor, _)| Self { predictor, values: values() })
        };
        (0..design.width).filter_map(trend).collect()
    }
}

impl Groups {
    /// Whether these effects can stand in for functions of a predictor.
    pub fn competes_for(&self, predictor: usize) -> bool {
        self.shared.as_ref().is_some_and(|shared| shared.holds(predictor))
            || self.trends.iter().any(|trend| trend.predictor == predictor)
    }

    /// The columns with slopes that the predictors can stand in for.
    pub fn trends(&self) -> std::sync::Arc<[Trend]> {
        self.trends.clone()
    }

    /// Draws a multiple of `direction` for another term to gain, whose own `prior` is a density of
    /// that multiple. `add` adds about that much, keeps the residuals current, and returns what it did
    /// add. The direction must not depend on what this changes.
    pub fn follow(
        &mut self,
        direction: &[f32],
        prior: Level,
        working: &mut Working,
        rng: &mut Rng,
        add: impl FnOnce(f64, &mut Working) -> f64,
    ) {
        let design = &*self.design;
        let (weights, unit) = match &working.exponential {
            Some(form) => (Some(&form.counts[..]), form.step * form.step),
            None => (working.weights.as_deref(), 1.0 / working.variance),
        };
        let fits = Quadratics::of_values(design, direction, weights, unit).means(&self.covariance);
        let left = by_width!(design.width, unexplained(design, direction, &fits));

        // The log prior of a multiple t is `score * t - precision * t^2 / 2`.
        let (mut score, mut precision) = (prior.precision * prior.mean, prior.precision);
        let inverse = self.covariance.precision();
        for (fit, effects) in fits.chunks(design.width).zip(self.effects.chunks(design.width)) {
            for (k, row) in inverse.as_slice().chunks(design.width).enumerate() {
                let pull: f64 = row.iter().zip(fit).map(|(a, b)| a * b).sum();
                (score, precision) = (score + pull * effects[k], precision + pull * fit[k]);
            }
        }
        let normal: f64 = rng.sample(StandardNormal);
        let multiple = if let Some(form) = &working.exponential {
            let whole =
                precision + unit * working.kernels.moments(&left, &left, Some(&form.counts))[1];
            let step = STRIDE * normal / whole.sqrt();
            let log_ratio =
                step * (score - precision * step / 2.0) + gain(form, working, &left, step);
            if log_ratio + rng.sample::<f64, _>(Exp1) > 0.0 { step } else { return }
        } else {
            let whole = precision + unit * working.moments(&left, &left)[1];
            (score + unit * working.moments(&left, &working.residual)[1]) / whole
                + normal / whole.sqrt()
        };
        let added = add(multiple, working);
        let moved =
            self.effects.iter().zip(&fits).map(|(effect, fit)| effect - to_step(added * fit));
        self.assign(memory::collect(moved), working);
    }
}

/// What is left of `direction` at each row once its group has `fits` to it.
fn unexplained<const Q: usize>(design: &Design, direction: &[f32], fits: &[f64]) -> Values {
    let (fits, mut left) = (fits.as_chunks::<Q>().0, Values::new(direction.iter().copied()));
    for (left, (group, z)) in left.iter_mut().zip(design.rows()) {
        *left -= dot(&fits[group], z) as f32;
    }
    left
}

/// The log likelihood ratio of adding `multiple` times `change` to the fit.
fn gain(form: &Exponential, working: &Working, change: &[f32], multiple: f64) -> f64 {
    let rows = form.counts.iter().zip(form.exposures.iter()).zip(working.fit().zip(change));
    let each = rows.map(|((&count, &exposure), (fit, &change))| {
        let (f, change) = (form.step * f64::from(fit), form.step * multiple * f64::from(change));
        f64::from(count) * change - f64::from(exposure) * f.exp() * change.exp_m1()
    });
    each.sum()
}
