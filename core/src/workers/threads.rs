//! Threads that may borrow from their caller.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::control::{Control, lock};
use crate::sys;

/// A group of threads. They have all ended before `run` returns.
#[derive(Clone)]
pub(crate) struct Threads<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    started: Arc<Mutex<Vec<ScopedJoinHandle<'scope, ()>>>>,
}

impl<'env> Threads<'_, 'env> {
    /// Runs `lead`. If it panics, as a caller's callback may, the threads are told to stop.
    pub(crate) fn run<T>(
        control: &Control<'_>,
        lead: impl for<'scope> FnOnce(&Threads<'scope, 'env>) -> T,
    ) -> T {
        thread::scope(|scope| {
            let threads = Threads { scope, started: Arc::default() };
            let outcome = catch_unwind(AssertUnwindSafe(|| lead(&threads)));
            if outcome.is_err() {
                control.stop();
            }
            // The scope alone would not wait for them to leave this library's code.
            std::iter::from_fn(|| lock(&threads.started).pop()).for_each(|it| _ = it.join());
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

impl<'scope> Threads<'scope, '_> {
    pub(crate) fn start(&self, work: impl FnOnce() + Send + 'scope) -> bool {
        let ended: Vec<_> = lock(&self.started).extract_if(.., |it| it.is_finished()).collect();
        ended.into_iter().for_each(|it| _ = it.join());
        sys::spawn(self.scope, work).map(|it| lock(&self.started).push(it)).is_some()
    }
}
