//! The map that `SEEK_DATA` and `SEEK_HOLE` give, and the checks on it.

use std::time::Instant;

use super::fiemap::first_written;
use super::run_ends::RunEnds;
use crate::file::File;
use crate::sys::{self, Errno, SeekFrom};
use crate::values::{Extent, PAGE};

/// Why seeks cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    Unsupported,
    Failed(Errno),
    Malformed,
    HidesData,
    /// The job was cancelled during a check.
    Unchecked,
}

impl Doubt {
    pub(super) fn describe(self) -> String {
        match self {
            Self::Unsupported => "does not report holes".to_owned(),
            Self::Failed(errno) => {
                format!("failed to report its holes ({})", crate::error::describe(errno))
            }
            Self::Malformed => "reports holes that make no sense".to_owned(),
            Self::HidesData | Self::Unchecked => "reports holes where there is data".to_owned(),
        }
    }
}

/// Asks one file about its runs.
pub(super) struct Seeks {
    length: u64,
    samples_holes: bool,
    holes_seen: u64,
    /// The last answer: a hole from this offset up to a run. The run is empty at the end.
    last: Option<(u64, Extent)>,
    /// How far the runs have been followed from the start without a gap, and their bytes.
    followed: (u64, u64),
    /// Present if the ends of runs may be guessed.
    run_ends: Option<Box<RunEnds>>,
    /// The hole that has confirmed the last guess.
    next_hole: Option<Extent>,
}

impl Seeks {
    pub(super) fn new(length: u64, samples_holes: bool) -> Self {
        let (last, run_ends, next_hole) = (None, None, None);
        Self { length, samples_holes, holes_seen: 0, last, followed: (0, 0), run_ends, next_hole }
    }

    /// Lets it read the file, where that spares it seeks. The runs are the same, in whole pages.
    pub(super) fn may_read_ahead(&mut self, file: &File<'_>) {
        self.run_ends = Some(RunEnds::new(file).into());
    }

    /// The data at or next after `at`, up to the next hole.
    pub(super) fn run_from(
        &mut self,
        file: &File<'_>,
        at: u64,
        stop: &dyn Fn() -> bool,
    ) -> Result<Option<Extent>, Doubt> {
        if at >= self.length {
            return Ok(None);
        }
        let run = match self.last {
            Some((from, run)) if (from..run.end()).contains(&at) => run,
            _ => {
                let start = self.data_from(file, at, stop)?;
                let run = Extent::between(start, self.end_of_run(file, start)?);
                self.last = Some((at, run));
                self.follow(file, at, run)?;
                run
            }
        };
        Ok((run.length > 0).then(|| Extent::between(run.offset.max(at), run.end())))
    }

    /// Where the next data begins, or the length. The hole before it is going to be left unread.
    pub(super) fn data_from(
        &mut self,
        file: &File<'_>,
        at: u64,
        stop: &dyn Fn() -> bool,
    ) -> Result<u64, Doubt> {
        let known = self.next_hole.take().filter(|hole| hole.offset == at);
        let mut start = known.map_or_else(|| self.peek(file, at), |hole| Ok(hole.end()))?;
        // Before Linux 6.9, XFS may seek past data that lies among the spare blocks of a file
        // that shares blocks and was written. What was only in the cache has been found by then.
        if start > at && file.capabilities.keeps_spare_blocks {
            start = first_written(file, Extent::between(at, start)).unwrap_or(start);
        }
        if start > at && self.samples_holes {
            self.sample(file, Extent::between(at, start), stop)?;
        }
        Ok(start)
    }

    /// As `data_from`, for an answer that no byte depends on.
    pub(super) fn peek(&self, file: &File<'_>, at: u64) -> Result<u64, Doubt> {
        if at >= self.length {
            return Ok(self.length);
        }
        match file.seek(SeekFrom::Data(at)) {
            Err(Errno::NXIO) => Ok(self.length),
            Ok(start) if (at..self.length).contains(&start) => Ok(start),
            // The file has grown.
            Ok(start) if start >= self.length && file.capabilities.has_trusted_seeks => {
                Ok(self.length)
            }
            answer => Err(Self::doubt(answer)),
        }
    }

    fn end_of_run(&mut self, file: &File<'_>, start: u64) -> Result<u64, Doubt> {
        let guess = self.run_ends.as_mut().and_then(|ends| ends.guess(file, start));
        if let Some(end) = guess.filter(|end| *end < self.length) {
            // Only the server can tell a hole from written zeros.
            let hole = Extent::between(end, self.peek(file, end)?);
            self.run_ends.iter_mut().for_each(|ends| ends.note_guess(hole.length > 0));
            if hole.length > 0 {
                self.next_hole = Some(hole);
                return Ok(end);
            }
        }
        let (started, end) = (Instant::now(), self.hole_from(file, start));
        self.run_ends.iter_mut().for_each(|ends| ends.note_seek(started.elapsed()));
        end
    }

    fn hole_from(&self, file: &File<'_>, start: u64) -> Result<u64, Doubt> {
        if start == self.length {
            return Ok(start);
        }
        match file.seek(SeekFrom::Hole(start)) {
            Ok(end) if end > start && end <= self.length => Ok(end),
            Ok(end) if end > start && file.capabilities.has_trusted_seeks => Ok(self.length),
            answer => Err(Self::doubt(answer)),
        }
    }

    fn doubt(answer: sys::Result<u64>) -> Doubt {
        match answer {
            Ok(_) | Err(Errno::NXIO) => Doubt::Malformed,
            Err(Errno::INVAL | Errno::SPIPE | Errno::NOSYS | Errno::OPNOTSUPP) => {
                Doubt::Unsupported
            }
            Err(errno) => Doubt::Failed(errno),
        }
    }

    /// Reads pages at both ends of a hole and across it. After the first few holes it samples ever
    /// fewer, since a broken map shows early and each read may be a round trip.
    fn sample(
        &mut self,
        file: &File<'_>,
        hole: Extent,
        stop: &dyn Fn() -> bool,
    ) -> Result<(), Doubt> {
        self.holes_seen += 1;
        let is_large = hole.length >= self.length / 8;
        if self.holes_seen > 8 && !self.holes_seen.is_power_of_two() && !is_large {
            return Ok(());
        }
        let mut page = [0; PAGE as usize];
        let page = &mut page[..hole.length.min(PAGE) as usize];
        let reach = hole.length - page.len() as u64;
        let steps = reach.div_ceil(PAGE).min(if is_large { 16 } else { 2 });
        for step in 0..=steps {
            if stop() {
                return Err(Doubt::Unchecked);
            }
            let at = if step == steps { reach } else { reach / steps * step };
            let count = sys::read_at(file.fd(), page, hole.offset + at).map_err(Doubt::Failed)?;
            if !sys::is_zero(&page[..count]) {
                return Err(Doubt::HidesData);
            }
        }
        Ok(())
    }

    /// At the end of the file, holds the runs against the space that the file takes.
    fn follow(&mut self, file: &File<'_>, at: u64, run: Extent) -> Result<(), Doubt> {
        if self.followed.0 == at {
            self.followed = (run.end(), self.followed.1 + run.length);
        }
        let ((reached, data), allocated) = (self.followed, file.status.allocated);
        let overhead = data / 8 + data.min(1 << 20) + 4 * PAGE;
        // A server that cannot count blocks claims them all. Under an overlay, XFS holds spare ones.
        let tells =
            self.samples_holes && allocated < self.length && !file.capabilities.keeps_spare_blocks;
        if tells && reached == self.length && allocated.saturating_sub(data) > overhead {
            return Err(Doubt::HidesData);
        }
        Ok(())
    }
}
