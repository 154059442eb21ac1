//! For the project's own tests and fuzzers. It exists only with the `faults` feature and debug
//! assertions, and is no part of the stable interface.

use crate::error::{Error, Name, Result};
use crate::format::{Bounds, SEAL_END, SealEnd, is_sealed_length};
use crate::options::MergeOptions;
use crate::plan::{Layer, Origin, Windows, newest, over, padding};
use crate::range_list::check_ranges;
pub use crate::sys::fault_hook::{Fault, with};
use crate::values::{LONGEST_FILE, Range};
use crate::workers::WINDOW;

/// Reads a map file for a base of this length, or of any.
pub fn read_map(text: &[u8], base_length: Option<u64>) -> Result<Vec<Range>> {
    let bounds = Bounds {
        owner: "the base",
        base_length: base_length.unwrap_or(0),
        allows_resize: base_length.is_none(),
        diff_length: u64::MAX,
        looks_like_qcow2: false,
    };
    crate::format::read_map(text, Name::Role("the map"), bounds).map(|map| map.data)
}

/// Reads a file that has zeros up to `start`, and then these bytes. If it is a sealed diff, gives
/// the memory's length and the runs.
pub fn read_seal(start: u64, bytes: &[u8]) -> Result<Option<(u64, Vec<Range>)>> {
    let total = start.saturating_add(bytes.len() as u64);
    let end = bytes.last_chunk::<SEAL_END>().and_then(|it| SealEnd::parse(it));
    let Some(end) = end.filter(|_| total <= LONGEST_FILE && is_sealed_length(total)) else {
        return Ok(None);
    };
    let read = |buffer: &mut [u8], offset: u64| {
        for (byte, at) in buffer.iter_mut().zip(offset..) {
            *byte = at.checked_sub(start).map_or(0, |at| bytes[at as usize]);
        }
        Ok(())
    };
    let (runs, _) = crate::format::read_seal((Name::Role("the diff"), total), end, read)?;
    Ok(Some((end.length, runs)))
}

/// The pieces of the windows that a merge would write, each with its input. The base is 0.
pub fn plan(
    layers: &[Vec<Range>],
    length: u64,
    granule: Option<u64>,
) -> Result<Vec<(usize, Range)>> {
    MergeOptions { granule, ..MergeOptions::new() }.check_for_new_file()?;
    layers
        .iter()
        .try_for_each(|it| check_ranges(it, LONGEST_FILE))
        .map_err(Error::invalid_argument)?;
    let filled = |list: &Vec<Range>| list.iter().filter(|it| it.length > 0).copied().collect();
    let lists: Vec<Vec<_>> = layers.iter().map(filled).collect();
    if length > LONGEST_FILE || lists.iter().flatten().any(|it| it.destination_end() > length) {
        return Err(Error::invalid_argument("the ranges do not fit the base"));
    }
    let layers =
        lists.iter().enumerate().map(|(n, ranges)| Layer { origin: Origin::Diff(n), ranges });
    let changes = || newest(layers.clone().collect(), 0);
    let around = granule.map(|granule| padding(changes(), granule, (length, length)));
    let (mut windows, mut made) = (Windows::new(WINDOW), Vec::new());
    for mut piece in over(changes(), around.into_iter().flatten()) {
        made.extend(std::iter::from_fn(|| windows.fill(&mut piece)));
    }
    let pieces = made.into_iter().chain(windows.flush()).flat_map(|window| window.pieces);
    let numbered = pieces.map(|piece| match piece.origin {
        Origin::Base => (0, piece.range),
        Origin::Diff(index) => (index + 1, piece.range),
        Origin::Zeros => (usize::MAX, piece.range),
    });
    Ok(numbered.collect())
}
