//! Sharing blocks. Nothing is predicted: the filesystem is asked, and its refusal remembered.

use std::sync::atomic::Ordering;

use super::Output;
use crate::control::lock;
use crate::error::{Error, ErrorKind, Name, Op, Result, describe};
use crate::file::File;
use crate::source::Source;
use crate::sys::{self, Errno};
use crate::values::{Fallback, Range, Reflink};
use crate::workers::Job;

/// Makes one attempt. A refusal is `Ok(Err(..))`, and a full disk is an error.
pub(super) fn attempt_clone(
    job: &Job<'_>,
    source: &File<'_>,
    destination: &File<'_>,
    range: Range,
) -> Result<Result<(), Fallback>> {
    let mounts = [source, destination].map(|file| (file.status.identity.device, file.status.mount));
    if job.reflink == Reflink::Never {
        return Ok(Err(Fallback::CloneDisabled));
    } else if let Some((_, why)) = lock(&job.refusals).iter().find(|(known, _)| *known == mounts) {
        return Ok(Err(*why));
    }
    let (from, to) =
        ((source.fd(), range.source_offset), (destination.fd(), range.destination_offset));
    let why = match sys::clone_range(from, to, range.length) {
        Ok(()) => return Ok(Ok(())),
        Err(errno) if sys::is_full(errno) => return Err(destination.name.failed(Op::Clone, errno)),
        // This says nothing of the next file, which may lie on another layer of the overlay, or
        // on another mount that the kernel does not tell apart.
        Err(Errno::XDEV) if source.capabilities.borrows_pages || mounts[0] == mounts[1] => {
            return Ok(Err(Fallback::CrossFilesystem));
        }
        Err(Errno::XDEV) => Fallback::CrossFilesystem,
        Err(Errno::OPNOTSUPP | Errno::NOTTY | Errno::NOSYS) => Fallback::CloneUnsupported,
        Err(_) => return Ok(Err(Fallback::CloneRefused)),
    };
    lock(&job.refusals).push((mounts, why));
    Ok(Err(why))
}

/// As `attempt_clone`, into an empty file. btrfs clones a `nodatacow` file only into another, so a file
/// that this job has made takes that flag.
fn attempt_into_empty(
    job: &Job<'_>,
    source: &File<'_>,
    destination: &File<'_>,
    range: Range,
) -> Result<Result<(), Fallback>> {
    let outcome = attempt_clone(job, source, destination, range)?;
    let takes_flag = outcome == Err(Fallback::CloneRefused)
        && !destination.is_callers
        && sys::is_nodatacow(source.fd())
        && !sys::is_nodatacow(destination.fd())
        && sys::set_nodatacow(destination.fd(), true).is_ok();
    if !takes_flag {
        return Ok(outcome);
    }
    let outcome = attempt_clone(job, source, destination, range)?;
    if outcome.is_err() {
        // A plain copy keeps its checksums.
        let _ = sys::set_nodatacow(destination.fd(), false);
    }
    Ok(outcome)
}

fn refusal(source: Name<'_>, why: Fallback) -> Error {
    let (cause, errno) = match why {
        Fallback::CrossFilesystem => ("the destination is on another filesystem", Errno::XDEV),
        Fallback::CloneUnsupported => ("its filesystem cannot share blocks", Errno::OPNOTSUPP),
        _ => ("its filesystem will not share these blocks", Errno::INVAL),
    };
    let cause = format!("{cause} ({})", describe(errno));
    let error = source.refused(Op::Clone, ErrorKind::Unsupported, cause).with_errno(errno);
    error.advising(", and `reflink=always` rules out a copy")
}

/// Notes why there is no clone, and fails if one was demanded.
pub(crate) fn do_without_clone(job: &Job<'_>, source: Name<'_>, why: Fallback) -> Result<()> {
    job.control.counts.fell_back(why);
    if job.reflink == Reflink::Always { Err(refusal(source, why)) } else { Ok(()) }
}

/// Asks whether `source` could be cloned, by cloning the nothing that lies past its end. If it has
/// grown, that is something: `destination` must be a file whose bytes do not matter.
pub(crate) fn can_clone(job: &Job<'_>, source: &File<'_>, destination: &File<'_>) -> Result<bool> {
    match attempt_into_empty(job, source, destination, Range::new(source.status.length, 0, 0))? {
        Ok(()) => Ok(true),
        Err(why) => do_without_clone(job, source.name, why).map(|()| false),
    }
}

/// Makes the output a clone of all of `source`, and gives its length; or gives `None`.
pub(crate) fn clone_file(
    job: &Job<'_>,
    source: &dyn Source,
    output: &dyn Output,
) -> Result<Option<u64>> {
    let Some((source, destination)) = source.file().zip(output.file()) else {
        return do_without_clone(job, source.name(), Fallback::CloneUnsupported).map(|()| None);
    };
    let mut length = source.status.length;
    // An odd tail can only be cloned to the end of a file.
    if destination.status.length > length {
        if !can_clone(job, source, destination)? {
            return Ok(None);
        }
        destination.resize(length)?;
    }
    // With an explicit length, the kernel fails a clone that came up short.
    let mut outcome = attempt_into_empty(job, source, destination, Range::new(0, 0, length))?;
    let may_be_live = matches!(outcome, Ok(()) | Err(Fallback::CloneRefused));
    if may_be_live && source.status_now()?.length != length {
        // Only a clone "to the end" is a snapshot of a file whose length keeps changing.
        destination.resize(0)?;
        outcome = attempt_into_empty(job, source, destination, Range::new(0, 0, 0))?;
        length = destination.status_now()?.length;
    } else if outcome.is_ok() && destination.status_now()?.length != length {
        destination.resize(0)?;
        outcome = Err(Fallback::CloneRefused);
    }
    job.has_cloned.fetch_or(outcome.is_ok() && length > 0, Ordering::Relaxed);
    outcome.map_or_else(
        |why| do_without_clone(job, source.name, why).map(|()| None),
        |()| Ok(Some(length)),
    )
}
