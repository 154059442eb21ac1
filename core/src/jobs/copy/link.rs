//! Copies a symbolic link as a link.

use std::os::fd::AsFd;
use std::path::Path;

use crate::destination::is_durable;
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::file::Root;
use crate::metadata::{Keep, Transfer};
use crate::options::CopyOptions;
use crate::publish::{ProvisionalName, Target, sync_directory};
use crate::sys::{self, Errno, Node, OFlags};
use crate::values::{EntryKind, Phase};
use crate::workers::Job;

pub(super) fn is_link(job: &Job<'_>, path: &Path) -> bool {
    let link = Root::source(&job.control).open(path, OFlags::PATH | OFlags::NOFOLLOW, Op::Open);
    link.is_ok_and(|it| sys::status(it.as_fd()).is_ok_and(|it| it.kind == Some(EntryKind::Symlink)))
}

/// The link keeps its metadata as one in a tree does.
pub(super) fn copy(
    job: &Job<'_>,
    source: &Path,
    destination: &Path,
    options: &CopyOptions<'_>,
) -> Result<()> {
    job.control.enter(Phase::Copy)?;
    let from = Name::Path(source);
    if options.wanted_digest()?.is_some() {
        return Err(from.refused(Op::Open, ErrorKind::WrongType, "a symlink has no digest"));
    }
    let (home, leaf) =
        Root::source(&job.control).open_parent(source.as_os_str(), (Op::Open, from))?;
    let status = sys::status_at(home.as_fd(), leaf, false).during(Op::Stat, from)?;
    let text = sys::read_symlink(home.as_fd(), leaf).during(Op::ReadLink, from)?;
    let target = Target::new(&job.control, destination, options.overwrite, &[])?;
    let (directory, to) = (target.directory(), target.name);
    let behind = sys::status_at(home.as_fd(), leaf, true).unwrap_or(status);
    let old = sys::status_at(directory, target.leaf, false);
    if old.is_ok_and(|old| [status.identity, behind.identity].contains(&old.identity)) {
        let cause = "it is the link itself, or the file that the link points to";
        return Err(to.refused(Op::Create, ErrorKind::SameFile, cause));
    }

    let keep = Keep::for_tree(options.preserve, &[], &job.control.counts);
    let source = Node::Named(home.as_fd(), leaf);
    let metadata = keep.read(source, &status, from, &Err)?;
    let make = |name: &_| sys::make_symlink(directory, name, &text);
    let made = match make(target.leaf) {
        Err(Errno::EXIST) if options.overwrite => ProvisionalName::hidden(directory, make),
        made => made.map(|()| ((), ProvisionalName::new(directory, target.leaf))),
    };
    let ((), made) = made.during(Op::Create, to)?;
    let (copy, capabilities) = (Node::Named(directory, made.name()), &target.capabilities);
    let created_as = &copy.status().during(Op::Stat, to)?;
    let ends =
        Transfer { source, copy, created_as, capabilities, names: [from, to], on_error: &Err };
    let accepted = keep.apply(&metadata, &ends, &job.control)?;
    keep.confirm(&accepted, (copy, capabilities), to, &Err)?;
    made.replace(target.leaf).during(Op::Publish, to)?;
    job.control.counts.files.add(1);
    if is_durable(options.sync, target.replaces) {
        sync_directory(directory, None).map_err(|errno| to.not_durable(errno))?;
    }
    Ok(())
}
