//! The map that a merge goes by, and whether it is exact.

use super::fiemap::{Fiemap, evident_bytes};
use super::flaw::Flaw;
use super::seeks::{Doubt, Seeks};
use crate::control::Control;
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::file::{File, MapSource};
use crate::sys::{self, Errno};
use crate::values::{Accuracy, Extent, PAGE, Range};

enum Cursor {
    Fiemap(Fiemap),
    Seeks(Seeks),
    Listed(std::vec::IntoIter<Extent>),
}

/// The best map that a file's filesystem gives.
pub(crate) struct DiffMap {
    pub accuracy: Accuracy,
    /// Why it is not exact.
    pub reason: Option<String>,
    /// Whether the filesystem's answers are known to be wrong, so that no trust makes them usable.
    is_misleading: bool,
    cursor: Cursor,
    /// Where the last run ended. It never passes `end`.
    at: u64,
    end: u64,
}

/// What the caller accepts of a diff's own map.
#[derive(Clone, Copy)]
pub(crate) struct Allowances {
    pub trusts_seeks: bool,
    pub allows_dense: bool,
}

/// Why a diff's own map is not one to merge by, in words.
pub(crate) enum Objection {
    /// The filesystem is not known to give exact maps.
    Inexact(String),
    /// The filesystem's answers about this file are known to be wrong.
    Misleading(String),
    /// The file has no hole, and a page of zeros.
    Dense(String),
}

impl DiffMap {
    /// Judges the map between two offsets, and readies its runs.
    pub(crate) fn of(file: &File<'_>, at: u64, end: u64, control: &Control<'_>) -> Result<Self> {
        let (length, capabilities) = (file.status.length, &file.capabilities);
        let mut seeks = Seeks::new(length, !capabilities.has_trusted_seeks);
        let Some(flaw) = Flaw::of(file, Extent::between(at, end), control)? else {
            let cursor = match capabilities.map_source {
                MapSource::Seeks => Cursor::Seeks(seeks),
                _ => Cursor::Fiemap(Fiemap::new(at, end, true)),
            };
            let (accuracy, reason) = (Accuracy::Exact, None);
            return Ok(Self { accuracy, reason, is_misleading: false, cursor, at, end });
        };
        let whole = Cursor::Listed(vec![Extent::between(at, end)].into_iter());
        let mut reason = flaw.describe(capabilities.name);
        let mut is_misleading = matches!(flaw, Flaw::Preallocated);
        let (accuracy, cursor) = match seeks.run_from(file, 0, &|| control.is_stopped()) {
            // What seeks show of such a file depends on what has been read.
            _ if is_misleading => {
                (Accuracy::Approximate, Cursor::Fiemap(Fiemap::new(at, end, true)))
            }
            Ok(first)
                if capabilities.has_trusted_seeks
                    || length > 0 && first != Some(Extent::new(0, length)) =>
            {
                (Accuracy::Approximate, Cursor::Seeks(seeks))
            }
            Ok(_) | Err(Doubt::Unsupported) => (Accuracy::Unknown, whole),
            Err(doubt) => {
                control.checkpoint()?;
                (reason, is_misleading) = (Self::blame(file, doubt), true);
                (Accuracy::Unknown, whole)
            }
        };
        Ok(Self { accuracy, reason: Some(reason), is_misleading, cursor, at, end })
    }

    /// For a source that knows its runs, or else has no map.
    pub(crate) fn listed(runs: Option<&[Range]>, within: Extent) -> Self {
        let (at, end, whole) = (within.offset, within.end(), [within.into()]);
        let (accuracy, reason) = match runs {
            Some(_) => (Accuracy::Exact, None),
            None => (Accuracy::Unknown, Some("it has no map".to_owned())),
        };
        let runs = runs.unwrap_or(&whole).iter().filter(|run| run.source_end() > at);
        let runs = runs.map(|run| Extent::between(run.source_offset.max(at), run.source_end()));
        let cursor = Cursor::Listed(Vec::from_iter(runs).into_iter());
        Self { accuracy, reason, is_misleading: false, cursor, at, end }
    }

    /// For runs that hold all the data of an image, and say nothing of what a guest has written.
    pub(crate) fn of_image(runs: Vec<Extent>, end: u64) -> Self {
        let (cursor, reason) = (Cursor::Listed(runs.into_iter()), Some("it is an image".into()));
        Self { accuracy: Accuracy::Approximate, reason, is_misleading: false, cursor, at: 0, end }
    }

    pub(crate) fn of_whole(file: &File<'_>, control: &Control<'_>) -> Result<Self> {
        Self::of(file, 0, file.status.length, control)
    }

    /// As `of`, for a file that is taken for a diff. An image has exact runs, but they do not say
    /// which pages a guest has written.
    pub(crate) fn of_diff(file: &File<'_>, within: Extent, control: &Control<'_>) -> Result<Self> {
        let mut map = Self::of(file, within.offset, within.end(), control)?;
        if map.reason.is_none() && file.is_marked()? {
            let reason = "it is marked as an image, whose holes were chosen by holecopy";
            (map.accuracy, map.reason) = (Accuracy::Approximate, Some(reason.into()));
        }
        Ok(map)
    }

    /// Whether its runs hold all of the file's data, and do not depend on the page cache.
    pub(crate) fn is_steady(&self) -> bool {
        self.reason.is_none() || matches!(self.cursor, Cursor::Fiemap(_))
    }

    fn blame(file: &File<'_>, doubt: Doubt) -> String {
        format!("its filesystem ({}) {}", file.capabilities.name, doubt.describe())
    }

    /// The next run, given the file that is mapped if there is one. An error calls it by `name`.
    pub(crate) fn next(
        &mut self,
        file: Option<&File<'_>>,
        name: Name<'_>,
    ) -> Result<Option<Extent>> {
        let (at, end) = (self.at, self.end);
        let run = match (&mut self.cursor, file) {
            _ if at >= end => None,
            (Cursor::Listed(runs), _) => runs.next(),
            (_, None) => return Err(Error::internal("a map has lost its file")),
            (Cursor::Fiemap(disk), Some(file)) => match disk.next_run(file) {
                Err(Errno::BUSY) => {
                    let cause = "it changed during the job: it is being written";
                    return Err(name.refused(Op::Map, ErrorKind::SourceChanged, cause));
                }
                result => result.during(Op::Map, name)?,
            },
            (Cursor::Seeks(seeks), Some(file)) => {
                seeks.run_from(file, at, &|| false).map_err(|doubt| {
                    name.refused(Op::Map, ErrorKind::InexactMap, Self::blame(file, doubt))
                })?
            }
        };
        let run = run.filter(|run| run.offset < end);
        self.at = run.map_or(end, |run| run.end().min(end));
        Ok(run.map(|run| Extent::between(run.offset, self.at)))
    }

    /// Hands `work` the runs of a whole file, or gives `None` if its map is not exact.
    pub(crate) fn with_exact_runs<T>(
        file: &File<'_>,
        control: &Control<'_>,
        work: impl FnOnce(&mut dyn Iterator<Item = Extent>) -> T,
    ) -> Result<Option<T>> {
        let map = Self::of_whole(file, control)?;
        (map.accuracy == Accuracy::Exact).then(|| map.with_runs(file, control, work)).transpose()
    }

    /// The bytes in a file's exact map, or `None` if it has none. The kernel has to write the file
    /// out only if its extents leave that in doubt.
    pub(crate) fn exact_bytes(file: &File<'_>, control: &Control<'_>) -> Option<u64> {
        Flaw::of_filesystem(file).ok()?;
        let sum = |runs: &mut dyn Iterator<Item = Extent>| runs.map(|run| run.length).sum();
        evident_bytes(file, control).or_else(|| Self::with_exact_runs(file, control, sum).ok()?)
    }

    /// Hands `work` the runs. They end early at an error or a cancel, which is then the result.
    pub(crate) fn with_runs<T>(
        mut self,
        file: &File<'_>,
        control: &Control<'_>,
        work: impl FnOnce(&mut dyn Iterator<Item = Extent>) -> T,
    ) -> Result<T> {
        let mut outcome = Ok(());
        let next =
            || self.next(Some(file), file.name).map_err(|error| outcome = Err(error)).ok()?;
        let value = control.watch(std::iter::from_fn(next), work);
        outcome.and(value)
    }

    /// Why the map is not one to merge by, if it is not. `first` is its first run.
    pub(crate) fn objection(
        &self,
        file: Option<&File<'_>>,
        first: Option<Extent>,
        allowances: Allowances,
        control: &Control<'_>,
    ) -> Result<Option<Objection>> {
        if let Some(reason) = self.reason.clone() {
            if self.is_misleading {
                return Ok(Some(Objection::Misleading(reason)));
            } else if !allowances.trusts_seeks {
                return Ok(Some(Objection::Inexact(reason)));
            }
        }
        Ok(match file {
            _ if allowances.allows_dense => None,
            Some(file) => Self::inflation(file, first, control)?.map(Objection::Dense),
            // Without a map, as on a device, all of it would count as changed.
            None => self.reason.clone().map(Objection::Dense),
        })
    }

    /// Why a diff with this as its first run has probably lost its holes, if it has: it has none,
    /// but it has a page of zeros.
    fn inflation(
        file: &File<'_>,
        first: Option<Extent>,
        control: &Control<'_>,
    ) -> Result<Option<String>> {
        let length = file.status.length;
        if first != Some(Extent::new(0, length)) {
            return Ok(None);
        }
        let (mut buffer, mut at) = (vec![0; 256 << 10], 0);
        while length - at >= PAGE {
            let wanted = (length - at).min(control.largest_step()).min(buffer.len() as u64);
            control.pace(wanted)?;
            let bytes = &mut buffer[..wanted as usize];
            file.read_exactly(bytes, at)?;
            if let Some(page) = bytes.chunks_exact(PAGE as usize).position(sys::is_zero) {
                return Ok(Some(format!(
                    "it has no hole at all but a page of zeros (at {}), as if a tool had filled \
                     its holes",
                    at + page as u64 * PAGE
                )));
            }
            at += wanted;
        }
        Ok(None)
    }

    /// The error for a job that needs an exact map of a diff.
    pub(crate) fn refusal(name: Name<'_>, op: Op, reason: &str, way_out: &str) -> Error {
        let cause = format!("{reason}, so unchanged pages cannot be told from zeroed ones; ");
        name.refused(op, ErrorKind::InexactMap, cause).advising(way_out)
    }
}
