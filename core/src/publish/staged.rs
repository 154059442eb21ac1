//! A new file, from its creation to its name.

use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::rc::Rc;

use super::{ProvisionalName, Target, creation_error, sync_directory};
use crate::control::Control;
use crate::error::{Context, Name, Op, Result};
use crate::file::File;
use crate::metadata::{Access, Keep, Metadata, Transfer};
use crate::sys::{self, Errno, Node, OFlags, Timespec};
use crate::values::{EntryKind, Phase};

/// What a new file takes its metadata from.
#[derive(Clone, Copy)]
pub(crate) enum Model<'a> {
    File(&'a File<'a>),
    /// Nothing but this modification time.
    Time(Timespec),
    /// Nothing, and the umask limits its mode.
    Umask,
}

/// A new file that is not yet at its target.
pub(crate) struct Staged<'a> {
    // The file is closed before its name is removed, or a server would keep it under another.
    pub file: File<'a>,
    hidden: Option<ProvisionalName<'a, Rc<OwnedFd>>>,
    pub target: Target<'a>,
    keep: Keep<'a>,
    metadata: Metadata,
    /// The model and its name, if it has xattrs to be read.
    model: Option<(OwnedFd, PathBuf)>,
}

impl<'a> Staged<'a> {
    /// The file will take its metadata from `model`, and by default only what `access` allows.
    pub(crate) fn new(
        target: Target<'a>,
        keep: Keep<'a>,
        model: Model<'_>,
        access: Access,
    ) -> Result<Self> {
        if let Model::File(model) = model {
            let metadata = keep.read(Node::Open(model.fd()), &model.status, model.name, &Err)?;
            let path = || match model.name {
                Name::Path(path) => path.to_owned(),
                Name::Lazy(path) => path(),
                role => role.to_string().into(),
            };
            let duplicate = || sys::duplicate(model.fd()).during(Op::Open, model.name);
            let model = metadata.has_xattrs().then(duplicate).transpose()?.map(|fd| (fd, path()));
            return Ok(Self { model, ..Self::create(target, keep, metadata, access)? });
        }
        let mut status = sys::status(target.directory()).during(Op::Stat, target.name)?;
        status.kind = Some(EntryKind::File);
        if let Model::Time(time) = model {
            (status.modified, status.accessed) = (time, time);
        }
        let mut this = Self::create(target, keep, Metadata::without_xattrs(status), access)?;
        if matches!(model, Model::Umask) {
            this.metadata.status.permissions &= this.file.status.permissions;
        }
        Ok(this)
    }

    fn create(
        target: Target<'a>,
        keep: Keep<'a>,
        mut metadata: Metadata,
        access: Access,
    ) -> Result<Self> {
        if keep.is_default {
            metadata.status.permissions = access.mode;
        }
        let (directory, name, capabilities) =
            (target.directory(), target.name, &target.capabilities);
        // Without a name a file is of use only if it can be given one. "." always exists, so the
        // answer tells whether the kernel got as far as that.
        let unnamed = (!capabilities.names_files_slowly)
            .then(|| target.unnamed_file(keep.creation_mode(&metadata, false, None)))
            .flatten()
            .filter(|fd| sys::link_open(fd.as_fd(), directory, ".".as_ref()) == Err(Errno::EXIST));
        // A merge may read its result back. A mount that takes only writes would refuse that.
        let opened_for = if capabilities.is_remote { OFlags::WRONLY } else { OFlags::RDWR };
        let (fd, hidden) = match unnamed {
            Some(fd) => (fd, None),
            None => {
                target.check_renaming()?;
                let (flags, mode) = (
                    opened_for | OFlags::CREATE | OFlags::EXCL,
                    keep.creation_mode(&metadata, true, None),
                );
                let made = ProvisionalName::hidden(target.directory.clone(), |it| {
                    sys::create(directory, it, flags, mode)
                });
                let (fd, hidden) = made.map_err(|errno| creation_error(directory, name, errno))?;
                (fd, Some(hidden.written_on(capabilities)))
            }
        };
        let status = sys::status(fd.as_fd()).during(Op::Stat, name)?;
        if keep.is_default {
            metadata.status.permissions = access.mode_for(status.group, directory);
        }
        let file = File::new(fd, opened_for, name, status, target.capabilities);
        let this = Self { file, hidden, target, keep, metadata, model: None };
        this.file.require_writes().map(|()| this)
    }

    pub(crate) fn publish(self, control: &Control<'_>, durable: bool) -> Result<()> {
        let (file, target, keep) = (&self.file, &self.target, &self.keep);
        let model = self.model.as_ref().map(|(fd, path)| (fd.as_fd(), Name::Path(path)));
        let (model, model_name) = model.unwrap_or((file.fd(), file.name));
        keep.drop_inherited_acls(file.fd(), &file.status, file.name, &Err)?;
        let ends = Transfer {
            source: Node::Open(model),
            copy: Node::Open(file.fd()),
            created_as: &file.status,
            capabilities: &file.capabilities,
            names: [model_name, file.name],
            on_error: &Err,
        };
        let accepted = keep.apply(&self.metadata, &ends, control)?;
        if self.hidden.is_none() {
            keep.confirm(&accepted, (ends.copy, ends.capabilities), file.name, &Err)?;
        }
        if durable {
            control.enter(Phase::Sync)?;
            file.sync()?;
        }
        control.checkpoint()?;
        let (directory, leaf) = (target.directory(), target.leaf);
        let (file, named) = match self.hidden {
            Some(mut hidden) => {
                hidden.close(self.file, (keep, &accepted), durable, &Err)?;
                match target.overwrites {
                    true => (None, hidden.replace(leaf)),
                    false => (None, hidden.claim(leaf, &target.capabilities, control)),
                }
            }
            None => {
                let link = |name: &_| sys::link_open(self.file.fd(), directory, name);
                let named = match link(leaf) {
                    Err(Errno::EXIST) if target.overwrites => {
                        ProvisionalName::hidden(directory, link)
                            .and_then(|((), hidden)| hidden.replace(leaf))
                    }
                    result => result,
                };
                (Some(self.file), named)
            }
        };
        if named == Err(Errno::CANCELED) {
            control.checkpoint()?;
        }
        named.map_err(|errno| match errno {
            Errno::EXIST => target.exists(),
            _ => target.name.failed(Op::Publish, errno),
        })?;
        control.counts.files.add(1);
        if durable {
            // The link has changed the inode, which only a journal would carry along with the name.
            let inode = file.as_ref().map_or(Ok(()), |file| sys::sync(file.fd()));
            let synced =
                inode.and_then(|()| sync_directory(directory, file.as_ref().map(File::fd)));
            synced.map_err(|errno| target.name.not_durable(errno))?;
        }
        Ok(())
    }
}
