//! `copy_tree`.
//!
//! Each worker walks its own part of the tree, depth first, and hands some to a new thread whenever
//! the crew has a vacancy. All work is relative to directory descriptors.

mod caller;
mod collisions;
mod directory;
mod entries;
mod link_sources;
mod links;
mod open_directories;
mod read_ahead;
mod roots;
mod worker;

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use directory::Unfinished;
use links::Links;
use roots::Roots;

use crate::control::{Counter, POLL_INTERVAL, Phase};
use crate::copy::Contents;
use crate::engine::{Job, Load};
use crate::error::{Error, Name, Op, Result, describe};
use crate::metadata::Keep;
use crate::options::{Cache, SyncMode, TreeOptions};
use crate::publish::sync_directory;
use crate::report::TreeReport;
use crate::sys::{self, Errno, OFlags};

/// What one worker may have open besides the files that it reads ahead: three directories on each
/// side, two that it links from, and either a file on each side with its twin for direct I/O, or as
/// many descriptors on its way to another directory.
const DESCRIPTORS_PER_WORKER: usize = 12;

/// How many files a worker opens and asks the kernel to read before it needs them.
const LOOKAHEAD: usize = 64;

/// By default, the kernel takes a lease away 45 seconds after it has asked for it.
const LONGEST_LEASE: Duration = Duration::from_secs(60);

/// Copies a directory with all that is in it. `destination` is the copy itself.
///
/// By default it keeps all that `cp -a` keeps, and counts in the report what this user or this
/// filesystem cannot. No symlink on either side leads out of the tree. After an error the copy is
/// partial, but holds only whole files.
///
/// ```no_run
/// use holecopy::{SyncMode, TreeOptions};
///
/// let options = TreeOptions::new().sync(SyncMode::End).filter(|entry| !entry.path.ends_with("tmp"));
/// let report = holecopy::copy_tree("rootfs", "volume", &options)?;
/// println!("{} files", report.files);
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn copy_tree(
    source: impl AsRef<Path>,
    destination: impl AsRef<Path>,
    options: &TreeOptions<'_>,
) -> Result<TreeReport> {
    run([source.as_ref(), destination.as_ref()], options)
}

fn run(paths: [&Path; 2], options: &TreeOptions<'_>) -> Result<TreeReport> {
    let counts = EntryCounts::default();
    Job::run(
        options.common(),
        |job| copy(job, paths, options, &counts),
        |_, common| counts.report().with(&common),
    )
}

fn copy(
    job: &Job<'_>,
    paths: [&Path; 2],
    options: &TreeOptions<'_>,
    counts: &EntryCounts,
) -> Result<()> {
    options.check()?;
    job.control.enter(Phase::Copy)?;
    let tree = Tree::new(job, paths, options, counts);
    let roots = Roots::open(&tree).map_err(|error| error.with_entry(Default::default()))?;
    caller::run_workers(&tree, &roots);
    tree.failure.get().cloned().map_or(Ok(()), Err)?;
    job.control.checkpoint()?;
    if tree.sync == SyncMode::None {
        return Ok(());
    }
    job.control.enter(Phase::Sync)?;
    let (root, name) = (roots.handles.copy.as_fd(), Name::Path(tree.destination));
    if roots.directory.syncs_each {
        // Every entry is on the disk. Only the root's own name is left.
        return sync_directory(roots.parent.as_fd(), Some(root))
            .map_err(|errno| name.not_durable(errno));
    }
    // The root was opened before anything was written, so `syncfs` reports every error since.
    sys::sync_filesystem(root).map_err(|errno| {
        let cause = format!("{}; any file of the copy may have lost data", describe(errno));
        name.refused(Op::Sync, name.failed(Op::Sync, errno).kind(), cause).with_errno(errno)
    })
}

/// What all workers share.
struct Tree<'a> {
    job: &'a Job<'a>,
    options: &'a TreeOptions<'a>,
    source: &'a Path,
    destination: &'a Path,
    keep: Keep<'a>,
    contents: Contents,
    sync: SyncMode,
    counts: &'a EntryCounts,
    links: Links,
    unfinished: Unfinished,
    lookahead: usize,
    spares_atime: AtomicBool,
    /// Workers wait for a device or a server. Once that is seen, it is taken to last.
    waits: AtomicBool,
    failure: OnceLock<Error>,
}

impl<'a> Tree<'a> {
    fn new(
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
        let durable = sync != SyncMode::None;
        Self {
            job,
            options,
            source,
            destination,
            keep: Keep::for_tree(options.preserve, &options.xattr_exclude, &job.control.counts),
            contents: Contents { sparse, holes, allow_changes, durable, shows_phases: false },
            sync,
            counts,
            links: Links::default(),
            unfinished: Unfinished::default(),
            lookahead: spare.min(LOOKAHEAD),
            spares_atime: true.into(),
            waits: (job.cache == Cache::Bypass).into(),
            failure: OnceLock::new(),
        }
    }

    fn load(&self) -> Load {
        if self.waits.load(Ordering::Relaxed) { Load::Waiting } else { Load::ManyFiles }
    }

    fn note_waiting(&self, has_waited: impl FnOnce() -> bool) {
        if !self.waits.load(Ordering::Relaxed) && has_waited() {
            self.waits.store(true, Ordering::Relaxed);
        }
    }

    /// Stops all workers. The first error is the job's.
    fn fail(&self, mut error: Error) {
        if error.errno() == Errno::CANCELED.raw_os_error() {
            error = self.job.control.checkpoint().err().unwrap_or(error);
        }
        self.failure.get_or_init(|| error);
        self.job.control.stop();
    }

    /// Opens an entry of the source for reading.
    fn open(
        &self,
        directory: BorrowedFd<'_>,
        name: &OsStr,
        mut flags: OFlags,
    ) -> sys::Result<OwnedFd> {
        flags.set(OFlags::NOFOLLOW, !self.options.follow_symlinks);
        // With this flag, a FIFO that was swapped in does not wait for a writer.
        flags |= OFlags::NONBLOCK;
        let mut started = None;
        loop {
            match self.open_sparing_atime(directory, name, flags) {
                // Another process has a lease, and has been told to give it up.
                Err(Errno::WOULDBLOCK)
                    if started.get_or_insert_with(Instant::now).elapsed() < LONGEST_LEASE =>
                {
                    self.job.control.checkpoint().map_err(|_| Errno::CANCELED)?;
                    std::thread::sleep(POLL_INTERVAL);
                }
                result => return result,
            }
        }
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

#[derive(Default)]
struct EntryCounts {
    files: Counter,
    directories: Counter,
    symlinks: Counter,
    hardlinks: Counter,
    fifos: Counter,
    sockets: Counter,
    devices: Counter,
    excluded: Counter,
    skipped: Counter,
}

impl EntryCounts {
    fn report(&self) -> TreeReport {
        TreeReport {
            files: self.files.get(),
            directories: self.directories.get(),
            symlinks: self.symlinks.get(),
            hardlinks: self.hardlinks.get(),
            fifos: self.fifos.get(),
            sockets: self.sockets.get(),
            devices: self.devices.get(),
            excluded: self.excluded.get(),
            skipped: self.skipped.get(),
            ..TreeReport::default()
        }
    }
}
