//! One chain's sweep, for either penalty.

use nalgebra::DVector;
use rand::{RngExt, SeedableRng};
use rand_distr::{ChiSquared, Exp1, Gamma, StandardNormal};

use super::marginal::{Kernel, Marginal};
use super::{Lambda, Output, Penalty, Prior, Reduced};
use crate::workers::Monitor;
use crate::{Error, Result, Rng};

/// This many Metropolis steps leave the precision nearly independent of where it was.
const MOST_STEPS: usize = 10;
/// The widest step in the log precision, which suits a posterior as wide as the prior.
const WIDEST_STEP: f64 = 4.0;

pub(super) struct Chain<'a> {
    data: &'a Reduced,
    prior: Prior,
    kernel: Kernel,
    local: DVector<f64>,
    precision: f64,
    rng: Rng,
}

impl<'a> Chain<'a> {
    /// Starts at the prior means.
    pub fn new(data: &'a Reduced, prior: Prior, seed: u64) -> Result<Self> {
        let positive = |value: f64| value > 0.0 && value.is_finite();
        let (power, local) = if prior.penalty == Penalty::Lasso { (2, 2.0) } else { (1, 1.0) };
        let (precision, valid) = match prior.lambda {
            Lambda::Fixed(lambda) => (lambda.powi(power), positive(lambda)),
            Lambda::Gamma(shape, rate) => (shape / rate, positive(shape) && positive(rate)),
        };
        Error::require(valid && prior.sigma.is_none_or(positive), "the prior is positive")?;
        Ok(Self {
            data,
            prior,
            kernel: Kernel::ridge(data),
            local: DVector::repeat(data.x.ncols(), local),
            precision,
            rng: Rng::seed_from_u64(seed),
        })
    }

    /// Draws the precision, sigma and beta as one block given the local variances, and then those
    /// given the rest.
    pub fn sweep(&mut self, output: Option<&mut Output>, monitor: &Monitor) -> Result<()> {
        let lasso = self.prior.penalty == Penalty::Lasso;
        if lasso {
            self.kernel = Kernel::lasso(self.data, self.local.as_slice(), monitor)?;
        }
        let marginal = self.update_precision(monitor)?;
        // The ridge's next sweep depends on the precision alone.
        if !lasso && output.is_none() {
            return Ok(());
        }
        let sigma = self.draw_sigma(&marginal);
        let standardised = self.draw_beta_over_sigma(&marginal, sigma);
        if let Some(output) = output {
            output.beta.extend(standardised.iter().map(|beta| beta * sigma));
            output.level.push(sigma * self.rng.sample::<f64, _>(StandardNormal));
            output.sigma.push(sigma);
            output.lambda.push(if lasso { self.precision.sqrt() } else { self.precision });
        }
        if lasso {
            self.draw_locals(&standardised);
            self.redraw_precision();
        }
        Ok(())
    }

    /// Metropolis steps in the log precision, with beta and sigma integrated out. Given beta, the
    /// precision could move by only 1 / sqrt(p) in a sweep.
    fn update_precision(&mut self, monitor: &Monitor) -> Result<Marginal> {
        let mut current = Marginal::new(self.data, &self.kernel, self.precision)
            .ok_or(Error::Invalid("lambda is on the scale of the predictors"))?;
        let Lambda::Gamma(shape, rate) = self.prior.lambda else { return Ok(current) };
        let (df, sigma) = (self.data.df, self.prior.sigma);
        let log_density = |at: &Marginal| {
            let misfit = sigma.map_or_else(|| df * at.squares.ln(), |s| at.squares / (s * s));
            shape * at.precision.ln() - rate * at.precision - (at.log_determinant + misfit) / 2.0
        };
        let (rows, columns) = self.data.x.shape();
        let steps = match self.kernel {
            Kernel::Diagonal(_) => MOST_STEPS,
            // About as many as cost what the kernel did.
            Kernel::Full(_) => (columns / rows).clamp(1, MOST_STEPS),
        };
        // 2.4 times the least standard deviation that the posterior can have. Each step takes a
        // width between the two extremes at random, so nothing needs tuning.
        let narrowest = 2.4 / (shape + rows as f64 / 2.0).sqrt();
        for _ in 0..steps {
            monitor.check()?;
            let width = narrowest * (WIDEST_STEP / narrowest).powf(self.rng.random());
            let step = width * self.rng.sample::<f64, _>(StandardNormal);
            let threshold = log_density(&current) - self.rng.sample::<f64, _>(Exp1);
            current = Marginal::new(self.data, &self.kernel, current.precision * step.exp())
                .filter(|proposal| log_density(proposal) > threshold)
                .unwrap_or(current);
        }
        self.precision = current.precision;
        Ok(current)
    }

    fn draw_sigma(&mut self, marginal: &Marginal) -> f64 {
        self.prior.sigma.unwrap_or_else(|| {
            let spread = ChiSquared::new(self.data.df).expect("there are two rows");
            (marginal.squares / self.rng.sample(spread)).sqrt()
        })
    }

    /// Draws coefficients and a response from the prior, then corrects the coefficients by their
    /// regression on the gap to the real response. No p by p matrix is needed.
    fn draw_beta_over_sigma(&mut self, marginal: &Marginal, sigma: f64) -> DVector<f64> {
        let mut normal = || self.rng.sample::<f64, _>(StandardNormal);
        let variances = &self.local / marginal.precision;
        let mut beta = variances.map(|variance| variance.sqrt() * normal());
        let mut gap = self.data.y.map(|y| y / sigma - normal());
        gap.gemv(-1.0, &self.data.x, &beta, 1.0);
        marginal.solve(&mut gap);
        beta.cmpy(1.0, &variances, &(&self.data.x_transposed * gap), 1.0);
        beta
    }

    fn draw_locals(&mut self, standardised: &DVector<f64>) {
        let lambda = self.precision.sqrt();
        self.local.zip_apply(standardised, |local, beta| {
            *local = draw_local(lambda * beta.abs(), &mut self.rng);
        });
    }

    /// Park and Casella's step, which holds each `tau^2 = local / precision` still. It moves well
    /// where the data pin the coefficients down.
    fn redraw_precision(&mut self) {
        let Lambda::Gamma(shape, rate) = self.prior.lambda else { return };
        let unit = Gamma::new(shape + self.local.len() as f64, 1.0).expect("the shape is positive");
        let precision = self.rng.sample(unit) / (rate + self.local.sum() / self.precision / 2.0);
        self.local *= precision / self.precision;
        self.precision = precision;
    }
}

/// The reciprocal of an inverse Gaussian with mean `1 / size` and shape 1, by choosing between the
/// two roots of a chi-squared draw. The usual formula, as in rand_distr, is a difference that
/// cancels to zero once a coefficient is tiny.
pub(super) fn draw_local(size: f64, rng: &mut Rng) -> f64 {
    let half = rng.sample::<f64, _>(StandardNormal).powi(2) / 2.0;
    let larger = size + half + (half * (half + 2.0 * size)).sqrt();
    if rng.random::<f64>() * (larger + size) <= larger { larger } else { size * size / larger }
}
