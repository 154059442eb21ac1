#![allow(dead_code, unused)]
//! PLACEHOLDER: the final signatures, until the implementation lands here.
mod named; mod error; mod report; mod options; mod range; mod control;
pub use control::{CancelToken, Phase, Progress};
pub use error::{Error, ErrorKind, Result, escape};
pub use options::*;
pub use range::{Diff, Extent, Range, ranges_from_bitmap};
pub use report::{CopyReport, Fallback, MergeReport, ReportValue, Rule, TreeReport};
use std::{path::Path, os::fd::{AsFd, BorrowedFd}};
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
fn no<T>() -> Result<T> { Err(Error::internal("core has not landed yet")) }
pub fn copy_file(source: impl AsRef<Path>, destination: impl AsRef<Path>, options: &CopyOptions<'_>) -> Result<CopyReport> { no() }
pub fn copy_fd(source: impl AsFd, destination: impl AsFd, options: &CopyOptions<'_>) -> Result<CopyReport> { no() }
pub fn copy_ranges(source: impl AsFd, destination: impl AsFd, ranges: &[Range], options: &CopyOptions<'_>) -> Result<CopyReport> { no() }
pub fn copy_tree(source: impl AsRef<Path>, destination: impl AsRef<Path>, options: &TreeOptions<'_>) -> Result<TreeReport> { no() }
pub fn merge(base: impl AsRef<Path>, diffs: &[Diff], output: impl AsRef<Path>, options: &MergeOptions<'_>) -> Result<MergeReport> { no() }
pub fn merge_in_place(base: impl AsRef<Path>, diffs: &[Diff], options: &MergeOptions<'_>) -> Result<MergeReport> { no() }
/// Writes the map in qemu-img's JSON. Without allow_inexact, fails (InexactMap) before any output on a map that a merge would refuse.
pub fn write_map(path: impl AsRef<Path>, output: impl std::io::Write, allow_inexact: bool) -> Result<Accuracy> { no() }
named::named_enum! { pub enum Accuracy as "an accuracy" { Exact = "exact", Approximate = "approximate", Unknown = "unknown", } }
#[non_exhaustive] pub enum FileRef<'a> { Path(&'a Path), Open(BorrowedFd<'a>) }
impl<'a> From<&'a Path> for FileRef<'a> { fn from(p: &'a Path) -> Self { Self::Path(p) } }
impl<'a> From<&'a std::path::PathBuf> for FileRef<'a> { fn from(p: &'a std::path::PathBuf) -> Self { Self::Path(p) } }
impl<'a> From<&'a str> for FileRef<'a> { fn from(p: &'a str) -> Self { Self::Path(p.as_ref()) } }
impl<'a> From<&'a std::fs::File> for FileRef<'a> { fn from(p: &'a std::fs::File) -> Self { Self::Open(p.as_fd()) } }
impl<'a> From<BorrowedFd<'a>> for FileRef<'a> { fn from(p: BorrowedFd<'a>) -> Self { Self::Open(p) } }
/// Owns its own descriptor (so it is 'static and Send), streams, reads no data. The window is clipped to the file; `..` is all of it.
pub fn extents<'a>(file: impl Into<FileRef<'a>>, window: impl std::ops::RangeBounds<u64>) -> Result<Extents> { no() }
pub struct Extents(());
impl Extents { pub fn accuracy(&self) -> Accuracy { Accuracy::Unknown } /** Why the map is not exact. */ pub fn reason(&self) -> Option<&str> { None } pub fn file_length(&self) -> u64 { 0 } }
impl Iterator for Extents { type Item = Result<Extent>; fn next(&mut self) -> Option<Self::Item> { None } }
/// The seam in `sys`. Exists only with the `faults` feature and debug assertions.
#[cfg(all(feature = "faults", debug_assertions))]
pub mod faults {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Fault { None, /** The call is not made and gives this errno. */ Fail(i32), /** A read, write or copy_file_range moves only part of its bytes; other calls are unaffected. */ Short }
    /// Runs `job`; each system call of this thread and of the workers it starts asks `hook` first, with the call's name:
    /// "openat", "openat(O_TMPFILE)", "openat(O_DIRECT)", "pread", "pwrite", "ioctl(FICLONERANGE)", "ioctl(FIEMAP)", "renameat2", "statx", "cachestat", "mmap" (a buffer), "clone3" (a thread), ...
    pub fn with<T>(hook: impl Fn(&'static str) -> Fault + Send + Sync + 'static, job: impl FnOnce() -> T) -> T { job() }
}
