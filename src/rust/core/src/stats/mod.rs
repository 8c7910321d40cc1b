//! Distribution functions and random draws that the libraries lack, or give too slowly.

mod dice;
pub mod incomplete;
pub mod log_product;
pub mod moments;
pub mod normal;
mod normals;
pub mod polya_gamma;
pub mod truncated_normal;
pub mod truncated_sum;

use rand::RngExt;

pub use dice::Dice;
pub use normals::Normals;

use crate::Rng;

/// Whether to accept a proposal with this Metropolis-Hastings ratio.
#[inline]
pub fn accepts(ratio: f64, rng: &mut Rng) -> bool {
    rng.random::<f64>() < ratio
}

/// A Kolmogorov-Smirnov test that fails by chance about once in 80,000 seeds.
#[cfg(test)]
fn is_uniform(mut values: Vec<f64>) -> bool {
    values.sort_by(f64::total_cmp);
    let count = values.len() as f64;
    let near =
        |(rank, value): (usize, &f64)| (value - rank as f64 / count).abs() * count.sqrt() < 2.45;
    values.iter().enumerate().all(near)
}
