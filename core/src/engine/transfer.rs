//! Runs windows. The thread that asks cuts them and works on them too, and hires help as it goes.

use std::sync::OnceLock;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TrySendError, bounded};

use super::reader::Reader;
use super::sink::split_zero_pages;
use super::{Input, Job, Load, Sink, Threads, WINDOW};
use crate::control::POLL_INTERVAL;
use crate::error::{Error, Op, Result};
use crate::plan::{Origin, Piece, Window, Windows};
use crate::range::Extent;

/// Enough windows for the helpers to go on while the one who cuts them is busy with its own.
const QUEUE: usize = 16;

/// How much is allocated ahead of the writes at a time.
const STRIDE: u64 = 32 << 20;

/// A server reads ahead for what looks like one reader, and that takes requests close together.
const REMOTE_WINDOW: u64 = 256 << 10;

/// A window, and the bytes of progress that it stands for.
type Task = (Window, u64);

struct Shared<'a> {
    job: &'a Job<'a>,
    inputs: &'a [Input<'a>],
    sink: &'a Sink<'a>,
    queue: Receiver<Task>,
    failure: OnceLock<Error>,
}

/// Moves the pieces that `plan` pushes, and returns when all are written.
pub(crate) fn transfer(
    job: &Job<'_>,
    inputs: &[Input<'_>],
    sink: &Sink<'_>,
    plan: impl FnOnce(&mut PieceQueue<'_, '_>) -> Result<()>,
) -> Result<()> {
    let window = if inputs[0].file.kind().is_remote() { REMOTE_WINDOW } else { WINDOW };
    let (tasks, queue) = bounded(QUEUE);
    let shared = Shared { job, inputs, sink, queue, failure: OnceLock::new() };
    Threads::run(&job.control, |threads| {
        let (alive, gone) = bounded(0);
        let mut queue = PieceQueue {
            shared: &shared,
            threads: threads.clone(),
            windows: Windows::new(window.min(job.control.largest_step())),
            skipped: 0,
            submitted: 0,
            helpers: 0,
            reader: None,
            tasks,
            alive,
        };
        shared.note(plan(&mut queue).and_then(|()| queue.finish()));
        drop(queue);
        while gone.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            shared.note(job.control.checkpoint());
        }
    });
    shared.check()?;
    // If a helper has panicked, this fails.
    job.control.checkpoint()
}

impl Shared<'_> {
    fn note(&self, result: Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_init(|| error);
        }
    }

    fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn skips_zeros(&self, piece: &Piece) -> bool {
        matches!(piece.origin, Origin::Input(it) if self.inputs[it].skips_zeros)
    }

    fn work(&self, reader: &mut Reader<'_>, (window, credit): Task) -> Result<()> {
        self.check()?;
        reader.fill(&window, self.inputs)?;
        let (buffer, mut stretches) = (reader.buffer.bytes(), Vec::new());
        for piece in &window.pieces {
            let bytes = &buffer[window.place(piece.start(), piece.end())];
            split_zero_pages(&mut stretches, bytes, piece.start(), self.skips_zeros(piece));
        }
        self.check()?;
        let dirtied = self.sink.put_among_workers(buffer, window.origin, &stretches)?;
        if let (Some(first), Some(last)) = (window.pieces.first(), window.pieces.last()) {
            self.sink.dirtied(Extent::between(first.start(), last.end()), dirtied)?;
        }
        self.sink.counts.advance(credit);
        Ok(())
    }

    fn help(&self) {
        match Reader::new(self.job) {
            Ok(mut reader) => {
                self.note(self.queue.iter().try_for_each(|it| self.work(&mut reader, it)))
            }
            // The others will do without it.
            Err(_) => self.job.workers.limit_to(self.job.workers.size(Load::Waiting) - 1),
        }
    }
}

/// Takes the pieces of a transfer, in the order of the destination.
pub(crate) struct PieceQueue<'scope, 'env> {
    shared: &'scope Shared<'scope>,
    threads: Threads<'scope, 'env>,
    windows: Windows,
    skipped: u64,
    submitted: u64,
    helpers: usize,
    reader: Option<Reader<'scope>>,
    tasks: Sender<Task>,
    /// Each helper holds a clone until it ends.
    alive: Sender<()>,
}

impl PieceQueue<'_, '_> {
    pub(crate) fn push(&mut self, piece: Piece) -> Result<()> {
        let Shared { job, sink, inputs, .. } = self.shared;
        let is_all_data = !self.shared.skips_zeros(&piece);
        job.control.checkpoint()?;
        let mut at = piece.start();
        while at < piece.end().min(inputs[0].end()) {
            let mut part = piece.part(at, (at / WINDOW * WINDOW + STRIDE).min(piece.end()));
            if is_all_data {
                sink.expect(Extent::between(at, part.end()));
            }
            at = part.end();
            while let Some(window) = self.windows.fill(&mut part) {
                self.submit(window)?;
            }
        }
        Ok(())
    }

    /// Leaves a range as it is. It counts as done along with the next window.
    pub(crate) fn pass(&mut self, extent: Extent) {
        let sink = self.shared.sink;
        if sink.is_blank {
            sink.counts.holes.add(extent.length);
        }
        self.skipped += extent.length;
    }

    /// Makes a range a hole, or zeros where it cannot be one.
    pub(crate) fn clear(&mut self, extent: Extent) -> Result<()> {
        if !self.shared.sink.clear(extent)? {
            return self.push(Piece::new(Origin::Zeros, extent));
        }
        self.shared.sink.counts.holes.add(extent.length);
        self.skipped += extent.length;
        Ok(())
    }

    fn submit(&mut self, window: Window) -> Result<()> {
        let (shared, bytes) = (self.shared, window.bytes());
        shared.check()?;
        shared.job.control.pace(bytes)?;
        let mut task = (window, bytes + std::mem::take(&mut self.skipped));
        self.submitted += 1;
        // The first window shows whether workers will wait, and two are not worth a thread.
        if self.submitted > 2 {
            self.try_spawn();
        }
        while self.helpers > 0 {
            match self.tasks.try_send(task) {
                Ok(()) => return Ok(()),
                Err(TrySendError::Full(back) | TrySendError::Disconnected(back)) => task = back,
            }
            // Taking the oldest keeps the writes in order, and so the file in few extents.
            if let Ok(oldest) = shared.queue.try_recv() {
                self.work(oldest)?;
            }
        }
        self.work(task)
    }

    fn try_spawn(&mut self) {
        let (shared, Job { workers, control, .. }) = (self.shared, self.shared.job);
        let waits = shared.sink.waits() || self.reader.as_ref().is_some_and(|it| it.has_waited);
        let load = if waits { Load::Waiting } else { Load::OneFile };
        if workers.has_room(load) {
            let alive = self.alive.clone();
            let hired = workers.try_spawn(&self.threads, control, load, move || {
                shared.help();
                drop(alive);
            });
            self.helpers += usize::from(hired);
        }
    }

    fn work(&mut self, task: Task) -> Result<()> {
        let shared = self.shared;
        loop {
            match &mut self.reader {
                Some(reader) => return shared.work(reader, task),
                None => match Reader::new(shared.job) {
                    Ok(reader) => self.reader = Some(reader),
                    // Another file of the tree has a buffer, and will give it back.
                    Err(_) if shared.job.workers.has_buffers() => {
                        shared.job.control.checkpoint()?;
                        std::thread::sleep(POLL_INTERVAL);
                    }
                    Err(errno) => return Err(shared.sink.file.name.failed(Op::Write, errno)),
                },
            }
        }
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(window) = self.windows.flush() {
            self.submit(window)?;
        }
        while let Ok(task) = self.shared.queue.try_recv() {
            self.work(task)?;
        }
        self.shared.sink.counts.advance(self.skipped);
        Ok(())
    }
}
