//! Opens the diffs, and gets each one's ranges or refuses it.

use std::borrow::Cow;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use super::lock::open_input;
use crate::control::{Control, POLL_INTERVAL};
use crate::engine::{Input, Job, RangeCloner};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::extent::{Allowances, DiffMap, Objection};
use crate::file::File;
use crate::format::{Bounds, SavedMap, read_map};
use crate::options::MergeOptions;
use crate::plan::{Layer, Origin};
use crate::range_list::{check_ranges, try_push};
use crate::sys::{self, OFlags};
use crate::values::{Diff, Phase, Range};

/// With more diffs than this, a second descriptor for each would be too many.
const FEW_DIFFS: usize = 64;

struct OpenDiff<'a> {
    given: &'a Diff,
    file: File<'a>,
    /// The bytes to take from it.
    ranges: Cow<'a, [Range]>,
    /// The bytes that its map file clears.
    zeros: Vec<Range>,
}

/// Oldest first.
pub(super) struct Diffs<'a>(Vec<OpenDiff<'a>>);

impl<'a> Diffs<'a> {
    pub(super) fn open(given: &'a [Diff], control: &Control<'_>) -> Result<Self> {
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
        let open = |given: &'a Diff| {
            let file = open_input(&given.path, control)?;
            Ok(OpenDiff { given, file, ranges: Cow::default(), zeros: Vec::new() })
        };
        given.iter().map(open).collect::<Result<_>>().map(Self)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &File<'a>> {
        self.0.iter().map(|diff| &diff.file)
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = Input<'_>> {
        self.files().map(|file| {
            let mut input = Input::new(file);
            input.may_reopen = self.0.len() <= FEW_DIFFS;
            input
        })
    }

    pub(super) fn cloners<'b>(
        &'b self,
        job: &'b Job<'b>,
        result: &'b File<'b>,
    ) -> Vec<RangeCloner<'b>> {
        let cloner = |OpenDiff { given, file, .. }: &'b OpenDiff<'_>| {
            let mut cloner = RangeCloner::new(job, file, result);
            // The caller's ranges may cover holes of the file.
            cloner.clones_only_data = given.ranges.is_some() || given.map_file.is_some();
            cloner
        };
        self.0.iter().map(cloner).collect()
    }

    pub(super) fn map(
        &mut self,
        job: &Job<'_>,
        base: &File<'_>,
        options: &MergeOptions<'_>,
    ) -> Result<()> {
        job.control.enter(Phase::Map)?;
        let allowances = Allowances {
            trusts_seeks: options.trust_diff_map,
            allows_dense: options.allow_dense_diff,
        };
        for OpenDiff { given, file, ranges, zeros } in &mut self.0 {
            let bounds = Bounds {
                base_length: base.status.length,
                allows_resize: options.allow_resize,
                diff_length: file.status.length,
                looks_like_qcow2: false,
            };
            (*ranges, *zeros) = match (&given.ranges, &given.map_file) {
                (Some(ranges), _) => {
                    (checked(file, ranges, bounds, &job.control)?.into(), Vec::new())
                }
                (_, Some(path)) => {
                    let map = saved(path, file, bounds, &job.control)?;
                    (map.data.into(), map.zeros)
                }
                _ => (discovered(file, bounds, allowances, &job.control)?.into(), Vec::new()),
            };
        }
        Ok(())
    }

    pub(super) fn layers(&self) -> Vec<Layer<'_>> {
        let both = self.0.iter().enumerate().flat_map(|(index, diff)| {
            [
                Layer::of_diff(index, &diff.ranges),
                Layer { origin: Origin::Zeros, ranges: &diff.zeros },
            ]
        });
        both.filter(|layer| !layer.ranges.is_empty()).collect()
    }
}

fn checked<'a>(
    file: &File<'_>,
    ranges: &'a [Range],
    bounds: Bounds,
    control: &Control<'_>,
) -> Result<&'a [Range]> {
    check_ranges(control.watch(ranges), bounds.diff_length)
        .map_err(|cause| file.name.refused(Op::Merge, ErrorKind::InvalidArgument, cause))?;
    control.checkpoint()?;
    match (Layer::of_diff(0, ranges).end(), bounds.base_length) {
        (end, length) if end > length && !bounds.allows_resize => {
            let cause = format!("its ranges reach to {end}, but the base has {length} bytes");
            let error = file.name.refused(Op::Merge, ErrorKind::LengthMismatch, cause);
            Err(error.advising("; set `allow_resize` to extend the base"))
        }
        _ => Ok(ranges),
    }
}

fn saved(path: &Path, diff: &File<'_>, bounds: Bounds, control: &Control<'_>) -> Result<SavedMap> {
    struct Stream<'a>(BorrowedFd<'a>, Name<'a>, &'a Control<'a>);

    impl io::Read for Stream<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let Self(fd, name, control) = *self;
            loop {
                control.checkpoint()?;
                if sys::await_input(fd, POLL_INTERVAL).during(Op::ReadMap, name)? {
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
    let read = |offset: u64, length: u64| {
        let mut bytes = vec![0; length.min(bounds.diff_length.saturating_sub(offset)) as usize];
        diff.read_exactly(&mut bytes, offset).map(|()| bytes)
    };
    let bounds = Bounds { looks_like_qcow2: read(0, 4)? == b"QFI\xfb", ..bounds };
    let map = read_map(Stream(fd.as_fd(), name, control), name, bounds)?;
    match map.rounding {
        Some(rounding) if !sys::is_zero(&read(rounding.offset, rounding.length)?) => {
            let length = bounds.base_length;
            let cause = format!("it has data past the end of the base, which has {length} bytes");
            let error = name.refused(Op::ReadMap, ErrorKind::LengthMismatch, cause);
            Err(error
                .advising("; the map was made for another file, unless `allow_resize` is meant"))
        }
        _ => Ok(map),
    }
}

fn discovered(
    file: &File<'_>,
    bounds: Bounds,
    allowances: Allowances,
    control: &Control<'_>,
) -> Result<Vec<Range>> {
    if bounds.base_length != bounds.diff_length && !bounds.allows_resize {
        let Bounds { diff_length, base_length, .. } = bounds;
        let cause = format!("it has {diff_length} bytes, but the base has {base_length}");
        let error = file.name.refused(Op::Merge, ErrorKind::LengthMismatch, cause);
        return Err(error.advising("; set `allow_resize` if that is meant"));
    }
    let mut map = DiffMap::of_whole(file, control)?;
    let mut run = map.next(file, file.name)?;
    if let Some(objection) = map.objection(file, run, allowances, control)? {
        return Err(refusal(file, &objection));
    }
    let mut ranges = Vec::new();
    while let Some(extent) = run {
        control.checkpoint()?;
        try_push(&mut ranges, extent.into())?;
        run = map.next(file, file.name)?;
    }
    // A map that was taken while the diff was written must not be acted on.
    file.check_unchanged()?;
    Ok(ranges)
}

/// Each way out that this names leads past the objection.
fn refusal(file: &File<'_>, objection: &Objection) -> Error {
    const RANGES: &str = "give the diff's ranges, from the dirty-page bitmap or from a map that \
         was saved (holecopy map --json) while it was exact (`map_file|ranges`)";
    let (reason, way_out) = match objection {
        Objection::Inexact(reason) | Objection::Misleading(reason) => (reason, RANGES.to_owned()),
        Objection::Dense(reason) => {
            let dense = "if it was made that way, set `allow_dense_diff`";
            (reason, format!("{dense}; otherwise {RANGES}"))
        }
    };
    DiffMap::refusal(file, Op::Merge, reason, &way_out)
}
