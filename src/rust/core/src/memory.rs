//! Turns a shortage of memory into an error, where Rust would abort the process.
//!
//! Whatever grows with the job is allocated through these functions, which unwind to [`catch`] on
//! failure. That keeps a `Result` out of the sampler's inner loops. Small allocations need no such
//! care: the host's allocator meets them from a reserve, and calls [`set_short`].

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{Error, Result};

static SHORT: AtomicBool = AtomicBool::new(false);

struct Exhausted;

/// Says whether memory has run out. While it has, all work stops at its next check.
pub fn set_short(short: bool) {
    SHORT.store(short, Relaxed);
}

/// Fails while memory has run out.
#[inline]
pub fn check() -> Result<()> {
    (!SHORT.load(Relaxed)).ok_or(Error::Memory)
}

/// Runs `work`, in which the functions below may be called.
pub fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| {
        if cause.is::<Exhausted>() { Err(Error::Memory) } else { resume_unwind(cause) }
    })
}

/// Takes the outcome of a `try_reserve`.
#[inline]
pub fn require<E>(outcome: std::result::Result<(), E>) {
    // Once short, nothing more that grows with the job may take from the host's reserve.
    if outcome.is_err() || check().is_err() {
        set_short(true);
        resume_unwind(Box::new(Exhausted));
    }
}

/// As `Vec::reserve`.
#[inline]
pub fn reserve<T>(values: &mut Vec<T>, more: usize) {
    require(values.try_reserve(more));
}

/// As `Vec::with_capacity`.
pub fn with_capacity<T>(count: usize) -> Vec<T> {
    let mut values = Vec::new();
    require(values.try_reserve_exact(count));
    values
}

/// As `vec![value; count]`.
pub fn filled<T: Clone>(value: T, count: usize) -> Vec<T> {
    let mut values = with_capacity(count);
    values.resize(count, value);
    values
}

/// As `Vec::extend`, for an iterator that knows the most that it can give.
#[inline]
pub fn extend<T>(values: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    let more = more.into_iter();
    let (least, most) = more.size_hint();
    reserve(values, most.unwrap_or(least));
    values.extend(more);
}

/// As `Iterator::collect`, on the terms of [`extend`].
pub fn collect<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values = Vec::new();
    extend(&mut values, items);
    values
}
