//! The distribution of an ordered class, as [`super::ordinal`] fits it.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Distribution, Point, classes};
use crate::stats::normal;
use crate::value::Value;
use crate::{Result, Rng};

pub(super) fn open(family: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(Cumulative(family.count("classes")?)))
}

/// Over this many classes.
struct Cumulative(usize);

/// Where a latent's error puts it in `class`, counting from 0.
#[inline]
fn interval(point: Point<'_>, class: usize) -> [f64; 2] {
    let cut = |at: usize, end: f64| point.parameters.get(at).map_or(end, |cut| cut - point.link[0]);
    [cut(class.wrapping_sub(1), f64::NEG_INFINITY), cut(class, f64::INFINITY)]
}

impl Distribution for Cumulative {
    fn widths(&self) -> [usize; 2] {
        [1, self.0]
    }

    #[inline]
    fn mean(&self, point: Point<'_>, class: usize) -> f64 {
        normal::within(interval(point, class))
    }

    fn sd(&self, _: Point<'_>) -> f64 {
        f64::NAN
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        classes::log_density(point, y[0], self.0, |at| normal::log_within(interval(point, at)))
    }

    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        (if y < 1.0 { 0.0 } else { normal::cdf(interval(point, y as usize - 1)[1]) }, f64::NAN)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        let latent = point.link[0] + rng.sample::<f64, _>(StandardNormal);
        (1 + point.parameters.partition_point(|&cut| cut < latent)) as f64
    }
}
