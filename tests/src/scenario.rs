//! The shapes of real workloads, and ways to step into a running job.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Mutex, Once};
use std::thread::{self, ThreadId};
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use holecopy::{CancelToken, Phase, Progress};
use rustix::fs::{FallocateFlags, FileType};

use crate::{MIB, Model, PAGE, free_space, noise, stress};

impl Model {
    /// A disk image: a run of `run` bytes at every multiple of `stride`.
    pub fn striped(length: u64, stride: u64, run: u64) -> Self {
        Self::with_runs(length, (0..length / stride).map(|stripe| (stripe * stride, run)))
    }

    /// The diff of a busy guest: about 17 runs per MiB, half of them one page, some of them zeros.
    pub fn busy_diff(length: u64, seed: u64) -> Self {
        let (mut random, mut diff, mut at) = (Rng::with_seed(seed), Self::new(length), 0);
        loop {
            at += PAGE * random.u64(1..20);
            let run = PAGE * if random.bool() { 1 } else { random.u64(2..14) };
            if at + run > length {
                return diff;
            }
            diff = if random.u8(0..20) == 0 { diff.zeros(at, run) } else { diff.data(at, run) };
            at += run;
        }
    }

    /// The same runs, with bytes that compress to about a third.
    #[must_use]
    pub fn compressible(&self) -> Self {
        let pages =
            self.runs().into_iter().flat_map(|(at, run)| (at..at + run).step_by(PAGE as usize));
        pages.fold(self.clone(), |model, at| model.bytes(at, &[b'x'; 2730]))
    }
}

/// Runs a property test on `quick` seeds, or on 20 times as many under stress.
pub fn for_seeds(quick: u64, mut test: impl FnMut(&mut Rng)) {
    for seed in 0..if stress() { 20 * quick } else { quick } {
        println!("seed {seed}");
        test(&mut Rng::with_seed(seed));
    }
}

/// One of the values.
pub fn pick<T: Copy>(random: &mut Rng, values: &[T]) -> T {
    values[random.usize(..values.len())]
}

/// A `progress` callback that acts once, when data has begun to move. Slow the job with a rate limit.
pub fn once_under_way<'a>(
    action: impl Fn() + Send + Sync + 'a,
) -> impl Fn(&Progress) + Send + Sync + 'a {
    let once = Once::new();
    move |progress| {
        if progress.phase == Phase::Copy && progress.done > 0 {
            once.call_once(&action);
        }
    }
}

/// A token that has been tripped.
pub fn cancelled() -> CancelToken {
    let token = CancelToken::new();
    token.cancel();
    token
}

/// Keeps what a `progress` callback is told.
#[derive(Default)]
pub struct Recorder(Mutex<Vec<(ThreadId, Progress)>>);

impl Recorder {
    pub fn callback(&self) -> impl Fn(&Progress) + Send + Sync + '_ {
        |progress| self.0.lock().unwrap().push((thread::current().id(), *progress))
    }

    /// The calls so far, which must have come on this thread and must never have gone backwards.
    #[track_caller]
    pub fn calls(&self) -> Vec<Progress> {
        let (threads, calls): (Vec<_>, Vec<Progress>) =
            self.0.lock().unwrap().iter().copied().unzip();
        assert!(threads.iter().all(|id| *id == thread::current().id()), "called on a worker");
        assert!(calls.is_sorted_by_key(|call| call.done), "{calls:?}");
        assert!(calls.is_sorted_by_key(|call| call.files), "{calls:?}");
        assert!(
            calls.iter().all(|call| call.total.is_none_or(|total| call.done <= total)),
            "{calls:?}"
        );
        calls
    }

    /// The phases in order, without repeats.
    pub fn phases(&self) -> Vec<Phase> {
        let mut phases: Vec<_> = self.calls().iter().map(|call| call.phase).collect();
        phases.dedup();
        phases
    }
}

/// Moves the file's mtime far back, so that any later write shows in it.
pub fn backdate(path: impl AsRef<Path>) {
    let long_ago = SystemTime::UNIX_EPOCH + Duration::new(1_000_000_000, 123_456_789);
    File::open(path).unwrap().set_modified(long_ago).unwrap();
}

/// Allocates a stretch of the file without writing it.
pub fn preallocate(file: &File, offset: u64, length: u64) {
    rustix::fs::fallocate(file, FallocateFlags::KEEP_SIZE, offset, length).unwrap();
}

/// Takes up all but about `left` bytes of the filesystem, with a file named `ballast`.
pub fn fill_up(directory: &Path, left: u64) {
    let ballast = File::create(directory.join("ballast")).unwrap();
    preallocate(&ballast, 0, (free_space(directory) - left) / MIB * MIB);
    rustix::fs::syncfs(&ballast).unwrap();
}

/// Writes noise into an open file and into its model.
pub fn write_both(file: &File, model: Model, offset: u64, length: u64) -> Model {
    let bytes = noise(length);
    file.write_all_at(&bytes, offset).unwrap();
    model.bytes(offset, &bytes)
}

/// Makes a FIFO, a socket or a device node.
pub fn make_node(path: impl AsRef<Path>, kind: FileType, (major, minor): (u32, u32)) {
    let device = rustix::fs::makedev(major, minor);
    rustix::fs::mknodat(rustix::fs::CWD, path.as_ref(), kind, 0o644.into(), device).unwrap();
}

pub fn make_fifo(path: impl AsRef<Path>) {
    make_node(path, FileType::Fifo, (0, 0));
}

/// Sets an extended attribute, without following a symlink.
pub fn set_xattr(path: impl AsRef<Path>, name: &str, value: &[u8]) {
    rustix::fs::lsetxattr(path.as_ref(), name, value, rustix::fs::XattrFlags::empty()).unwrap();
}

/// An extended attribute, without following a symlink.
pub fn xattr(path: impl AsRef<Path>, name: &str) -> Option<Vec<u8>> {
    let mut value = vec![0; 1 << 16];
    let length = rustix::fs::lgetxattr(path.as_ref(), name, &mut value[..]).ok()?;
    Some(value[..length].to_vec())
}
