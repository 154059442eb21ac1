//! Clones ranges of one file into a sink, until the filesystem refuses one.

use super::Sink;
use super::clone::{attempt, do_without};
use crate::error::Result;
use crate::extent::WrittenRuns;
use crate::file::File;
use crate::values::{Extent, Fallback, LONGEST_FILE, PAGE, Range, Reflink};
use crate::workers::Job;

pub(crate) struct RangeCloner<'a> {
    job: &'a Job<'a>,
    source: &'a File<'a>,
    destination: &'a File<'a>,
    /// Why nothing more is cloned.
    pub refusal: Option<Fallback>,
    /// The source's holes are left to the caller, since cloning one punches the destination.
    pub clones_only_data: bool,
    /// With `reflink=always` a refusal is an error, and otherwise it goes into the report.
    pub reports_refusal: bool,
    has_probed: bool,
}

impl<'a> RangeCloner<'a> {
    pub(crate) fn new(job: &'a Job<'a>, source: &'a File<'a>, destination: &'a File<'a>) -> Self {
        let (clones_only_data, reports_refusal, has_probed) = (false, false, false);
        Self {
            job,
            source,
            destination,
            refusal: None,
            clones_only_data,
            reports_refusal,
            has_probed,
        }
    }

    /// What a server calls its block is the size of its transfers.
    fn block(&self) -> u64 {
        let file = self.destination;
        if file.capabilities.is_remote { PAGE } else { file.capabilities.block_size }
    }

    /// Whether the range's blocks land on blocks.
    fn is_congruent(&self, range: &Range) -> bool {
        range.source_offset % self.block() == range.destination_offset % self.block()
    }

    fn refuse(&mut self, why: Fallback) -> Result<()> {
        self.refusal = Some(why);
        if self.reports_refusal { do_without(self.job, self.source, why) } else { Ok(()) }
    }

    /// Finds out, with no change to either file, whether the filesystem clones at all. A server is
    /// not asked: some act on a request before they check it.
    fn probe(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_probed, true) || self.source.capabilities.is_remote {
            return Ok(());
        }
        // No file has a byte at this offset, so nothing is cloned, and the errno tells the rest.
        match attempt(self.job, self.source, self.destination, Range::new(LONGEST_FILE, 0, 0))? {
            Ok(()) | Err(Fallback::CloneRefused) => Ok(()),
            Err(why) => self.refuse(why),
        }
    }

    /// Reports, before anything is written, what is going to keep a range from being cloned.
    pub(crate) fn check(&mut self, range: Range) -> Result<()> {
        match self.refusal {
            Some(why) => self.refuse(why),
            None if !self.is_congruent(&range) => {
                do_without(self.job, self.source, Fallback::CloneRefused)
            }
            // A range with no whole block would never make an attempt.
            None if self.job.reflink == Reflink::Always => self.probe(),
            None => Ok(()),
        }
    }

    /// Clones the whole blocks within a range, and hands each part to `next`, in order, with
    /// whether it was cloned.
    pub(crate) fn clone(
        &mut self,
        sink: &Sink<'_>,
        range: Range,
        mut next: impl FnMut(Range, bool) -> Result<()>,
    ) -> Result<()> {
        let (block, mut at) = (self.block(), range.source_offset);
        let part = |start: u64, end: u64| {
            Range::new(start, range.destination_offset + (start - range.source_offset), end - start)
        };
        let may_clone = range.length >= block && self.is_congruent(&range);
        let may_pass_hole = sink.marking.as_ref().is_some_and(|it| !it.is_completed());
        if may_clone && (self.clones_only_data || may_pass_hole) {
            // Listing the data makes the kernel write out the source, so it has to be of use.
            self.probe()?;
        }
        let mut whole = Some(Extent::new(at, range.length));
        let mut data = WrittenRuns::within(self.source, Extent::new(at, range.length));
        while may_clone && self.refusal.is_none() {
            self.job.control.checkpoint()?;
            let run = if self.clones_only_data { data.next() } else { whole.take().map(Ok) };
            let Some(run) = run else { break };
            let Ok(run) = run else {
                self.refuse(Fallback::CloneRefused)?;
                break;
            };
            let (start, end) = (run.offset.next_multiple_of(block), run.end() / block * block);
            if start < end && may_pass_hole && !self.is_written(Extent::between(start, end)) {
                sink.expect_hole();
            }
            if start < end && self.clone_blocks(sink, part(start, end))? {
                next(part(std::mem::replace(&mut at, end), start), false)?;
                next(part(start, end), true)?;
            }
        }
        next(part(at, range.source_end()), false)
    }

    /// Whether the source is known to have no hole there.
    fn is_written(&self, blocks: Extent) -> bool {
        WrittenRuns::within(self.source, blocks).next() == Some(Ok(blocks))
    }

    fn clone_blocks(&mut self, sink: &Sink<'_>, blocks: Range) -> Result<bool> {
        let Self { job, source, .. } = *self;
        if let Err(why) = sink.writer.alone(|| attempt(job, source, sink.file, blocks))? {
            return self.refuse(why).map(|()| false);
        }
        sink.counts.cloned.add(blocks.length);
        job.control.counts.writes.add(1);
        Ok(true)
    }
}
