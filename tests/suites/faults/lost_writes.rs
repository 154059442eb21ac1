//! A disk that stops taking data, so that a sync fails and what it was to write is really lost.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use holecopy::ErrorKind;
use holecopy::faults::Fault;
use holecopy_tests::*;
use rustix::mount::{MountFlags, mount_remount};

use crate::job::{Job, Operation};
use crate::scene::Scene;
use crate::support::{Tally, ensure, listing_calls};

/// The tmpfs that holds the image of a thinly provisioned disk.
#[derive(Clone)]
struct Pool(PathBuf);

impl Pool {
    /// Backs the disk's journal and tables, but none of its free blocks.
    fn under(disk: &Mount) -> Self {
        run("sync -f", &[disk]);
        let image = std::fs::File::options().write(true).open(disk.image()).unwrap();
        preallocate(&image, 0, image.metadata().unwrap().len());
        run("fstrim", &[disk]);
        Self(disk.image().parent().unwrap().to_owned())
    }

    fn exhaust(&self) {
        // The disk may write between the two calls, and tmpfs refuses a size below what it holds.
        let shrink = |_| {
            let space = rustix::fs::statvfs(&self.0).unwrap();
            self.resize((space.f_blocks - space.f_bfree) * space.f_frsize).is_ok()
        };
        assert!((0..1000).any(shrink), "the pool does not shrink");
    }

    fn resize(&self, size: u64) -> rustix::io::Result<()> {
        mount_remount(&self.0, MountFlags::empty(), format!("size={size}"))
    }
}

/// Makes the next reads come from the disk. The errors that a sync has left are of no interest.
fn forget_cached(path: &Path) {
    if path.is_dir() {
        names_in(path).iter().for_each(|name| forget_cached(&path.join(name)));
    } else if path.is_file() {
        let file = std::fs::File::open(path).unwrap();
        let _ = file.sync_all();
        rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed).unwrap();
    }
}

/// The pool runs out just before each of a job's syncs in turn. Success and `not_durable` both
/// say that the result is complete, so both are held against what the disk has.
fn exhaust_before_each_sync(kind: Fs) {
    let (inputs, mut tally) = (or_skip!(TMPFS.mount()), Tally::default());
    let mut scene = Scene::create(&inputs);
    let jobs = ["copy_file sync=end", "merge", "copy_tree sync=end", "copy_tree sync=each"];
    for job in jobs.map(|job| Job::new(&format!("{job} workers=1 cache=keep"))) {
        for nth in 0.. {
            let mount = or_skip!(kind.mount());
            scene = scene.with_outputs_in(&mount);
            scene.reset(&job);
            let pool = Pool::under(mount.lowest());
            let (hooked, seen) = (pool.clone(), AtomicUsize::new(0));
            // A durable file is sent to the disk piece by piece, before its sync.
            let writes = |call| matches!(call, "fsync" | "syncfs" | "sync_file_range");
            let hook = move |_, call| {
                if writes(call) && seen.fetch_add(1, Ordering::Relaxed) == nth {
                    hooked.exhaust();
                }
                Fault::None
            };
            let (outcome, calls) = listing_calls(hook, scene.prepare(&job));
            forget_cached(&scene.outputs);
            pool.resize(GIB).unwrap();
            let verdict = (|| match &outcome {
                Err(error) if error.kind() != ErrorKind::NotDurable => {
                    let is_tree = job.operation() == Operation::CopyTree;
                    ensure!(is_tree || names_in(&scene.outputs).is_empty(), "a file was left");
                    Ok(())
                }
                _ => scene.judge(&job, &outcome, crate::verdict::End::Error),
            })();
            tally.record(format_args!("{job}, sync {nth}"), verdict);
            if nth == 0 {
                tally.record(&job, outcome.err().map(drop).ok_or("it lost nothing".into()));
            }
            if calls.iter().filter(|(call, _)| writes(call)).count() <= nth + 1 {
                break;
            }
        }
    }
    tally.finish();
}

const DISK: Fs = EXT4.size(32 * MIB).options("noinit_itable");

#[test]
fn on_a_thin_disk() {
    exhaust_before_each_sync(DISK);
}

#[test]
fn on_an_overlay_over_a_thin_disk() {
    exhaust_before_each_sync(OVERLAY.over(&DISK));
}
