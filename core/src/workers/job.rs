//! One call into the library.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::budget::WorkerBudget;
use super::buffers::BufferPool;
use super::requests::Requests;
use crate::control::{Control, Counter};
use crate::error::{Error, Result};
use crate::options::{Common, check};
use crate::report::{CopyReport, Counted};
use crate::sys;
use crate::values::{Fallback, Reflink};

/// The devices and the mounts of two files. Before Linux 5.18, no clone crosses mounts.
pub(crate) type MountPair = [(u64, Option<u64>); 2];

/// What all parts of a call share, with its one budget of workers and buffers.
pub(crate) struct Job<'a> {
    pub control: Control<'a>,
    pub workers: WorkerBudget,
    /// For windows. A worker that lacks one may wait, since each of these comes back.
    pub buffers: BufferPool,
    /// For the frames of archives. One of these may be held until the job ends.
    pub frame_buffers: BufferPool,
    pub requests: Arc<Requests>,
    pub reflink: Reflink,
    /// The pairs of mounts between which nothing can be cloned, and why.
    pub(crate) refusals: Mutex<Vec<(MountPair, Fallback)>>,
    /// A whole file has been cloned.
    pub(crate) has_cloned: AtomicBool,
    /// Bytes of small files that were left for the kernel to write back.
    pub(crate) dirty: Counter,
    /// The name of a device, from its first write on.
    pub(crate) partly_written: OnceLock<String>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(options: &Common<'a>) -> Result<Self> {
        check::limits(options)?;
        Ok(Self {
            control: Control::new(options),
            workers: WorkerBudget::new(options.workers),
            buffers: BufferPool::default(),
            frame_buffers: BufferPool::default(),
            requests: Requests::new(options.requests).into(),
            reflink: options.reflink,
            refusals: Mutex::default(),
            has_cloned: false.into(),
            dirty: Counter::default(),
            partly_written: OnceLock::new(),
        })
    }

    /// Runs `work`, which fills in the report's own fields. An error carries the report too.
    pub(crate) fn run<R: Counted<CopyReport>>(
        options: Common<'a>,
        work: &mut dyn FnMut(&Self, &mut R) -> Result<()>,
    ) -> Result<R> {
        let (job, mut report) =
            (Self::new(&options).map_err(|it| it.with_report(R::default()))?, R::default());
        let result = job.guard(|| work(&job, &mut report));
        job.requests.close();
        report.count(&job.control.report());
        match result {
            Ok(()) => Ok(report),
            Err(error) => {
                let note = job
                    .partly_written
                    .get()
                    .map(|name| format!(" (the device {name} is partly written)"));
                Err(error.noting(&note.unwrap_or_default()).with_report(report))
            }
        }
    }

    /// Turns a panic into an error. Only one of the caller's own callback goes any further.
    pub(crate) fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match catch_unwind(AssertUnwindSafe(|| cancellably(&self.control, work))) {
            Err(panic) if self.control.callback_panicked() => {
                self.requests.close();
                resume_unwind(panic)
            }
            Ok(result) if !self.workers.has_panicked() => result.inspect(|_| self.control.finish()),
            _ => Err(Error::internal("the job has panicked")),
        }
    }

    /// Whether files are being cloned, so that reading them ahead would be wasted.
    pub(crate) fn is_cloning(&self) -> bool {
        self.has_cloned.load(Ordering::Relaxed)
    }
}

/// Runs a job's work on this thread, so that a cancel also ends a call that is interrupted for ever.
pub(crate) fn cancellably<T>(control: &Control<'_>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    match sys::retrying_while(&|| control.checkpoint().is_ok(), work) {
        Err(error) if error.errno() == libc::EINTR => control.checkpoint().and(Err(error)),
        result => result,
    }
}
