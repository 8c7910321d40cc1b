//! Bayesian Additive Regression Trees (Chipman, George and McCulloch 2010), with no tie to R.
//!
//! A model is some [`term`]s and a [`family`]. [`run::chains`] is the way in, and
//! [`chain::Chain::sweep`] is the method. Each module uses only those listed before it:
//!
//! `memory`, `workers`, `kernels`, `value`, `data`, `stats`, `tree`, `working`, `prior`, `moves`,
//! `draws`, `forest`, `boxes`, `term`, `family`, `summary`, `chain`, `model`, `burn_in`, `schedule`,
//! `run`, `stored`, `shapley`, `validation`, `linear`.
//!
//! | Here | In the paper |
//! |---|---|
//! | `tree_count` | m |
//! | a leaf's `value` | mu |
//! | `base`, `power` | alpha, beta |
//! | `df`, `scale` of the noise prior | nu, sqrt(lambda) |

pub mod boxes;
pub mod burn_in;
pub mod chain;
pub mod data;
pub mod draws;
mod error;
pub mod family;
pub mod forest;
pub mod kernels;
pub mod linear;
pub mod memory;
pub mod model;
pub mod moves;
pub mod prior;
pub mod rescaling;
pub mod run;
pub mod schedule;
pub mod shapley;
pub mod stats;
pub mod stored;
pub mod summary;
pub mod term;
pub mod training_fits;
pub mod tree;
pub mod validation;
pub mod value;
pub mod workers;
pub mod working;

pub use error::{Error, Result};

/// The generator behind every random draw. Each chain owns one.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;
