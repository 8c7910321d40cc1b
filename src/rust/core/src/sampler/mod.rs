//! One Markov chain: Bayesian backfitting over the trees, then the other unknowns.

mod change;
mod grow;
mod leaves;
mod moves;
mod prune;
mod rescale;
mod residuals;
mod shift;
mod state;

use rand::SeedableRng;

pub use leaves::Cell;
pub use moves::{Move, MoveMix, Tally};
pub use state::Hyperparameters;

use crate::data::{Grid, Index};
use crate::kernels::Page;
use crate::model::{LeafModel, LeafPrior, Prior, Response, ResponseState, Shrinkage, TreePrior};
use crate::tree::Tree;
use crate::workers::Monitor;
use crate::{Error, Result, Rng};
use residuals::Residuals;

/// Residuals are exact unless one grows past twice the range of y. Rebuilding them from the trees
/// this often clears the rounding that such a spell leaves.
const REBUILD_EVERY: usize = 128;

/// The posterior that chains sample.
#[derive(Clone, Copy)]
pub struct Posterior<'a> {
    /// The cuts and levels of the predictors.
    pub grid: &'a Grid,
    /// The training rows.
    pub index: &'a Index,
    /// The response and its model.
    pub response: &'a dyn Response,
    /// The prior on the trees.
    pub prior: &'a Prior,
}

/// All that the update of one tree uses, other than the tree.
struct Context<'a> {
    index: &'a Index,
    residuals: Residuals<'a>,
    tree_prior: TreePrior<'a>,
    leaf_model: LeafModel,
    /// The subsets that rules on levels point into.
    subsets: Vec<Page>,
    rng: Rng,
    scratch: change::Scratch,
}

/// The state of one chain.
pub struct Chain<'a> {
    trees: Vec<Tree<Cell>>,
    context: Context<'a>,
    response: Box<dyn ResponseState + 'a>,
    leaf_prior: LeafPrior,
    learns_k: bool,
    sweeps: usize,
    spare_subsets: Vec<Page>,
    /// How often each move is proposed.
    pub mix: MoveMix,
    /// How the proposals have fared.
    pub tally: Tally,
    /// Whether the sparse prior's shares stay where they are. Held equal early in the burn-in, they
    /// cannot settle on the first few variables that the trees happen to find.
    pub holds_shares: bool,
}

impl<'a> Chain<'a> {
    /// A chain whose trees are single leaves at zero.
    pub fn new(posterior: Posterior<'a>, seed: u64) -> Result<Self> {
        let Posterior { grid, index, response, prior } = posterior;
        prior.check(grid.len())?;
        Error::require(
            index.rows() > 0 && index.rows() == response.rows(),
            "each row has one response",
        )?;
        let (residuals, state) = Residuals::new(response, index.kernels, prior.tree_count);
        let leaf_prior = LeafPrior::new(prior.shrinkage, response.half_range(), prior.tree_count);
        let mut chain = Self {
            trees: vec![Tree::new(residuals.root()); prior.tree_count],
            context: Context {
                index,
                residuals,
                tree_prior: TreePrior::new(prior, grid),
                leaf_model: leaf_prior.given(1.0),
                subsets: Vec::new(),
                rng: Rng::seed_from_u64(seed),
                scratch: change::Scratch::default(),
            },
            response: state,
            leaf_prior,
            learns_k: prior.shrinkage == Shrinkage::Learned,
            sweeps: 0,
            spare_subsets: Vec::new(),
            mix: MoveMix::default(),
            tally: Tally::default(),
            holds_shares: false,
        };
        chain.update_response();
        Ok(chain)
    }

    /// Updates every unknown once.
    pub fn sweep(&mut self, monitor: &Monitor) -> Result<()> {
        self.context.leaf_model = self.leaf_prior.given(self.response.variance());
        for tree in &mut self.trees {
            monitor.check()?;
            moves::update_structure(tree, &mut self.context, self.mix, &mut self.tally);
            leaves::draw(tree, &mut self.context);
        }
        self.tidy();
        if self.learns_k {
            self.update_k();
        }
        self.update_shares();
        self.update_response();
        Ok(())
    }

    /// Draws sigma, or the latents.
    fn update_response(&mut self) {
        self.context.residuals.update(self.response.as_mut(), &mut self.context.rng);
    }

    fn update_shares(&mut self) {
        let Context { tree_prior, rng, .. } = &mut self.context;
        if let Some(sparse) = tree_prior.sparse.as_mut().filter(|_| !self.holds_shares) {
            sparse.update(&self.trees, tree_prior.grid, rng);
        }
    }

    /// Housekeeping that changes no unknown.
    fn tidy(&mut self) {
        self.sweeps += 1;
        if self.sweeps.is_multiple_of(REBUILD_EVERY) {
            self.rebuild_residuals();
        }
        self.drop_unused_subsets();
    }
}
