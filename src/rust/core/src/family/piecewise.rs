//! The distribution of a time whose hazard is constant in each bin, as [`ph`] fits it.
//!
//! The description holds the bins' `ends`, and the `horizons` to which the mean is restricted. A
//! response is its time, then that again for an event or infinity if it is censored.

use rand::RngExt;
use rand_distr::Exp1;

use super::{Distribution, Point, Row, ph, quantile};
use crate::value::Value;
use crate::{Result, Rng};

pub(super) fn open(family: &Value<'_>) -> Result<Box<dyn Distribution>> {
    let horizons = family.doubles("horizons")?.to_vec();
    Ok(Box::new(Piecewise { edges: ph::edges(family)?, horizons }))
}

struct Piecewise {
    edges: Vec<f64>,
    horizons: Vec<f64>,
}

impl Piecewise {
    /// The baseline's cumulative hazard at the start of a bin, and its hazard there.
    #[inline]
    fn baseline(&self, point: Point<'_>, bin: usize) -> (f64, f64) {
        let before = bin.checked_sub(1).map_or(0.0, |last| point.parameters[last]);
        (before, (point.parameters[bin] - before) / (self.edges[bin + 1] - self.edges[bin]))
    }

    /// The row's cumulative hazard and hazard at `time`.
    #[inline]
    fn hazards(&self, point: Point<'_>, time: f64) -> (f64, f64) {
        let (bin, risk) = (ph::locate(&self.edges, time).0, point.link[0].exp());
        let (before, hazard) = self.baseline(point, bin);
        (risk * (before + hazard * (time.max(0.0) - self.edges[bin])), risk * hazard)
    }

    /// The time at which the row's cumulative hazard reaches `cumulative`.
    fn time(&self, point: Point<'_>, cumulative: f64) -> f64 {
        let wanted = cumulative * (-point.link[0]).exp();
        let bin = point.parameters[..self.edges.len() - 2].partition_point(|&end| end < wanted);
        let (before, hazard) = self.baseline(point, bin);
        self.edges[bin] + (wanted - before) / hazard
    }
}

impl Distribution for Piecewise {
    fn widths(&self) -> [usize; 2] {
        [1, self.horizons.len()]
    }

    /// The area under the survival curve, bin by bin.
    fn mean(&self, point: Point<'_>, value: usize) -> f64 {
        let (risk, (last, share)) =
            (point.link[0].exp(), ph::locate(&self.edges, self.horizons[value]));
        let (mut area, mut survival, mut before) = (0.0, 1.0, 0.0);
        for (bin, &cumulative) in point.parameters[..=last].iter().enumerate() {
            let share = if bin == last { share } else { 1.0 };
            let whole = risk * (cumulative - std::mem::replace(&mut before, cumulative));
            let (hazard, kept) = (share * whole, (-share * whole).exp());
            let lived =
                if hazard < 1e-5 { share * (1.0 - 0.5 * hazard) } else { (1.0 - kept) / whole };
            area += survival * lived * (self.edges[bin + 1] - self.edges[bin]);
            survival *= kept;
        }
        area
    }

    /// Of the unrestricted time. The time left at the start of a bin is exponential, less what
    /// would fall past the bin's end, plus the time left there.
    fn sd(&self, point: Point<'_>) -> f64 {
        let (risk, bins) = (point.link[0].exp(), self.edges.len() - 1);
        let (mut mean, mut square) = (0.0, 0.0);
        for bin in (0..bins).rev() {
            let (width, scale) =
                (self.edges[bin + 1] - self.edges[bin], 1.0 / (risk * self.baseline(point, bin).1));
            let lost = if bin + 1 == bins { 1.0 } else { -(-width / scale).exp_m1() };
            square = 2.0 * scale * (scale * lost - width * (1.0 - lost))
                + (1.0 - lost) * (square + 2.0 * width * mean);
            mean = scale * lost + (1.0 - lost) * mean;
        }
        (square - mean * mean).sqrt()
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        let (cumulative, hazard) = self.hazards(point, y[0]);
        point.weight * (if y[y.len() - 1] > y[0] { 0.0 } else { hazard.ln() } - cumulative)
    }

    #[inline]
    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        let (cumulative, hazard) = self.hazards(point, y);
        let survival = (-cumulative).exp();
        (1.0 - survival, survival * hazard)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        self.time(point, rng.sample(Exp1))
    }

    /// Newton's method, inside the bracket that the draws' own quantiles give.
    fn quantile(&self, row: Row<'_>, probability: f64, _: f64) -> f64 {
        let cumulative = -(-probability).ln_1p();
        let times = row.points().map(|point| self.time(point, cumulative));
        let (mut low, mut high) =
            times.fold((f64::INFINITY, 0.0f64), |ends, t| (ends.0.min(t), ends.1.max(t)));
        let mut time = (low * high).sqrt();
        for _ in (0..200).take_while(|_| 0.0 < probability && probability < 1.0) {
            let (cdf, density) = quantile::mixture(self, row, time);
            *(if cdf < probability { &mut low } else { &mut high }) = time;
            let newton = time + (probability - cdf) / density;
            let next = if (low..=high).contains(&newton) { newton } else { (low * high).sqrt() };
            if (std::mem::replace(&mut time, next) - next).abs() <= 1e-6 * next {
                break;
            }
        }
        time
    }
}
