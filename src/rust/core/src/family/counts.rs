//! What the families of counts share: a log link, exposures, and whole-number quantiles.
//!
//! The description holds `y`, any `offset`, any `weights`, which count rows, and the `center` toward
//! which f(x) is shrunk. Its `half_range` is k prior standard deviations.

use rand::RngExt;
use rand_distr::Poisson;

use super::{Distribution, Row, quantile};
use crate::value::Value;
use crate::working::{LOG_STEP, Scale};
use crate::{Error, Result, Rng, memory};

/// The rows of a model with a log link.
pub(super) struct Counts {
    pub y: Vec<f64>,
    pub weights: Vec<f64>,
    /// `exp(center + offset)`.
    pub exposures: Vec<f64>,
    pub scale: Scale,
    /// In steps.
    pub half_range: f64,
}

impl Counts {
    /// The counts are the field `name`.
    pub fn read(family: &Value<'_>, name: &'static str) -> Result<Self> {
        let (rows, center) = (family.doubles(name)?.len(), family.number("center")?);
        let column = |name, default: f64| {
            let given = family.by_row(name, rows)?;
            Ok(memory::collect((0..rows).map(|row| given.map_or(default, |given| given[row]))))
        };
        let (y, weights) = (column(name, 0.0)?, column("weights", 1.0)?);
        let mut exposures = column("offset", 0.0)?;
        exposures.iter_mut().for_each(|offset| *offset = (center + *offset).exp());
        let usable = y.iter().chain(&weights).all(|&value| value >= 0.0);
        Error::require(usable, "no count or weight is negative")?;
        let usable = exposures.iter().all(|&exposure| (exposure as f32).is_normal());
        Error::require(usable, "the offsets are on the log scale")?;
        let half_range = family.number("half_range")? / LOG_STEP;
        Error::require(half_range > 0.0, "the prior on f(x) is proper")?;
        Ok(Self { y, weights, exposures, half_range, scale: Scale { center, step: LOG_STEP } })
    }

    /// Each row's count times its weight.
    pub fn weighted(&self) -> impl ExactSizeIterator<Item = f32> {
        self.y.iter().zip(&self.weights).map(|(y, weight)| (y * weight) as f32)
    }
}

/// Below this count, adding up the probabilities is quicker than an incomplete gamma or beta.
pub(super) const FEW: f64 = 48.0;

/// The probabilities at or below `y` and at it, from that of zero and the `ratio` of each count's to
/// the one before.
#[inline]
pub(super) fn add_up(y: f64, zero: f64, ratio: impl Fn(f64) -> f64) -> (f64, f64) {
    (1..=y as u32).fold((zero, zero), |(below, mass), count| {
        let mass = mass * ratio(count.into());
        (below + mass, mass)
    })
}

/// A Poisson variable.
pub(super) fn draw(mean: f64, rng: &mut Rng) -> f64 {
    // Only a mean of zero, or one so large that the noise is lost in it, is refused.
    Poisson::new(mean).map_or(mean.round(), |poisson| rng.sample(poisson))
}

/// The least count at which the predictive distribution function reaches `probability`. The
/// family's [`Distribution::cdf`] gives the probability of the count as its density.
///
/// Newton's method, kept inside a bracket that shrinks at every turn.
pub(super) fn quantile(family: &impl Distribution, row: Row<'_>, probability: f64) -> f64 {
    if probability >= 1.0 {
        return f64::INFINITY;
    }
    let mean = row.points().map(|point| family.mean(point, 0)).sum::<f64>() / row.draws as f64;
    // The answer is above `low`, and by Markov's inequality at most `high`.
    let (mut low, mut high, mut y) = (-1.0, (mean / (1.0 - probability)).ceil(), mean.floor());
    for _ in 0..200 {
        let (cdf, mass) = quantile::mixture(family, row, y);
        if cdf < probability {
            low = y;
        } else if cdf - mass < probability && probability > 0.0 {
            return y;
        } else {
            high = (y - 1.0).max(0.0);
        }
        if high - low <= 1.0 {
            break;
        }
        let newton = (y + (probability - cdf) / mass).ceil();
        y = if low < newton && newton <= high { newton } else { low.midpoint(high).ceil() };
    }
    high
}
