//! Cuts pieces into windows, reads them on a few threads, and hands them to a consumer.

use std::mem::take;
use std::ops::ControlFlow;

use super::consumer::{Consumer, Filled};
use super::reader::{WindowReader, read_forward};
use crate::control::{Control, FileCounts};
use crate::error::Result;
use crate::plan::{Piece, Window, Windows};
use crate::source::{Image, Source};
use crate::workers::{Job, Pipeline, Threads, WINDOW, Work};

/// Enough windows for the helpers to go on while the thread that cuts them is busy with its own
/// (`image-cold`).
const SPARE_WINDOWS: usize = 16;
/// As that, where each holds a window's worth of memory, which is to stay within its limit.
const SPARE_LARGE_WINDOWS: usize = 4;
/// As that, where the windows that wait are the ones being fetched, for several round trips (`restore`).
const SPARE_RANGED_WINDOWS: usize = 128;

/// A server reads ahead for what looks like one reader, and that takes requests close together
/// (`cow-fuse`).
const REMOTE_WINDOW: u64 = 256 << 10;

/// How much of an image is asked for at a time, ahead of its reads (`restore`).
pub(crate) const READ_AHEAD: u64 = 16 << 20;

/// A window, the bytes of progress that it stands for, and what `read_forward` gave for it.
type WindowTask = (Window, u64, Vec<u8>);

/// Takes the pieces of a transfer, in the order of the destination.
pub(crate) struct PieceQueue<'a> {
    control: &'a Control<'a>,
    windows: Windows,
    /// Bytes that need no work. They count as done along with the next window.
    skipped: u64,
    image: &'a Image<'a>,
    submit: &'a mut dyn FnMut(WindowTask) -> Result<ControlFlow<()>>,
    /// Present if a source is ranged: the windows that it has not been told of, and their bytes.
    unannounced: Option<(Vec<WindowTask>, u64)>,
    /// The transfer's caller has seen enough, so further pieces are dropped.
    has_ended: bool,
}

impl PieceQueue<'_> {
    pub(crate) fn push(&mut self, mut piece: Piece) -> Result<()> {
        self.control.checkpoint()?;
        while let Some(window) = self.windows.fill(&mut piece).filter(|_| !self.has_ended) {
            self.send(window)?;
        }
        Ok(())
    }

    /// Pushes these pieces of the image, and skips the rest of it.
    pub(crate) fn push_all(&mut self, pieces: impl Iterator<Item = Piece>) -> Result<()> {
        let mut at = 0;
        for piece in pieces {
            self.skip(piece.start() - std::mem::replace(&mut at, piece.end()));
            self.push(piece)?;
            if self.has_ended {
                return Ok(());
            }
        }
        self.skip(self.image.length - at);
        Ok(())
    }

    /// Counts bytes that need no work as done.
    pub(crate) fn skip(&mut self, bytes: u64) {
        self.skipped += bytes;
    }

    fn send(&mut self, window: Window) -> Result<()> {
        let bytes = window.bytes();
        self.control.pace(bytes)?;
        let forward = read_forward(&window, self.image, self.control)?;
        let task = (window, bytes + take(&mut self.skipped), forward);
        let Some((tasks, all)) = &mut self.unannounced else { return self.submit(task) };
        tasks.push(task);
        *all += bytes;
        if *all < READ_AHEAD { Ok(()) } else { self.announce() }
    }

    fn submit(&mut self, task: WindowTask) -> Result<()> {
        self.has_ended = self.has_ended || (self.submit)(task)?.is_break();
        Ok(())
    }

    /// Has the ranged sources fetch what the waiting windows need, and sends those on.
    fn announce(&mut self) -> Result<()> {
        let (tasks, _) = self.unannounced.as_mut().map(take).unwrap_or_default();
        let pieces = tasks.iter().flat_map(|task| &task.0.pieces);
        let pieces =
            pieces.filter(|it| self.image.source(it.origin).is_some_and(Source::is_ranged));
        self.image.prefetch(self.control, pieces.copied().collect())?;
        tasks.into_iter().try_for_each(|task| self.submit(task))
    }
}

/// Reads the pieces that `plan` pushes, and returns when the consumer has had them all, or when
/// `in_order` says that it has seen enough. Both closures run on this thread.
pub(crate) fn transfer<C: Consumer>(
    job: &Job<'_>,
    (image, counts): (&Image<'_>, &FileCounts<'_>),
    consumer: &C,
    mut in_order: impl FnMut(C::Rest) -> Result<ControlFlow<()>>,
    plan: impl FnOnce(&mut PieceQueue<'_>) -> Result<()>,
) -> Result<()> {
    let size = if image.first().is_remote() { REMOTE_WINDOW } else { WINDOW };
    let size = size.min(job.control.largest_step()).max(consumer.least_window());
    let is_large = consumer.has_large_rests() || image.is_forward();
    let is_ranged = image.sources().any(Source::is_ranged);
    let spare = match (is_large, is_ranged) {
        (true, _) => SPARE_LARGE_WINDOWS,
        (_, true) => SPARE_RANGED_WINDOWS,
        _ => SPARE_WINDOWS,
    };
    job.control.expect_data(image.sources().map(|it| it.allocated()).fold(0, u64::saturating_add));
    Threads::run(&job.control, |threads| {
        let equip = move |is_needed| -> Result<Work<'_, WindowTask, _>> {
            let mut reader = WindowReader::new(job, image.first().name(), is_needed)?;
            Ok(Box::new(move |(mut window, credit, forward)| {
                let data = window.bytes();
                consumer.take_unread(&mut window)?;
                reader.fill(&window, image, &forward)?;
                let rest = consumer.take(&mut Filled { window: &window, reader: &mut reader })?;
                job.control.counts.data_done.add(data);
                counts.advance(credit);
                Ok((rest, reader.has_waited))
            }))
        };
        let (mut pipeline, mut load) = (Pipeline::new(job, Some(threads), equip), consumer.load());
        // With a task this makes room for the next, and without one it waits for all.
        let mut advance = |task: Option<WindowTask>| {
            let is_last = task.map(|task| pipeline.submit(task, load)).is_none();
            while is_last || pipeline.is_full(spare) || is_ranged && job.requests.is_far_ahead() {
                let Some((rest, has_waited)) = pipeline.next()? else { break };
                load = if has_waited { image.first().waiting_load() } else { load };
                if in_order(rest)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        let mut queue = PieceQueue {
            control: &job.control,
            windows: Windows::new(size),
            skipped: 0,
            image,
            submit: &mut |task| advance(Some(task)),
            unannounced: is_ranged.then(Default::default),
            has_ended: false,
        };
        plan(&mut queue)?;
        if let Some(window) = queue.windows.flush().filter(|_| !queue.has_ended) {
            queue.send(window)?;
        }
        queue.announce()?;
        counts.advance(queue.skipped);
        if queue.has_ended { Ok(()) } else { advance(None).map(drop) }
    })?;
    image.close_direct();
    Ok(())
}
