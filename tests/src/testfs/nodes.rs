//! The files that the kernel knows by number.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use fuser::{FileHandle, INodeNo};
use rustix::fs::{Mode, OFlags};

/// Each node is held by a descriptor, so it survives a rename or an unlink, and its inode number,
/// which is also its number here, cannot be reused.
pub(super) struct Nodes {
    root: File,
    /// With the number of lookups that the kernel has yet to forget.
    known: Mutex<HashMap<u64, (File, u64)>>,
    open: Mutex<HashMap<u64, Arc<File>>>,
}

/// A path that leads to an open file.
pub(super) fn path_of(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

impl Nodes {
    pub(super) fn new(backing: &Path) -> io::Result<Self> {
        Ok(Self { root: File::open(backing)?, known: Mutex::default(), open: Mutex::default() })
    }

    pub(super) fn path(&self, node: INodeNo) -> PathBuf {
        match node {
            INodeNo::ROOT => path_of(&self.root),
            INodeNo(number) => path_of(&self.known.lock().unwrap()[&number].0),
        }
    }

    pub(super) fn child(&self, parent: INodeNo, name: &OsStr) -> PathBuf {
        self.path(parent).join(name)
    }

    /// Makes a file known. Only a path from [`path_of`] is to be followed.
    pub(super) fn learn(&self, path: &Path, follow: bool) -> io::Result<Metadata> {
        let flags = if follow { OFlags::PATH } else { OFlags::PATH | OFlags::NOFOLLOW };
        let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
        let metadata = file.metadata()?;
        self.known.lock().unwrap().entry(metadata.ino()).or_insert((file, 0)).1 += 1;
        Ok(metadata)
    }

    pub(super) fn forget(&self, node: INodeNo, lookups: u64) {
        let mut known = self.known.lock().unwrap();
        if let Some((_, left)) = known.get_mut(&node.0) {
            *left -= lookups;
            if *left == 0 {
                known.remove(&node.0);
            }
        }
    }

    pub(super) fn hold(&self, file: File) -> FileHandle {
        let number = file.as_raw_fd() as u64;
        self.open.lock().unwrap().insert(number, Arc::new(file));
        FileHandle(number)
    }

    pub(super) fn file(&self, handle: FileHandle) -> Arc<File> {
        self.open.lock().unwrap()[&handle.0].clone()
    }

    pub(super) fn release(&self, handle: FileHandle) {
        self.open.lock().unwrap().remove(&handle.0);
    }
}
