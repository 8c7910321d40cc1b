//! Asks Linux to back large buffers with huge pages.
//!
//! Touching 80 MB for the first time takes 20,000 faults of 4 KB pages, which in a virtual machine
//! can cost as much as the sampling that fills them. With 2 MB pages it takes 40.

use std::alloc::{GlobalAlloc, Layout, System};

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

/// The system's allocator, with that advice.
struct Advising;

#[global_allocator]
static ALLOCATOR: Advising = Advising;

fn advised(start: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE && !start.is_null() {
        prefer_huge_pages(std::ptr::slice_from_raw_parts(start, size));
    }
    start
}

// SAFETY: each method passes its caller's guarantees to `System`, and returns what that returns.
unsafe impl GlobalAlloc for Advising {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(start, layout, size) }, size)
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { System.dealloc(start, layout) }
    }
}
