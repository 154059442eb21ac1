//! One job's dealings with the interpreter while it runs without the GIL: callbacks and signals.

use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use holecopy::{CancelToken, Entry, Error, ErrorAction, MemberBytes, MemberInfo};
use holecopy::{Progress, Range, Report};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt};

use crate::arguments::{GivenFile, Object, descriptor, is_path, named_path, wrong_type};
use crate::exit::ExitGuard;
use crate::interpreter::{Interpreter, is_main_thread};
use crate::ranged::ReadAt;
use crate::results::{Names, bytes, python};
use crate::streams::{End, Input, Output};
use crate::values::{FromOption, Keywords, given};
use crate::{lists, token};

/// The least time between two looks for signals. Taking the GIL from a busy thread costs 5 ms, so
/// a short job never does.
const SIGNAL_CHECK_MS: u64 = 30;

pub struct Call {
    /// Whether names go back as text or as bytes. The call's first path decides.
    names: OnceLock<Names>,
    /// A child of the caller's token, so that stopping this job stops no other.
    pub cancel: CancelToken,
    progress: Option<Py<PyAny>>,
    start: Instant,
    checked_ms: AtomicU64,
    pub interpreter: Interpreter,
    /// In a call that opens an image, each `read_at` of its inputs.
    readers: Option<Mutex<Vec<ReadAt>>>,
    /// Last, since dropping the other fields may run Python code.
    _guard: ExitGuard,
}

impl Call {
    pub fn new(keywords: Option<&Keywords<'_>>) -> PyResult<Self> {
        Self::with(given(keywords, "progress")?, given(keywords, "cancel")?)
    }

    pub fn with(progress: Option<Object<'_>>, cancel: Option<Object<'_>>) -> PyResult<Self> {
        let cancel = match cancel {
            None => CancelToken::new(),
            Some(value) => match value.cast::<token::CancelToken>() {
                Ok(token) => token.get().0.child(),
                Err(_) => return Err(wrong_type("cancel", "a holecopy.CancelToken", &value)),
            },
        };
        let progress = progress.map(|value| FromOption::read("progress", &value));
        Ok(Self {
            names: OnceLock::new(),
            interpreter: Interpreter::new(cancel.clone()),
            cancel,
            progress: progress.transpose()?,
            start: Instant::now(),
            checked_ms: AtomicU64::new(0),
            readers: None,
            _guard: ExitGuard::new(),
        })
    }

    /// Makes this a call whose inputs outlive it.
    pub fn for_image(self) -> Self {
        Self { readers: Some(Mutex::default()), ..self }
    }

    pub fn opens_image(&self) -> bool {
        self.readers.is_some()
    }

    pub fn keep(&self, read_at: &ReadAt) {
        if let Some(readers) = &self.readers {
            readers.lock().unwrap_or_else(PoisonError::into_inner).push(read_at.clone());
        }
    }

    pub fn take_readers(&self) -> Vec<ReadAt> {
        let readers = self.readers.as_ref().and_then(|it| it.lock().ok());
        readers.map(|mut it| std::mem::take(&mut *it)).unwrap_or_default()
    }

    pub fn names(&self) -> Names {
        self.names.get().copied().unwrap_or_default()
    }

    pub fn path(&self, what: &str, value: &Object<'_>) -> PyResult<PathBuf> {
        let (path, names) = named_path(what, value)?;
        self.names.get_or_init(|| names);
        Ok(path)
    }

    pub fn descriptor<'a>(&self, what: &str, file: &'a Object<'_>) -> PyResult<BorrowedFd<'a>> {
        descriptor(what, file)
    }

    pub fn file<'a>(&self, what: &str, file: &'a Object<'_>) -> PyResult<GivenFile<'a>> {
        if is_path(file)? {
            return self.path(what, file).map(GivenFile::Path);
        }
        descriptor(&format!("{what}, if it is not a path,"), file).map(GivenFile::Open)
    }

    /// A file, or `None`.
    pub fn maybe<'a>(&self, what: &str, file: &'a Object<'_>) -> PyResult<Option<GivenFile<'a>>> {
        (!file.is_none()).then(|| self.file(what, file)).transpose()
    }

    pub fn ranges(&self, _what: &str, list: &Object<'_>) -> PyResult<Vec<Range>> {
        lists::ranges(list, &self.cancel)
    }

    pub fn source<'a>(&self, what: &str, value: &'a Object<'_>) -> PyResult<End<'a, Input>> {
        self.end(what, value, Input::new)
    }

    pub fn destination<'a>(&self, what: &str, value: &'a Object<'_>) -> PyResult<End<'a, Output>> {
        self.end(what, value, Output::new)
    }

    fn end<'a, Stream>(
        &self,
        what: &str,
        value: &'a Object<'_>,
        stream: fn(&str, &Object<'_>, &Interpreter) -> PyResult<Stream>,
    ) -> PyResult<End<'a, Stream>> {
        if is_path(value)? || value.is_exact_instance_of::<PyInt>() {
            return self.file(what, value).map(End::File);
        }
        let what = format!("{what}, if it is no path or descriptor,");
        stream(&what, value, &self.interpreter).map(End::Stream)
    }

    /// Runs a job that gives a report.
    pub fn run<'py, R: Report>(
        &self,
        py: Python<'py>,
        job: impl FnOnce() -> holecopy::Result<R> + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.names().outcome(py, self.detach(py, job)?)
    }

    /// Runs a job without the GIL. An exception that stopped it counts before its own result.
    pub fn detach<T: Send>(&self, py: Python<'_>, job: impl FnOnce() -> T + Send) -> PyResult<T> {
        let result = py.detach(job);
        self.interpreter.raised(py).map_or(Ok(result), Err)
    }

    pub fn progress(&self, progress: &Progress) {
        if let Some(callback) = &self.progress {
            self.interpreter.enter(|py| {
                let Progress { phase, done, total, files, data_done, data_total, .. } = *progress;
                let fields = (phase.name(), done, total, files, data_done, data_total);
                callback.call1(py, (python!(py, "_values", "Progress")?.call1(fields)?,)).map(drop)
            });
        } else if self.is_time_for_signals() {
            self.interpreter.enter(|_| Ok(()));
        }
    }

    pub fn filter(&self, callback: &Py<PyAny>, entry: &Entry<'_>) -> bool {
        self.interpreter
            .enter(|py| {
                let fields = (self.names().name(py, entry.path)?, entry.kind.name());
                let entry = python!(py, "_values", "Entry")?.call1(fields)?;
                let answer = callback.bind(py).call1((entry,))?;
                // A coroutine or a future is true, whatever it would come to.
                if !answer.is_instance_of::<PyBool>() && answer.hasattr(intern!(py, "__await__"))? {
                    return Err(wrong_type(
                        "the answer of filter",
                        "true or false at once",
                        &answer,
                    ));
                }
                answer.is_truthy()
            })
            .unwrap_or(false)
    }

    pub fn on_error(&self, callback: &Py<PyAny>, error: &Error) -> ErrorAction {
        self.interpreter
            .enter(|py| {
                let answer = callback.bind(py).call1((self.names().exception(py, error)?,))?;
                ErrorAction::read("the answer of on_error", &answer)
            })
            .unwrap_or(ErrorAction::Stop)
    }

    pub fn on_member(&self, callback: &Py<PyAny>, member: &MemberInfo) {
        self.interpreter.enter(|py| {
            let fields = (self.names().name(py, &member.name)?, member.kind.name(), member.length);
            callback.call1(py, (python!(py, "_values", "MemberInfo")?.call1(fields)?,)).map(drop)
        });
    }

    pub fn on_bytes(&self, callback: &Py<PyAny>, member: &MemberBytes<'_>) {
        self.interpreter.enter(|py| {
            let fields = (self.names().name(py, member.name)?, bytes(py, member.bytes)?);
            callback.call1(py, fields).map(drop)
        });
    }

    pub fn is_time_for_signals(&self) -> bool {
        let now = self.start.elapsed().as_millis() as u64;
        if now < self.checked_ms.load(Relaxed) + SIGNAL_CHECK_MS {
            return false;
        }
        self.checked_ms.store(now, Relaxed);
        is_main_thread()
    }
}
