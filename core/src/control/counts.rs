//! What the threads of a job count.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::report::CopyReport;
use crate::values::Fallback;

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    /// Gives the new count.
    pub(crate) fn add(&self, amount: u64) -> u64 {
        self.0.fetch_add(amount, Relaxed).wrapping_add(amount)
    }

    pub(crate) fn set(&self, count: u64) {
        self.0.store(count, Relaxed);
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
pub(crate) struct Counts {
    pub done: Counter,
    pub files: Counter,
    /// Bytes that were moved, also those of a pass that was begun again.
    pub data_done: Counter,
    /// What `data_done` is expected to reach, or 0 if that is not known.
    pub data_expected: Counter,
    pub cloned: Counter,
    pub offloaded: Counter,
    pub written: Counter,
    pub holes: Counter,
    pub zeros: Counter,
    pub metadata_skipped: Counter,
    pub mode_skipped: Counter,
    pub owner_skipped: Counter,
    pub times_skipped: Counter,
    pub xattrs_skipped: Counter,
    pub hardlinks_skipped: Counter,
    pub workers: Counter,
    pub writes: Counter,
    pub base_reads: Counter,
    /// The position in `Fallback::ALL` of the last-listed reason so far.
    fallback: Counter,
}

impl Counts {
    pub(crate) fn fell_back(&self, why: Fallback) {
        self.fallback.raise_to(why as u64);
    }

    /// The expected data, but at most all that is left, which is also the guess once it is passed.
    pub(super) fn data_total(&self, data_done: u64, left: u64) -> u64 {
        let expected = Some(self.data_expected.get()).filter(|it| *it > 0);
        let expected = expected.and_then(|it| it.checked_sub(data_done));
        data_done.saturating_add(expected.map_or(left, |expected| expected.min(left)))
    }

    pub(super) fn report(&self) -> CopyReport {
        CopyReport {
            bytes_cloned: self.cloned.get(),
            bytes_offloaded: self.offloaded.get(),
            bytes_written: self.written.get(),
            hole_bytes: self.holes.get(),
            zero_bytes_skipped: self.zeros.get(),
            metadata_skipped: self.metadata_skipped.get(),
            mode_skipped: self.mode_skipped.get(),
            owner_skipped: self.owner_skipped.get(),
            times_skipped: self.times_skipped.get(),
            xattrs_skipped: self.xattrs_skipped.get(),
            workers: self.workers.get().max(1),
            fallback: Fallback::ALL[self.fallback.get() as usize],
            ..CopyReport::default()
        }
    }
}

/// One file's share of the progress and of the report.
///
/// The progress does not fall when the file is begun again. The counts do, since they describe the
/// result, and so they reach the report only when the counts is dropped.
pub(crate) struct FileCounts<'a> {
    job: &'a Counts,
    /// The bytes dealt with since the file was last begun.
    done: Counter,
    /// The most that `done` has been. The job's progress has this much of the file.
    shown: Counter,
    pub cloned: Counter,
    pub offloaded: Counter,
    pub holes: Counter,
    pub zeros: Counter,
}

impl<'a> FileCounts<'a> {
    pub(crate) fn new(job: &'a Counts) -> Self {
        let [done, shown, cloned, offloaded, holes, zeros] = Default::default();
        Self { job, done, shown, cloned, offloaded, holes, zeros }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.reach(self.done.add(bytes));
    }

    pub(crate) fn reach(&self, done: u64) {
        self.job.done.add(done.saturating_sub(self.shown.raise_to(done)));
    }

    /// The bytes that the job has left or made holes.
    pub(crate) fn unwritten(&self) -> u64 {
        self.holes.get() + self.zeros.get()
    }

    pub(crate) fn rewind(&self) {
        [&self.done, &self.cloned, &self.offloaded, &self.holes, &self.zeros]
            .iter()
            .for_each(|it| it.set(0));
    }
}

impl Drop for FileCounts<'_> {
    fn drop(&mut self) {
        self.job.cloned.add(self.cloned.get());
        self.job.offloaded.add(self.offloaded.get());
        self.job.holes.add(self.holes.get());
        self.job.zeros.add(self.zeros.get());
    }
}
