//! The calling thread's part: callbacks run there alone.

use std::path::PathBuf;

use crossbeam_channel::{Receiver, Sender, bounded};

use super::shared::Tree;
use crate::error::{Error, ErrorKind, Result};
use crate::values::{Entry, EntryKind, ErrorAction};

type Question<'a> = Box<dyn FnOnce() + Send + 'a>;

/// A worker's way to the callbacks. The job is over when the last one is dropped.
#[derive(Clone)]
pub(super) struct Caller<'a> {
    pub tree: &'a Tree<'a>,
    questions: Sender<Question<'a>>,
    /// The worker is the calling thread.
    is_here: bool,
}

impl<'a> Caller<'a> {
    /// For the calling thread, with the questions that other threads are going to ask it.
    pub(super) fn new(tree: &'a Tree<'a>) -> (Self, Receiver<Question<'a>>) {
        let (questions, asked) = bounded(0);
        (Self { tree, questions, is_here: true }, asked)
    }

    pub(super) fn has_callbacks(&self) -> bool {
        self.tree.options.filter.is_some() || self.tree.options.on_error.is_some()
    }

    /// While the calling thread works, it cannot answer another worker.
    pub(super) fn allows_help(&self) -> bool {
        !(self.is_here && self.has_callbacks())
    }

    pub(super) fn for_another_thread(&self) -> Self {
        Self { is_here: false, ..self.clone() }
    }

    fn ask<T: Send + 'a>(&self, question: impl FnOnce() -> Result<T> + Send + 'a) -> Result<T> {
        if self.is_here {
            return question();
        }
        let (answer, answered) = bounded(1);
        let _ = self.questions.send(Box::new(move || _ = answer.send(question())));
        answered.recv().unwrap_or_else(|_| Err(Error::internal("a callback has panicked")))
    }

    /// Which of these entries `filter` keeps.
    pub(super) fn filter(&self, entries: Vec<(PathBuf, EntryKind)>) -> Result<Vec<bool>> {
        let tree = self.tree;
        self.ask(move || {
            let keeps = |(path, kind): &(PathBuf, EntryKind)| {
                tree.job.control.checkpoint()?;
                Ok(tree.options.filter.as_ref().is_none_or(|filter| {
                    tree.job.control.call_back(|| filter(&Entry { path, kind: *kind }))
                }))
            };
            entries.iter().map(keeps).collect()
        })
    }

    /// Gives `Ok` if `on_error` says to skip. Otherwise it stops the job, which then has this error.
    pub(super) fn on_error(&self, error: Error) -> Result<()> {
        let tree = self.tree;
        let decide = move || {
            let may_skip = error.kind() != ErrorKind::Cancelled && !tree.job.control.is_stopped();
            match tree
                .options
                .on_error
                .as_ref()
                .filter(|_| may_skip)
                .map(|on_error| tree.job.control.call_back(|| on_error(&error)))
            {
                Some(ErrorAction::Skip) => Ok(()),
                _ => {
                    tree.fail(error.clone());
                    Err(error)
                }
            }
        };
        if tree.options.on_error.is_some() { self.ask(decide) } else { decide() }
    }
}
