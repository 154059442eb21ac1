//! Writes a diff whose map is exact, or none.

use std::iter;
use std::path::Path;

use super::check_map;
use crate::control::FileCounts;
use crate::destination::{NewFile, Output, Start, create};
use crate::engine::{BaseRuns, Ladder, Sink};
use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::extent::DiffMap;
use crate::source::Image;
use crate::values::{Extent, PAGE, Phase};
use crate::workers::Job;

/// A filesystem keeps a map in whole pages, so a diff can hold nothing finer.
pub(crate) fn not_whole_pages(Extent { offset, length }: Extent, op: Op, name: Name<'_>) -> Error {
    let cause = format!(
        "the change of {length} bytes at {offset} is not whole pages of 4 KiB, which is all that a \
         diff's own map can hold"
    );
    name.refused(op, ErrorKind::InvalidArgument, cause)
}

/// A diff that has no name yet.
pub(crate) struct NewDiff<'a> {
    job: &'a Job<'a>,
    output: Box<dyn Output + 'a>,
    pub counts: FileCounts<'a>,
}

impl<'a> NewDiff<'a> {
    /// Fails at once on a filesystem that keeps no exact maps.
    pub(crate) fn start(job: &'a Job<'a>, path: &'a Path, new: NewFile<'a, '_>) -> Result<Self> {
        let output = create(path, NewFile { is_snapshot: true, ..new }, &job.control)?;
        let this = Self { job, output, counts: FileCounts::new(&job.control.counts) };
        this.require_exact_map().map(|()| this)
    }

    fn require_exact_map(&self) -> Result<()> {
        let Some(file) = self.output.file() else { return Ok(()) };
        let map = DiffMap::of_whole(&file.as_it_is_now()?, &self.job.control)?;
        map.reason.map_or(Ok(()), |reason| Err(self.inexact(&reason)))
    }

    fn inexact(&self, reason: &str) -> Error {
        let way_out = "make the diff on ext4, XFS or btrfs; to keep it here, put it into an archive \
                       (holecopy pack), which carries the map";
        DiffMap::refusal(self.output.name(), Op::Create, reason, way_out)
    }

    /// Writes the changes of an image that has no base. Then gives the diff its name, unless one of
    /// the image's sources has changed. It fills in three fields of the report first.
    pub(crate) fn write(
        self,
        image: &Image<'_>,
        [runs, diff_bytes, length]: [&mut u64; 3],
    ) -> Result<()> {
        let (job, control, totals) =
            (self.job, &self.job.control, image.totals(PAGE, &self.job.control)?);
        (*runs, *diff_bytes, *length) = (totals.runs, totals.diff_bytes, image.length);
        if let Some(run) = totals.ragged {
            return Err(not_whole_pages(run, Op::Create, self.output.name()));
        }
        control.set_total(image.length);
        control.counts.data_expected.set(control.counts.data_done.get() + totals.diff_bytes);
        control.enter(Phase::Copy)?;
        let start = Start::Blank { length: image.length, data: totals.diff_bytes };
        let sink = Sink::new(job, &*self.output, &self.counts, start)?;
        let nothing = BaseRuns::Exact(&mut iter::empty());
        Ladder { image, sink: &sink, algorithm: None }.write(nothing, None, &mut || {})?;
        sink.finish()?;

        if self.output.is_durable() {
            control.enter(Phase::Sync)?;
        }
        self.require_exact_map()?;
        let changes = || image.changes(0).map(|piece| piece.place());
        let checked = self.output.file().map_or(Ok(()), |it| check_map(it, changes, control));
        checked.map_err(|error| match error.kind() {
            ErrorKind::InexactMap => self.inexact("its filesystem has not kept its holes in place"),
            _ => error,
        })?;
        image.check()?;
        self.output.commit(control)
    }
}
