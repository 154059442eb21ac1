//! Starting threads.

use std::thread::{Builder, JoinHandle, Scope, ScopedJoinHandle};

use super::fault_hook;

/// Starts a thread, or gives `None` if the system has none to spare.
pub(crate) fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, ()>> {
    fault_hook::admit("clone3", 0).ok()?;
    Builder::new().name("holecopy".to_owned()).spawn_scoped(scope, fault_hook::inherit(work)).ok()
}

/// As `spawn`, for a thread that may outlive its caller.
pub(crate) fn spawn_owned(work: impl FnOnce() + Send + 'static) -> Option<JoinHandle<()>> {
    fault_hook::admit("clone3", 0).ok()?;
    Builder::new().name("holecopy".to_owned()).spawn(fault_hook::inherit(work)).ok()
}

/// The processors that this thread may use, within its cgroup's quota.
pub(crate) fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
