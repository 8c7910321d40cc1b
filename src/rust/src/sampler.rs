//! One chain that lives between calls, behind an external pointer.

use extendr_api::prelude::*;
use rustbart_core::chain::Chain;
use rustbart_core::data::Grid;
use rustbart_core::model::{Data, Model};
use rustbart_core::value::Value;
use rustbart_core::workers::Monitor;
use rustbart_core::{Error, Result, family, memory, record, stored};

use crate::convert;
use crate::session::{Session, kernels};

struct Sampler {
    /// `None` once a sweep has failed half way.
    chain: Option<Chain>,
    grid: Grid,
    layout: Value<'static>,
}

#[extendr]
fn rust_sampler_new(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ &Session { args, .. }| {
        let sampler = session.run(|monitor| {
            let model = Model::read(args, &Data::read(args, kernels()?, monitor)?)?;
            let chain = Some(model.chain(args.seed()?)?);
            Ok(Sampler { chain, layout: model.layout(), grid: model.grid })
        })?;
        Ok(ExternalPtr::new(sampler).into())
    })
}

// Does the `action` in `args` on R's own thread, since starting another costs as much as a sweep. A
// pointer that has been saved and read again is null, and counts as damaged.
#[extendr]
fn rust_sampler_call(args: Robj, pointer: Robj) -> Robj {
    Session::answer(args, r!(NULL), |&Session { args, .. }| {
        let mut pointer = ExternalPtr::<Sampler>::try_from(pointer).map_err(|_| Error::Damaged)?;
        convert::write(&pointer.try_addr_mut().map_err(|_| Error::Damaged)?.act(args)?)
    })
}

impl Sampler {
    fn act(&mut self, args: &Value<'_>) -> Result<Value<'static>> {
        let chain = self.chain.as_mut().ok_or(Error::Damaged)?;
        match args.text("action")? {
            "step" => self.step(args.count("sweeps")?).map(|()| Value::Null),
            "set" => chain.replace_family(family::read(args.get("family")?)?).map(|()| Value::Null),
            "fitted" => {
                let scale = chain.family().scales()[0];
                Ok(memory::collect(chain.fit(0).map(|fit| scale.apply(fit.into()))).into())
            }
            "parameters" => Ok(chain.family().save().into()),
            _ => {
                let segments = Value::list([chain.current_draw(&self.grid)?]);
                let trees = self.layout.clone().with("segments", segments);
                let checksum = stored::checksum(&trees)?;
                Ok(record!(trees = trees.with("checksum", checksum)))
            }
        }
    }

    fn step(&mut self, sweeps: usize) -> Result<()> {
        memory::check()?;
        let (mut chain, monitor) = (self.chain.take().ok_or(Error::Damaged)?, Monitor::default());
        (0..sweeps).try_for_each(|_| chain.sweep(false, &monitor))?;
        self.chain = Some(chain);
        Ok(())
    }
}

extendr_module! {
    mod sampler;
    fn rust_sampler_new;
    fn rust_sampler_call;
}
