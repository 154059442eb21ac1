//! The commands around a merge: sealing, making, folding, comparing, checking and shrinking snapshots.

pub mod args;
pub mod compare;
pub mod diffs;
pub mod digest;
mod digest_list;
mod each_file;
pub mod seal;
pub mod space;
