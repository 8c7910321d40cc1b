//! `Index::split` against its plain twin `Rule::sends_left`, at every instruction level.
//!
//! These hold on every seed.

use rand::{Rng as _, RngExt, SeedableRng};
use rustbart_core::Rng;
use rustbart_core::data::{Column, Grid, Index, MAX_CUTS, MAX_LEVELS, Matrix, Rule};
use rustbart_core::kernels::{Kernels, Mask, MaskPool, Page, Pass, Update, Values};
use rustbart_core::workers::Monitor;

const SPECIAL: [f64; 7] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 0.0, -0.0];

/// Applies each of `rules` to all rows, and to one side of the rule before it.
fn check(column: Column, x: &[f64], rules: &[Rule], subsets: &[Page]) {
    let grid = Grid::new(vec![column]).unwrap();
    let matrix = Matrix::new(x, x.len(), 1).unwrap();
    let sides = |rule: &Rule| x.iter().map(|&x| rule.sends_left(x, &grid, subsets)).collect();
    let sides: Vec<Vec<bool>> = rules.iter().map(sides).collect();
    for (level, kernels) in Kernels::available() {
        let index = Index::new(matrix, &grid, kernels, &Monitor::default()).unwrap();
        for (rules, sides) in rules.windows(2).zip(sides.windows(2)) {
            let mut pool = MaskPool::new(x.len(), 2);
            let ([left, right], _) = index.split::<false>(&mut pool, Mask::ALL, rules[0], subsets);
            let (below, count) = index.split::<true>(&mut pool, right, rules[1], subsets);

            // Each mask adds its own bit to its rows.
            let (mut found, mut pass) = (Values::zeros(x.len()), Pass::default());
            let marks = [(left, 1.0), (below[0], 2.0), (below[1], 4.0)];
            pass.updates.extend(marks.map(|(mask, amount)| Update { mask, amount }));
            kernels.run(&mut pass, &mut found, None, &pool);

            let mark = |sides| match sides {
                (true, _) => 1.0,
                (false, true) => 2.0,
                (false, false) => 4.0,
            };
            let expected: Vec<f32> =
                sides[0].iter().zip(&sides[1]).map(|(&a, &b)| mark((a, b))).collect();
            assert!(*found == expected, "{level}, {} rows, {rules:?}", x.len());
            assert_eq!(count, expected.iter().filter(|&&mark| mark == 2.0).count(), "{level}");
        }
    }
}

/// Values lie on cuts, next to them and between them.
fn check_cuts(cuts: Vec<f64>, rng: &mut Rng) {
    let count = cuts.len() as u32;
    let mut x = SPECIAL.to_vec();
    for _ in 0..rng.random_range(1..300) {
        let cut = cuts[rng.random_range(0..cuts.len())];
        x.extend([cut, cut.next_up(), cut.next_down(), cut + 0.5, SPECIAL[rng.random_range(0..7)]]);
    }
    // A rule at a cut that some value lies on would show an error of one place.
    let on_value = |value: &f64| cuts.partition_point(|cut| cut < value) as u32 + 1;
    let numbers = x[SPECIAL.len()..].iter().step_by(5).take(40).map(on_value);
    let numbers = numbers.chain([count, 0, 1, count - 1, count]);
    let rules: Vec<Rule> = numbers.map(|cut| Rule::ordered(0, cut, rng.random())).collect();
    check(Column::Ordered { cuts, missing: true }, &x, &rules, &[]);
}

#[test]
fn cuts_send_rows_where_their_rules_say() {
    let rng = &mut Rng::seed_from_u64(1);
    let near_powers = (9..14).flat_map(|power| (1 << power) - 2..=(1 << power) + 1);
    let random: Vec<usize> = Vec::from_fn(50, |_| rng.random_range(300..MAX_CUTS));
    for count in (1..300).chain(near_powers).chain(random).chain([MAX_CUTS]) {
        check_cuts(Vec::from_fn(count, |cut| cut as f64 - (count / 2) as f64), rng);
    }
}

#[test]
fn infinities_can_have_cuts_of_their_own() {
    let finite = (0..MAX_CUTS).map(|cut| cut as f64);
    let cuts = [f64::MIN].into_iter().chain(finite).chain([f64::MAX]).collect();
    check_cuts(cuts, &mut Rng::seed_from_u64(2));
    check_cuts(vec![f64::MIN, f64::MAX], &mut Rng::seed_from_u64(3));
}

#[test]
fn subsets_send_rows_where_their_rules_say() {
    const RULES: usize = 12;
    let rng = &mut Rng::seed_from_u64(4);
    for count in (1..20).chain([127, 128, 255, 256, 510, 511, 512, 513, 1024, 5000, MAX_LEVELS]) {
        let column = Column::Levels { count, varies: true };
        let mut x = [&SPECIAL[..], &[1.0, count as f64, count as f64 + 1.0]].concat();
        x.extend((0..rng.random_range(500..1600)).map(|_| rng.random_range(1..=count) as f64));
        let mut subsets = vec![[0; 64]; RULES * column.pages()];
        rng.fill_bytes(subsets.as_flattened_mut());
        let rule = |number: usize| Rule { column: 0, code: (number * column.pages()) as u32 };
        let rules: Vec<Rule> = Vec::from_fn(RULES, rule);
        check(column, &x, &rules, &subsets);
    }
}
