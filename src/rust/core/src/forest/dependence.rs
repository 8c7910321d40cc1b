//! Partial dependence: the average of f(x) over rows, with some columns held at given values.
//!
//! A split adds its jump times the share of rows that reach its left side. With columns held, that
//! share is zero if the held values leave the path, and otherwise the share that meets the path's
//! rules on the other columns. So the data are never expanded.

use rayon::prelude::*;

use super::regions::Regions;
use crate::data::{Index, Matrix, Rule};
use crate::draws::Draws;
use crate::kernels::{Kernels, Mask, MaskPool};
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, memory};

/// The roots that one task walks.
const TASK_ROOTS: usize = 32;

/// Columns to hold, and the values to hold them at.
pub struct Focus<'a> {
    /// The columns.
    pub columns: Vec<usize>,
    /// A row for each setting, and a column for each of `columns`.
    pub settings: Matrix<'a>,
}

impl<'a> Focus<'a> {
    /// Reads `columns`, which lie among `count`, and `settings`.
    pub fn read(focus: &'a Value<'_>, count: usize) -> Result<Self> {
        let (columns, settings) = (focus.positions("columns")?, focus.matrix("settings")?);
        let known = columns.iter().all(|&column| column < count);
        let shaped = settings.rows() > 0 && settings.columns() == columns.len();
        Error::require(known && shaped, "each held column has values")?;
        Ok(Self { columns, settings })
    }

    /// Where the column of `rule` lies among those held.
    pub fn position(&self, rule: Rule) -> Option<usize> {
        self.columns.iter().position(|&column| column == rule.column as usize)
    }
}

/// The number of rows on the left of a region, ignoring the rules of a focus or none.
struct Count {
    focus: Option<usize>,
    region: usize,
    rows: usize,
}

struct Counter<'a> {
    regions: &'a Regions,
    index: &'a Index,
    foci: &'a [Focus<'a>],
    /// The foci that hold each column.
    holders: Vec<Vec<usize>>,
    monitor: &'a Monitor,
}

impl Counter<'_> {
    /// Counts at and below `top`, which divides `mask`. The plain walk starts another for a focus
    /// wherever a path first tests one of its columns.
    fn count(
        &self,
        focus: Option<usize>,
        top: usize,
        mask: Mask,
        pool: &mut MaskPool,
        counts: &mut Vec<Count>,
    ) -> Result<()> {
        let mut walk = self.regions.walk(std::iter::once(top), mask);
        while let Some((region, parent)) = walk.next(pool) {
            self.monitor.check()?;
            pool.recycle();
            memory::reserve(counts, 1);
            let rule = self.regions.list[region].rule;
            if focus.is_some_and(|focus| self.foci[focus].position(rule).is_some()) {
                counts.push(Count {
                    focus,
                    region,
                    rows: self.index.kernels.count_both(pool, parent, parent),
                });
                walk.descend(region, [parent; 2], None);
                continue;
            }
            for &holder in self.holders[rule.column as usize].iter().filter(|_| focus.is_none()) {
                if self
                    .regions
                    .path(region)
                    .skip(1)
                    .all(|(above, _)| self.foci[holder].position(above).is_none())
                {
                    self.count(Some(holder), region, parent, pool, counts)?;
                }
            }
            let (pair, rows) = self.index.split::<true>(pool, parent, rule, &self.regions.subsets);
            memory::extend(counts, [Count { focus, region, rows }]);
            walk.descend(region, pair, Some(pair[0]));
        }
        Ok(())
    }

    fn count_all(&self) -> Result<Vec<Vec<Count>>> {
        let roots: Vec<usize> = self.regions.at(0).collect();
        let task = |roots: &[usize]| {
            let (mut pool, mut counts) = (MaskPool::new(self.index.rows(), 8), Vec::new());
            roots
                .iter()
                .try_for_each(|&root| self.count(None, root, Mask::ALL, &mut pool, &mut counts))?;
            Ok(counts)
        };
        roots.par_chunks(TASK_ROOTS).map(task).collect()
    }
}

impl Draws<'_> {
    /// For each focus, the average of f over the rows of `x`, as a settings by draws matrix.
    pub fn partial_dependence(
        &self,
        x: Matrix<'_>,
        foci: &[Focus<'_>],
        kernels: Kernels,
        monitor: &Monitor,
    ) -> Result<Vec<Vec<f64>>> {
        Error::require(x.rows() > 0, "there are rows to average over")?;
        let mut holders = vec![Vec::new(); x.columns()];
        for (number, focus) in foci.iter().enumerate() {
            focus.columns.iter().for_each(|&column| holders[column].push(number));
        }
        let mut uses = memory::with_capacity(self.draws.iter().map(|draw| draw.splits.len()).sum());
        let regions =
            Regions::new(self, |region, draw, jump| uses.push((region as u32, draw as u32, jump)));
        let index = Index::new(x, &self.grid, kernels, monitor)?;

        let mut shares = memory::filled(0.0, regions.list.len());
        let mut held_shares = vec![Vec::new(); foci.len()];
        let counter = Counter { regions: &regions, index: &index, foci, holders, monitor };
        for Count { focus, region, rows } in counter.count_all()?.into_iter().flatten() {
            let share = rows as f64 / x.rows() as f64;
            match focus {
                None => shares[region] = share,
                Some(focus) => memory::extend(&mut held_shares[focus], [(region, share)]),
            }
        }
        let mut averages: Vec<f64> = self.draws.iter().map(|draw| draw.base()).collect();
        for &(region, draw, jump) in &uses {
            averages[draw as usize] += jump * shares[region as usize];
        }
        uses.sort_unstable_by_key(|&(region, ..)| region);

        let plain = Plain { forest: self, regions: &regions, uses, shares, averages };
        foci.par_iter()
            .zip(held_shares)
            .map(|(focus, shares)| plain.hold(focus, &shares, monitor))
            .collect()
    }
}

/// The average of each draw with nothing held, and the terms that make it up.
struct Plain<'a> {
    forest: &'a Draws<'a>,
    regions: &'a Regions,
    /// The region, draw and jump of every split, by region.
    uses: Vec<(u32, u32, f64)>,
    shares: Vec<f64>,
    averages: Vec<f64>,
}

impl Plain<'_> {
    /// Corrects the terms whose paths test a column of `focus`.
    fn hold(
        &self,
        focus: &Focus<'_>,
        held_shares: &[(usize, f64)],
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        let (grid, settings) = (&self.forest.grid, focus.settings.rows());
        let mut values = memory::with_capacity(self.averages.len() * settings);
        values.extend(self.averages.iter().flat_map(|&a| std::iter::repeat_n(a, settings)));
        let mut shares = vec![0.0; settings];
        for &(region, share) in held_shares {
            monitor.check()?;
            shares.fill(share);
            for (rule, left) in self.regions.path(region) {
                let held = focus
                    .position(rule)
                    .map_or(&[][..], |position| focus.settings.column(position));
                for (share, &value) in shares.iter_mut().zip(held) {
                    *share *= f64::from(u8::from(
                        rule.sends_left(value, grid, &self.regions.subsets) == left,
                    ));
                }
            }
            let first = self.uses.partition_point(|&(other, ..)| (other as usize) < region);
            for &(_, draw, jump) in
                self.uses[first..].iter().take_while(|&&(other, ..)| other as usize == region)
            {
                for (value, share) in values[draw as usize * settings..].iter_mut().zip(&shares) {
                    *value += jump * (share - self.shares[region]);
                }
            }
        }
        Ok(values)
    }
}
