//! The sum of trees at new rows, by the masks that the sampler uses.

use std::ops::Range;

use rayon::prelude::*;

use super::regions::Regions;
use super::{Draw, Forest};
use crate::Result;
use crate::data::{Index, Matrix};
use crate::kernels::{Kernels, Mask, MaskPool, Pass, Update, Values};
use crate::model::to_step;
use crate::summary::DrawSource;
use crate::workers::Monitor;

/// Rows that are predicted together: few enough for their sums to stay in the first-level cache.
const BLOCK_ROWS: usize = 2048;
/// A block holds at most this many values, whatever the number of draws.
const BLOCK_VALUES: usize = 1 << 24;
/// Up to this many rows, following each one through the trees is quicker than masks.
const FEW_ROWS: usize = 3;
/// From this many rows, means repay the search for distinct splits.
const MANY_ROWS: usize = 512;
/// The rows whose draws are interleaved in a block's buffer: one cache line.
const LINE: usize = 16;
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

    fn block(&self, rows: Range<usize>, monitor: &Monitor) -> Result<Block> {
        let index = Index::new(self.x.slice(rows), &self.forest.frame.grid, self.kernels, monitor)?;
        Ok(Block { pool: MaskPool::new(index.rows(), 2 * PASS_MASKS), index })
    }

    /// The draws at one row. A flag per node stands in for a mask.
    fn follow(&self, row: usize, draws: &mut [f64]) {
        let frame = self.forest.frame;
        let mut holds = Vec::new();
        for (draw, value) in self.forest.draws.iter().zip(draws) {
            holds.resize(2 * draw.splits.len() + 1, true);
            let mut sum = 0;
            for (position, split) in draw.joined_splits().enumerate() {
                let x = self.x.column(split.rule.column as usize)[row];
                let (here, left) =
                    (holds[split.node], split.rule.sends_left(x, &frame.grid, draw.subsets));
                holds[2 * position + 1..][..2].copy_from_slice(&[here & left, here & !left]);
                sum += i64::from(here & left) * i64::from(draw.splits[position][3]);
            }
            *value = frame.scale.apply(draw.base() + sum as f64);
        }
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
        (BLOCK_VALUES / self.draw_count()).clamp(LINE, BLOCK_ROWS)
    }

    fn each_row(
        &self,
        rows: Range<usize>,
        monitor: &Monitor,
        visit: &mut dyn FnMut(usize, &mut [f64]),
    ) -> Result<()> {
        let count = self.draw_count();
        let mut draws = vec![0.0; count];
        if rows.len() <= FEW_ROWS {
            for row in rows {
                self.follow(row, &mut draws);
                visit(row, &mut draws);
            }
            return Ok(());
        }
        let mut block = self.block(rows.clone(), monitor)?;
        let mut lines = vec![[0f32; LINE]; rows.len().div_ceil(LINE) * count];
        let (mut sums, mut pass, mut masks) =
            (Values::zeros(rows.len()), Pass::default(), Vec::new());
        for (number, draw) in self.forest.draws.iter().enumerate() {
            monitor.check()?;
            block.evaluate(draw, &mut sums, &mut pass, &mut masks);
            for (line, sums) in lines[number..].iter_mut().step_by(count).zip(sums.lines()) {
                *line = *sums;
            }
        }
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
            means.par_chunks_mut(BLOCK_ROWS).enumerate().try_for_each(|(number, means)| {
                let start = number * BLOCK_ROWS;
                let sums =
                    mean.evaluate(self.block(start..start + means.len(), monitor)?, monitor)?;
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

struct Block {
    index: Index,
    pool: MaskPool,
}

impl Block {
    /// Sets `sums` to one draw of the sum of trees, in steps.
    fn evaluate(
        &mut self,
        draw: &Draw<'_>,
        sums: &mut Values,
        pass: &mut Pass,
        masks: &mut Vec<Mask>,
    ) {
        sums.fill(draw.base() as f32);
        masks.clear();
        masks.push(Mask::ALL);
        for split in draw.joined_splits() {
            // Between trees, no mask is needed again.
            if split.node == 0 && pass.updates.len() >= PASS_MASKS {
                self.index.kernels.run(pass, sums, None, &self.pool);
                self.pool.recycle();
            }
            let (pair, _) = self.index.split::<false>(
                &mut self.pool,
                masks[split.node],
                split.rule,
                draw.subsets,
            );
            masks.extend(pair);
            pass.updates.push(Update { mask: pair[0], amount: split.jump as f32 });
            self.pool.retire_pair(pair[0]);
        }
        self.index.kernels.run(pass, sums, None, &self.pool);
        self.pool.recycle();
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
    fn evaluate(&self, Block { index, mut pool }: Block, monitor: &Monitor) -> Result<[Values; 2]> {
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
