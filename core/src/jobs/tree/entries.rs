//! Copies one entry that is not a directory.

use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use super::caller::Caller;
use super::collisions;
use super::directory::{Directory, Handles};
use super::link_sources::LinkSource;
use super::read_ahead::Opened;
use super::shared::{Tree, with_names};
use crate::control::{Counter, lock, lock_with_checkpoints};
use crate::destination::{OpenFile, Output};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::file::File;
use crate::metadata::{Accepted, Metadata, OnError, Transfer};
use crate::publish::{Obstacle, ProvisionalName, creation_error, link_to_special_file};
use crate::sys::{self, Errno, Identity, Listed, Node, OFlags, Status};
use crate::values::{EntryKind, Preserve};

/// What a new file in one directory is like, so that the next need not be asked.
struct LastCreated {
    directory: Identity,
    status: Status,
    /// Permission bits that have been seen to get past the umask.
    granted: u32,
}

/// An entry, where it lies on both sides.
struct Place<'a, 't> {
    tree: &'a Tree<'a>,
    caller: &'a Caller<'t>,
    directory: &'a Directory,
    handles: &'a Handles,
    source: BorrowedFd<'a>,
    copy: BorrowedFd<'a>,
    leaf: &'a OsStr,
    from: Name<'a>,
    to: Name<'a>,
    on_error: OnError<'a>,
}

/// What one worker remembers from entry to entry.
#[derive(Default)]
pub(super) struct EntryCopier {
    link_source: LinkSource,
    new_file: Option<LastCreated>,
}

impl EntryCopier {
    pub(super) fn copy(
        &mut self,
        caller: &Caller<'_>,
        directory: &Arc<Directory>,
        handles: &Handles,
        entry: &Listed,
        opened: Option<Opened>,
    ) -> Result<()> {
        let (tree, leaf) = (caller.tree, &*entry.name);
        let path = || directory.path().join(leaf);
        let on_error = |error: Error| caller.on_error(error.with_entry(path()));
        with_names(tree, &path, |[from, to]| {
            let (source, copy) = (handles.source.as_fd(), handles.copy.as_fd());
            let place = Place {
                tree,
                caller,
                directory,
                handles,
                source,
                copy,
                leaf,
                from,
                to,
                on_error: &on_error,
            };
            // This saves opening the source. Only the creation itself can decide.
            if tree.options.no_clobber && lock(&directory.names).was_there(leaf) {
                tree.counts.excluded.add(1);
                return Ok(());
            }
            let (fd, status) = match opened {
                Some(Opened { fd, status }) => (Some(fd), status),
                None if Opened::may_open(directory, handles, entry) => {
                    Opened::open(tree, handles, leaf, from).map(|it| (Some(it.fd), it.status))?
                }
                None => {
                    let status = sys::status_at(source, leaf, tree.options.follow_symlinks);
                    (None, status.during(Op::Stat, from)?)
                }
            };

            if place.write_through(&status, false)? {
                return Ok(());
            }
            let is_linked = status.links > 1 && tree.keep.keeps(Preserve::HARDLINKS);
            let slot = is_linked.then(|| tree.links.slot(&status));
            let mut first =
                slot.as_ref().map(|it| lock_with_checkpoints(it, &tree.job.control)).transpose()?;
            if let Some(Some((home, name))) = first.as_deref() {
                let home = self.link_source.reach(tree, (directory, copy), home);
                if place.link(home.map(|home| (home, &**name)))? {
                    return Ok(());
                }
            }
            let made = match fd {
                Some(fd) => place.copy_file(fd, status, &mut self.new_file),
                None if entry.kind == Some(EntryKind::File) => {
                    let Opened { fd, status } = Opened::open(tree, handles, leaf, from)?;
                    place.copy_file(fd, status, &mut self.new_file)
                }
                None => place.copy_node(&status),
            };
            // Before Linux 5.8, a mount point shows only in that it cannot be replaced.
            let is_mounted =
                |error: &Error| (error.kind(), error.errno()) == (ErrorKind::Io, libc::EBUSY);
            if made.as_ref().is_err_and(is_mounted) && place.write_through(&status, true)? {
                return Ok(());
            }
            let is_made = made?;
            if let Some(first) = first.as_mut().filter(|_| is_made) {
                **first = Some((directory.clone(), leaf.into()));
            }
            Ok(())
        })
    }
}

impl<'a> Place<'a, '_> {
    /// Has `make` create the entry: under its own name, or under a hidden one if it replaces another.
    fn create<T>(
        &self,
        mut make: impl FnMut(&OsStr) -> sys::Result<T>,
    ) -> Result<sys::Result<(T, ProvisionalName<'a>)>> {
        let home = &self.directory.copy.status;
        match make(self.leaf) {
            Err(Errno::EXIST) => {}
            Err(errno) if home.is_immutable => {
                return Err(creation_error(self.copy, self.to, errno));
            }
            made => return Ok(made.map(|made| (made, ProvisionalName::new(self.copy, self.leaf)))),
        }
        collisions::check(self.caller, self.directory, self.handles, self.leaf, self.to)?;
        if !self.tree.options.overwrite {
            return Ok(Err(Errno::EXIST));
        }
        let old = sys::status_at(self.copy, self.leaf, false);
        if old.is_ok_and(|old| old.kind == Some(EntryKind::Directory)) {
            let cause = "it is a directory, which only a directory is copied into";
            return Err(self
                .to
                .refused(Op::Create, ErrorKind::WrongType, cause)
                .with_errno(Errno::ISDIR));
        }
        if let Some(obstacle) = old.ok().and_then(|old| Obstacle::to_replacing(&old, home)) {
            return Err(obstacle.error(self.to));
        }
        Ok(ProvisionalName::hidden(self.copy, make))
    }

    fn apply(
        &self,
        metadata: &Metadata,
        [source, copy]: [Node<'_>; 2],
        created_as: &Status,
    ) -> Result<Accepted> {
        let (capabilities, names) = (&self.directory.copy.capabilities, [self.from, self.to]);
        let ends =
            Transfer { source, copy, created_as, capabilities, names, on_error: self.on_error };
        self.tree.keep.apply(metadata, &ends, &self.tree.job.control)
    }

    fn commit(&self, made: ProvisionalName<'_>, count: &Counter) -> Result<()> {
        made.replace(self.leaf).during(Op::Publish, self.to)?;
        count.add(1);
        self.tree.job.control.counts.files.add(1);
        Ok(())
    }

    /// Links to the copy of an inode. Gives `false` if the entry is to be copied instead.
    fn link(&self, first: Result<(BorrowedFd<'_>, &OsStr)>) -> Result<bool> {
        let linked = match first {
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Ok(first) => self.create(|name| sys::link(first, (self.copy, name)))?,
            Err(error) => Err(Errno::from_raw_os_error(error.errno())),
        };
        if self.is_left(&linked) {
            return Ok(true);
        } else if let Err(errno @ Errno::EXIST) = linked {
            return Err(self.to.failed(Op::Link, errno));
        }
        match self.tree.keep.settle(linked, (Op::Link, self.to, None), self.on_error)? {
            Some(((), made)) => self.commit(made, &self.tree.counts.hardlinks).map(|()| true),
            None => Ok(false),
        }
    }

    /// Whether `no_clobber` leaves the entry out, given how its creation has ended. It counts that.
    fn is_left<T>(&self, created: &sys::Result<T>) -> bool {
        let is_left = self.tree.options.no_clobber && matches!(created, Err(Errno::EXIST));
        is_left.then(|| self.tree.counts.excluded.add(1)).is_some()
    }

    /// Gives `false` if the entry is left out.
    fn copy_file(
        &self,
        fd: OwnedFd,
        status: Status,
        new_file: &mut Option<LastCreated>,
    ) -> Result<bool> {
        let (Tree { job, keep, .. }, home) = (self.tree, &self.directory.copy);
        let (source, metadata) = self.read_source(fd, status)?;

        new_file.take_if(|new_file| {
            new_file.directory != home.status.identity || home.capabilities.accepts_too_much
        });
        let mode = keep.creation_mode(&metadata, true, new_file.as_ref().map(|it| it.status.group));
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        let mut is_taken = false;
        let created = self.create(|name| {
            let created = sys::create(self.copy, name, flags, mode);
            is_taken |= created.is_err();
            created
        })?;
        if self.is_left(&created) {
            return Ok(false);
        }
        // A tree may well have links to /dev/null. One to a disk stands for that disk.
        let behind =
            is_taken.then(|| sys::status_at(self.copy, self.leaf, true).ok()?.kind).flatten();
        let is_link = || sys::read_symlink(self.copy, self.leaf).is_ok();
        if created.is_ok() && behind == Some(EntryKind::BlockDevice) && is_link() {
            return Err(link_to_special_file(self.to, behind));
        }
        // In this order, the file is closed before its name is removed.
        let created = created.map(|(fd, made)| (made.written_on(&home.capabilities), fd));
        let (mut made, fd) = created.during(Op::Create, self.to)?;
        let created_as = match new_file {
            Some(new_file) if mode & !new_file.granted == 0 => {
                Status { permissions: mode, ..new_file.status }
            }
            _ => {
                let status = sys::status(fd.as_fd()).during(Op::Stat, self.to)?;
                // Where modes are made up, the one that was asked for says nothing.
                let granted = if status.permissions & !mode == 0 { status.permissions } else { 0 };
                let granted = granted | new_file.as_ref().map_or(0, |new_file| new_file.granted);
                new_file
                    .insert(LastCreated { directory: home.status.identity, status, granted })
                    .status
            }
        };
        let copy = File::new(fd, OFlags::WRONLY, self.to, created_as, home.capabilities);

        let is_durable = self.tree.is_durable();
        self.tree.contents.copy(
            job,
            &(source.clone() as _),
            &OpenFile { file: &copy, is_durable },
        )?;
        let accepted =
            self.apply(&metadata, [source.fd(), copy.fd()].map(Node::Open), &created_as)?;
        if self.directory.syncs_each {
            copy.sync()?;
        }
        made.close(copy, (keep, &accepted), self.directory.syncs_each, self.on_error)?;
        self.commit(made, &self.tree.counts.files).map(|()| true)
    }

    /// Copies a file into the one that has its name, if `write_through` applies to that. Gives
    /// `false` if the entry is still to be made.
    fn write_through(&self, status: &Status, is_mounted: bool) -> Result<bool> {
        let (Tree { job, keep, options, .. }, is_file) =
            (self.tree, |it: &Status| it.kind == Some(EntryKind::File));
        if !options.write_through || !is_file(status) || lock(&self.directory.names).was_empty() {
            return Ok(false);
        }
        let is_shared = |old: &Status| is_mounted || old.is_mount_root || old.links > 1;
        let old = sys::status_at(self.copy, self.leaf, false).ok();
        let Some(old) =
            old.filter(|it| is_file(it) && is_shared(it) && it.identity != status.identity)
        else {
            return Ok(false);
        };
        // One file cannot be the copy of two.
        match lock(&self.tree.written_through).entry(old.identity) {
            Entry::Occupied(first) => return Ok(*first.get() == status.identity),
            Entry::Vacant(free) => free.insert(status.identity),
        };
        let Opened { fd, status } = Opened::open(self.tree, self.handles, self.leaf, self.from)?;
        let (source, metadata) = self.read_source(fd, status)?;
        let flags = OFlags::WRONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        let fd = sys::despite_lease(|| sys::open(self.copy, self.leaf, flags))
            .during(Op::Open, self.to)?;
        let copy = File::borrow(fd.as_fd(), OFlags::WRONLY, self.to)?;
        if copy.status.identity == status.identity {
            return Ok(false);
        }
        // The tree's `syncfs` would miss a file that is mounted from elsewhere.
        let output = Box::new(OpenFile { file: &copy, is_durable: self.tree.is_durable() });
        self.tree.contents.copy(job, &(source.clone() as _), &*output)?;
        keep.drop_inherited_acls(copy.fd(), &old, self.to, self.on_error)?;
        // Writing and a new owner may clear setuid, so the old mode is not relied on.
        let created_as = Status { permissions: u32::MAX, ..copy.status };
        let accepted =
            self.apply(&metadata, [source.fd(), copy.fd()].map(Node::Open), &created_as)?;
        keep.confirm(
            &accepted,
            (Node::Open(copy.fd()), &copy.capabilities),
            self.to,
            self.on_error,
        )?;
        output.commit(&job.control)?;
        self.tree.counts.files.add(1);
        Ok(true)
    }

    fn read_source(&self, fd: OwnedFd, status: Status) -> Result<(Arc<File<'a>>, Metadata)> {
        let capabilities = self.directory.source.capabilities_of(fd.as_fd(), &status);
        let source = File::new(fd, OFlags::RDONLY, self.from, status, capabilities)
            .with_final_time(false)?;
        let metadata = self.tree.keep.read(
            Node::Open(source.fd()),
            &source.status,
            self.from,
            self.on_error,
        )?;
        Ok((Arc::new(source), metadata))
    }

    /// Makes a symlink or a special file anew. Gives `false` if this user or filesystem cannot.
    fn copy_node(&self, status: &Status) -> Result<bool> {
        let (Tree { keep, counts, .. }, leaf) = (self.tree, self.leaf);
        let (kind, count) = match status.kind {
            Some(kind @ EntryKind::Symlink) => (kind, &counts.symlinks),
            Some(kind @ EntryKind::Fifo) => (kind, &counts.fifos),
            Some(kind @ EntryKind::Socket) => (kind, &counts.sockets),
            Some(kind @ (EntryKind::CharDevice | EntryKind::BlockDevice)) => {
                (kind, &counts.devices)
            }
            _ => {
                let cause = "it changed during the job: it was replaced";
                return Err(self.from.refused(Op::Open, ErrorKind::SourceChanged, cause));
            }
        };
        let source = Node::Named(self.source, leaf);
        let metadata = keep.read(source, status, self.from, self.on_error)?;
        let created = if kind == EntryKind::Symlink {
            let target = sys::read_symlink(self.source, leaf).during(Op::ReadLink, self.from)?;
            self.create(|name| sys::make_symlink(self.copy, name, &target))?
        } else {
            let mode = keep.creation_mode(&metadata, true, None) & status.permissions;
            match self.create(|name| sys::make_node(self.copy, name, kind, mode, status.node))? {
                Err(errno) if sys::is_missing(errno) && !keep.demands_all() => {
                    counts.skipped.add(1);
                    return Ok(false);
                }
                created => created,
            }
        };
        if self.is_left(&created) {
            return Ok(false);
        }
        let ((), made) = created.during(Op::Create, self.to)?;
        let created_as = sys::status_at(self.copy, made.name(), false).during(Op::Stat, self.to)?;
        let (copy, capabilities) =
            (Node::Named(self.copy, made.name()), self.directory.copy.capabilities);
        let accepted = self.apply(&metadata, [source, copy], &created_as)?;
        keep.confirm(&accepted, (copy, &capabilities), self.to, self.on_error)?;
        self.commit(made, count).map(|()| true)
    }
}
