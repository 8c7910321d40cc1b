//! The Metropolis-Hastings step on one tree's structure, for any kind of leaf.
//!
//! Each move turns a tree into a [`Proposal`], from the tree prior alone. A term's [`Leaves`] supply
//! the likelihood.

mod change;
mod choice;
mod grow;
mod proposal;
mod prune;
mod shift;

use rand::RngExt;

pub use choice::{Move, MoveMix, Tally};
pub use proposal::{Edit, Proposal};

use crate::data::Grid;
use crate::kernels::Page;
use crate::prior::TreePrior;
use crate::tree::Tree;
use crate::value::Value;
use crate::{Result, Rng, memory};

/// The likelihood of a tree, with its leaf values integrated out.
pub trait Leaves {
    /// What the term keeps at each node.
    type Node: Copy;

    /// Gets the leaves of `tree` ready to be drawn, and gives the likelihood ratio of `edit`. `None`
    /// is no edit, or one that the term rules out; neither method below is then called.
    fn ratio(
        &mut self,
        tree: &mut Tree<Self::Node>,
        edit: Option<Edit<'_>>,
        subsets: &[Page],
    ) -> Option<f64>;

    /// Makes the edit, whose leaves are then ready to be drawn.
    fn accept(&mut self, tree: &mut Tree<Self::Node>, edit: Edit<'_>);

    /// Gives up whatever `ratio` set aside for the edit.
    fn reject(&mut self, tree: &Tree<Self::Node>, edit: Edit<'_>);
}

/// Samples the structure of a forest's trees.
#[derive(Clone)]
pub struct Structure {
    /// The prior on each tree.
    pub prior: TreePrior,
    /// The subsets that rules on levels point into.
    pub subsets: Vec<Page>,
    /// How the proposals have fared.
    pub tally: Tally,
    mix: MoveMix,
    spare_subsets: Vec<Page>,
    splits: Vec<usize>,
}

impl Structure {
    /// Reads the fields of [`TreePrior::read`] and [`MoveMix::read`].
    pub fn read(term: &Value<'_>, grid: &Grid) -> Result<Self> {
        Ok(Self {
            prior: TreePrior::read(term, grid)?,
            subsets: Vec::new(),
            tally: Tally::default(),
            mix: MoveMix::read(term)?,
            spare_subsets: Vec::new(),
            splits: Vec::new(),
        })
    }

    /// Proposes one move, and accepts or rejects it.
    #[inline(always)]
    pub fn update<L: Leaves>(&mut self, tree: &mut Tree<L::Node>, leaves: &mut L, rng: &mut Rng) {
        let Self { prior, subsets, mix, splits, .. } = self;
        let kind = mix.draw(tree.split_count(), rng);
        let accepted = match kind {
            Move::Grow => {
                let proposal = grow::propose(tree, prior, *mix, subsets, rng);
                decide(proposal, tree, leaves, subsets, rng)
            }
            Move::Prune => {
                let proposal = prune::propose(tree, prior, *mix, rng);
                decide(Some(proposal), tree, leaves, subsets, rng)
            }
            Move::Change | Move::Shift => {
                let top = change::pick_split(tree, rng);
                let rule = match kind {
                    Move::Change => Some(prior.draw_rule(tree, top, subsets, rng)),
                    _ => shift::nudge(tree, top, &prior.grid, subsets, rng),
                };
                let proposal =
                    rule.and_then(|rule| change::propose(tree, top, rule, prior, splits));
                decide(proposal, tree, leaves, subsets, rng)
            }
        };
        self.tally.add(kind, accepted);
    }

    /// Ends a sweep over `trees`. The sparse prior's shares stay where they are while `early`: held
    /// equal, they cannot settle on the first few variables that the trees happen to find.
    pub fn update_prior<T: Copy>(&mut self, trees: &mut [Tree<T>], early: bool, rng: &mut Rng) {
        self.drop_unused_subsets(trees);
        if let Some(sparse) = self.prior.sparse.as_mut().filter(|_| !early) {
            sparse.update(trees, &self.prior.grid, rng);
        }
    }

    /// Proposals only ever add subsets. This keeps the ones that a rule points to.
    fn drop_unused_subsets<T>(&mut self, trees: &mut [Tree<T>]) {
        if self.subsets.is_empty() {
            return;
        }
        let kept = &mut self.spare_subsets;
        kept.clear();
        for node in trees.iter_mut().flat_map(|tree| tree.iter_mut()).filter(|node| !node.is_leaf())
        {
            let subset = node.rule.subset(&self.prior.grid, &self.subsets);
            if !subset.is_empty() {
                node.rule.code = kept.len() as u32;
                memory::extend(kept, subset.iter().copied());
            }
        }
        std::mem::swap(kept, &mut self.subsets);
    }
}

/// `None` stands for a proposal with no prior probability.
#[inline(always)]
fn decide<L: Leaves>(
    proposal: Option<Proposal<'_>>,
    tree: &mut Tree<L::Node>,
    leaves: &mut L,
    subsets: &[Page],
    rng: &mut Rng,
) -> bool {
    let ratio = leaves.ratio(tree, proposal.map(|proposal| proposal.edit), subsets);
    let Some((Proposal { edit, odds }, ratio)) = proposal.zip(ratio) else { return false };
    let accepted = accepts(odds * ratio, rng);
    if accepted {
        leaves.accept(tree, edit);
    } else {
        leaves.reject(tree, edit);
    }
    accepted
}

/// Whether to accept a proposal with this Metropolis-Hastings ratio.
#[inline]
pub fn accepts(ratio: f64, rng: &mut Rng) -> bool {
    rng.random::<f64>() < ratio
}
