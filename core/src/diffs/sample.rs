//! Chooses what a new diff knows of the memory beneath it.

use std::collections::HashSet;

use crate::control::Control;
use crate::error::Result;
use crate::format::{CheckPage, Checks, DiffId, MOST_CHECK_PAGES};
use crate::plan::Origin;
use crate::source::{Image, Source};
use crate::sys;
use crate::values::{Extent, Holes, PAGE};

/// Pages are picked from this many stretches of a file at most, so that a long map costs little.
/// The first few are taken as they come, which finds all of a small parent. The rest lie far apart.
const STRETCHES: u64 = 512;
const FIRST_STRETCHES: u64 = 32;
/// How many pages are looked at for each that is wanted, since many are zeros.
const TRIES: usize = 4;

/// The hash of the length and the map of a diff.
pub(crate) fn map_hash(
    length: u64,
    runs: impl Iterator<Item = Extent>,
    control: &Control<'_>,
) -> Result<[u8; 32]> {
    let (mut hasher, mut bytes) = (blake3::Hasher::new(), length.to_le_bytes().to_vec());
    control.watch(runs, |runs| {
        for run in runs {
            bytes.extend_from_slice([run.offset, run.length].map(u64::to_le_bytes).as_flattened());
            if bytes.len() > 64 << 10 {
                hasher.update(bytes.drain(..).as_slice());
            }
        }
    })?;
    Ok(hasher.update(&bytes).finalize().into())
}

fn is_unchanged(diff: &Image<'_>, offset: u64) -> bool {
    let page = Extent::new(offset, PAGE);
    let piece = diff.first_piece(diff.diffs.len(), page);
    (piece.origin, piece.place()) == (Origin::Base, page)
}

/// The checks of a fold: it stands on what its oldest diff stood on, and ends as its newest did.
pub(crate) fn folded_checks(folded: &Image<'_>) -> Checks {
    let all = Vec::from_iter(folded.sources().map(|it| it.checks().cloned().unwrap_or_default()));
    let (mut seen, pages) = (HashSet::new(), all.iter().flat_map(|it| &it.pages));
    let pages = pages.filter(|it| is_unchanged(folded, it.offset) && seen.insert(it.offset));
    let pages = pages.take(MOST_CHECK_PAGES).copied().collect();
    Checks { id: all[all.len() - 1].id, pages, ..all[0] }
}

/// The checks for the changes of an image with no base. `seen` has the bytes of the memory beneath
/// them, at least where they leave it unchanged. A diff that is sealed already keeps its id.
pub(crate) fn new_checks(
    diff: &Image<'_>,
    [parent, seen]: [Option<&dyn Source>; 2],
    control: &Control<'_>,
) -> Result<(Checks, [u8; 32])> {
    let mut checks = diff.first().checks().cloned().unwrap_or_default();
    let map_hash = map_hash(diff.length, diff.changed_runs(), control)?;
    let sample = |source: Option<&dyn Source>, find: Find, wanted| match source {
        Some(it) => sample(it, &find(diff, it, control)?, (wanted, map_hash[0]), control),
        None => Ok(Vec::new()),
    };
    let inherited = parent.and_then(Source::checks);
    inherited.inspect(|it| (checks.parent, checks.grandparent) = (it.id, it.parent));
    let (all, half) = (MOST_CHECK_PAGES, MOST_CHECK_PAGES / 2);
    let lists = [
        sample(parent, stretches, if inherited.is_some() { half } else { all })?,
        inherited.map_or(Vec::new(), |it| it.pages.clone()),
        std::mem::take(&mut checks.pages),
        sample(seen, neighbours, half)?,
        sample(seen, stretches, all)?,
    ];
    // Each list may first take half of the room that is left, so that the later ones have a share.
    let mut taken = HashSet::new();
    for share in [2, 1] {
        for list in &lists {
            let room = (MOST_CHECK_PAGES - checks.pages.len()) / share;
            let new =
                list.iter().filter(|it| is_unchanged(diff, it.offset) && taken.insert(it.offset));
            checks.pages.extend(new.take(room));
        }
    }
    if checks.id == DiffId::default() {
        checks.id = new_id(diff, &checks, map_hash, control)?;
    }
    parent.map_or(Ok(()), Source::check).map(|()| (checks, map_hash))
}

/// The same diff always gets the same id. Some of its data tells it from another with the same map.
fn new_id(
    diff: &Image<'_>,
    checks: &Checks,
    map_hash: [u8; 32],
    control: &Control<'_>,
) -> Result<DiffId> {
    let (mut hasher, mut id) = (blake3::Hasher::new(), DiffId::default());
    hasher.update(&map_hash).update(&checks.to_bytes());
    for eighth in 0..8 {
        let Some(piece) = diff.changes(diff.length / 8 * eighth).next() else { break };
        let piece = piece.part(piece.start(), piece.end().min(piece.start() + PAGE));
        let bytes = &mut [0; PAGE as usize][..piece.range.length as usize];
        diff.read_piece(control, &piece, bytes)?;
        hasher.update(bytes);
    }
    hasher.finalize_xof().fill(&mut id);
    Ok(id)
}

/// A way to find the stretches of a source that check pages are picked from.
type Find = fn(&Image<'_>, &dyn Source, &Control<'_>) -> Result<Vec<Extent>>;

/// The pages that follow some of the diff's runs. A guest tends to write near where it wrote last,
/// so these show a missing diff several times as often as any others (`snapshots::real_ram`).
fn neighbours(diff: &Image<'_>, source: &dyn Source, control: &Control<'_>) -> Result<Vec<Extent>> {
    let step = diff.totals(PAGE, control)?.runs / STRETCHES + 1;
    control.watch(diff.changed_runs(), |runs| {
        let pages = runs.step_by(step as usize).map(|run| run.end().next_multiple_of(PAGE));
        let pages = pages.filter(|at| at + PAGE <= source.length() && is_unchanged(diff, *at));
        pages.map(|at| Extent::new(at, PAGE)).collect()
    })
}

/// Whole pages in which `source` may have data, and that the diff leaves unchanged.
fn stretches(diff: &Image<'_>, source: &dyn Source, control: &Control<'_>) -> Result<Vec<Extent>> {
    let (length, mut map) = (source.length() / PAGE * PAGE, source.map(Holes::Trust, control));
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(run) = map.run_within(at, length) {
        control.checkpoint()?;
        let piece = diff.first_piece(diff.diffs.len(), run);
        // Around its runs, a parent's bytes are not the memory's. So only pages within them count.
        let (start, end) = (piece.start().next_multiple_of(PAGE), piece.end() / PAGE * PAGE);
        if piece.origin == Origin::Base && start < end {
            found.push(Extent::between(start, end));
        }
        let paced =
            (found.len() as u64).saturating_sub(FIRST_STRETCHES) * length.div_ceil(STRETCHES);
        at = piece.end().max(paced).next_multiple_of(PAGE);
    }
    Ok(found)
}

/// About `wanted` check pages from the stretches. Any start of the list is spread over all of it, and
/// `shift` makes the diffs of a chain pick different ones.
fn sample(
    source: &dyn Source,
    stretches: &[Extent],
    (wanted, shift): (usize, u8),
    control: &Control<'_>,
) -> Result<Vec<CheckPage>> {
    let pages: u64 = stretches.iter().map(|it| it.length / PAGE).sum();
    let count = pages.min((wanted * TRIES) as u64);
    let offset_of = |number: u64| {
        let mut rank = number * pages / count + pages / count * u64::from(shift) / 256;
        let holds =
            |it: &&Extent| rank.checked_sub(it.length / PAGE).map(|left| rank = left).is_none();
        let stretch = stretches.iter().find(holds)?;
        Some(stretch.offset + rank * PAGE)
    };
    let mut numbers = Vec::from_iter(0..count);
    numbers.sort_by_key(|number| number.reverse_bits());
    let (mut offsets, mut found, mut page) =
        (numbers.into_iter().filter_map(offset_of), Vec::new(), [0; PAGE as usize]);
    while found.len() < wanted {
        // Each round is read from front to back, as an archive may need it.
        let mut round =
            Vec::from_iter(offsets.by_ref().take((wanted - found.len()).max(wanted / 2)).zip(0..));
        if round.is_empty() {
            break;
        }
        round.sort_unstable();
        source
            .prefetch(control, &Vec::from_iter(round.iter().map(|it| Extent::new(it.0, PAGE))))?;
        let mut checks = vec![None; round.len()];
        for (offset, place) in round {
            control.checkpoint()?;
            source.read_exactly(control, &mut page, offset)?;
            checks[place] = (!sys::is_zero(&page)).then(|| CheckPage::of(offset, &page));
        }
        found.extend(checks.into_iter().flatten());
    }
    Ok(found)
}
