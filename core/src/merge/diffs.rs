//! Opens the diffs, and gets each one's ranges or refuses it.

use std::borrow::Cow;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use crate::control::{Control, NAP, Phase};
use crate::engine::Job;
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::extent::{Bounds, Leeway, Objection, Survey, read_map};
use crate::file::File;
use crate::options::MergeOptions;
use crate::plan::Layers;
use crate::range::{Diff, Range, check_ranges};
use crate::sys::{self, OFlags};

pub(super) struct Diffs<'a> {
    given: &'a [Diff],
    pub files: Vec<File<'a>>,
    ranges: Vec<Cow<'a, [Range]>>,
}

impl<'a> Diffs<'a> {
    pub(super) fn open(given: &'a [Diff]) -> Result<Self> {
        if given.is_empty() {
            return Err(Error::invalid_argument("a merge needs at least one diff"));
        } else if let Some(diff) =
            given.iter().find(|it| it.ranges.is_some() && it.map_file.is_some())
        {
            let cause = "it has both ranges and a map file; give one of them";
            return Err(Name::Path(&diff.path).refused(
                Op::Merge,
                ErrorKind::InvalidArgument,
                cause,
            ));
        }
        let files = given.iter().map(|diff| File::open(&diff.path, OFlags::RDONLY));
        Ok(Self { given, files: files.collect::<Result<_>>()?, ranges: Vec::new() })
    }

    pub(super) fn map(
        &mut self,
        job: &Job<'_>,
        base: &File<'_>,
        options: &MergeOptions<'_>,
    ) -> Result<()> {
        job.control.enter(Phase::Map)?;
        let base_length = (!options.allow_resize).then_some(base.status.length);
        let leeway =
            Leeway { trusts_seeks: options.trust_diff_map, allows_dense: options.allow_dense_diff };
        for (diff, file) in self.given.iter().zip(&self.files) {
            let bounds = Bounds { base_length, diff_length: file.status.length };
            self.ranges.push(match (&diff.ranges, &diff.map_file) {
                (Some(ranges), _) => Cow::Borrowed(checked(file, ranges, bounds)?),
                (_, Some(map_file)) => Cow::Owned(saved(map_file, bounds, &job.control)?),
                _ => Cow::Owned(discovered(file, bounds, leeway, &job.control)?),
            });
        }
        Ok(())
    }

    pub(super) fn layers(&self) -> Vec<&[Range]> {
        self.ranges.iter().map(AsRef::as_ref).collect()
    }
}

fn checked<'a>(file: &File<'_>, ranges: &'a [Range], bounds: Bounds) -> Result<&'a [Range]> {
    check_ranges(ranges, bounds.diff_length)
        .map_err(|cause| file.name.refused(Op::Merge, ErrorKind::InvalidArgument, cause))?;
    match (Layers(&[ranges]).end(), bounds.base_length) {
        (end, Some(length)) if end > length => {
            let cause = format!(
                "its ranges reach to {end}, but the base has {length} bytes; set allow_resize to \
                 extend the base"
            );
            Err(file.name.refused(Op::Merge, ErrorKind::LengthMismatch, cause))
        }
        _ => Ok(ranges),
    }
}

fn saved(path: &Path, bounds: Bounds, control: &Control<'_>) -> Result<Vec<Range>> {
    struct Stream<'a>(BorrowedFd<'a>, Name<'a>, &'a Control<'a>);

    impl io::Read for Stream<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let Self(fd, name, control) = *self;
            loop {
                control.checkpoint()?;
                if sys::await_input(fd, NAP).during(Op::ReadMap, name)? {
                    match sys::read(fd, buffer) {
                        Err(sys::Errno::AGAIN) => {}
                        result => return Ok(result.during(Op::ReadMap, name)?),
                    }
                }
            }
        }
    }

    // It is read once from its start, so it may be a pipe, which must not hold up a cancel.
    let name = Name::Path(path);
    let fd =
        sys::open_promptly(sys::CWD, path.as_os_str(), OFlags::RDONLY).during(Op::Open, name)?;
    read_map(Stream(fd.as_fd(), name, control), name, bounds)
}

fn discovered(
    file: &File<'_>,
    bounds: Bounds,
    leeway: Leeway,
    control: &Control<'_>,
) -> Result<Vec<Range>> {
    if let Some(length) = bounds.base_length.filter(|length| *length != bounds.diff_length) {
        let cause = format!(
            "it has {} bytes, but the base has {length}; set allow_resize if that is meant",
            bounds.diff_length
        );
        return Err(file.name.refused(Op::Merge, ErrorKind::LengthMismatch, cause));
    }
    let mut survey = Survey::of_whole(file, control)?;
    let mut run = survey.next(file, file.name)?;
    if let Some(objection) = survey.objection(file, run, leeway, control)? {
        return Err(refusal(file, &objection));
    }
    let mut ranges = Vec::new();
    while let Some(extent) = run {
        control.checkpoint()?;
        ranges.push(extent.into());
        run = survey.next(file, file.name)?;
    }
    // A map that was taken while the diff was written must not be acted on.
    file.check_unchanged()?;
    Ok(ranges)
}

/// Each way out that this names leads past the objection.
fn refusal(file: &File<'_>, objection: &Objection) -> Error {
    const RANGES: &str = "give the diff's ranges, from the dirty-page bitmap or from a map that \
         was saved (holecopy map --json) while it was exact: --ranges, or the diff's map_file";
    let (reason, way_out) = match objection {
        Objection::Inexact(reason) | Objection::Misleading(reason) => (reason, RANGES.to_owned()),
        Objection::Dense(reason) => {
            let dense = "if it was made that way, set allow_dense_diff (--allow-dense-diff)";
            (reason, format!("{dense}; otherwise {RANGES}"))
        }
    };
    Survey::refusal(file, Op::Merge, reason, &way_out)
}
