//! The priors on trees and on their leaves.

mod depth;
mod exponential;
mod leaf;
mod sparse;
mod sum_tree;
mod tree;

pub use exponential::ExponentialLeaf;
pub use leaf::{Evidence, LeafModel, LeafPrior};
pub use sparse::SparsePrior;
pub use tree::TreePrior;
