//! Gives the files of an archive their names: all, or as nearly none as can be.

use crate::control::Control;
use crate::error::{Context, ErrorKind, Op, Result, escape};
use crate::options::UnpackOptions;
use crate::publish::{NameTrial, Staged, Target};
use crate::sys::{self, Errno};
use crate::values::{Phase, SyncMode};

/// Whether a file is synced, given whether it replaces another.
pub(super) fn is_durable(options: &UnpackOptions<'_>, replaces: bool) -> bool {
    options.sync.map_or(replaces, |sync| sync != SyncMode::None)
}

pub(super) fn name_all(
    files: Vec<(Staged<'_>, &Target<'_>)>,
    options: &UnpackOptions<'_>,
    control: &Control<'_>,
) -> Result<()> {
    if options.overwrite {
        check_distinct(&files.iter().map(|(_, target)| *target).collect::<Vec<_>>())?;
    }
    // Reading the archive may have taken long, so each place is looked at again.
    let with_state =
        |(staged, target): (_, _)| (staged, target, options.overwrite && Target::is_taken(target));
    let mut files: Vec<_> = files.into_iter().map(with_state).collect();
    // What is slow and may fail comes before the first name.
    for (staged, ..) in files.iter().filter(|(.., replaces)| is_durable(options, *replaces)) {
        control.enter(Phase::Sync)?;
        staged.file.sync()?;
    }
    // A file that replaces another cannot be taken back, so those come last.
    files.sort_by_key(|(.., replaces)| *replaces);
    let (mut new, mut replaced, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
    for (staged, target, replaces) in files {
        match staged.publish(control, is_durable(options, replaces)) {
            Err(error) if error.kind() != ErrorKind::NotDurable => {
                new.retain(|it: &&Target<'_>| sys::unlink(it.directory(), it.leaf).is_err());
                let note = list("already replaced", &replaced) + &list("left behind", &new);
                return Err(error.noting(&note));
            }
            published => outcome = outcome.and(published),
        }
        if replaces { &mut replaced } else { &mut new }.push(target);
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

fn list(what: &str, targets: &[&Target<'_>]) -> String {
    let names: Vec<_> = targets.iter().map(|target| escape(target.leaf)).collect();
    if names.is_empty() { String::new() } else { format!(" ({what}: {})", names.join(", ")) }
}
