//! What the jobs that read or make diffs share.

mod archived;
mod base_map;
mod list;
mod new;
mod not_archive;
mod ranges;

pub(crate) use archived::Reading;
pub(crate) use base_map::{BaseMap, check_diff, check_map, require_exact_map};
pub(crate) use list::{Diffs, map_file_identities};
pub(crate) use new::{NewDiff, not_whole_pages};
pub(crate) use ranges::{Fit, checked, saved};
