//! Keeps daemon threads out of Python code once the interpreter starts to exit.
//!
//! Before 3.14, Python ends such a thread by unwinding its stack when it next asks for the GIL.
//! If a callback is running then, the unwinding passes through Rust, and the process aborts.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// How long an exit waits for the callbacks that are running.
const PATIENCE: Duration = Duration::from_secs(2);

static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);
static N_ATTACHED: AtomicUsize = AtomicUsize::new(0);

/// Must precede the first callback.
pub fn watch_for_exit(py: Python<'_>) -> PyResult<()> {
    if !IS_REGISTERED.swap(true, SeqCst) {
        py.import("atexit")?.call_method1("register", (wrap_pyfunction!(stop_callbacks, py)?,))?;
    }
    Ok(())
}

pub fn attach_unless_exiting<T>(call: impl FnOnce(Python<'_>) -> T) -> Option<T> {
    N_ATTACHED.fetch_add(1, SeqCst);
    let outcome = if IS_EXITING.load(SeqCst) { None } else { Python::try_attach(call) };
    N_ATTACHED.fetch_sub(1, SeqCst);
    outcome
}

#[pyfunction]
fn stop_callbacks(py: Python<'_>) {
    IS_EXITING.store(true, SeqCst);
    let start = Instant::now();
    py.detach(|| {
        while N_ATTACHED.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
            sleep(Duration::from_millis(1));
        }
    });
}
