//! A forest of soft trees with their widths, drawn directly from its prior and summarised.
//!
//! In every shared design the ranks of a column's codes are evenly spaced, so a code's position is its
//! place in the range.

use rand::RngExt;
use rand_distr::StandardNormal;
use rustbart_core::Rng;
use rustbart_core::draws::{Draw, Recorder};
use rustbart_core::value::Value;

use super::designs::{SPARSE_VARIABLES, mixed, plain, sparse};
use super::hard::Hard;
use super::normal::{Changing, PROBIT, REGRESSION};
use super::{Case, Setting, Statistics, TermCase, squash};
use crate::design::{Axis, Design, Node, Question};

/// The trees and leaves have the prior of these hard ones, except that a leaf may be empty, and
/// that wide trees have larger leaves.
pub struct Soft(pub Hard);

impl Soft {
    pub fn new(k: Option<f64>) -> Self {
        Self(Hard::new(k))
    }
}

fn left_share(design: &Design, question: Question, width: f64, row: usize) -> f64 {
    let (axis, codes) = &design.columns[question.column];
    let (code, bins_left) = (codes[row], (question.left / 2).count_ones());
    match *axis {
        Axis::Ordered(top) if top > 2 && code > 0 && bins_left > 0 => {
            let distance = (f64::from(bins_left) + 0.5 - f64::from(code)) / f64::from(top - 1);
            let t = (0.5 + 0.8 * distance / width).clamp(0.0, 1.0);
            3.0 * t.powi(2) - 2.0 * t.powi(3)
        }
        _ => f64::from(question.left >> code & 1),
    }
}

/// Takes the next subtree off `nodes` and `values`, and gives its fit at each row.
fn blend(
    design: &Design,
    width: f64,
    nodes: &mut impl Iterator<Item = Node>,
    values: &mut impl Iterator<Item = f64>,
) -> Vec<f64> {
    let Some(question) = nodes.next().unwrap() else {
        return vec![values.next().unwrap(); design.rows()];
    };
    let [left, right] = [(); 2].map(|()| blend(design, width, nodes, values));
    let mix =
        |row| right[row] + left_share(design, question, width, row) * (left[row] - right[row]);
    Vec::from_fn(design.rows(), mix)
}

/// Each tree's fit at each row.
fn tree_fits(design: &Design, draw: Draw<'_>) -> Vec<Vec<f64>> {
    let (nodes, values) = design.read(draw);
    let (mut nodes, mut values) = (nodes.into_iter(), values.into_iter());
    draw.numbers.iter().map(|&width| blend(design, width.into(), &mut nodes, &mut values)).collect()
}

impl TermCase for Soft {
    fn describe(&self) -> Value<'static> {
        self.0.describe().with("name", "soft")
    }

    fn draw(&self, setting: &Setting<'_>, rng: &mut Rng) -> (Recorder, Vec<f64>) {
        let design = &setting.design.with_empty_leaves();
        let (forest, mut saved) = self.0.draw_structure(design, rng);
        let ladder: Vec<f32> = (0..11).map(|rung| 3.2 * 0.5f32.powi(rung)).collect();
        let mode = 0.1 * 64f32.powf(rng.random_range(0.0..0.99999));
        let shape = 8f32.powf(rng.random_range(0.0..0.99999));
        saved.extend([mode, shape].map(f64::from));
        let weight = |width: f32| (width * (-width / mode).exp()).powf(shape);
        let mut width = || loop {
            let width = ladder[rng.random_range(0..ladder.len())];
            if rng.random::<f32>() * weight(mode) < weight(width) {
                break width;
            }
        };
        let widths: Vec<f32> = Vec::from_fn(self.0.trees, |_| width());
        let (tau, mut tree, mut open) = (self.0.tau(saved[0], setting), 0, 1);
        let mut values = Vec::new();
        for node in &forest {
            if node.is_none() {
                let spread = f64::from(widths[tree].max(0.4)) / 0.4;
                values.push((tau * spread * rng.sample::<f64, _>(StandardNormal)).round());
            }
            open += if node.is_some() { 1 } else { -1 };
            if open == 0 {
                (tree, open) = (tree + 1, 1);
            }
        }
        let mut recorder = design.store(&forest, values.into_iter());
        recorder.add_numbers(widths.into_iter());
        (recorder, saved)
    }

    fn fit(&self, setting: &Setting<'_>, draw: Draw<'_>) -> Vec<f64> {
        let fits = tree_fits(setting.design, draw);
        Vec::from_fn(setting.design.rows(), |row| fits.iter().map(|fit| fit[row]).sum())
    }

    fn statistics(
        &self,
        setting: &Setting<'_>,
        draw: Draw<'_>,
        saved: &[f64],
        to: &mut Statistics,
    ) {
        let (saved, &[mode, shape]) = saved.split_last_chunk().unwrap();
        self.0.statistics(setting, draw, saved, to);
        let ratio = f64::from(draw.numbers[0]) / mode;
        to.add("mode and shape of widths", 0, squash(mode / 0.8));
        to.add("mode and shape of widths", 1, squash(shape / 3.0));
        to.add("width over mode", 0, squash(ratio));
        to.add("its distance times shape", 0, squash(shape * ratio.ln().abs()));
        let trees = self.0.trees as f64;
        for (position, limit) in [0.05, 0.2, 0.4, 0.8].into_iter().enumerate() {
            let count = draw.numbers.iter().filter(|&&width| width <= limit).count();
            to.add("widths within limit", position, count as f64 / trees);
        }
        let sizes =
            draw.trees().zip(draw.numbers).map(|(t, &w)| t.records.len() as f64 * f64::from(w));
        to.add("splits times width", 0, squash(sizes.sum::<f64>() / trees));
    }
}

#[test]
fn regression() {
    Case::new(plain(), REGRESSION).with(0, Soft::new(Some(0.7))).check("soft");
}

#[test]
fn missing_values_subsets_and_changing_weights() {
    Case::new(mixed(), Changing).with(0, Soft::new(Some(1.0))).check("soft, changing");
}

#[test]
fn sparse_probit_with_learned_k_and_depth() {
    let variables = Some(SPARSE_VARIABLES.to_vec());
    let forest = Soft(Hard { variables, learns_depth: true, ..Hard::new(None) });
    Case::new(sparse(), PROBIT).with(0, forest).check("soft, sparse");
}
