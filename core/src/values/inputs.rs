//! The ways in which a caller names a job's inputs.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Range;

/// A file by its path, or one that is open for reading.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum FileRef<'a> {
    /// A path.
    Path(&'a Path),
    /// A descriptor.
    Open(BorrowedFd<'a>),
}

macro_rules! from_path {
    ($($type:ty),+) => {$(
        impl<'a> From<&'a $type> for FileRef<'a> {
            fn from(path: &'a $type) -> Self {
                Self::Path(path.as_ref())
            }
        }
    )+};
}

from_path!(Path, PathBuf, OsStr, OsString, str, String);

impl<'a> From<&'a std::fs::File> for FileRef<'a> {
    fn from(file: &'a std::fs::File) -> Self {
        Self::Open(file.as_fd())
    }
}

impl<'a> From<BorrowedFd<'a>> for FileRef<'a> {
    fn from(fd: BorrowedFd<'a>) -> Self {
        Self::Open(fd)
    }
}

/// One layer of a merge: a file, and which of its bytes count.
///
/// With neither `ranges` nor `map_file`, the file's own map says which: a hole means "unchanged",
/// and written zeros mean "now zero". With one of them, the file may be dense or packed end to end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// The file that holds the changed bytes.
    pub path: PathBuf,
    /// The bytes that count. An empty list changes nothing.
    pub ranges: Option<Vec<Range>>,
    /// A file that lists the ranges, as [`write_map`](crate::write_map) saves them.
    pub map_file: Option<PathBuf>,
    /// With one, `path` is not used.
    pub(crate) file: Option<SharedFile>,
}

/// An open file that a list of diffs keeps open.
#[derive(Clone)]
pub(crate) struct SharedFile(Arc<dyn AsFd + Send + Sync + RefUnwindSafe>);

impl fmt::Debug for SharedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_fd().fmt(f)
    }
}

impl PartialEq for SharedFile {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_fd().as_raw_fd() == other.0.as_fd().as_raw_fd()
    }
}

impl Eq for SharedFile {}

impl Diff {
    /// A diff whose map is discovered.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ranges: None, map_file: None, file: None }
    }

    /// As `new`, for a file that is open for reading, such as a `File` or an `Arc<File>`. Its
    /// offset does not matter, and stays as it is.
    pub fn from_file(file: impl AsFd + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self { file: Some(SharedFile(Arc::new(file))), ..Self::new("") }
    }

    pub(crate) fn file_ref(&self) -> FileRef<'_> {
        self.file.as_ref().map_or(FileRef::Path(&self.path), |file| FileRef::Open(file.0.as_fd()))
    }

    /// Only these bytes count.
    #[must_use]
    pub fn ranges(mut self, ranges: impl IntoIterator<Item = Range>) -> Self {
        self.ranges = Some(ranges.into_iter().collect());
        self
    }

    /// Only the bytes that this map file lists count.
    #[must_use]
    pub fn map_file(mut self, map_file: impl Into<PathBuf>) -> Self {
        self.map_file = Some(map_file.into());
        self
    }
}
