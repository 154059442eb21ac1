//! Gets one diff's ranges, or refuses it.

use std::borrow::Cow;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use crate::control::{Control, POLL_INTERVAL};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::extent::{Allowances, DiffMap, Objection};
use crate::file::Root;
use crate::format::{Bounds, SavedMap, read_map};
use crate::range_list::{check_ranges, try_push};
use crate::source::Source;
use crate::sys::{self, OFlags};
use crate::values::{Extent, Range};

/// What the diffs must fit, and what the caller accepts of them.
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    /// What errors say that the job cannot do.
    pub op: Op,
    /// The base's. Without one, the diffs must agree with each other.
    pub length: Option<u64>,
    /// What messages say has that length.
    pub owner: &'static str,
    pub allows_resize: bool,
    pub allowances: Allowances,
    /// Each diff must lie on what it was made for.
    pub checks_chain: bool,
}

/// A caller's ranges, without the empty ones.
pub(crate) fn checked<'a>(
    name: Name<'_>,
    ranges: &'a [Range],
    bounds: Bounds,
    op: Op,
    control: &Control<'_>,
) -> Result<Cow<'a, [Range]>> {
    control
        .watch(ranges, |ranges| check_ranges(ranges, bounds.diff_length))?
        .map_err(|cause| name.refused(op, ErrorKind::InvalidArgument, cause))?;
    let (mut list, mut filled) = (Cow::from(ranges), Vec::new());
    if ranges.iter().any(|it| it.length == 0) {
        ranges.iter().filter(|it| it.length > 0).try_for_each(|it| try_push(&mut filled, *it))?;
        list = filled.into();
    }
    match (list.last().map_or(0, Range::destination_end), bounds.base_length) {
        (end, length) if end > length && !bounds.allows_resize => {
            let cause =
                format!("its ranges reach to {end}, but {} has {length} bytes", bounds.owner);
            let error = name.refused(op, ErrorKind::LengthMismatch, cause);
            Err(error.advising(format!("; set `allow_resize` to extend {}", bounds.owner)))
        }
        _ => Ok(list),
    }
}

pub(crate) fn saved(
    path: &Path,
    diff: &dyn Source,
    bounds: Bounds,
    control: &Control<'_>,
) -> Result<SavedMap> {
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
    let fd = Root::source(control).open_promptly(path, OFlags::RDONLY)?;
    let read = |offset: u64, length: u64| {
        let mut bytes = vec![0; length.min(bounds.diff_length.saturating_sub(offset)) as usize];
        diff.read_exactly(control, &mut bytes, offset).map(|()| bytes)
    };
    let bounds = Bounds { looks_like_qcow2: read(0, 4)? == b"QFI\xfb", ..bounds };
    let map = read_map(Stream(fd.as_fd(), name, control), name, bounds)?;
    match map.rounding {
        Some(rounding) if !sys::is_zero(&read(rounding.offset, rounding.length)?) => {
            let (length, owner) = (bounds.base_length, bounds.owner);
            let cause = format!("it has data past the end of {owner}, which has {length} bytes");
            let error = name.refused(Op::ReadMap, ErrorKind::LengthMismatch, cause);
            Err(error
                .advising("; the map was made for another file, unless `allow_resize` is meant"))
        }
        _ => Ok(map),
    }
}

pub(super) fn check_length(
    (op, name): (Op, Name<'_>),
    diff_length: u64,
    (owner, base_length): (&str, u64),
) -> Result<()> {
    if diff_length == base_length {
        return Ok(());
    }
    let cause = format!("it has {diff_length} bytes, but {owner} has {base_length}");
    let error = name.refused(op, ErrorKind::LengthMismatch, cause);
    Err(error.advising(
        "; one of them was cut or is of another guest, and only if the guest's memory has changed \
         its size, set `allow_resize`",
    ))
}

/// The ranges that a diff's filesystem shows, if they can be believed.
pub(super) fn discovered(
    source: &dyn Source,
    Fit { op, allowances, .. }: Fit,
    control: &Control<'_>,
) -> Result<Vec<Range>> {
    let (file, name) = (source.file(), source.name());
    let mut map = source.diff_map(Extent::new(0, source.length()), control)?;
    let mut run = map.next(file, name)?;
    if let Some(objection) = map.objection(file, run, allowances, control)? {
        return Err(refusal(name, op, &objection));
    }
    let mut ranges = Vec::new();
    while let Some(extent) = run {
        control.checkpoint()?;
        try_push(&mut ranges, extent.into())?;
        run = map.next(file, name)?;
    }
    // A map that was taken while the diff was written must not be acted on.
    source.check()?;
    Ok(ranges)
}

/// Each way out that this names leads past the objection.
fn refusal(name: Name<'_>, op: Op, objection: &Objection) -> Error {
    const RANGES: &str = "give the diff's ranges, from the dirty-page bitmap or from a map that \
         was saved (holecopy map --json) while it was exact (`map_file|ranges`)";
    let (reason, way_out) = match objection {
        Objection::Inexact(reason) | Objection::Misleading(reason) => (reason, RANGES.to_owned()),
        Objection::Dense(reason) => {
            let dense = "if it was made that way, set `allow_dense_diff`";
            (reason, format!("{dense}; otherwise {RANGES}"))
        }
    };
    DiffMap::refusal(name, op, reason, &way_out)
}
