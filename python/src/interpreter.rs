//! Calling Python from a job that runs without the GIL.

use std::sync::{Arc, OnceLock};

use holecopy::CancelToken;
use pyo3::prelude::*;

pub fn is_exiting() -> bool {
    // SAFETY: this may be called at any time.
    unsafe { pyo3::ffi::Py_IsInitialized() == 0 }
}

/// Python runs signal handlers on the main thread only, which after a fork is the one that forked.
pub fn is_main_thread() -> bool {
    // SAFETY: gettid takes no arguments and cannot fail.
    let thread = unsafe { libc::syscall(libc::SYS_gettid) };
    u32::try_from(thread) == Ok(std::process::id())
}

/// A job's way into Python, for its callbacks and streams.
#[derive(Clone)]
pub struct Interpreter {
    /// That of the job.
    pub cancel: CancelToken,
    /// What a callback or a signal handler raised. After it, Python is not called again.
    raised: Arc<OnceLock<PyErr>>,
    /// The job began during the interpreter's exit, as from a destructor. Only the thread that
    /// carries out the exit can run then, so the interpreter lasts until the job returns.
    began_in_exit: bool,
}

impl Interpreter {
    pub fn new(cancel: CancelToken) -> Self {
        Self { cancel, raised: Arc::default(), began_in_exit: is_exiting() }
    }

    /// Takes the GIL, runs any signal handlers and then `work`, and stops the job if one raises.
    ///
    /// It also stops a daemon thread's job once the interpreter is exiting. That job never returns.
    pub fn enter<T>(&self, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        if self.raised.get().is_some() {
            return None;
        }
        let attached = |py: Python<'_>| match py.check_signals().and_then(|()| work(py)) {
            Ok(answer) => Some(answer),
            Err(exception) => {
                let _ = self.raised.set(exception);
                None
            }
        };
        let answer = if self.began_in_exit {
            // SAFETY: callbacks run on the job's own thread, which can still use the interpreter.
            unsafe { Python::attach_unchecked(attached) }
        } else {
            Python::try_attach(attached).flatten()
        };
        if answer.is_none() {
            self.cancel.cancel();
        }
        answer
    }

    /// The exception that has stopped the job.
    pub fn raised(&self, py: Python<'_>) -> Option<PyErr> {
        self.raised.get().map(|exception| exception.clone_ref(py))
    }
}
