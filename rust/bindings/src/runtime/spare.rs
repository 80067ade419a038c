//! Memory set aside for small allocations.
//!
//! Large buffers fail with an error, but one that only just fits leaves no room for the next short
//! list or message, and failing to allocate those would abort the interpreter.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::AcqRel, Ordering::Relaxed};

const PIECE: Layout = Layout::new::<[u8; 1 << 20]>();
const LARGEST_RESCUED: usize = 1 << 18;

/// Never written, so they take addresses and next to no memory.
static PIECES: [AtomicPtr<u8>; 8] = [const { AtomicPtr::new(null_mut()) }; 8];

/// Sets aside again whatever was given up.
pub fn refill() {
    for slot in PIECES.iter().filter(|slot| slot.load(Relaxed).is_null()) {
        // SAFETY: the layout is not empty.
        release(slot.swap(unsafe { System.alloc(PIECE) }, AcqRel));
    }
}

fn release(piece: *mut u8) -> bool {
    if !piece.is_null() {
        // SAFETY: it came from `refill`, and was swapped out of its slot, so nobody else has it.
        unsafe { System.dealloc(piece, PIECE) };
    }
    !piece.is_null()
}

#[inline]
fn retrying(size: usize, attempt: impl Fn() -> *mut u8) -> *mut u8 {
    let give_up_one = || PIECES.iter().any(|slot| release(slot.swap(null_mut(), AcqRel)));
    loop {
        let block = attempt();
        if !block.is_null() || size > LARGEST_RESCUED || !give_up_one() {
            return block;
        }
    }
}

struct WithSpare;

#[global_allocator]
static ALLOCATOR: WithSpare = WithSpare;

// SAFETY: every request goes to the system's allocator unchanged, and a failed one has no effect.
unsafe impl GlobalAlloc for WithSpare {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        retrying(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        retrying(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        retrying(size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
