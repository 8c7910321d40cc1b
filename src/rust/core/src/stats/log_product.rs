//! Likelihood ratios over many rows, without a logarithm for each.

use super::normal;

/// The log of a product whose factors are each between 1e-200 and 1e200.
pub struct LogProduct {
    log: f64,
    product: f64,
}

impl LogProduct {
    /// The empty product.
    pub const ONE: Self = Self { log: 0.0, product: 1.0 };

    /// Multiplies by `factor` to the power `count`.
    #[inline(always)]
    pub fn times(&mut self, factor: f64, count: f64) {
        if count == 1.0 {
            self.product *= factor;
            if !(1e-100..1e100).contains(&self.product) {
                self.log += std::mem::replace(&mut self.product, 1.0).ln();
            }
        } else if count != 0.0 {
            self.log += count * factor.ln();
        }
    }

    /// Multiplies by `exp(log)`.
    #[inline]
    pub fn times_exp(&mut self, log: f64) {
        self.log += log;
    }

    /// Multiplies `count` times by the standard normal probability of `new` over that of `old`.
    #[inline(always)]
    pub fn times_intervals(&mut self, new: [f64; 2], old: [f64; 2], count: f64) {
        let (above, below) = (normal::within(new), normal::within(old));
        if above.min(below) > 1e-200 {
            self.times(above / below, count);
        } else if count != 0.0 {
            self.log += count * (normal::log_within(new) - normal::log_within(old));
        }
    }

    /// The log of the product so far.
    pub fn log(&self) -> f64 {
        self.log + self.product.ln()
    }
}

/// The log of the beta function.
pub fn log_beta(a: f64, b: f64) -> f64 {
    libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b)
}
