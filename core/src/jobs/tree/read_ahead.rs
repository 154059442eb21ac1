//! Opens files before they are copied, and has the kernel read them meanwhile.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::os::fd::{AsFd, OwnedFd};

use super::directory::{Directory, Handles};
use super::shared::Tree;
use crate::error::{Context, Name, Op, Result};
use crate::file::require_regular;
use crate::sys::{self, Advice, Listed, OFlags, Status};
use crate::values::{Cache, EntryKind};

/// A larger file is read by several workers, and perhaps past the cache.
const LARGEST_READ_AHEAD: u64 = 512 << 10;

/// Files are opened ahead only up to this many bytes, so that other workers can take the rest.
const MOST_BYTES: u64 = 2 << 20;

/// A regular file of the source.
pub(super) struct Opened {
    pub fd: OwnedFd,
    pub status: Status,
}

impl Opened {
    pub(super) fn open(
        tree: &Tree<'_>,
        handles: &Handles,
        leaf: &OsStr,
        name: Name<'_>,
    ) -> Result<Self> {
        let fd = tree.open(handles.source.as_fd(), leaf, OFlags::RDONLY).during(Op::Open, name)?;
        let status = sys::status(fd.as_fd()).during(Op::Stat, name)?;
        require_regular(&status, Op::Open, name)?;
        Ok(Self { fd, status })
    }

    /// Whether an entry is a file that may be opened before its other links have been dealt with.
    pub(super) fn may_open(directory: &Directory, handles: &Handles, entry: &Listed) -> bool {
        let has_one_link = || {
            sys::status_at(handles.source.as_fd(), &entry.name, true).is_ok_and(|it| it.links == 1)
        };
        entry.kind == Some(EntryKind::File)
            && (!directory.source.capabilities.opens_one_link || has_one_link())
    }

    /// Whether copying it waits for the disk: to read it, or to write it durably.
    fn is_slow(&self, tree: &Tree<'_>, directory: &Directory) -> bool {
        let is_cached = || {
            directory.source.capabilities.is_in_memory
                || sys::is_cached(self.fd.as_fd(), 0) == Ok(true)
        };
        tree.is_durable() && self.status.length > LARGEST_READ_AHEAD || !is_cached()
    }
}

/// The entries that a worker copies next.
#[derive(Default)]
pub(super) struct ReadAhead {
    entries: VecDeque<(Listed, Option<Opened>)>,
    bytes: u64,
}

fn weight(opened: &Option<Opened>) -> u64 {
    opened.as_ref().map_or(0, |it| it.status.length.min(MOST_BYTES))
}

impl ReadAhead {
    fn has_large_files(&self) -> bool {
        self.bytes >= MOST_BYTES
    }

    /// Once half of its files are used up, takes a batch more from the front of `waiting`.
    pub(super) fn refill(
        &mut self,
        tree: &Tree<'_>,
        directory: &Directory,
        handles: &Handles,
        waiting: &mut VecDeque<Listed>,
    ) -> Result<()> {
        let old = self.entries.len();
        if old > tree.lookahead / 2 || self.bytes > MOST_BYTES / 2 {
            return Ok(());
        }
        while self.entries.len() < tree.lookahead && !self.has_large_files() {
            tree.job.control.checkpoint()?;
            let Some(entry) = waiting.pop_front() else { break };
            // If this fails, it is tried again when it is copied, which says why.
            let open = || Opened::open(tree, handles, &entry.name, Name::Role("a file")).ok();
            let opened = Opened::may_open(directory, handles, &entry).then(open).flatten();
            self.bytes += weight(&opened);
            self.entries.push_back((entry, opened));
        }
        let new = self.entries.range(old..).filter_map(|(_, opened)| opened.as_ref());
        // An empty file always seems to be cached.
        let sample = new.clone().rfind(|it| it.status.length > 0);
        if sample.is_some_and(|it| tree.note_batch(|| it.is_slow(tree, directory)) || tree.waits())
        {
            read_ahead(tree, directory, new);
        }
        Ok(())
    }

    pub(super) fn next(&mut self) -> Option<(Listed, Option<Opened>)> {
        self.entries.pop_front().inspect(|(_, opened)| self.bytes -= weight(opened))
    }
}

/// Requests that come in a burst cost the disk, and the processor, less than as many one by one.
fn read_ahead<'a>(tree: &Tree<'_>, directory: &Directory, files: impl Iterator<Item = &'a Opened>) {
    if tree.job.is_cloning()
        || tree.job.control.cache == Cache::Bypass
        || directory.source.capabilities.is_in_memory
    {
        return;
    }
    for file in files.filter(|file| (1..=LARGEST_READ_AHEAD).contains(&file.status.length)) {
        sys::advise(file.fd.as_fd(), 0, file.status.length, Advice::WillNeed);
    }
}
