//! `copy_file`, `copy_fd`, `copy_ranges` and `extents`, on real filesystems.

mod access;
mod control;
mod existing;
mod extents;
mod holes;
mod metadata;
mod open_files;
mod options;
mod packets;
mod properties;
mod publish;
mod ranges;
mod reflink;
mod roots;
mod space;
mod transfer;

use std::path::Path;

use holecopy::{CopyOptions, CopyReport, Reflink};

fn defaults() -> CopyOptions<'static> {
    CopyOptions::new()
}

/// Options under which every filesystem has to move the bytes.
fn no_clone() -> CopyOptions<'static> {
    defaults().reflink(Reflink::Never)
}

#[track_caller]
fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>, options: CopyOptions<'_>) -> CopyReport {
    holecopy::copy_file(from, to, &options).unwrap()
}

/// The bytes that were copied, by whatever means but a clone.
fn moved(report: &CopyReport) -> u64 {
    report.bytes_written + report.bytes_offloaded
}
