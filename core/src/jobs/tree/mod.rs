//! `copy_tree`.
//!
//! Each worker walks its own part of the tree, depth first, and hands some to a new thread whenever
//! the job's budget has room for one. All work is relative to directory descriptors.

mod caller;
mod collisions;
mod counts;
mod directory;
mod directory_steps;
mod entries;
mod known_names;
mod link_sources;
mod links;
mod listing;
mod open_directories;
mod read_ahead;
mod roots;
mod shared;
mod task;
mod worker;

use std::os::fd::AsFd;
use std::path::Path;

use caller::Caller;
use counts::EntryCounts;
use crossbeam_channel::RecvTimeoutError;
use roots::Roots;
use shared::Tree;
use worker::Worker;

use crate::control::POLL_INTERVAL;
use crate::error::{Name, Op, Result, describe};
use crate::options::TreeOptions;
use crate::publish::sync_directory;
use crate::report::TreeReport;
use crate::sys;
use crate::values::Phase;
use crate::workers::{Job, Load, Threads};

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
    let paths = [source.as_ref(), destination.as_ref()];
    Job::run(options.common(), &mut |job, report| {
        let counts = EntryCounts::default();
        let outcome = copy(job, paths, options, &counts);
        *report = counts.report();
        report.hardlinks_skipped = job.control.counts.hardlinks_skipped.get();
        outcome
    })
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
    run_workers(&tree, &roots);
    tree.failure.get().cloned().map_or(Ok(()), Err)?;
    job.control.checkpoint()?;
    if !tree.is_durable() {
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

/// Sees the tree copied. The calling thread works too, unless it must be free to answer others.
fn run_workers<'a>(tree: &'a Tree<'a>, roots: &'a Roots) {
    let (workers, control) = (&tree.job.workers, &tree.job.control);
    Threads::run(control, |threads| {
        let (caller, asked) = Caller::new(tree);
        let work_as = |caller| {
            let worker = Worker::new(tree, threads.clone(), caller);
            move || worker.start(roots)
        };
        if caller.has_callbacks() && workers.size(Load::Waiting) > 1 {
            workers.leave();
            if !workers.try_spawn(
                threads,
                control,
                Load::Waiting,
                work_as(caller.for_another_thread()),
            ) {
                work_as(caller.clone())();
            }
        } else {
            work_as(caller.clone())();
            workers.leave();
        }
        drop(caller);
        loop {
            match asked.recv_timeout(POLL_INTERVAL) {
                Ok(question) => question(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            // The workers see a cancel for themselves. This only shows the progress.
            let _ = control.checkpoint();
        }
    });
}
