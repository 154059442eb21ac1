//! The reads of a caller's ranged sources. Each runs on a thread of its own, so that whoever waits
//! for it can still be cancelled.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::control::{Control, POLL_INTERVAL, lock};
use crate::error::{Error, ErrorKind, Op, Result};
use crate::sys;
use crate::values::Extent;

/// How many are in flight by default (`restore`). While a chain is opened there may be far more, so
/// that all its layers share their round trips.
const REQUESTS: usize = 16;
const REQUESTS_AT_OPEN: usize = 512;
/// The most bytes that are fetched ahead and not yet read. Any that have waited this long make room.
const MOST_AHEAD: u64 = 64 << 20;
const LONGEST_UNREAD: Duration = Duration::from_secs(10);

/// One read, from when it is asked for.
pub(crate) struct Request {
    pub part: Extent,
    answer: OnceLock<Result<Vec<u8>>>,
}

struct Pending {
    request: Arc<Request>,
    /// How many of its bytes are still to be read. It is dropped after the last.
    unread: u64,
    started: Instant,
}

#[derive(Default)]
struct State {
    /// By the number of their source, and their offset. Those of one source do not overlap.
    pending: BTreeMap<(usize, u64), Pending>,
    threads: Vec<JoinHandle<()>>,
    running: usize,
    sources: usize,
    has_opened: bool,
    is_closed: bool,
}

impl State {
    /// The bytes that are asked for and not all read.
    fn ahead(&self) -> u64 {
        self.pending.values().map(|it| it.request.part.length).sum()
    }

    /// The request that has the byte at this offset, or else where the next one begins.
    fn find(&self, source: usize, offset: u64) -> Result<Arc<Request>, u64> {
        let before = self.pending.range((source, 0)..=(source, offset)).next_back();
        match before.filter(|(_, it)| it.request.part.end() > offset) {
            Some((_, pending)) => Ok(pending.request.clone()),
            None => Err(self
                .pending
                .range((source, offset)..(source + 1, 0))
                .next()
                .map_or(u64::MAX, |it| it.0.1)),
        }
    }
}

/// Fetches a stretch of one source.
pub(crate) type Fetch = Arc<dyn Fn(Extent) -> Result<Vec<u8>> + Send + Sync>;

#[derive(Default)]
pub(crate) struct Requests {
    /// The caller's `requests`.
    asked: Option<usize>,
    state: Mutex<State>,
    /// A request has been answered.
    changed: Condvar,
}

impl Requests {
    pub(crate) fn new(asked: Option<usize>) -> Self {
        Self { asked, ..Self::default() }
    }

    /// Gives a new source its number.
    pub(crate) fn add_source(&self) -> usize {
        let mut state = lock(&self.state);
        state.sources += 1;
        state.sources
    }

    pub(crate) fn note_opened(&self) {
        lock(&self.state).has_opened = true;
    }

    fn wait_until(
        &self,
        control: &Control<'_>,
        is_over: impl Fn(&State) -> bool,
    ) -> Result<MutexGuard<'_, State>> {
        loop {
            control.checkpoint()?;
            let waits = |state: &mut State| !is_over(state) && !state.is_closed;
            let waited = self.changed.wait_timeout_while(lock(&self.state), POLL_INTERVAL, waits);
            match waited.unwrap_or_else(PoisonError::into_inner).0 {
                state if state.is_closed => return Err(Error::cancelled()),
                state if is_over(&state) => return Ok(state),
                _ => {}
            }
        }
    }

    /// Gives a request that has the first byte of `part`, and makes one if there is none. `wanted`
    /// says how many of the bytes up to an offset are going to be read.
    pub(crate) fn start(
        self: &Arc<Self>,
        control: &Control<'_>,
        (source, fetch): (usize, &Fetch),
        part: Extent,
        wanted: impl FnOnce(u64) -> u64,
    ) -> Result<Arc<Request>> {
        let limit = |it: &State| {
            self.asked.unwrap_or(if it.has_opened { REQUESTS } else { REQUESTS_AT_OPEN })
        };
        let mut state = self.wait_until(control, |it| {
            it.running < limit(it) || it.find(source, part.offset).is_ok()
        })?;
        let part = match state.find(source, part.offset) {
            Ok(request) => return Ok(request),
            Err(next) => Extent::between(part.offset, part.end().min(next)),
        };
        let request = Arc::new(Request { part, answer: OnceLock::new() });
        let (this, own, fetch) = (self.clone(), request.clone(), fetch.clone());
        let thread = sys::spawn_owned(move || {
            let _ = own.answer.set(fetch(part));
            // It holds the caller's source, which must not outlive a close.
            drop(fetch);
            lock(&this.state).running -= 1;
            this.changed.notify_all();
        });
        let no_thread = || {
            Error::bare(
                Op::Read,
                ErrorKind::Io,
                "no thread can be started to read a ranged source".into(),
            )
        };
        state.threads.retain(|thread| !thread.is_finished());
        state.threads.push(thread.ok_or_else(|| no_thread().with_errno(sys::Errno::AGAIN))?);
        state.running += 1;
        let pending = Pending {
            request: request.clone(),
            unread: wanted(part.end()),
            started: Instant::now(),
        };
        state.pending.insert((source, part.offset), pending);
        Ok(request)
    }

    /// Whether a transfer should read some of what it has asked for, before it asks for more.
    pub(crate) fn is_far_ahead(&self) -> bool {
        lock(&self.state).ahead() >= MOST_AHEAD / 2
    }

    /// Whether more may be fetched ahead of its reads.
    pub(crate) fn has_room(&self) -> bool {
        let mut state = lock(&self.state);
        if state.ahead() >= MOST_AHEAD {
            state.pending.retain(|_, it| it.started.elapsed() < LONGEST_UNREAD);
        }
        state.ahead() < MOST_AHEAD
    }

    /// Waits for a request's bytes, of which the caller reads this many.
    pub(crate) fn take<'r>(
        &self,
        control: &Control<'_>,
        (source, request): (usize, &'r Arc<Request>),
        count: u64,
    ) -> Result<&'r [u8]> {
        let mut state = self.wait_until(control, |_| request.answer.get().is_some())?;
        let (key, answer) = ((source, request.part.offset), request.answer.wait());
        if let Some(own) =
            state.pending.get_mut(&key).filter(|it| Arc::ptr_eq(&it.request, request))
        {
            own.unread = own.unread.saturating_sub(count);
            if own.unread == 0 || answer.is_err() {
                state.pending.remove(&key);
            }
        }
        answer.as_deref().map_err(Error::clone)
    }

    /// Drops all that was fetched ahead, so that a read which is tried again asks again.
    pub(crate) fn forget(&self) {
        lock(&self.state).pending.clear();
    }

    /// Ends every wait, and then waits for the reads that have begun, unless it is called from one
    /// of them. No other begins.
    pub(crate) fn close(&self) {
        let mut state = lock(&self.state);
        (state.is_closed, state.pending) = (true, BTreeMap::new());
        if state.threads.is_empty() {
            return;
        }
        self.changed.notify_all();
        if state.threads.iter().all(|it| it.thread().id() != thread::current().id()) {
            let waited = self.changed.wait_while(state, |it| it.running > 0);
            let threads =
                std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).threads);
            threads.into_iter().for_each(|thread| _ = thread.join());
        }
    }
}
