//! The covariance of a group's effects, its prior, and its draw.
//!
//! Each standard deviation is half-Cauchy, with a third of the predictor's half range as its scale.
//! Each block's correlation matrix is uniform. That makes the partial correlations of each column
//! with an earlier one, given those earlier still, independent Beta variables (Lewandowski,
//! Kurowicka and Joe 2009).

use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::Exp1;

use crate::{Error, Result, Rng};

/// A slice has shrunk to the current point long before this many tries.
const MAX_TRIES: usize = 200;

#[derive(Clone)]
pub(super) struct Covariance {
    /// The scale of the half-Cauchy, in steps.
    pub scale: f64,
    /// It is cut off at this many scales.
    cutoff: f64,
    /// Each standard deviation in steps, then the partial correlation of each of `pairs`.
    unknowns: Vec<f64>,
    /// A column, an earlier one of its block, and the power of `1 - r^2` in their prior.
    pairs: Vec<(usize, usize, f64)>,
    width: usize,
}

impl Covariance {
    pub fn new(blocks: &[usize], half_range: f64, cutoff: f64) -> Self {
        let (width, scale, mut pairs) = (blocks.len(), half_range / 3.0, Vec::new());
        for column in 0..width {
            for earlier in (0..column).filter(|&earlier| blocks[earlier] == blocks[column]) {
                let after = blocks[earlier + 1..].iter().filter(|&&block| block == blocks[column]);
                pairs.push((column, earlier, (after.count() - 1) as f64 / 2.0));
            }
        }
        let unknowns = [vec![scale; width], vec![0.0; pairs.len()]].concat();
        Self { scale, cutoff, unknowns, pairs, width }
    }

    /// The Cholesky factor, row after row.
    pub fn factor(&self) -> Vec<f64> {
        let (width, mut factor) = (self.width, vec![0.0; self.width.pow(2)]);
        (0..width).for_each(|k| factor[k * width + k] = self.unknowns[k]);
        for (&(column, earlier, _), partial) in self.pairs.iter().zip(&self.unknowns[width..]) {
            let row = &mut factor[column * width..];
            row[earlier] = partial * row[column];
            row[column] *= (1.0 - partial * partial).sqrt();
        }
        factor
    }

    /// The inverse of the covariance.
    pub fn precision(&self) -> DMatrix<f64> {
        let factor = DMatrix::from_row_slice(self.width, self.width, &self.factor());
        let inverse =
            factor.solve_lower_triangular_unchecked(&DMatrix::identity(self.width, self.width));
        inverse.tr_mul(&inverse)
    }

    /// The standard deviations, then the correlations, of the effects of the columns that `transform`
    /// takes to the standardised ones.
    pub fn describe(&self, transform: &DMatrix<f64>) -> Vec<f64> {
        let factor = DMatrix::from_row_slice(self.width, self.width, &self.factor());
        let mut factor = transform.tr_mul(&factor);
        let mut values = Vec::new();
        for mut row in factor.row_iter_mut() {
            // In two stages, since the squares of extreme units would overflow.
            let largest = row.amax();
            row /= largest;
            values.push(largest * row.normalize_mut());
        }
        values.extend(self.pairs.iter().map(|&(a, b, _)| factor.row(a).dot(&factor.row(b))));
        values
    }

    /// Draws each unknown by slice sampling (Neal 2003), given the log likelihood of a factor.
    ///
    /// A slice shrinks from the unknown's whole range, so there is no width to tune. A standard
    /// deviation is taken as the angle whose tangent it is, on which its prior is flat.
    pub fn draw(&mut self, mut log_likelihood: impl FnMut(&[f64]) -> f64, rng: &mut Rng) {
        let mut current = log_likelihood(&self.factor());
        for at in 0..self.unknowns.len() {
            let (old, scale) = (self.unknowns[at], self.scale);
            let power = at.checked_sub(self.width).map(|pair| self.pairs[pair].2);
            let log_prior =
                |value: f64| power.map_or(0.0, |power| power * (-value * value).ln_1p());
            let (start, mut low, mut high) = match power {
                Some(_) => (old, -1.0, 1.0),
                None => ((old / scale).atan(), 0.0, self.cutoff.atan()),
            };
            let height = current + log_prior(old) - rng.sample::<f64, _>(Exp1);
            for _ in 0..MAX_TRIES {
                let point = low + (high - low) * rng.random::<f64>();
                self.unknowns[at] = if power.is_some() { point } else { scale * point.tan() };
                let found = log_likelihood(&self.factor());
                if found + log_prior(point) >= height {
                    current = found;
                    break;
                }
                self.unknowns[at] = old;
                *(if point < start { &mut low } else { &mut high }) = point;
            }
        }
    }

    /// The prior ratio of multiplying every standard deviation by `factor`, as a density of the first.
    pub fn rescaling_odds(&self, factor: f64) -> f64 {
        let ratio = |sd: &f64| {
            let (old, new) = (sd / self.scale, factor * sd / self.scale);
            if new < self.cutoff { factor * (1.0 + old * old) / (1.0 + new * new) } else { 0.0 }
        };
        self.unknowns[..self.width].iter().map(ratio).product::<f64>() / factor
    }

    pub fn rescale(&mut self, factor: f64) {
        self.unknowns[..self.width].iter_mut().for_each(|sd| *sd *= factor);
    }

    pub fn save(&self) -> Vec<f64> {
        self.unknowns.clone()
    }

    pub fn restore(&mut self, saved: &[f64]) -> Result<()> {
        let usable = saved.len() == self.unknowns.len()
            && saved[..self.width].iter().all(|sd| sd.is_normal() && *sd > 0.0)
            && saved[self.width..].iter().all(|partial| partial.abs() < 1.0);
        Error::require(usable, "the covariance of the groups was saved")?;
        self.unknowns = saved.to_vec();
        Ok(())
    }
}
