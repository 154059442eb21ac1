//! A lock whose waiters sleep, and keep to their checkpoints.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::control::{Control, POLL_INTERVAL, lock};
use crate::error::Result;

#[derive(Default)]
pub(super) struct SleepingLock {
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    is_taken: bool,
    /// Counted because to wake nobody still costs a system call, which a tree would make per file.
    waiters: usize,
}

pub(super) struct SleepingGuard<'a>(&'a SleepingLock);

impl SleepingLock {
    pub(super) fn enter(&self, control: &Control<'_>) -> Result<SleepingGuard<'_>> {
        loop {
            let mut state = lock(&self.state);
            state.waiters += 1;
            let waited = self.freed.wait_timeout_while(state, POLL_INTERVAL, |it| it.is_taken);
            (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            state.waiters -= 1;
            if !std::mem::replace(&mut state.is_taken, true) {
                return Ok(SleepingGuard(self));
            }
            drop(state);
            control.checkpoint()?;
        }
    }
}

impl Drop for SleepingGuard<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.is_taken = false;
        let is_awaited = state.waiters > 0;
        drop(state);
        if is_awaited {
            self.0.freed.notify_one();
        }
    }
}
