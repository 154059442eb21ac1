//! Making the copy of a directory, and finishing it.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, Mutex};

use super::directory::{Directory, Handles, Side};
use super::known_names::KnownNames;
use super::shared::Tree;
use crate::control::lock;
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::file::describe;
use crate::metadata::{OnError, Transfer};
use crate::publish::creation_error;
use crate::sys::{self, DIRECTORY, Errno, Node, OFlags, Status};
use crate::values::{Preserve, SyncMode};

/// Makes the directory for a copy, or opens one that is there if `may_reuse` lets it. Says whether
/// it is new.
pub(super) fn make_or_open(
    tree: &Tree<'_>,
    parent: BorrowedFd<'_>,
    leaf: &OsStr,
    may_reuse: impl FnOnce() -> Result<()>,
    name: Name<'_>,
) -> Result<(OwnedFd, bool)> {
    // Nobody else gets in until it is finished.
    let mode = if tree.keep.keeps(Preserve::MODE) { 0o700 } else { 0o777 };
    let is_new = match sys::make_directory(parent, leaf, mode) {
        Err(Errno::EXIST) => may_reuse().map(|()| false)?,
        Err(errno) => return Err(creation_error(parent, name, errno)),
        Ok(()) => true,
    };
    match sys::open(parent, leaf, DIRECTORY | OFlags::NOFOLLOW) {
        Err(Errno::NOTDIR | Errno::LOOP) if !tree.options.reuses_directories() => {
            Err(name.failed(Op::Create, Errno::EXIST))
        }
        Err(Errno::NOTDIR | Errno::LOOP) => {
            let kind = sys::status_at(parent, leaf, false).ok().and_then(|status| status.kind);
            let cause = format!("it is {}, which a directory does not replace", describe(kind));
            Err(name.refused(Op::Create, ErrorKind::WrongType, cause).with_errno(Errno::NOTDIR))
        }
        result => Ok((result.during(Op::Open, name)?, is_new)),
    }
}

impl Directory {
    /// Readies a copy to be filled. It is pending once, for the one who lists it.
    pub(super) fn begin(
        tree: &Tree<'_>,
        place: Option<(&Arc<Self>, Box<OsStr>)>,
        handles: &Arc<Handles>,
        [source, mut copy]: [Side; 2],
    ) -> Arc<Self> {
        let (mode, mut old_mode) = (copy.status.permissions, None);
        if mode & 0o700 != 0o700 && Node::Open(handles.copy.as_fd()).set_mode(mode | 0o700).is_ok()
        {
            (copy.status.permissions, old_mode) = (mode | 0o700, Some(mode));
        }
        let (parent, name) = place.map(|(parent, name)| (parent.clone(), name)).unzip();
        let is_elsewhere = |it: &Arc<Self>| {
            it.syncs_each || it.copy.status.identity.device != copy.status.identity.device
        };
        let escapes_syncfs =
            copy.capabilities.escapes_syncfs || parent.as_ref().is_some_and(is_elsewhere);
        let syncs_each =
            tree.sync == SyncMode::Each || tree.sync == SyncMode::End && escapes_syncfs;
        if syncs_each || [source, copy].iter().any(|it| it.capabilities.is_remote) {
            tree.note_always_waits();
        }
        parent.iter().for_each(|parent| parent.hold());
        tree.counts.directories.add(1);
        tree.unfinished.add([&source, &copy]);
        Arc::new(Self {
            depth: parent.as_ref().map_or(0, |parent| parent.depth + 1),
            parent,
            name: name.unwrap_or_default(),
            source,
            copy,
            syncs_each,
            old_mode,
            pending: 1.into(),
            handles: Mutex::new(Arc::downgrade(handles)),
            names: Mutex::default(),
        })
    }

    /// The ancestors, or nothing if it is sure that `other` is not among them on either side.
    pub(super) fn ancestors_that_may_hold(
        &self,
        tree: &Tree<'_>,
        other: &Status,
    ) -> impl Iterator<Item = &Self> {
        self.ancestors().take(if tree.unfinished.has(other) { usize::MAX } else { 0 })
    }

    /// Refuses a subdirectory of the source that would make the copy endless.
    pub(super) fn check_subdirectory(
        &self,
        tree: &Tree<'_>,
        source: &Status,
        name: Name<'_>,
    ) -> Result<()> {
        for above in self.ancestors_that_may_hold(tree, source) {
            if above.source.status.identity == source.identity {
                return Err(name.refused(
                    Op::Copy,
                    ErrorKind::Loop,
                    "it leads back to a directory above it",
                ));
            } else if above.copy.status.identity == source.identity {
                let cause = "it is part of the copy, which must not lie inside its source";
                return Err(name.refused(Op::Copy, ErrorKind::SameFile, cause));
            }
        }
        Ok(())
    }

    /// Gives the copy its metadata, now that nothing more is made in it.
    pub(super) fn finish(
        &self,
        tree: &Tree<'_>,
        handles: &Handles,
        [from, to]: [Name<'_>; 2],
        on_error: OnError<'_>,
    ) -> Result<()> {
        // The table of hard links may keep this directory until the job ends.
        *lock(&self.names) = KnownNames::default();
        let (source, copy) = (Node::Open(handles.source.as_fd()), Node::Open(handles.copy.as_fd()));
        if let Some(mode) = self.old_mode.filter(|_| !tree.keep.keeps(Preserve::MODE)) {
            tree.keep.settle(copy.set_mode(mode), (Op::Chmod, to, None), on_error)?;
        }
        let metadata = tree.keep.read(source, &self.source.status, from, on_error)?;
        let (created_as, capabilities) = (&self.copy.status, &self.copy.capabilities);
        let ends = Transfer { source, copy, created_as, capabilities, names: [from, to], on_error };
        let accepted = tree.keep.apply(&metadata, &ends, &tree.job.control)?;
        tree.keep.confirm(&accepted, (copy, capabilities), to, on_error)?;
        match self.syncs_each.then(|| sys::sync(handles.copy.as_fd())) {
            // With `EINVAL` the filesystem says that it has no such call for directories.
            None | Some(Err(Errno::INVAL)) => Ok(()),
            Some(result) => result.during(Op::Sync, to),
        }
    }
}
