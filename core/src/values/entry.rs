//! An entry of a tree.

use std::path::Path;

use super::EntryKind;

/// An entry that a tree's `filter` is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// The path below the source's root.
    pub path: &'a Path,
    /// What it is. With `follow_symlinks`, a link is what it points to.
    pub kind: EntryKind,
}
