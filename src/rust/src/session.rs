//! The conversation with the R session: threads, progress, interrupts and failures.

use extendr_api::prelude::*;
use rustbart_core::kernels::Kernels;
use rustbart_core::value::Value;
use rustbart_core::workers::{self, Monitor};
use rustbart_core::{Error, Result, memory};

use crate::convert;

/// One call from R.
pub struct Session<'a> {
    /// The arguments.
    pub args: &'a Value<'a>,
    poll: Option<Function>,
}

impl Session<'_> {
    /// Answers a call with the result of `body`, or with its failure as a kind and a text.
    pub fn answer(args: Robj, poll: Robj, body: impl FnOnce(&Session<'_>) -> Result<Robj>) -> Robj {
        memory::set_short(false);
        let call = || body(&Session { args: &convert::read(&args)?, poll: poll.as_function() });
        memory::catch(call).unwrap_or_else(|error| {
            let kind = match error {
                Error::Stopped => "stopped",
                Error::Damaged => "damaged",
                Error::Memory => "memory",
                Error::Invalid(_) | Error::Threads(_) => "failed",
            };
            r!([kind, &error.to_string()])
        })
    }

    /// As [`Self::answer`], for `work` that needs nothing of R but its arguments.
    pub fn compute(
        args: Robj,
        poll: Robj,
        work: impl FnOnce(&Value<'_>, &Monitor) -> Result<Value<'static>> + Send,
    ) -> Robj {
        Self::answer(args, poll, |session @ &Session { args, .. }| {
            convert::write(&session.run(|monitor| work(args, monitor))?)
        })
    }

    /// Runs `work` on the call's `nthread` threads. R's `poll` draws the progress and looks for an
    /// interrupt; it runs under `R_tryEval`, so nothing in it can jump over Rust's frames.
    pub fn run<T: Send>(&self, work: impl FnOnce(&Monitor) -> Result<T> + Send) -> Result<T> {
        let keep_going = |done: u64| {
            let answer = |poll: &Function| poll.call(pairlist!(done as f64));
            self.poll
                .as_ref()
                .is_none_or(|poll| answer(poll).is_ok_and(|answer| answer.as_bool() == Some(true)))
        };
        workers::run(self.threads()?, keep_going, work)
    }

    /// The same if the work `is_long`. Brief work takes less time than a thread does to start.
    pub fn run_if_long<T: Send>(
        &self,
        is_long: bool,
        work: impl FnOnce(&Monitor) -> Result<T> + Send,
    ) -> Result<T> {
        if is_long { self.run(work) } else { workers::run_here(work) }
    }

    /// The call's `nthread`.
    pub fn threads(&self) -> Result<usize> {
        Ok(self.args.optional("nthread", Value::count)?.unwrap_or(1))
    }
}

/// The fastest kernels, or those that the variable `RUSTBART_SIMD` names.
pub fn kernels() -> Result<Kernels> {
    match std::env::var("RUSTBART_SIMD").as_deref() {
        Err(_) | Ok("") => Ok(Kernels::best()),
        Ok(wanted) => Kernels::available()
            .into_iter()
            .find_map(|(name, kernels)| (name == wanted).then_some(kernels))
            .ok_or(Error::Invalid(
                "RUSTBART_SIMD names an instruction level that this processor has",
            )),
    }
}

#[extendr]
fn rust_instruction_levels() -> Vec<&'static str> {
    Kernels::available().into_iter().map(|(name, _)| name).collect()
}

#[extendr]
fn rust_available_cores() -> f64 {
    std::thread::available_parallelism().map_or(1.0, |cores| cores.get() as f64)
}

// Asks for the memory without touching it, which costs no time.
#[extendr]
fn rust_can_allocate(bytes: f64) -> bool {
    memory::set_short(false);
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(bytes as usize).is_ok();
    std::hint::black_box(&mut probe);
    granted && memory::check().is_ok()
}

extendr_module! {
    mod session;
    fn rust_instruction_levels;
    fn rust_available_cores;
    fn rust_can_allocate;
}
