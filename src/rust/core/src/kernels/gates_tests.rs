//! The pass of soft trees against its plain twin, at every instruction level.

use rand::{Rng as _, RngExt, SeedableRng};

use super::program::Step;
use super::*;
use crate::Rng;

const LEVELS: usize = 600;

/// Two ordered columns, the second with missing values, and one of levels.
struct Table {
    positions: [Vec<f32>; 2],
    levels: Vec<usize>,
    subsets: Vec<Page>,
}

impl Table {
    fn new(rows: usize, rng: &mut Rng) -> Self {
        let positions = [0.0, 0.2].map(|missing| {
            (0..rows)
                .map(|_| if rng.random_bool(missing) { f32::NAN } else { rng.random() })
                .collect()
        });
        let mut subsets = vec![[0; 64]; 4];
        rng.fill_bytes(subsets.as_flattened_mut());
        Self { positions, levels: Vec::from_fn(rows, |_| rng.random_range(0..LEVELS)), subsets }
    }

    fn columns(&self) -> [GateColumn; 3] {
        let ordered = |at: usize| GateColumn::positions(self.positions[at].iter().copied());
        let codes = self.levels.chunks(WORD_ROWS).map(|word| LevelCodes::new(word.iter().copied()));
        [ordered(0), ordered(1), GateColumn::Levels(codes.collect(), 2)]
    }

    /// Takes one row through `program`, and gives its new value and its part of each sum.
    fn plain(&self, program: &Program, row: usize, mut value: f32) -> (f32, Vec<f64>) {
        let (mut slots, mut sums, mut jumps) = ([1.0f32; 16], Vec::new(), program.jumps.iter());
        for step in &program.steps {
            match *step {
                Step::Fork(Fork { column, gate, parent, left, .. }) => {
                    let (whole, level) = (slots[parent as usize], self.levels[row]);
                    let share = match gate {
                        Gate::Ramp(ramp) => ramp.share(self.positions[column as usize][row]),
                        Gate::Subset(page) => {
                            let bytes = self.subsets[page as usize..].as_flattened();
                            (bytes[level / 8] >> (level % 8) & 1).into()
                        }
                        Gate::Open => 1.0,
                    };
                    let right =
                        if matches!(gate, Gate::Open) { whole } else { whole - share * whole };
                    slots[left as usize..][..2].copy_from_slice(&[share * whole, right]);
                }
                Step::Add(base, count) => {
                    let own = jumps.by_ref().take(count as usize);
                    let fit =
                        own.fold(0.0, |fit, &(slot, jump)| slots[slot as usize].mul_add(jump, fit));
                    value += fit.round_ties_even() + base;
                }
                Step::Sums(common, count, others) => {
                    let factor = |slot: u32| f64::from(*slots.get(slot as usize).unwrap_or(&value));
                    sums.extend(
                        others[..count as usize].iter().map(|&at| factor(common) * factor(at)),
                    );
                }
            }
        }
        (value, sums)
    }
}

fn random_program(rng: &mut Rng) -> Program {
    let mut program = Program::default();
    for split in 0..rng.random_range(1..7) {
        let (column, left) = (rng.random_range(0..3), 2 * split + 1);
        let length = 2f32.powi(rng.random_range(-5..3));
        let ramp = Ramp { end: 0.5 * length + rng.random::<f32>(), length, missing: rng.random() };
        let gate = match column {
            _ if rng.random_bool(0.1) => Gate::Open,
            2 => Gate::Subset(2 * rng.random_range(0..2)),
            _ => Gate::Ramp(ramp),
        };
        program.fork(Fork { column, gate, parent: rng.random_range(0..left), left, both: true });
        program.add(7.0, (0..split + 1).map(|s| (2 * s + 1, rng.random_range(-999..999) as f32)));
        for common in [Program::VALUES, left] {
            (0..rng.random_range(1..7))
                .for_each(|_| program.sum(common, rng.random_range(0..left + 2)));
        }
        program.sum(left, Program::VALUES);
    }
    program
}

#[test]
fn the_pass_of_soft_trees_matches_its_twin_at_every_level() {
    let (rng, mut slots) = (&mut Rng::seed_from_u64(1), Slots::default());
    for (case, rows) in
        [1, 15, 64, 65, 513, 1024, 1025, 1700, 9000].repeat(4).into_iter().enumerate()
    {
        let (table, program) = (Table::new(rows, rng), random_program(rng));
        let start = Values::new((0..rows).map(|_| rng.random_range(-9999..9999) as f32));
        let weights =
            Values::new((0..rows).map(|_| if case % 2 == 0 { 1.0 } else { rng.random() }));
        let weighting =
            Weighting { weights: (case % 2 == 1).then_some(&weights), double: case % 4 > 1 };
        let plain = Vec::from_fn(rows, |row| table.plain(&program, row, start[row]));
        let mut first = None;
        for (name, kernels) in Kernels::available() {
            let (mut values, columns) = (Values::new(start.iter().copied()), &table.columns());
            let rows = GateRows { columns, subsets: &table.subsets, weighting };
            kernels.run_gates(&program, rows, &mut values, &mut slots);
            assert!(values.iter().eq(plain.iter().map(|row| &row.0)), "{name}");
            assert!(values.lines().as_flattened()[plain.len()..].iter().all(|&pad| pad == 0.0));
            for (at, sum) in slots.sums.iter().enumerate() {
                let terms =
                    plain.iter().zip(weights.iter()).map(|(row, &w)| row.1[at] * f64::from(w));
                let size: f64 = terms.clone().map(f64::abs).sum();
                let limit = if weighting.double { 1e-13 } else { 1e-6 };
                assert!((sum - terms.sum::<f64>()).abs() <= limit * size + 1e-30, "{name}");
            }
            assert_eq!(first.get_or_insert_with(|| slots.sums.clone()), &slots.sums, "{name}");
        }
    }
}

#[test]
fn sums_that_share_a_step_keep_their_factors_and_their_order() {
    let (rng, mut program) = (&mut Rng::seed_from_u64(1), Program::default());
    let asked: Vec<(u32, u32)> = Vec::from_fn(500, |_| (rng.random_range(0..2), rng.random()));
    asked.iter().for_each(|&(common, other)| program.sum(common, other));
    let listed = program.steps.iter().flat_map(|step| {
        let Step::Sums(common, count, others) = *step else { panic!("only sums were asked for") };
        others.into_iter().take(count as usize).map(move |other| (common, other))
    });
    assert!(listed.eq(asked) && program.steps.len() < program.sums);
}
