//! Finds two names of the source that are one name at the destination.
//!
//! A filesystem may ignore case, accents or trailing dots, and may show other inode numbers under
//! each spelling. So nothing is guessed here. Names that one listing of the destination showed,
//! byte for byte, differ from each other. Any other name that turns out to be taken is tried out
//! against its siblings.

use std::ffi::{OsStr, OsString};
use std::os::fd::AsFd;

use super::caller::Caller;
use super::directory::{Directory, Handles};
use crate::control::lock_with_checkpoints;
use crate::error::{Context, ErrorKind, Name, Op, Result, escape};
use crate::publish::{NameTrial, Obstacle, is_bad_name};
use crate::sys::{self, DIRECTORY, Errno, Listed};
use crate::values::EntryKind;

/// After this many names that had no twin, all of a directory's names are tried out at once.
const SINGLE_TRIALS: usize = 3;

/// To be called when `leaf` is taken in the copy. Fails if it stands for another of the entries
/// that are copied, whether or not that one has been copied yet.
pub(super) fn check(
    caller: &Caller<'_>,
    directory: &Directory,
    handles: &Handles,
    leaf: &OsStr,
    to: Name<'_>,
) -> Result<()> {
    let mut names = lock_with_checkpoints(&directory.names, &caller.tree.job.control)?;
    if names.are_all_distinct || names.was_there(leaf) {
        return Ok(());
    } else if let Some(obstacle) = Obstacle::to_renaming(&directory.copy.status) {
        return Err(obstacle.error(to));
    }
    let siblings = Siblings { caller, directory, handles, to };
    if let Some(twin) = siblings.twin_of(leaf)? {
        let [one, other] = [leaf, &twin].map(|name| escape(directory.path().join(name)));
        let cause = format!(
            "the source has both {one} and {other}, which are one name on this filesystem; \
             rename or exclude one of them"
        );
        return Err(to.refused(Op::Create, ErrorKind::Exists, cause));
    }
    names.trials_without_twin += 1;
    if names.trials_without_twin == SINGLE_TRIALS {
        // If this cannot be told, as on a full disk, the names go on being tried singly.
        names.are_all_distinct = siblings.are_distinct().unwrap_or(false);
    }
    Ok(())
}

/// The entries of one directory of the source.
struct Siblings<'a, 't> {
    caller: &'a Caller<'t>,
    directory: &'a Directory,
    handles: &'a Handles,
    to: Name<'a>,
}

impl Siblings<'_, '_> {
    fn twin_of(&self, leaf: &OsStr) -> Result<Option<OsString>> {
        let trial = NameTrial::new(self.handles.copy.as_fd()).during(Op::Create, self.to)?;
        trial.add(leaf).during(Op::Create, self.to)?;
        self.find(|entry| {
            let is_twin =
                *entry.name != *leaf && trial.has(&entry.name).during(Op::Stat, self.to)?;
            Ok(is_twin && self.is_copied(entry)?)
        })
    }

    fn are_distinct(&self) -> Result<bool> {
        let trial = NameTrial::new(self.handles.copy.as_fd()).during(Op::Create, self.to)?;
        let repeated = self.find(|entry| match trial.add(&entry.name) {
            Err(Errno::EXIST) => Ok(true),
            Err(errno) if is_bad_name(errno) => Ok(false),
            added => added.map(|()| false).during(Op::Create, self.to),
        });
        Ok(repeated?.is_none())
    }

    fn find(&self, is_it: impl Fn(&Listed) -> Result<bool>) -> Result<Option<OsString>> {
        let (tree, mut entries) = (self.caller.tree, Vec::new());
        let source = tree.open(self.handles.source.as_fd(), ".".as_ref(), DIRECTORY);
        let source = source.during(Op::Create, self.to)?;
        while sys::list_more(source.as_fd(), &mut entries).during(Op::Create, self.to)? {
            for entry in entries.drain(..) {
                tree.job.control.checkpoint()?;
                if is_it(&entry)? {
                    return Ok(Some(entry.name.into()));
                }
            }
        }
        Ok(None)
    }

    /// Asks the filter again, since its answers are not kept.
    fn is_copied(&self, entry: &Listed) -> Result<bool> {
        let options = self.caller.tree.options;
        if options.filter.is_none() {
            return Ok(true);
        }
        let source = self.handles.source.as_fd();
        let status = sys::status_at(source, &entry.name, options.follow_symlinks);
        let kind = status.map_or(entry.kind, |status| status.kind).unwrap_or(EntryKind::File);
        Ok(self.caller.filter(vec![(self.directory.path().join(&*entry.name), kind)])? == [true])
    }
}
