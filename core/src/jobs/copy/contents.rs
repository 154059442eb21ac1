//! Gives an output all the bytes of a source.

use super::exact::copy_exactly;
use super::plain_reads::read_to_end;
use crate::control::FileCounts;
use crate::destination::{Output, SMALL_FILE, Start, clone_file};
use crate::engine::{BaseRuns, Feed, Ladder, Layout, Sink, digest_of};
use crate::error::Result;
use crate::extent::{Allocation, DiffMap};
use crate::file::{File, is_guest_length};
use crate::source::{Image, SharedSource, Source};
use crate::values::{Algorithm, Digest, Fallback, Phase, Reflink, Sparse};
use crate::workers::Job;

/// How a file's bytes are copied.
pub(crate) struct Contents {
    pub layout: Layout,
    pub allow_changes: bool,
    /// With one, the copy's digest is made.
    pub algorithm: Option<Algorithm>,
    /// In a tree, one file's phases are not the job's.
    pub shows_phases: bool,
}

impl Contents {
    pub(crate) fn copy(
        &self,
        job: &Job<'_>,
        source: &SharedSource<'_>,
        output: &dyn Output,
    ) -> Result<Option<Digest>> {
        let counts = FileCounts::new(&job.control.counts);
        let allocation = match source.file() {
            Some(file) if self.layout.sparse == Sparse::Keep => Allocation::of(file, &job.control),
            Some(file) if file.status.allocated >= file.status.length => Allocation::Written,
            _ => Allocation::Partial,
        };
        // Blocks that wait for data look like holes, and a clone or a map would make them so.
        if allocation == Allocation::Reserved && job.reflink != Reflink::Always {
            let layout = Layout { sparse: Sparse::Never, ..self.layout };
            return Self { layout, ..*self }.copy(job, source, output);
        }
        self.check_not_locked(&**source)?;
        let may_mark = is_guest_length(source.length());
        let is_marked = may_mark && source.is_marked()?;
        if is_marked {
            output.mark();
        }
        if job.reflink == Reflink::Never || self.layout.sparse == Sparse::Never {
            job.control.counts.fell_back(Fallback::CloneDisabled);
        } else {
            self.enter(job, Phase::Clone)?;
            if let Some(length) = clone_file(job, &**source, output)? {
                counts.cloned.add(length);
                // A clone shows no change in the source's time, but it may be of a half-done merge.
                self.check_not_locked(&**source)?;
                if may_mark && !is_marked && output.file().is_some_and(|it| it.is_callers) {
                    output.unmark();
                }
                let Some(algorithm) = self.algorithm else {
                    counts.reach(length);
                    return Ok(None);
                };
                self.enter(job, Phase::Copy)?;
                let digest =
                    digest_of(job, &Image::of(source.clone()), (algorithm, self.layout.holes))?;
                return source.check().map(|()| Some(digest));
            }
        }
        job.control.expect_data(source.allocated());
        self.enter(job, Phase::Copy)?;
        // The copy may be in sight already, so it is marked until its holes are known to be right.
        let is_on_trial = may_mark && !is_marked && output.mark();
        let digest = match self.layout.sparse {
            Sparse::Exact => copy_exactly(job, source, (output, &counts), self.algorithm)?,
            _ => self.copy_data(job, (source, allocation), (output, &counts))?,
        };
        if is_on_trial && !has_chosen_holes(job, &**source, &counts) {
            output.unmark();
        }
        if self.allow_changes { Ok(digest) } else { source.check().map(|()| digest) }
    }

    /// A tree's small files are spared the call. No guest's memory is among them.
    fn check_not_locked(&self, source: &dyn Source) -> Result<()> {
        let matters = !self.allow_changes && source.length() > SMALL_FILE;
        source.file().filter(|_| matters).map_or(Ok(()), File::check_not_locked)
    }

    fn enter(&self, job: &Job<'_>, phase: Phase) -> Result<()> {
        if self.shows_phases { job.control.enter(phase) } else { job.control.checkpoint() }
    }

    fn copy_data(
        &self,
        job: &Job<'_>,
        (source, allocation): (&SharedSource<'_>, Allocation),
        (output, counts): (&dyn Output, &FileCounts<'_>),
    ) -> Result<Option<Digest>> {
        let (length, skips_zeros) = (source.length(), self.layout.skips_zeros(&**source, false));
        let is_read_plainly = |file: &&File<'_>| {
            length <= SMALL_FILE && allocation == Allocation::Written
                || file.capabilities.has_made_up_sizes
                // A digest cannot go on after what was taken for the last block.
                || self.algorithm.is_some() && file.has_false_size()
        };
        if let Some(file) = source.file().filter(is_read_plainly) {
            let sink = Sink::new(job, output, counts, Start::Blank { length: 0, data: 0 })?;
            let mut feed = Feed::to(&sink, skips_zeros, Some(length)).hashing(self.algorithm);
            read_to_end(file, &mut feed, job.control.cache, self.allow_changes)?;
            if feed.at != length && file.capabilities.has_true_sizes && !self.allow_changes {
                file.check_unchanged()?;
                return Err(file.changed(&format!("had {length} bytes, but gave {}", feed.at)));
            }
            let digest = feed.finish()?;
            return sink.finish().map(|()| digest);
        }

        let data = if self.layout.sparse == Sparse::Never { length } else { source.allocated() };
        let sink = Sink::new(job, output, counts, Start::Blank { length, data })?;
        let image = &Image::of(source.clone()).may_end_early(self.allow_changes);
        let ladder = Ladder { image, sink: &sink, algorithm: self.algorithm };
        let digest = ladder.write(BaseRuns::Found(self.layout), None, &mut || {})?;
        let mut tail = Feed::to(&sink, skips_zeros, Some(length));
        tail.at = length;
        if let Some(file) = source.file() {
            if self.allow_changes {
                // If the source is cut meanwhile, the copy is the shortest that it was seen to be.
                tail.at = file.status_now()?.length.min(image.seen_end()).min(length);
            }
            if tail.at == length && !file.capabilities.has_true_sizes && self.algorithm.is_none() {
                read_to_end(file, &mut tail, job.control.cache, self.allow_changes)?;
            }
        }
        tail.finish()?;
        sink.finish().map(|()| digest)
    }
}

/// Whether a copy has holes, and they are not just those of the source's exact map.
///
/// Seeks only add to that map, and skipping zeros leaves only a part of it. So the sizes tell.
fn has_chosen_holes(job: &Job<'_>, source: &dyn Source, counts: &FileCounts<'_>) -> bool {
    let (length, holes) = (source.length(), counts.unwritten());
    // What a server has copied is counted with the holes in it.
    let has_holes = holes > 0 || counts.offloaded.get() > 0 && source.allocated() < length;
    let exact_bytes = || match source.runs() {
        Some(_) => Some(source.allocated()),
        None => DiffMap::exact_bytes(source.file()?, &job.control),
    };
    has_holes && exact_bytes() != Some(length.saturating_sub(holes))
}
