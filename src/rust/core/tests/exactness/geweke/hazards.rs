//! Proportional hazards, with censoring, offsets and a row of no weight.

use rand::RngExt;
use rand_distr::{Exp1, Gamma};
use rustbart_core::value::Value;
use rustbart_core::{Rng, record};

use super::designs::mixed;
use super::hard::Hard;
use super::{Case, FamilyCase, Statistics, squash};

const EDGES: [f64; 4] = [0.0, 0.3, 1.0, 1.5];
const REFERENCE: [f64; 3] = [1.0, 0.4, 1.5];
const SHAPE: f64 = 1.5;
const OFFSET: [f64; 8] = [0.5, -1.0, 0.0, -0.7, 1.0, -0.5, 0.3, 0.0];
const WEIGHTS: [f64; 8] = [1.0, 1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0];
const CENSORING: [f64; 8] = [3.0, 0.2, 1.0, 4.0, 2.0, 0.7, 1.2, 6.0];

pub struct Hazards;

/// The baseline's hazard in each bin.
fn baseline(cumulative: &[f64]) -> [f64; 3] {
    let all = [&[0.0], cumulative].concat();
    std::array::from_fn(|bin| (all[bin + 1] - all[bin]) / (EDGES[bin + 1] - EDGES[bin]))
}

fn end(bin: usize) -> f64 {
    if bin == 2 { f64::INFINITY } else { EDGES[bin + 1] }
}

impl FamilyCase for Hazards {
    fn half_ranges(&self) -> Vec<f64> {
        vec![3.0]
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        let gammas = [(); 3].map(|()| rng.sample(Gamma::new(SHAPE, 1.0).unwrap()));
        let (mean, mut total) = (gammas.iter().product::<f64>().cbrt(), 0.0);
        let add = |bin: usize| {
            total += REFERENCE[bin] * gammas[bin] / mean * (EDGES[bin + 1] - EDGES[bin]);
            total
        };
        Vec::from_fn(3, add)
    }

    fn shifts_terms(&self) -> bool {
        true
    }

    fn draw_data(&self, fits: &[Vec<f64>], parameters: &[f64], rng: &mut Rng) -> Value<'static> {
        let hazards = baseline(parameters);
        let observe = |row: usize| {
            let risk = (OFFSET[row] + fits[0][row]).exp();
            let within = |bin: usize| {
                let time = EDGES[bin] + rng.sample::<f64, _>(Exp1) / (risk * hazards[bin]);
                (time <= end(bin)).then_some(time)
            };
            let time = (0..3).find_map(within).unwrap();
            (time.min(CENSORING[row]), f64::from(time <= CENSORING[row]))
        };
        let (y, events): (Vec<f64>, Vec<f64>) = (0..8).map(observe).unzip();
        record!(
            name = "ph",
            y = y,
            events = events,
            offset = OFFSET.to_vec(),
            weights = WEIGHTS.to_vec(),
            center = 0.0,
            half_range = 3.0,
            ends = EDGES[1..].to_vec(),
            reference = REFERENCE.to_vec(),
            shape = SHAPE
        )
    }

    fn statistics(
        &self,
        fits: &[Vec<f64>],
        parameters: &[f64],
        data: &Value<'_>,
        to: &mut Statistics,
    ) {
        let (y, events) = (data.doubles("y").unwrap(), data.doubles("events").unwrap());
        let hazards = baseline(parameters);
        for (row, &fit) in fits[0].iter().enumerate().filter(|row| WEIGHTS[row.0] > 0.0) {
            let spent = |bin: usize| hazards[bin] * (y[row].min(end(bin)) - EDGES[bin]).max(0.0);
            let residual = events[row] - (OFFSET[row] + fit).exp() * (0..3).map(spent).sum::<f64>();
            to.add("martingale residual", row, squash(residual));
            to.add("size of residual", row, squash(residual.abs()));
            to.add("residual times fit", row, squash(residual * fit));
        }
        for (bin, hazard) in hazards.into_iter().enumerate() {
            let ratio = (hazard / REFERENCE[bin]).ln();
            to.add("baseline", bin, squash(ratio));
            to.add("spread of baseline", bin, squash(ratio.abs()));
            to.add("baseline times fit", bin, squash(ratio * fits[0][0]));
        }
    }
}

#[test]
fn proportional_hazards() {
    Case::new(mixed(), Hazards).with(0, Hard::new(Some(2.0))).check("ph");
}

/// The forests trade their levels, and the second is rescaled beside the first.
#[test]
fn learned_k_beside_another_forest() {
    let [fixed, learned] = [Some(3.0), None].map(|k| Hard { trees: 2, ..Hard::new(k) });
    Case::new(mixed(), Hazards).with(0, fixed).with(0, learned).check("ph, learned k");
}
