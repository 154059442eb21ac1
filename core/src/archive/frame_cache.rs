//! The frames that a job or an open image has decoded.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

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

pub(crate) struct FrameCache {
    slots: Mutex<LruCache<Key, Arc<Slot>>>,
    most: usize,
    members: AtomicUsize,
    /// Those that are not in use.
    pub(super) decompressors: Mutex<Vec<Decompressor>>,
}

impl FrameCache {
    pub(crate) fn new(size: Option<u64>) -> Self {
        let most = (size.unwrap_or(DEFAULT_SIZE) / BLOCK).try_into().unwrap_or(usize::MAX);
        Self {
            slots: LruCache::unbounded().into(),
            most,
            members: 0.into(),
            decompressors: Mutex::default(),
        }
    }

    /// Gives a new member its number.
    pub(super) fn add_member(&self) -> usize {
        self.members.fetch_add(1, Ordering::Relaxed)
    }

    /// Whether a frame is there, or on its way.
    pub(super) fn has(&self, key: Key) -> bool {
        lock(&self.slots).contains(&key)
    }

    /// Hands `read` a frame, which `load` gives unless it is there.
    pub(super) fn with<T>(
        &self,
        control: &Control<'_>,
        key: Key,
        load: impl FnOnce() -> Result<Vec<u8>>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let slot = lock(&self.slots).get_or_insert(key, Arc::default).clone();
        if slot.bytes.get().is_none() {
            let _alone = lock_with_checkpoints(&slot.loading, control)?;
            if slot.bytes.get().is_none() {
                let bytes = load().inspect_err(|_| _ = lock(&self.slots).pop(&key))?;
                slot.bytes.get_or_init(|| bytes);
                // One that is still on its way stays, so that its readers share it.
                let mut slots = lock(&self.slots);
                while slots.len() > self.most
                    && slots.peek_lru().is_some_and(|(_, it)| {
                        it.bytes.get().is_some() || Arc::strong_count(it) == 1
                    })
                {
                    slots.pop_lru();
                }
            }
        }
        Ok(read(slot.bytes.wait()))
    }
}
