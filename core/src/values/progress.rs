//! What passes between a job and its caller while it runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Phase;

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What the job is doing.
    pub phase: Phase,
    /// Bytes dealt with, holes included. It never falls.
    pub done: u64,
    /// What `done` will reach. A tree does not know until it ends.
    pub total: Option<u64>,
    /// Files finished: in a tree, every entry that is not a directory.
    pub files: u64,
    /// Bytes of data that were moved. Holes and clones take almost no time, and are left out.
    pub data_done: u64,
    /// An estimate of what `data_done` will reach, which is known whenever `total` is. It may rise
    /// or fall, and is exact at the end.
    pub data_total: Option<u64>,
}

/// Stops every job that was given this token or a clone of it. It stays tripped.
///
/// ```
/// let token = holecopy::CancelToken::new();
/// let options = holecopy::CopyOptions::new().cancel(token.clone());
/// std::thread::spawn(move || token.cancel());
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<State>);

#[derive(Debug, Default)]
struct State {
    tripped: AtomicBool,
    parent: Option<CancelToken>,
}

impl CancelToken {
    /// A token that has not been tripped.
    pub fn new() -> Self {
        Self::default()
    }

    /// A token that trips with this one, and that can also be tripped alone.
    pub fn child(&self) -> Self {
        Self(Arc::new(State { tripped: AtomicBool::new(false), parent: Some(self.clone()) }))
    }

    /// Trips the token. This is one atomic store, so a signal handler may call it.
    pub fn cancel(&self) {
        self.0.tripped.store(true, Ordering::Release);
    }

    /// Whether this token, or one that it is a child of, has been tripped.
    pub fn is_cancelled(&self) -> bool {
        std::iter::successors(Some(self), |token| token.0.parent.as_ref())
            .any(|token| token.0.tripped.load(Ordering::Acquire))
    }
}
