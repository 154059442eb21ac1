//! Gives the files of an archive their names: all, or as nearly none as can be.

use crate::control::Control;
use crate::error::{ErrorKind, Result, escape};
use crate::publish::{Staged, Target};
use crate::sys;
use crate::values::Phase;

/// Each file comes with its target, and with whether it must be durable.
pub(super) fn name_all(
    mut files: Vec<(Staged<'_>, &Target<'_>, bool)>,
    control: &Control<'_>,
) -> Result<()> {
    // What is slow and may fail comes before the first name.
    for (staged, ..) in files.iter().filter(|(.., durable)| *durable) {
        control.enter(Phase::Sync)?;
        staged.file.sync()?;
    }
    // A file that replaces another cannot be taken back, so those come last.
    files.sort_by_key(|(_, target, _)| target.replaces);
    let (mut named, mut outcome) = (Vec::new(), Ok(()));
    for (staged, target, durable) in files {
        match staged.publish(control, durable) {
            Err(error) if error.kind() != ErrorKind::NotDurable => {
                let (replaced, new): (Vec<&Target<'_>>, _) =
                    named.iter().partition(|it: &&&Target<'_>| it.replaces);
                let stays = |it: &&Target<'_>| sys::unlink(it.directory(), it.leaf).is_err();
                let left: Vec<_> = new.into_iter().filter(stays).collect();
                let note = list("already replaced", &replaced) + &list("left behind", &left);
                return Err(error.noting(&note));
            }
            published => outcome = outcome.and(published),
        }
        named.push(target);
    }
    outcome
}

fn list(what: &str, targets: &[&Target<'_>]) -> String {
    let names: Vec<_> = targets.iter().map(|target| escape(target.leaf)).collect();
    if names.is_empty() { String::new() } else { format!(" ({what}: {})", names.join(", ")) }
}
