//! A sealed diff as a source: the guest's pages without the seal, and the seal's map.

use std::sync::Arc;

use super::{AwaitedPage, Route, SharedSource, Source};
use crate::control::Control;
use crate::error::{ErrorKind, Name, Op, Result};
use crate::file::{File, is_guest_length};
use crate::format::{Checks, SEAL_END, SEAL_TAG, SealEnd};
use crate::format::{bad_seal, is_sealed_length, read_seal, tagged_length};
use crate::metadata::Access;
use crate::plan::Piece;
use crate::sys::Identity;
use crate::values::{Cache, Extent, PAGE, Range};

struct SealedDiff<'a> {
    /// With the seal.
    whole: SharedSource<'a>,
    length: u64,
    runs: Vec<Range>,
    checks: Checks,
}

/// The end of a source's seal, if it has one. Only one length in 512 costs a read.
pub(crate) fn seal_end(source: &dyn Source, control: &Control<'_>) -> Result<Option<SealEnd>> {
    let (length, mut end) = (source.length(), [0; SEAL_END]);
    if !is_sealed_length(length) {
        return Ok(None);
    }
    source.read_exactly(control, &mut end, length - SEAL_END as u64).map(|()| SealEnd::parse(&end))
}

/// Takes a source for a diff: a sealed one by its seal, and any other as it is.
pub(crate) fn unsealed<'a>(
    whole: SharedSource<'a>,
    control: &Control<'_>,
) -> Result<SharedSource<'a>> {
    let Some(end) = seal_end(&*whole, control)? else { return Ok(whole) };
    let read = |bytes: &mut [u8], at| {
        control.checkpoint().and_then(|()| whole.read_exactly(control, bytes, at))
    };
    // A file that is being written has no damaged seal, but a changed one.
    let (runs, checks) = read_seal((whole.name(), whole.length()), end, read)
        .or_else(|error| whole.check().and(Err(error)))?;
    Ok(Arc::new(SealedDiff { whole, length: end.length, runs, checks }))
}

/// Fails if a source that is taken for an image is a sealed diff.
pub(crate) fn refuse_sealed(source: &dyn Source, op: Op, control: &Control<'_>) -> Result<()> {
    if source.runs().is_some() || seal_end(source, control)?.is_none() {
        return Ok(());
    }
    let cause = "it is a sealed diff, where an image is needed; merge it onto its base, or fold it with other diffs";
    Err(source.name().refused(op, ErrorKind::WrongType, cause))
}

/// Fails if a source that has no whole seal has what is left of one.
///
/// A guest controls its last pages, so they are looked at only if the length is not the memory's.
/// That is `expected`, if the job knows it.
pub(crate) fn refuse_broken_seal(
    source: &dyn Source,
    expected: Option<u64>,
    control: &Control<'_>,
) -> Result<()> {
    let length = source.length();
    let fits = expected.map_or(is_guest_length(length), |it| it == length);
    if fits || length == 0 || source.runs().is_some() || source.has_false_size() {
        return Ok(());
    }
    let first = expected.map(|it| it.next_multiple_of(PAGE)).filter(|it| *it < length);
    let mut is_broken = first.is_some() && first == expected && is_sealed_length(length);
    let may_be_memory = expected.map_or(length.is_multiple_of(PAGE), |_| is_guest_length(length));
    let last = (length - 1) / PAGE * PAGE;
    for page in [Some(last), last.checked_sub(PAGE), first].into_iter().flatten() {
        let start = &mut [0; SEAL_TAG][..(length - page).min(SEAL_TAG as u64) as usize];
        source.read_exactly(control, start, page)?;
        // A whole seal within a memory is one that a guest has written.
        let is_sign = |total| total > length || Some(page) == first || !may_be_memory;
        is_broken |= tagged_length(start, page).is_some_and(is_sign);
    }
    let cause = "its seal is cut short, padded or damaged; fetch it again";
    if is_broken { Err(bad_seal(source.name(), cause)) } else { Ok(()) }
}

impl Source for SealedDiff<'_> {
    fn name(&self) -> Name<'_> {
        self.whole.name()
    }

    fn length(&self) -> u64 {
        self.length
    }

    fn read_at(&self, control: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let count = self.length.saturating_sub(offset).min(buffer.len() as u64);
        self.whole.read_at(control, &mut buffer[..count as usize], offset)
    }

    fn runs(&self) -> Option<&[Range]> {
        Some(&self.runs)
    }

    fn checks(&self) -> Option<&Checks> {
        Some(&self.checks)
    }

    fn file(&self) -> Option<&File<'_>> {
        self.whole.file()
    }

    fn is_ranged(&self) -> bool {
        self.whole.is_ranged()
    }

    fn defer(&self, page: &AwaitedPage) -> bool {
        self.whole.defer(page)
    }

    fn access(&self) -> Access {
        self.whole.access()
    }

    fn identity(&self) -> Option<Identity> {
        self.whole.identity()
    }

    fn check(&self) -> Result<()> {
        self.whole.check()
    }

    fn prefetch(&self, control: &Control<'_>, parts: &[Extent]) -> Result<()> {
        self.whole.prefetch(control, parts)
    }

    fn route(&self, cache: Cache, pieces: &[Piece]) -> Route {
        self.whole.route(cache, pieces)
    }

    fn fill(
        &self,
        control: &Control<'_>,
        route: Route,
        part: Extent,
        buffer: &mut [u8],
    ) -> Result<u64> {
        self.whole.fill(control, route, part, buffer)
    }
}
