//! Cross-validation and permutation tests: many fits on one pool, each asked about some rows and
//! then dropped.

use rayon::prelude::*;

use crate::kernels::Kernels;
use crate::model::{Data, Model};
use crate::run::{self, Plan};
use crate::schedule::Schedule;
use crate::shapley::Explanation;
use crate::stored::Stored;
use crate::summary::Summary;
use crate::value::Value;
use crate::workers::Monitor;
use crate::{Error, Result, memory};

/// For each of the `jobs` in `search`, the answers to its `requests`.
///
/// Each of the `folds` holds the fields of [`Data::read`], and its held-out rows as `test`. A job
/// holds the position of its `fold`, the fields of [`Model::read`], its `plans`, and `requests` for
/// [`Summary::read`] that lack only their `parameters`, or if they have `players`, for
/// [`Explanation::read`].
pub fn run(search: &Value<'_>, kernels: Kernels, monitor: &Monitor) -> Result<Value<'static>> {
    let read = |fold| Ok((Data::read(fold, kernels, monitor)?, fold.get("test")?));
    let folds = search.get("folds")?.elements().map(read).collect::<Result<Vec<_>>>()?;
    let jobs: Vec<_> = search.get("jobs")?.elements().collect();
    let answer = |job: &&Value<'_>| {
        let fold = folds.get(job.count("fold")?.wrapping_sub(1));
        let (data, test) = fold.ok_or(Error::Invalid("each job has a fold"))?;
        fit_and_ask(job, data, test, kernels, monitor)
    };
    Ok(Value::list(jobs.par_iter().with_max_len(1).map(answer).collect::<Result<Vec<_>>>()?))
}

fn fit_and_ask(
    job: &Value<'_>,
    data: &Data<'_>,
    test: &Value<'_>,
    kernels: Kernels,
    monitor: &Monitor,
) -> Result<Value<'static>> {
    let model = Model::read(job, data)?;
    let plan = |plan| Ok(Plan { schedule: Schedule::read(plan)?, start: None });
    let plans = job.get("plans")?.elements().map(plan).collect::<Result<Vec<_>>>()?;
    let (chains, layout) = (run::chains(&model, &plans, None, monitor)?, model.layout());
    let stored = Stored::read(&layout, chains.iter().filter_map(|chain| chain.find("segment")))?;

    let by_draw =
        chains.iter().map(|chain| chain.doubles("family")).collect::<Result<Vec<_>>>()?.concat();
    let (draws, count) = (stored.draw_count(), by_draw.len() / stored.draw_count());
    let by_column =
        memory::collect((0..by_draw.len()).map(|at| by_draw[at % draws * count + at / draws]));
    stored.at_rows(test, kernels, |source| {
        let ask = |request: &Value<'_>| {
            if request.find("players").is_some() {
                return Explanation::read(request, source)?.answer(monitor);
            }
            let parameters = Value::Matrix(by_column.as_slice().into(), [draws, count]);
            Summary::read(&request.clone().with("parameters", parameters), source)?.answer(monitor)
        };
        Ok(Value::list(job.get("requests")?.elements().map(ask).collect::<Result<Vec<_>>>()?))
    })
}
