//! Cuts pieces into windows, reads them on a few threads, and hands them to a consumer.

use std::mem::take;
use std::ops::ControlFlow;

use super::Input;
use super::consumer::{Consumer, Filled};
use super::reader::Reader;
use crate::control::{Control, FileCounts};
use crate::error::Result;
use crate::file::File;
use crate::plan::{Origin, Piece, Window, Windows};
use crate::values::{Cache, Range};
use crate::workers::{Job, Load, Pipeline, Threads, WINDOW, Work};

/// Enough windows for the helpers to go on while the thread that cuts them is busy with its own.
const SPARE_WINDOWS: usize = 16;
/// As that, where each holds a window's worth of memory.
const SPARE_LARGE_WINDOWS: usize = 4;

/// A server reads ahead for what looks like one reader, and that takes requests close together.
const REMOTE_WINDOW: u64 = 256 << 10;

/// Cached bytes that are only looked at are read in parts that stay in the processor's own cache.
const CACHED_WINDOW: u64 = 256 << 10;

/// A window, the bytes of progress that it stands for, and the bytes of its pieces from streams.
type Task = (Window, u64, Vec<u8>);

/// Adds a range of the stream with this index to a buffer, on the thread that cuts the windows.
pub(crate) type Streams<'a> = &'a dyn Fn(usize, Range, &mut Vec<u8>) -> Result<()>;

/// Takes the pieces of a transfer, in the order of the destination.
pub(crate) struct PieceQueue<'a> {
    control: &'a Control<'a>,
    windows: Windows,
    /// Bytes that need no work. They count as done along with the next window.
    skipped: u64,
    streams: Option<Streams<'a>>,
    /// What the streams have given for the window that is being filled.
    streamed: Vec<u8>,
    submit: &'a mut dyn FnMut(Task) -> Result<ControlFlow<()>>,
    /// The transfer's caller has seen enough, so further pieces are dropped.
    pub has_ended: bool,
}

impl PieceQueue<'_> {
    pub(crate) fn push(&mut self, mut piece: Piece) -> Result<()> {
        self.control.checkpoint()?;
        loop {
            let (whole, full) = (piece, self.windows.fill(&mut piece));
            if let (Origin::Stream(index), Some(streams)) = (piece.origin, self.streams) {
                streams(index, whole.part(whole.start(), piece.start()).range, &mut self.streamed)?;
            }
            match full.filter(|_| !self.has_ended) {
                Some(window) => self.send(window)?,
                None => return Ok(()),
            }
        }
    }

    /// Pushes all the pieces of an image of this length, and skips what lies between them.
    pub(crate) fn push_all(
        &mut self,
        pieces: impl Iterator<Item = Piece>,
        length: u64,
    ) -> Result<()> {
        let mut at = 0;
        for piece in pieces {
            self.skip(piece.start() - std::mem::replace(&mut at, piece.end()));
            self.push(piece)?;
            if self.has_ended {
                return Ok(());
            }
        }
        self.skip(length - at);
        Ok(())
    }

    /// Counts bytes that need no work as done.
    pub(crate) fn skip(&mut self, bytes: u64) {
        self.skipped += bytes;
    }

    fn send(&mut self, window: Window) -> Result<()> {
        let bytes = window.bytes();
        self.control.pace(bytes)?;
        let task = (window, bytes + take(&mut self.skipped), take(&mut self.streamed));
        self.has_ended = (self.submit)(task)?.is_break();
        Ok(())
    }
}

fn window_size(job: &Job<'_>, first: &File<'_>, load: Load) -> u64 {
    let size = match load {
        _ if first.capabilities.is_remote => REMOTE_WINDOW,
        // Asking starts a readahead, whose pages would stay in the cache.
        Load::Computing if job.control.cache != Cache::Bypass && first.seems_cached() => {
            CACHED_WINDOW
        }
        _ => WINDOW,
    };
    size.min(job.control.largest_step())
}

/// Reads the pieces that `plan` pushes, and returns when the consumer has had them all, or when
/// `in_order` says that it has seen enough. Both closures run on this thread.
pub(crate) fn transfer<C: Consumer>(
    job: &Job<'_>,
    (inputs, counts): (&[Input<'_>], &FileCounts<'_>),
    consumer: &C,
    in_order: impl FnMut(C::Rest) -> Result<ControlFlow<()>>,
    plan: impl FnOnce(&mut PieceQueue<'_>) -> Result<()>,
) -> Result<()> {
    transfer_with_streams(job, (inputs, None, counts), consumer, in_order, plan)
}

/// As `transfer`, where pieces may also come from streams.
pub(super) fn transfer_with_streams<C: Consumer>(
    job: &Job<'_>,
    (inputs, streams, counts): (&[Input<'_>], Option<Streams<'_>>, &FileCounts<'_>),
    consumer: &C,
    mut in_order: impl FnMut(C::Rest) -> Result<ControlFlow<()>>,
    plan: impl FnOnce(&mut PieceQueue<'_>) -> Result<()>,
) -> Result<()> {
    let size = window_size(job, inputs[0].file, consumer.load()).max(consumer.least_window());
    let is_large = consumer.has_large_rests() || streams.is_some();
    let spare = if is_large { SPARE_LARGE_WINDOWS } else { SPARE_WINDOWS };
    let allocated = inputs.iter().map(|input| input.file.status.allocated);
    job.control.expect_data(allocated.fold(0, u64::saturating_add));
    Threads::run(&job.control, |threads| {
        let equip = move |is_needed| -> Result<Work<'_, Task, _>> {
            let mut reader = Reader::new(job, inputs[0].file.name, is_needed)?;
            Ok(Box::new(move |(mut window, credit, streamed)| {
                let data = window.bytes();
                consumer.take_unread(&mut window)?;
                reader.fill(&window, inputs)?;
                reader.place_streamed(&window, &streamed);
                let rest =
                    consumer.take(&mut Filled { window: &window, inputs, reader: &mut reader })?;
                job.control.counts.data_done.add(data);
                counts.advance(credit);
                Ok((rest, reader.has_waited))
            }))
        };
        let (mut pipeline, mut load) = (Pipeline::new(job, threads, equip), consumer.load());
        // With a task this makes room for the next, and without one it waits for all.
        let mut advance = |task: Option<Task>| {
            let is_last = task.map(|task| pipeline.submit(task, load)).is_none();
            while is_last || pipeline.is_full(spare) {
                let Some((rest, has_waited)) = pipeline.next()? else { break };
                load = if has_waited { Load::Waiting } else { load };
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
            streams,
            streamed: Vec::new(),
            submit: &mut |task| advance(Some(task)),
            has_ended: false,
        };
        plan(&mut queue)?;
        if let Some(window) = queue.windows.flush().filter(|_| !queue.has_ended) {
            queue.send(window)?;
        }
        counts.advance(queue.skipped);
        if queue.has_ended { Ok(()) } else { advance(None).map(drop) }
    })?;
    // A plan ends early if the job is cancelled.
    job.control.checkpoint()
}
