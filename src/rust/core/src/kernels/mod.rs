//! Vector loops over rows: bit masks, masked updates and masked sums. Knows nothing of trees.
//!
//! Each loop is written once and compiled for every instruction level. Floating-point sums always
//! run over the same 16 lanes in the same order, so all levels give identical bits.

mod dots;
mod elementary;
mod fused;
mod gates;
#[cfg(test)]
mod gates_tests;
mod masked;
mod masks;
mod pass;
mod pool;
mod program;
mod rounds;
#[cfg(test)]
mod tests;
mod transpose;
mod values;

use fearless_simd::Level;

pub use gates::{BLOCK_ROWS, GateRows, Slots, Weighting};
pub use masks::{LevelCodes, PAGE_LEVELS, Page, Planes};
pub use pass::{Pass, Sums, Update};
pub use pool::{Mask, MaskPool, WORD_ROWS, Word};
pub use program::{Fork, Gate, GateColumn, Program, Ramp};
pub use transpose::{Tile, write_lane};
pub use values::{LANES, Line, Values, add_line};

/// From this many rows, a loop takes long enough to repay handing half of it to another thread.
const SHARED_ROWS: usize = 1 << 16;

/// The kernels at one instruction level, and the threads that one of their loops may use.
#[derive(Clone, Copy, Debug)]
pub struct Kernels(Level, u32);

impl Kernels {
    /// The fastest kernels that this processor can run.
    pub fn best() -> Self {
        Self(Level::new(), 1)
    }

    /// The same kernels, which share long loops among this many threads of the current rayon pool.
    pub fn with_threads(self, threads: usize) -> Self {
        Self(self.0, threads.max(1) as u32)
    }

    /// Does both halves of a loop, side by side if there is a thread to spare.
    fn share<T: Send>(
        self,
        first: impl FnOnce(Self) -> T + Send,
        second: impl FnOnce(Self) -> T + Send,
    ) -> (T, T) {
        let half = Self(self.0, self.1.div_ceil(2));
        if self.1 > 1 {
            rayon::join(|| first(half), || second(half))
        } else {
            (first(half), second(half))
        }
    }

    /// Runs `work` compiled for this level, as far as it and all that it calls are inlined.
    #[inline]
    pub fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        fearless_simd::dispatch!(self.0, _ => work())
    }

    /// Every level that this processor can run, with its name, fastest first.
    pub fn available() -> Vec<(&'static str, Self)> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("baseline", Some(Level::baseline())),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [("baseline", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some((name, Self(level?, 1)))).collect()
    }
}
