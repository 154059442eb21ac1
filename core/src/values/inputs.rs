//! The ways in which a caller names a job's inputs.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::Range;
use super::ranged::SharedRanged;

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

/// A path, an open file or a [`FileRef`]: anything that is `AsRef<Path>` or `AsFd`.
///
/// The compiler infers `Kind`, which only tells those three apart.
pub trait PathOrFile<Kind> {
    /// The path or the descriptor.
    fn file_ref(&self) -> FileRef<'_>;
}

impl<T: AsRef<Path>> PathOrFile<PathBuf> for T {
    fn file_ref(&self) -> FileRef<'_> {
        FileRef::Path(self.as_ref())
    }
}

impl<T: AsFd> PathOrFile<std::fs::File> for T {
    fn file_ref(&self) -> FileRef<'_> {
        FileRef::Open(self.as_fd())
    }
}

impl PathOrFile<()> for FileRef<'_> {
    fn file_ref(&self) -> FileRef<'_> {
        *self
    }
}

/// One layer of a merge: a file, and which of its bytes count.
///
/// With neither `ranges` nor `map_file`, its seal says which. In a diff with no seal, a hole means
/// "unchanged", and written zeros mean "now zero". With one of the two, the file may be dense or
/// packed end to end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// The file that holds the changed bytes.
    pub path: PathBuf,
    /// The bytes that count. An empty list changes nothing.
    pub ranges: Option<Vec<Range>>,
    /// A file that lists the ranges, as [`write_map`](crate::write_map) saves them.
    pub map_file: Option<PathBuf>,
    /// The file is an archive that [`pack`](crate::pack()) made, and the diff lies in it.
    pub is_archive: bool,
    /// The diff's name in that archive. It is needed if the archive has several diffs.
    pub member: Option<OsString>,
    /// An archive that is no file.
    pub(crate) stream: Option<SharedStream>,
    /// With one, `path` is not used.
    pub(crate) file: Option<SharedFile>,
    /// Nor is it with this.
    pub(crate) ranged: Option<SharedRanged>,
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

/// A reader that the clones of a diff share.
#[derive(Clone)]
pub(crate) struct SharedStream(Arc<Mutex<dyn Read + Send>>);

impl Read for SharedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).read(buffer)
    }
}

impl fmt::Debug for SharedStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Stream")
    }
}

impl PartialEq for SharedStream {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedStream {}

impl Diff {
    /// A diff whose map is discovered.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let (ranges, map_file, member, stream, file, ranged) = Default::default();
        Self {
            path: path.into(),
            ranges,
            map_file,
            is_archive: false,
            member,
            stream,
            file,
            ranged,
        }
    }

    /// As `new`, for a file that is open for reading, such as a `File` or an `Arc<File>`. Its
    /// offset does not matter, and stays as it is.
    pub fn from_file(file: impl AsFd + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self { file: Some(SharedFile(Arc::new(file))), ..Self::new("") }
    }

    /// The diff in an archive that arrives as a stream. A merge reads it once, on the calling thread.
    pub fn from_archive_stream(stream: impl Read + Send + 'static) -> Self {
        Self { stream: Some(SharedStream(Arc::new(Mutex::new(stream)))), ..Self::new("").archive() }
    }

    /// The file is an archive, and the diff lies in it. It may then be a pipe too. An open file is
    /// read from its offset on.
    #[must_use]
    pub fn archive(mut self) -> Self {
        self.is_archive = true;
        self
    }

    /// The diff has this name in its archive.
    #[must_use]
    pub fn member(mut self, name: impl Into<OsString>) -> Self {
        self.member = Some(name.into());
        self
    }

    pub(crate) fn is_archived(&self) -> bool {
        self.is_archive || self.stream.is_some()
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
