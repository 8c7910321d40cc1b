//! What a family says about a response, given one posterior draw.

use super::quantile;
use crate::Rng;
use crate::stats::normal;

/// One draw at one row.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    /// Each predictor on the link scale. The first includes the offset.
    pub link: &'a [f64],
    /// The family's parameters.
    pub parameters: &'a [f64],
    /// The row's weight, in the family's sense.
    pub weight: f64,
}

/// Every draw at one row.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The number of draws.
    pub draws: usize,
    /// The predictors, draw after draw.
    pub link: &'a [f64],
    /// The family's parameters, draw after draw.
    pub parameters: &'a [f64],
    /// The row's weight.
    pub weight: f64,
}

impl<'a> Row<'a> {
    /// The draws.
    #[inline]
    pub fn points(self) -> impl Iterator<Item = Point<'a>> {
        let (predictors, count) =
            (self.link.len() / self.draws, self.parameters.len() / self.draws);
        self.link.chunks_exact(predictors).enumerate().map(move |(draw, link)| Point {
            link,
            parameters: &self.parameters[draw * count..][..count],
            weight: self.weight,
        })
    }
}

/// Something that each draw has at a row.
#[derive(Clone, Copy)]
pub enum Quantity<'a> {
    /// f(x).
    Link,
    /// The mean of the response.
    Mean,
    /// The standard deviation of the response.
    Sd,
    /// The probability of a response above each of these.
    Above(&'a [f64]),
    /// The quantiles of the response at these probabilities.
    Quantiles(&'a [f64]),
    /// The probability of a response at or below this one.
    Below(f64),
    /// The log density of this response, which may take several numbers to state.
    LogDensity(&'a [f64]),
}

/// A family's distribution of the response. It states each method for one [`Point`]; the provided
/// loops over draws are compiled for each family.
pub trait Distribution: Sync {
    /// The numbers that a row has on the link scale, and in its mean.
    fn widths(&self) -> [usize; 2] {
        [1, 1]
    }

    /// Whether the mean is f(x) itself.
    fn is_identity(&self) -> bool {
        false
    }

    /// One of the numbers of f(x).
    fn link(&self, point: Point<'_>, value: usize) -> f64 {
        point.link[value]
    }

    /// One of the numbers in the mean.
    fn mean(&self, point: Point<'_>, value: usize) -> f64;

    /// Fills `out`, a draws by values matrix, with the means.
    fn fill_means(&self, row: Row<'_>, out: &mut [f64]) {
        for (value, out) in out.chunks_exact_mut(row.draws).enumerate() {
            out.iter_mut().zip(row.points()).for_each(|(out, at)| *out = self.mean(at, value));
        }
    }

    /// The standard deviation.
    fn sd(&self, point: Point<'_>) -> f64;

    /// The log density or probability of the response `y`.
    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64;

    /// The probability at or below `y` and, for a continuous response, roughly the density there.
    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64);

    /// A random response.
    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64;

    /// A quantile of the posterior predictive distribution. `score` is the normal one.
    fn quantile(&self, row: Row<'_>, probability: f64, score: f64) -> f64 {
        quantile::continuous(self, row, probability, score)
    }

    /// The numbers that each draw has of `quantity`.
    fn width(&self, quantity: Quantity<'_>) -> usize {
        match quantity {
            Quantity::Link => self.widths()[0],
            Quantity::Mean => self.widths()[1],
            Quantity::Above(values) | Quantity::Quantiles(values) => values.len(),
            Quantity::Sd | Quantity::Below(_) | Quantity::LogDensity(_) => 1,
        }
    }

    /// Fills `out`, a draws by values matrix.
    fn fill(&self, quantity: Quantity<'_>, row: Row<'_>, out: &mut [f64]) {
        if let Quantity::Mean = quantity {
            return self.fill_means(row, out);
        }
        for (value, out) in out.chunks_exact_mut(row.draws).enumerate() {
            let each = out.iter_mut().zip(row.points());
            match quantity {
                Quantity::Link => each.for_each(|(out, at)| *out = self.link(at, value)),
                Quantity::Mean => unreachable!("the means are filled together"),
                Quantity::Sd => each.for_each(|(out, at)| *out = self.sd(at)),
                Quantity::Above(y) => {
                    each.for_each(|(out, at)| *out = 1.0 - self.cdf(at, y[value]).0)
                }
                Quantity::Quantiles(wanted) => {
                    let (probability, score) = (wanted[value], normal::quantile(wanted[value]));
                    for (out, Point { link, parameters, weight }) in each {
                        *out = self.quantile(
                            Row { draws: 1, link, parameters, weight },
                            probability,
                            score,
                        );
                    }
                }
                Quantity::Below(y) => each.for_each(|(out, at)| *out = self.cdf(at, y).0),
                Quantity::LogDensity(y) => {
                    each.for_each(|(out, at)| *out = self.log_density(at, y))
                }
            }
        }
    }
}
