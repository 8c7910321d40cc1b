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
use crate::kernels::{Kernels, Values};
use crate::rescaling::Rescaling;
use crate::term::Predictor;
use crate::value::Value;
use crate::working::{Scale, Working};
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
    /// Each class against the rest. Until its turn in a sweep, its `known` holds the log of each row's sum of
    /// exponentials over the later classes.
    classes: Vec<Trials<Logit>>,
    centers: Vec<f64>,
    /// The same over the classes before the current one. Taking one class from the sum over all would
    /// cancel wherever it is nearly certain.
    earlier: Vec<f64>,
    current: usize,
}

/// Sets each of `sums` to `ln(exp(sum) + exp(log))`.
fn add_logs(sums: &mut [f64], logs: impl Iterator<Item = f64> + Clone, kernels: Kernels) {
    sums.iter_mut().zip(logs.clone()).for_each(|(sum, log)| *sum -= log);
    kernels.softplus(sums);
    sums.iter_mut().zip(logs).for_each(|(sum, log)| *sum += log);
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
        let (last, kernels) = (centers.len() - 1, predictors[0].working.kernels);
        let links = |class: usize| {
            let (fits, center) = (predictors[class].working.fit(), centers[class]);
            fits.map(move |fit| center + f64::from(fit) / Logit::UNIT_STEPS)
        };
        if class == 0 {
            classes[last - 1].known.iter_mut().zip(links(last)).for_each(|(sum, link)| *sum = link);
            for later in (1..last).rev() {
                let (before, after) = classes.split_at_mut(later);
                before[later - 1].known.copy_from_slice(&after[0].known);
                add_logs(&mut before[later - 1].known, links(later), kernels);
            }
        } else if class == 1 {
            earlier.iter_mut().zip(links(0)).for_each(|(sum, link)| *sum = link);
        } else {
            add_logs(earlier, links(class - 1), kernels);
        }
        let known = &mut classes[class].known;
        if class == last {
            known.copy_from_slice(earlier);
        } else if class > 0 {
            add_logs(known, earlier.iter().copied(), kernels);
        }
        known.iter_mut().for_each(|known| *known = centers[class] - *known);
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
