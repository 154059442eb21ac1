//! What the jobs that read or make diffs share.

mod base_map;
mod chain;
mod choose;
mod list;
mod new;
mod not_archive;
mod open;
mod ranges;
mod sample;
mod streamed;

pub(crate) use base_map::{BaseMap, check_map};
pub(crate) use list::{Diffs, map_file_identities, stay_in_place};
pub(crate) use new::{NewDiff, length_with_seal, not_whole_pages, write_diff};
pub(crate) use open::{Reading, open_parent};
pub(crate) use ranges::{Fit, checked, saved};
pub(crate) use sample::{folded_checks, map_hash, new_checks};
