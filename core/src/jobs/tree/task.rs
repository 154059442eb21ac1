//! The work that is left in a directory.

use std::collections::VecDeque;
use std::sync::Arc;

use super::directory::{Directory, Handles};
use crate::sys::Listed;

/// Each task is one hold on its directory.
pub(super) struct Task {
    pub directory: Arc<Directory>,
    pub work: Chore,
}

pub(super) enum Chore {
    /// The listing goes on where these handles left off.
    List(Arc<Handles>),
    Subdirectories(VecDeque<Listed>),
    Files(VecDeque<Listed>),
}

impl Task {
    pub(super) fn new(directory: &Arc<Directory>, work: Chore) -> Self {
        directory.hold();
        Self { directory: directory.clone(), work }
    }

    /// The later half, if there is more than one thing to do.
    pub(super) fn split(&mut self) -> Option<Self> {
        let half = |entries: &mut VecDeque<_>| entries.split_off(entries.len() / 2);
        let work = match &mut self.work {
            Chore::Subdirectories(entries) if entries.len() > 1 => {
                Chore::Subdirectories(half(entries))
            }
            Chore::Files(entries) if entries.len() > 1 => Chore::Files(half(entries)),
            _ => return None,
        };
        Some(Self::new(&self.directory, work))
    }
}
