//! A model with its training data: all that its chains share.

use std::sync::Arc;

use crate::burn_in::Gauge;
use crate::chain::Chain;
use crate::data::{Grid, Index, Rows};
use crate::kernels::Kernels;
use crate::term::{self, Predictor, Prepared, Training};
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::{Scale, Working};
use crate::{Error, Result, family, record};

/// Training rows, ready for any model.
pub struct Data<'a> {
    rows: Rows<'a>,
    grid: Grid,
    index: Arc<Index>,
}

impl<'a> Data<'a> {
    /// Reads `grid`, and the fields of [`Rows::read`].
    pub fn read(data: &'a Value<'a>, kernels: Kernels, monitor: &Monitor) -> Result<Self> {
        let (rows, grid) = (Rows::read(data)?, Grid::read(data.get("grid")?)?);
        let index = Arc::new(Index::new(rows.x, &grid, kernels, monitor)?);
        Ok(Self { rows, grid, index })
    }
}

/// Some terms and a family.
pub struct Model<'a> {
    /// The cuts and levels of the predictors.
    pub grid: Grid,
    /// The number of training rows.
    pub rows: usize,
    /// The scale of each predictor.
    pub scales: Vec<Scale>,
    /// What lets a burn-in grow.
    pub gauge: Option<Gauge<'a>>,
    family: &'a Value<'a>,
    /// Each term, with the predictor that it adds to.
    terms: Vec<(usize, Prepared)>,
    pub(crate) kernels: Kernels,
}

impl<'a> Model<'a> {
    /// Reads `family`, `terms` and any `gauge`. A term adds to the first predictor unless it names a later
    /// `predictor`, and the terms come in the order of their predictors.
    pub fn read(model: &'a Value<'a>, data: &Data<'_>) -> Result<Self> {
        let Data { rows, grid, index } = data;
        let description = model.get("family")?;
        let family = family::read(description)?;
        Error::require(
            index.rows() > 0 && index.rows() == family.rows(),
            "each row has one response",
        )?;
        let scales = family.scales();
        let prepare = |term: &Value<'_>| {
            let number = term.optional("predictor", Value::count)?.unwrap_or(1).wrapping_sub(1);
            let scale = *scales.get(number).ok_or(Error::Invalid("the predictor exists"))?;
            let half_range = family.half_range(number);
            Ok((
                number,
                term::prepare(term, &Training { rows: *rows, grid, index, scale, half_range })?,
            ))
        };
        let terms = model.get("terms")?.elements().map(prepare).collect::<Result<Vec<_>>>()?;
        Error::require(
            !terms.is_empty() && terms.is_sorted_by_key(|term| term.0),
            "the terms are in the order of their predictors",
        )?;
        let (rows, kernels) = (index.rows(), index.kernels);
        let gauge = model.find("gauge").map(Gauge::read).transpose()?;
        Ok(Self { grid: grid.clone(), rows, scales, gauge, family: description, terms, kernels })
    }

    /// A chain whose terms are at zero.
    pub fn chain(&self, seed: u64) -> Result<Chain> {
        let predictor = |number: usize| {
            let own = self.terms.iter().filter(|term| term.0 == number);
            let terms = own.map(|(_, prepared)| (prepared.start)()).collect();
            Predictor { working: Working::new(self.rows, self.kernels), terms }
        };
        let predictors = Vec::from_fn(self.scales.len(), predictor);
        Ok(Chain::new(predictors, family::read(self.family)?, seed))
    }

    /// What gives kept draws their meaning: the `grid`, the `centers` and `steps` of the predictors,
    /// and the `terms`.
    pub fn layout(&self) -> Value<'static> {
        let term =
            |(number, term): &(usize, Prepared)| term.stored.clone().with("predictor", number + 1);
        record!(
            grid = self.grid.write(),
            centers = self.scales.iter().map(|scale| scale.center).collect::<Vec<_>>(),
            steps = self.scales.iter().map(|scale| scale.step).collect::<Vec<_>>(),
            terms = Value::list(self.terms.iter().map(term))
        )
    }
}
