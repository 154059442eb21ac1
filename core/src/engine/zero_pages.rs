//! The consumer that finds a file's pages of zeros.

use std::ops::ControlFlow;

use super::Input;
use super::consumer::{Consumer, Filled};
use super::stretch::split_zero_pages;
use super::transfer::transfer;
use crate::control::FileCounts;
use crate::error::Result;
use crate::extent::CopyMap;
use crate::file::File;
use crate::plan::{FIRST, Piece, granules};
use crate::values::{Extent, PAGE};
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

/// Reads a file's data, and gives `see` the zeros in each window, in order.
pub(crate) fn find_zero_pages(
    job: &Job<'_>,
    (file, counts): (&File<'_>, &FileCounts<'_>),
    map: &mut CopyMap<'_>,
    mut see: impl FnMut(Vec<Extent>) -> Result<()>,
) -> Result<()> {
    let (length, as_piece) = (file.status.length, |run| Piece::new(FIRST, run));
    let in_order = |zeros| see(zeros).map(ControlFlow::Continue);
    transfer(job, (&[Input::new(file)], counts), &ZeroPages, in_order, |queue| {
        queue.push_all(granules(map.runs().map(as_piece), PAGE, length).map(as_piece), length)
    })
}
