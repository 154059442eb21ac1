//! Copies within a network mount, which its server can do without sending the data.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::control::{FileCounts, lock};
use crate::error::{Op, Result};
use crate::extent::SMALL_HOLE;
use crate::file::{File, target_time};
use crate::sys::{self, Errno, SeekFrom};
use crate::values::{Extent, Fallback, Range, Reflink};
use crate::workers::Job;

const SMALLEST_CALL: u64 = 64 << 10;
const FIRST_CALL: u64 = 1 << 20;
const LARGEST_CALL: u64 = 1 << 30;

pub(super) struct ServerCopy<'a> {
    job: &'a Job<'a>,
    source: &'a File<'a>,
    destination: &'a File<'a>,
    counts: &'a FileCounts<'a>,
    /// A call has failed or made no progress. The error of that call only means "do without".
    has_failed: AtomicBool,
    learned: Mutex<Learned>,
}

/// What the calls so far have shown of the server.
struct Learned {
    /// The most bytes for the next long call.
    size: u64,
    /// The shortest time that a call with little data has taken.
    quickest: Option<Duration>,
    /// Whether it keeps a hole that it is asked to copy. `None` until one has been tried.
    keeps_holes: Option<bool>,
}

impl<'a> ServerCopy<'a> {
    /// `None` unless one server may hold both files.
    pub(super) fn between(
        job: &'a Job<'a>,
        source: &'a File<'a>,
        destination: &'a File<'a>,
        counts: &'a FileCounts<'a>,
    ) -> Option<Self> {
        let (from, to) = (&source.capabilities, &destination.capabilities);
        let one_mount = source.status.identity.device == destination.status.identity.device;
        let one_server =
            from.name == to.name && (one_mount && from.is_remote || from.copies_across_mounts);
        // Holes are free of the rate limit, so under one they stay out of the calls.
        let keeps_holes = job.control.rate_limit().map(|_| false);
        let learned = Learned { size: FIRST_CALL, quickest: None, keeps_holes }.into();
        let server = Self { job, source, destination, counts, has_failed: false.into(), learned };
        (one_server && job.reflink != Reflink::Never).then_some(server)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    /// How long a span of runs and small holes may be, once the server is known to keep holes.
    pub(super) fn reach(&self) -> Option<u64> {
        let learned = lock(&self.learned);
        (learned.keeps_holes == Some(true)).then_some(learned.size)
    }

    /// With the first small hole between two runs, finds out whether the server keeps holes. The
    /// destination must have a hole there, and has one afterwards.
    pub(super) fn try_hole(&self, hole: Extent) -> Result<()> {
        let is_small = hole.offset > 0 && (1..=SMALL_HOLE).contains(&hole.length);
        if is_small && lock(&self.learned).keeps_holes.is_none() {
            let started = Instant::now();
            self.call(Extent::new(hole.offset, hole.length + 1).into())?;
            lock(&self.learned).adapt(0, started.elapsed());
            let data = self.destination.seek(SeekFrom::Data(hole.offset));
            let keeps_holes = data.is_ok_and(|data| data > hole.offset);
            if !keeps_holes {
                let _ = sys::punch(self.destination.fd(), hole.offset, hole.length);
            }
            lock(&self.learned).keeps_holes = Some(keeps_holes);
        }
        Ok(())
    }

    /// Whether a range is for `copy_long`. Short ones cost mostly their round trips, so workers
    /// copy them while the next are being found.
    pub(super) fn is_long(&self, range: Range) -> bool {
        range.length >= FIRST_CALL || self.reach().is_some()
    }

    pub(super) fn copy_short(&self, mut range: Range) -> Result<()> {
        while range.length > 0 {
            let count = self.call(range)?;
            self.counts.offloaded.add(count);
            range = rest(range, count);
        }
        Ok(())
    }

    /// Copies a run or a span, in calls that are sized from their measured time.
    pub(super) fn copy_long(&self, mut range: Range) -> Result<()> {
        let allocated = || sys::status(self.destination.fd()).map_or(0, |it| it.allocated);
        while range.length > 0 {
            let size = lock(&self.learned).size.min(self.job.control.largest_step());
            let part = Range { length: range.length.min(size), ..range };
            self.job.control.pace(part.length)?;
            let (before, started) = (self.reach().map(|_| allocated()), Instant::now());
            let (count, took) = (self.call(part)?, started.elapsed());
            let data = before.map_or(count, |before| allocated().saturating_sub(before));
            lock(&self.learned).adapt(data.min(count), took);
            self.counts.offloaded.add(count);
            self.job.control.counts.data_done.add(data.min(count));
            self.counts.advance(count);
            range = rest(range, count);
        }
        Ok(())
    }

    /// Makes one call, and gives how many bytes it has copied.
    fn call(&self, range: Range) -> Result<u64> {
        self.job.control.checkpoint()?;
        let from = (self.source.fd(), range.source_offset);
        let to = (self.destination.fd(), range.destination_offset);
        let errno = match sys::copy_range(from, to, range.length as usize).map(|it| it as u64) {
            Ok(count) if (1..=range.length).contains(&count) => return Ok(count),
            answer => answer.err().unwrap_or(Errno::IO),
        };
        if !sys::is_full(errno) {
            self.has_failed.store(true, Relaxed);
            self.job.control.counts.fell_back(Fallback::OffloadFailed);
        }
        Err(self.destination.name.failed(Op::Write, errno))
    }
}

fn rest(range: Range, done: u64) -> Range {
    Range::new(range.source_offset + done, range.destination_offset + done, range.length - done)
}

impl Learned {
    /// Sizes the next call as if it will be all data: holes make a call quick, and say nothing of
    /// what comes after them.
    fn adapt(&mut self, data: u64, took: Duration) {
        if data <= SMALLEST_CALL {
            self.quickest = Some(self.quickest.map_or(took, |quickest| quickest.min(took)));
        }
        let target = target_time(self.quickest.unwrap_or_default());
        let by_rate = (data as f64 * target.div_duration_f64(took)) as u64;
        let least = if took < target { FIRST_CALL.min(self.size * 2) } else { SMALLEST_CALL };
        let size = by_rate.clamp(least, (self.size * 4).min(LARGEST_CALL));
        self.size = size / SMALLEST_CALL * SMALLEST_CALL;
    }
}
