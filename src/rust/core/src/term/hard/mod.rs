//! A forest of hard trees with normal leaves: the model of Chipman, George and McCulloch.
//!
//! Its description holds the fields of [`Structure::read`] and [`LeafPrior::read`], and a `label` if
//! it is not the model's only forest. [`monotone`] may constrain it.

mod backfit;
mod evaluate;
mod leaves;
mod monotone;
mod multiplicative;
mod plan;
mod rates;
mod residuals;
mod trades;

use std::sync::Arc;

pub(super) use evaluate::open;

use super::{Groups, Level, Prepared, Term, Training};
use crate::data::Index;
use crate::draws::{Draw, Recorder};
use crate::kernels::Values;
use crate::moves::Structure;
use crate::prior::LeafPrior;
use crate::rescaling::Rescaling;
use crate::stats::Normals;
use crate::tree::Tree;
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::{Working, to_step};
use crate::{Error, Result, Rng, memory, record};
use leaves::NodeFit;
use monotone::Monotone;
use plan::Planner;
use residuals::Residuals;

pub(super) fn prepare(term: &Value<'_>, training: &Training<'_>) -> Result<Prepared> {
    let structure = Structure::read(term, training.grid)?;
    let leaf_prior = LeafPrior::read(term, training.half_range)?;
    let monotone = Monotone::read(term, &structure.prior)?;
    let (count, index) = (term.count("ntree")?, Arc::clone(training.index));
    let k_name = LeafPrior::name(term)?;
    let start = move || -> Box<dyn Term> {
        Box::new(HardForest {
            trees: vec![Tree::new(NodeFit::root(index.rows())); count],
            structure: structure.clone(),
            leaf_prior,
            monotone: monotone.clone(),
            residuals: Residuals::new(index.rows(), count, index.kernels),
            planner: Planner::default(),
            normals: Normals::new(index.kernels),
            index: Arc::clone(&index),
            k_name: k_name.clone(),
        })
    };
    Ok(Prepared { start: Box::new(start), stored: record!() })
}

struct HardForest {
    trees: Vec<Tree<NodeFit>>,
    structure: Structure,
    leaf_prior: LeafPrior,
    monotone: Option<Monotone>,
    residuals: Residuals,
    planner: Planner,
    normals: Normals,
    index: Arc<Index>,
    k_name: String,
}

impl HardForest {
    fn leaf_values(&self) -> impl Iterator<Item = f64> {
        self.trees.iter().flat_map(|tree| tree.leaves().map(|leaf| tree[leaf].data.value))
    }
}

impl Term for HardForest {
    /// Bayesian backfitting: each tree's structure with its leaves integrated out, then its leaves.
    fn update(&mut self, working: &mut Working, rng: &mut Rng, monitor: &Monitor) -> Result<()> {
        self.residuals.measure(working);
        let model = self.leaf_prior.given(working.variance);
        if self.monotone.is_some() {
            self.sweep_monotone(working, &model, rng, monitor)?;
        } else if working.exponential.is_some() {
            self.sweep_exponential(working, rng, monitor)?;
        } else {
            self.sweep(working, model, rng, monitor)?;
        }
        self.residuals.apply_pending(&mut working.residual);
        Ok(())
    }

    fn takes_exponential(&self) -> bool {
        self.monotone.is_none()
    }

    fn update_prior(&mut self, early: bool, rng: &mut Rng) {
        self.leaf_prior = self.leaf_prior.update(self.leaf_values(), rng);
        self.structure.update_prior(&mut self.trees, early, rng);
    }

    fn subtract(&mut self, values: &mut Values) {
        for tree in &self.trees {
            leaves::include(tree, -1.0, &mut self.residuals);
        }
        self.residuals.apply_pending(values);
    }

    fn rescaling_period(&self) -> Option<usize> {
        self.leaf_prior.learned.then_some(super::RESCALING_PERIOD)
    }

    fn rescale(&mut self, proposal: Rescaling, working: &mut Working, rng: &mut Rng) {
        if let Some(factor) = self.leaf_prior.rescale(proposal, rng) {
            for tree in &mut self.trees {
                leaves::assign(tree, &mut self.residuals, |_, leaf| to_step(factor * leaf.value));
            }
            self.residuals.apply_pending(&mut working.residual);
        }
    }

    /// Every leaf takes an equal share of the constant.
    fn level(&self) -> Option<Level> {
        Some(Level::of_leaves(
            self.leaf_values().map(|value| [value, 1.0]),
            self.trees.len(),
            self.leaf_prior.tau(),
        ))
    }

    fn shift(&mut self, amount: f64, working: &mut Working) -> f64 {
        let each = to_step(amount / self.trees.len() as f64);
        for node in self.trees.iter_mut().flat_map(|tree| tree.iter_mut()) {
            node.data.value += each;
        }
        let added = each * self.trees.len() as f64;
        working.kernels.shift(&mut working.residual, -added as f32);
        added
    }

    fn trade(&mut self, later: &mut Groups, working: &mut Working, rng: &mut Rng) {
        self.trade_leaves(later, rng);
        self.trade_trends(later, working, rng);
    }

    fn parameters(&self) -> Vec<(String, f64)> {
        self.leaf_prior.parameters(&self.k_name)
    }

    fn take_tally(&mut self) -> Vec<(&'static str, [u64; 2])> {
        self.structure.tally.take()
    }

    fn record(&self, recorder: &mut Recorder) {
        recorder.add_trees(&self.trees, |leaf| leaf.value, &self.structure.subsets);
    }

    /// k, then the unknowns of the tree prior.
    fn save(&self) -> Vec<f64> {
        [vec![self.leaf_prior.k], self.structure.prior.save()].concat()
    }

    fn restore(&mut self, draw: Draw<'_>, saved: &[f64]) -> Result<()> {
        let fits = draw.trees.len() == self.trees.len() && !saved.is_empty();
        Error::require(fits, "the draw fits the chain")?;
        self.structure.subsets = memory::collect(draw.subsets.iter().copied());
        for (tree, stored) in self.trees.iter_mut().zip(draw.trees()) {
            tree[0].data.value = stored.base;
            for split in stored.splits() {
                let parent = tree[split.node].data;
                let children =
                    parent.divide(split.rule, draw.subsets, &self.index, &mut self.residuals.masks);
                let [mut left, right] =
                    children.ok_or(Error::Invalid("the stored trees fit the training rows"))?;
                left.value += split.jump;
                tree.grow(split.node, split.rule, [left, right]);
            }
        }
        self.leaf_prior.restore(saved[0])?;
        self.structure.prior.restore(&saved[1..])
    }
}
