//! Thread pools that are made on first use and survive a fork.
//!
//! A call has a pool to itself, so a worker never runs another call's job while its own waits to be
//! cancelled. The list is locked only with the GIL held, so a fork never copies it locked.

use std::hint::black_box;
use std::sync::{Mutex, PoisonError};

use pyo3::Python;
use rayon::{ThreadPool, ThreadPoolBuilder};

const MOST_IDLE_POOLS: usize = 4;
/// Twice a thread's stack.
const BYTES_PER_THREAD: usize = 4 << 20;
/// Freeing a block below this size would change how glibc serves later ones.
const LEAST_ROOM: usize = 32 << 20;

pub struct Pool {
    pub threads: ThreadPool,
    process: u32,
}

static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

/// A pool of `count` threads. `None` for one thread, or if the system refuses to start them.
pub fn take(_gil: Python<'_>, count: usize) -> Option<Pool> {
    if count == 1 {
        return None;
    }
    let process = std::process::id();
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child has its parent's pools but not their threads: even dropping one could hang.
    idle.extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
    if let Some(position) =
        idle.iter().rposition(|pool| pool.threads.current_num_threads() == count)
    {
        return Some(idle.remove(position));
    }
    // A thread that starts with no room left for its own variables aborts the process.
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(LEAST_ROOM + count * BYTES_PER_THREAD).ok()?;
    drop(black_box(room));
    let builder =
        ThreadPoolBuilder::new().num_threads(count).thread_name(|i| format!("datapith-{i}"));
    builder.build().ok().map(|threads| Pool { threads, process })
}

pub fn put_back(_gil: Python<'_>, pool: Option<Pool>) {
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    idle.extend(pool);
    if idle.len() > MOST_IDLE_POOLS {
        idle.remove(0);
    }
}
