//! Lists a directory of the source.

use std::os::fd::AsFd;

use super::caller::Caller;
use super::directory::{Directory, Handles};
use super::shared::with_names;
use crate::error::{Context, Op, Result};
use crate::sys::{self, Listed};
use crate::values::EntryKind;

/// A larger directory is listed in several goes, so that memory stays bounded.
const ENTRIES_AT_ONCE: usize = 32 << 10;

/// The directory's next entries, with their kinds, and whether it has more.
pub(super) fn list_some(
    caller: &Caller<'_>,
    directory: &Directory,
    handles: &Handles,
) -> Result<(Vec<Listed>, bool)> {
    let (tree, source) = (caller.tree, handles.source.as_fd());
    let (mut entries, mut has_more) = (Vec::new(), true);
    with_names(tree, &|| directory.path(), |[from, _]| {
        while has_more && entries.len() < ENTRIES_AT_ONCE {
            tree.job.control.checkpoint()?;
            has_more = sys::list_more(source, &mut entries).during(Op::List, from)?;
        }
        Ok(())
    })?;
    // In this order, a cold disk reads its inodes, and often its data, from front to back.
    entries.sort_unstable_by_key(|entry| entry.inode);
    let follows = tree.options.follow_symlinks;
    for entry in &mut entries {
        if entry.kind.is_none_or(|kind| follows && kind == EntryKind::Symlink) {
            tree.job.control.checkpoint()?;
            // If this fails, so does the copying of the entry, which says why.
            let status = sys::status_at(source, &entry.name, follows);
            entry.kind = status.map_or(entry.kind, |status| status.kind);
        }
    }
    Ok((entries, has_more))
}

/// Takes out the entries that the caller's filter does not want.
pub(super) fn filter(
    caller: &Caller<'_>,
    directory: &Directory,
    entries: &mut Vec<Listed>,
) -> Result<()> {
    if caller.tree.options.filter.is_some() && !entries.is_empty() {
        let (path, mut answers) = (directory.path(), Vec::new());
        for some in entries.chunks(256) {
            let asked =
                some.iter().map(|it| (path.join(&*it.name), it.kind.unwrap_or(EntryKind::File)));
            answers.extend(caller.filter(asked.collect())?);
        }
        let mut answers = answers.into_iter();
        let before = entries.len();
        entries.retain(|_| answers.next() == Some(true));
        caller.tree.counts.excluded.add((before - entries.len()) as u64);
    }
    Ok(())
}
