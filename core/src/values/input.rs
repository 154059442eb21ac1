//! An input that a job holds on to, and that may lie in an archive.

use std::borrow::Borrow;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ranged::SharedRanged;
use super::{Diff, FileRef, PathOrFile, Ranged};

/// A base, a parent or the file of a diff. A path, a `File`, a [`Ranged`] and an [`Archive`]
/// convert to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input(pub(crate) Diff);

impl Input {
    /// A file that is open for reading, such as an `Arc<File>` or an `OwnedFd`.
    pub fn from_file(file: impl AsFd + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self(Diff::from_file(file))
    }

    /// The member of an archive that arrives as a stream. A merge or a fold reads it once, on the
    /// calling thread.
    pub fn from_archive_stream(stream: impl Read + Send + 'static) -> Self {
        Self(Diff::from_archive_stream(stream))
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

impl<R: Ranged> From<R> for Input {
    fn from(ranged: R) -> Self {
        let ranged = Some(SharedRanged(AssertUnwindSafe(Arc::new(ranged))));
        Self(Diff { ranged, ..Diff::new("") })
    }
}

/// The base of a merge: a path, an open file, an [`Archive`] or an [`Input`].
///
/// The compiler infers `Kind`, which only tells those apart.
pub trait Base<Kind> {
    /// Which of them it is.
    fn base_ref(&self) -> BaseRef<'_>;
}

/// What a [`Base`] is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum BaseRef<'a> {
    /// A path or a descriptor.
    File(FileRef<'a>),
    /// Any input.
    Input(&'a Input),
}

impl<Kind, T: PathOrFile<Kind>> Base<[Kind; 1]> for T {
    fn base_ref(&self) -> BaseRef<'_> {
        BaseRef::File(self.file_ref())
    }
}

impl<T: Borrow<Input>> Base<Input> for T {
    fn base_ref(&self) -> BaseRef<'_> {
        BaseRef::Input(self.borrow())
    }
}

impl<T: Borrow<Archive>> Base<Archive> for T {
    fn base_ref(&self) -> BaseRef<'_> {
        BaseRef::Input(&self.borrow().0)
    }
}
