//! The kept draws of a whole model: the fields of [`Model::layout`], and `segments`, each of which
//! holds one run of one chain for every term.
//!
//! [`Model::layout`]: crate::model::Model::layout

mod checksum;
mod inner;
mod predictions;

pub use checksum::{checksum, verify, verify_format_1};
pub use inner::inner_terms;
pub use predictions::Predictions;

use crate::data::{Grid, Rows};
use crate::draws::{Donors, Draw, Draws};
use crate::kernels::Kernels;
use crate::term::NewRows;
use crate::value::Value;
use crate::working::Scale;
use crate::{Error, Result};

/// The draws of one term, and what they mean.
pub struct StoredTerm<'a> {
    /// What the term stored when it was prepared.
    pub description: &'a Value<'a>,
    /// The predictor that it adds to.
    pub predictor: usize,
    /// Its draws.
    pub draws: Draws<'a>,
}

/// Posterior draws of every term.
pub struct Stored<'a> {
    /// The cuts and levels of the predictors.
    pub grid: Grid,
    /// The scale of each predictor.
    pub scales: Vec<Scale>,
    /// The terms. There is at least one.
    pub terms: Vec<StoredTerm<'a>>,
}

impl<'a> Stored<'a> {
    /// Opens draws that the core has just made, or that [`verify`] has passed.
    pub fn read(
        layout: &'a Value<'a>,
        segments: impl Iterator<Item = &'a Value<'a>> + Clone,
    ) -> Result<Self> {
        let grid = Grid::read(layout.get("grid")?)?;
        let scales = layout.doubles("centers")?.iter().zip(layout.doubles("steps")?);
        let scales = scales.map(|(&center, &step)| Scale { center, step }).collect();
        let read = |(number, description): (usize, &'a Value<'a>)| {
            let own = segments.clone().filter_map(|segment| segment.elements().nth(number));
            let predictor = description.count("predictor")? - 1;
            Ok(StoredTerm { description, predictor, draws: Draws::read(&grid, own)? })
        };
        let terms = layout.get("terms")?.elements().enumerate().map(read).collect::<Result<_>>()?;
        Ok(Self { grid, scales, terms })
    }

    /// The number of draws.
    pub fn draw_count(&self) -> usize {
        self.terms[0].draws.draws.len()
    }

    /// One draw of each term.
    pub fn draw(&self, number: usize) -> Result<Vec<Draw<'a>>> {
        let draw =
            |term: &StoredTerm<'a>| term.draws.draws.get(number).copied().ok_or(Error::Damaged);
        self.terms.iter().map(draw).collect()
    }

    /// Keeps what `request` picks, if anything: the terms in `which_terms`, and the draws in
    /// `which_draws`.
    pub fn select(mut self, request: &Value<'_>) -> Result<Self> {
        if let Some(wanted) = request.optional("which_terms", Value::positions)? {
            let numbered = self.terms.into_iter().enumerate();
            self.terms =
                numbered.filter(|term| wanted.contains(&term.0)).map(|term| term.1).collect();
            Error::require(!self.terms.is_empty(), "a term is chosen")?;
        }
        if let Some(wanted) = request.optional("which_draws", Value::positions)? {
            self.terms.iter_mut().try_for_each(|term| term.draws.select(&wanted))?;
        }
        Ok(self)
    }

    /// Sets `counts`, a draws by columns matrix, to the numbers of splits in all terms but those
    /// described as `uncounted`.
    pub fn count_splits(&self, counts: &mut [i32]) -> Result<()> {
        let has_room = counts.len() == self.draw_count() * self.grid.len();
        Error::require(has_room, "the counts have room for each draw")?;
        counts.fill(0);
        let counted = self.terms.iter().filter(|term| !term.description.flag("uncounted"));
        counted.for_each(|term| term.draws.count_splits(counts));
        Ok(())
    }

    /// Shows `ask` the draws at `rows`, which holds the fields of [`Rows::read`] and any `donors`.
    pub fn at_rows<T>(
        self,
        rows: &Value<'_>,
        kernels: Kernels,
        ask: impl FnOnce(&Predictions<'_>) -> Result<T>,
    ) -> Result<T> {
        let (donors, rows) = (Donors::read(rows)?, Rows::read(rows)?);
        Error::require(rows.x.columns() == self.grid.len(), "new rows have the training columns")?;
        let mut storage = vec![Vec::new(); self.terms.len()];
        let mut stored: Stored<'_> = self;
        if let Some(donors) = &donors {
            for (term, storage) in stored.terms.iter_mut().zip(&mut storage) {
                term.draws.lend(donors, storage)?;
            }
        }
        ask(&Predictions::new(&stored, NewRows { rows, donors: donors.as_ref(), kernels })?)
    }
}
