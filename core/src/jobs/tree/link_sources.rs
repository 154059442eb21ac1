//! Reaches the directory that holds the first copy of a hard-linked file, in few calls at any depth.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::sync::Arc;

use super::directory::Directory;
use super::shared::{Tree, with_names};
use crate::control::lock;
use crate::error::{Context, Error, Op, Result};
use crate::sys::{self, PASS_THROUGH};

/// The kernel takes paths of up to 4,095 bytes.
const LONG_PATH: usize = 4000;

/// The directories of the copy that a worker has last linked from, open only to reach what is in
/// them. The next tends to be near one. The most recent comes last.
#[derive(Default)]
pub(super) struct LinkSources(Vec<(Arc<Directory>, OwnedFd)>);

impl LinkSources {
    const LENGTH: usize = 2;

    /// `here` is the directory in which the link is to be made, with its copy.
    pub(super) fn reach<'a>(
        &'a mut self,
        tree: &Tree<'_>,
        here: (&Directory, BorrowedFd<'a>),
        goal: &Arc<Directory>,
    ) -> Result<BorrowedFd<'a>> {
        if std::ptr::eq(here.0, &**goal) {
            return Ok(here.1);
        } else if let Some(index) = self.0.iter().position(|(it, _)| Arc::ptr_eq(it, goal)) {
            self.0[index..].rotate_left(1);
        } else {
            let starts: Vec<_> =
                self.0.iter().map(|(it, fd)| (&**it, fd.as_fd())).chain([here]).collect();
            // The limit grows, so that a start that is far away costs no more than the nearest.
            let limits =
                (0..usize::BITS).map(|power| 1 << power).take_while(|it| it / 2 < goal.depth);
            let nearest = limits
                .flat_map(|limit| (0..starts.len()).map(move |it| (it, limit)))
                .find_map(|(index, limit)| Some((index, route(starts[index].0, goal, limit)?)));
            // The way up may be closed, now that a finished directory has its mode.
            let reached = nearest.and_then(|(index, names)| {
                Some((index, follow(tree, starts[index].1, &names, goal).ok()?))
            });
            let (index, fd) = match reached {
                Some(reached) => reached,
                None => (usize::MAX, from_above(tree, goal)?),
            };
            // The goal takes the place of the start that led to it, or else of the oldest.
            if self.0.len() == Self::LENGTH {
                self.0.remove(if index < Self::LENGTH { index } else { 0 });
            }
            self.0.push((goal.clone(), fd));
        }
        Ok(self.0[self.0.len() - 1].1.as_fd())
    }
}

/// The names that lead from one directory to another, unless there are more than `limit`.
fn route<'a>(mut from: &Directory, mut to: &'a Directory, limit: usize) -> Option<Vec<&'a OsStr>> {
    let (mut up, mut down) = (Vec::new(), Vec::new());
    while !std::ptr::eq(from, to) {
        if up.len() + down.len() == limit {
            return None;
        } else if from.depth >= to.depth {
            up.push("..".as_ref());
            from = from.parent.as_deref()?;
        } else {
            down.push(&*to.name);
            to = to.parent.as_deref()?;
        }
    }
    up.extend(down.into_iter().rev());
    Some(up)
}

/// Goes down from the nearest directory that any worker has open. The root always is.
fn from_above(tree: &Tree<'_>, goal: &Directory) -> Result<OwnedFd> {
    let mut names = Vec::new();
    for directory in goal.ancestors() {
        let open = lock(&directory.handles).upgrade();
        if let Some(start) = open {
            names.reverse();
            return follow(tree, start.copy.as_fd(), &names, goal);
        }
        names.push(&*directory.name);
    }
    Err(Error::internal("the root of the tree is closed"))
}

/// Opens many levels in one call. Whatever was swapped in on the way, only `goal` is accepted.
fn follow(
    tree: &Tree<'_>,
    start: BorrowedFd<'_>,
    names: &[&OsStr],
    goal: &Directory,
) -> Result<OwnedFd> {
    let mut paths = vec![PathBuf::from(".")];
    for name in names {
        match paths.last_mut().filter(|path| path.as_os_str().len() + name.len() < LONG_PATH) {
            Some(path) => path.push(name),
            None => paths.push(name.into()),
        }
    }
    with_names(tree, &|| goal.path(), |[_, to]| {
        let open = |at: BorrowedFd<'_>, path: &PathBuf| {
            tree.job.control.checkpoint()?;
            sys::open(at, path.as_os_str(), PASS_THROUGH).during(Op::Open, to)
        };
        let fd =
            paths[1..].iter().try_fold(open(start, &paths[0])?, |at, it| open(at.as_fd(), it))?;
        goal.copy.verify(fd, to)
    })
}
