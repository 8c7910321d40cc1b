//! Vector loops over rows: bit masks, masked updates and masked sums. Knows nothing of trees.
//!
//! Each loop is written once and compiled for every instruction level. Floating-point sums always
//! run over the same 16 lanes in the same order, so all levels give identical bits.

mod gates;
#[cfg(test)]
mod gates_tests;
mod masks;
mod pass;
mod pool;
mod products;
mod program;
#[cfg(test)]
mod tests;
mod values;

use fearless_simd::Level;

pub use gates::{GateRows, Slots, Weighting};
pub use masks::{LevelCodes, PAGE_LEVELS, Page, Planes};
pub use pass::{Pass, Request, Sums, Update};
pub use pool::{Mask, MaskPool, WORD_ROWS, Word};
pub use program::{Fork, Gate, GateColumn, Program, Ramp};
pub use values::{LANES, Line, Values};

/// The kernels at one instruction level.
#[derive(Clone, Copy, Debug)]
pub struct Kernels(Level);

impl Kernels {
    /// The fastest kernels that this processor can run.
    pub fn best() -> Self {
        Self(Level::new())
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
        levels.into_iter().filter_map(|(name, level)| Some((name, Self(level?)))).collect()
    }
}
