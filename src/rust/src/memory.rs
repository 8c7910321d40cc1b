//! The allocator: the system's, with huge pages and a reserve for when memory runs out.
//!
//! Touching 80 MB for the first time takes 20,000 faults of 4 KB pages, which in a virtual machine
//! can cost as much as the sampling that fills them. With 2 MB pages it takes 40.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;

use rustbart_core::memory::set_short;

const HUGE_PAGE: usize = 2 << 20;

/// Advice that changes no contents, and that the system may ignore.
pub fn prefer_huge_pages<T>(buffer: *const [T]) {
    #[cfg(target_os = "linux")]
    {
        use std::ffi::{c_int, c_void};
        unsafe extern "C" {
            fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int;
        }
        const MADV_HUGEPAGE: c_int = 14;
        let start = buffer.addr().next_multiple_of(HUGE_PAGE);
        let length = (buffer.addr() + buffer.len() * size_of::<T>()).saturating_sub(start)
            / HUGE_PAGE
            * HUGE_PAGE;
        if length > 0 {
            // SAFETY: this advice neither reads nor writes the range.
            unsafe { madvise(start as *mut c_void, length, MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (buffer, HUGE_PAGE);
}

/// Address space that is never touched. Giving it back lets the small allocations succeed that
/// come between the first failure and the end of the call, each of which would abort R.
static RESERVE: Mutex<Option<(usize, Layout)>> = Mutex::new(None);
/// Its sizes, by preference. After a shortage the system may keep some of what threads have freed.
const RESERVE_SIZES: [usize; 4] = [64 << 20, 16 << 20, 4 << 20, 1 << 20];

/// Starts a call with a reserve in hand, or else short of memory.
pub fn hold_reserve() {
    let Ok(mut reserve) = RESERVE.lock() else { return };
    let allocate = |size| {
        let layout = Layout::array::<u8>(size).ok()?;
        // SAFETY: the layout is not empty.
        let start = unsafe { System.alloc(layout) };
        (!start.is_null()).then(|| (start.expose_provenance(), layout))
    };
    *reserve = reserve.or_else(|| RESERVE_SIZES.into_iter().find_map(allocate));
    set_short(reserve.is_none());
}

#[cold]
fn release_reserve() {
    set_short(true);
    // The lock makes a second thread that has failed wait until the space is free.
    let Ok(mut reserve) = RESERVE.lock() else { return };
    if let Some((start, layout)) = reserve.take() {
        // SAFETY: `hold_reserve` allocated this, and `take` has left no other copy.
        unsafe { System.dealloc(std::ptr::with_exposed_provenance_mut(start), layout) };
    }
}

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

#[inline]
fn obtain(size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let mut start = allocate();
    if start.is_null() {
        release_reserve();
        // A large request can fail safely, and would leave too little for the small ones.
        if size <= RESERVE_SIZES[0] / 8 {
            start = allocate();
        }
    } else if size >= HUGE_PAGE {
        prefer_huge_pages(std::ptr::slice_from_raw_parts(start, size));
    }
    start
}

// SAFETY: each method passes its caller's guarantees to `System`, and returns what that returns.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        obtain(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        obtain(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        obtain(size, || unsafe { System.realloc(start, layout, size) })
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { System.dealloc(start, layout) }
    }
}
