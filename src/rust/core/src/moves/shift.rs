//! The shift move: nudge the rule of a random split.
//!
//! Each nudge is as likely as its reverse and keeps the rule's prior probability, so the ratio is
//! that of the change move.

use rand::RngExt;

use crate::data::{Column, Grid, Rule};
use crate::kernels::Page;
use crate::stats::Dice;
use crate::tree::Tree;
use crate::{Rng, memory};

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

/// The new rule for `split`, unless it would not be open there. A subset is added to `subsets`.
#[inline(always)]
pub(super) fn nudge<T>(
    tree: &Tree<T>,
    (split, stride): (usize, f32),
    grid: &Grid,
    subsets: &mut Vec<Page>,
    dice: &mut Dice,
    rng: &mut Rng,
) -> Option<Rule> {
    let (old, nudge) = (tree[split].rule, dice.pick(2 * SIZES.len()));
    let (size, upward) = (u32::from(SIZES[nudge / 2]), nudge as u32 % 2);
    match grid[old.column as usize] {
        Column::Ordered { missing, ref cuts } => {
            let step = (stride * cuts.len() as f32) as usize;
            let size = size + dice.pick(size as usize * step + 1) as u32;
            let rule = if missing && rng.random_bool(FLIP_SHARE) {
                Rule::ordered(old.column, old.bins_left(), !old.missing_left())
            } else {
                let cut = (old.bins_left() + 2 * size * upward).checked_sub(size)?;
                Rule::ordered(old.column, cut, old.missing_left())
            };
            let open = tree.open_rules(split, old.column, grid)?;
            (open.has_cut(old) && open.has_cut(rule)).then_some(rule)
        }
        ref column @ Column::Levels { count, .. } => {
            let (start, copy) = (old.code as usize, subsets.len());
            memory::reserve(subsets, column.pages());
            subsets.extend_from_within(start..start + column.pages());
            for _ in 0..size {
                let level = rng.random_range(0..=count);
                subsets[copy..].as_flattened_mut()[level / 8] ^= 1 << (level % 8);
            }
            Some(Rule { code: copy as u32, ..old })
        }
    }
}
