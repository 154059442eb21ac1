//! The files of an archive.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::{Diff, Input, MemberKind};

/// A file for [`pack`](crate::pack()).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Whether it is an image or a diff.
    pub kind: MemberKind,
    /// Its path, or the open file. Only a diff may have ranges or a map file.
    pub file: Diff,
    /// Its name in the archive. It may have folders. Unset, it is the last part of its path. An open file
    /// needs one.
    pub name: Option<OsString>,
    /// For a diff: the image or the diff that it lies directly on. Its check pages come from there.
    pub parent: Option<Input>,
    /// With them, `file` is not used.
    pub(crate) bytes: Option<Vec<u8>>,
}

impl Member {
    /// A file of either kind. For an open file, pass [`Diff::from_file`].
    pub fn new(kind: MemberKind, file: Diff) -> Self {
        Self { kind, file, name: None, parent: None, bytes: None }
    }

    /// A file whose zeros and holes mean the same, such as a disk or a full snapshot.
    pub fn image(path: impl Into<PathBuf>) -> Self {
        Self::new(MemberKind::Image, Diff::new(path))
    }

    /// An image that exists only in memory. Its mode is 600.
    pub fn bytes(name: impl Into<OsString>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: Some(bytes.into()), ..Self::image("").name(name) }
    }

    /// A diff, with the map that a merge would use.
    pub fn diff(diff: Diff) -> Self {
        Self::new(MemberKind::Diff, diff)
    }

    /// Its name in the archive.
    #[must_use]
    pub fn name(mut self, name: impl Into<OsString>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The image or the diff that this diff lies directly on.
    #[must_use]
    pub fn parent(mut self, parent: impl Into<Input>) -> Self {
        self.parent = Some(parent.into());
        self
    }
}

/// What an archive says of one of its files.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemberInfo {
    /// A relative path, with a slash after each folder.
    pub name: OsString,
    /// What it was packed as.
    pub kind: MemberKind,
    /// Its length, holes included.
    pub length: u64,
    /// It is a diff whose memory may be longer, since its maker did not know by how much.
    pub(crate) may_be_short: bool,
}

/// A member that [`unpack`](crate::unpack()) has read into memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemberBytes<'a> {
    /// Its name in the archive.
    pub name: &'a OsStr,
    /// All its bytes, with its holes as zeros.
    pub bytes: &'a [u8],
}
