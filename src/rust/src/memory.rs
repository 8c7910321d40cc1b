//! The allocator: the system's, with a reserve for when memory runs out.
//!
//! It does not ask for huge pages. A virtual machine that hands idle ones back to its host takes three
//! to five times as long to supply them as small pages.

use std::alloc::{GlobalAlloc, Layout, System};
use std::mem::MaybeUninit;
use std::sync::Mutex;

use rustbart_core::memory::set_short;

const RESERVE_BYTES: usize = 64 << 20;
/// A larger request must be one that can fail safely.
const LARGEST_FROM_RESERVE: usize = RESERVE_BYTES / 8;

/// Meets the small allocations that come between the system's first refusal and the end of the call,
/// each of which would otherwise abort R. Until then it is address space that is never touched.
static mut RESERVE: MaybeUninit<[u8; RESERVE_BYTES]> = MaybeUninit::uninit();
/// The bytes of it that have been handed out, and the blocks that are still in use.
static TAKEN: Mutex<(usize, usize)> = Mutex::new((0, 0));

#[cold]
fn take_from_reserve(layout: Layout) -> *mut u8 {
    set_short(true);
    let (base, Ok(mut taken)) = ((&raw mut RESERVE).cast::<u8>(), TAKEN.lock()) else {
        return std::ptr::null_mut();
    };
    let start = (base.addr() + taken.0).next_multiple_of(layout.align()) - base.addr();
    if layout.size() > LARGEST_FROM_RESERVE || start + layout.size() > RESERVE_BYTES {
        return std::ptr::null_mut();
    }
    *taken = (start + layout.size(), taken.1 + 1);
    base.wrapping_add(start)
}

#[cold]
fn return_to_reserve() {
    if let Ok(mut taken) = TAKEN.lock() {
        *taken = if taken.1 == 1 { (0, 0) } else { (taken.0, taken.1 - 1) };
    }
}

#[inline]
fn is_from_reserve(start: *mut u8) -> bool {
    start.addr().wrapping_sub((&raw const RESERVE).addr()) < RESERVE_BYTES
}

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: a block is the system's, under the caller's guarantees, or an aligned part of the reserve
// that no other block has. Each goes back to where it came from.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = unsafe { System.alloc(layout) };
        if start.is_null() { take_from_reserve(layout) } else { start }
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !is_from_reserve(start) {
            let moved = unsafe { System.realloc(start, layout, size) };
            if !moved.is_null() {
                return moved;
            }
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(start, size.min(layout.size()));
                self.dealloc(start, layout);
            }
            moved
        }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        if is_from_reserve(start) {
            return_to_reserve();
        } else {
            unsafe { System.dealloc(start, layout) }
        }
    }
}
