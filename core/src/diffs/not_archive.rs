//! Keeps an archive's own bytes from being merged as a diff or as a base.
//!
//! A guest controls the first page of its memory, so content alone decides nothing. It is looked at
//! only if the file's length is not that of the memory.

use crate::archive::{begins_as_archive, begins_as_container};
use crate::error::{ErrorKind, Op, Result};
use crate::file::is_guest_length;
use crate::source::Source;
use crate::values::PAGE;
use crate::workers::Job;

/// What a job takes a file for, and what its errors say that it cannot do.
#[derive(Clone, Copy)]
pub(super) enum TakenAs {
    Base(Op),
    Diff(Op),
    Parent,
}

impl TakenAs {
    pub(super) fn op(self) -> Op {
        match self {
            Self::Base(op) | Self::Diff(op) => op,
            Self::Parent => Op::UseParent,
        }
    }
}

/// `fits` says whether the file has the length that the job's other inputs give the memory.
pub(super) fn refuse_archive(
    job: &Job<'_>,
    source: &dyn Source,
    fits: bool,
    role: TakenAs,
) -> Result<()> {
    let length = source.length();
    // Two archives may have one length, but hardly one of whole pages.
    if fits && length.is_multiple_of(PAGE) || source.runs().is_some() || source.has_false_size() {
        return Ok(());
    }
    let (op, what) =
        (role.op(), if matches!(role, TakenAs::Diff(_)) { "a diff" } else { "an image" });
    let (cause, way_out) = match role {
        _ if !begins_as_archive(job, source)? => {
            if fits || is_guest_length(length) || !begins_as_container(job, source)? {
                return Ok(());
            }
            ("a tar archive or a compressed file", "; give the file that it was made from")
        }
        TakenAs::Diff(Op::Merge | Op::Fold | Op::Open) => {
            ("an archive", "; set `is_archive|from_archives` to take the diff in it")
        }
        TakenAs::Parent => {
            ("an archive", "; take the parent from it (`Archive|parent_from_archive`)")
        }
        TakenAs::Base(Op::Merge) => (
            "an archive",
            "; unpack it first, or merge from it into a new file (`Archive|base_from_archive`)",
        ),
        TakenAs::Base(_) => (
            "an archive",
            "; unpack it first, or take the base from it (`Archive|base_from_archive`)",
        ),
        _ => ("an archive", "; unpack it first"),
    };
    let cause = format!("it is {cause}, and not {what} itself");
    Err(source.name().refused(op, ErrorKind::LengthMismatch, cause).advising(way_out))
}
