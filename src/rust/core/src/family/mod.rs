//! The distribution of the response given its predictors. A family knows no trees.
//!
//! Each has one file with two functions, named in [`KINDS`]: `read` makes the [`Family`] of one
//! chain, and `open` the [`Distribution`] that every question to a fit goes through.

mod aft;
mod binomial;
mod classes;
mod counts;
mod cumulative;
mod distribution;
mod gaussian;
mod latents;
mod logit;
mod multinomial;
mod negbin;
mod noise;
mod ordinal;
mod ph;
mod piecewise;
mod poisson;
mod probit;
mod quantile;
mod student;
mod variance;

pub use distribution::{Distribution, Point, Quantity, Row};

use crate::kernels::Values;
use crate::rescaling::Rescaling;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Scale, Working};
use crate::{Error, Result, Rng};

/// Every family, by the `name` in its description.
const KINDS: &[Kind] = &[
    Kind { name: "gaussian", read: gaussian::read, open: gaussian::open },
    Kind { name: "negbin", read: negbin::read, open: negbin::open },
    Kind { name: "ph", read: ph::read, open: piecewise::open },
    Kind { name: "poisson", read: poisson::read, open: poisson::open },
    Kind { name: "student", read: student::read, open: student::open },
    Kind { name: "aft", read: aft::read, open: aft::open },
    Kind { name: "probit", read: probit::read, open: probit::open },
    Kind { name: "logit", read: logit::read, open: logit::open },
    Kind { name: "multinomial", read: multinomial::read, open: multinomial::open },
    Kind { name: "ordinal", read: ordinal::read, open: cumulative::open },
];

struct Kind {
    name: &'static str,
    read: fn(&Value<'_>) -> Result<Box<dyn Family>>,
    open: fn(&Value<'_>) -> Result<Box<dyn Distribution>>,
}

fn kind(family: &Value<'_>) -> Result<&'static Kind> {
    let name = family.text("name")?;
    KINDS.iter().find(|kind| kind.name == name).ok_or(Error::Invalid("the family is a known one"))
}

/// The family that `family` describes, with its prior and its responses.
pub fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    (kind(family)?.read)(family)
}

/// The distribution that `family` describes, which needs neither.
pub fn open(family: &Value<'_>) -> Result<Box<dyn Distribution>> {
    (kind(family)?.open)(family)
}

/// The responses and the family's own unknowns, in one chain.
pub trait Family: Send {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The scale of each predictor.
    fn scales(&self) -> Vec<Scale>;

    /// The distance from a predictor's prior mean, in steps, that is k prior standard deviations.
    fn half_range(&self, predictor: usize) -> f64;

    /// Sets each predictor's working regression, knowing only the fits and the saved parameters. It
    /// is called on a new chain, after [`Self::restore`], and when the responses have been replaced.
    fn start(&mut self, predictors: &mut [Predictor], rng: &mut Rng);

    /// Sets the working regression of one predictor just before its terms are drawn, where that
    /// depends on the others.
    fn aim(&mut self, _predictor: usize, _predictors: &mut [Predictor], _rng: &mut Rng) {}

    /// Draws the parameters and the latents given the terms.
    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng);

    /// Proposes a factor for `part` of a predictor's fit. A family with one predictor may integrate
    /// its latents out, if [`Self::update`] then draws them before it uses them.
    fn propose_rescaling(&self, working: &Working, part: &Values, rng: &mut Rng) -> Rescaling {
        match working.exponential {
            None => Rescaling::normal(working, part, rng),
            Some(_) => Rescaling::exponential(working, part, rng),
        }
    }

    /// The names of the first parameters, which users see.
    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The name of the first parameter, if a trace plot should follow it and not [`Self::mean_link`].
    fn traced(&self) -> Option<String> {
        self.names().into_iter().next()
    }

    /// The average of f(x) over the rows.
    fn mean_link(&self, predictors: &[Predictor]) -> f64 {
        let working = &predictors[0].working;
        let total = |values| working.kernels.moments(values, values, None)[0];
        let mean = (total(&working.target) - total(&working.residual)) / self.rows() as f64;
        self.scales()[0].apply(mean)
    }

    /// The parameters in the user's units, as a [`Point`] holds them.
    fn save(&self) -> Vec<f64> {
        Vec::new()
    }

    /// Takes up what [`Self::save`] gave.
    fn restore(&mut self, _saved: &[f64]) -> Result<()> {
        Ok(())
    }
}
