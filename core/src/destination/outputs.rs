//! The outputs that are regular files: a new one, and one that exists.

use std::ops::Deref;

use super::file::FileDestination;
use super::in_order::InOrder;
use super::{Destination, Output, Start, is_durable};
use crate::control::Control;
use crate::error::{Name, Result};
use crate::file::File;
use crate::publish::{Staged, Target};
use crate::values::{Phase, SyncMode};
use crate::workers::Job;

fn destination<'a>(
    job: &'a Job<'a>,
    (file, is_durable): (&'a File<'a>, bool),
    start: Start,
) -> Result<Box<dyn Destination + 'a>> {
    let plain = FileDestination::new(job, (file, is_durable), start)?;
    Ok(match start {
        Start::Blank { .. } if file.capabilities.may_need_writes_in_order => {
            Box::new(InOrder::new(plain))
        }
        _ => Box::new(plain),
    })
}

/// A file that gets its name last.
pub(super) struct StagedFile<'a> {
    pub staged: Staged<'a>,
    pub sync: Option<SyncMode>,
    pub is_snapshot: bool,
}

impl Output for StagedFile<'_> {
    fn name(&self) -> Name<'_> {
        self.staged.file.name
    }

    fn start<'a>(&'a self, job: &'a Job<'a>, start: Start) -> Result<Box<dyn Destination + 'a>> {
        destination(job, (&self.staged.file, self.is_durable()), start)
    }

    fn commit(self: Box<Self>, control: &Control<'_>) -> Result<()> {
        let is_durable = self.is_durable();
        self.staged.publish(control, is_durable)
    }

    fn is_durable(&self) -> bool {
        is_durable(self.sync, self.is_snapshot || self.staged.target.is_replacing())
    }

    fn file(&self) -> Option<&File<'_>> {
        Some(&self.staged.file)
    }

    fn target(&self) -> Option<&Target<'_>> {
        Some(&self.staged.target)
    }
}

/// A file that is written where it stands.
pub(crate) struct OpenFile<'f, Holder: Deref<Target = File<'f>>> {
    pub file: Holder,
    pub is_durable: bool,
}

impl<'f, Holder: Deref<Target = File<'f>>> Output for OpenFile<'f, Holder> {
    fn name(&self) -> Name<'_> {
        self.file.name
    }

    fn start<'a>(&'a self, job: &'a Job<'a>, start: Start) -> Result<Box<dyn Destination + 'a>> {
        destination(job, (&self.file, self.is_durable), start)
    }

    fn commit(self: Box<Self>, control: &Control<'_>) -> Result<()> {
        if self.is_durable {
            control.enter(Phase::Sync)?;
            self.file.sync()?;
        }
        self.file.flush()?;
        control.counts.files.add(1);
        Ok(())
    }

    fn is_durable(&self) -> bool {
        self.is_durable
    }

    fn file(&self) -> Option<&File<'_>> {
        Some(&self.file)
    }
}
