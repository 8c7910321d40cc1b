//! Each way to solve a game, against the definition, on boxes deeper than a sampler would make.

use rand::{RngExt, SeedableRng};

use super::game::{Game, Room, Weighted};
use crate::Rng;
use crate::boxes::{Boxes, Gate, Node};
use crate::data::{Column, Grid, Matrix, Rows, Rule};
use crate::workers::Monitor;

/// The values at the first of `rows` among the others, for the box whose `g` are their entries.
fn solve(rows: &[Vec<f64>], weights: &[f64], hard: bool) -> Vec<f64> {
    let players = rows[0].len();
    // A hard gate keeps the rows below its cut.
    let value = |g: f64| if hard { 1.0 - g } else { g };
    let x: Vec<f64> =
        (0..players).flat_map(|j| rows.iter().map(move |row| value(row[j]))).collect();
    let [x, z] = [Matrix::new(&x, rows.len(), players), Matrix::new(&[], rows.len(), 0)];
    let grid =
        Grid::new(vec![Column::Ordered { cuts: vec![0.5], missing: false }; players]).unwrap();
    let mut boxes = Boxes::new(Rows { x: x.unwrap(), z: z.unwrap() }, &grid);
    let node = (0..players).fold(Node::ROOT, |node, column| {
        let gate = if hard {
            boxes.rule(Rule::ordered(column as u32, 1, false), &[])
        } else {
            Gate::value(boxes.source(column, |g| g as f32))
        };
        boxes.times(node, gate)
    });
    let (game, room) = (Game::new(&boxes, node, &Vec::from_iter(0..players)), &mut Room::default());
    let background = game.learn(&Weighted { start: 1, weights, index: None }, room);
    let values = game.values(&background, 0..1, room, &Monitor::default()).unwrap();
    values.iter().map(|tile| tile[0]).collect()
}

/// The same, from the worth of every set.
fn by_definition(rows: &[Vec<f64>], weights: &[f64]) -> Vec<f64> {
    let players = rows[0].len();
    let worth = |set: usize| -> f64 {
        let mixed = |other: &[f64]| -> f64 {
            (0..players).map(|j| if set >> j & 1 == 1 { rows[0][j] } else { other[j] }).product()
        };
        rows[1..].iter().zip(weights).map(|(other, weight)| weight * mixed(other)).sum()
    };
    let worths: Vec<f64> = (0..1 << players).map(worth).collect();
    let factorial = |n: usize| (1..=n).map(|k| k as f64).product::<f64>();
    let value = |j: usize| {
        let gain = |set: usize| {
            let size = set.count_ones() as usize;
            (worths[set | 1 << j] - worths[set]) * factorial(size) * factorial(players - size - 1)
        };
        (0..1 << players).filter(|set| set >> j & 1 == 0).map(gain).sum::<f64>()
            / factorial(players)
    };
    Vec::from_fn(players, value)
}

fn assert_close(found: &[f64], expected: &[f64]) {
    let gap = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let size = expected.iter().map(|value| value.abs()).sum::<f64>();
    assert!(
        found.len() == expected.len() && gap <= 1e-11 * size + 1e-15,
        "{found:?} for {expected:?}"
    );
}

#[test]
fn every_solution_equals_the_definition() {
    let rng = &mut Rng::seed_from_u64(1);
    for (players, hard) in (1..=16).flat_map(|players| [(players, true), (players, false)]) {
        for others in [3, 4, 5, if players < 11 { 150 } else { 6 }] {
            let mut g = || match hard {
                true => f64::from(u8::from(rng.random_bool(0.85))),
                false => rng.random::<f32>().sqrt().into(),
            };
            let rows: Vec<Vec<f64>> =
                (0..=others).map(|_| Vec::from_fn(players, |_| g())).collect();
            let total = (others * (others + 1) / 2) as f64;
            let weights: Vec<f64> = (1..=others).map(|k| k as f64 / total).collect();
            assert_close(&solve(&rows, &weights, hard), &by_definition(&rows, &weights));
        }
    }
}

/// The row fails one player and the other row fails the rest, so one order in `players` enters the box.
#[test]
fn boxes_with_too_many_sets_to_list_have_their_closed_form() {
    for (players, hard) in [(40, true), (128, true), (129, true), (200, true), (200, false)] {
        let rows = [0, 1]
            .map(|row| Vec::from_fn(players, |j| f64::from(u8::from((j == 0) == (row == 1)))));
        let mut expected = vec![1.0 / (players * (players - 1)) as f64; players];
        expected[0] = -1.0 / players as f64;
        assert_close(&solve(&rows, &[1.0], hard), &expected);
    }
}
