//! Opens the source, and makes or opens the destination, unless one lies within the other.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::directory::{Directory, Handles, Side};
use super::directory_steps::make_or_open;
use super::shared::Tree;
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::file::Root;
use crate::sys::{self, DIRECTORY, Identity, OFlags, PASS_THROUGH};

pub(super) struct Roots {
    pub directory: Arc<Directory>,
    pub handles: Arc<Handles>,
    /// The directory that names the copy.
    pub parent: OwnedFd,
    pub is_new: bool,
}

impl Roots {
    pub(super) fn open(tree: &Tree<'_>) -> Result<Self> {
        let (from, to) = (Name::Path(tree.source), Name::Path(tree.destination));
        let source = Root::source(&tree.job.control).open(tree.source, DIRECTORY, Op::Open)?;
        let source_side = Side::of(source.as_fd(), None, from)?;

        // With a slash at its end, a symlink would be followed.
        let path = tree.destination.as_os_str().as_bytes();
        let trimmed =
            &path[..path.iter().rposition(|byte| *byte != b'/').map_or(0, |last| last + 1)];
        let path = if trimmed.is_empty() && !path.is_empty() { b"/." } else { trimmed };
        let root = Root::destination(&tree.job.control);
        let (parent, leaf) = root.open_parent(OsStr::from_bytes(path), (Op::Create, to))?;
        let existing = sys::open(parent.as_fd(), leaf, PASS_THROUGH | OFlags::NOFOLLOW);
        let place = existing.as_ref().unwrap_or(&parent).as_fd();
        if lies_within(tree, place, source_side.status.identity)? {
            let cause = "it is the source, or lies inside it";
            return Err(to.refused(Op::Create, ErrorKind::SameFile, cause));
        }

        let (copy, is_new) = make_or_open(tree, parent.as_fd(), leaf, || Ok(()), to)?;
        if !is_new
            && !tree.options.reuses_directories()
            && !is_empty(copy.as_fd()).during(Op::List, to)?
        {
            let error = to.refused(Op::Create, ErrorKind::Exists, "it exists and is not empty");
            return Err(error.advising("; set `overwrite` to copy into it"));
        }
        let sides = [source_side, Side::of(copy.as_fd(), None, to)?];
        let handles = Arc::new(Handles { source, copy });
        let directory = Directory::begin(tree, None, &handles, sides);
        Ok(Self { directory, handles, parent, is_new })
    }
}

/// What cannot be seen from here, as through a bind mount, the walk finds when it meets the copy.
fn lies_within(tree: &Tree<'_>, directory: BorrowedFd<'_>, outer: Identity) -> Result<bool> {
    let (mut at, mut last) = (sys::open(directory, ".".as_ref(), PASS_THROUGH), None);
    while let Ok(fd) = at {
        tree.job.control.checkpoint()?;
        let Ok(status) = sys::status(fd.as_fd()) else { break };
        if status.identity == outer {
            return Ok(true);
        } else if last.replace((status.identity, status.mount)) == last {
            break;
        }
        at = sys::open(fd.as_fd(), "..".as_ref(), PASS_THROUGH);
    }
    Ok(false)
}

fn is_empty(directory: BorrowedFd<'_>) -> sys::Result<bool> {
    let mut entries = Vec::new();
    while entries.is_empty() && sys::list_more(directory, &mut entries)? {}
    Ok(entries.is_empty())
}
