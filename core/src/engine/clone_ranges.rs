//! Clones ranges of one source into a sink, until the filesystem refuses one.

use super::Sink;
use crate::destination::do_without_clone;
use crate::error::Result;
use crate::extent::WrittenRuns;
use crate::file::File;
use crate::source::Source;
use crate::values::{Extent, Fallback, LONGEST_FILE, PAGE, Range, Reflink};

#[derive(Clone, Copy)]
pub(crate) struct Cloning {
    /// The source's holes are left to the caller, since cloning one punches the destination.
    pub only_data: bool,
    /// With `reflink=always` a refusal is an error, and otherwise it goes into the report.
    pub reports_refusal: bool,
}

pub(crate) struct RangeCloner<'a> {
    source: &'a dyn Source,
    sink: &'a Sink<'a>,
    how: Cloning,
    /// The size of what can be cloned.
    block: u64,
    /// Why nothing more is cloned.
    refusal: Option<Fallback>,
    has_probed: bool,
}

impl<'a> RangeCloner<'a> {
    pub(crate) fn new(source: &'a dyn Source, sink: &'a Sink<'a>, how: Cloning) -> Self {
        // What a server calls its block is the size of its transfers.
        let local = sink.file.filter(|file| !file.capabilities.is_remote);
        let block = local.map_or(PAGE, |file| file.capabilities.block_size);
        Self { source, sink, how, block, refusal: None, has_probed: false }
    }

    /// Whether the range's blocks land on blocks.
    fn is_congruent(&self, range: &Range) -> bool {
        range.source_offset % self.block == range.destination_offset % self.block
    }

    /// Clones nothing more.
    pub(crate) fn refuse(&mut self, why: Fallback) -> Result<()> {
        self.refusal = Some(why);
        match self.how.reports_refusal {
            true => do_without_clone(self.sink.job, self.source.name(), why),
            false => Ok(()),
        }
    }

    fn attempt(&self, blocks: Range) -> Result<Result<(), Fallback>> {
        let clone = |file| self.sink.destination.clone_from(file, blocks);
        self.source.file().map_or(Ok(Err(Fallback::CloneUnsupported)), clone)
    }

    /// Finds out, with no change to either file, whether the filesystem clones at all. A server is
    /// not asked: some act on a request before they check it.
    fn probe(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_probed, true) || self.source.is_remote() {
            return Ok(());
        }
        // No file has a byte at this offset, so nothing is cloned, and the errno tells the rest.
        match self.attempt(Range::new(LONGEST_FILE, 0, 0))? {
            Ok(()) | Err(Fallback::CloneRefused) => Ok(()),
            Err(why) => self.refuse(why),
        }
    }

    /// Reports, before anything is written, what is going to keep a range from being cloned.
    pub(crate) fn check(&mut self, range: Range) -> Result<()> {
        match self.refusal {
            None if !self.is_congruent(&range) => {
                do_without_clone(self.sink.job, self.source.name(), Fallback::CloneRefused)
            }
            // A range with no whole block would never make an attempt.
            None if self.sink.job.reflink == Reflink::Always => self.probe(),
            _ => Ok(()),
        }
    }

    /// Clones the whole blocks within a range, and hands each part to `next`, in order, with
    /// whether it was cloned.
    pub(crate) fn clone(
        &mut self,
        range: Range,
        mut next: impl FnMut(Range, bool) -> Result<()>,
    ) -> Result<()> {
        let (sink, block, mut at) = (self.sink, self.block, range.source_offset);
        let part = |start: u64, end: u64| {
            Range::new(start, range.destination_offset + (start - range.source_offset), end - start)
        };
        let may_clone = range.length >= block && self.is_congruent(&range);
        let Some(file) = self.source.file().filter(|_| may_clone) else {
            return next(range, false);
        };
        let may_pass_hole = sink.awaits_hole();
        if self.how.only_data || may_pass_hole {
            // Listing the data makes the kernel write out the source, so it has to be of use.
            self.probe()?;
        }
        let mut whole = Some(Extent::new(at, range.length));
        let mut data = WrittenRuns::within(file, Extent::new(at, range.length));
        while self.refusal.is_none() {
            sink.job.control.checkpoint()?;
            let run = if self.how.only_data { data.next() } else { whole.take().map(Ok) };
            let Some(run) = run else { break };
            let Ok(run) = run else {
                self.refuse(Fallback::CloneRefused)?;
                break;
            };
            let (start, end) = (run.offset.next_multiple_of(block), run.end() / block * block);
            if start < end && may_pass_hole && !is_written(file, Extent::between(start, end)) {
                sink.expect_hole();
            }
            if start < end && self.clone_blocks(part(start, end))? {
                next(part(std::mem::replace(&mut at, end), start), false)?;
                next(part(start, end), true)?;
            }
        }
        next(part(at, range.source_end()), false)
    }

    fn clone_blocks(&mut self, blocks: Range) -> Result<bool> {
        if let Err(why) = self.attempt(blocks)? {
            return self.refuse(why).map(|()| false);
        }
        self.sink.counts.cloned.add(blocks.length);
        self.sink.job.control.counts.writes.add(1);
        Ok(true)
    }
}

/// Whether a file is known to have no hole there.
fn is_written(file: &File<'_>, blocks: Extent) -> bool {
    WrittenRuns::within(file, blocks).next() == Some(Ok(blocks))
}
