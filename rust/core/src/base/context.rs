//! Cancellation, progress, and whether to use threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// How far a call has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The step under way, such as `"counting cells"`. Empty before the first step.
    pub stage: &'static str,
    /// Units of the step that are finished.
    pub done: usize,
    /// Units in the step. An iterative step may converge before it reaches this.
    pub total: usize,
}

/// How a call runs. By default it uses the current rayon pool and cannot be cancelled.
///
/// ```
/// use std::sync::atomic::AtomicBool;
///
/// let stop = AtomicBool::new(false);
/// let show = |progress: datapith::Progress| println!("{progress:?}");
/// let context = datapith::Context::new().with_cancel(&stop).with_progress(&show);
/// ```
#[derive(Clone, Default)]
pub struct Context<'a> {
    pub(super) sequential: bool,
    cancel: Option<&'a AtomicBool>,
    observer: Option<Observer<'a>>,
}

#[derive(Clone)]
struct Observer<'a> {
    report: &'a (dyn Fn(Progress) + Sync),
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    progress: Progress,
    in_stage: bool,
}

impl Observer<'_> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Context<'a> {
    /// Runs in the current rayon pool.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs on the calling thread and never touches rayon.
    pub fn sequential() -> Self {
        Self { sequential: true, ..Self::default() }
    }

    /// Makes the call end with [`Error::Cancelled`] soon after `flag` is set.
    pub fn with_cancel(self, flag: &'a AtomicBool) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// Calls `report` between blocks of work. It is called often and from any worker, so keep it quick.
    pub fn with_progress(self, report: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { observer: Some(Observer { report, state: Arc::default() }), ..self }
    }

    /// Reports progress and fails if cancelled. No stretch of work may go 50 ms without it.
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(observer) = &self.observer {
            let progress = observer.state().progress;
            (observer.report)(progress);
        }
        if self.cancel.is_some_and(|flag| flag.load(Relaxed)) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Starts a step of `total` units. A step inside another is silent, so kernels can always open one.
    pub(crate) fn stage(&self, name: &'static str, total: usize) -> Stage<'_> {
        let observer = self.observer.as_ref().filter(|observer| {
            let mut state = observer.state();
            let outermost = !state.in_stage;
            if outermost {
                *state =
                    State { progress: Progress { stage: name, done: 0, total }, in_stage: true };
            }
            outermost
        });
        Stage { context: self, observer }
    }
}

/// A step under way, which ends when this is dropped.
pub(crate) struct Stage<'a> {
    context: &'a Context<'a>,
    observer: Option<&'a Observer<'a>>,
}

impl Stage<'_> {
    /// Counts finished units, and fails if cancelled.
    pub fn advance(&self, units: usize) -> Result<()> {
        if let Some(observer) = self.observer {
            let progress = &mut observer.state().progress;
            progress.done = progress.done.saturating_add(units).min(progress.total);
        }
        self.context.check()
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        if let Some(observer) = self.observer {
            observer.state().in_stage = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_outermost_stage_is_reported() {
        let seen = Mutex::new(Vec::new());
        let report =
            |progress: Progress| seen.lock().unwrap().push((progress.stage, progress.done));
        let context = Context::new().with_progress(&report);
        let outer = context.stage("outer", 2);
        context.stage("inner", 9).advance(5).unwrap();
        outer.advance(1).unwrap();
        drop(outer);
        context.stage("next", 3).advance(3).unwrap();
        assert_eq!(*seen.lock().unwrap(), [("outer", 0), ("outer", 1), ("next", 3)]);
    }
}
