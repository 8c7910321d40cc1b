//! A burn-in that goes on while the fit is still improving.
//!
//! The measure is the mean log density of some training rows; for regression it rises as log sigma
//! falls. When the burn-in is due to end, its second half is compared with the quarter before. If
//! the gain is large, the length doubles. Each chain decides alone, so that neither threads nor a
//! cluster can change the result.

use crate::chain::Chain;
use crate::data::Matrix;
use crate::family::{self, Distribution, Point};
use crate::value::Value;
use crate::working::Scale;
use crate::{Result, memory};

/// The most rows that are measured,
const MOST_ROWS: usize = 4096;
/// once in this many sweeps.
const EVERY: usize = 8;
/// A gain below this changes no prediction much, however sure it is.
const LEAST_GAIN: f64 = 0.01;

/// The training responses, as the measure needs them.
pub struct Gauge<'a> {
    family: Box<dyn Distribution>,
    y: Matrix<'a>,
    weights: Option<&'a [f64]>,
    offset: Option<&'a [f64]>,
    /// The most sweeps that a burn-in may grow to.
    longest: usize,
}

impl<'a> Gauge<'a> {
    /// Reads the `family` to open, `y`, `longest`, and any `weights` and `offset`.
    pub fn read(gauge: &'a Value<'a>) -> Result<Self> {
        let y = gauge.matrix("y")?;
        Ok(Self {
            family: family::open(gauge.get("family")?)?,
            weights: gauge.by_row("weights", y.rows())?,
            offset: gauge.by_row("offset", y.rows())?,
            longest: gauge.count("longest")?,
            y,
        })
    }

    fn measure(&self, chain: &Chain, scales: &[Scale]) -> f64 {
        let stride = self.y.rows().div_ceil(MOST_ROWS);
        let fits = (0..scales.len()).map(|number| chain.fit(number).step_by(stride));
        let (mut fits, parameters) = (fits.collect::<Vec<_>>(), chain.family().save());
        let (mut link, mut y) = (vec![0.0; scales.len()], vec![0.0; self.y.columns()]);
        let rows = (0..self.y.rows()).step_by(stride);
        let density = |row: usize| {
            for ((link, fits), scale) in link.iter_mut().zip(&mut fits).zip(scales) {
                *link = scale.apply(fits.next().unwrap_or(0.0).into());
            }
            link[0] += self.offset.map_or(0.0, |offset| offset[row]);
            y.iter_mut().enumerate().for_each(|(column, y)| *y = self.y.column(column)[row]);
            let weight = self.weights.map_or(1.0, |weights| weights[row]);
            self.family.log_density(Point { link: &link, parameters: &parameters, weight }, &y)
        };
        rows.clone().map(density).sum::<f64>() / rows.len() as f64
    }
}

/// The burn-in of one chain.
pub struct BurnIn<'a> {
    /// Its length as it now stands.
    pub length: usize,
    first: usize,
    /// `None` keeps the first length.
    gauge: Option<&'a Gauge<'a>>,
    scales: &'a [Scale],
    measures: Vec<f64>,
}

impl<'a> BurnIn<'a> {
    /// One of `first` sweeps, which may grow if there is a `gauge`.
    pub fn new(first: usize, gauge: Option<&'a Gauge<'a>>, scales: &'a [Scale]) -> Self {
        Self { length: first, first, gauge, scales, measures: Vec::new() }
    }

    /// Takes note of a chain that has made `done` sweeps.
    pub fn observe(&mut self, done: usize, chain: &Chain) {
        let Some(gauge) = self.gauge.filter(|gauge| self.length < gauge.longest) else {
            return;
        };
        if done.is_multiple_of(EVERY) {
            let needed = 4 * done + 4 * EVERY > self.first;
            let measure = if needed { gauge.measure(chain, self.scales) } else { f64::NAN };
            memory::extend(&mut self.measures, [measure]);
        }
        if done == self.length && self.gain() > self.threshold(gauge.y.rows()) {
            self.length = gauge.longest.min(2 * self.length);
        }
    }

    fn gain(&self) -> f64 {
        let mean = |part: &[f64]| part.iter().sum::<f64>() / part.len() as f64;
        let count = self.measures.len();
        mean(&self.measures[count / 2..]) - mean(&self.measures[count / 4..count / 2])
    }

    /// A chain that has settled still wanders by about the posterior standard deviation of log
    /// sigma. Starting to grow takes three times that, so that noisy data seldom pay.
    fn threshold(&self, rows: usize) -> f64 {
        let wander = (0.5 / rows as f64).sqrt().max(LEAST_GAIN);
        if self.length == self.first { 3.0 * wander } else { wander }
    }
}
