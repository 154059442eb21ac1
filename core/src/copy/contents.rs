//! Gives one open file all the bytes of another.

use crate::control::{FileCounts, Phase};
use crate::engine::{Input, Job, Offload, Sink, clone_file, punch, stream, transfer};
use crate::error::{Op, Result};
use crate::extent::{Allocation, CopyMap, DiffMap, with_walk};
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
        let counts = FileCounts::new(&job.control.counts);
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
            job.control.counts.fell_back(Fallback::CloneDisabled);
        } else {
            self.enter(job, Phase::Clone)?;
            if let Some(length) = clone_file(job, source, destination)? {
                counts.cloned.add(length);
                counts.reach(length);
                return Ok(());
            }
        }
        self.enter(job, Phase::Copy)?;
        let length = match self.sparse {
            Sparse::Exact => self.copy_exactly(job, source, destination, &counts)?,
            _ => self.copy_data(job, source, allocation, destination, &counts)?,
        };
        counts.reach(length);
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
        counts: &FileCounts<'_>,
    ) -> Result<u64> {
        let (status, kind) = (&source.status, source.kind());
        let is_small = status.length <= SMALL && allocation == Allocation::Written;
        let sink = Sink::new(job, destination, counts, true, self.durable);
        let read_to_end = |start| {
            stream(job, source, &sink, start, self.skips_zeros(source, false), self.allow_changes)
        };
        let length = if is_small || matches!(kind, Kind::Pseudo(_)) {
            make_blank(job, destination, 0)?;
            let length = read_to_end(0)?;
            if length != status.length && kind.has_true_sizes() && !self.allow_changes {
                source.check_unchanged()?;
                return Err(
                    source.changed(&format!("had {} bytes, but gave {length}", status.length))
                );
            }
            length
        } else {
            make_blank(job, destination, status.length)?;
            match self.copy_by_map(job, source, &sink, destination, counts)? {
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
        counts: &FileCounts<'_>,
    ) -> Result<u64> {
        let (length, mut inputs) = (source.status.length, [Input::new(source)]);
        inputs[0].may_shrink = self.allow_changes;
        with_walk(source, length, self.holes, &job.control, |map| {
            counts.rewind();
            let offload = Offload::between(job, source, destination, counts);
            let start = match offload.filter(|_| self.may_offload()) {
                Some(mut offload) => offload.copy_file(map)?,
                None => 0,
            };
            inputs[0].skips_zeros = self.skips_zeros(source, map.shows_holes());
            self.copy_runs(job, &inputs, sink, counts, map, start)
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
        counts: &FileCounts<'_>,
        map: &mut CopyMap<'_>,
        start: u64,
    ) -> Result<()> {
        let length = map.length();
        counts.resume_at(start);
        transfer(job, inputs, sink, |queue| {
            let mut at = start;
            for run in map.runs_from(start).chain([Extent::new(length, 0)]) {
                match Extent::between(at, run.offset) {
                    hole if self.sparse == Sparse::Never => {
                        queue.push(Piece::new(Origin::Zeros, hole))?
                    }
                    hole => queue.clear(hole)?,
                }
                queue.push(Piece::new(FIRST, run))?;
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
        counts: &FileCounts<'_>,
    ) -> Result<u64> {
        let map = |file: &File<'_>| {
            let map = DiffMap::of_whole(file, &job.control)?;
            map.reason.clone().map_or(Ok(map), |reason| Err(inexact(file, &reason)))
        };
        let (mut runs, length) = (map(source)?, source.status.length);
        make_blank(job, destination, length)?;
        destination.refresh()?;
        map(destination)?;

        let (sink, mut at) = (Sink::new(job, destination, counts, true, self.durable), 0);
        transfer(job, &[Input::new(source)], &sink, |queue| {
            while let Some(run) = runs.next(source, source.name)? {
                queue.clear(Extent::between(std::mem::replace(&mut at, run.end()), run.offset))?;
                queue.push(Piece::new(FIRST, run))?;
            }
            queue.clear(Extent::between(at, length))
        })?;
        sink.finish()?;

        destination.refresh()?;
        let (mut wanted, mut found) = (map(source)?, map(destination)?);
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
    DiffMap::refusal(file, Op::Copy, reason, way_out)
}

/// Makes a file all hole, and of this length. Sized first, it traps no spare blocks of XFS.
fn make_blank(job: &Job<'_>, file: &File<'_>, length: u64) -> Result<()> {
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
