//! The Metropolis-Hastings moves on one tree's structure, for any kind of leaf.
//!
//! Each move turns a tree into a [`Proposal`], from the tree prior alone. The term supplies the
//! likelihood.

mod change;
mod choice;
mod grow;
mod proposal;
mod prune;
mod shift;

pub use choice::{Move, MoveMix, Tally};
pub use proposal::{Edit, Proposal};

use crate::data::Grid;
use crate::kernels::Page;
use crate::prior::TreePrior;
use crate::stats::Dice;
use crate::tree::Tree;
use crate::value::Value;
use crate::{Result, Rng, memory};

/// Proposes edits of a forest's trees.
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

    /// Draws one move. The tree is left as it was. Each place of a shift can stretch over up to
    /// the share `stride` of its column's cuts.
    #[inline(always)]
    pub fn propose<T: Copy>(&mut self, tree: &mut Tree<T>, stride: f32, rng: &mut Rng) -> Proposal {
        let Self { prior, subsets, mix, splits, .. } = self;
        let mut dice = Dice::new(rng);
        let kind = mix.draw(tree.split_count(), &mut dice);
        let found = match kind {
            Move::Grow => grow::propose(tree, prior, *mix, subsets, &mut dice, rng),
            Move::Prune => Some(prune::propose(tree, prior, *mix, &mut dice)),
            Move::Change | Move::Shift => {
                let top = change::pick_split(tree, &mut dice);
                let rule = match kind {
                    Move::Change => Some(prior.draw_rule(tree, top, subsets, rng)),
                    _ => shift::nudge(tree, (top, stride), &prior.grid, subsets, &mut dice, rng),
                };
                rule.and_then(|rule| change::propose(tree, top, rule, prior, splits))
            }
        };
        let (edit, odds) = found.map_or((None, 0.0), |(edit, odds)| (Some(edit), odds));
        Proposal { kind, edit, odds, bar: dice.fraction() }
    }

    /// Ends a sweep over `trees`, as [`TreePrior::update`] does.
    pub fn update_prior<T: Copy>(&mut self, trees: &mut [Tree<T>], early: bool, rng: &mut Rng) {
        self.drop_unused_subsets(trees);
        self.prior.update(trees, early, rng);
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
