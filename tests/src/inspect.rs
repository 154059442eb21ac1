//! What the kernel says about a file, and checks on errors and on what a job left behind.

use std::fmt::Debug;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use holecopy::{Error, ErrorKind};
use rustix::fs::{Advice, SeekFrom};
use rustix::io::Errno;

use crate::{PAGE, run};

/// An offset and a length, in bytes.
pub type Run = (u64, u64);

/// Joins the sorted runs that touch or overlap.
pub fn join_runs(runs: impl IntoIterator<Item = Run>) -> Vec<Run> {
    let mut joined: Vec<Run> = Vec::new();
    for (offset, length) in runs {
        match joined.last_mut() {
            Some(last) if last.0 + last.1 >= offset => {
                last.1 = last.1.max(offset + length - last.0)
            }
            _ => joined.push((offset, length)),
        }
    }
    joined
}

/// Opens the file, with all of it on the disk. A read-only filesystem has no `fsync`.
fn settled(path: impl AsRef<Path>) -> File {
    let file = File::open(path).unwrap();
    let synced = rustix::fs::fsync(&file);
    assert!(matches!(synced, Ok(()) | Err(Errno::INVAL | Errno::ROFS)), "fsync: {synced:?}");
    file
}

/// Writes the file out and drops it from the page cache.
pub fn evict(path: impl AsRef<Path>) {
    rustix::fs::fadvise(settled(path), 0, None, Advice::DontNeed).unwrap();
}

/// How many bytes of the file are in the page cache.
pub fn cached(path: impl AsRef<Path>) -> u64 {
    run("fincore --bytes --noheadings --output RES", &[&path.as_ref()]).trim().parse().unwrap()
}

/// What `SEEK_DATA` and `SEEK_HOLE` say now, which may depend on what is cached.
pub fn seek_runs(path: impl AsRef<Path>) -> Vec<Run> {
    let (file, mut runs, mut at) = (File::open(path).unwrap(), Vec::new(), 0);
    loop {
        let start = match rustix::fs::seek(&file, SeekFrom::Data(at)) {
            Err(Errno::NXIO) => return runs,
            answer => answer.unwrap(),
        };
        at = rustix::fs::seek(&file, SeekFrom::Hole(start)).unwrap();
        runs.push((start, at - start));
    }
}

/// Where the file has data, once it is on the disk and out of the cache.
pub fn data_runs(path: impl AsRef<Path>) -> Vec<Run> {
    evict(&path);
    let (extents, length) = (disk_extents(&path), fs::metadata(&path).unwrap().len());
    let is_written = |extent: &&DiskExtent| extent.flags & DiskExtent::UNWRITTEN == 0;
    if extents.is_empty() {
        return seek_runs(path);
    }
    // In a clone, the seeks of btrfs may call unwritten blocks data, and those of XFS miss data.
    let written = extents.iter().filter(is_written).filter(|it| it.offset < length);
    join_runs(written.map(|it| (it.offset, it.length.min(length - it.offset))))
}

/// The space that the file takes once it is on the disk.
pub fn allocated(path: impl AsRef<Path>) -> u64 {
    settled(path).metadata().unwrap().blocks() * 512
}

/// Writes out all of the filesystem that holds `path`.
pub fn sync_filesystem(path: impl AsRef<Path>) {
    rustix::fs::syncfs(File::open(path).unwrap()).unwrap();
}

/// The space that an ordinary user can still fill, once all is on the disk.
pub fn free_space(path: impl AsRef<Path>) -> u64 {
    sync_filesystem(&path);
    let status = rustix::fs::statvfs(path.as_ref()).unwrap();
    status.f_bavail * status.f_frsize
}

/// One extent on the disk: `struct fiemap_extent`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskExtent {
    pub offset: u64,
    pub physical: u64,
    pub length: u64,
    reserved: [u64; 2],
    pub flags: u32,
    padding: [u32; 3],
}

impl DiskExtent {
    pub const COMPRESSED: u32 = 0x8;
    pub const UNWRITTEN: u32 = 0x800;
    pub const SHARED: u32 = 0x2000;
}

/// The file's extents by FIEMAP, or none if its filesystem has no such call.
pub fn disk_extents(path: impl AsRef<Path>) -> Vec<DiskExtent> {
    const FS_IOC_FIEMAP: u32 = 0xc020_660b;
    #[repr(C)]
    #[derive(Default)]
    struct Request {
        window: [u64; 2],
        flags: u32,
        mapped: u32,
        room: u32,
        reserved: u32,
        extents: [DiskExtent; 32],
    }
    let (file, mut found) = (settled(path), Vec::<DiskExtent>::new());
    loop {
        let start = found.last().map_or(0, |last| last.offset + last.length);
        let mut request =
            Request { window: [start, u64::MAX - start], room: 32, ..Request::default() };
        // SAFETY: the request is a `struct fiemap` followed by as many extents as it declares.
        let status = unsafe { libc::ioctl(file.as_raw_fd(), FS_IOC_FIEMAP as _, &raw mut request) };
        if status != 0 || request.mapped == 0 {
            return found;
        }
        found.extend(&request.extents[..request.mapped as usize]);
    }
}

/// The bytes in the extents that have this flag of [`DiskExtent`].
pub fn bytes_flagged(path: impl AsRef<Path>, flag: u32) -> u64 {
    disk_extents(path).iter().filter(|extent| extent.flags & flag != 0).map(|e| e.length).sum()
}

/// Whether btrfs has compressed all of a dense file but a few pages. It may store a lone page as
/// it is, where one worker's writeback meets the range of another.
pub fn is_compressed(path: impl AsRef<Path>) -> bool {
    let length = std::fs::metadata(&path).unwrap().len();
    bytes_flagged(path, DiskExtent::COMPRESSED) + 16 * PAGE >= length
}

/// The bytes whose blocks also belong to another file.
pub fn shared_bytes(path: impl AsRef<Path>) -> u64 {
    bytes_flagged(path, DiskExtent::SHARED)
}

/// The permission bits, without following a symlink.
pub fn mode_of(path: impl AsRef<Path>) -> u32 {
    fs::symlink_metadata(path).unwrap().mode() & 0o7777
}

pub fn set_mode(path: impl AsRef<Path>, mode: u32) {
    rustix::fs::chmod(path.as_ref(), mode.into()).unwrap();
}

/// The sorted names in a directory, hidden ones included, but for `lost+found`.
pub fn names_in(directory: impl AsRef<Path>) -> Vec<String> {
    let list = || -> Vec<_> {
        let entries = fs::read_dir(&directory).unwrap();
        entries.map(|entry| holecopy::escape(entry.unwrap().file_name())).collect()
    };
    // A FUSE server hears of a close late, and until then keeps a removed file under this name.
    crate::wait_until(|| !list().iter().any(|name| name.starts_with(".fuse_hidden")));
    let mut names = list();
    names.retain(|name| name != "lost+found");
    names.sort();
    names
}

/// The call failed with this kind of error, and with a message of one line.
#[track_caller]
pub fn assert_fails<T: Debug>(result: holecopy::Result<T>, kind: ErrorKind) -> Error {
    let error = result.expect_err(&format!("expected {kind}"));
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.errno() > 0 && error.to_string().lines().count() == 1, "{error:?}");
    error
}

/// The error's message has all of these words.
#[track_caller]
pub fn assert_mentions(error: &Error, words: &[&str]) {
    let message = error.to_string();
    for word in words {
        assert!(message.contains(word), "{word:?} is missing from: {message}");
    }
}

/// What rsync finds different in content, kind, mode, owner, time, ACL, xattr or hard link.
pub fn tree_differences(source: impl AsRef<Path>, copy: impl AsRef<Path>) -> String {
    let [source, copy] = [source.as_ref(), copy.as_ref()].map(|root| root.join(""));
    // XFS shows each ACL again as an xattr. A filter on xattrs replaces rsync's own, for `system`.
    let skip = ["--filter=-x trusted.SGI_ACL_*", "--filter=-x system.*"];
    let rsync = "rsync -niaHAXc --delete --numeric-ids --modify-window=-1";
    run(rsync, &[&skip[0], &skip[1], &source, &copy])
}

#[track_caller]
pub fn assert_same_tree(source: impl AsRef<Path>, copy: impl AsRef<Path>) {
    let changes = tree_differences(source, &copy);
    assert!(changes.is_empty(), "rsync would change {}:\n{changes}", copy.as_ref().display());
}
