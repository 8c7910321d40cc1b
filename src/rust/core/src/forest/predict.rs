//! The sum of trees at new rows, by the masks that the sampler uses.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::regions::Regions;
use super::roots::Roots;
use crate::data::{Index, Matrix, Point};
use crate::draws::{Draw, Draws, Split, SplitRecord};
use crate::kernels::{
    Kernels, LANES, Line, Mask, MaskPool, Page, Pass, Update, Values, Word, add_line,
};
use crate::workers::Monitor;
use crate::working::to_step;
use crate::{Result, memory};

/// Up to this many rows are faster one at a time than in a mask.
const LONE_ROWS: usize = 2;
/// Rows whose means are found together: few enough for their sums to stay in the first-level cache.
const MEAN_ROWS: usize = 2048;
/// The masks that one pass applies, few enough to stay in cache.
const PASS_MASKS: usize = 64;

impl Draws<'_> {
    /// Adds each draw at up to a [`Word`] of rows to `lines`, a draws by vectors matrix.
    /// `roots` must have been made from these draws.
    pub fn add_trees(
        &self,
        x: Matrix<'_>,
        roots: Option<&Roots<'_>>,
        lines: &mut [Line],
        kernels: Kernels,
        monitor: &Monitor,
    ) -> Result<()> {
        if x.rows() <= LONE_ROWS {
            for row in 0..x.rows() {
                let point = Point::new((0..x.columns()).map(|j| x.column(j)[row]), &self.grid);
                for (line, draw) in lines.iter_mut().zip(&self.draws) {
                    monitor.check()?;
                    line[row] += (draw.base() + follow(draw, &point) as f64) as f32;
                }
            }
            return Ok(());
        }
        let index = &Index::new(x, &self.grid, kernels, monitor)?;
        let mut room = DrawMasks::new(self.most_splits);
        let mut sums = vec![[0.0; LANES]; x.rows().div_ceil(LANES)];
        kernels.vectorize(
            #[inline(always)]
            || {
                for (number, draw) in self.draws.iter().enumerate() {
                    monitor.check()?;
                    let (base, splits) = roots.map_or_else(
                        || (draw.base(), draw.splits),
                        |roots| (0.0, roots.rest(number)),
                    );
                    let (masks, jumps) = room.find(splits, draw.subsets, index);
                    kernels.add_up(base as f32, masks, jumps, &mut sums);
                    let lines = lines[number..].iter_mut().step_by(self.draws.len());
                    lines.zip(&sums).for_each(|(line, sum)| add_line(line, sum));
                }
                if let Some(roots) = roots {
                    roots.add(x, lines, kernels);
                }
                Ok(())
            },
        )
    }

    /// Adds the mean of the draws at each row of `x` to `means`.
    pub fn add_tree_means(
        &self,
        x: Matrix<'_>,
        means: &mut [f64],
        kernels: Kernels,
        monitor: &Monitor,
    ) -> Result<()> {
        let mean = MeanForest::new(self);
        means.par_chunks_mut(MEAN_ROWS).enumerate().try_for_each(|(number, means)| {
            let x = x.slice(number * MEAN_ROWS..number * MEAN_ROWS + means.len());
            let sums = mean.evaluate(&Index::new(x, &self.grid, kernels, monitor)?, monitor)?;
            for (row, value) in means.iter_mut().enumerate() {
                *value += mean.base + (f64::from(sums[0][row]) + f64::from(sums[1][row]));
            }
            monitor.advance(means.len());
            Ok(())
        })
    }
}

/// The sum of the jumps that one row takes in `draw`. Branches would be guessed wrong too often, so
/// it meets every split, and moves on at those that divide the node it has reached.
#[inline(never)]
fn follow(draw: &Draw<'_>, point: &Point) -> i64 {
    let (mut total, mut reached, mut right) = (0, 0, 0);
    for record @ &[node, _, _, jump] in draw.splits {
        let left = i32::from(point.goes_left(Split::from(record).rule, draw.subsets));
        right = select_unpredictable(node == 0, 0, right) + 2;
        reached = select_unpredictable(node == 0, 0, reached);
        total += i64::from(select_unpredictable(node == reached, jump * left, 0));
        reached = select_unpredictable(node == reached, right - left, reached);
    }
    total
}

/// Room for the masks of one draw.
struct DrawMasks {
    /// The rows at each node of the current tree.
    at_node: Vec<Word>,
    masks: Vec<Word>,
    jumps: Vec<f32>,
}

impl DrawMasks {
    fn new(most_splits: usize) -> Self {
        let at_node = vec![Word::FULL; 2 * most_splits + 1];
        Self { at_node, masks: Vec::new(), jumps: Vec::new() }
    }

    /// For each of `splits` that has a jump, the rows that reach its left side, and that jump.
    #[inline(always)]
    fn find(
        &mut self,
        splits: &[SplitRecord],
        subsets: &[Page],
        index: &Index,
    ) -> (&[Word], &[f32]) {
        if self.masks.len() < splits.len() {
            self.masks.resize(splits.len(), Word::EMPTY);
            self.jumps.resize(splits.len(), 0.0);
        }
        let (at_node, masks, jumps) =
            (&mut self.at_node[..], &mut self.masks[..], &mut self.jumps[..]);
        let (mut next, mut count) = (1, 0);
        for record @ &[.., jump] in splits {
            let split = Split::from(record);
            let here = at_node[split.node];
            let left = here.zip(&index.left(split.rule, subsets), |here, left| here & left);
            next = select_unpredictable(split.node == 0, 1, next + 2);
            (at_node[next + 1], at_node[next]) = (here.zip(&left, |here, left| here ^ left), left);
            (masks[count], jumps[count]) = (left, jump as f32);
            count += usize::from(jump != 0);
        }
        (&masks[..count], &jumps[..count])
    }
}

/// The posterior mean as one tree: each distinct split with its average jump.
struct MeanForest {
    regions: Regions,
    jumps: Vec<f64>,
    base: f64,
}

impl MeanForest {
    fn new(forest: &Draws<'_>) -> Self {
        let count = forest.draws.len() as f64;
        let mut jumps = Vec::new();
        let regions = Regions::new(forest, |region, _, jump| match jumps.get_mut(region) {
            Some(total) => *total += jump,
            None => memory::extend(&mut jumps, [jump]),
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
