//! Copies large sparse files and trees, and merges VM memory diffs, on Linux.
//!
//! | Job | Function |
//! |---|---|
//! | Copy a file | [`copy_file`] |
//! | Copy between open files | [`copy_fd`], [`copy_ranges`] |
//! | Copy a tree | [`copy_tree`] |
//! | Lay diffs over a base | [`merge()`], [`merge_in_place`] |
//! | Read any page of a chain, with no merge | [`Image`] |
//! | Seal a VMM's diff, so that any tool can move it | [`seal()`] |
//! | Make a diff, or fold several into one | [`make_diff()`], [`fold()`] |
//! | Compare or checksum files | [`compare()`], [`digest()`] |
//! | Turn zeros into holes, or see what a file costs | [`dig_holes`], [`usage()`] |
//! | Make or restore an archive | [`pack()`], [`unpack()`] |
//! | Save a stream as a sparse file | [`copy_stream()`] |
//! | List or save a file's map | [`extents`], [`write_map`] |
//! | Turn a dirty-page bitmap into ranges | [`ranges_from_bitmap`], [`ranges_from_slots`] |
//!
//! Success means the bytes that reading the source gives, and a failure leaves no partial file
//! under the destination's name. There is no global state, thread pool or signal handler.
//!
//! ```
//! use holecopy::{CopyOptions, copy_file};
//!
//! let directory = tempfile::tempdir()?;
//! let (disk, clone) = (directory.path().join("disk.raw"), directory.path().join("clone.raw"));
//! std::fs::File::create(&disk)?.set_len(1 << 30)?;
//!
//! let report = copy_file(&disk, &clone, &CopyOptions::new())?;
//! assert_eq!((report.bytes_written, clone.metadata()?.len()), (0, 1 << 30));
//! # Ok::<(), std::io::Error>(())
//! ```

#![deny(unsafe_code, missing_docs)]

#[cfg(not(target_os = "linux"))]
compile_error!("holecopy runs only on Linux");

// A module uses only those in the groups above its own. tests/order.rs checks that.
mod values;

mod error;

mod options;
mod range_list;
mod report;

mod control;

mod sys;

mod file;

mod extent;
mod format;
mod metadata;
mod plan;
mod workers;

mod publish;
mod source;

mod destination;
mod stream;

mod engine;

mod archive;

mod diffs;

mod jobs;

#[cfg(all(feature = "faults", debug_assertions))]
#[doc(hidden)]
pub mod faults;

pub use error::{Error, Result, Spelling, escape};
pub use file::open_beneath;
pub use jobs::*;
pub use options::*;
pub use range_list::{ranges_from_bitmap, ranges_from_slots};
pub use report::*;
pub use values::*;

/// The version of this library, as `MAJOR.MINOR.PATCH`.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
