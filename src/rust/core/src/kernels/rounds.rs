//! The loop of a pass, compiled for each small number of updates and of sums.

use fearless_simd::{dispatch, prelude::*};

use super::fused::fused;
use super::pass::{MaskedSum, Run};
use super::{Kernels, LANES, Update};

/// The most updates, and the most sums, in one round.
pub(super) const ROUND: usize = 4;

/// All that a round reads, behind one pointer.
pub(super) struct Work<'a> {
    pub rows: Run<'a>,
    pub updates: &'a [Update],
    pub sums: &'a mut [MaskedSum],
}

type Round = fn(&mut Work<'_>, Kernels);

/// The round for each number of updates and of sums.
pub(super) type Rounds = [[Round; ROUND + 1]; ROUND + 1];

pub(super) static ADDING: Rounds = rounds::<false, false>();
pub(super) static WEIGHTED: Rounds = rounds::<true, false>();
pub(super) static MULTIPLYING: Rounds = rounds::<true, true>();

/// `W` is whether there are weights, and `P` whether updates multiply.
const fn rounds<const W: bool, const P: bool>() -> Rounds {
    const fn with<const W: bool, const P: bool, const U: usize>() -> [Round; ROUND + 1] {
        [
            round::<W, P, U, 0>,
            round::<W, P, U, 1>,
            round::<W, P, U, 2>,
            round::<W, P, U, 3>,
            round::<W, P, U, 4>,
        ]
    }
    [with::<W, P, 0>(), with::<W, P, 1>(), with::<W, P, 2>(), with::<W, P, 3>(), with::<W, P, 4>()]
}

/// Applies the first `U` updates, and adds to the first `N` sums.
fn round<const W: bool, const P: bool, const U: usize, const N: usize>(
    work: &mut Work<'_>,
    kernels: Kernels,
) {
    dispatch!(kernels.0, simd => round_at::<_, W, P, U, N>(simd, work));
}

/// Out of line, so that choosing the level is one jump with no registers to save.
#[inline(never)]
fn round_at<S: Simd, const W: bool, const P: bool, const U: usize, const N: usize>(
    simd: S,
    work: &mut Work<'_>,
) {
    // Without AVX-512's registers, a loop with weights has room for two sums and one pair of vectors.
    if W && S::f32s::LEN < LANES && N > 2 {
        round_at::<S, W, P, U, 2>(simd, work);
        let rows = Run { groups: work.rows.groups, ..work.rows };
        let rest = &mut Work { rows, updates: &[], sums: &mut work.sums[2..] };
        return if N == 3 {
            round_at::<S, W, P, 0, 1>(simd, rest)
        } else {
            round_at::<S, W, P, 0, 2>(simd, rest)
        };
    }
    simd.vectorize(
        #[inline(always)]
        move || {
            let Work { rows, updates, sums } = { work };
            let updates = updates.first_chunk::<U>().expect("the round was chosen by the count");
            let sums = sums.first_chunk_mut::<N>().expect("the round was chosen by the count");
            if W && S::f32s::LEN < LANES {
                fused::<_, U, N, W, P, 1>(simd, rows, updates, sums);
            } else {
                fused::<_, U, N, W, P, 2>(simd, rows, updates, sums);
            }
        },
    );
}
