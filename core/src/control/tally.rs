//! What the threads of a job count.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::report::{CopyReport, Fallback};

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    /// Gives the new count.
    pub(crate) fn add(&self, amount: u64) -> u64 {
        self.0.fetch_add(amount, Relaxed).wrapping_add(amount)
    }

    /// Gives the old count.
    pub(crate) fn raise_to(&self, least: u64) -> u64 {
        self.0.fetch_max(least, Relaxed)
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// The counts of the report and of the progress.
#[derive(Default)]
pub(crate) struct Tally {
    pub done: Counter,
    pub files: Counter,
    pub cloned: Counter,
    pub offloaded: Counter,
    pub written: Counter,
    pub holes: Counter,
    pub zeros: Counter,
    pub metadata_skipped: Counter,
    pub workers: Counter,
    pub writes: Counter,
    pub base_reads: Counter,
    fallback: Counter,
}

impl Tally {
    pub(crate) fn fell_back(&self, why: Fallback) {
        self.fallback.raise_to(why as u64);
    }

    pub(super) fn report(&self) -> CopyReport {
        CopyReport {
            bytes_cloned: self.cloned.get(),
            bytes_offloaded: self.offloaded.get(),
            bytes_written: self.written.get(),
            hole_bytes: self.holes.get(),
            zero_bytes_skipped: self.zeros.get(),
            metadata_skipped: self.metadata_skipped.get(),
            workers: self.workers.get().max(1),
            fallback: Fallback::ALL[self.fallback.get() as usize],
            ..CopyReport::default()
        }
    }
}

/// One file's share of the progress. It does not fall when the file is begun again.
pub(crate) struct Meter<'a> {
    tally: &'a Tally,
    done: Counter,
    shown: Counter,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(tally: &'a Tally) -> Self {
        Self { tally, done: Counter::default(), shown: Counter::default() }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.reach(self.done.add(bytes));
    }

    pub(crate) fn reach(&self, done: u64) {
        self.tally.done.add(done.saturating_sub(self.shown.raise_to(done)));
    }

    pub(crate) fn rewind(&self) {
        self.done.0.store(0, Relaxed);
    }
}
