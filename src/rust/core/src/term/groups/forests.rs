//! Trades between leaves and intercepts, through predictors that are constant within groups.
//!
//! A node that only such predictors lead to holds whole groups. The data fix the sum of its leaves
//! and those groups' intercepts, so one at a time they would hardly move, and the effect of the
//! predictor would stay where it started. An amount passed between them meets only their priors.

use super::Groups;
use super::design::Design;
use crate::data::{Grid, Index, Matrix, Rule};
use crate::kernels::{Mask, MaskPool, Page, Pass, Update, Values};
use crate::term::{Level, Training};
use crate::tree::Tree;
use crate::workers::Monitor;
use crate::working::to_step;
use crate::{Result, memory};

/// The predictors that all rows of a group share.
pub(super) struct SharedPredictors {
    /// For each column of x, its position in `index` if it is one of them.
    positions: Vec<Option<u32>>,
    /// Has a row for each group.
    index: Index,
}

impl SharedPredictors {
    pub fn find(design: &Design, training: &Training<'_>) -> Result<Option<Self>> {
        let mut examples = memory::filled(0, design.groups);
        design.codes.iter().enumerate().for_each(|(row, &code)| examples[code as usize] = row);
        let (mut positions, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (number, column) in training.grid.iter().enumerate() {
            let x = training.rows.x.column(number);
            let agrees = |(value, &code): (&f64, &u32)| {
                let example = x[examples[code as usize]];
                *value == example || (value.is_nan() && example.is_nan())
            };
            let shared = column.can_split() && x.iter().zip(&design.codes).all(agrees);
            memory::extend(&mut positions, [shared.then_some(columns.len() as u32)]);
            if shared {
                memory::extend(&mut columns, [column.clone()]);
                memory::extend(&mut values, examples.iter().map(|&row| x[row]));
            }
        }
        if columns.is_empty() {
            return Ok(None);
        }
        let x = Matrix::new(&values, design.groups, columns.len())?;
        let (grid, kernels) = (Grid::new(columns)?, training.index.kernels);
        Ok(Some(Self { positions, index: Index::new(x, &grid, kernels, &Monitor::default())? }))
    }

    pub fn holds(&self, predictor: usize) -> bool {
        self.positions[predictor].is_some()
    }

    fn translate(&self, rule: Rule) -> Option<Rule> {
        self.positions[rule.column as usize].map(|column| Rule { column, ..rule })
    }
}

impl Groups {
    /// Visits each node of `trees` that holds whole groups. `take` gets the tree, the leaves below the
    /// node, and the groups' prior as a density of an amount for those leaves to gain. It adds the
    /// whole steps that it draws and returns them, and the groups lose as much. No residual changes.
    pub fn trade_with_trees<T: Copy>(
        &mut self,
        trees: &mut [Tree<T>],
        subsets: &[Page],
        mut take: impl FnMut(&mut Tree<T>, &[usize], Level) -> f64,
    ) {
        let (Some(shared), Some((precision, means))) = (&self.shared, self.intercept_prior())
        else {
            return;
        };
        let before = Values::new(means.map(|mean| to_step(mean) as f32));
        let mut means = Values::new(before.iter().copied());
        let (mut masks, mut pass) = (MaskPool::new(before.len(), 4), Pass::default());
        let (mut waiting, mut leaves) = (Vec::new(), Vec::new());
        for tree in trees {
            waiting.push((0, Mask::ALL, before.len()));
            while let Some((node, parent, size)) = waiting.pop() {
                let rule = shared.translate(tree[node].rule).filter(|_| !tree[node].is_leaf());
                let Some(rule) = rule else { continue };
                let (pair, count) = shared.index.split::<true>(&mut masks, parent, rule, subsets);
                for (side, count) in [count, size - count].into_iter().enumerate() {
                    let (child, mask) = (tree[node].left() + side, pair[side]);
                    pass.clear_sums();
                    let request = pass.request(mask);
                    shared.index.kernels.run(&mut pass, &mut means, None, &masks);
                    let mean = pass.sums(request).total / count as f64;
                    leaves.clear();
                    leaves.extend(tree.leaves_below(child));
                    let taken =
                        take(tree, &leaves, Level { mean, precision: precision * count as f64 });
                    pass.updates.push(Update { mask, amount: -taken as f32 });
                    waiting.push((child, mask, count));
                }
                masks.retire_pair(pair[0]);
            }
            if !pass.updates.is_empty() {
                pass.clear_sums();
                shared.index.kernels.run(&mut pass, &mut means, None, &masks);
                masks.recycle();
            }
        }
        self.raise(|group| f64::from(means[group]) - f64::from(before[group]));
    }
}
