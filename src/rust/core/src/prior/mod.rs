//! The priors on trees and on their leaves.

mod depth;
mod exponential;
mod leaf;
mod sparse;
mod sum_tree;
mod tree;

pub use depth::RANGES as DEPTH_RANGES;
pub use exponential::ExponentialLeaf;
pub use leaf::{Evidence, LeafModel, LeafPrior};
pub use sparse::SparsePrior;
pub use tree::TreePrior;
