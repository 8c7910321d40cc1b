//! What can be computed from the kept draws of a forest of hard trees. Values are in steps.

mod dependence;
mod listing;
mod predict;
mod regions;
mod roots;

pub use dependence::Focus;
pub use listing::{ListedNode, ListedRule, ListedSplit, Listing, PairCount};
pub use roots::Roots;
