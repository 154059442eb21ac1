//! Moves bytes: by a clone, by a copy on the server, or by reading and writing on a few threads.

mod clone;
mod clone_ranges;
mod io_sizer;
mod offload;
mod plain_reads;
mod punch;
mod reader;
mod sink;
mod sleeping_lock;
mod transfer;
mod workers;
mod writeback;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

pub(crate) use clone::{can_clone, clone_file};
pub(crate) use clone_ranges::RangeCloner;
pub(crate) use offload::Offload;
pub(crate) use plain_reads::stream;
pub(crate) use punch::punch;
pub(crate) use reader::Input;
pub(crate) use sink::Sink;
pub(crate) use transfer::{PieceQueue, transfer};
pub(crate) use workers::{Load, Threads, WorkerBudget};

use crate::control::{Control, Counter};
use crate::error::{Error, Result};
use crate::file::cancellably;
use crate::options::{Cache, Common, Reflink};
use crate::report::{AnyReport, CopyReport, Fallback};

/// The most that one worker moves at a time: one huge page.
const WINDOW: u64 = 2 << 20;

/// One call into the library, with its one budget of workers and buffers.
pub(crate) struct Job<'a> {
    pub control: Control<'a>,
    pub workers: WorkerBudget,
    pub reflink: Reflink,
    pub cache: Cache,
    /// The pairs of mounts between which nothing can be cloned, and why.
    refusals: Mutex<Vec<(clone::Route, Fallback)>>,
    /// Bytes of small files that were left for the kernel to write back.
    dirty: Counter,
}

impl<'a> Job<'a> {
    /// Runs `work`, and makes the report, which an error carries too. Only a panic of the
    /// caller's own callback goes any further.
    pub(crate) fn run<R: Into<AnyReport>>(
        options: Common<'a>,
        work: impl FnOnce(&Self) -> Result<()>,
        report: impl FnOnce(&Self, CopyReport) -> R,
    ) -> Result<R> {
        let job = Self {
            control: Control::new(&options),
            workers: WorkerBudget::new(options.workers),
            reflink: options.reflink,
            cache: options.cache,
            refusals: Mutex::default(),
            dirty: Counter::default(),
        };
        let result =
            match catch_unwind(AssertUnwindSafe(|| cancellably(&job.control, || work(&job)))) {
                Err(panic) if job.control.callback_panicked() => resume_unwind(panic),
                Ok(result) if !job.workers.has_panicked() => result.map(|()| job.control.finish()),
                _ => Err(Error::internal("the job has panicked")),
            };
        let report = report(&job, job.control.report());
        match result {
            Ok(()) => Ok(report),
            Err(error) => Err(error.with_report(report.into())),
        }
    }
}
