//! The kept draws of a product at new rows. With multipliers of 1 they are those of the inner term.

use std::ops::Range;

use crate::boxes::{Boxes, Gate, Node};
use crate::draws::Draws;
use crate::forest::Focus;
use crate::kernels::{LANES, Line};
use crate::term::{self, Evaluate, NewRows};
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, memory};

pub fn open<'a>(
    stored: &'a Value<'a>,
    draws: &'a Draws<'a>,
    new: NewRows<'a>,
) -> Result<Box<dyn Evaluate + 'a>> {
    Ok(Box::new(Multiplied {
        multipliers: super::multipliers(stored, new.rows)?,
        column: stored.count("multiplier")? - 1,
        inner: term::open(stored.get("inner")?, draws, new)?,
        draws: draws.draws.len(),
    }))
}

struct Multiplied<'a> {
    inner: Box<dyn Evaluate + 'a>,
    multipliers: &'a [f64],
    /// Where they lie in z.
    column: usize,
    draws: usize,
}

impl Evaluate for Multiplied<'_> {
    fn add(&self, rows: Range<usize>, lines: &mut [Line], monitor: &Monitor) -> Result<()> {
        let mut inner = memory::filled([0.0; LANES], lines.len());
        self.inner.add(rows.clone(), &mut inner, monitor)?;
        let vectors = lines.chunks_mut(self.draws).zip(inner.chunks(self.draws));
        for ((lines, inner), z) in vectors.zip(self.multipliers[rows].chunks(LANES)) {
            let z: Line = std::array::from_fn(|lane| z.get(lane).map_or(0.0, |&z| z as f32));
            for (line, inner) in lines.iter_mut().zip(inner) {
                *line = std::array::from_fn(|lane| line[lane] + z[lane] * inner[lane]);
            }
        }
        Ok(())
    }

    fn add_means(&self, means: &mut [f64], monitor: &Monitor) -> Option<Result<()>> {
        let mut inner = memory::filled(0.0, means.len());
        let outcome = self.inner.add_means(&mut inner, monitor)?;
        for ((mean, inner), z) in means.iter_mut().zip(inner).zip(self.multipliers) {
            *mean += z * inner;
        }
        Some(outcome)
    }

    fn add_boxes(&self, boxes: &mut Boxes<'_>, root: Node, monitor: &Monitor) -> Result<()> {
        let gate = Gate::value(boxes.source(boxes.first_z() + self.column, |z| z as f32));
        let root = boxes.times(root, gate);
        self.inner.add_boxes(boxes, root, monitor)
    }

    fn dependence(&self, foci: &[Focus<'_>], monitor: &Monitor) -> Result<Vec<Vec<f64>>> {
        let z = self.multipliers.first().copied().unwrap_or_default();
        let alike = self.multipliers.iter().all(|&other| other == z);
        Error::require(alike, "the rows of an average through the trees share their multiplier")?;
        let mut averages = self.inner.dependence(foci, monitor)?;
        averages.iter_mut().flatten().for_each(|average| *average *= z);
        Ok(averages)
    }
}
