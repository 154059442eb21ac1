//! Progress, cancellation and the rate limit of a running job.

mod counts;

use std::os::fd::BorrowedFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::options::Common;
use crate::report::CopyReport;
use crate::values::{Cache, CancelToken, Phase, Progress};
pub(crate) use counts::{Counter, Counts, FileCounts};

/// The time between two calls of `progress`.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// The longest that a waiting thread goes without a checkpoint.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Locks a mutex whose data no panic leaves half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As `lock`, for a mutex that may be held for long.
pub(crate) fn lock_with_checkpoints<'a, T>(
    mutex: &'a Mutex<T>,
    control: &Control<'_>,
) -> Result<MutexGuard<'a, T>> {
    loop {
        match mutex.try_lock() {
            Ok(guard) => return Ok(guard),
            Err(TryLockError::Poisoned(guard)) => return Ok(guard.into_inner()),
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_micros(200)),
        }
        control.checkpoint()?;
    }
}

/// What all threads of a job share with its caller.
pub(crate) struct Control<'a> {
    pub counts: Counts,
    pub cache: Cache,
    /// The directories that confine the job's paths. Only `file::Root` looks at them.
    pub source_root: Option<BorrowedFd<'a>>,
    pub destination_root: Option<BorrowedFd<'a>>,
    started: Instant,
    cancel: Option<&'a CancelToken>,
    /// That of the open image that is read.
    pub closing: Option<&'a CancelToken>,
    /// One thread has failed. Once set, it stays set.
    stopped: AtomicBool,
    watcher: Option<Watcher<'a>>,
    /// One of the caller's callbacks is running, or has panicked.
    in_callback: AtomicBool,
    rate_limit: Option<u64>,
    /// The time since `started` at which the bytes so far are paid for.
    paid_until: Mutex<Duration>,
}

/// The `progress` callback, with the only thread that may call it.
struct Watcher<'a> {
    callback: &'a (dyn Fn(&Progress) + Send + Sync),
    caller: ThreadId,
    shown: Mutex<Shown>,
}

/// What `progress` was last told, and when.
struct Shown {
    phase: Option<Phase>,
    total: Option<u64>,
    at: Instant,
}

impl<'a> Control<'a> {
    pub(crate) fn new(options: &Common<'a>) -> Self {
        let started = Instant::now();
        let watcher = options.progress.map(|callback| Watcher {
            callback,
            caller: thread::current().id(),
            shown: Mutex::new(Shown { phase: None, total: None, at: started }),
        });
        Self {
            counts: Counts::default(),
            cache: options.cache,
            source_root: options.source_root,
            destination_root: options.destination_root,
            started,
            cancel: options.cancel,
            closing: None,
            stopped: AtomicBool::new(false),
            watcher,
            in_callback: AtomicBool::new(false),
            rate_limit: options.rate_limit,
            paid_until: Mutex::default(),
        }
    }

    pub(crate) fn rate_limit(&self) -> Option<u64> {
        self.rate_limit
    }

    /// Makes every later checkpoint fail, as a cancel does.
    pub(crate) fn stop(&self) {
        self.stopped.store(true, Ordering::Release);
    }

    pub(crate) fn is_stopped(&self) -> bool {
        let mut tokens = self.cancel.iter().chain(&self.closing);
        self.stopped.load(Ordering::Acquire) || tokens.any(|token| token.is_cancelled())
    }

    /// To be called between system calls, on any thread. On the caller's it shows the progress.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        if !self.is_stopped() {
            self.show(|shown| shown.at.elapsed() >= PROGRESS_INTERVAL);
        }
        if self.is_stopped() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Has `work` go through a long list, and keeps to the checkpoints meanwhile. After a cancel
    /// the list ends early, and what `work` has made of it is dropped.
    pub(crate) fn watch<Item, T>(
        &self,
        items: impl IntoIterator<Item = Item>,
        work: impl FnOnce(&mut dyn Iterator<Item = Item>) -> T,
    ) -> Result<T> {
        let goes_on = |number: &usize| !number.is_multiple_of(4096) || self.checkpoint().is_ok();
        let numbered = items.into_iter().zip((1..).take_while(goes_on));
        let made = work(&mut numbered.map(|(item, _)| item).fuse());
        self.checkpoint().map(|()| made)
    }

    pub(crate) fn set_total(&self, total: u64) {
        if let Some(watcher) = &self.watcher {
            lock(&watcher.shown).total = Some(total);
        }
    }

    /// Says how much data the job expects to move. The first to say so knows best.
    pub(crate) fn expect_data(&self, bytes: u64) {
        if self.counts.data_expected.get() == 0 {
            self.counts.data_expected.set(bytes);
        }
    }

    pub(crate) fn enter(&self, phase: Phase) -> Result<()> {
        if !self.is_stopped() {
            self.show(|shown| shown.phase.replace(phase) != Some(phase));
        }
        self.checkpoint()
    }

    /// Tells the caller that the job has succeeded.
    pub(crate) fn finish(&self) {
        self.show(|shown| {
            (shown.phase, shown.total) = (Some(Phase::Done), Some(self.counts.done.get()));
            true
        });
    }

    fn show(&self, is_due: impl FnOnce(&mut Shown) -> bool) {
        let Some(watcher) = self.watcher.as_ref().filter(|it| it.caller == thread::current().id())
        else {
            return;
        };
        let mut shown = lock(&watcher.shown);
        if let (true, Some(phase)) = (is_due(&mut shown), shown.phase) {
            let (done, files) = (self.counts.done.get(), self.counts.files.get());
            let total = shown.total.map(|total| total.max(done));
            drop(shown);
            let data_done = self.counts.data_done.get();
            let data_total = total.map(|total| self.counts.data_total(data_done, total - done));
            let progress = Progress { phase, done, total, files, data_done, data_total };
            self.call_back(|| (watcher.callback)(&progress));
            // Timed from here, a slow callback cannot take all of the job's time.
            lock(&watcher.shown).at = Instant::now();
        }
    }

    /// Runs one of the caller's callbacks.
    pub(crate) fn call_back<T>(&self, callback: impl FnOnce() -> T) -> T {
        self.in_callback.store(true, Ordering::Relaxed);
        let answer = callback();
        self.in_callback.store(false, Ordering::Relaxed);
        answer
    }

    /// After a panic, whether it is the caller's own.
    pub(crate) fn callback_panicked(&self) -> bool {
        self.in_callback.load(Ordering::Relaxed)
    }

    /// Waits until the rate limit lets these bytes move. The bytes of one `PROGRESS_INTERVAL` may move at once.
    pub(crate) fn pace(&self, bytes: u64) -> Result<()> {
        let Some(rate) = self.rate_limit else { return self.checkpoint() };
        let due = {
            let mut paid_until = lock(&self.paid_until);
            let price = Duration::from_secs_f64(bytes as f64 / rate as f64);
            *paid_until = self.started.elapsed().max(*paid_until).saturating_add(price);
            paid_until.saturating_sub(PROGRESS_INTERVAL)
        };
        loop {
            self.checkpoint()?;
            match due.checked_sub(self.started.elapsed()) {
                Some(left) => thread::sleep(left.min(POLL_INTERVAL)),
                None => return Ok(()),
            }
        }
    }

    /// The most bytes to move in one step, so that a rate limit holds over short times too.
    pub(crate) fn largest_step(&self) -> u64 {
        self.rate_limit.map_or(u64::MAX, |rate| 1 << (rate / 20).max(4096).ilog2())
    }

    pub(crate) fn report(&self) -> CopyReport {
        CopyReport { elapsed: self.started.elapsed(), ..self.counts.report() }
    }
}
