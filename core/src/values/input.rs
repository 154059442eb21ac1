//! An input that a job holds on to, and that may lie in an archive.

use std::ffi::{OsStr, OsString};
use std::os::fd::AsFd;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};

use super::Diff;

/// A base, a parent or the file of a diff. A path, a `File` and an [`Archive`] convert to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input(pub(crate) Diff);

impl Input {
    /// A file that is open for reading, such as an `Arc<File>` or an `OwnedFd`.
    pub fn from_file(file: impl AsFd + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self(Diff::from_file(file))
    }
}

/// An image or a diff in an archive that [`pack`](crate::pack()) made.
///
/// ```
/// let base = holecopy::Archive::new("snapshot.tar.zst").member("mem");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Archive(pub(crate) Input);

impl Archive {
    /// The only image in the archive, where a base is wanted, and otherwise the only diff.
    pub fn new(source: impl Into<Input>) -> Self {
        Self(Input(source.into().0.archive()))
    }

    /// The member of this name instead.
    #[must_use]
    pub fn member(self, name: impl Into<OsString>) -> Self {
        Self(Input(self.0.0.member(name)))
    }
}

macro_rules! from_path {
    ($($type:ty),+) => {$(
        impl From<$type> for Input {
            fn from(path: $type) -> Self {
                Self(Diff::new(path))
            }
        }
    )+};
}

from_path!(&Path, PathBuf, &PathBuf, &OsStr, OsString, &OsString, &str, String, &String);

impl From<std::fs::File> for Input {
    fn from(file: std::fs::File) -> Self {
        Self::from_file(file)
    }
}

impl From<Archive> for Input {
    fn from(archive: Archive) -> Self {
        archive.0
    }
}

impl<T: Into<Input>> From<T> for Diff {
    fn from(input: T) -> Self {
        input.into().0
    }
}
