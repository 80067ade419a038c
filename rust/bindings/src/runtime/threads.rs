//! How many threads a call gets.

use std::num::NonZero;
use std::sync::OnceLock;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

const MAX_THREADS: usize = 1024;

pub fn checked(n_jobs: Option<i64>) -> PyResult<Option<i64>> {
    match n_jobs {
        Some(count) if count == 0 || count > MAX_THREADS as i64 => {
            Err(PyValueError::new_err(format!(
                "n_jobs must be from 1 to {MAX_THREADS}, negative (-1 is all cores) or None, not {count}"
            )))
        }
        _ => Ok(n_jobs),
    }
}

/// The `n_jobs` of an enclosing `joblib.parallel_config`. There is none unless joblib is loaded.
pub fn of_joblib(py: Python<'_>) -> Option<i64> {
    let modules = py.import("sys").ok()?.getattr("modules").ok()?;
    let active =
        modules.get_item("joblib.parallel").ok()?.call_method0("get_active_backend").ok()?;
    active.get_item(1).ok()?.extract().ok().filter(|&count| count != 0)
}

/// `n_jobs`, then the variables that joblib and Dask set for their workers, then the allowed cores.
pub fn count(n_jobs: Option<i64>) -> usize {
    let count = match n_jobs {
        Some(count) if count > 0 => count as usize,
        Some(count) => (cores() + 1).saturating_sub(count.unsigned_abs() as usize),
        None => variable("RAYON_NUM_THREADS")
            .or_else(|| variable("OMP_NUM_THREADS"))
            .unwrap_or_else(cores),
    };
    count.clamp(1, MAX_THREADS)
}

fn variable(name: &str) -> Option<usize> {
    // OpenMP allows a list, one count per level of nesting.
    let first = std::env::var(name).ok()?.split(',').next()?.trim().parse().ok()?;
    Some(NonZero::<usize>::get(first))
}

/// Cached, because asking reads the cgroup files.
fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get))
}
