//! A lock whose waiters sleep, and keep to their checkpoints.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::control::{Control, POLL_INTERVAL, lock};
use crate::error::Result;

#[derive(Default)]
pub(super) struct SleepingLock {
    is_taken: Mutex<bool>,
    freed: Condvar,
}

pub(super) struct SleepingGuard<'a>(&'a SleepingLock);

impl SleepingLock {
    pub(super) fn enter(&self, control: &Control<'_>) -> Result<SleepingGuard<'_>> {
        loop {
            let waited =
                self.freed.wait_timeout_while(lock(&self.is_taken), POLL_INTERVAL, |taken| *taken);
            let (mut is_taken, _) = waited.unwrap_or_else(PoisonError::into_inner);
            if !std::mem::replace(&mut *is_taken, true) {
                return Ok(SleepingGuard(self));
            }
            drop(is_taken);
            control.checkpoint()?;
        }
    }
}

impl Drop for SleepingGuard<'_> {
    fn drop(&mut self) {
        *lock(&self.0.is_taken) = false;
        self.0.freed.notify_one();
    }
}
