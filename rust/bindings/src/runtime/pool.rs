//! Thread pools that are made on first use and survive a fork.
//!
//! A call has a pool to itself, so a worker never runs another call's job while its own waits to be
//! cancelled. The list is locked only with the GIL held, so a fork never copies it locked.

use std::sync::{Mutex, PoisonError};

use pyo3::Python;
use rayon::{ThreadPool, ThreadPoolBuilder};

const MOST_IDLE_POOLS: usize = 4;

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
