//! What all workers of a tree share.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Mutex, OnceLock};

use super::counts::EntryCounts;
use super::directory::Unfinished;
use super::links::Links;
use crate::destination::is_durable;
use crate::engine::Layout;
use crate::error::{Error, Name, Result};
use crate::jobs::copy::Contents;
use crate::metadata::Keep;
use crate::options::TreeOptions;
use crate::sys::{self, Errno, Identity, OFlags};
use crate::values::{Cache, SyncMode};
use crate::workers::{Job, Load};

/// What one worker may have open besides the files that it reads ahead: three directories on each
/// side, one that it links from, and either a file on each side with its twin for direct I/O, or as
/// many descriptors on its way to another directory.
const DESCRIPTORS_PER_WORKER: usize = 12;

/// How many files a worker opens and asks the kernel to read before it needs them (`tree-cold`).
/// `io_uring` is no faster.
const LOOKAHEAD: usize = 64;

pub(super) struct Tree<'a> {
    pub job: &'a Job<'a>,
    pub options: &'a TreeOptions<'a>,
    pub source: &'a Path,
    pub destination: &'a Path,
    pub keep: Keep<'a>,
    pub contents: Contents,
    pub sync: SyncMode,
    pub counts: &'a EntryCounts,
    pub links: Links,
    /// For each file that `write_through` has taken, the source whose bytes it gets.
    pub written_through: Mutex<HashMap<Identity, Identity>>,
    pub unfinished: Unfinished,
    /// How many files each worker may open before it copies them.
    pub lookahead: usize,
    /// `O_NOATIME` has not been refused yet.
    spares_atime: AtomicBool,
    /// Every file waits for a device or a server. Once that is seen, it is taken to last.
    always_waits: AtomicBool,
    /// A bit for each of the last eight batches of files, which is set if it had to wait.
    slow_batches: AtomicU8,
    /// The first error, which is the job's.
    pub failure: OnceLock<Error>,
}

impl<'a> Tree<'a> {
    pub(super) fn is_durable(&self) -> bool {
        is_durable(self.options.sync, false)
    }

    pub(super) fn new(
        job: &'a Job<'a>,
        [source, destination]: [&'a Path; 2],
        options: &'a TreeOptions<'a>,
        counts: &'a EntryCounts,
    ) -> Self {
        // The other half is left to the rest of the process.
        let descriptors = sys::descriptor_limit() / 2;
        job.workers.limit_to(descriptors / DESCRIPTORS_PER_WORKER);
        let spare =
            (descriptors / job.workers.size(Load::Waiting)).saturating_sub(DESCRIPTORS_PER_WORKER);
        let TreeOptions { sparse, holes, allow_changes, .. } = *options;
        let sync = options.sync.unwrap_or(SyncMode::None);
        Self {
            job,
            options,
            source,
            destination,
            keep: Keep::for_tree(options.preserve, &options.xattr_exclude, &job.control.counts),
            contents: Contents {
                layout: Layout { sparse, holes },
                allow_changes,
                algorithm: None,
                shows_phases: false,
            },
            sync,
            counts,
            links: Links::default(),
            written_through: Mutex::default(),
            unfinished: Unfinished::default(),
            lookahead: spare.min(LOOKAHEAD),
            spares_atime: true.into(),
            always_waits: (job.control.cache == Cache::Bypass).into(),
            // With this, a slow first batch is enough.
            slow_batches: 1.into(),
            failure: OnceLock::new(),
        }
    }

    /// One slow batch does not count, since a cached tree is seldom cached to the last file.
    pub(super) fn waits(&self) -> bool {
        self.always_waits.load(Ordering::Relaxed)
            || self.slow_batches.load(Ordering::Relaxed).count_ones() > 1
    }

    pub(super) fn load(&self) -> Load {
        if self.waits() { Load::Waiting } else { Load::Computing }
    }

    pub(super) fn note_always_waits(&self) {
        self.always_waits.store(true, Ordering::Relaxed);
    }

    /// Asks whether a batch of files has to wait, unless all do, and gives the answer.
    pub(super) fn note_batch(&self, is_slow: impl FnOnce() -> bool) -> bool {
        let is_slow = self.always_waits.load(Ordering::Relaxed) || is_slow();
        let add = |bits: u8| Some(bits << 1 | u8::from(is_slow));
        let _ = self.slow_batches.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        is_slow
    }

    /// Stops all workers. The first error is the job's.
    pub(super) fn fail(&self, mut error: Error) {
        if [libc::ECANCELED, libc::EINTR].contains(&error.errno()) {
            error = self.job.control.checkpoint().err().unwrap_or(error);
        }
        self.failure.get_or_init(|| error);
        self.job.control.stop();
    }

    /// Opens an entry of the source for reading.
    pub(super) fn open(
        &self,
        directory: BorrowedFd<'_>,
        name: &OsStr,
        mut flags: OFlags,
    ) -> sys::Result<OwnedFd> {
        flags.set(OFlags::NOFOLLOW, !self.options.follow_symlinks);
        // With this flag, a FIFO that was swapped in does not wait for a writer.
        flags |= OFlags::NONBLOCK;
        sys::despite_lease(|| self.open_sparing_atime(directory, name, flags))
    }

    fn open_sparing_atime(
        &self,
        directory: BorrowedFd<'_>,
        name: &OsStr,
        flags: OFlags,
    ) -> sys::Result<OwnedFd> {
        // Marking each file as read would cost a write. Only its owner may skip that.
        if self.spares_atime.load(Ordering::Relaxed) {
            match sys::open(directory, name, flags | OFlags::NOATIME) {
                Err(Errno::PERM) => self.spares_atime.store(false, Ordering::Relaxed),
                result => return result,
            }
        }
        sys::open(directory, name, flags)
    }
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
