//! Writes a diff whose map is exact, or none.

use std::iter;
use std::path::Path;

use super::base_map::{check_diff, require_exact_map};
use crate::control::FileCounts;
use crate::destination::{NewFile, Output, Start, create};
use crate::engine::{BaseRuns, Ladder, Sink};
use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::source::Image;
use crate::values::{Extent, PAGE, Phase};
use crate::workers::Job;

const IF_INEXACT: (Op, &str) = (
    Op::Create,
    "make the diff on ext4, XFS or btrfs; to keep it here, put it into an archive (holecopy pack), \
     which carries the map",
);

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
        require_exact_map(&*output, IF_INEXACT, &job.control)?;
        Ok(Self { job, output, counts: FileCounts::new(&job.control.counts) })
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
        check_diff(&*self.output, || image.changes(0).map(|it| it.place()), IF_INEXACT, control)?;
        image.check()?;
        self.output.commit(control)
    }
}
