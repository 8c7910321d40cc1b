//! What is asked of the draws at some rows.

use rand::SeedableRng;

use crate::data::Matrix;
use crate::family::{self, Distribution, Quantity, Row};
use crate::value::Value;
use crate::{Error, Result, Rng, memory};

/// What each draw gives at a row.
#[derive(Clone, Copy)]
enum Asked<'a> {
    Alike(Quantity<'a>),
    /// The probability at or below each row's response.
    Below(Matrix<'a>),
    LogDensity(Matrix<'a>),
    /// A new response. Each row has its own stream, so the threads change nothing.
    Random(u64),
}

/// A quantity of a family's distribution, at each draw and row.
pub(super) struct Request<'a> {
    pub family: Box<dyn Distribution>,
    pub offset: Option<&'a [f64]>,
    asked: Asked<'a>,
    /// Draw after draw.
    parameters: Vec<f64>,
    weights: Option<&'a [f64]>,
    draws: usize,
}

impl<'a> Request<'a> {
    /// Reads the `family`, its `parameters` as draws by parameters, any `offset` and `weights`, and
    /// the `quantity` with what that needs: the `times`, the `probs`, the responses `y` or a `seed`.
    pub fn read(request: &'a Value<'a>, rows: usize, draws: usize) -> Result<Self> {
        let responses = || {
            let y = request.matrix("y")?;
            Error::require(y.rows() == rows, "each row has one response").map(|()| y)
        };
        let asked = match request.text("quantity")? {
            "link" => Asked::Alike(Quantity::Link),
            "mean" => Asked::Alike(Quantity::Mean),
            "sd" => Asked::Alike(Quantity::Sd),
            "survival" => Asked::Alike(Quantity::Above(request.doubles("times")?)),
            "quantile" => Asked::Alike(Quantity::Quantiles(request.doubles("probs")?)),
            "cdf" => Asked::Below(responses()?),
            "log_density" => Asked::LogDensity(responses()?),
            "random" => Asked::Random(request.seed()?),
            _ => return Err(Error::Invalid("the quantity is a known one")),
        };
        let given = request.matrix("parameters")?;
        Error::require(draws > 0 && given.rows() == draws, "each draw has its parameters")?;
        let count = given.columns();
        Ok(Self {
            family: family::open(request.get("family")?)?,
            offset: request.by_row("offset", rows)?,
            asked,
            parameters: memory::collect(
                (0..draws * count).map(|at| given.column(at % count)[at / count]),
            ),
            weights: request.by_row("weights", rows)?,
            draws,
        })
    }

    /// The numbers that one draw gives at one row.
    pub fn width(&self) -> usize {
        if let Asked::Alike(quantity) = self.asked { self.family.width(quantity) } else { 1 }
    }

    /// Whether the quantity is the first predictor itself.
    pub fn is_first_predictor(&self) -> bool {
        match self.asked {
            Asked::Alike(Quantity::Link) => self.width() == 1,
            Asked::Alike(Quantity::Mean) => self.family.is_identity(),
            _ => false,
        }
    }

    /// The draws at row `number`, once `link` has gained its offset.
    pub fn row<'r>(&'r self, number: usize, link: &'r mut [f64]) -> Row<'r> {
        if let Some(offset) = self.offset {
            let predictors = link.len() / self.draws;
            link.iter_mut().step_by(predictors).for_each(|first| *first += offset[number]);
        }
        let weight = self.weights.map_or(1.0, |weights| weights[number]);
        Row { draws: self.draws, link, parameters: &self.parameters, weight }
    }

    /// Fills `out`, a draws by values matrix. A response that is missing gives NaN.
    pub fn fill(&self, number: usize, row: Row<'_>, out: &mut [f64]) {
        match self.asked {
            _ if self.is_first_predictor() && row.link.len() == out.len() => {
                out.copy_from_slice(row.link)
            }
            Asked::Alike(quantity) => self.family.fill(quantity, row, out),
            Asked::Below(y) | Asked::LogDensity(y) if y.column(0)[number].is_nan() => {
                out.fill(f64::NAN)
            }
            Asked::Below(y) => self.family.fill(Quantity::Below(y.column(0)[number]), row, out),
            Asked::LogDensity(y) => {
                let y: Vec<f64> = Vec::from_fn(y.columns(), |column| y.column(column)[number]);
                self.family.fill(Quantity::LogDensity(&y), row, out);
            }
            Asked::Random(seed) => {
                let rng = &mut Rng::seed_from_u64(seed.wrapping_add(number as u64));
                out.iter_mut()
                    .zip(row.points())
                    .for_each(|(out, at)| *out = self.family.draw(at, rng));
            }
        }
    }
}
