//! Copies within a network mount, which its server can do without sending the data.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, bounded};

use super::{Job, Load, Threads, io_sizer};
use crate::control::FileCounts;
use crate::error::{Op, Result};
use crate::extent::CopyMap;
use crate::file::{File, Kind};
use crate::options::Reflink;
use crate::range::{Extent, Range};
use crate::report::Fallback;
use crate::sys::{self, Errno, SeekFrom};

/// No call ends deeper than this inside a hole, and no larger hole is put at risk by the probe.
const SMALL_HOLE: u64 = 1 << 20;
const SMALLEST_CALL: u64 = 64 << 10;
const FIRST_CALL: u64 = 1 << 20;
const LARGEST_CALL: u64 = 1 << 30;
const RUNS_AHEAD: usize = 64;

pub(crate) struct Offload<'a> {
    job: &'a Job<'a>,
    source: &'a File<'a>,
    destination: &'a File<'a>,
    counts: &'a FileCounts<'a>,
    size: u64,
    quickest: Duration,
    has_failed: bool,
}

impl<'a> Offload<'a> {
    /// `None` unless one server may hold both files.
    pub(crate) fn between(
        job: &'a Job<'a>,
        source: &'a File<'a>,
        destination: &'a File<'a>,
        counts: &'a FileCounts<'a>,
    ) -> Option<Self> {
        let one_mount = source.status.identity.device == destination.status.identity.device;
        let one_server = source.kind() == destination.kind()
            && (one_mount && source.kind().is_remote()
                || matches!(source.kind(), Kind::Remote("nfs" | "smb")));
        let (size, quickest, has_failed) = (FIRST_CALL, Duration::MAX, false);
        (one_server && job.reflink != Reflink::Never).then_some(Self {
            job,
            source,
            destination,
            counts,
            size,
            quickest,
            has_failed,
        })
    }

    /// Copies a file into one of its length that is all hole. Gives the offset up to which that is
    /// done. From there on, the destination is still all hole.
    pub(crate) fn copy_file(&mut self, map: &mut CopyMap<'_>) -> Result<u64> {
        if !map.shows_holes() {
            // A mount that hides its holes would have them filled. The new file shows if it does.
            if !map.lacks_map() || self.destination.seek(SeekFrom::Data(0)) != Err(Errno::NXIO) {
                return Ok(0);
            }
            map.confirm_dense();
        }
        let reached = self.walk_runs(map)?;
        if self.has_failed {
            // The call that failed may have written anything.
            self.destination.resize(reached)?;
            self.destination.resize(map.length())?;
        }
        Ok(reached)
    }

    /// Copies run by run, until the server is seen to keep a small hole that it is asked to copy.
    fn walk_runs(&mut self, map: &mut CopyMap<'_>) -> Result<u64> {
        // Holes are free of the rate limit, so under one they stay out of the calls.
        let (mut at, mut may_probe) = (0, self.job.control.rate_limit().is_none());
        loop {
            self.job.control.checkpoint()?;
            let Some(run) = map.run_within(at, map.length()) else {
                self.counts.holes.add(map.length() - at);
                return Ok(map.length());
            };
            let probes = may_probe && at > 0 && (1..=SMALL_HOLE).contains(&(run.offset - at));
            if probes {
                may_probe = false;
                if self.call(Range::new(at, at, run.offset - at + 1), Some(0))?.is_none() {
                    return Ok(at);
                }
                match self.destination.seek(SeekFrom::Data(at)) {
                    Ok(data) if data > at => return self.cross_holes(map, run.offset),
                    _ => _ = sys::punch(self.destination.fd(), at, run.offset - at),
                }
                if let Some(reached) = self.copy_runs_found_ahead(map, at)? {
                    return Ok(reached);
                }
            }
            at = self.copy_run(at, run)?;
            if at < run.end() {
                return Ok(at);
            }
        }
    }

    /// Copies run by run from an offset on, while another thread makes the two seeks that each
    /// costs. Gives `None` if there is no thread for that.
    fn copy_runs_found_ahead(&mut self, map: &mut CopyMap<'_>, start: u64) -> Result<Option<u64>> {
        let (Job { workers, control, .. }, length) = (self.job, map.length());
        let mut reached = Ok(None);
        Threads::run(control, |threads| {
            let (found, runs) = bounded(RUNS_AHEAD);
            let look = move || _ = map.runs_from(start).try_for_each(|run| found.send(run));
            if workers.try_spawn(threads, control, Load::Waiting, look) {
                reached = self.copy_runs(&runs, Extent::between(start, length)).map(Some);
            }
        });
        // If the other thread has panicked, its runs have ended early, and this fails.
        control.checkpoint().and(reached)
    }

    /// Gives the offset up to which `span` is done.
    fn copy_runs(&mut self, runs: &Receiver<Extent>, span: Extent) -> Result<u64> {
        let mut at = span.offset;
        for run in runs {
            at = self.copy_run(at, run)?;
            if at < run.end() {
                return Ok(at);
            }
        }
        self.counts.holes.add(span.end() - at);
        Ok(span.end())
    }

    /// Skips the hole that begins at `at`, and copies the run after it. Gives how far that got.
    fn copy_run(&mut self, at: u64, run: Extent) -> Result<u64> {
        self.counts.holes.add(run.offset - at);
        self.counts.resume_at(run.offset);
        Ok(run.offset + self.copy_range(run.into())?)
    }

    /// Copies from the start of a run in large calls, each of which costs one or two seeks.
    fn cross_holes(&mut self, map: &mut CopyMap<'_>, mut start: u64) -> Result<u64> {
        while start < map.length() {
            let mut end = (start + self.size).min(map.length());
            self.job.control.checkpoint()?;
            let next = map.peek(end);
            if next - end >= SMALL_HOLE || next == map.length() {
                end = self.end_of_data(map, start, end)?;
            }
            let Some(count) = self.call(Range::new(start, start, end - start), None)? else {
                return Ok(start);
            };
            self.counts.reach(start + count);
            self.job.control.checkpoint()?;
            let reached = start + count;
            start = if reached == next { next } else { map.data_from(reached) };
            self.counts.holes.add(start - reached);
        }
        Ok(map.length())
    }

    /// An offset no later than `end`, and soon after the last data that lies between the two.
    fn end_of_data(&self, map: &mut CopyMap<'_>, mut data: u64, mut end: u64) -> Result<u64> {
        while end - data > SMALL_HOLE {
            self.job.control.checkpoint()?;
            let middle = (data + (end - data) / 2).next_multiple_of(SMALLEST_CALL);
            match map.peek(middle) {
                next if next < end => data = next,
                _ => end = middle,
            }
        }
        Ok(end)
    }

    /// Copies a range that holds only data. Gives how much of it was copied before any failure.
    pub(crate) fn copy_range(&mut self, range: Range) -> Result<u64> {
        let mut done = 0;
        while done < range.length && !self.has_failed {
            let length = (range.length - done).min(self.size).min(self.job.control.largest_step());
            let part =
                Range::new(range.source_offset + done, range.destination_offset + done, length);
            let count = self.call(part, Some(length))?.unwrap_or(0);
            self.counts.advance(count);
            done += count;
        }
        Ok(done)
    }

    /// Makes one call, in which at most `data` bytes are known to be data. `None` is a failure.
    fn call(&mut self, range: Range, data: Option<u64>) -> Result<Option<u64>> {
        let allocated = || sys::status(self.destination.fd()).map_or(0, |it| it.allocated);
        self.job.control.pace(range.length)?;
        let before = if data.is_none() { allocated() } else { 0 };
        let from = (self.source.fd(), range.source_offset);
        let to = (self.destination.fd(), range.destination_offset);
        let started = Instant::now();
        let count = match sys::copy_range(from, to, range.length as usize).map(|it| it as u64) {
            Ok(count) if (1..=range.length).contains(&count) => count,
            Err(errno) if sys::is_full(errno) => {
                return Err(self.destination.name.failed(Op::Write, errno));
            }
            _ => {
                self.has_failed = true;
                self.job.control.counts.fell_back(Fallback::OffloadFailed);
                return Ok(None);
            }
        };
        let took = started.elapsed();
        self.job.control.counts.offloaded.add(count);
        let data = data.unwrap_or_else(|| allocated().saturating_sub(before));
        self.adapt(data.min(count), took);
        Ok(Some(count))
    }

    /// Sizes the next call as if it will be all data: holes make a call quick, and say nothing of
    /// what comes after them.
    fn adapt(&mut self, data: u64, took: Duration) {
        if data <= SMALLEST_CALL {
            self.quickest = self.quickest.min(took);
        }
        let target = io_sizer::target(
            Some(self.quickest).filter(|it| *it < Duration::MAX).unwrap_or_default(),
        );
        let by_rate = (data as f64 * target.div_duration_f64(took)) as u64;
        let least = if took < target { FIRST_CALL.min(self.size * 2) } else { SMALLEST_CALL };
        let size = by_rate.clamp(least, (self.size * 4).min(LARGEST_CALL));
        self.size = size / SMALLEST_CALL * SMALLEST_CALL;
    }
}
