//! What the jobs that read or make diffs share.

mod archived;
mod base_map;
mod list;
mod new;
mod not_archive;
mod ranges;

pub(crate) use base_map::BaseMap;
pub(crate) use list::Diffs;
pub(crate) use new::{NewDiff, require_whole_pages};
pub(crate) use ranges::{Fit, checked, saved};
