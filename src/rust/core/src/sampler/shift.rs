//! The shift move: nudge the rule of a random split.
//!
//! Each nudge is as likely as its reverse and keeps the rule's prior probability, so the ratio is
//! that of the change move.

use rand::RngExt;

use super::change::{Change, pick_split};
use super::moves::pick;
use super::{Cell, Context};
use crate::data::{Column, Rule};
use crate::tree::Tree;

/// A nudge is of up to 1, 3 or 10 places or levels, with equal chance. This lists 90 equally likely
/// sizes, so that one random number gives both size and direction.
const SIZES: [u8; 90] = {
    let mut sizes = [0; 90];
    let mut entry = 0;
    while entry < sizes.len() {
        sizes[entry] = 1 + (entry % [1, 3, 10][entry / 30]) as u8;
        entry += 1;
    }
    sizes
};
/// In a column with missing values, the share of nudges that send them the other way instead.
const FLIP_SHARE: f64 = 0.25;

#[inline]
pub(super) fn propose(tree: &mut Tree<Cell>, context: &mut Context<'_>) -> Option<Change> {
    let split = pick_split(tree, context);
    let (old, grid, rng) = (tree[split].rule, context.tree_prior.grid, &mut context.rng);
    let nudge = pick(2 * SIZES.len(), rng);
    let (size, upward) = (u32::from(SIZES[nudge / 2]), nudge as u32 % 2);
    let rule = match grid[old.column as usize] {
        Column::Ordered { missing, .. } => {
            let rule = if missing && rng.random_bool(FLIP_SHARE) {
                Rule::ordered(old.column, old.bins_left(), !old.missing_left())
            } else {
                let cut = (old.bins_left() + 2 * size * upward).checked_sub(size)?;
                Rule::ordered(old.column, cut, old.missing_left())
            };
            let room = tree.room(split, old.column, grid)?;
            (room.has_cut(old) && room.has_cut(rule)).then_some(rule)?
        }
        ref column @ Column::Levels { count, .. } => {
            let (start, copy) = (old.code as usize, context.subsets.len());
            context.subsets.extend_from_within(start..start + column.pages());
            for _ in 0..size {
                let level = pick(count + 1, rng);
                context.subsets[copy..].as_flattened_mut()[level / 8] ^= 1 << (level % 8);
            }
            Rule { code: copy as u32, ..old }
        }
    };
    Change::to(rule, split, tree, context)
}
