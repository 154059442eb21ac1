//! How many threads a job may have.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::Threads;
use crate::control::Control;
use crate::sys;

/// With two buffers each, this many stay under 128 MiB. Twice the default of 8 makes a merge less
/// than a tenth faster.
const MOST_WORKERS: usize = 24;

/// What holds the workers up, and so how many are of use.
#[derive(Clone, Copy)]
pub(crate) enum Load {
    /// A device or a server. They can be more than the processors.
    Waiting,
    /// A block device that is read. Most of that is zeros, so few reads overlap a write (`from-device`).
    Device,
    /// The processors, as when each fills the page cache of a file of its own.
    Computing,
    /// The lock of the one file whose page cache they all fill. A few are enough.
    OneFile,
}

pub(crate) struct WorkerBudget {
    /// The caller's `workers`.
    asked: Option<usize>,
    /// The limit that memory, descriptors and the system set. It only falls.
    most: AtomicUsize,
    processors: OnceLock<usize>,
    /// The threads at work. The calling thread counts, until it leaves.
    working: AtomicUsize,
    panicked: AtomicBool,
}

impl WorkerBudget {
    pub(crate) fn new(asked: Option<usize>) -> Self {
        Self {
            asked,
            most: MOST_WORKERS.into(),
            processors: OnceLock::new(),
            working: 1.into(),
            panicked: false.into(),
        }
    }

    /// How many should work at once.
    pub(crate) fn size(&self, load: Load) -> usize {
        let chosen = || match load {
            Load::Waiting => self.processors().clamp(8, 16),
            Load::Device => 16,
            Load::Computing => self.processors().min(16),
            Load::OneFile => self.processors().min(4),
        };
        self.asked.unwrap_or_else(chosen).min(self.most.load(Acquire))
    }

    fn processors(&self) -> usize {
        *self.processors.get_or_init(sys::processors)
    }

    /// Whether more threads are at work than there are processors.
    pub(crate) fn is_crowded(&self) -> bool {
        self.working.load(Acquire) > self.processors()
    }

    pub(crate) fn limit_to(&self, most: usize) {
        self.most.fetch_min(most.max(1), AcqRel);
    }

    pub(crate) fn has_room(&self, load: Load) -> bool {
        self.working.load(Acquire) < self.size(load)
    }

    /// The calling thread does no more work.
    pub(crate) fn leave(&self) {
        self.working.fetch_sub(1, AcqRel);
    }

    /// Starts `work` on a new thread, if the budget has room and the system has a thread to give.
    pub(crate) fn try_spawn<'scope>(
        &'scope self,
        threads: &Threads<'scope, '_>,
        control: &'scope Control<'_>,
        load: Load,
        work: impl FnOnce() + Send + 'scope,
    ) -> bool {
        let size = self.size(load);
        let add_one = |working| (working < size).then_some(working + 1);
        let Ok(others) = self.working.fetch_update(AcqRel, Acquire, add_one) else {
            return false;
        };
        let started = threads.start(move || {
            let work = || sys::retrying_while(&|| !control.is_stopped(), work);
            if catch_unwind(AssertUnwindSafe(work)).is_err() {
                self.panicked.store(true, Release);
                control.stop();
            }
            self.leave();
        });
        if started {
            control.counts.workers.raise_to(others as u64 + 1);
        } else {
            self.leave();
            self.limit_to(others);
        }
        started
    }

    pub(crate) fn has_panicked(&self) -> bool {
        self.panicked.load(Acquire)
    }
}
