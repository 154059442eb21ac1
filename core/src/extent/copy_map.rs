//! The map that a copy goes by.

use super::seeks::{Doubt, Seeks};
use crate::control::Control;
use crate::error::Result;
use crate::file::File;
use crate::options::Holes;
use crate::range::{Extent, try_push};
use crate::report::Fallback;

enum Map {
    Seeks(Seeks),
    AllData,
    AllHole,
}

/// A source's runs. If a doubt arises on the way it shows no more data, and [`with_walk`] begins again.
pub(crate) struct CopyMap<'a> {
    file: &'a File<'a>,
    control: &'a Control<'a>,
    length: u64,
    map: Map,
    /// The runs within the stretches that `prepare` was last given, if those are out of order.
    prepared: Option<Vec<Extent>>,
    doubt: Option<Doubt>,
    /// Why a map that was wanted is missing.
    lack: Fallback,
}

/// Runs `pass` over the first `length` bytes of a source. If the map turns out to be doubtful, runs
/// it again over all of them, since the holes that it has left out may be false too.
pub(crate) fn with_walk(
    file: &File<'_>,
    length: u64,
    holes: Holes,
    control: &Control<'_>,
    mut pass: impl FnMut(&mut CopyMap<'_>) -> Result<()>,
) -> Result<()> {
    let (map, lack) = (Map::AllData, Fallback::None);
    let mut map = CopyMap { file, control, length, map, prepared: None, doubt: None, lack };
    if holes != Holes::Ignore && length > 0 {
        map.look(holes);
    }
    let mut result = if map.doubt.is_none() { pass(&mut map) } else { Ok(()) };
    if let (Ok(()), Some(doubt)) = (&result, map.doubt.take()) {
        control.checkpoint()?;
        map.lack = if doubt == Doubt::Unsupported { Fallback::NoMap } else { Fallback::MapDoubted };
        (map.map, map.prepared) = (Map::AllData, None);
        result = pass(&mut map);
    }
    control.counts.fell_back(map.lack);
    result
}

impl CopyMap<'_> {
    fn look(&mut self, holes: Holes) {
        let believed = self.file.kind().is_believed();
        self.map = Map::Seeks(Seeks::new(self.length, holes == Holes::Check && !believed));
        let is_dense = self.peek_run(0) == Some(Extent::new(0, self.length));
        if is_dense || self.doubt == Some(Doubt::Unsupported) {
            (self.map, self.doubt) = (Map::AllData, None);
            if !believed && holes == Holes::Trust && self.file.status.allocated == 0 {
                self.map = Map::AllHole;
            } else if !believed {
                self.lack = Fallback::NoMap;
            }
        }
    }

    pub(crate) fn length(&self) -> u64 {
        self.length
    }

    pub(crate) fn shows_holes(&self) -> bool {
        !matches!(self.map, Map::AllData)
    }

    /// Whether this pass is going to be followed by another.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.doubt.is_some()
    }

    /// Whether the file shows no holes on a filesystem that may never show any.
    pub(crate) fn lacks_map(&self) -> bool {
        self.lack == Fallback::NoMap
    }

    /// The filesystem has been seen to show holes, so this file has none.
    pub(crate) fn confirm_dense(&mut self) {
        self.lack = Fallback::None;
    }

    fn ask<T>(
        &mut self,
        question: impl FnOnce(&mut Seeks, &File<'_>) -> Result<T, Doubt>,
    ) -> Option<T> {
        let (Map::Seeks(seeks), None) = (&mut self.map, self.doubt) else { return None };
        question(seeks, self.file).map_err(|doubt| self.doubt = Some(doubt)).ok()
    }

    fn peek_run(&mut self, at: u64) -> Option<Extent> {
        let control = self.control;
        if let Some(runs) = &self.prepared {
            let run = runs.get(runs.partition_point(|run| run.end() <= at))?;
            return Some(Extent::between(run.offset.max(at), run.end()));
        }
        match self.map {
            Map::AllData => (at < self.length).then(|| Extent::between(at, self.length)),
            _ => self.ask(|seeks, file| seeks.run_from(file, at, &|| control.is_stopped()))?,
        }
    }

    /// Gets ready for questions about these stretches alone, in their order. A seek costs as much
    /// as the run is long, so stretches that jump about are looked up once, from front to back.
    pub(crate) fn prepare(&mut self, stretches: impl Iterator<Item = Extent>) -> Result<()> {
        self.prepared = None;
        if !matches!(self.map, Map::Seeks(_)) {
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

    /// The runs from an offset to the end, or until the job is cancelled.
    pub(crate) fn runs_from(&mut self, mut at: u64) -> impl Iterator<Item = Extent> {
        std::iter::from_fn(move || {
            (!self.control.is_stopped()).then(|| self.peek_run(at))?.inspect(|run| at = run.end())
        })
        .fuse()
    }

    /// Where the next data begins, or the length. It costs one seek, where a run costs two.
    pub(crate) fn data_from(&mut self, at: u64) -> u64 {
        let control = self.control;
        let start = self.ask(|seeks, file| seeks.data_from(file, at, &|| control.is_stopped()));
        start.unwrap_or(self.length)
    }

    /// As `data_from`, but the hole is not going to be skipped.
    pub(crate) fn peek(&mut self, at: u64) -> u64 {
        self.ask(|seeks, file| seeks.peek(file, at)).unwrap_or(self.length)
    }
}
