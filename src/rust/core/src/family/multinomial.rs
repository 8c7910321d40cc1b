//! Unordered classes: class c has a chance in proportion to `exp(f_c(x))`, with a predictor for each.
//!
//! The description holds each row's class `y`, counting from 1, any `weights`, and a `center` for each
//! class. Given the other predictors, one class against the rest is a logistic regression whose offset
//! is minus the log of their sum of exponentials (Holmes and Held 2006).

use std::f64::consts::SQRT_2;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::binomial::{Link, Trials};
use super::classes::{self, Classes};
use super::logit::Logit;
use super::{Distribution, Family, Point};
use crate::kernels::Values;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Rescaling, Scale, Working};
use crate::{Error, Result, Rng, memory};

pub(super) fn read(family: &Value<'_>) -> Result<Box<dyn Family>> {
    let centers = family.doubles("center")?;
    Error::require(centers.len() > 1, "there are two classes or more")?;
    let Classes { codes, weights } = Classes::read(family, centers.len())?;
    let against_rest = |(class, &center): (usize, &f64)| {
        let counts = |(row, &code): (usize, &usize)| {
            let weight = weights.map_or(1.0, |weights| weights[row]);
            if code == class { [weight, 0.0] } else { [0.0, weight] }
        };
        Trials::new(memory::collect(codes.iter().enumerate().map(counts)), center)
    };
    Ok(Box::new(Multinomial {
        classes: centers.iter().enumerate().map(against_rest).collect::<Result<_>>()?,
        centers: centers.to_vec(),
        earlier: memory::filled(0.0, codes.len()),
        current: 0,
    }))
}

struct Multinomial {
    /// Each class against the rest. Until its turn in a sweep, its `known` holds each row's sum of
    /// exponentials over the later classes.
    classes: Vec<Trials<Logit>>,
    centers: Vec<f64>,
    /// That sum over the classes before the current one. Taking one class from the sum over all would
    /// cancel wherever it is nearly certain.
    earlier: Vec<f64>,
    current: usize,
}

fn exponentials(predictor: &Predictor, center: f64) -> impl Iterator<Item = f64> {
    predictor.working.fit().map(move |fit| (center + f64::from(fit) / Logit::UNIT_STEPS).exp())
}

impl Family for Multinomial {
    fn rows(&self) -> usize {
        self.earlier.len()
    }

    fn scales(&self) -> Vec<Scale> {
        self.classes.iter().flat_map(Family::scales).collect()
    }

    /// The log odds of two classes then have the prior of a logit model.
    fn half_range(&self, _: usize) -> f64 {
        self.classes[0].half_range(0) / SQRT_2
    }

    fn start(&mut self, _: &mut [Predictor], _: &mut Rng) {}

    fn aim(&mut self, class: usize, predictors: &mut [Predictor], rng: &mut Rng) {
        let Self { classes, centers, earlier, current } = self;
        if class == 0 {
            earlier.fill(0.0);
            classes[centers.len() - 1].known.fill(0.0);
            for later in (1..centers.len()).rev() {
                let (before, after) = classes.split_at_mut(later);
                let sums = before[later - 1].known.iter_mut().zip(&after[0].known);
                let terms = exponentials(&predictors[later], centers[later]);
                sums.zip(terms).for_each(|((sum, rest), term)| *sum = rest + term);
            }
        } else {
            let terms = exponentials(&predictors[class - 1], centers[class - 1]);
            earlier.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        for (known, earlier) in classes[class].known.iter_mut().zip(earlier) {
            *known = centers[class] - (*known + *earlier).ln();
        }
        *current = class;
        classes[class].refresh(&mut predictors[class], rng);
    }

    /// The data cannot see a constant added to every class, so it is drawn from the priors.
    fn update(&mut self, predictors: &mut [Predictor], rng: &mut Rng) {
        let levels: Option<Vec<_>> = predictors.iter().map(Predictor::level).collect();
        let Some(levels) = levels else { return };
        let precision: f64 = levels.iter().map(|level| level.precision).sum();
        let mean = levels.iter().map(|level| level.precision * level.mean).sum::<f64>() / precision;
        let mut amount = mean + rng.sample::<f64, _>(StandardNormal) / precision.sqrt();
        predictors.iter_mut().for_each(|predictor| amount = predictor.shift(amount));
    }

    fn propose_rescaling(&self, working: &Working, part: &Values, rng: &mut Rng) -> Rescaling {
        self.classes[self.current].propose_rescaling(working, part, rng)
    }

    fn mean_link(&self, predictors: &[Predictor]) -> f64 {
        let each = self.classes.iter().zip(predictors.chunks(1));
        let means: Vec<f64> = each.map(|(class, own)| class.mean_link(own)).collect();
        means[0] - means.iter().sum::<f64>() / means.len() as f64
    }
}

pub(super) fn open(family: &Value<'_>) -> Result<Box<dyn Distribution>> {
    Ok(Box::new(Softmax(family.count("classes")?)))
}

/// Over this many classes.
struct Softmax(usize);

/// The log of the sum of the exponentials.
fn log_total(link: &[f64]) -> f64 {
    let largest = link.iter().copied().fold(f64::MIN, f64::max);
    largest + link.iter().map(|each| (each - largest).exp()).sum::<f64>().ln()
}

fn chances(point: Point<'_>) -> impl Iterator<Item = f64> {
    let total = log_total(point.link);
    point.link.iter().map(move |each| (each - total).exp())
}

impl Distribution for Softmax {
    fn widths(&self) -> [usize; 2] {
        [self.0; 2]
    }

    /// Less the mean over the classes, which the data say nothing about.
    fn link(&self, point: Point<'_>, class: usize) -> f64 {
        point.link[class] - point.link.iter().sum::<f64>() / self.0 as f64
    }

    fn mean(&self, point: Point<'_>, class: usize) -> f64 {
        (point.link[class] - log_total(point.link)).exp()
    }

    fn fill_means(&self, row: super::Row<'_>, out: &mut [f64]) {
        for (draw, point) in row.points().enumerate() {
            let out = out[draw..].iter_mut().step_by(row.draws);
            out.zip(chances(point)).for_each(|(out, chance)| *out = chance);
        }
    }

    fn sd(&self, _: Point<'_>) -> f64 {
        f64::NAN
    }

    fn log_density(&self, point: Point<'_>, y: &[f64]) -> f64 {
        classes::log_density(point, y[0], self.0, |at| point.link[at] - log_total(point.link))
    }

    fn cdf(&self, point: Point<'_>, y: f64) -> (f64, f64) {
        (chances(point).take(y as usize).sum(), f64::NAN)
    }

    fn draw(&self, point: Point<'_>, rng: &mut Rng) -> f64 {
        let mut left = rng.random::<f64>();
        let passed = chances(point).take(self.0 - 1).take_while(|chance| {
            left -= chance;
            left >= 0.0
        });
        (1 + passed.count()) as f64
    }
}
