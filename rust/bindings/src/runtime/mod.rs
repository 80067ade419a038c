//! Runs a job of the core: on which threads, with or without the GIL, and open to Ctrl-C.

mod exit;
mod pool;
pub mod spare;
mod threads;
mod watch;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};

use datapith::{Context, Progress};
use pyo3::prelude::*;

use self::watch::{POLL_INTERVAL, Watch};
use crate::errors;
use crate::options::{self, Keywords};

/// Below this many nanoseconds, handing over the GIL and waking threads costs more than it gives.
const SMALL_WORK: usize = 200_000;

type Job<'a> = &'a mut (dyn FnMut(&Context) + Send);

/// Runs `job` as the options `n_jobs` and `progress` say.
/// `work` is a rough guess at its time on one thread, in nanoseconds.
pub fn run<T: Send>(
    py: Python<'_>,
    keywords: Keywords,
    work: usize,
    job: impl FnOnce(&Context) -> datapith::Result<T> + Send,
) -> PyResult<T> {
    let (mut job, mut outcome) = (Some(job), Err(datapith::Error::Cancelled));
    dispatch(py, keywords, work, &mut |context| {
        if let Some(job) = job.take() {
            outcome = job(context);
        }
    })?;
    outcome.map_err(errors::to_python)
}

pub fn thread_count(py: Python<'_>, keywords: Keywords) -> PyResult<usize> {
    let n_jobs = threads::checked(options::get(keywords, "n_jobs")?)?;
    Ok(threads::count(n_jobs.or_else(|| threads::of_joblib(py))))
}

fn dispatch(py: Python<'_>, keywords: Keywords, work: usize, job: Job) -> PyResult<()> {
    spare::refill();
    let n_jobs = threads::checked(options::get(keywords, "n_jobs")?)?;
    let watch = Watch::new(py, options::get(keywords, "progress")?)?;
    options::check_all_taken(keywords)?;
    let ran = if work < SMALL_WORK {
        catch_unwind(AssertUnwindSafe(|| run_inline(&watch, job)))
    } else {
        let n_jobs = n_jobs.or_else(|| threads::of_joblib(py));
        let pool = pool::take(py, threads::count(n_jobs));
        let ran = py.detach(|| {
            catch_unwind(AssertUnwindSafe(|| match &pool {
                Some(pool) => run_in_pool(&pool.threads, &watch, job),
                None => run_inline(&watch, job),
            }))
        });
        pool::put_back(py, pool);
        ran
    };
    watch.finish(py)?;
    ran.map_err(errors::from_panic)
}

/// The job polls for signals itself, between blocks.
fn run_inline(watch: &Watch, job: Job) {
    let report = |progress| watch.poll(progress);
    job(&Context::sequential().with_cancel(&watch.cancel).with_progress(&report));
}

/// The calling thread polls while the pool works, because Python runs handlers on that thread only.
fn run_in_pool(pool: &rayon::ThreadPool, watch: &Watch, job: Job) {
    let latest = Mutex::new(Progress::default());
    let lock_latest = || latest.lock().unwrap_or_else(PoisonError::into_inner);
    let report = |progress| *lock_latest() = progress;
    let context = Context::new().with_cancel(&watch.cancel);
    let context = if watch.shows_progress() { context.with_progress(&report) } else { context };
    let (running, finished) = channel::<()>();
    pool.in_place_scope(|scope| {
        scope.spawn(|_| {
            let _hangs_up_even_on_panic = running;
            job(&context);
        });
        while finished.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            let progress = *lock_latest();
            watch.poll(progress);
        }
    });
    watch.poll(*lock_latest());
}
