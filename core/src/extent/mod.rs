//! Where a file's data lies, and how far that can be trusted.
//!
//! A copy may take a hole for data, so seeks serve it, and it can fall back on reading everything.
//! A merge may err in neither direction, so it takes the map of [`DiffMap`] or a saved one.

mod clones;
mod copy_map;
mod diff_map;
mod disk_use;
mod fiemap;
mod flaw;
mod run_ends;
mod seeks;

pub(crate) use clones::Clones;
pub(crate) use copy_map::{CopyMap, SMALL_HOLE, with_maps};
pub(crate) use diff_map::{Allowances, DiffMap, Objection};
pub(crate) use disk_use::{DiskUse, has_plain_extents, shared_bytes_within};
pub(crate) use fiemap::{
    Allocation, WrittenRuns, hides_unwritten_blocks, may_have_holes, owns_every_block, shows_hole,
};
