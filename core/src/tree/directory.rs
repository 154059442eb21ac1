//! A directory of the source and its copy, from when the copy is made until it is finished.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::iter;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use super::Tree;
use super::collisions::Names;
use crate::control::lock;
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::file::{Filesystem, Kind, describe};
use crate::metadata::{OnError, Transfer};
use crate::options::{Preserve, SyncMode};
use crate::publish::creation_error;
use crate::sys::{self, DIRECTORY, Errno, Identity, Node, OFlags, Status};

pub(super) struct Handles {
    pub source: OwnedFd,
    pub copy: OwnedFd,
}

/// One of the two directories, as it was when it was first opened.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub status: Status,
    pub filesystem: Filesystem,
}

impl Side {
    pub(super) fn of(fd: BorrowedFd<'_>, parent: Option<&Self>, name: Name<'_>) -> Result<Self> {
        let status = sys::status(fd).during(Op::Stat, name)?;
        let filesystem =
            parent.map_or_else(|| Filesystem::of(fd), |it| it.filesystem_of(fd, &status));
        Ok(Self { status, filesystem })
    }

    /// Makes sure that a directory that has been opened again is still this one.
    pub(super) fn verify(&self, fd: OwnedFd, name: Name<'_>) -> Result<OwnedFd> {
        if sys::status(fd.as_fd()).during(Op::Stat, name)?.identity != self.status.identity {
            let cause = "it changed during the job: it was moved or replaced";
            return Err(name.refused(Op::Open, ErrorKind::SourceChanged, cause));
        }
        Ok(fd)
    }

    pub(super) fn filesystem_of(&self, entry: BorrowedFd<'_>, status: &Status) -> Filesystem {
        let is_same = status.identity.device == self.status.identity.device;
        if is_same { self.filesystem } else { Filesystem::of(entry) }
    }
}

/// The directories of both sides that are being worked on, each with the number of times. It spares
/// a new directory a comparison with every one above it.
#[derive(Default)]
pub(super) struct Unfinished(Mutex<HashMap<Identity, usize>>);

impl Unfinished {
    fn add(&self, sides: [&Side; 2]) {
        let mut counts = lock(&self.0);
        sides.iter().for_each(|side| *counts.entry(side.status.identity).or_default() += 1);
    }

    fn remove(&self, sides: [&Side; 2]) {
        let mut counts = lock(&self.0);
        for identity in sides.map(|side| side.status.identity) {
            if let Some(count @ 2..) = counts.remove(&identity) {
                counts.insert(identity, count - 1);
            }
        }
    }

    fn has(&self, status: &Status) -> bool {
        lock(&self.0).contains_key(&status.identity)
    }
}

/// It holds no descriptor, so a tree may be deeper than the process can have files open.
pub(super) struct Directory {
    pub parent: Option<Arc<Directory>>,
    pub name: Box<OsStr>,
    pub depth: usize,
    pub source: Side,
    pub copy: Side,
    /// The one `syncfs` at the end is not asked for, or would not answer for this directory.
    pub syncs_each: bool,
    /// The mode of a directory that was there already, and had to be opened up.
    old_mode: Option<u32>,
    /// The tasks and subdirectories that are not done.
    pending: AtomicUsize,
    pub handles: Mutex<Weak<Handles>>,
    pub names: Mutex<Names>,
}

/// The two paths of an entry, made only if a message needs them.
pub(super) fn with_names<T>(
    tree: &Tree<'_>,
    entry: &(dyn Fn() -> PathBuf + Sync),
    work: impl FnOnce([Name<'_>; 2]) -> Result<T>,
) -> Result<T> {
    let below = |root: &Path| match entry() {
        entry if entry.as_os_str().is_empty() => root.to_owned(),
        entry => root.join(entry),
    };
    let (source, copy) = (|| below(tree.source), || below(tree.destination));
    work([Name::Lazy(&source), Name::Lazy(&copy)]).map_err(|error| error.with_entry(entry()))
}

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
        Err(Errno::NOTDIR | Errno::LOOP) if !tree.options.overwrite => {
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

/// Whether `syncfs` writes this filesystem's files, and fails if it could not. An overlay passes
/// the call down but not the errors up, and OpenZFS keeps its write errors to itself.
fn reports_at_syncfs(kind: Kind) -> bool {
    !kind.is_remote() && !matches!(kind, Kind::Overlay | Kind::Other("zfs"))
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
            !reports_at_syncfs(copy.filesystem.kind) || parent.as_ref().is_some_and(is_elsewhere);
        let syncs_each =
            tree.sync == SyncMode::Each || tree.sync == SyncMode::End && escapes_syncfs;
        tree.note_waiting(|| {
            syncs_each || [source, copy].iter().any(|it| it.filesystem.kind.is_remote())
        });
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

    /// This directory, and each one above it.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |directory| directory.parent.as_deref())
    }

    /// The path below the roots.
    pub(super) fn path(&self) -> PathBuf {
        let names: Vec<_> = self.ancestors().take(self.depth).map(|it| &*it.name).collect();
        names.into_iter().rev().collect()
    }

    /// The ancestors, or nothing if it is sure that `other` is not in it on either side.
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

    pub(super) fn hold(&self) {
        self.pending.fetch_add(1, Ordering::Relaxed);
    }

    /// Says whether that was the last hold, so that the directory is to be finished.
    pub(super) fn release(&self, tree: &Tree<'_>) -> bool {
        let is_last = self.pending.fetch_sub(1, Ordering::AcqRel) == 1;
        if is_last {
            tree.unfinished.remove([&self.source, &self.copy]);
        }
        is_last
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
        *lock(&self.names) = Names::default();
        let (source, copy) = (Node::Open(handles.source.as_fd()), Node::Open(handles.copy.as_fd()));
        if let Some(mode) = self.old_mode.filter(|_| !tree.keep.keeps(Preserve::MODE)) {
            tree.keep.settle(copy.set_mode(mode), (Op::Chmod, to, None), on_error)?;
        }
        let metadata = tree.keep.read(source, &self.source.status, from, on_error)?;
        let (created_as, kind) = (&self.copy.status, self.copy.filesystem.kind);
        let ends = Transfer { source, copy, created_as, kind, names: [from, to], on_error };
        let accepted = tree.keep.apply(&metadata, &ends, &tree.job.control)?;
        tree.keep.confirm(&accepted, (copy, kind), to, on_error)?;
        match self.syncs_each.then(|| sys::sync(handles.copy.as_fd())) {
            // With `EINVAL` the filesystem says that it has no such call for directories.
            None | Some(Err(Errno::INVAL)) => Ok(()),
            Some(result) => result.during(Op::Sync, to),
        }
    }
}

impl Drop for Directory {
    /// Frees the chain of parents in a loop, since recursion would overflow the stack.
    fn drop(&mut self) {
        let mut parent = self.parent.take();
        while let Some(mut last) = parent.and_then(Arc::into_inner) {
            parent = last.parent.take();
        }
    }
}
