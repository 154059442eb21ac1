//! A job's threads and buffers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::WINDOW;
use crate::control::{Control, lock};
use crate::range::PAGE;
use crate::sys::{self, Buffer};

/// With two buffers each, this many stay under 128 MiB.
const MOST_WORKERS: usize = 24;

/// What holds the workers up, and so how many are of use.
#[derive(Clone, Copy)]
pub(crate) enum Load {
    /// A device or a server. They can be more than the processors.
    Waiting,
    /// The processors: each fills the page cache of a file of its own.
    ManyFiles,
    /// The lock of the one file whose page cache they all fill. A few are enough.
    OneFile,
}

pub(crate) struct WorkerBudget {
    asked: Option<usize>,
    most: AtomicUsize,
    processors: OnceLock<usize>,
    /// The calling thread counts, until it leaves.
    working: AtomicUsize,
    panicked: AtomicBool,
    spare: Mutex<Vec<Buffer>>,
    buffers: AtomicUsize,
}

impl WorkerBudget {
    pub(super) fn new(asked: Option<usize>) -> Self {
        Self {
            asked,
            most: MOST_WORKERS.into(),
            processors: OnceLock::new(),
            working: 1.into(),
            panicked: false.into(),
            spare: Mutex::default(),
            buffers: 0.into(),
        }
    }

    /// How many should work at once.
    pub(crate) fn size(&self, load: Load) -> usize {
        let chosen = || match load {
            Load::Waiting => self.processors().clamp(8, 16),
            Load::ManyFiles => self.processors().min(16),
            Load::OneFile => self.processors().min(4),
        };
        self.asked.unwrap_or_else(chosen).min(self.most.load(Acquire))
    }

    fn processors(&self) -> usize {
        *self.processors.get_or_init(sys::processors)
    }

    /// Whether several threads share the time of one processor.
    pub(super) fn is_crowded(&self) -> bool {
        self.working.load(Acquire) > 1 && self.processors() == 1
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

    /// Starts `work` on a new thread, if there is a vacancy and the system has a thread to give.
    pub(crate) fn try_spawn<'scope>(
        &'scope self,
        threads: &Threads<'scope, '_>,
        control: &'scope Control<'_>,
        load: Load,
        work: impl FnOnce() + Send + 'scope,
    ) -> bool {
        let size = self.size(load);
        let take_seat = |working| (working < size).then_some(working + 1);
        let Ok(others) = self.working.fetch_update(AcqRel, Acquire, take_seat) else {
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

    pub(super) fn has_panicked(&self) -> bool {
        self.panicked.load(Acquire)
    }

    /// A buffer for one window, with room to round a read out to pages at both ends.
    pub(super) fn lend(&self) -> sys::Result<Lease<'_>> {
        let spare = lock(&self.spare).pop();
        let new = || {
            Buffer::new((WINDOW + 2 * PAGE) as usize)
                .inspect(|_| _ = self.buffers.fetch_add(1, AcqRel))
        };
        Ok(Lease { workers: self, buffer: Some(spare.map_or_else(new, Ok)?) })
    }

    /// Whether any buffer exists, so that one will come back.
    pub(super) fn has_buffers(&self) -> bool {
        self.buffers.load(Acquire) > 0
    }
}

/// Threads that may borrow from their caller, and that have all ended before it goes on.
#[derive(Clone)]
pub(crate) struct Threads<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    started: Arc<Mutex<Vec<ScopedJoinHandle<'scope, ()>>>>,
}

impl<'env> Threads<'_, 'env> {
    /// Runs `lead`. If it panics, as a caller's callback may, the threads are told to stop.
    pub(crate) fn run(
        control: &Control<'_>,
        lead: impl for<'scope> FnOnce(&Threads<'scope, 'env>),
    ) {
        thread::scope(|scope| {
            let threads = Threads { scope, started: Arc::default() };
            let outcome = catch_unwind(AssertUnwindSafe(|| lead(&threads)));
            if outcome.is_err() {
                control.stop();
            }
            // The scope alone would not wait for them to leave this library's code.
            std::iter::from_fn(|| lock(&threads.started).pop()).for_each(|it| _ = it.join());
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        });
    }
}

impl<'scope> Threads<'scope, '_> {
    fn start(&self, work: impl FnOnce() + Send + 'scope) -> bool {
        let ended: Vec<_> = lock(&self.started).extract_if(.., |it| it.is_finished()).collect();
        ended.into_iter().for_each(|it| _ = it.join());
        sys::spawn(self.scope, work).map(|it| lock(&self.started).push(it)).is_some()
    }
}

pub(super) struct Lease<'a> {
    workers: &'a WorkerBudget,
    buffer: Option<Buffer>,
}

impl Lease<'_> {
    pub(super) fn bytes(&mut self) -> &mut [u8] {
        self.buffer.as_deref_mut().unwrap_or_default()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        lock(&self.workers.spare).extend(self.buffer.take());
    }
}
