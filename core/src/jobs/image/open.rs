//! An open image, and its reads.

use std::fmt;
use std::ops::RangeBounds;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::thread::{self, ThreadId};

use crate::control::{Control, FileCounts, lock};
use crate::diffs::{Diffs, Fit, Reading};
use crate::engine::READ_AHEAD;
use crate::error::{Error, ErrorKind, Op, Result};
use crate::extent::{Allowances, with_maps};
use crate::format::BLOCK;
use crate::jobs::map::{Extents, window_within};
use crate::options::{Common, ImageOptions, ReadOptions};
use crate::plan::{Piece, rounded};
use crate::range_list::try_push;
use crate::source::{Image as Layers, Source};
use crate::values::{CancelToken, Diff, Extent, Holes, Input, PAGE, Phase};
use crate::workers::{Job, Requests};

self_cell::self_cell!(
    /// The layers, with the paths and the ranges that they borrow.
    struct Opened {
        owner: (Input, Vec<Diff>),
        #[covariant]
        dependent: Layers,
    }
);

struct Shared {
    /// `None` once it is closed and its reads have ended.
    opened: RwLock<Option<Opened>>,
    is_closed: AtomicBool,
    length: u64,
    is_ranged: bool,
    requests: Arc<Requests>,
    /// Trips at a close, and with the caller's token.
    closing: CancelToken,
    /// A check page has differed, so no more is read.
    wrong_base: OnceLock<Error>,
    /// The threads that are in a read with a `progress` callback, which may close the image.
    watched: Mutex<Vec<ThreadId>>,
}

/// The bytes that a merge would give, read where they lie, with nothing written.
///
/// Any number of threads may read it at once. A read that has failed may be tried again. A clone is
/// the same image, which is closed when the last one is dropped.
///
/// ```no_run
/// use holecopy::{Archive, Diff, Image, ImageOptions};
///
/// let diffs = [Diff::new("monday.diff"), Archive::new("tuesday.tar.zst").into()];
/// let image = Image::open(Archive::new("base.tar.zst"), &diffs, &ImageOptions::new())?;
/// let mut page = [0; 4096];
/// image.read_at(&mut page, 1 << 20)?;
/// # Ok::<(), holecopy::Error>(())
/// ```
#[derive(Clone)]
pub struct Image(Arc<Shared>);

impl Image {
    /// Lays diffs over a base, oldest first. It refuses what a merge would refuse, and an archive of
    /// format 1. `cancel` holds for the image's whole life, and `progress` only while it is opened.
    pub fn open(
        base: impl Into<Input>,
        diffs: &[Diff],
        options: &ImageOptions<'_>,
    ) -> Result<Self> {
        let job = Job::new(&options.common())?;
        let opened = job.guard(|| {
            job.control.checkpoint()?;
            Opened::try_new((base.into(), diffs.to_vec()), |(base, diffs)| {
                lay(&job, base, diffs, options)
            })
        });
        let opened = opened.inspect_err(|_| job.requests.close())?;
        let layers = opened.borrow_dependent();
        let (length, is_ranged) = (layers.length, layers.sources().any(Source::is_ranged));
        Ok(Self(Arc::new(Shared {
            length,
            is_ranged,
            opened: Some(opened).into(),
            is_closed: false.into(),
            requests: job.requests.clone(),
            closing: options.cancel.as_ref().map_or_else(CancelToken::new, CancelToken::child),
            wrong_base: OnceLock::new(),
            watched: Mutex::default(),
        })))
    }

    /// How many bytes it has.
    pub fn length(&self) -> u64 {
        self.0.length
    }

    /// Fills the buffer with the bytes at `offset`, and says how many those are. They are fewer only
    /// at the end. After an error, what the buffer holds means nothing.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.read_with(buffer, offset, &ReadOptions::new())
    }

    /// As `read_at`, for a read that can be cancelled by itself.
    pub fn read_with(
        &self,
        buffer: &mut [u8],
        offset: u64,
        options: &ReadOptions<'_>,
    ) -> Result<usize> {
        let count = self.0.length.saturating_sub(offset).min(buffer.len() as u64) as usize;
        self.with(options.common(), |layers, control| {
            for (bytes, step) in buffer[..count].chunks_mut(READ_AHEAD as usize).zip(0..) {
                let part = Extent::new(offset + step * READ_AHEAD, bytes.len() as u64);
                read(layers, control, bytes, part, self.0.is_ranged)?;
            }
            Ok(count)
        })
    }

    /// Lists where it may have data, within a window that is `..` for all of it. The rest is zeros.
    pub fn extents(&self, window: impl RangeBounds<u64>) -> Result<Extents> {
        let runs = self.runs(window_within(window, self.0.length), &ReadOptions::new())?;
        Ok(Extents::of_image(runs, self.0.length))
    }

    pub(super) fn runs(&self, within: Extent, options: &ReadOptions<'_>) -> Result<Vec<Extent>> {
        self.with(options.common(), |layers, control| {
            let (counts, map) =
                (FileCounts::new(&control.counts), layers.map(Holes::Check, false, control));
            let runs = with_maps((control, &counts), [map], |[map]| {
                let (mut runs, mut at) = (Vec::new(), within.offset);
                let base = std::iter::from_fn(|| {
                    map.run_within(at, within.end()).inspect(|it| at = it.end())
                });
                let pieces = layers.pieces(within, base.map(Piece::of_base));
                let places =
                    pieces.filter(|it| layers.source(it.origin).is_some()).map(|it| it.place());
                control.watch(rounded(places, 1, layers.length), |mut all| {
                    (&mut all).try_for_each(|it| try_push(&mut runs, it))
                })??;
                Ok(Some(runs))
            })?;
            layers.check().map(|()| runs)
        })
    }

    /// Loads stretches that are read soon, in any order, with few and parallel requests. It returns
    /// when an archive's frames are in the cache, which keeps as many as it holds.
    pub fn prefetch(&self, ranges: &[Extent], options: &ReadOptions<'_>) -> Result<()> {
        let mut ranges = ranges.to_vec();
        ranges.sort_unstable_by_key(|it| it.offset);
        self.with(options.common(), |layers, control| {
            let steps = ranges.iter().flat_map(|it| {
                let end = it.offset.saturating_add(it.length).min(layers.length);
                (it.offset..end)
                    .step_by(READ_AHEAD as usize)
                    .map(move |at| Extent::between(at, end.min(at + READ_AHEAD)))
            });
            let mut pieces = steps.flat_map(|step| layers.few_pieces(layers.diffs.len(), step));
            // The next batch is on its way while the last is decoded.
            let mut last: Vec<Piece> = Vec::new();
            loop {
                let (mut batch, mut bytes) = (Vec::new(), 0);
                while let Some(piece) = (bytes < READ_AHEAD).then(|| pieces.next()).flatten() {
                    // Even one page costs a frame.
                    bytes += piece.range.length.max(BLOCK);
                    batch.push(piece);
                }
                control.checkpoint()?;
                layers.prefetch(control, batch.clone())?;
                for piece in std::mem::replace(&mut last, batch) {
                    layers
                        .source(piece.origin)
                        .map_or(Ok(()), |it| it.load(control, piece.source()))?;
                }
                if last.is_empty() {
                    return Ok(());
                }
            }
        })
    }

    /// Ends the reads that wait, waits for the calls of a ranged source that have begun, and closes
    /// the files. No callback runs after it. A read that it ends is `Cancelled`, and any later one is
    /// an `InvalidArgument`. Called from a callback, it does not wait for what has called that.
    pub fn close(&self) {
        self.0.close();
    }

    pub(super) fn with<T>(
        &self,
        options: Common<'_>,
        work: impl FnOnce(&Layers<'_>, &Control<'_>) -> Result<T>,
    ) -> Result<T> {
        let (shared, mut control) = (&*self.0, Control::new(&options));
        control.closing = Some(&shared.closing);
        let is_open = !shared.is_closed.load(Ordering::Acquire);
        let opened = is_open.then(|| shared.opened.read().unwrap_or_else(PoisonError::into_inner));
        let Some(opened) = opened.as_ref().and_then(|it| it.as_ref()) else {
            return Err(Error::invalid_argument("the image is closed"));
        };
        let work = || {
            control.enter(Phase::Copy)?;
            shared
                .wrong_base
                .get()
                .map_or_else(|| work(opened.borrow_dependent(), &control), |it| Err(it.clone()))
        };
        let watched = options.progress.map(|_| thread::current().id());
        watched.inspect(|id| lock(&shared.watched).push(*id));
        let result = catch_unwind(AssertUnwindSafe(work));
        watched.inspect(|id| _ = lock(&shared.watched).extract_if(.., |it| it == id).next());
        let result = match result {
            Err(panic) if control.callback_panicked() => resume_unwind(panic),
            result => result.unwrap_or_else(|_| Err(Error::internal("a read has panicked"))),
        };
        result.inspect_err(|error| {
            shared.requests.forget();
            if error.kind() == ErrorKind::WrongBase {
                shared.wrong_base.get_or_init(|| error.clone());
            }
        })
    }
}

fn lay<'a>(
    job: &Job<'_>,
    base: &'a Input,
    diffs: &'a [Diff],
    options: &ImageOptions<'_>,
) -> Result<Layers<'a>> {
    let (base, diffs) =
        Diffs::open_with(job, (Some(base), diffs), Op::Open, Reading::InParts(options.cache_size))?;
    base.iter().try_for_each(|base| base.require_true_size(Op::Open))?;
    let (trusts_seeks, allows_dense) = (options.trust_diff_map, options.allow_dense_diff);
    let fit = Fit {
        op: Op::Open,
        length: base.as_ref().map(|base| base.length()),
        owner: "the base",
        allows_resize: options.allow_resize,
        allowances: Allowances { trusts_seeks, allows_dense },
        checks_chain: !options.allow_other_base,
    };
    diffs.over(base, job, fit)
}

/// Tells the ranged sources of a stretch that is read soon.
pub(super) fn announce(layers: &Layers<'_>, control: &Control<'_>, part: Extent) -> Result<()> {
    let pieces = layers.few_pieces(layers.diffs.len(), part);
    layers.prefetch(
        control,
        pieces.filter(|it| layers.source(it.origin).is_some_and(Source::is_ranged)).collect(),
    )
}

fn read(
    layers: &Layers<'_>,
    control: &Control<'_>,
    bytes: &mut [u8],
    part: Extent,
    is_ranged: bool,
) -> Result<()> {
    // A page lies in one frame, so it is one request as it is.
    if is_ranged && part.offset / PAGE != (part.end() - 1) / PAGE {
        announce(layers, control, part)?;
    }
    for piece in layers.few_pieces(layers.diffs.len(), part) {
        control.checkpoint()?;
        let place =
            &mut bytes[(piece.start() - part.offset) as usize..][..piece.range.length as usize];
        let outcome = layers.read_piece(control, &piece, place);
        // A frame has its hash. A file's bytes are right only if it has not changed.
        layers
            .source(piece.origin)
            .filter(|it| it.file().is_some() || it.runs().is_none())
            .map_or(Ok(()), Source::check)
            .and(outcome)?;
    }
    Ok(())
}

impl Shared {
    fn close(&self) {
        self.is_closed.store(true, Ordering::Release);
        self.closing.cancel();
        self.requests.close();
        // A read cannot wait for its own end. The files then stay until the next close, or the drop.
        if !lock(&self.watched).contains(&thread::current().id()) {
            self.opened.write().unwrap_or_else(PoisonError::into_inner).take();
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("length", &self.0.length).finish_non_exhaustive()
    }
}
