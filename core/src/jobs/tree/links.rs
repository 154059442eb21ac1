//! The table of hard links.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::sync::{Arc, Mutex};

use super::directory::Directory;
use crate::control::lock;
use crate::sys::{Identity, Status};
use crate::values::EntryKind;

/// Where an inode's copy is, once it is whole. Whoever copies or links it holds the lock.
pub(super) type Slot = Mutex<Option<(Arc<Directory>, Box<OsStr>)>>;

/// An inode's number alone will not do: a live tree reuses numbers, and a server may show several
/// filesystems as one device. So the length and the time of the last write are part of it.
type Key = (Identity, Option<EntryKind>, u64, (i64, u32));

#[derive(Default)]
pub(super) struct Links(Mutex<HashMap<Key, Arc<Slot>>>);

impl Links {
    pub(super) fn slot(&self, status: &Status) -> Arc<Slot> {
        let modified = (status.modified.tv_sec, status.modified.tv_nsec as u32);
        lock(&self.0)
            .entry((status.identity, status.kind, status.length, modified))
            .or_default()
            .clone()
    }
}
