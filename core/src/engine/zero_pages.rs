//! The consumer that finds a file's pages of zeros.

use std::ops::ControlFlow;

use super::consumer::{Consumer, Filled};
use super::stretch::split_zero_pages;
use super::transfer::transfer;
use crate::control::FileCounts;
use crate::error::Result;
use crate::extent::with_maps;
use crate::plan::{Piece, rounded};
use crate::source::Image;
use crate::values::{Extent, Holes, PAGE};
use crate::workers::{Job, Load};

struct ZeroPages;

impl Consumer for ZeroPages {
    type Rest = Vec<Extent>;

    fn load(&self) -> Load {
        Load::Computing
    }

    fn take(&self, filled: &mut Filled<'_, '_>) -> Result<Self::Rest> {
        let (window, mut stretches) = (filled.window, Vec::new());
        for piece in &window.pieces {
            split_zero_pages(&mut stretches, filled.bytes_of(piece), piece.start(), true);
        }
        Ok(stretches.iter().filter(|it| it.is_hole).map(|it| it.extent).collect())
    }
}

/// Reads the data of an image's base, and gives `add` each stretch of zeros, in order. If the map
/// turns out to be wrong, all begins again with a new `T`.
pub(crate) fn find_zero_pages<T: Default>(
    job: &Job<'_>,
    image: &Image<'_>,
    add: impl Fn(&mut T, Extent) -> Result<()>,
) -> Result<T> {
    let (control, counts) = (&job.control, FileCounts::new(&job.control.counts));
    with_maps((control, &counts), [image.map(Holes::Check, false, control)], |[map]| {
        let mut found = T::default();
        let in_order = |zeros: Vec<_>| {
            zeros.into_iter().try_for_each(|it| add(&mut found, it)).map(ControlFlow::Continue)
        };
        transfer(job, (image, &counts), &ZeroPages, in_order, |queue| {
            queue.push_all(rounded(map.runs(), PAGE, image.length).map(Piece::of_base))
        })?;
        Ok(Some(found))
    })
}
