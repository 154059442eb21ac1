//! The frames that a job or an open image has decoded.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use lru::LruCache;

use crate::control::{Control, lock, lock_with_checkpoints};
use crate::error::Result;
use crate::format::{BLOCK, Decompressor};

const DEFAULT_SIZE: u64 = 64 << 20;

/// The number of a member, and that of a frame in it.
pub(super) type Key = (usize, usize);

#[derive(Default)]
struct Slot {
    bytes: OnceLock<Vec<u8>>,
    /// Held by the one reader who loads it. If that fails, the next tries.
    loading: Mutex<()>,
}

struct Slots {
    loaded: LruCache<Key, Arc<Slot>>,
    /// Each lives only while a reader waits for it, so a load that fails or is slow takes no room.
    awaited: HashMap<Key, Weak<Slot>>,
}

impl Slots {
    fn find(&mut self, key: Key) -> Option<Arc<Slot>> {
        self.loaded.get(&key).cloned().or_else(|| self.awaited.get(&key)?.upgrade())
    }

    fn find_or_add(&mut self, key: Key) -> Arc<Slot> {
        self.find(key).unwrap_or_else(|| {
            let slot = Arc::default();
            self.awaited.retain(|_, it| it.strong_count() > 0);
            self.awaited.insert(key, Arc::downgrade(&slot));
            slot
        })
    }
}

pub(crate) struct FrameCache {
    slots: Mutex<Slots>,
    most: usize,
    members: AtomicUsize,
    /// Those that are not in use.
    pub(super) decompressors: Mutex<Vec<Decompressor>>,
}

impl FrameCache {
    pub(crate) fn new(size: Option<u64>) -> Self {
        let most = (size.unwrap_or(DEFAULT_SIZE) / BLOCK).try_into().unwrap_or(usize::MAX);
        Self {
            slots: Slots { loaded: LruCache::unbounded(), awaited: HashMap::new() }.into(),
            most,
            members: 0.into(),
            decompressors: Mutex::default(),
        }
    }

    /// Gives a new member its number.
    pub(super) fn add_member(&self) -> usize {
        self.members.fetch_add(1, Ordering::Relaxed)
    }

    /// Whether a frame is there, or on its way. That counts as a use, since a read follows.
    pub(super) fn has(&self, key: Key) -> bool {
        lock(&self.slots).find(key).is_some()
    }

    /// Hands `read` a frame, which `load` gives unless it is there.
    pub(super) fn with<T>(
        &self,
        control: &Control<'_>,
        key: Key,
        load: impl FnOnce() -> Result<Vec<u8>>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let slot = lock(&self.slots).find_or_add(key);
        if slot.bytes.get().is_none() {
            let _alone = lock_with_checkpoints(&slot.loading, control)?;
            if slot.bytes.get().is_none() {
                let _ = slot.bytes.set(load()?);
                let mut slots = lock(&self.slots);
                slots.awaited.remove(&key);
                slots.loaded.put(key, slot.clone());
                if slots.loaded.len() > self.most {
                    slots.loaded.pop_lru();
                }
            }
        }
        Ok(read(slot.bytes.wait()))
    }
}
