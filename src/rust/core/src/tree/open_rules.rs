//! Which rules on an ordered column a node's ancestors have not yet decided.

use super::Tree;
use crate::data::{Column, Grid, Rule};

/// The rules still available on one ordered column at one node.
#[derive(Clone, Copy, Debug)]
pub struct OpenRules {
    /// The numbers of the available cuts start here, counting from 1,
    pub start: u32,
    /// and end before here.
    pub end: u32,
    /// Whether both missing and observed values can arrive, so that missingness can be split on.
    pub missingness: bool,
}

impl OpenRules {
    /// The number of available cuts.
    #[inline]
    pub fn cuts(self) -> u32 {
        self.end.saturating_sub(self.start)
    }

    /// Whether no rule is available.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.cuts() == 0 && !self.missingness
    }

    /// Whether `rule` is at an available cut.
    #[inline]
    pub fn has_cut(self, rule: Rule) -> bool {
        (self.start..self.end).contains(&rule.bins_left())
    }

    /// Whether a cut remains on each side of `rule`.
    #[inline]
    pub fn has_cuts_around(self, rule: Rule) -> bool {
        (self.start < rule.bins_left()) & (rule.bins_left() + 1 < self.end)
    }

    /// What remains on one side of `rule`.
    #[inline]
    pub fn beyond(self, rule: Rule, left: bool) -> Self {
        let cut = rule.bins_left();
        Self {
            start: if left { self.start } else { self.start.max(cut + 1) },
            end: if left { self.end.min(cut) } else { self.end },
            missingness: self.missingness & (cut > 0) & (rule.missing_left() == left),
        }
    }
}

impl<T> Tree<T> {
    /// The open rules on `column` at `node`. `None` for a column of levels, which ancestors never limit.
    #[inline]
    pub fn open_rules(&self, mut node: usize, column: u32, grid: &Grid) -> Option<OpenRules> {
        let Column::Ordered { cuts, missing } = &grid[column as usize] else { return None };
        let mut open = OpenRules { start: 1, end: cuts.len() as u32 + 1, missingness: *missing };
        while node != 0 {
            let parent = self[node].parent();
            if self[parent].rule.column == column {
                open = open.beyond(self[parent].rule, node % 2 == 1);
            }
            node = parent;
        }
        Some(open)
    }

    /// Lists the columns that the ancestors of `node` have used up.
    #[inline]
    pub fn used_up(&self, node: usize, grid: &Grid, columns: &mut Vec<u32>) {
        columns.clear();
        let mut above = node;
        while above != 0 {
            above = self[above].parent();
            let column = self[above].rule.column;
            if self.open_rules(node, column, grid).is_some_and(OpenRules::is_empty)
                && !columns.contains(&column)
            {
                columns.push(column);
            }
        }
    }
}
