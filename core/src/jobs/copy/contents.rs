//! Gives one open file all the bytes of another.

use super::exact::copy_exactly;
use crate::control::FileCounts;
use crate::engine::{BaseRuns, Input, Ladder, Layout, Sink, clone_file, copy_to_end, digest_of};
use crate::error::Result;
use crate::extent::{Allocation, DiffMap};
use crate::file::{File, is_guest_length};
use crate::format::Digester;
use crate::plan::Image;
use crate::values::{Algorithm, Digest, Fallback, Phase, Reflink, Sparse};
use crate::workers::Job;

/// Up to here, a map, a sized destination and a worker's buffer cost more than they save.
const SMALL: u64 = 512 << 10;

/// How a file's bytes are copied.
pub(crate) struct Contents {
    pub layout: Layout,
    pub allow_changes: bool,
    pub durable: bool,
    /// With one, the copy's digest is made.
    pub algorithm: Option<Algorithm>,
    /// In a tree, one file's phases are not the job's.
    pub shows_phases: bool,
}

impl Contents {
    pub(crate) fn copy(
        &self,
        job: &Job<'_>,
        source: &File<'_>,
        destination: &File<'_>,
    ) -> Result<Option<Digest>> {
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
        self.check_not_locked(source)?;
        let may_mark = is_guest_length(source.status.length);
        let is_marked = may_mark && source.is_marked()?;
        if is_marked {
            destination.mark();
        }
        if job.reflink == Reflink::Never || self.layout.sparse == Sparse::Never {
            job.control.counts.fell_back(Fallback::CloneDisabled);
        } else {
            self.enter(job, Phase::Clone)?;
            if let Some(length) = clone_file(job, source, destination)? {
                counts.cloned.add(length);
                // A clone shows no change in the source's time, but it may be of a half-done merge.
                self.check_not_locked(source)?;
                if may_mark && !is_marked && destination.is_callers {
                    destination.unmark();
                }
                let Some(algorithm) = self.algorithm else {
                    counts.reach(length);
                    return Ok(None);
                };
                self.enter(job, Phase::Copy)?;
                let (image, how) =
                    (Image::plain(source.status.length), (algorithm, self.layout.holes));
                let digest = digest_of(job, &[Input::new(source)], image, how)?;
                return source.check_unchanged().map(|()| Some(digest));
            }
        }
        job.control.expect_data(source.status.allocated);
        self.enter(job, Phase::Copy)?;
        // The copy may be in sight already, so it is marked until its holes are known to be right.
        let is_on_trial = may_mark && !is_marked && destination.mark();
        let (length, digest) = match self.layout.sparse {
            Sparse::Exact => {
                copy_exactly(job, source, destination, &counts, (self.durable, self.algorithm))?
            }
            _ => self.copy_data(job, source, allocation, destination, &counts)?,
        };
        counts.reach(length);
        if is_on_trial && !has_chosen_holes(job, source, &counts) {
            destination.unmark();
        }
        if self.allow_changes { Ok(digest) } else { source.check_unchanged().map(|()| digest) }
    }

    /// A tree's small files are spared the call. No guest's memory is among them.
    fn check_not_locked(&self, source: &File<'_>) -> Result<()> {
        let matters = !self.allow_changes && source.status.length > SMALL;
        if matters { source.check_not_locked() } else { Ok(()) }
    }

    fn enter(&self, job: &Job<'_>, phase: Phase) -> Result<()> {
        if self.shows_phases { job.control.enter(phase) } else { job.control.checkpoint() }
    }

    /// Gives the length of the copy, and its digest.
    fn copy_data(
        &self,
        job: &Job<'_>,
        source: &File<'_>,
        allocation: Allocation,
        destination: &File<'_>,
        counts: &FileCounts<'_>,
    ) -> Result<(u64, Option<Digest>)> {
        let (status, capabilities) = (&source.status, &source.capabilities);
        let is_small = status.length <= SMALL && allocation == Allocation::Written;
        let skips_zeros = self.layout.skips_zeros(source, false);
        let read_to_end = |sink: &Sink<'_>, at, digester: Option<&mut Digester>| {
            copy_to_end(job, source, sink, at, skips_zeros, self.allow_changes, digester)
        };
        // A digest cannot go on after what was taken for the last block.
        let has_false_size = self.algorithm.is_some() && source.has_false_size();
        if is_small || capabilities.has_made_up_sizes || has_false_size {
            let sink = Sink::blank(job, destination, counts, (0, self.durable))?;
            let mut digester = self.algorithm.map(Digester::new);
            let length = read_to_end(&sink, 0, digester.as_mut())?;
            if length != status.length && capabilities.has_true_sizes && !self.allow_changes {
                source.check_unchanged()?;
                let how = format!("had {} bytes, but gave {length}", status.length);
                return Err(source.changed(&how));
            }
            return sink.finish().map(|()| (length, digester.map(Digester::finish)));
        }

        let sink = Sink::blank(job, destination, counts, (status.length, self.durable))?;
        let fills_holes = self.layout.sparse == Sparse::Never;
        let sink = sink.expecting(if fills_holes { status.length } else { status.allocated });
        let mut ladder = Ladder::new(vec![Input::new(source)], sink);
        (ladder.inputs[0].may_shrink, ladder.may_use_server) = (self.allow_changes, true);
        ladder.algorithm = self.algorithm;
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
        } else if !capabilities.has_true_sizes && self.algorithm.is_none() {
            length = read_to_end(&ladder.sink, length, None)?;
        }
        ladder.sink.finish().map(|()| (length, ladder.digest))
    }
}

/// Whether a copy has holes, and they are not just those of the source's exact map.
///
/// Seeks only add to that map, and skipping zeros leaves only a part of it. So the sizes tell.
fn has_chosen_holes(job: &Job<'_>, source: &File<'_>, counts: &FileCounts<'_>) -> bool {
    let (length, holes) = (source.status.length, counts.unwritten());
    // What a server has copied is counted with the holes in it.
    let has_holes = holes > 0 || counts.offloaded.get() > 0 && source.status.allocated < length;
    has_holes && DiffMap::exact_bytes(source, &job.control) != Some(length.saturating_sub(holes))
}
