//! For the project's own tests and fuzzers. It exists only with the `faults` feature and debug
//! assertions, and is no part of the stable interface.

use crate::error::{Error, Name, Result};
use crate::format::Bounds;
use crate::options::MergeOptions;
use crate::plan::{Image, Layer, Origin, Windows};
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
    let layers: Vec<_> = layers.iter().enumerate().map(|(n, it)| Layer::of_diff(n, it)).collect();
    let mut image = Image::new(length, &layers, &|| true);
    if length > LONGEST_FILE || image.length > length {
        return Err(Error::invalid_argument("the ranges do not fit the base"));
    }
    image.granule = granule;
    let (mut windows, mut made) = (Windows::new(WINDOW), Vec::new());
    for mut piece in image.pieces(image.whole(), std::iter::empty()) {
        made.extend(std::iter::from_fn(|| windows.fill(&mut piece)));
    }
    let pieces = made.into_iter().chain(windows.flush()).flat_map(|window| window.pieces);
    let numbered = pieces.map(|piece| match piece.origin {
        Origin::Input(index) => (index, piece.range),
        _ => (usize::MAX, piece.range),
    });
    Ok(numbered.collect())
}
