//! C function pointers as core's closures.

use std::ffi::{c_char, c_int, c_void};
use std::sync::Arc;

use holecopy::{Entry, Error, ErrorAction, FilterFn, MemberInfo, OnErrorFn, OnMemberFn};
use holecopy::{MemberBytes, OnBytesFn, Progress, ProgressFn};
use libc::size_t;

use crate::argument::c_string;
use crate::enums::{
    Numbered, holecopy_entry_kind, holecopy_error_action, holecopy_member_kind, holecopy_phase,
};
use crate::error::holecopy_error;

/// How far a job has come.
#[repr(C)]
pub struct holecopy_progress {
    /// The size of this struct in the library that is loaded.
    pub size: u32,
    /// What the job is doing.
    pub phase: holecopy_phase,
    /// 1 if `total` is known. A tree does not know it until it ends.
    pub has_total: u32,
    /// 0.
    pub reserved: u32,
    /// Bytes dealt with, holes included. It never falls.
    pub done: u64,
    /// What `done` will reach, or 0 if that is not known.
    pub total: u64,
    /// Files finished: in a tree, every entry that is not a directory.
    pub files: u64,
    /// Bytes of data that were moved. Holes and clones take almost no time, and are left out.
    pub data_done: u64,
    /// With `has_total`, an estimate of what `data_done` will reach. It is exact at the end.
    pub data_total: u64,
}

/// An entry that a tree's `filter` is asked about.
#[repr(C)]
pub struct holecopy_entry {
    /// The size of this struct in the library that is loaded.
    pub size: u32,
    /// What it is. With `follow_symlinks`, a link is what it points to.
    pub kind: holecopy_entry_kind,
    /// The path below the source's root.
    pub path: *const c_char,
}

/// What an archive says of one of its files.
#[repr(C)]
pub struct holecopy_member_info {
    /// The size of this struct in the library that is loaded.
    pub size: u32,
    /// What it was packed as.
    pub kind: holecopy_member_kind,
    /// A relative path, with a slash after each folder.
    pub name: *const c_char,
    /// Its length, holes included.
    pub length: u64,
}

/// Told of each member that is taken from an archive, before that is verified.
pub type holecopy_on_member_fn =
    Option<unsafe extern "C" fn(member: *const holecopy_member_info, data: usize)>;

/// Given each member of `in_memory`, with its holes as zeros.
pub type holecopy_on_bytes_fn = Option<
    unsafe extern "C" fn(name: *const c_char, bytes: *const c_void, size: size_t, data: usize),
>;

/// Called when the phase changes, about 20 times a second in between, and last with
/// HOLECOPY_PHASE_DONE on success. To stop the job from here, trip its cancel token.
pub type holecopy_progress_fn =
    Option<unsafe extern "C" fn(progress: *const holecopy_progress, data: usize)>;

/// Asked about each entry below the root, in no set order. 0 leaves out the entry and all below it.
pub type holecopy_filter_fn =
    Option<unsafe extern "C" fn(entry: *const holecopy_entry, data: usize) -> c_int>;

/// Asked about each entry or piece of metadata that fails. It must not free the error.
pub type holecopy_on_error_fn = Option<
    unsafe extern "C" fn(error: *const holecopy_error, data: usize) -> holecopy_error_action,
>;

/// # Safety
/// `function` may be called with `data` during `'a`.
pub(crate) unsafe fn progress<'a>(
    function: holecopy_progress_fn,
    data: usize,
) -> Option<ProgressFn<'a>> {
    let function = function?;
    Some(Arc::new(move |progress: &Progress| {
        let progress = holecopy_progress {
            size: size_of::<holecopy_progress>() as u32,
            phase: Numbered::of(progress.phase),
            has_total: progress.total.is_some().into(),
            reserved: 0,
            done: progress.done,
            total: progress.total.unwrap_or(0),
            files: progress.files,
            data_done: progress.data_done,
            data_total: progress.data_total.unwrap_or(0),
        };
        // SAFETY: the caller's promise; the argument outlives the call.
        unsafe { function(&progress, data) }
    }))
}

/// # Safety
/// As [`progress`].
pub(crate) unsafe fn filter<'a>(function: holecopy_filter_fn, data: usize) -> Option<FilterFn<'a>> {
    let function = function?;
    Some(Arc::new(move |entry: &Entry<'_>| {
        let (size, path) = (size_of::<holecopy_entry>() as u32, c_string(entry.path));
        let entry = holecopy_entry { size, kind: Numbered::of(entry.kind), path: path.as_ptr() };
        // SAFETY: the caller's promise; the argument and its path outlive the call.
        unsafe { function(&entry, data) != 0 }
    }))
}

/// # Safety
/// As [`progress`].
pub(crate) unsafe fn on_error<'a>(
    function: holecopy_on_error_fn,
    data: usize,
) -> Option<OnErrorFn<'a>> {
    let function = function?;
    Some(Arc::new(move |error: &Error| {
        // SAFETY: the caller's promise; the argument outlives the call.
        let answer = unsafe { function(&holecopy_error::from(error), data) };
        answer.read("the answer of on_error").ok().flatten().unwrap_or(ErrorAction::Stop)
    }))
}

/// # Safety
/// As [`progress`].
pub(crate) unsafe fn on_member<'a>(
    function: holecopy_on_member_fn,
    data: usize,
) -> Option<OnMemberFn<'a>> {
    let function = function?;
    Some(Arc::new(move |member: &MemberInfo| {
        let (size, name) = (size_of::<holecopy_member_info>() as u32, c_string(&member.name));
        let (kind, length) = (Numbered::of(member.kind), member.length);
        // SAFETY: the caller's promise; the argument and its name outlive the call.
        unsafe { function(&holecopy_member_info { size, kind, name: name.as_ptr(), length }, data) }
    }))
}

/// # Safety
/// As [`progress`].
pub(crate) unsafe fn on_bytes<'a>(
    function: holecopy_on_bytes_fn,
    data: usize,
) -> Option<OnBytesFn<'a>> {
    let function = function?;
    Some(Arc::new(move |member: &MemberBytes<'_>| {
        let (name, bytes) = (c_string(member.name), member.bytes);
        // SAFETY: the caller's promise; the name and the bytes outlive the call.
        unsafe { function(name.as_ptr(), bytes.as_ptr().cast(), bytes.len(), data) }
    }))
}
