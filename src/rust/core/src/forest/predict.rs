//! The sum of trees at new rows, by the masks that the sampler uses.

use std::ops::Range;

use rayon::prelude::*;

use super::regions::Regions;
use super::{Draw, Forest, Split};
use crate::Result;
use crate::data::{Index, Matrix, STRIP_ROWS, Strip};
use crate::kernels::{Kernels, Mask, MaskPool, Pass, Update, Values};
use crate::model::to_step;
use crate::summary::DrawSource;
use crate::workers::Monitor;

/// Rows whose means are found together: few enough for their sums to stay in the first-level cache.
const MEAN_ROWS: usize = 2048;
/// From this many rows, means repay the search for distinct splits.
const MANY_ROWS: usize = 1024;
/// The rows in one vector.
const LINE: usize = 16;
/// A block holds at most this many values, whatever the number of draws.
const BLOCK_VALUES: usize = 1 << 24;
/// The masks that one pass applies, few enough to stay in cache.
const PASS_MASKS: usize = 64;

/// The draws of f(x) at the rows of a matrix.
pub struct Predictions<'a> {
    forest: &'a Forest<'a>,
    x: Matrix<'a>,
    kernels: Kernels,
}

impl<'a> Predictions<'a> {
    /// Checks that `x` has the forest's columns.
    pub fn new(forest: &'a Forest<'a>, x: Matrix<'a>, kernels: Kernels) -> Result<Self> {
        forest.check_columns(x)?;
        Ok(Self { forest, x, kernels })
    }

    /// Each draw of the sum of trees, in steps, at up to `V` vectors of rows.
    fn evaluate<const V: usize>(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
    ) -> Result<Vec<[f32; LINE]>> {
        let strip = &Strip::new(self.x.slice(rows), &self.forest.frame.grid, self.kernels);
        let count = self.forest.draws.len();
        let mut lines = vec![[0.0; LINE]; V * count];
        // The rows at each node of the current tree.
        let mut at_node = vec![u128::MAX; 2 * self.forest.most_splits + 1];
        let mut terms = Vec::new();
        for (number, draw) in self.forest.draws.iter().enumerate() {
            monitor.check()?;
            terms.resize(draw.splits.len(), (0, 0.0));
            find_terms(draw, strip, &mut at_node, &mut terms);
            for (vector, line) in
                self.kernels.add_up::<V>(draw.base() as f32, &terms).into_iter().enumerate()
            {
                lines[vector * count + number] = line;
            }
        }
        Ok(lines)
    }
}

/// For each split of `draw`, the rows that reach its left side, and its jump.
fn find_terms(draw: &Draw<'_>, strip: &Strip, at_node: &mut [u128], terms: &mut [(u128, f32)]) {
    let mut next = 1;
    for (record, term) in draw.splits.iter().zip(terms) {
        let split = Split::from(record);
        let here = at_node[split.node];
        let left = here & strip.left(split.rule, draw.subsets);
        next = std::hint::select_unpredictable(split.node == 0, 1, next + 2);
        (at_node[next + 1], at_node[next]) = (here ^ left, left);
        *term = (left, split.jump as f32);
    }
}

impl DrawSource for Predictions<'_> {
    fn rows(&self) -> usize {
        self.x.rows()
    }

    fn draw_count(&self) -> usize {
        self.forest.draws.len()
    }

    fn block_rows(&self) -> usize {
        if self.draw_count() * STRIP_ROWS > BLOCK_VALUES { LINE } else { STRIP_ROWS }
    }

    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        visit: &mut dyn FnMut(usize, &mut [f64]),
    ) -> Result<()> {
        let count = self.draw_count();
        let mut draws = vec![0.0; count];
        let lines = if rows.len() <= LINE {
            self.evaluate::<1>(rows.clone(), monitor)?
        } else {
            self.evaluate::<{ STRIP_ROWS / LINE }>(rows.clone(), monitor)?
        };
        for (position, row) in rows.enumerate() {
            monitor.check()?;
            for (value, line) in draws.iter_mut().zip(&lines[position / LINE * count..]) {
                *value = self.forest.frame.scale.apply(line[position % LINE].into());
            }
            visit(row, &mut draws);
        }
        Ok(())
    }

    fn shortcut_means(&self, means: &mut [f64], monitor: &Monitor) -> Option<Result<()>> {
        (self.rows() >= MANY_ROWS).then(|| {
            let mean = MeanForest::new(self.forest);
            means.par_chunks_mut(MEAN_ROWS).enumerate().try_for_each(|(number, means)| {
                let start = number * MEAN_ROWS;
                let x = self.x.slice(start..start + means.len());
                let sums = mean.evaluate(
                    &Index::new(x, &self.forest.frame.grid, self.kernels, monitor)?,
                    monitor,
                )?;
                for (row, value) in means.iter_mut().enumerate() {
                    let jumps = f64::from(sums[0][row]) + f64::from(sums[1][row]);
                    *value = self.forest.frame.scale.apply(mean.base + jumps);
                }
                monitor.advance(means.len());
                Ok(())
            })
        })
    }
}

/// The posterior mean as one tree: each distinct split with its average jump.
struct MeanForest {
    regions: Regions,
    jumps: Vec<f64>,
    base: f64,
}

impl MeanForest {
    fn new(forest: &Forest<'_>) -> Self {
        let count = forest.draws.len() as f64;
        let mut jumps = Vec::new();
        let regions = Regions::new(forest, |region, _, jump| match jumps.get_mut(region) {
            Some(total) => *total += jump,
            None => jumps.push(jump),
        });
        jumps.iter_mut().for_each(|total| *total /= count);
        Self { regions, jumps, base: forest.draws.iter().map(Draw::base).sum::<f64>() / count }
    }

    /// Each row's sum of jumps, as whole steps and fractions. Single precision adds the first
    /// exactly and the second finely enough.
    fn evaluate(&self, index: &Index, monitor: &Monitor) -> Result<[Values; 2]> {
        let mut pool = MaskPool::new(index.rows(), 2 * PASS_MASKS);
        let mut sums = [(); 2].map(|()| Values::zeros(index.rows()));
        let mut passes = [Pass::default(), Pass::default()];
        let mut apply = |passes: &mut [Pass; 2], pool: &mut MaskPool| {
            passes
                .iter_mut()
                .zip(&mut sums)
                .for_each(|(pass, sums)| index.kernels.run(pass, sums, None, pool));
            pool.recycle();
            monitor.check()
        };
        let mut walk = self.regions.walk(self.regions.at(0), Mask::ALL);
        while let Some((region, parent)) = walk.next(&mut pool) {
            let (pair, _) = index.split::<false>(
                &mut pool,
                parent,
                self.regions.list[region].rule,
                &self.regions.subsets,
            );
            walk.descend(region, pair, Some(pair[0]));
            let whole = to_step(self.jumps[region]);
            for (pass, amount) in passes.iter_mut().zip([whole, self.jumps[region] - whole]) {
                pass.updates.push(Update { mask: pair[0], amount: amount as f32 });
            }
            if passes[0].updates.len() == PASS_MASKS {
                apply(&mut passes, &mut pool)?;
            }
        }
        apply(&mut passes, &mut pool)?;
        Ok(sums)
    }
}
