//! Gives the files of an archive their names: all, or as nearly none as can be.

use std::collections::HashMap;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::control::Control;
use crate::destination::Output;
use crate::error::{Context, ErrorKind, Name, Op, Result, escape};
use crate::file::File;
use crate::publish::{NameTrial, Target};
use crate::sys::{self, Errno};
use crate::values::Phase;

/// A member that has been given its name, with the folder that holds it.
type Named = (Rc<OwnedFd>, PathBuf);

/// `root` is the directory that the archive is unpacked into.
pub(super) fn name_all(
    mut files: Vec<Box<dyn Output + '_>>,
    (root, overwrites): (&Path, bool),
    control: &Control<'_>,
) -> Result<()> {
    if overwrites {
        let mut by_folder = HashMap::<_, Vec<_>>::new();
        for target in files.iter().filter_map(|it| it.target()) {
            let folder = sys::status(target.directory()).during(Op::Stat, target.name)?;
            by_folder.entry(folder.identity).or_default().push(target);
        }
        by_folder.values().try_for_each(|targets| check_distinct(targets))?;
    }
    // What is slow and may fail comes before the first name.
    for output in files.iter().filter(|it| it.is_durable()) {
        control.enter(Phase::Sync)?;
        output.file().map_or(Ok(()), File::sync)?;
    }
    // A file that replaces another cannot be taken back, so those come last.
    files.sort_by_cached_key(|it| it.target().is_some_and(Target::is_replacing));
    let (mut new, mut replaced, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
    for output in files {
        let replaces = output.target().is_some_and(Target::is_replacing);
        let member = match output.name() {
            Name::Path(path) => path.strip_prefix(root).ok().map(Path::to_owned),
            _ => None,
        };
        let named = output.target().map(|it| it.directory.clone()).zip(member);
        match output.commit(control) {
            Err(error) if error.kind() != ErrorKind::NotDurable => {
                new.retain(|(folder, member): &Named| {
                    sys::unlink(folder.as_fd(), member.file_name().unwrap_or_default()).is_err()
                });
                let note = list("already replaced", &replaced) + &list("left behind", &new);
                return Err(error.noting(&note));
            }
            published => outcome = outcome.and(published),
        }
        if replaces { &mut replaced } else { &mut new }.extend(named);
    }
    outcome
}

/// Fails if the filesystem takes two of the names for one, so that one file would replace the other.
fn check_distinct(targets: &[&Target<'_>]) -> Result<()> {
    let [first, _, ..] = targets else { return Ok(()) };
    let start = || NameTrial::new(first.directory()).during(Op::Create, first.name);
    let all = start()?;
    for (index, target) in targets.iter().enumerate() {
        match all.add(target.leaf) {
            Err(Errno::EXIST) => {}
            added => {
                added.during(Op::Create, target.name)?;
                continue;
            }
        }
        let alone = start()?;
        alone.add(target.leaf).during(Op::Create, target.name)?;
        let twin = targets[..index].iter().find(|it| alone.has(it.leaf) == Ok(true));
        let cause = format!(
            "the archive has both {} and {}, which are one name on this filesystem",
            twin.map_or("another member".into(), |it| escape(it.leaf)),
            escape(target.leaf),
        );
        return Err(target.name.refused(Op::Create, ErrorKind::Exists, cause));
    }
    Ok(())
}

fn list(what: &str, named: &[Named]) -> String {
    let names: Vec<_> = named.iter().map(|(_, member)| escape(member)).collect();
    if names.is_empty() { String::new() } else { format!(" ({what}: {})", names.join(", ")) }
}
