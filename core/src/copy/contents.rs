//! Gives one open file all the bytes of another.

use super::exact::copy_exactly;
use crate::control::FileCounts;
use crate::engine::{BaseRuns, Input, Job, Ladder, Layout, Sink, clone_file, copy_to_end};
use crate::error::Result;
use crate::extent::Allocation;
use crate::file::File;
use crate::plan::Image;
use crate::values::{Fallback, Phase, Reflink, Sparse};

/// Up to here, a map, a sized destination and a worker's buffer cost more than they save.
const SMALL: u64 = 512 << 10;

/// How a file's bytes are copied.
pub(crate) struct Contents {
    pub layout: Layout,
    pub allow_changes: bool,
    pub durable: bool,
    /// In a tree, one file's phases are not the job's.
    pub shows_phases: bool,
}

impl Contents {
    pub(crate) fn copy(
        &self,
        job: &Job<'_>,
        source: &File<'_>,
        destination: &File<'_>,
    ) -> Result<()> {
        let counts = FileCounts::new(&job.control.counts);
        let allocation = match self.layout.sparse {
            Sparse::Keep => Allocation::of(source, &job.control),
            _ if source.status.allocated < source.status.length => Allocation::Partial,
            _ => Allocation::Written,
        };
        // Blocks that wait for data look like holes, and a clone or a map would make them so.
        if allocation == Allocation::Reserved && job.reflink != Reflink::Always {
            return Self { layout: Layout { sparse: Sparse::Never, ..self.layout }, ..*self }.copy(
                job,
                source,
                destination,
            );
        }
        if job.reflink == Reflink::Never || self.layout.sparse == Sparse::Never {
            job.control.counts.fell_back(Fallback::CloneDisabled);
        } else {
            self.enter(job, Phase::Clone)?;
            if let Some(length) = clone_file(job, source, destination)? {
                counts.cloned.add(length);
                counts.reach(length);
                return Ok(());
            }
        }
        job.control.expect_data(source.status.allocated);
        self.enter(job, Phase::Copy)?;
        let length = match self.layout.sparse {
            Sparse::Exact => copy_exactly(job, source, destination, &counts, self.durable)?,
            _ => self.copy_data(job, source, allocation, destination, &counts)?,
        };
        counts.reach(length);
        if self.allow_changes { Ok(()) } else { source.check_unchanged() }
    }

    fn enter(&self, job: &Job<'_>, phase: Phase) -> Result<()> {
        if self.shows_phases { job.control.enter(phase) } else { job.control.checkpoint() }
    }

    /// Gives the length of the copy.
    fn copy_data(
        &self,
        job: &Job<'_>,
        source: &File<'_>,
        allocation: Allocation,
        destination: &File<'_>,
        counts: &FileCounts<'_>,
    ) -> Result<u64> {
        let (status, capabilities) = (&source.status, &source.capabilities);
        let is_small = status.length <= SMALL && allocation == Allocation::Written;
        let skips_zeros = self.layout.skips_zeros(source, false);
        let read_to_end = |sink: &Sink<'_>, at| {
            copy_to_end(job, source, sink, at, skips_zeros, self.allow_changes)
        };
        if is_small || capabilities.has_made_up_sizes {
            let sink = Sink::blank(job, destination, counts, (0, self.durable))?;
            let length = read_to_end(&sink, 0)?;
            if length != status.length && capabilities.has_true_sizes && !self.allow_changes {
                source.check_unchanged()?;
                let how = format!("had {} bytes, but gave {length}", status.length);
                return Err(source.changed(&how));
            }
            return sink.finish().map(|()| length);
        }

        let sink = Sink::blank(job, destination, counts, (status.length, self.durable))?;
        let mut ladder = Ladder::new(vec![Input::new(source)], sink);
        (ladder.inputs[0].may_shrink, ladder.may_use_server) = (self.allow_changes, true);
        let mut length = status.length;
        ladder.write_image(
            Image::plain(length),
            BaseRuns::Found(self.layout),
            &mut [],
            &mut |_| {},
        )?;
        if self.allow_changes {
            // If the source is cut meanwhile, the copy is the shortest that it was seen to be.
            length = source.status_now()?.length.min(ladder.inputs[0].end()).min(length);
        }
        if length < status.length {
            ladder.sink.set_length(length)?;
        } else if !capabilities.has_true_sizes {
            length = read_to_end(&ladder.sink, length)?;
        }
        ladder.sink.finish().map(|()| length)
    }
}
