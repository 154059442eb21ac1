//! Keeps a worker's last few directories open, and finds the way back to any other.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use super::directory::{Directory, Handles, Side};
use super::shared::{Tree, with_names};
use crate::control::lock;
use crate::error::{Context, Name, Op, Result};
use crate::sys::{self, DIRECTORY, OFlags};

const LENGTH: usize = 2;

/// The most recent comes last.
#[derive(Clone, Default)]
pub(super) struct OpenDirectories(VecDeque<(Arc<Directory>, Arc<Handles>)>);

impl OpenDirectories {
    pub(super) fn remember(&mut self, directory: &Arc<Directory>, handles: &Arc<Handles>) {
        self.0.retain(|(known, _)| !Arc::ptr_eq(known, directory));
        if self.0.len() == LENGTH {
            self.0.pop_front();
        }
        self.0.push_back((directory.clone(), handles.clone()));
    }

    pub(super) fn reach(
        &mut self,
        tree: &Tree<'_>,
        directory: &Arc<Directory>,
    ) -> Result<Arc<Handles>> {
        let open = lock(&directory.handles).upgrade();
        let handles = match open.or_else(|| self.climb(tree, directory)) {
            Some(handles) => handles,
            None => {
                let (start, way) = directory.way_down()?;
                way.iter().try_fold(start, |above, next| step(tree, &above, &next.name, next))?
            }
        };
        *lock(&directory.handles) = Arc::downgrade(&handles);
        self.remember(directory, &handles);
        Ok(handles)
    }

    /// Goes up from where the worker has just been, if that is below and the shorter way.
    fn climb(&self, tree: &Tree<'_>, goal: &Directory) -> Option<Arc<Handles>> {
        let (start, handles) = self.0.back()?;
        let steps = start.depth.checked_sub(goal.depth).filter(|steps| *steps <= goal.depth)?;
        start.ancestors().nth(steps).filter(|reached| std::ptr::eq(*reached, goal))?;
        let mut way = start.ancestors().skip(1).take(steps);
        way.try_fold(handles.clone(), |below, next| step(tree, &below, "..".as_ref(), next).ok())
    }
}

/// Opens a directory again on both sides, and makes sure that it is still the same one.
fn step(
    tree: &Tree<'_>,
    from: &Handles,
    leaf: &OsStr,
    expected: &Directory,
) -> Result<Arc<Handles>> {
    tree.job.control.checkpoint()?;
    let verified = |opened: sys::Result<OwnedFd>, side: &Side, name: Name<'_>| {
        side.verify(opened.during(Op::Open, name)?, name)
    };
    with_names(tree, &|| expected.path(), |[source, copy]| {
        let source =
            verified(tree.open(from.source.as_fd(), leaf, DIRECTORY), &expected.source, source)?;
        let opened = sys::open(from.copy.as_fd(), leaf, DIRECTORY | OFlags::NOFOLLOW);
        Ok(Arc::new(Handles { source, copy: verified(opened, &expected.copy, copy)? }))
    })
}
