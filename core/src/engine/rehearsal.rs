//! Reads what a job is going to need of its archives and ranged sources, so that damage and a wrong
//! base show before the first write.

use std::ops::ControlFlow;

use super::consumer::{Consumer, Filled};
use super::transfer::transfer;
use crate::control::FileCounts;
use crate::error::Result;
use crate::plan::Piece;
use crate::source::{Image, Source};
use crate::values::{Phase, Range};
use crate::workers::{Job, Load};

struct Discarding;

impl Consumer for Discarding {
    type Rest = ();

    fn load(&self) -> Load {
        Load::Computing
    }

    fn take(&self, _: &mut Filled<'_, '_>) -> Result<()> {
        Ok(())
    }
}

/// Says whether there was anything to read. The job's total is then doubled.
pub(crate) fn rehearse(job: &Job<'_>, image: &Image<'_>) -> Result<bool> {
    let is_archived =
        |it: &dyn Source| it.is_ranged() || it.file().is_none() && it.runs().is_some();
    if !image.sources().any(is_archived) {
        return Ok(false);
    }
    job.control.set_total(image.length.saturating_mul(2));
    job.control.enter(Phase::Copy)?;
    let whole = [Range::new(0, 0, image.base_length())];
    let base = image.base.iter().flat_map(|it| it.runs().unwrap_or(&whole));
    let base = base.filter(|it| it.length > 0).map(|it| Piece::of_base(it.place()));
    let pieces = image
        .pieces(image.whole(), base)
        .filter(|it| image.source(it.origin).is_some_and(is_archived));
    let (counts, in_order) =
        (FileCounts::new(&job.control.counts), |()| Ok(ControlFlow::Continue(())));
    transfer(job, (image, &counts), &Discarding, in_order, |queue| queue.push_all(pieces))?;
    image.check().map(|()| true)
}
