//! The terms inside a model's products, as the stored draws of a model of their own.

use crate::data::Grid;
use crate::draws::SplitRecord;
use crate::value::Value;
use crate::{Error, Result, memory, record};

/// The `layout` and the `segments` of the sum of the inner terms of `trees`, with a prior mean of
/// zero. It has only the given `columns`, which must hold all that those terms use.
pub fn inner_terms<'a>(trees: &'a Value<'a>, columns: &[usize]) -> Result<Value<'a>> {
    let grid = Grid::read(trees.get("grid")?)?;
    Error::require(columns.iter().all(|&column| column < grid.len()), "the columns exist")?;
    let mut places = vec![None; grid.len()];
    columns.iter().enumerate().for_each(|(place, &column)| places[column] = Some(place));
    let place = |column: usize| places[column].ok_or(Error::Invalid("no used column is left out"));

    let inner =
        || trees.get("terms").into_iter().flat_map(Value::elements).map(|t| t.find("inner"));
    let describe = |term: &Value<'a>| {
        let used = term.optional("columns", Value::positions)?;
        let used = used.map(|all| all.into_iter().map(place).collect::<Result<Vec<_>>>());
        let used = used.transpose()?.map(|all| Value::from_positions(all.into_iter().map(Some)));
        Ok(term.clone().with("columns", used).with("predictor", 1))
    };
    let renumber = |draws: &Value<'a>| {
        let mut splits: Vec<SplitRecord> =
            memory::collect(draws.integers("splits")?.as_chunks().0.iter().copied());
        for [_, column, ..] in &mut splits {
            *column = place(*column as usize)? as i32;
        }
        Ok(draws.clone().with("splits", splits.into_flattened()))
    };
    let segment = |segment: &Value<'a>| {
        let own = segment.elements().zip(inner()).filter(|term| term.1.is_some());
        Ok(Value::list(own.map(|term| renumber(term.0)).collect::<Result<Vec<_>>>()?))
    };
    let layout = record!(
        grid = Grid::new(columns.iter().map(|&column| grid[column].clone()).collect())?.write(),
        centers = 0.0,
        steps = &trees.doubles("steps")?[..1],
        terms = Value::list(inner().flatten().map(describe).collect::<Result<Vec<_>>>()?)
    );
    let segments = trees.get("segments")?.elements().map(segment).collect::<Result<Vec<_>>>()?;
    Ok(record!(layout = layout.into_exact(), segments = Value::list(segments)))
}
