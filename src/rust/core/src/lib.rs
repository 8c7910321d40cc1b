//! Bayesian Additive Regression Trees (Chipman, George and McCulloch 2010), with no tie to R.
//!
//! [`chains::run`] is the way in, and [`sampler::Chain::sweep`] is the method. Each module uses only
//! those listed before it:
//!
//! `workers`, `kernels`, `data`, `tree`, `model`, `summary`, `forest`, `sampler`, `chains`,
//! `validation`, `linear`.
//!
//! | Here | In the paper |
//! |---|---|
//! | `tree_count` | m |
//! | a leaf's `value` | mu |
//! | `base`, `power` | alpha, beta |
//! | `df`, `scale` of the noise prior | nu, sqrt(lambda) |

pub mod chains;
pub mod data;
mod error;
pub mod forest;
pub mod kernels;
pub mod linear;
pub mod model;
pub mod sampler;
pub mod summary;
pub mod tree;
pub mod validation;
pub mod workers;

pub use error::{Error, Result};

/// The generator behind every random draw. Each chain owns one.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;
