//! Reads the parts of a model from R: its grid, prior, response and schedules.

use extendr_api::prelude::*;
use rustbart_core::chains::Schedule;
use rustbart_core::data::{Column, Grid};
use rustbart_core::model::{Gaussian, NoisePrior, Prior, Probit, Shrinkage};
use rustbart_core::validation::ResponseBuilder;
use rustbart_core::{Error, Result};

use crate::fields::{Fields, double_vector};

/// A grid as four vectors: all cuts in one, then each column's number of cuts, number of levels
/// (0 if it is ordered) and flag (`missing` or `varies`).
pub fn write_grid(grid: &Grid) -> Robj {
    let (mut all_cuts, mut counts, mut levels, mut flags) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for column in grid.iter() {
        let (cuts, count, flag) = column.parts();
        all_cuts.extend_from_slice(cuts);
        counts.push(cuts.len() as i32);
        levels.push(count as i32);
        flags.push(i32::from(flag));
    }
    list!(cuts = double_vector(&all_cuts), counts = counts, levels = levels, flags = flags).into()
}

pub fn read_grid(grid: &Fields) -> Result<Grid> {
    let (mut rest, counts) = (grid.doubles("cuts")?, grid.integers("counts")?);
    let (levels, flags) = (grid.integers("levels")?, grid.integers("flags")?);
    let columns = counts.iter().zip(levels).zip(flags).map(|((&count, &levels), &flag)| {
        let cuts = rest.split_off(..count as usize).ok_or(Error::Damaged)?.to_vec();
        Ok(match levels {
            0 => Column::Ordered { cuts, missing: flag != 0 },
            _ => Column::Levels { count: levels as usize, varies: flag != 0 },
        })
    });
    Grid::new(columns.collect::<Result<_>>()?)
}

pub fn read_prior(prior: &Fields) -> Result<Prior> {
    let groups = prior.optional("groups").map(|_| prior.positions("groups")).transpose()?;
    Ok(Prior {
        tree_count: prior.count("ntree")?,
        base: prior.number("base")?,
        power: prior.number("power")?,
        shrinkage: prior
            .optional("k")
            .map_or(Ok(Shrinkage::Learned), |_| prior.number("k").map(Shrinkage::Fixed))?,
        sparse_groups: groups.map(|groups| groups.into_iter().map(|group| group as u32).collect()),
    })
}

pub fn read_response(response: &Fields) -> Result<ResponseBuilder<'_>> {
    let y = response.doubles("y")?;
    Ok(if response.text("family")? == "probit" {
        let (center, offset) = (response.number("center")?, response.optional_doubles("offset")?);
        Box::new(move || {
            let events: Vec<bool> = y.iter().map(|&y| y == 1.0).collect();
            Ok(Box::new(Probit::new(&events, center, offset)?))
        })
    } else {
        let prior = NoisePrior { df: response.number("df")?, scale: response.number("scale")? };
        let weights = response.optional_doubles("weights")?;
        Box::new(move || Ok(Box::new(Gaussian::new(y, weights, prior)?)))
    })
}

/// R draws a seed as two 32-bit halves.
pub fn read_schedule(plan: &Fields) -> Result<Schedule> {
    Ok(Schedule {
        seed: plan.doubles("seed")?.iter().fold(0, |seed, &half| seed << 32 | half as u64),
        burn_in: plan.count("nskip")?,
        sweeps: plan.count("ndpost")?,
        draws: plan.count("draws")?,
    })
}
