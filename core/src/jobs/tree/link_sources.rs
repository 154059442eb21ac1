//! Reaches the directory that holds the first copy of a hard-linked file, in few calls at any depth.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::sync::Arc;

use super::directory::Directory;
use super::shared::{Tree, with_names};
use crate::error::{Context, Op, Result};
use crate::sys::{self, PASS_THROUGH};

/// The kernel takes paths of up to 4,095 bytes.
const LONG_PATH: usize = 4000;

/// The directory of the copy that a worker has last linked from, open only to reach what is in it.
#[derive(Default)]
pub(super) struct LinkSource(Option<(Arc<Directory>, OwnedFd)>);

impl LinkSource {
    /// `here` is the directory in which the link is to be made, with its copy.
    pub(super) fn reach<'a>(
        &'a mut self,
        tree: &Tree<'_>,
        here: (&Directory, BorrowedFd<'a>),
        goal: &Arc<Directory>,
    ) -> Result<BorrowedFd<'a>> {
        if std::ptr::eq(here.0, &**goal) {
            return Ok(here.1);
        }
        let last = self.0.take().filter(|(last, _)| Arc::ptr_eq(last, goal));
        let fd = last.map_or_else(|| open(tree, goal), |(_, fd)| Ok(fd))?;
        Ok(self.0.insert((goal.clone(), fd)).1.as_fd())
    }
}

/// Opens many levels in one call. Whatever was swapped in on the way, only `goal` is accepted.
fn open(tree: &Tree<'_>, goal: &Directory) -> Result<OwnedFd> {
    let ((start, way), mut paths) = (goal.way_down()?, vec![PathBuf::from(".")]);
    for Directory { name, .. } in way {
        match paths.last_mut().filter(|path| path.as_os_str().len() + name.len() < LONG_PATH) {
            Some(path) => path.push(&**name),
            None => paths.push(name.into()),
        }
    }
    with_names(tree, &|| goal.path(), |[_, to]| {
        let open = |at: BorrowedFd<'_>, path: &PathBuf| {
            tree.job.control.checkpoint()?;
            sys::open(at, path.as_os_str(), PASS_THROUGH).during(Op::Open, to)
        };
        let first = open(start.copy.as_fd(), &paths[0])?;
        goal.copy.verify(paths[1..].iter().try_fold(first, |at, it| open(at.as_fd(), it))?, to)
    })
}
