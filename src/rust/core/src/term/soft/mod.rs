//! A forest of soft trees (Linero and Yang 2018): a split sends a share of each row to each side.
//!
//! Its description holds the fields of [`Structure::read`] and [`LeafPrior::read`], and a `label` if
//! it is not the model's only forest. The tree prior is that of hard trees, except that a leaf may be
//! empty. A draw's numbers are the widths of its trees.

mod axis;
mod backfit;
mod evaluate;
mod gates;
mod regression;
mod trades;
mod width;

use std::sync::Arc;

use rand::RngExt;

pub use evaluate::SoftTrees;
pub(super) use evaluate::open;
pub use gates::Gates;

use super::{Groups, Level, Prepared, Term, Training};
use crate::draws::{Draw, Recorder};
use crate::kernels::{GateColumn, GateRows, Kernels, Values, Weighting};
use crate::moves::Structure;
use crate::prior::LeafPrior;
use crate::rescaling::Rescaling;
use crate::tree::Tree;
use crate::value::Value;
use crate::workers::Monitor;
use crate::working::{Working, to_step};
use crate::{Error, Result, Rng, memory};
use backfit::{Backfit, NodeFit, Workspace, add_fit, assign, share_out};
use regression::Noise;
use width::{FIRST_WIDTHS, WidthPrior, leaf_spread};

/// The share of updates that propose a width instead of an edit.
const WIDTH_SHARE: f64 = 0.15;
/// Few leaves do not hold the scale of their prior as tightly as a hard forest's do.
const RESCALING_PERIOD: usize = 9;
/// A shift has to be a fair part of the width to change the fit.
const STRIDE: f32 = 0.1;
/// A tree's sums hold its whole fit, so their rounding counts beside the prior and not beside the data.
/// Single precision serves while all rows together weigh at most this many times the prior.
const SINGLE_WEIGHT: f64 = 5e5;

pub(super) fn prepare(term: &Value<'_>, training: &Training<'_>) -> Result<Prepared> {
    let structure = Structure::read(term, training.grid)?;
    let leaf_prior = LeafPrior::read(term, training.half_range)?;
    let (count, kernels) = (term.count("ntree")?, training.index.kernels);
    let k_name = LeafPrior::name(term)?;
    let used = term.optional("columns", Value::positions)?;
    let used = used.unwrap_or_else(|| (0..training.grid.len()).collect());
    let gates = Gates::learn(training.rows.x, training.grid, &used);
    let (stored, columns) = (gates.write(), gates.columns(training.rows.x));
    let shared = Arc::new(Shared { gates, columns, kernels });
    let start = move || -> Box<dyn Term> {
        Box::new(SoftForest {
            trees: vec![Tree::new(NodeFit::default()); count],
            widths: FIRST_WIDTHS.into_iter().cycle().take(count).collect(),
            products: vec![(Vec::new(), false); count],
            structure: structure.clone(),
            leaf_prior,
            width_prior: WidthPrior::START,
            width_tally: [0; 2],
            room: Workspace::default(),
            shared: Arc::clone(&shared),
            k_name: k_name.clone(),
        })
    };
    Ok(Prepared { start: Box::new(start), stored })
}

/// The training rows, as every chain reads them.
struct Shared {
    gates: Gates,
    columns: Vec<GateColumn>,
    kernels: Kernels,
}

struct SoftForest {
    trees: Vec<Tree<NodeFit>>,
    widths: Vec<f32>,
    /// For each tree, [`Backfit::products`], and whether they were summed in double precision.
    products: Vec<(Vec<f64>, bool)>,
    structure: Structure,
    leaf_prior: LeafPrior,
    width_prior: WidthPrior,
    width_tally: [u64; 2],
    room: Workspace,
    shared: Arc<Shared>,
    k_name: String,
}

impl SoftForest {
    /// The value of each leaf, and its [`leaf_spread`].
    fn leaves(&self) -> impl Iterator<Item = [f64; 2]> {
        self.trees.iter().zip(&self.widths).flat_map(|(tree, &width)| {
            tree.leaves().map(move |leaf| [tree[leaf].data.value, leaf_spread(width)])
        })
    }

    /// Runs the steps that are waiting.
    fn apply_pending(&mut self, values: &mut Values) {
        let (Workspace { program, slots, .. }, columns) = (&mut self.room, &self.shared.columns);
        let rows =
            GateRows { columns, subsets: &self.structure.subsets, weighting: Weighting::default() };
        self.shared.kernels.run_gates(program, rows, values, slots);
        program.clear();
    }
}

impl Term for SoftForest {
    /// Bayesian backfitting: a tree's structure or its width with the leaves integrated out, then the
    /// leaves together, since they overlap.
    fn update(&mut self, working: &mut Working, rng: &mut Rng, monitor: &Monitor) -> Result<()> {
        let (variance, total_weight) = (working.variance, working.total_weight());
        let noise = Noise { variance, prior_weight: variance / self.leaf_prior.tau().powi(2) };
        let Self { trees, widths, products, structure, room, shared, .. } = self;
        for ((tree, width), (products, was_double)) in trees.iter_mut().zip(widths).zip(products) {
            monitor.check()?;
            let new_width =
                rng.random_bool(WIDTH_SHARE).then(|| self.width_prior.propose(*width, rng));
            let widest = new_width.flatten().map_or(*width, |(new, _)| new.max(*width));
            let double = total_weight > SINGLE_WEIGHT * noise.at(widest).prior_weight;
            if !std::mem::replace(was_double, double) && double {
                products.clear();
            }
            let mut backfit = Backfit {
                gates: &shared.gates,
                columns: &shared.columns,
                kernels: shared.kernels,
                residual: &mut working.residual,
                weighting: Weighting { weights: working.weights.as_ref(), double },
                noise,
                room,
                width: *width,
                products,
            };
            let accepted = if let Some(proposal) = new_width {
                let accepted = backfit.try_width(tree, proposal, &structure.subsets, rng);
                self.width_tally =
                    [self.width_tally[0] + 1, self.width_tally[1] + u64::from(accepted)];
                accepted
            } else {
                let proposal = structure.propose(tree, STRIDE * *width, rng);
                let accepted = backfit.try_edit(tree, proposal, &structure.subsets, rng);
                structure.tally.add(proposal.kind, accepted);
                accepted
            };
            backfit.draw(tree, accepted, rng);
            *width = backfit.width;
        }
        self.apply_pending(&mut working.residual);
        Ok(())
    }

    fn update_prior(&mut self, early: bool, rng: &mut Rng) {
        self.leaf_prior =
            self.leaf_prior.update(self.leaves().map(|[value, spread]| value / spread), rng);
        self.width_prior.update(&self.widths, rng);
        self.structure.update_prior(&mut self.trees, early, rng);
    }

    fn subtract(&mut self, values: &mut Values) {
        for (tree, &width) in self.trees.iter().zip(&self.widths) {
            share_out(&mut self.room.program, &self.shared.gates, tree, width, 0);
            add_fit(&mut self.room.program, tree, -1.0);
        }
        self.apply_pending(values);
    }

    fn rescaling_period(&self) -> Option<usize> {
        self.leaf_prior.learned.then_some(RESCALING_PERIOD)
    }

    fn rescale(&mut self, proposal: Rescaling, working: &mut Working, rng: &mut Rng) {
        if let Some(factor) = self.leaf_prior.rescale(proposal, rng) {
            for (tree, &width) in self.trees.iter_mut().zip(&self.widths) {
                share_out(&mut self.room.program, &self.shared.gates, tree, width, 0);
                add_fit(&mut self.room.program, tree, 1.0);
                assign(tree, |_, old| to_step(factor * old));
                add_fit(&mut self.room.program, tree, -1.0);
            }
            self.apply_pending(&mut working.residual);
        }
    }

    /// A row's shares in a tree's leaves add up to 1, so a constant goes to them as in a hard tree.
    fn level(&self) -> Option<Level> {
        Some(Level::of_leaves(self.leaves(), self.trees.len(), self.leaf_prior.tau()))
    }

    fn shift(&mut self, amount: f64, working: &mut Working) -> f64 {
        let each = to_step(amount / self.trees.len() as f64);
        for tree in &mut self.trees {
            assign(tree, |number, old| if number == 0 { old + each } else { old });
        }
        let added = each * self.trees.len() as f64;
        working.kernels.shift(&mut working.residual, -added as f32);
        added
    }

    fn trade(&mut self, later: &mut Groups, working: &mut Working, rng: &mut Rng) {
        self.trade_jumps(later, working, rng);
    }

    fn parameters(&self) -> Vec<(String, f64)> {
        self.leaf_prior.parameters(&self.k_name)
    }

    fn take_tally(&mut self) -> Vec<(&'static str, [u64; 2])> {
        [self.structure.tally.take(), vec![("width", std::mem::take(&mut self.width_tally))]]
            .concat()
    }

    fn record(&self, recorder: &mut Recorder) {
        recorder.add_trees(&self.trees, |leaf| leaf.value, &self.structure.subsets);
        recorder.add_numbers(self.widths.iter().copied());
    }

    /// k, the unknowns of the tree prior, and those of the widths' prior.
    fn save(&self) -> Vec<f64> {
        [vec![self.leaf_prior.k], self.structure.prior.save(), self.width_prior.0.to_vec()].concat()
    }

    fn restore(&mut self, draw: Draw<'_>, saved: &[f64]) -> Result<()> {
        let fits = [draw.trees.len(), draw.numbers.len()] == [self.trees.len(); 2];
        let (true, &[k, ref shares @ .., mode, shape]) = (fits, saved) else {
            return Err(Error::Invalid("the draw fits the chain"));
        };
        self.width_prior = WidthPrior([mode, shape]).checked(draw.numbers)?;
        self.widths.copy_from_slice(draw.numbers);
        self.structure.subsets = memory::collect(draw.subsets.iter().copied());
        for (tree, stored) in self.trees.iter_mut().zip(draw.trees()) {
            for split in stored.splits() {
                let left = NodeFit { value: 0.0, jump: split.jump };
                tree.grow(split.node, split.rule, [left, NodeFit::default()]);
            }
            assign(tree, |number, jump| if number == 0 { stored.base } else { jump });
        }
        self.leaf_prior.restore(k)?;
        self.structure.prior.restore(shares)
    }
}
