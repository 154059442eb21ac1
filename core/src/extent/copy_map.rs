//! The map that a copy goes by.

use super::seeks::{Doubt, Seeks};
use crate::control::{Control, FileCounts};
use crate::error::Result;
use crate::file::File;
use crate::range_list::try_push;
use crate::values::{Extent, Fallback, Holes, Range};

/// No span ends deeper than this inside a hole. Spans save most of a server's requests (`server-
/// keeps`).
pub(crate) const SMALL_HOLE: u64 = 1 << 20;

enum Runs<'a> {
    Seeks(Seeks, &'a File<'a>),
    Listed(&'a [Range]),
    AllData,
}

/// Where a source may have data. After a doubt or a cancel it shows no more, so its runs are for use
/// only within [`with_maps`], which notices both.
pub(crate) struct CopyMap<'a> {
    control: &'a Control<'a>,
    length: u64,
    map: Runs<'a>,
    /// The runs within the stretches that `prepare` was last given, if those are out of order.
    prepared: Option<Vec<Extent>>,
    /// Why the seeks are no longer believed, until `give_up_if_doubted`.
    doubt: Option<Doubt>,
    /// Why a map that was wanted is missing.
    pub lack: Fallback,
}

/// Has `pass` go through a file's worth of work by these maps, until it has done so with none in doubt.
/// After a doubt, the holes that were left out may be false too, so all begins again without them.
///
/// This is the only place where a job begins again. `pass` can ask for that by giving `None`.
pub(crate) fn with_maps<'a, T, const N: usize>(
    (control, counts): (&Control<'_>, &FileCounts<'_>),
    mut maps: [CopyMap<'a>; N],
    mut pass: impl FnMut(&mut [CopyMap<'a>; N]) -> Result<Option<T>>,
) -> Result<T> {
    loop {
        let made = pass(&mut maps)?;
        control.checkpoint()?;
        let doubts = maps.each_mut().map(CopyMap::give_up_if_doubted);
        match made {
            Some(made) if doubts == [false; N] => return Ok(made),
            _ => counts.rewind(),
        }
    }
}

impl<'a> CopyMap<'a> {
    /// For a source that knows its runs, or else is all data.
    pub(crate) fn listed(runs: Option<&'a [Range]>, length: u64, control: &'a Control<'a>) -> Self {
        let map = runs.map_or(Runs::AllData, Runs::Listed);
        Self { control, length, map, prepared: None, doubt: None, lack: Fallback::None }
    }

    pub(crate) fn of_file(file: &'a File<'a>, holes: Holes, control: &'a Control<'a>) -> Self {
        let mut this = Self::listed(None, file.status.length, control);
        if holes != Holes::Ignore && this.length > 0 {
            this.look(file, holes);
            this.give_up_if_doubted();
        }
        this
    }

    /// After a doubt, makes all of the file one run. Says whether it has.
    fn give_up_if_doubted(&mut self) -> bool {
        let Some(doubt) = self.doubt.take() else { return false };
        self.lack =
            if doubt == Doubt::Unsupported { Fallback::NoMap } else { Fallback::MapDoubted };
        (self.map, self.prepared) = (Runs::AllData, None);
        true
    }

    fn look(&mut self, file: &'a File<'a>, holes: Holes) {
        let believed = file.capabilities.has_trusted_seeks;
        let mut seeks = Seeks::new(self.length, holes == Holes::Check && !believed);
        if file.capabilities.is_remote && self.control.rate_limit().is_none() {
            seeks.may_read_ahead(file);
        }
        self.map = Runs::Seeks(seeks, file);
        let is_dense = self.peek_run(0) == Some(Extent::new(0, self.length));
        if is_dense || self.doubt == Some(Doubt::Unsupported) {
            (self.map, self.doubt) = (Runs::AllData, None);
            if !believed && holes == Holes::Trust && file.status.allocated == 0 {
                self.map = Runs::Listed(&[]);
            } else if !believed {
                self.lack = Fallback::NoMap;
            }
        }
    }

    pub(crate) fn shows_holes(&self) -> bool {
        !matches!(self.map, Runs::AllData)
    }

    /// Whether this pass is going to be followed by another.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.doubt.is_some()
    }

    fn ask<T>(
        &mut self,
        question: impl FnOnce(&mut Seeks, &File<'_>) -> Result<T, Doubt>,
    ) -> Option<T> {
        let (Runs::Seeks(seeks, file), None) = (&mut self.map, self.doubt) else { return None };
        question(seeks, file).map_err(|doubt| self.doubt = Some(doubt)).ok()
    }

    fn peek_run(&mut self, at: u64) -> Option<Extent> {
        let control = self.control;
        if let Some(runs) = &self.prepared {
            let run = runs.get(runs.partition_point(|run| run.end() <= at))?;
            return Some(Extent::between(run.offset.max(at), run.end()));
        }
        match self.map {
            Runs::AllData => (at < self.length).then(|| Extent::between(at, self.length)),
            Runs::Listed(runs) => {
                let run = runs.get(runs.partition_point(|run| run.source_end() <= at))?;
                Some(Extent::between(run.source_offset.max(at), run.source_end()))
            }
            Runs::Seeks(..) => {
                self.ask(|seeks, file| seeks.run_from(file, at, &|| control.is_stopped()))?
            }
        }
    }

    /// Gets ready for questions about these stretches alone, in their order. A seek costs as much
    /// as the run is long, so stretches that jump about are looked up once, from front to back.
    pub(crate) fn prepare(&mut self, stretches: impl Iterator<Item = Extent>) -> Result<()> {
        self.prepared = None;
        if !matches!(self.map, Runs::Seeks(..)) {
            return Ok(());
        }
        let mut stretches: Vec<_> = stretches.collect();
        if stretches.is_sorted_by(|a, b| a.end() <= b.offset) {
            return Ok(());
        }
        stretches.sort_unstable_by_key(|stretch| stretch.offset);
        let (mut runs, mut at) = (Vec::new(), 0);
        for stretch in stretches {
            at = at.max(stretch.offset);
            while at < stretch.end() {
                self.control.checkpoint()?;
                let run = self.peek_run(at).unwrap_or(Extent::new(self.length, 0));
                try_push(&mut runs, run)?;
                at = run.end();
            }
        }
        self.prepared = Some(runs);
        Ok(())
    }

    /// The first data between two offsets.
    pub(crate) fn run_within(&mut self, at: u64, end: u64) -> Option<Extent> {
        let run = (at < end).then(|| self.peek_run(at))?.filter(|run| run.offset < end);
        run.map(|run| Extent::between(run.offset, run.end().min(end)))
    }

    pub(crate) fn runs(&mut self) -> impl Iterator<Item = Extent> {
        self.runs_or_spans(|| None)
    }

    /// As `runs`. But whenever `reach` gives a length, the next item is a *span* of at most that
    /// length: runs together with the small holes between them. A span costs one or two seeks.
    pub(crate) fn runs_or_spans(
        &mut self,
        reach: impl Fn() -> Option<u64>,
    ) -> impl Iterator<Item = Extent> {
        // Where the last item ended, and whether data is known to begin there.
        let (mut at, mut is_data) = (0, false);
        let next = move || {
            let found = match reach().filter(|_| self.shows_holes()) {
                _ if self.control.is_stopped() => None,
                None => self.peek_run(at),
                Some(reach) => {
                    let start = if is_data { at } else { self.data_from(at) };
                    self.span(start, reach).map(|(span, goes_on)| {
                        is_data = goes_on;
                        span
                    })
                }
            };
            found.inspect(|found| at = found.end())
        };
        std::iter::from_fn(next).fuse()
    }

    /// The span that begins with the data at `start`, and whether data follows it at once.
    fn span(&mut self, start: u64, reach: u64) -> Option<(Extent, bool)> {
        let mut end = (start < self.length).then(|| (start + reach).min(self.length))?;
        let next = self.peek(end);
        if next - end >= SMALL_HOLE || next == self.length {
            // Bisect for the last data, so that the span does not end deep in a long hole.
            let mut data = start;
            while end - data > SMALL_HOLE && !self.control.is_stopped() {
                let middle = (data + (end - data) / 2).next_multiple_of(SMALL_HOLE / 16);
                match self.peek(middle) {
                    next if next < end => data = next,
                    _ => end = middle,
                }
            }
        }
        Some((Extent::between(start, end), next == end))
    }

    /// Where the next data begins, or the length. It costs one seek, where a run costs two.
    fn data_from(&mut self, at: u64) -> u64 {
        let control = self.control;
        let start = self.ask(|seeks, file| seeks.data_from(file, at, &|| control.is_stopped()));
        start.unwrap_or(self.length)
    }

    /// As `data_from`, but the hole is not going to be skipped.
    fn peek(&mut self, at: u64) -> u64 {
        self.ask(|seeks, file| seeks.peek(file, at)).unwrap_or(self.length)
    }
}
