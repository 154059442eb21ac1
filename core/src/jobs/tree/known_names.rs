//! What is known about the names in one directory of the copy.

use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::os::fd::BorrowedFd;

use crate::control::Control;
use crate::error::Result;
use crate::sys;

/// The names of a directory that are remembered, at 8 bytes each. Any others are tried out.
const MOST_REMEMBERED: usize = 1 << 20;

#[derive(Default)]
pub(super) struct KnownNames {
    /// The sorted hashes of those that were there before the job.
    old: Vec<u64>,
    hasher: RandomState,
    /// How many taken names have been tried out, and had no twin.
    pub trials_without_twin: usize,
    /// No two of the source's names are one name here.
    pub are_all_distinct: bool,
}

impl KnownNames {
    /// Lists a directory that was there already, before anything is made in it.
    pub(super) fn found_in(copy: BorrowedFd<'_>, control: &Control<'_>) -> Result<Self> {
        let (mut names, mut entries) = (Self::default(), Vec::new());
        // What a failed listing leaves out is only tried out needlessly.
        while names.old.len() < MOST_REMEMBERED && sys::list_more(copy, &mut entries) == Ok(true) {
            control.checkpoint()?;
            let hashes = entries.drain(..).map(|entry| names.hasher.hash_one(&*entry.name));
            names.old.extend(hashes.take(MOST_REMEMBERED - names.old.len()));
        }
        names.old.sort_unstable();
        Ok(names)
    }

    pub(super) fn was_empty(&self) -> bool {
        self.old.is_empty()
    }

    pub(super) fn was_there(&self, name: &OsStr) -> bool {
        self.old.binary_search(&self.hasher.hash_one(name)).is_ok()
    }
}
