//! Runs tasks on several threads, and gives their results back in order.

use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::buffers::check_room;
use super::{Job, Load, Threads};
use crate::control::POLL_INTERVAL;
use crate::error::Result;

/// The stack that Rust gives a thread.
const STACK: usize = 2 << 20;

/// What one thread does with each task. It holds that thread's buffers.
pub(crate) type Work<'a, Task, Done> = Box<dyn FnMut(Task) -> Result<Done> + 'a>;

/// Equips a thread. The argument says whether it is the owner's, which cannot be done without.
type Equip<'a, Task, Done> = Arc<dyn Fn(bool) -> Result<Work<'a, Task, Done>> + Send + Sync + 'a>;

/// Both ends of a channel, whose items come with the numbers of their tasks.
type Numbered<T> = (Sender<(u64, T)>, Receiver<(u64, T)>);

/// The thread that owns this works on tasks too, whenever it would have to wait for a result.
pub(crate) struct Pipeline<'scope, 'env, Task, Done> {
    job: &'scope Job<'scope>,
    /// Without them, the owner does all the work.
    threads: Option<Threads<'scope, 'env>>,
    equip: Equip<'scope, Task, Done>,
    own_work: Option<Work<'scope, Task, Done>>,
    /// The tasks that no thread has begun.
    tasks: Numbered<Task>,
    /// What the helpers have finished, in any order.
    finished: Numbered<Result<Done>>,
    /// A place for each task that has not been given back. The first is for number `given_back`.
    pending: VecDeque<Option<Done>>,
    given_back: u64,
    helpers: usize,
}

impl<'scope, 'env, Task: Send + 'scope, Done: Send + 'scope> Pipeline<'scope, 'env, Task, Done> {
    pub(crate) fn new(
        job: &'scope Job<'scope>,
        threads: Option<&Threads<'scope, 'env>>,
        equip: impl Fn(bool) -> Result<Work<'scope, Task, Done>> + Send + Sync + 'scope,
    ) -> Self {
        Self {
            job,
            threads: threads.cloned(),
            equip: Arc::new(equip),
            own_work: None,
            tasks: unbounded(),
            finished: unbounded(),
            pending: VecDeque::new(),
            given_back: 0,
            helpers: 0,
        }
    }

    /// Whether enough tasks are pending to keep each helper busy, with `spare` more. Taking a
    /// result whenever this is so bounds the memory.
    pub(crate) fn is_full(&self, spare: usize) -> bool {
        self.pending.len() > if self.helpers == 0 { 0 } else { self.helpers + spare }
    }

    /// Adds a task, and a helper if the job's budget has room for one more under this load.
    pub(crate) fn submit(&mut self, task: Task, load: Load) {
        let number = self.given_back + self.pending.len() as u64;
        self.pending.push_back(None);
        // This cannot fail: the other end is held here.
        let _ = self.tasks.0.send((number, task));
        let Job { workers, control, .. } = self.job;
        // The first task shows what the load is, and two are not worth a thread.
        let pays = |_: &_| number >= 2 && workers.has_room(load) && check_room(STACK).is_ok();
        let Some(threads) = self.threads.as_ref().filter(pays) else { return };
        let (equip, tasks) = (self.equip.clone(), self.tasks.1.clone());
        let finished = self.finished.0.clone();
        let help = move || match equip(false) {
            Ok(mut work) => _ = tasks.iter().try_for_each(|(n, it)| finished.send((n, work(it)))),
            // The others will do without it.
            Err(_) => workers.limit_to(workers.size(Load::Waiting) - 1),
        };
        self.helpers += usize::from(workers.try_spawn(threads, control, load, help));
    }

    /// The result of the oldest task, or `None` if none is pending. Any task's error comes at once.
    pub(crate) fn next(&mut self) -> Result<Option<Done>> {
        while let Some(None) = self.pending.front() {
            // If a helper has panicked, this fails.
            self.job.control.checkpoint()?;
            let finished = match self.finished.1.try_recv() {
                Ok(finished) => Some(finished),
                Err(_) => match self.tasks.1.try_recv() {
                    Ok((number, task)) => Some((number, self.work(task))),
                    Err(_) => self.finished.1.recv_timeout(POLL_INTERVAL).ok(),
                },
            };
            if let Some((number, done)) = finished {
                self.pending[(number - self.given_back) as usize] = Some(done?);
            }
        }
        Ok(self.pending.pop_front().flatten().inspect(|_| self.given_back += 1))
    }

    fn work(&mut self, task: Task) -> Result<Done> {
        match &mut self.own_work {
            Some(work) => work(task),
            None => self.own_work.insert((self.equip)(true)?)(task),
        }
    }
}

impl<Task, Done> Drop for Pipeline<'_, '_, Task, Done> {
    /// The helpers end after the tasks that they have begun.
    fn drop(&mut self) {
        self.tasks.1.try_iter().for_each(drop);
    }
}
