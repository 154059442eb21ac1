//! One thread's walk over its part of the tree.

use std::collections::VecDeque;
use std::os::fd::AsFd;
use std::sync::Arc;

use crossbeam_channel::bounded;

use super::caller::Caller;
use super::directory::{Directory, Handles, Side};
use super::directory_steps::make_or_open;
use super::entries::EntryCopier;
use super::known_names::KnownNames;
use super::open_directories::OpenDirectories;
use super::read_ahead::ReadAhead;
use super::roots::Roots;
use super::shared::{Tree, with_names};
use super::task::{Chore, Task};
use super::{collisions, listing};
use crate::control::lock;
use crate::error::{Context, Error, ErrorKind, Op, Result};
use crate::sys::{DIRECTORY, Errno, Listed};
use crate::values::EntryKind;
use crate::workers::Threads;

pub(super) struct Worker<'scope, 'a> {
    tree: &'a Tree<'a>,
    threads: Threads<'scope, 'a>,
    caller: Caller<'a>,
    /// The worker takes from the back, and gives away from the front.
    tasks: VecDeque<Task>,
    open_directories: OpenDirectories,
    copier: EntryCopier,
}

impl<'scope, 'a> Worker<'scope, 'a> {
    pub(super) fn new(
        tree: &'a Tree<'a>,
        threads: Threads<'scope, 'a>,
        caller: Caller<'a>,
    ) -> Self {
        Self {
            tree,
            threads,
            caller,
            tasks: VecDeque::new(),
            open_directories: OpenDirectories::default(),
            copier: EntryCopier::default(),
        }
    }

    pub(super) fn start(mut self, roots: &Roots) {
        let result = self
            .note_old_names(&roots.directory, &roots.handles, roots.is_new)
            .and_then(|()| self.open_up(&roots.directory, &roots.handles, true, true));
        self.run(result);
    }

    /// Works until no task is left, or the job has failed.
    fn run(mut self, mut result: Result<()>) {
        while let (Ok(()), Some(Task { directory, work })) = (&result, self.tasks.pop_back()) {
            result = match work {
                Chore::List(handles) => self.list(&directory, handles),
                Chore::Subdirectories(entries) => self.enter_first(&directory, entries),
                Chore::Files(entries) => self.copy_files(&directory, entries),
            }
            .and_then(|()| self.release(directory));
        }
        if let Err(error) = result {
            self.tree.fail(error);
        }
    }

    /// Goes on without an entry that has failed, if the caller says so.
    fn settle(&self, result: Result<()>) -> Result<()> {
        let Err(error) = result else { return Ok(()) };
        let (options, source) =
            (self.tree.options, error.entry().map(|it| self.tree.source.join(it)));
        let has_vanished = error.kind() == ErrorKind::NotFound && error.path() == source.as_deref();
        // Where links are followed, it may be one that dangles.
        let may_vanish =
            options.allow_changes && !options.follow_symlinks && options.on_error.is_none();
        if !(has_vanished && may_vanish) {
            self.caller.on_error(error)?;
        }
        self.tree.counts.skipped.add(1);
        Ok(())
    }

    /// Hands work to a new thread, if the budget has room: the oldest task, which is the largest, or
    /// else half of the files at hand. Says whether it has.
    fn share(&mut self, at_hand: Option<(&Arc<Directory>, &mut VecDeque<Listed>)>) -> bool {
        let (tree, load) = (self.tree, self.tree.load());
        let has_work = !self.tasks.is_empty() || at_hand.is_some();
        if !has_work || !self.caller.allows_help() || !tree.job.workers.has_room(load) {
            return false;
        }
        let mut helper = Self::new(tree, self.threads.clone(), self.caller.for_another_thread());
        helper.open_directories = self.open_directories.clone();
        let (give, take) = bounded(1);
        let work = move || {
            helper.tasks.extend(take.recv());
            helper.run(Ok(()));
        };
        let has_started = tree.job.workers.try_spawn(&self.threads, &tree.job.control, load, work);
        if has_started {
            let oldest =
                self.tasks.front_mut().and_then(Task::split).or_else(|| self.tasks.pop_front());
            let task = oldest.or_else(|| {
                let (directory, files) = at_hand?;
                Some(Task::new(directory, Chore::Files(files.split_off(files.len() / 2))))
            });
            // The thread waits for this, so it is there to take it.
            let _ = task.map(|task| give.send(task));
        }
        has_started
    }

    fn enter_first(
        &mut self,
        parent: &Arc<Directory>,
        mut entries: VecDeque<Listed>,
    ) -> Result<()> {
        self.tree.job.control.checkpoint()?;
        let Some(first) = entries.pop_front() else { return Ok(()) };
        if !entries.is_empty() {
            self.tasks.push_back(Task::new(parent, Chore::Subdirectories(entries)));
        }
        self.share(None);
        match self.make_subdirectory(parent, first) {
            Ok((directory, handles, is_new)) => {
                let stays_empty = self.stops_at(parent, &directory.source);
                self.note_old_names(&directory, &handles, is_new)?;
                self.open_up(&directory, &handles, !is_new, !stays_empty)
            }
            Err(error) => self.settle(Err(error)),
        }
    }

    /// Whether a subdirectory is on another filesystem or mount, and is to be copied empty.
    fn stops_at(&self, parent: &Directory, source: &Side) -> bool {
        let place = |side: &Side| (side.status.identity.device, side.status.mount);
        self.tree.options.one_file_system && place(source) != place(&parent.source)
    }

    fn make_subdirectory(
        &mut self,
        parent: &Arc<Directory>,
        Listed { name, .. }: Listed,
    ) -> Result<(Arc<Directory>, Arc<Handles>, bool)> {
        let (tree, above) = (self.tree, self.open_directories.reach(self.tree, parent)?);
        let (handles, sides, is_new) =
            with_names(tree, &|| parent.path().join(&*name), |[from, to]| {
                let source =
                    tree.open(above.source.as_fd(), &name, DIRECTORY).during(Op::Open, from)?;
                let source_side = Side::of(source.as_fd(), Some(&parent.source), from)?;
                if !self.stops_at(parent, &source_side) {
                    parent.check_subdirectory(tree, &source_side.status, from)?;
                }
                let may_reuse = || {
                    collisions::check(&self.caller, parent, &above, &name, to)?;
                    let reuses = tree.options.reuses_directories();
                    reuses.then_some(()).ok_or(Errno::EXIST).during(Op::Create, to)
                };
                let (copy, is_new) = make_or_open(tree, above.copy.as_fd(), &name, may_reuse, to)?;
                let copy_side = Side::of(copy.as_fd(), Some(&parent.copy), to)?;
                let sources = parent
                    .ancestors_that_may_hold(tree, &copy_side.status)
                    .map(|it| &it.source)
                    .chain([&source_side]);
                if !is_new
                    && sources.into_iter().any(|it| it.status.identity == copy_side.status.identity)
                {
                    return Err(to.refused(
                        Op::Create,
                        ErrorKind::SameFile,
                        "it is part of the source",
                    ));
                }
                Ok((Arc::new(Handles { source, copy }), [source_side, copy_side], is_new))
            })?;
        Ok((Directory::begin(tree, Some((parent, name)), &handles, sides), handles, is_new))
    }

    fn note_old_names(&self, directory: &Directory, handles: &Handles, is_new: bool) -> Result<()> {
        if !is_new && self.tree.options.reuses_directories() {
            *lock(&directory.names) =
                KnownNames::found_in(handles.copy.as_fd(), &self.tree.job.control)?;
        }
        Ok(())
    }

    /// Starts on a directory that has just been begun.
    fn open_up(
        &mut self,
        directory: &Arc<Directory>,
        handles: &Arc<Handles>,
        may_have_acls: bool,
        is_filled: bool,
    ) -> Result<()> {
        self.open_directories.remember(directory, handles);
        if may_have_acls {
            let entry = || directory.path();
            let on_error = |error: Error| self.caller.on_error(error.with_entry(entry()));
            with_names(self.tree, &entry, |[_, to]| {
                self.tree.keep.drop_inherited_acls(
                    handles.copy.as_fd(),
                    &directory.copy.status,
                    to,
                    &on_error,
                )
            })?;
        }
        if is_filled {
            self.list(directory, handles.clone())?;
        }
        self.release(directory.clone())
    }

    fn list(&mut self, directory: &Arc<Directory>, handles: Arc<Handles>) -> Result<()> {
        let (mut entries, has_more) = match listing::list_some(&self.caller, directory, &handles) {
            Ok(listed) => listed,
            Err(error) => return self.settle(Err(error)),
        };
        listing::filter(&self.caller, directory, &mut entries)?;

        let (subdirectories, files): (VecDeque<_>, VecDeque<_>) =
            entries.into_iter().partition(|entry| entry.kind == Some(EntryKind::Directory));
        let mut work = [
            has_more.then(|| Chore::List(handles.clone())),
            (!subdirectories.is_empty()).then_some(Chore::Subdirectories(subdirectories)),
            (!files.is_empty()).then_some(Chore::Files(files)),
        ];
        // A listing that waits holds descriptors, so only one does. Any other goes on to its end
        // before its subdirectories are entered.
        if has_more && self.tasks.iter().any(|task| matches!(task.work, Chore::List(_))) {
            work.swap(0, 1);
        }
        self.tasks.extend(work.into_iter().flatten().map(|work| Task::new(directory, work)));
        Ok(())
    }

    /// Copies entries that are not directories, with the next few already on their way from the disk.
    fn copy_files(
        &mut self,
        directory: &Arc<Directory>,
        mut entries: VecDeque<Listed>,
    ) -> Result<()> {
        let (tree, mut ahead) = (self.tree, ReadAhead::default());
        let handles = match self.open_directories.reach(tree, directory) {
            Ok(handles) => handles,
            Err(error) => return entries.iter().try_for_each(|_| self.settle(Err(error.clone()))),
        };
        loop {
            ahead.refill(tree, directory, &handles, &mut entries)?;
            while self.share((!entries.is_empty()).then_some((directory, &mut entries))) {}
            tree.job.control.checkpoint()?;
            let Some((entry, opened)) = ahead.next().or_else(|| Some((entries.pop_front()?, None)))
            else {
                return Ok(());
            };
            let copied = self.copier.copy(&self.caller, directory, &handles, &entry, opened);
            self.settle(copied)?;
        }
    }

    /// Gives up one hold, and finishes each directory, from here upwards, that has no other.
    fn release(&mut self, mut directory: Arc<Directory>) -> Result<()> {
        while directory.release(&self.tree.unfinished) {
            self.tree.job.control.checkpoint()?;
            let finished = self.open_directories.reach(self.tree, &directory).and_then(|handles| {
                if let Some(parent) = &directory.parent {
                    // The way up may be closed once this one has its mode. If it is, the way down serves.
                    let _ = self.open_directories.reach(self.tree, parent);
                }
                let entry = || directory.path();
                let on_error = |error: Error| self.caller.on_error(error.with_entry(entry()));
                with_names(self.tree, &entry, |names| {
                    directory.finish(self.tree, &handles, names, &on_error)
                })
            });
            self.settle(finished)?;
            let Some(parent) = directory.parent.clone() else { break };
            directory = parent;
        }
        Ok(())
    }
}
