//! Gives one open file all the bytes of another.

use crate::control::{Meter, Phase};
use crate::engine::{Input, Job, Offload, Sink, clone_file, punch, stream, transfer};
use crate::error::{Op, Result};
use crate::extent::{Allocation, Survey, Walk, with_walk};
use crate::file::{File, Kind};
use crate::options::{Holes, Reflink, Sparse};
use crate::plan::{FIRST, Origin, Piece};
use crate::range::Extent;
use crate::report::Fallback;

/// Up to here, a map, a sized destination and a worker's buffer cost more than they save.
const SMALL: u64 = 512 << 10;

/// How a file's bytes are copied.
pub(crate) struct Contents {
    pub sparse: Sparse,
    pub holes: Holes,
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
        destination: &mut File<'_>,
    ) -> Result<()> {
        let meter = Meter::new(&job.control.tally);
        let allocation = match self.sparse {
            Sparse::Keep => Allocation::of(source, &job.control),
            _ if source.status.allocated < source.status.length => Allocation::Partial,
            _ => Allocation::Written,
        };
        // Blocks that wait for data look like holes, and a clone or a walk would make them so.
        if allocation == Allocation::Reserved && job.reflink != Reflink::Always {
            return Self { sparse: Sparse::Never, ..*self }.copy(job, source, destination);
        }
        if job.reflink == Reflink::Never || self.sparse == Sparse::Never {
            job.control.tally.fell_back(Fallback::CloneDisabled);
        } else {
            self.enter(job, Phase::Clone)?;
            if let Some(length) = clone_file(job, source, destination)? {
                meter.cloned.add(length);
                meter.reach(length);
                return Ok(());
            }
        }
        self.enter(job, Phase::Copy)?;
        let length = match self.sparse {
            Sparse::Exact => self.copy_exactly(job, source, destination, &meter)?,
            _ => self.copy_data(job, source, allocation, destination, &meter)?,
        };
        meter.reach(length);
        if self.allow_changes { Ok(()) } else { source.check_unchanged() }
    }

    fn enter(&self, job: &Job<'_>, phase: Phase) -> Result<()> {
        if self.shows_phases { job.control.enter(phase) } else { job.control.checkpoint() }
    }

    /// Whether zeros that are read become holes.
    pub(super) fn skips_zeros(&self, source: &File<'_>, shows_holes: bool) -> bool {
        let hides_holes =
            || !source.kind().has_true_sizes() && source.status.allocated < source.status.length;
        match self.sparse {
            Sparse::Always => true,
            Sparse::Auto => !shows_holes,
            Sparse::Keep => !shows_holes && hides_holes(),
            Sparse::Exact | Sparse::Never => false,
        }
    }

    /// Whether a server may copy, which neither finds holes nor fills them.
    pub(super) fn may_offload(&self) -> bool {
        matches!(self.sparse, Sparse::Auto | Sparse::Keep)
    }

    /// Gives the length of the copy.
    fn copy_data(
        &self,
        job: &Job<'_>,
        source: &File<'_>,
        allocation: Allocation,
        destination: &File<'_>,
        meter: &Meter<'_>,
    ) -> Result<u64> {
        let (status, kind) = (&source.status, source.kind());
        let is_small = status.length <= SMALL && allocation == Allocation::Written;
        let sink = Sink::new(job, destination, meter, true, self.durable);
        let read_to_end = |start| {
            stream(job, source, &sink, start, self.skips_zeros(source, false), self.allow_changes)
        };
        let length = if is_small || matches!(kind, Kind::Pseudo(_)) {
            wipe(job, destination, 0)?;
            let length = read_to_end(0)?;
            if length != status.length && kind.has_true_sizes() && !self.allow_changes {
                source.check_unchanged()?;
                return Err(
                    source.changed(&format!("had {} bytes, but gave {length}", status.length))
                );
            }
            length
        } else {
            wipe(job, destination, status.length)?;
            match self.copy_by_map(job, source, &sink, destination, meter)? {
                length if length == status.length && !kind.has_true_sizes() => read_to_end(length)?,
                length => length,
            }
        };
        sink.finish()?;
        Ok(length)
    }

    /// Copies by the source's map, and gives the length of the copy. If changes are allowed and the
    /// source is cut meanwhile, that is the shortest that it was seen to be.
    fn copy_by_map(
        &self,
        job: &Job<'_>,
        source: &File<'_>,
        sink: &Sink<'_>,
        destination: &File<'_>,
        meter: &Meter<'_>,
    ) -> Result<u64> {
        let (length, mut inputs) = (source.status.length, [Input::new(source)]);
        inputs[0].may_shrink = self.allow_changes;
        with_walk(source, length, self.holes, &job.control, |walk| {
            meter.rewind();
            let offload = Offload::between(job, source, destination, meter);
            let start = match offload.filter(|_| self.may_offload()) {
                Some(mut offload) => offload.copy_file(walk)?,
                None => 0,
            };
            inputs[0].skips_zeros = self.skips_zeros(source, walk.shows_holes());
            self.copy_runs(job, &inputs, sink, meter, walk, start)
        })?;
        if !self.allow_changes {
            return Ok(length);
        }
        let left = source.status_now()?.length.min(inputs[0].end()).min(length);
        if left < length {
            destination.resize(left)?;
        }
        Ok(left)
    }

    fn copy_runs(
        &self,
        job: &Job<'_>,
        inputs: &[Input<'_>],
        sink: &Sink<'_>,
        meter: &Meter<'_>,
        walk: &mut Walk<'_>,
        start: u64,
    ) -> Result<()> {
        let length = walk.length();
        meter.resume_at(start);
        transfer(job, inputs, sink, |feed| {
            let mut at = start;
            for run in walk.runs_from(start).chain([Extent::new(length, 0)]) {
                match Extent::between(at, run.offset) {
                    hole if self.sparse == Sparse::Never => {
                        feed.push(Piece::new(Origin::Zeros, hole))?
                    }
                    hole => feed.clear(hole)?,
                }
                feed.push(Piece::new(FIRST, run))?;
                at = run.end();
            }
            Ok(())
        })
    }

    /// Writes the runs of an exact map, and then holds the copy's own map against it.
    fn copy_exactly(
        &self,
        job: &Job<'_>,
        source: &File<'_>,
        destination: &mut File<'_>,
        meter: &Meter<'_>,
    ) -> Result<u64> {
        let survey = |file: &File<'_>| {
            let survey = Survey::of_whole(file, &job.control)?;
            survey.reason.clone().map_or(Ok(survey), |reason| Err(inexact(file, &reason)))
        };
        let (mut runs, length) = (survey(source)?, source.status.length);
        wipe(job, destination, length)?;
        destination.refresh()?;
        survey(destination)?;

        let (sink, mut at) = (Sink::new(job, destination, meter, true, self.durable), 0);
        transfer(job, &[Input::new(source)], &sink, |feed| {
            while let Some(run) = runs.next(source, source.name)? {
                feed.clear(Extent::between(std::mem::replace(&mut at, run.end()), run.offset))?;
                feed.push(Piece::new(FIRST, run))?;
            }
            feed.clear(Extent::between(at, length))
        })?;
        sink.finish()?;

        destination.refresh()?;
        let (mut wanted, mut found) = (survey(source)?, survey(destination)?);
        loop {
            job.control.checkpoint()?;
            match (wanted.next(source, source.name)?, found.next(destination, destination.name)?) {
                (None, None) => return Ok(length),
                (wanted, found) if wanted == found => {}
                _ => {
                    source.check_unchanged()?;
                    return Err(inexact(
                        destination,
                        "its filesystem has not kept the source's map",
                    ));
                }
            }
        }
    }
}

fn inexact(file: &File<'_>, reason: &str) -> crate::Error {
    let way_out = "sparse=exact needs an exact map on both sides: save the map where the diff was \
                   made (holecopy map --json), and ship it with a plain copy";
    Survey::refusal(file, Op::Copy, reason, way_out)
}

/// Makes a file all hole, and of this length. Sized first, it traps no spare blocks of XFS.
fn wipe(job: &Job<'_>, file: &File<'_>, length: u64) -> Result<()> {
    let old = file.status.length;
    if old == 0 {
        return if length > 0 { file.resize(length) } else { Ok(()) };
    }
    // Cutting it to nothing would fault any mapping of it, make ext4 flush it when it is closed,
    // and be one long call.
    let whole = Extent::new(0, old.next_multiple_of(file.filesystem.block_size));
    if !punch(&job.control, file, whole)? {
        file.resize(0)?;
    }
    file.resize(length)
}
