//! Python's view of a running job: its signal handlers and its progress callback.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use datapith::Progress;
use pyo3::prelude::*;

use super::exit;
use crate::options::{Setting, wrong_type};

pub const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// The option `progress`, when it asks for something.
pub enum Display {
    Bar,
    Callback(Py<PyAny>),
}

/// `progress=False` reads as no display.
pub struct Wanted(pub Option<Display>);

impl Setting for Wanted {
    fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
        if value.is_callable() {
            return Ok(Self(Some(Display::Callback(value.clone().unbind()))));
        }
        let expected = "True, False or a function of (stage, done, total)";
        let bar: bool = value.extract().map_err(|_| wrong_type(value, name, expected))?;
        Ok(Self(bar.then_some(Display::Bar)))
    }
}

pub struct Watch {
    pub cancel: AtomicBool,
    callback: Option<Py<PyAny>>,
    owns_bar: bool,
    state: Mutex<State>,
}

struct State {
    polled: Instant,
    shown: Progress,
    raised: Option<PyErr>,
}

impl Watch {
    pub fn new(py: Python<'_>, wanted: Option<Wanted>) -> PyResult<Self> {
        let display = wanted.and_then(|wanted| wanted.0);
        let owns_bar = matches!(display, Some(Display::Bar));
        let callback = match display {
            Some(Display::Bar) => {
                Some(py.import("datapith._presentation.progress")?.call_method0("Bar")?.unbind())
            }
            Some(Display::Callback(callback)) => Some(callback),
            None => None,
        };
        if callback.is_some() {
            exit::watch_for_exit(py)?;
        }
        let state = State { polled: Instant::now(), shown: Progress::default(), raised: None };
        Ok(Self { cancel: AtomicBool::new(false), callback, owns_bar, state: Mutex::new(state) })
    }

    pub fn shows_progress(&self) -> bool {
        self.callback.is_some()
    }

    /// Now and then, runs the signal handlers and the callback. An exception from either cancels the job.
    pub fn poll(&self, progress: Progress) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let callback = self.callback.as_ref().filter(|_| progress != state.shown);
        let at_an_end = || progress.stage != state.shown.stage || progress.done == progress.total;
        let due = (callback.is_some() && at_an_end()) || state.polled.elapsed() >= POLL_INTERVAL;
        if !due || state.raised.is_some() {
            return;
        }
        let outcome = exit::attach_unless_exiting(|py| {
            py.check_signals()?;
            let arguments = (progress.stage, progress.done, progress.total);
            callback.map_or(Ok(()), |callback| callback.call1(py, arguments).map(drop))
        });
        *state = State {
            polled: Instant::now(),
            shown: progress,
            raised: outcome.and_then(Result::err),
        };
        self.cancel.store(state.raised.is_some(), Relaxed);
    }

    /// Closes the bar, and raises what a handler or the callback raised.
    pub fn finish(self, py: Python<'_>) -> PyResult<()> {
        if let Some(bar) = self.callback.filter(|_| self.owns_bar) {
            bar.call_method0(py, "close")?;
        }
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).raised.map_or(Ok(()), Err)
    }
}
