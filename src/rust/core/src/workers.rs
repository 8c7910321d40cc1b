//! Runs work on a thread pool while the calling thread reports progress and decides when to stop.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crate::{Error, Result, memory};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Keeps a counter that workers write off the cache line of the flag that they read.
#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicU64);

/// What workers and the calling thread share.
#[derive(Default)]
pub struct Monitor {
    done: Counter,
    stop: AtomicBool,
}

impl Monitor {
    /// Counts finished steps: sweeps when fitting, rows when predicting.
    pub fn advance(&self, steps: usize) {
        self.done.0.fetch_add(steps as u64, Relaxed);
    }

    /// Fails once the caller has asked to stop, or memory has run out.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.stop.load(Relaxed) { Err(Error::Stopped) } else { memory::check() }
    }
}

/// Runs `work` on the calling thread, to its end.
///
/// The thread joins a pool of one for good, so that parallel loops cannot start rayon's global pool.
pub fn run_here<T>(work: impl FnOnce(&Monitor) -> Result<T>) -> Result<T> {
    if rayon::current_thread_index().is_none() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        std::mem::forget(pool.map_err(|cause| Error::Threads(cause.to_string()))?);
    }
    let monitor = Monitor::default();
    work(&monitor).and_then(|result| monitor.check().map(|()| result))
}

/// Runs `work` on a pool of its own. Ten times a second, `keep_going` gets the number of finished
/// steps on the calling thread, and can stop the work by returning `false`.
///
/// Every thread has ended on return. Rayon's global pool would outlive the call, and hang any child
/// process forked later.
pub fn run<T: Send>(
    threads: usize,
    mut keep_going: impl FnMut(u64) -> bool,
    work: impl FnOnce(&Monitor) -> Result<T> + Send,
) -> Result<T> {
    let monitor = &Monitor::default();
    let (sender, receiver) = channel();
    let supervise = |pool: &rayon::ThreadPool| {
        // The system aborts a thread that starts when memory has run out, so all start first.
        if threads > 1 {
            pool.broadcast(|_| ());
        }
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(monitor))));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(result) => return monitor.check().and(result),
                    // The work panicked, and leaving the scope passes the panic on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Stopped),
                    Err(RecvTimeoutError::Timeout) => {
                        if monitor.check().is_ok() && !keep_going(monitor.done.0.load(Relaxed)) {
                            monitor.stop.store(true, Relaxed);
                        }
                    }
                }
            }
        })
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.max(1))
        .build_scoped(|thread| thread.run(), supervise)
        .map_err(|cause| Error::Threads(cause.to_string()))?
}
