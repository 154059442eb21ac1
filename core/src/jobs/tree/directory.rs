//! A directory of the source and its copy, from when the copy is made until it is finished.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::iter;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use super::known_names::KnownNames;
use crate::control::lock;
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::file::Capabilities;
use crate::sys::{self, Identity, Status};

pub(super) struct Handles {
    pub source: OwnedFd,
    pub copy: OwnedFd,
}

/// One of the two directories, as it was when it was first opened.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub status: Status,
    pub capabilities: Capabilities,
}

impl Side {
    pub(super) fn of(fd: BorrowedFd<'_>, parent: Option<&Self>, name: Name<'_>) -> Result<Self> {
        let status = sys::status(fd).during(Op::Stat, name)?;
        let capabilities =
            parent.map_or_else(|| Capabilities::of(fd), |it| it.capabilities_of(fd, &status));
        Ok(Self { status, capabilities })
    }

    /// Makes sure that a directory that has been opened again is still this one.
    pub(super) fn verify(&self, fd: OwnedFd, name: Name<'_>) -> Result<OwnedFd> {
        if sys::status(fd.as_fd()).during(Op::Stat, name)?.identity != self.status.identity {
            let cause = "it changed during the job: it was moved or replaced";
            return Err(name.refused(Op::Open, ErrorKind::SourceChanged, cause));
        }
        Ok(fd)
    }

    pub(super) fn capabilities_of(&self, entry: BorrowedFd<'_>, status: &Status) -> Capabilities {
        let is_same = status.identity.device == self.status.identity.device;
        if is_same { self.capabilities } else { Capabilities::of(entry) }
    }
}

/// The directories of both sides that are being worked on, each with the number of times. It spares
/// a new directory a comparison with every one above it.
#[derive(Default)]
pub(super) struct Unfinished(Mutex<HashMap<Identity, usize>>);

impl Unfinished {
    pub(super) fn add(&self, sides: [&Side; 2]) {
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

    pub(super) fn has(&self, status: &Status) -> bool {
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
    pub old_mode: Option<u32>,
    /// The tasks and subdirectories that are not done.
    pub pending: AtomicUsize,
    pub handles: Mutex<Weak<Handles>>,
    pub names: Mutex<KnownNames>,
}

impl Directory {
    /// This directory, and each one above it.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |directory| directory.parent.as_deref())
    }

    /// The nearest directory above that any worker has open, and those that lead from it to this one.
    pub(super) fn way_down(&self) -> Result<(Arc<Handles>, Vec<&Self>)> {
        let mut way = Vec::new();
        let start = self.ancestors().find_map(|directory| {
            let open = lock(&directory.handles).upgrade();
            way.extend(open.is_none().then_some(directory));
            open
        });
        way.reverse();
        Ok((start.ok_or_else(|| Error::internal("the root of the tree is closed"))?, way))
    }

    /// The path below the roots.
    pub(super) fn path(&self) -> PathBuf {
        let names: Vec<_> = self.ancestors().take(self.depth).map(|it| &*it.name).collect();
        names.into_iter().rev().collect()
    }

    pub(super) fn hold(&self) {
        self.pending.fetch_add(1, Ordering::Relaxed);
    }

    /// Says whether that was the last hold, so that the directory is to be finished.
    pub(super) fn release(&self, unfinished: &Unfinished) -> bool {
        let is_last = self.pending.fetch_sub(1, Ordering::AcqRel) == 1;
        if is_last {
            unfinished.remove([&self.source, &self.copy]);
        }
        is_last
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
