//! Each kernel against a plain twin, at every instruction level and at every length across several
//! words. The tolerances allow for rounding error alone.

use rand::{Rng as _, RngExt, SeedableRng};

use super::*;
use crate::Rng;

/// Every length up to just over three words, then some that end on and past a flush of lane sums,
/// and some that are halved.
fn lengths() -> impl Iterator<Item = usize> {
    (1..=3 * WORD_ROWS + 1).chain([32_768, 32_769, 100_003, 140_001])
}

/// Runs `check` on the same random input at every level, then on several threads, and requires the
/// same bits from each.
fn at_every_level(check: impl Fn(Kernels, usize, &mut Rng) -> Vec<f64>) {
    for rows in lengths() {
        let shared = (rows >= SHARED_ROWS).then(|| ("threads", Kernels::best().with_threads(3)));
        let results = Kernels::available().into_iter().chain(shared).map(|(level, kernels)| {
            let result = check(kernels, rows, &mut Rng::seed_from_u64(rows as u64));
            (level, result.into_iter().map(f64::to_bits).collect::<Vec<_>>())
        });
        let results: Vec<_> = results.collect();
        for (level, bits) in &results {
            assert!(*bits == results[0].1, "{level} differs from {} at {rows} rows", results[0].0);
        }
    }
}

fn pack(flags: &[bool]) -> Vec<Word> {
    let mut words = vec![Word::EMPTY; flags.len().div_ceil(WORD_ROWS)];
    for (row, &flag) in flags.iter().enumerate() {
        words[row / WORD_ROWS].0[row % WORD_ROWS / 8] |= u8::from(flag) << (row % 8);
    }
    words
}

fn random_flags(rows: usize, rng: &mut Rng) -> Vec<bool> {
    let share = [0.0, 0.05, 0.3, 0.5, 0.5, 0.7, 0.95, 1.0][rng.random_range(0..8)];
    Vec::from_fn(rows, |_| rng.random_bool(share))
}

fn random_mask(pool: &mut MaskPool, rows: usize, rng: &mut Rng) -> (Mask, Vec<bool>) {
    let ([mask, _], flags) = (pool.take_pair(), random_flags(rows, rng));
    let words = pack(&flags);
    pool.words[mask.start()..][..words.len()].copy_from_slice(&words);
    (mask, flags)
}

/// Makes the next pair one that holds leftovers.
fn recycle_a_pair(pool: &mut MaskPool) {
    let [left, _] = pool.take_pair();
    pool.words[left.start()..][..2 * pool.words_per_mask as usize].fill(Word([0xA5; 64]));
    pool.retire_pair(left);
    pool.recycle();
}

fn random_values(rows: usize, mut draw: impl FnMut() -> f32) -> Values {
    let mut values = Values::zeros(rows);
    values.fill_with(&mut draw);
    values
}

/// Whole numbers that stay below 2^24 through a few additions, as residuals do.
fn random_steps(rng: &mut Rng) -> f32 {
    rng.random_range(-1 << 20..1 << 20) as f32
}

fn random_weights(rows: usize, rng: &mut Rng) -> Values {
    random_values(rows, || rng.random_range(0.01..10.0))
}

/// Requires the sum of `terms` to within `precision` of the sum of their sizes.
#[track_caller]
fn assert_sum(found: f64, terms: impl Iterator<Item = f64>, precision: f64) {
    let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
    assert!((found - sum).abs() <= precision * size, "{found} is not {sum}");
}

/// Single precision's rounding, allowed once for each 128 rows and a dozen times more. That is
/// tighter than the worst case, since the errors of random values mostly cancel.
fn single_precision(rows: usize) -> f64 {
    (rows.div_ceil(128).min(256) + 12) as f64 * f64::from(f32::EPSILON) / 2.0
}

fn assert_padded_with_zeros(values: &Values) {
    assert!(values.lines().as_flattened()[values.len()..].iter().all(|&value| value == 0.0));
}

/// Requires `pair` to divide `parent` by `goes_left`, with no bit set past the last row.
fn assert_split(
    pool: &MaskPool,
    parent: &[bool],
    pair: [Mask; 2],
    goes_left: impl Fn(usize) -> bool,
) -> usize {
    let side = |left: bool| -> Vec<bool> {
        parent.iter().enumerate().map(|(row, &held)| held && goes_left(row) == left).collect()
    };
    assert!(pool.get(pair[0]) == pack(&side(true)), "left of {} rows", parent.len());
    assert!(pool.get(pair[1]) == pack(&side(false)), "right of {} rows", parent.len());
    side(true).iter().filter(|&&left| left).count()
}

#[test]
fn the_full_mask_ends_at_the_last_row() {
    for rows in lengths() {
        assert!(MaskPool::new(rows, 0).get(Mask::ALL) == pack(&vec![true; rows]), "{rows} rows");
    }
}

#[test]
fn at_most_compares_every_code_with_every_limit() {
    let mut codes: [u8; WORD_ROWS] = std::array::from_fn(|row| row as u8);
    Rng::seed_from_u64(1).fill_bytes(&mut codes[256..]);
    for (level, kernels) in Kernels::available() {
        let mut words = [Word([0xA5; 64]); 256];
        kernels.at_most(&codes, words.iter_mut());
        for (limit, word) in (0..=u8::MAX).zip(words) {
            assert_eq!([word], *pack(&codes.map(|code| code <= limit)), "{level}, limit {limit}");
        }
    }
}

#[test]
fn planes_split_a_mask() {
    at_every_level(|kernels, rows, rng| {
        let mut pool = MaskPool::new(rows, 0);
        let (parent, held) = random_mask(&mut pool, rows, rng);
        // Planes may have bits past the last row.
        let flags = [(); 4].map(|()| random_flags(rows.next_multiple_of(WORD_ROWS), rng));
        let masks: Vec<_> = flags.iter().rev().flat_map(|flags| pack(flags)).collect();
        let planes = Planes { masks: &masks, numbers: [3, 2, 1, 0] };
        let goes_left = |i: usize| flags[0][i] || (flags[1][i] && flags[2][i]) || flags[3][i];
        recycle_a_pair(&mut pool);
        let (counted, count) = kernels.split_by_planes::<true>(&mut pool, parent, || planes);
        recycle_a_pair(&mut pool);
        let pairs = [counted, kernels.split_by_planes::<false>(&mut pool, parent, || planes).0];
        assert_eq!(pairs.map(|pair| assert_split(&pool, &held, pair, goes_left)), [count; 2]);
        vec![count as f64]
    });
}

#[test]
fn levels_split_a_mask() {
    at_every_level(|kernels, rows, rng| {
        let mut pool = MaskPool::new(rows, 0);
        let (parent, held) = random_mask(&mut pool, rows, rng);
        let mut subset: Vec<Page> = vec![[0; 64]; rng.random_range(1..4)];
        rng.fill_bytes(subset.as_flattened_mut());
        let levels: Vec<usize> =
            Vec::from_fn(rows, |_| rng.random_range(0..subset.len() * PAGE_LEVELS));
        let codes: Vec<_> = levels
            .chunks(WORD_ROWS)
            .map(|levels| LevelCodes::new(levels.iter().copied()))
            .collect();
        let goes_left = |i: usize| subset.as_flattened()[levels[i] / 8] >> (levels[i] % 8) & 1 == 1;
        recycle_a_pair(&mut pool);
        let (pair, count) = kernels.split_by_levels(&mut pool, parent, &codes, &subset);
        assert_eq!(count, assert_split(&pool, &held, pair, goes_left));
        vec![count as f64]
    });
}

#[test]
fn members_are_the_rows_whose_level_is_in_the_subset() {
    at_every_level(|kernels, rows, rng| {
        let rows = rows.min(WORD_ROWS);
        let mut subset: Vec<Page> = vec![[0; 64]; rng.random_range(1..4)];
        rng.fill_bytes(subset.as_flattened_mut());
        let levels: Vec<usize> =
            Vec::from_fn(rows, |_| rng.random_range(0..subset.len() * PAGE_LEVELS));
        let found = kernels.members(&LevelCodes::new(levels.iter().copied()), &subset, rows);
        let held = |level: &usize| subset.as_flattened()[level / 8] >> (level % 8) & 1 == 1;
        assert_eq!([found], *pack(&levels.iter().map(held).collect::<Vec<_>>()), "{rows} rows");
        Vec::new()
    });
}

#[test]
fn amounts_add_up_at_the_rows_of_their_masks() {
    at_every_level(|kernels, count, rng| {
        let start = random_steps(rng);
        let flags: Vec<_> = (0..count % 15).map(|_| random_flags(WORD_ROWS, rng)).collect();
        let amounts: Vec<f32> = flags.iter().map(|_| random_steps(rng)).collect();
        let plain = |row: usize| {
            start
                + flags
                    .iter()
                    .zip(&amounts)
                    .filter(|term| term.0[row])
                    .map(|term| term.1)
                    .sum::<f32>()
        };
        let masks: Vec<Word> = flags.iter().flat_map(|flags| pack(flags)).collect();
        let mut lines = vec![[0.0; LANES]; 1 + count % (WORD_ROWS / LANES)];
        kernels.add_up(start, &masks, &amounts, &mut lines);
        assert!(lines.as_flattened().iter().enumerate().all(|(row, &found)| found == plain(row)));
        Vec::new()
    });
}

#[test]
fn shared_rows_are_counted() {
    at_every_level(|kernels, rows, rng| {
        let mut pool = MaskPool::new(rows, 0);
        let [(a, in_a), (b, in_b)] = [(); 2].map(|()| random_mask(&mut pool, rows, rng));
        let both = (0..rows).filter(|&row| in_a[row] && in_b[row]);
        assert_eq!(kernels.count_both(&pool, a, b), both.count());
        Vec::new()
    });
}

/// Two passes share one `Pass`, so that whatever the first leaves behind shows in the second.
#[test]
fn a_pass_updates_exactly_and_then_sums() {
    at_every_level(|kernels, rows, rng| {
        let (mut pool, mut pass, mut sums) = (MaskPool::new(rows, 0), Pass::default(), Vec::new());
        let mut masks = vec![(Mask::ALL, vec![true; rows])];
        masks.extend((0..3).map(|_| random_mask(&mut pool, rows, rng)));
        let mut values = random_values(rows, || random_steps(rng));
        let mut plain: Vec<f64> = values.iter().map(|&value| value.into()).collect();
        for weights in [None, Some(&random_weights(rows, rng))] {
            for _ in 0..rng.random_range(0..7) {
                let ((mask, flags), amount) = (&masks[rng.random_range(0..4)], random_steps(rng));
                pass.updates.push(Update { mask: *mask, amount });
                (0..rows).filter(|&row| flags[row]).for_each(|row| plain[row] += f64::from(amount));
            }
            let count = rng.random_range(usize::from(rows > 3 * WORD_ROWS)..7);
            let requests: Vec<_> = masks.iter().cycle().take(count).collect();
            pass.clear_sums();
            let claims: Vec<_> = requests.iter().map(|(mask, _)| pass.request(*mask)).collect();
            let shift = if weights.is_some() { random_steps(rng) } else { 0.0 };
            kernels.run(&mut pass, &mut values, weights.map(|w| (w, shift)), &pool);

            assert!(values.iter().map(|&value| f64::from(value)).eq(plain.iter().copied()));
            assert_padded_with_zeros(&values);
            for (claim, (_, flags)) in claims.into_iter().zip(requests) {
                let (found, held) = (pass.sums(claim), (0..rows).filter(|&row| flags[row]));
                let weight = |row: usize, none| weights.map_or(none, |w| w[row].into());
                let terms =
                    held.clone().map(|row| (plain[row] + f64::from(shift)) * weight(row, 1.0));
                assert_sum(found.total, terms, single_precision(rows));
                assert_sum(found.weight, held.map(|row| weight(row, 0.0)), single_precision(rows));
                sums.extend([found.total, found.weight]);
            }
        }
        sums
    });
}

/// Equal terms round the same way at every addition, which only a flush can stop.
#[test]
fn sums_keep_their_precision_over_millions_of_rows() {
    const ROWS: usize = 4_000_000;
    let (mut values, pool) = (random_values(ROWS, || 0.7), MaskPool::new(ROWS, 0));
    for (_, kernels) in Kernels::available() {
        let mut pass = Pass::default();
        let all = pass.request(Mask::ALL);
        kernels.run(&mut pass, &mut values, None, &pool);
        let terms = values.iter().map(|&value| value.into());
        assert_sum(pass.sums(all).total, terms, single_precision(ROWS));
    }
}

#[test]
fn moments_have_double_precision() {
    at_every_level(|kernels, rows, rng| {
        let [a, b] = [(); 2].map(|()| random_values(rows, || random_steps(rng)));
        let moments = [None, Some(&random_weights(rows, rng))].map(|weights| {
            let term = |row: usize| f64::from(a[row]) * weights.map_or(1.0, |w| w[row].into());
            let [sum, products] = kernels.moments(&a, &b, weights);
            let precision = (rows + 2) as f64 * f64::EPSILON;
            assert_sum(sum, (0..rows).map(term), precision);
            assert_sum(products, (0..rows).map(|row| term(row) * f64::from(b[row])), precision);
            [sum, products]
        });
        moments.concat()
    });
}

#[test]
fn a_shift_reaches_every_row_and_no_padding() {
    at_every_level(|kernels, rows, rng| {
        let (mut values, shift) = (random_values(rows, || random_steps(rng)), random_steps(rng));
        let plain: Vec<f64> =
            values.iter().map(|&value| f64::from(value) + f64::from(shift)).collect();
        kernels.shift(&mut values, shift);
        assert_padded_with_zeros(&values);
        let shifted: Vec<f64> = values.iter().map(|&value| value.into()).collect();
        assert!(shifted == plain, "{rows} rows");
        shifted
    });
}

#[test]
fn a_pass_of_products_multiplies_and_sums_both_columns() {
    at_every_level(|kernels, rows, rng| {
        let (mut pool, mut pass) = (MaskPool::new(rows, 0), Pass::default());
        let (mut values, weights) = (random_weights(rows, rng), random_weights(rows, rng));
        let mut expected = values.to_vec();
        for _ in 0..rng.random_range(0..10) {
            let ((mask, flags), log) =
                (random_mask(&mut pool, rows, rng), rng.random_range(-8.0..8.0));
            let amount = f32::exp(log);
            pass.updates.push(Update { mask, amount });
            (0..rows).filter(|&row| flags[row]).for_each(|row| expected[row] *= amount);
        }
        let masks = (0..rng.random_range(0..7)).map(|_| random_mask(&mut pool, rows, rng));
        let asked: Vec<_> = masks.map(|(mask, flags)| (pass.request(mask), flags)).collect();
        kernels.run_products(&mut pass, &mut values, &weights, &pool);
        assert!(*values == *expected, "{rows} rows");
        assert_padded_with_zeros(&values);
        let check = |(request, flags): &(usize, Vec<bool>)| {
            let Sums { weight, total } = pass.sums(*request);
            for (found, column) in [(weight, &weights), (total, &values)] {
                let terms = (0..rows).filter(|&row| flags[row]).map(|row| column[row].into());
                assert_sum(found, terms, single_precision(rows));
            }
            [weight, total]
        };
        asked.iter().flat_map(check).collect()
    });
}

#[test]
fn exponentials_are_right_to_single_precision() {
    at_every_level(|kernels, rows, rng| {
        let logs = random_values(rows, || rng.random_range(-160.0..160.0));
        let mut values = Values::new(logs.iter().copied());
        kernels.exponentiate(&mut values, 0.5, None);
        for (&found, &log) in values.iter().zip(logs.iter()) {
            assert_sum(found.into(), [(0.5 * f64::from(log)).exp()].into_iter(), 1.5e-7);
        }
        assert_padded_with_zeros(&values);
        values.iter().map(|&value| value.into()).collect()
    });
}

#[test]
fn softplus_is_right_to_twelve_places() {
    at_every_level(|kernels, rows, rng| {
        let draw = |_| rng.random_range(-4.0..4.0f64).powi(5);
        let inputs: Vec<f64> = Vec::from_fn(rows, draw);
        let mut values = inputs.clone();
        kernels.softplus(&mut values);
        for (found, x) in values.iter().zip(inputs) {
            assert!((found - x.max(0.0) - (-x.abs()).exp().ln_1p()).abs() < 1e-12, "at {x}");
        }
        values
    });
}

#[test]
fn normals_are_box_and_muller_to_single_precision() {
    at_every_level(|kernels, _, rng| {
        let (mut bits, mut normals): ([[u32; 32]; 2], _) = (rng.random(), [[0.0; 32]; 2]);
        bits[0][..2].copy_from_slice(&[0, u32::MAX]);
        kernels.normals(&bits, &mut normals);
        for pair in 0..32 {
            let uniform = (f64::from(bits[0][pair] / 2) + 0.5) / 2f64.powi(31);
            let sign = if bits[0][pair] % 2 == 0 { 1.0 } else { -1.0 };
            let angle = f64::from(bits[1][pair] as i32) / 2f64.powi(32) * std::f64::consts::PI;
            let [sine, cosine] = [0, 1].map(|side| f64::from(normals[side][pair]));
            assert!(((-(sine * sine + cosine * cosine) / 2.0).exp() - uniform).abs() < 5e-7);
            assert!(
                (sine * angle.cos() - cosine * angle.sin()).abs() < 2e-6 && sign * cosine > -2e-6
            );
        }
        normals.as_flattened().iter().map(|&normal| normal.into()).collect()
    });
}

#[test]
fn lines_are_transposed() {
    at_every_level(|kernels, count, rng| {
        let (count, stride) = (count % 100, rng.random_range(1..4));
        let lines: Vec<Line> = Vec::from_fn(count * stride, |_| rng.random());
        let mut tiles = vec![[[f32::NAN; LANES]; LANES]; count.div_ceil(LANES)];
        kernels.transpose(&lines, stride, &mut tiles);
        for (number, lane) in (0..tiles.len() * LANES * LANES).map(|at| (at / LANES, at % LANES)) {
            let expected = lines.get(number * stride).map_or(0.0, |line| line[lane]);
            assert_eq!(tiles[number / LANES][lane][number % LANES], expected);
        }
        Vec::new()
    });
}
