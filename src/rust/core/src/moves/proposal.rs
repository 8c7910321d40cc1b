//! What a move asks of a tree.

use super::Move;
use crate::data::Rule;

/// A change in a tree's structure.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// Split this leaf by this rule.
    Grow(usize, Rule),
    /// Join the two leaves of this twig.
    Prune(usize),
    /// Give this split this rule.
    Change(usize, Rule),
}

/// An edit, with all of its acceptance ratio but the likelihood.
#[derive(Clone, Copy, Debug)]
pub struct Proposal {
    /// The move that was drawn.
    pub kind: Move,
    /// What would change, unless the move found nothing that has any prior probability.
    pub edit: Option<Edit>,
    /// The prior ratio times the proposal ratio.
    pub odds: f64,
    /// A uniform draw, which the whole ratio must exceed.
    pub bar: f64,
}
