//! The fused pass: apply masked updates to the rows, then take masked sums of them.
//!
//! Plainly, `for each update { values[mask] += amount }`, then `for each mask { sum(values[mask]) }`.
//! Here 16 rows are loaded once, meet every mask while in a register, and are stored once. The loop
//! is compiled for each small number of masks, so that amounts and sums stay in registers too; more
//! masks take several rounds over a run of rows.

use fearless_simd::{dispatch, f32x8, f32x16, mask32x16, prelude::*};

use super::values::{GROUP_ROWS, Group, LANES};
use super::{Kernels, Mask, MaskPool, SHARED_ROWS, Values, WORD_ROWS, Word, products};

/// The most updates, and the most sums, in one round.
const ROUND: usize = 4;
/// The words in a run of rows. A run fits the first-level cache, and moving its sums to double
/// precision bounds their rounding error.
const RUN_WORDS: usize = 16;
const RUN_GROUPS: usize = RUN_WORDS * WORD_ROWS / GROUP_ROWS;

/// A mask over one [`Group`]: 16 bits for each of its vectors.
type GroupBits = [[u8; 2]; GROUP_ROWS / LANES];

/// An amount to add to the rows of a mask.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    /// The rows to change.
    pub mask: Mask,
    /// What each of them gains.
    pub amount: f32,
}

/// Sums over the rows of a mask.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    /// Of the weights. A pass without weights leaves this at zero.
    pub weight: f64,
    /// Of the values times their weights.
    pub total: f64,
}

impl std::ops::Sub for Sums {
    type Output = Self;

    #[inline]
    fn sub(self, part: Self) -> Self {
        Self { weight: self.weight - part.weight, total: self.total - part.total }
    }
}

pub(super) struct MaskedSum {
    pub mask: Mask,
    pub sums: Sums,
}

/// A claim on the sums of the next pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request(u32);

/// The work of one pass, and afterwards its sums.
#[derive(Default)]
pub struct Pass {
    /// Updates to apply. Running the pass empties this.
    pub updates: Vec<Update>,
    sums: Vec<MaskedSum>,
}

impl Pass {
    /// Forgets the sums of the last pass.
    #[inline]
    pub fn clear_sums(&mut self) {
        self.sums.clear();
    }

    /// Asks for the sums over `mask`.
    #[inline]
    pub fn request(&mut self, mask: Mask) -> Request {
        self.sums.push(MaskedSum { mask, sums: Sums::default() });
        Request(self.sums.len() as u32 - 1)
    }

    /// The sums that were asked for.
    #[inline]
    pub fn sums(&self, request: Request) -> Sums {
        self.sums[request.0 as usize].sums
    }
}

impl Kernels {
    /// Applies the updates of `pass` to `values`, then takes its sums. `weights` come with a shift
    /// that each value gains before it is weighted, so that heavy rows can add small numbers.
    #[inline]
    pub fn run(
        self,
        pass: &mut Pass,
        values: &mut Values,
        weights: Option<(&Values, f32)>,
        pool: &MaskPool,
    ) {
        let (weights, shift) = weights.map_or((&[][..], 0.0), |(w, shift)| (&w.groups, shift));
        let rows = Run { groups: &mut values.groups, weights, shift, words: &pool.words };
        self.run_with(&ADDING, pass, rows);
    }

    /// As [`Self::run`], but each update multiplies its rows, and the `total` is not weighted.
    #[inline]
    pub fn run_products(
        self,
        pass: &mut Pass,
        values: &mut Values,
        weights: &Values,
        pool: &MaskPool,
    ) {
        let (groups, weights) = (&mut values.groups[..], &weights.groups[..]);
        self.run_with(&MULTIPLYING, pass, Run { groups, weights, shift: 0.0, words: &pool.words });
    }

    #[inline(always)]
    fn run_with(self, rounds: &Rounds, pass: &mut Pass, mut rows: Run<'_>) {
        let (updates, sums) = (&pass.updates[..], &mut pass.sums[..]);
        if rows.groups.len() <= RUN_GROUPS && updates.len() <= ROUND && sums.len() <= ROUND {
            rounds[updates.len()][sums.len()](self, &mut rows, updates, sums);
        } else {
            self.run_in_halves(rounds, rows, updates, sums);
        }
        pass.updates.clear();
    }

    /// Where the rows are halved depends only on their number, so no sum depends on the threads.
    fn run_in_halves(
        self,
        rounds: &Rounds,
        rows: Run<'_>,
        updates: &[Update],
        sums: &mut [MaskedSum],
    ) {
        if rows.groups.len() * GROUP_ROWS < SHARED_ROWS {
            return self.run_in_rounds(rounds, rows, updates, sums);
        }
        let Run { groups, weights, shift, words } = rows;
        let middle = (groups.len() / 2).next_multiple_of(WORD_ROWS / GROUP_ROWS);
        let (first, second) = groups.split_at_mut(middle);
        let first = Run { groups: first, weights, shift, words };
        let weights = weights.get(middle..).unwrap_or_default();
        let words = &words[middle * GROUP_ROWS / WORD_ROWS..];
        let second = Run { groups: second, weights, shift, words };
        let unsummed = |sum: &MaskedSum| MaskedSum { mask: sum.mask, sums: Sums::default() };
        let mut others: Vec<_> = sums.iter().map(unsummed).collect();
        self.share(
            |kernels| kernels.run_in_halves(rounds, first, updates, sums),
            |kernels| kernels.run_in_halves(rounds, second, updates, &mut others),
        );
        for (sum, other) in sums.iter_mut().zip(others) {
            sum.sums.weight += other.sums.weight;
            sum.sums.total += other.sums.total;
        }
    }

    fn run_in_rounds(
        self,
        rounds: &Rounds,
        rows: Run<'_>,
        updates: &[Update],
        sums: &mut [MaskedSum],
    ) {
        for (number, groups) in rows.groups.chunks_mut(RUN_GROUPS).enumerate() {
            let weights = rows.weights.get(number * RUN_GROUPS..).unwrap_or_default();
            let words = &rows.words[number * RUN_WORDS..];
            let mut run = Run { groups, weights, shift: rows.shift, words };
            let (mut updates, mut sums) = (updates, &mut *sums);
            while updates.len() > ROUND {
                rounds[ROUND][0](self, &mut run, updates, &mut []);
                updates = &updates[ROUND..];
            }
            while !updates.is_empty() || !sums.is_empty() {
                let count = sums.len().min(ROUND);
                rounds[updates.len()][count](self, &mut run, updates, sums);
                (updates, sums) = (&[], &mut sums[count..]);
            }
        }
    }

    /// `V` vectors of rows that start at `start`, and gain each amount where its mask has their bit.
    pub fn add_up<const V: usize>(self, start: f32, terms: &[(u128, f32)]) -> [[f32; LANES]; V] {
        let mut lines = [[0.0; LANES]; V];
        dispatch!(self.0, simd => {
            let mut totals = [f32x16::splat(simd, start); V];
            for (mask, amount) in terms {
                let (bits, amount) = (bytemuck::cast_ref::<_, [[u8; 2]; 8]>(mask), f32x16::splat(simd, *amount));
                for (vector, total) in totals.iter_mut().enumerate() {
                    let part = if cfg!(target_endian = "big") { 7 - vector } else { vector };
                    *total = add_where(simd, bits[part], *total, amount);
                }
            }
            for vector in 0..V {
                totals[vector].store_array(&mut lines[vector]);
            }
        });
        lines
    }

    /// The sum of `values` over the rows in both `a` and `b`.
    pub fn sum_both(self, values: &Values, pool: &MaskPool, a: Mask, b: Mask) -> f64 {
        dispatch!(self.0, simd => sum_both(simd, &values.groups, pool.get(a), pool.get(b)))
    }
}

/// Consecutive rows. In `words`, each mask's part for them starts at the mask's own position.
pub(super) struct Run<'a> {
    pub groups: &'a mut [Group],
    /// Empty if there are none.
    pub weights: &'a [Group],
    shift: f32,
    pub words: &'a [Word],
}

type Round = fn(Kernels, &mut Run<'_>, &[Update], &mut [MaskedSum]);

/// The round for each number of updates and of sums.
type Rounds = [[Round; ROUND + 1]; ROUND + 1];

static ADDING: Rounds = rounds::<false>();
static MULTIPLYING: Rounds = rounds::<true>();

const fn rounds<const P: bool>() -> Rounds {
    const fn with<const P: bool, const U: usize>() -> [Round; ROUND + 1] {
        [round::<P, U, 0>, round::<P, U, 1>, round::<P, U, 2>, round::<P, U, 3>, round::<P, U, 4>]
    }
    [with::<P, 0>(), with::<P, 1>(), with::<P, 2>(), with::<P, 3>(), with::<P, 4>()]
}

/// Applies the first `U` updates, and adds to the first `N` sums.
fn round<const PRODUCTS: bool, const U: usize, const N: usize>(
    kernels: Kernels,
    run: &mut Run<'_>,
    updates: &[Update],
    sums: &mut [MaskedSum],
) {
    let updates = updates.first_chunk::<U>().expect("the round was chosen by the count");
    let sums = sums.first_chunk_mut::<N>().expect("the round was chosen by the count");
    if PRODUCTS {
        dispatch!(kernels.0, simd => products::fused(simd, run, updates, sums));
    } else if N > 0 && !run.weights.is_empty() {
        dispatch!(kernels.0, simd => fused::<_, U, N, true>(simd, run, updates, sums));
    } else {
        dispatch!(kernels.0, simd => fused::<_, U, N, false>(simd, run, updates, sums));
    }
}

#[inline(always)]
fn fused<S: Simd, const U: usize, const N: usize, const WEIGHTED: bool>(
    simd: S,
    run: &mut Run<'_>,
    updates: &[Update; U],
    sums: &mut [MaskedSum; N],
) {
    let (groups, zero) = (&mut *run.groups, f32x16::splat(simd, 0.0));
    let weights = if WEIGHTED { &run.weights[..groups.len()] } else { &[] };
    let (mut changed, mut amounts, mut summed, mut totals) =
        ([&[][..]; U], [zero; U], [&[][..]; N], [[zero; 2]; N]);
    let (shift, mut weight_totals) = (f32x16::splat(simd, run.shift), [zero; N]);
    for u in 0..U {
        changed[u] = &group_bits(&run.words[updates[u].mask.0..])[..groups.len()];
        amounts[u] = f32x16::splat(simd, updates[u].amount);
    }
    for n in 0..N {
        summed[n] = &group_bits(&run.words[sums[n].mask.0..])[..groups.len()];
    }
    // With few sums each addition would wait for the last, so two running sums take turns.
    let in_turns = N <= 2 && !WEIGHTED;
    for group in 0..groups.len() {
        for vector in 0..GROUP_ROWS / LANES {
            let mut rows = f32x16::load_array_ref(simd, &groups[group].0[vector]);
            for u in 0..U {
                rows = add_where(simd, changed[u][group][vector], rows, amounts[u]);
            }
            if U > 0 {
                rows.store_array(&mut groups[group].0[vector]);
            }
            if WEIGHTED {
                let weights = f32x16::load_array_ref(simd, &weights[group].0[vector]);
                rows = (rows + shift) * weights;
                for n in 0..N {
                    weight_totals[n] =
                        add_where(simd, summed[n][group][vector], weight_totals[n], weights);
                }
            }
            let turn = if in_turns { vector % 2 } else { 0 };
            for n in 0..N {
                totals[n][turn] = add_where(simd, summed[n][group][vector], totals[n][turn], rows);
            }
        }
    }
    for n in 0..N {
        let total = if in_turns { totals[n][0] + totals[n][1] } else { totals[n][0] };
        sums[n].sums.total += f64::from(total.reduce_sum());
        if WEIGHTED {
            sums[n].sums.weight += f64::from(weight_totals[n].reduce_sum());
        }
    }
}

#[inline(always)]
fn sum_both<S: Simd>(simd: S, groups: &[Group], a: &[Word], b: &[Word]) -> f64 {
    let mut total = 0.0;
    for ((groups, a), b) in
        groups.chunks(RUN_GROUPS).zip(a.chunks(RUN_WORDS)).zip(b.chunks(RUN_WORDS))
    {
        // With one running sum, each addition would wait for the last.
        let mut totals = [f32x16::splat(simd, 0.0); 4];
        let (a, b) = (&group_bits(a)[..groups.len()], &group_bits(b)[..groups.len()]);
        for group in 0..groups.len() {
            for vector in 0..GROUP_ROWS / LANES {
                let rows = f32x16::load_array_ref(simd, &groups[group].0[vector]);
                let both =
                    u16::from_le_bytes(a[group][vector]) & u16::from_le_bytes(b[group][vector]);
                totals[vector] = add_where(simd, both.to_le_bytes(), totals[vector], rows);
            }
        }
        total += f64::from(((totals[0] + totals[1]) + (totals[2] + totals[3])).reduce_sum());
    }
    total
}

#[inline(always)]
pub(super) fn group_bits(words: &[Word]) -> &[GroupBits] {
    bytemuck::cast_slice(words)
}

#[repr(align(32))]
struct Expanded([f32; 8]);

/// Each byte as eight zeros and ones.
static EXPANDED: [Expanded; 256] = {
    let mut table = [const { Expanded([0.0; 8]) }; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        table[entry / 8].0[entry % 8] = (((entry / 8) >> (entry % 8)) % 2) as f32;
        entry += 1;
    }
    table
};

/// `base + values` where a bit is set, and `base` elsewhere.
#[inline(always)]
pub(super) fn add_where<S: Simd>(
    simd: S,
    bits: [u8; 2],
    base: f32x16<S>,
    values: f32x16<S>,
) -> f32x16<S> {
    // Loads limit the loop, so both bytes come in one.
    let bits = u16::from_le_bytes(bits);
    if S::f32s::LEN == LANES {
        // Adding -0.0 changes no number, so the compiler folds this into a masked addition.
        let mask = mask32x16::from_bitmask(simd, bits.into());
        base + mask.select(values, f32x16::splat(simd, -0.0))
    } else {
        // Without mask registers, one load beats the three instructions that expand the bits. A
        // product with 0 or 1 is exact, so it does not matter whether the level fuses this.
        let low = f32x8::load_array_ref(simd, &EXPANDED[usize::from(bits & 255)].0);
        let high = f32x8::load_array_ref(simd, &EXPANDED[usize::from(bits >> 8)].0);
        values.mul_add(low.combine(high), base)
    }
}
