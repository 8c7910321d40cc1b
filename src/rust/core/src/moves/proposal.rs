//! What a move asks of a tree.

use crate::data::Rule;

/// A change in a tree's structure.
#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    /// Split this leaf by this rule.
    Grow(usize, Rule),
    /// Join the two leaves of this twig.
    Prune(usize),
    /// Give the first of these splits this rule. The others lie below it, parents first.
    Change(&'a [usize], Rule),
}

/// An edit, with all of its acceptance ratio but the likelihood.
#[derive(Clone, Copy, Debug)]
pub struct Proposal<'a> {
    /// What would change.
    pub edit: Edit<'a>,
    /// The prior ratio times the proposal ratio.
    pub odds: f64,
}
