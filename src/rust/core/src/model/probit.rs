//! A binary response, through the latent normal variables of Albert and Chib (1993).

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{
    Rescaling, Response, ResponseState, Scale, Working, normal, to_step, truncated_normal,
};
use crate::{Error, Result, Rng};

/// The steps in one standard deviation of a latent. Sums are exact up to 128 of those.
const UNIT_STEPS: f64 = (1 << 17) as f64;
/// From this margin on, the probability of the observed class is 1 to fifteen digits.
const CERTAIN: f64 = 8.0;
/// The latents drawn together, few enough to stay in the first-level cache.
const BATCH: usize = 256;

/// `P(y[i] = 1) = Phi(center + offset[i] + sum of trees)`.
pub struct Probit {
    /// 1 for an event and -1 otherwise.
    signs: Vec<f32>,
    /// `center + offset`, in steps.
    known: Vec<f32>,
    center: f64,
}

impl Probit {
    /// A model for `events`, with f(x) shrunk toward `center`.
    pub fn new(events: &[bool], center: f64, offset: Option<&[f64]>) -> Result<Self> {
        Error::require(offset.is_none_or(|o| o.len() == events.len()), "each row has one offset")?;
        let known =
            |row: usize| ((center + offset.map_or(0.0, |offset| offset[row])) * UNIT_STEPS) as f32;
        let known: Vec<f32> = (0..events.len()).map(known).collect();
        Error::require(known.iter().all(|known| known.is_finite()), "offsets are finite")?;
        let signs = events.iter().map(|&event| if event { 1.0 } else { -1.0 }).collect();
        Ok(Self { signs, known, center })
    }
}

impl Response for Probit {
    fn rows(&self) -> usize {
        self.signs.len()
    }

    fn scale(&self) -> Scale {
        Scale { center: self.center, step: 1.0 / UNIT_STEPS }
    }

    fn half_range(&self) -> f64 {
        3.0 * UNIT_STEPS
    }

    fn start(&self, target: &mut [f32]) -> Box<dyn ResponseState + '_> {
        target.fill(0.0);
        Box::new(Latents { model: self, mean_fit: 0.0 })
    }
}

struct Latents<'a> {
    model: &'a Probit,
    mean_fit: f64,
}

impl ResponseState for Latents<'_> {
    /// A latent is its mean plus a residual, and has the sign of its row. So `sign * residual` is a
    /// standard normal above `-sign * mean`.
    fn update(&mut self, working: &mut Working<'_>, rng: &mut Rng) {
        let (mut bounds, mut draws) = ([0.0; BATCH], [0.0; BATCH]);
        let rows = working.target.chunks_mut(BATCH).zip(working.residual.chunks_mut(BATCH));
        let data = self.model.signs.chunks(BATCH).zip(self.model.known.chunks(BATCH));
        let mut total_fit = 0;
        for ((target, residual), (signs, known)) in rows.zip(data) {
            let count = target.len();
            let (residual, signs, known) =
                (&mut residual[..count], &signs[..count], &known[..count]);
            for row in 0..count {
                target[row] -= residual[row];
                bounds[row] = f64::from(-signs[row] * (target[row] + known[row])) / UNIT_STEPS;
            }
            total_fit += target.iter().map(|&fit| fit as i64).sum::<i64>();
            truncated_normal::fill_above(&bounds[..count], &mut draws, rng);
            for row in 0..count {
                residual[row] = signs[row] * to_step(draws[row] * UNIT_STEPS) as f32;
                target[row] += residual[row];
            }
        }
        self.mean_fit = total_fit as f64 / self.model.rows() as f64;
    }

    fn variance(&self) -> f64 {
        UNIT_STEPS * UNIT_STEPS
    }

    /// The average of f(x) over the training rows.
    fn trace(&self) -> f64 {
        self.model.scale().apply(self.mean_fit)
    }

    /// A random walk on the log of the factor, with the latents integrated out. Given them, the
    /// factor could hardly move when the signal is strong, though only the rows near the boundary
    /// between the classes say anything about it. The best step depends on how many those are, so
    /// it is drawn from a wide range.
    fn propose_rescaling(&self, working: &Working<'_>, rng: &mut Rng) -> Rescaling {
        let step = (rng.random_range(3.0..12.0) / (self.model.rows() as f64).sqrt()).min(1.0);
        let factor = (step * rng.sample::<f64, _>(StandardNormal)).exp();
        let normal = normal::tabulated();
        let fits = working
            .target
            .iter()
            .zip(working.residual.iter())
            .map(|(target, residual)| target - residual);
        let (mut log_ratio, mut ratio) = (0.0, 1.0);
        for ((fit, &sign), &known) in fits.zip(&self.model.signs).zip(&self.model.known) {
            let chance = |factor: f64| {
                let margin =
                    f64::from(sign) * (factor * f64::from(fit) + f64::from(known)) / UNIT_STEPS;
                if margin > CERTAIN { 1.0 } else { normal(margin).0 }
            };
            ratio *= chance(factor) / chance(1.0);
            // A logarithm for every row would cost more than the rest.
            if !(1e-100..1e100).contains(&ratio) {
                log_ratio += std::mem::replace(&mut ratio, 1.0).ln();
            }
        }
        Rescaling { factor, odds: factor * (log_ratio + ratio.ln()).exp() }
    }
}
