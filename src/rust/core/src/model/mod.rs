//! The probability model: priors on trees and leaves, and the distribution of the response.

mod gaussian;
mod leaf_prior;
pub(crate) mod normal;
mod probit;
mod response;
mod sparse;
mod sum_tree;
mod tree_prior;
mod truncated_normal;

pub use gaussian::{Gaussian, NoisePrior};
pub use leaf_prior::{Evidence, LeafModel, LeafPrior, Shrinkage};
pub use probit::Probit;
pub use response::{Rescaling, Response, ResponseState, Scale, Working, to_step};
pub use sparse::SparsePrior;
pub use tree_prior::TreePrior;

use crate::{Error, Result};

/// The prior on the sum of trees.
#[derive(Clone, Debug)]
pub struct Prior {
    /// The number of trees.
    pub tree_count: usize,
    /// A node at depth `d` splits with probability `base * (1 + d)^-power`.
    pub base: f64,
    /// See `base`.
    pub power: f64,
    /// How far leaves shrink toward zero.
    pub shrinkage: Shrinkage,
    /// For the sparse prior, the variable that each column belongs to, counting from 0. `None`
    /// makes all columns equally likely.
    pub sparse_groups: Option<Vec<u32>>,
}

impl Default for Prior {
    fn default() -> Self {
        Self {
            tree_count: 200,
            base: 0.95,
            power: 2.0,
            shrinkage: Shrinkage::Fixed(2.0),
            sparse_groups: None,
        }
    }
}

impl Prior {
    /// Checks that this is a proper prior for data with `columns` columns.
    pub fn check(&self, columns: usize) -> Result<()> {
        Error::require(self.tree_count > 0, "there is at least one tree")?;
        Error::require(0.0 < self.base && self.base < 1.0, "base is between 0 and 1")?;
        Error::require(self.power >= 0.0, "power is not negative")?;
        if let Shrinkage::Fixed(k) = self.shrinkage {
            Error::require(k > 0.0 && k.is_finite(), "k is positive")?;
        }
        let covers = |groups: &Vec<u32>| {
            groups.len() == columns && groups.iter().all(|&g| (g as usize) < columns)
        };
        Error::require(
            self.sparse_groups.as_ref().is_none_or(covers),
            "each column belongs to one variable",
        )
    }
}
