//! The parts that add up to a predictor on the link scale. A term knows no family.
//!
//! Each kind has a module with two functions, named in [`KINDS`]: `prepare` readies its sampler, and
//! `open` evaluates its kept draws at new rows.

mod groups;
mod hard;
pub mod linear;
mod predictor;
mod product;
pub mod soft;

use std::ops::Range;

pub use groups::{Groups, Trend};
pub use predictor::Predictor;

use crate::boxes::{Boxes, Node};
use crate::data::{Column, Grid, Index, Rows};
use crate::draws::{Donors, Draw, Draws, Recorder};
use crate::forest::Focus;
use crate::kernels::{Kernels, Line, Values};
use crate::rescaling::Rescaling;
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::{Scale, Working};
use crate::{Error, Result, Rng};

/// Rescaling costs most terms about a third of a sweep, so it is tried once in this many.
const RESCALING_PERIOD: usize = 3;

/// Every kind of term, by the `name` in its description.
const KINDS: &[Kind] = &[
    Kind { name: "hard", prepare: hard::prepare, open: hard::open },
    Kind { name: "groups", prepare: groups::prepare, open: groups::open },
    Kind { name: "soft", prepare: soft::prepare, open: soft::open },
    Kind { name: "linear", prepare: linear::prepare, open: linear::open },
    Kind { name: "product", prepare: product::prepare, open: product::open },
];

struct Kind {
    name: &'static str,
    prepare: fn(&Value<'_>, &Training<'_>) -> Result<Prepared>,
    open: for<'a> fn(&'a Value<'a>, &'a Draws<'a>, NewRows<'a>) -> Result<Box<dyn Evaluate + 'a>>,
}

fn kind(term: &Value<'_>) -> Result<&'static Kind> {
    let name = term.text("name")?;
    KINDS.iter().find(|kind| kind.name == name).ok_or(Error::Invalid("the term is a known one"))
}

/// Readies the term that `term` describes.
pub fn prepare(term: &Value<'_>, training: &Training<'_>) -> Result<Prepared> {
    let kind = kind(term)?;
    let Prepared { start, stored } = (kind.prepare)(term, training)?;
    let stored = if term.flag("uncounted") { stored.with("uncounted", 1.0) } else { stored };
    Ok(Prepared { start, stored: stored.with("name", kind.name) })
}

/// The `draws` of the term with this [`Prepared::stored`] description, at some rows.
pub fn open<'a>(
    stored: &'a Value<'a>,
    draws: &'a Draws<'a>,
    rows: NewRows<'a>,
) -> Result<Box<dyn Evaluate + 'a>> {
    (kind(stored)?.open)(stored, draws, rows)
}

/// What a term is prepared from.
pub struct Training<'a> {
    /// The training rows.
    pub rows: Rows<'a>,
    /// The cuts and levels of their predictors.
    pub grid: &'a Grid,
    /// Their bit index, which chains share.
    pub index: &'a std::sync::Arc<Index>,
    /// The scale of the term's predictor.
    pub scale: Scale,
    /// The distance from the prior mean of that predictor, in steps, that is k standard deviations.
    pub half_range: f64,
}

/// A term with all that its chains share worked out.
pub struct Prepared {
    /// Makes the term of one chain, at zero.
    pub start: Box<dyn Fn() -> Box<dyn Term> + Send + Sync>,
    /// What `open` needs besides the draws.
    pub stored: Value<'static>,
}

/// One term in one chain. Values are in steps.
pub trait Term: Send {
    /// Draws the term given all else, and leaves the residuals current.
    fn update(&mut self, working: &mut Working, rng: &mut Rng, monitor: &Monitor) -> Result<()>;

    /// Whether [`Self::update`] also works when the likelihood is [`Working::exponential`].
    fn takes_exponential(&self) -> bool {
        false
    }

    /// Moves to a better start than zero, before any term of a new chain is drawn.
    fn lead(&mut self, _working: &mut Working, _rng: &mut Rng) {}

    /// Draws the unknowns of its prior. `early` is set in the first half of the burn-in.
    fn update_prior(&mut self, early: bool, rng: &mut Rng);

    /// Takes its fit at each row, in whole steps, from `values`.
    fn subtract(&mut self, values: &mut Values);

    /// If its prior has a scale to learn, [`Self::rescale`] is tried once in this many sweeps.
    fn rescaling_period(&self) -> Option<usize> {
        None
    }

    /// Accepts or rejects multiplying the term and the scale of its prior.
    fn rescale(&mut self, _proposal: Rescaling, _working: &mut Working, _rng: &mut Rng) {}

    /// The prior as a density of a constant that [`Self::shift`] adds, if that is normal.
    fn level(&self) -> Option<Level> {
        None
    }

    /// Adds about `amount` at every row, and gives the whole steps that it did add.
    fn shift(&mut self, _amount: f64, _working: &mut Working) -> f64 {
        0.0
    }

    /// This term, if it is the effects of a grouping.
    fn as_groups(&mut self) -> Option<&mut Groups> {
        None
    }

    /// Passes amounts to and from `later` effects, along lines on which their sum hardly changes.
    fn trade(&mut self, _later: &mut Groups, _working: &mut Working, _rng: &mut Rng) {}

    /// Its unknowns that users see, by name.
    fn parameters(&self) -> Vec<(String, f64)>;

    /// For each of its moves, the proposals and acceptances since the last call.
    fn take_tally(&mut self) -> Vec<(&'static str, [u64; 2])> {
        Vec::new()
    }

    /// Adds the current draw to `recorder`.
    fn record(&self, recorder: &mut Recorder);

    /// The unknowns that a draw does not hold.
    fn save(&self) -> Vec<f64>;

    /// Moves a new term to a stored draw on the same rows. The caller rebuilds the residuals.
    fn restore(&mut self, draw: Draw<'_>, saved: &[f64]) -> Result<()>;
}

/// A normal density of an amount to add to a term.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    /// Its mean.
    pub mean: f64,
    /// One over its variance.
    pub precision: f64,
}

impl Level {
    /// For a forest whose `leaves` each take an equal share of the amount. Each comes as its value, and
    /// its prior standard deviation over `tau`.
    fn of_leaves(leaves: impl Iterator<Item = [f64; 2]>, trees: usize, tau: f64) -> Self {
        let (count, total) = leaves.fold((0.0, 0.0), |(count, total), [value, spread]| {
            (count + spread.powi(-2), total + value * spread.powi(-2))
        });
        let trees = trees as f64;
        Self { mean: -trees * total / count, precision: count / (trees * tau).powi(2) }
    }
}

/// Rows to evaluate a term at.
#[derive(Clone, Copy)]
pub struct NewRows<'a> {
    /// Their columns.
    pub rows: Rows<'a>,
    /// For values that are missing only here. The rules of trees already follow them.
    pub donors: Option<&'a Donors<'a>>,
    /// The kernels to use.
    pub kernels: Kernels,
}

impl<'a> NewRows<'a> {
    /// For each draw, what stands in for a missing value of an ordered column that had none in training.
    pub fn donors_of(&self, column: usize, grid: &Grid) -> Option<&'a [f64]> {
        let lacks = matches!(grid.get(column)?, Column::Ordered { missing: false, .. });
        let Donors { columns, values } = self.donors.filter(|_| lacks)?;
        Some(values.column(columns.iter().position(|&other| other == column)?))
    }
}

/// The kept draws of one term at some rows, in steps.
pub trait Evaluate: Sync {
    /// Adds each draw at a strip of the rows to `lines`, a draws by vectors matrix.
    fn add(&self, rows: Range<usize>, lines: &mut [Line], monitor: &Monitor) -> Result<()>;

    /// Adds each row's mean to `means`, if there is a quicker way to it than through the draws.
    fn add_means(&self, _means: &mut [f64], _monitor: &Monitor) -> Option<Result<()>> {
        None
    }

    /// For each focus, the average over the rows, as a settings by draws matrix.
    fn dependence(&self, foci: &[Focus<'_>], monitor: &Monitor) -> Result<Vec<Vec<f64>>>;

    /// Adds each draw, times the box `root`, to `boxes`.
    fn add_boxes(&self, _boxes: &mut Boxes<'_>, _root: Node, _monitor: &Monitor) -> Result<()> {
        Err(Error::Invalid("the term is a sum of boxes"))
    }

    /// For a term that has no boxes, the column of z that gets all the credit for it.
    fn label(&self) -> Option<usize> {
        None
    }
}
