//! Puts each column of the linear term on a common scale.

use crate::data::Matrix;
use crate::value::Value;
use crate::{Error, Result, record};

/// One column, with mean 0 and variance 1 over the finite training values.
#[derive(Clone, Copy, Debug)]
pub struct Standardised {
    /// Its place among the predictors.
    pub column: usize,
    center: f64,
    /// Zero if the column is constant.
    spread: f64,
    /// The training range. Beyond it the line is flat, so that a wild value does no harm.
    limits: [f64; 2],
}

impl Standardised {
    pub(super) fn learn(x: Matrix<'_>, column: usize) -> Self {
        let finite = || x.column(column).iter().copied().filter(|value| value.is_finite());
        let (min, max) = finite().fold((f64::MAX, f64::MIN), |(a, b), v| (a.min(v), b.max(v)));
        let (middle, half) = (min.midpoint(max), max / 2.0 - min / 2.0);
        if half < f64::MIN_POSITIVE {
            return Self { column, center: 0.0, spread: 0.0, limits: [0.0; 2] };
        }
        // Between -1 and 1, no square overflows.
        let (unit, count) =
            (|| finite().map(|value| (value - middle) / half), finite().count() as f64);
        let mean = unit().sum::<f64>() / count;
        let variance = unit().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        let limits = [min, max];
        Self { column, center: middle + half * mean, spread: half * variance.sqrt(), limits }
    }

    /// What the column's coefficient multiplies at `value`. A missing value counts as the mean.
    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        if value.is_nan() || self.spread == 0.0 {
            return 0.0;
        }
        2.0 * ((value.clamp(self.limits[0], self.limits[1]) / 2.0 - self.center / 2.0)
            / self.spread)
    }

    /// Whether the training values differ.
    pub(super) fn varies(&self) -> bool {
        self.spread > 0.0
    }

    /// The `columns`, with their `centers`, `spreads`, `lows` and `highs`.
    pub(super) fn write(all: &[Self]) -> Value<'static> {
        let each = |field: fn(&Self) -> f64| all.iter().map(field).collect::<Vec<_>>();
        record!(
            columns = Value::from_positions(all.iter().map(|each| Some(each.column))),
            centers = each(|each| each.center),
            spreads = each(|each| each.spread),
            lows = each(|each| each.limits[0]),
            highs = each(|each| each.limits[1])
        )
    }

    /// Reads a stored linear term's description. A draw's numbers are their coefficients, in steps.
    pub fn read(stored: &Value<'_>) -> Result<Vec<Self>> {
        let columns = stored.positions("columns")?;
        let field = |name| stored.by_row(name, columns.len())?.ok_or(Error::Damaged);
        let (centers, spreads) = (field("centers")?, field("spreads")?);
        let (lows, highs) = (field("lows")?, field("highs")?);
        let read = |(at, &column): (usize, &usize)| Self {
            column,
            center: centers[at],
            spread: spreads[at],
            limits: [lows[at], highs[at]],
        };
        Ok(columns.iter().enumerate().map(read).collect())
    }
}
