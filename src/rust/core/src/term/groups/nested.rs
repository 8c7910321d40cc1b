//! Trades between the effects of a grouping and those of one nested in it.
//!
//! The data fix only the sum of a school's effect and each of its classes'. With those sums held, the
//! classes are observations of their school, whose noise is the prior of their own effects.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Groups;
use super::design::Design;
use super::normal::Quadratics;
use crate::working::{Working, to_step};
use crate::{Rng, memory};

/// How an inner grouping lies within an outer one.
pub(super) struct Nesting {
    /// The outer group of each inner one.
    parents: Vec<usize>,
    /// Each column that both have, by its position in the outer and in the inner.
    shared: Vec<(usize, usize)>,
}

impl Nesting {
    fn find(outer: &Design, inner: &Design) -> Option<Self> {
        let rows = || outer.codes.iter().zip(&inner.codes).map(|(&a, &b)| (a as usize, b as usize));
        let mut parents = memory::filled(0, inner.groups);
        rows().for_each(|(parent, group)| parents[group] = parent);
        let twin = |k: usize| {
            let column = || outer.values[k..].iter().step_by(outer.width);
            let same = |&l: &usize| inner.values[l..].iter().step_by(inner.width).eq(column());
            Some((k, (0..inner.width).find(same)?))
        };
        let shared: Vec<_> = (0..outer.width).filter_map(twin).collect();
        let nested = rows().all(|(parent, group)| parents[group] == parent);
        (nested && !shared.is_empty()).then_some(Self { parents, shared })
    }

    /// The prior of the inner effects, as a likelihood of the outer ones that keep the sums.
    fn likelihood(&self, outer: &Groups, inner: &Groups) -> Quadratics {
        let (width, precision) = (outer.design.width, inner.covariance.precision());
        let mut sums = Quadratics::new(outer.design.groups, width);
        for (effects, &parent) in inner.effects.chunks_exact(inner.design.width).zip(&self.parents)
        {
            for &(k, row) in &self.shared {
                let at = parent * width + k;
                let pulls = effects.iter().enumerate().map(|(l, u)| precision[(row, l)] * u);
                sums.scores[at] += pulls.sum::<f64>();
                for &(l, column) in &self.shared {
                    sums.precisions[at * width + l] += precision[(row, column)];
                    sums.scores[at] += precision[(row, column)] * outer.effects[parent * width + l];
                }
            }
        }
        sums
    }

    /// Draws each of the shared outer effects in turn, given the rest.
    fn draw_shared(&self, outer: &Groups, sums: &Quadratics, rng: &mut Rng) -> Vec<f64> {
        let (width, prior) = (outer.design.width, outer.covariance.precision());
        let mut all = memory::collect(outer.effects.iter().copied());
        for (group, effects) in all.chunks_exact_mut(width).enumerate() {
            for &(k, _) in &self.shared {
                let at = group * width + k;
                let precision = |l: usize| prior[(k, l)] + sums.precisions[at * width + l];
                let pull: f64 = (0..width).map(|l| precision(l) * effects[l]).sum();
                let noise = rng.sample::<f64, _>(StandardNormal) * precision(k).sqrt();
                effects[k] += to_step((sums.scores[at] - pull + noise) / precision(k));
            }
        }
        all
    }
}

impl Groups {
    /// Does nothing unless each group of `inner` lies within one of these.
    pub(super) fn trade_with_nested(
        &mut self,
        inner: &mut Self,
        working: &mut Working,
        rng: &mut Rng,
    ) {
        let key = inner.design.source.codes;
        let known =
            self.nestings.iter().position(|nesting| nesting.0 == key).unwrap_or_else(|| {
                self.nestings.push((key, Nesting::find(&self.design, &inner.design)));
                self.nestings.len() - 1
            });
        let Some(nesting) = &self.nestings[known].1 else { return };
        let (width, sums) = (self.design.width, nesting.likelihood(self, inner));
        let drawn = if nesting.shared.len() == width {
            sums.draw(&mut self.covariance, rng)
        } else {
            nesting.draw_shared(self, &sums, rng)
        };
        let mut rest = memory::collect(inner.effects.iter().copied());
        for (effects, parent) in rest.chunks_exact_mut(inner.design.width).zip(&nesting.parents) {
            for &(k, l) in &nesting.shared {
                effects[l] -= drawn[parent * width + k] - self.effects[parent * width + k];
            }
        }
        self.assign(drawn, working);
        inner.assign(rest, working);
    }
}
