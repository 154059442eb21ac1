// Code generated from core/api by `make generate`. DO NOT EDIT.

use std::ffi::{c_char, c_int};

use holecopy::*;
use libc::size_t;

use crate::argument::*;
use crate::callback::{self, *};
use crate::cancel::holecopy_cancel_token;
use crate::enums::*;
use crate::error::holecopy_error;
use crate::file::*;
use crate::member::holecopy_member;
use crate::range::*;
use crate::report::{Report, *};
use crate::sized::{growing, read_options};
use crate::stream::*;

/// Copies a regular file to a new one, keeping its holes, and cloning it where it can.
///
/// The copy gets its name last. After any failure but HOLECOPY_STATUS_NOT_DURABLE, the destination
/// is absent or is what it was. One that exists is an error, unless `overwrite` is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_file(
    source: *const holecopy_file,
    destination: *const c_char,
    options: *const holecopy_copy_options,
    report: *mut holecopy_copy_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_copy_options::read(options)?;
            let source = holecopy_file::read(source, "source")?;
            let destination = path(destination, "destination")?;
            holecopy::copy_file(source, destination, &options)
        })
    }
}

/// Makes one open regular file equal to another, in place, its length included.
///
/// Both keep their offsets and flags. The destination must be writable and not in append mode.
/// After a failure its content is unspecified.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_fd(
    source: c_int,
    destination: c_int,
    options: *const holecopy_copy_options,
    report: *mut holecopy_copy_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_copy_options::read(options)?;
            let source = descriptor(source, "source")?;
            let destination = descriptor(destination, "destination")?;
            holecopy::copy_fd(source, destination, &options)
        })
    }
}

/// Copies ranges between open regular files, and leaves all other bytes alone.
///
/// The files are as for holecopy_copy_fd, and may be the same. Destinations are sorted and
/// disjoint. A range past the source's end, or one that reads what a range writes in the same file,
/// is refused before any write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_ranges(
    source: c_int,
    destination: c_int,
    ranges: *const holecopy_range,
    range_count: size_t,
    options: *const holecopy_copy_options,
    report: *mut holecopy_copy_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_copy_options::read(options)?;
            let source = descriptor(source, "source")?;
            let destination = descriptor(destination, "destination")?;
            let ranges = &holecopy_range::read(ranges, range_count, options.cancel.as_ref())?;
            holecopy::copy_ranges(source, destination, ranges, &options)
        })
    }
}

/// Copies a directory, with all that is in it and its metadata.
///
/// The destination is the copy itself. It must be absent or an empty directory, unless `overwrite`
/// is set, and is never followed if it is a symlink. After a failure the copy stays, partial, but
/// holds only whole files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_tree(
    source: *const c_char,
    destination: *const c_char,
    options: *const holecopy_tree_options,
    report: *mut holecopy_tree_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_tree_options::read(options)?;
            let source = path(source, "source")?;
            let destination = path(destination, "destination")?;
            holecopy::copy_tree(source, destination, &options)
        })
    }
}

/// Lays diffs, oldest first, over a base, into a new file.
///
/// The base is never written, so a running VM may map it. Before any write, a diff that was made
/// for another base is refused with HOLECOPY_STATUS_WRONG_BASE, and one with no seal and no exact
/// map with HOLECOPY_STATUS_INEXACT_MAP. The output gets its name last, as in holecopy_copy_file,
/// and by default is durable on return.
///
/// `diff_stride` is sizeof(holecopy_diff).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_merge(
    base: *const holecopy_file,
    diffs: *const holecopy_diff,
    diff_count: size_t,
    diff_stride: size_t,
    output: *const c_char,
    options: *const holecopy_merge_options,
    report: *mut holecopy_merge_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_merge_options::read(options)?;
            let base = holecopy_file::input(base, "base", Needed::ForCall)?;
            let diffs =
                &holecopy_diff::read(diffs, diff_count, diff_stride, options.cancel.as_ref())?;
            let output = path(output, "output")?;
            holecopy::merge(base, diffs, output, &options)
        })
    }
}

/// Writes diffs, oldest first, into the base itself.
///
/// While the base is open or mapped elsewhere, it waits 2 s, and then fails with
/// HOLECOPY_STATUS_BUSY before any write. If you have it open yourself, pass that file, open for
/// reading and writing. After a failure or a kill, the base may be partly merged. The same call
/// again completes it.
///
/// `diff_stride` is sizeof(holecopy_diff).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_merge_in_place(
    base: *const holecopy_file,
    diffs: *const holecopy_diff,
    diff_count: size_t,
    diff_stride: size_t,
    options: *const holecopy_merge_options,
    report: *mut holecopy_merge_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_merge_options::read(options)?;
            let base = holecopy_file::read(base, "base")?;
            let diffs =
                &holecopy_diff::read(diffs, diff_count, diff_stride, options.cancel.as_ref())?;
            holecopy::merge_in_place(base, diffs, &options)
        })
    }
}

/// Saves a diff's map, so that its `map_file` can take it back after it has lost its holes.
///
/// Unless `allow_inexact` is set, a map that a merge would refuse fails with
/// HOLECOPY_STATUS_INEXACT_MAP, and nothing is written. A path gets its name last. After any other
/// failure, what an open file or a stream was given is cut short, and no merge takes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_write_map(
    file: *const holecopy_file,
    output: *const holecopy_destination,
    options: *const holecopy_map_options,
    report: *mut holecopy_map_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_map_options::read(options)?;
            let file = holecopy_file::read(file, "file")?;
            let output = &mut holecopy_destination::read(output, "output")?;
            holecopy::write_map(file, output, &options)
        })
    }
}

/// Makes a diff that, merged over the old image, gives the new one.
///
/// With an old image, the diff holds the pages that differ. With `ranges` and no old image, it
/// holds every byte of them, zeros too. With both, it holds the dirty pages that differ. A guest
/// whose memory is read must be paused. The diff is sealed unless it is to be `bare`, and gets its
/// name last.
///
/// `old` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_make_diff(
    old: *const holecopy_file,
    new: *const holecopy_file,
    output: *const c_char,
    options: *const holecopy_make_diff_options,
    report: *mut holecopy_diff_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_make_diff_options::read(options)?;
            let old = holecopy_file::if_any(old, "old")?;
            let new = holecopy_file::read(new, "new")?;
            let output = path(output, "output")?;
            holecopy::make_diff(old, new, output, &options)
        })
    }
}

/// Folds diffs, oldest first, into one diff that a merge takes in place of them all.
///
/// Its map is exactly the union of theirs. It is sealed unless it is to be `bare`, and gets its
/// name last.
///
/// `diff_stride` is sizeof(holecopy_diff).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_fold(
    diffs: *const holecopy_diff,
    diff_count: size_t,
    diff_stride: size_t,
    output: *const c_char,
    options: *const holecopy_fold_options,
    report: *mut holecopy_fold_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_fold_options::read(options)?;
            let diffs =
                &holecopy_diff::read(diffs, diff_count, diff_stride, options.cancel.as_ref())?;
            let output = path(output, "output")?;
            holecopy::fold(diffs, output, &options)
        })
    }
}

/// Seals the diff that a VMM has just written, in place, so that any tool can move it.
///
/// The seal follows the diff's pages, and holds its map. With a `parent` it also holds check pages,
/// by which a merge knows a wrong base. It costs the map and not the data. A second run changes
/// nothing, or completes one that was killed. An open file must be open for reading and writing.
///
/// `diff_size` is sizeof(holecopy_diff).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_seal(
    diff: *const holecopy_diff,
    diff_size: size_t,
    options: *const holecopy_seal_options,
    report: *mut holecopy_seal_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_seal_options::read(options)?;
            let diff = holecopy_diff::read_one(diff, diff_size, options.cancel.as_ref())?;
            holecopy::seal(diff, &options)
        })
    }
}

/// Compares the bytes and the lengths of two files, and stops at the first difference.
///
/// A difference is no error: the report tells of it. A hole equals written zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_compare(
    first: *const holecopy_file,
    second: *const holecopy_file,
    options: *const holecopy_compare_options,
    report: *mut holecopy_compare_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_compare_options::read(options)?;
            let first = holecopy_file::read(first, "first")?;
            let second = holecopy_file::read(second, "second")?;
            holecopy::compare(first, second, &options)
        })
    }
}

/// Gives a checksum of a file's bytes and length, without reading its holes.
///
/// A hole and written zeros give the same digest, so a digest does not identify a diff.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_digest(
    file: *const holecopy_file,
    options: *const holecopy_digest_options,
    report: *mut holecopy_digest_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_digest_options::read(options)?;
            let file = holecopy_file::read(file, "file")?;
            holecopy::digest(file, &options)
        })
    }
}

/// Turns a file's pages of zeros into holes, in place. An open file must be open for reading and
/// writing.
///
/// No byte and no length changes, even if the process is killed. While the file is open for writing
/// elsewhere, it waits 2 s, and then fails with HOLECOPY_STATUS_BUSY before any change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_dig_holes(
    file: *const holecopy_file,
    options: *const holecopy_dig_options,
    report: *mut holecopy_dig_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_dig_options::read(options)?;
            let file = holecopy_file::read(file, "file")?;
            holecopy::dig_holes(file, &options)
        })
    }
}

/// Says how much space a file takes, how much of that it shares, and in how many pieces.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_usage(
    file: *const holecopy_file,
    options: *const holecopy_usage_options,
    report: *mut holecopy_usage_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_usage_options::read(options)?;
            let file = holecopy_file::read(file, "file")?;
            holecopy::usage(file, &options)
        })
    }
}

/// Saves any stream of bytes as a new file, and leaves its pages of zeros as holes.
///
/// The file gets its name last. A stream that was cut looks like one that has ended, so give its
/// `length` or `expect_digest` if you know them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_copy_stream(
    source: *const holecopy_source,
    destination: *const c_char,
    options: *const holecopy_stream_options,
    report: *mut holecopy_stream_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_stream_options::read(options)?;
            let source = &mut holecopy_source::read(source, "source")?;
            let destination = path(destination, "destination")?;
            holecopy::copy_stream(source, destination, &options)
        })
    }
}

/// Writes images and diffs into one archive: a .tar.zst that stock tools restore too.
///
/// A diff whose map is not exact is refused before any write. A path gets its name last. After a
/// failure, what an open file or a stream was given is cut short, and no job accepts it.
///
/// `member_stride` is sizeof(holecopy_member).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_pack(
    members: *const holecopy_member,
    member_count: size_t,
    member_stride: size_t,
    archive: *const holecopy_destination,
    options: *const holecopy_pack_options,
    report: *mut holecopy_pack_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_pack_options::read(options)?;
            let members = &holecopy_member::read(
                members,
                member_count,
                member_stride,
                options.cancel.as_ref(),
            )?;
            let archive = &mut holecopy_destination::read(archive, "archive")?;
            holecopy::pack(members, archive, &options)
        })
    }
}

/// Restores the files of an archive into a directory that exists, or lists or verifies them.
///
/// No file gets its name before the whole archive has checked out. A diff comes back sealed, and an
/// image's zeros become holes. With `list` or `verify`, the directory is not used.
///
/// An unused `directory` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_unpack(
    archive: *const holecopy_source,
    directory: *const c_char,
    options: *const holecopy_unpack_options,
    report: *mut holecopy_unpack_report,
    error: *mut *mut holecopy_error,
) -> holecopy_status {
    // SAFETY: the header demands pointers and descriptors that are valid during the call.
    unsafe {
        run(report, error, || {
            let options = holecopy_unpack_options::read(options)?;
            let archive = &mut holecopy_source::read(archive, "archive")?;
            let directory = path_if_any(directory).unwrap_or_default();
            holecopy::unpack(archive, directory, &options)
        })
    }
}

/// The options of holecopy_copy_file, holecopy_copy_fd and holecopy_copy_ranges. The last two
/// refuse `overwrite`, `mode` and `preserve`: their file exists and keeps its own.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_copy_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Whether the result may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// Where the copy has holes. HOLECOPY_SPARSE_ALWAYS also turns written zeros into holes,
    /// HOLECOPY_SPARSE_KEEP adds none, and HOLECOPY_SPARSE_EXACT reproduces the map of a diff or
    /// fails.
    pub sparse: holecopy_sparse,
    /// How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    /// everything.
    pub holes: holecopy_holes,
    /// Accept a source that is written meanwhile.
    pub allow_changes: u32,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
    /// and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
    /// is so too, and a file keeps its mode and a tree everything.
    pub preserve: holecopy_preserve,
    /// 1 if `mode` has a value.
    pub has_mode: u32,
    /// Permission bits for the new file. Unset, it has those that all inputs have.
    pub mode: u32,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// Put the result's digest into the report.
    pub digest: u32,
    /// Always 0.
    pub reserved: u32,
    /// Fail unless the result has this digest. No file is then made or changed.
    pub expect_digest: *const c_char,
    /// The hash for digests. Unset, it is BLAKE3.
    pub algorithm: holecopy_algorithm,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// Always 0.
    pub reserved2: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Leave each file at the destination as it is, also one that appears meanwhile. A tree is
    /// copied into one that exists.
    pub no_clobber: u32,
    /// If the source is a symlink, copy it as a link.
    pub keep_symlink: u32,
}

growing!(holecopy_copy_options.expect_digest, reserved, reserved2);

impl holecopy_copy_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<CopyOptions<'a>> {
        let mut options = CopyOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.sparse = c.sparse.read("sparse")?.unwrap_or_default();
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.allow_changes = flag(c.allow_changes, "allow_changes")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.preserve = c.preserve.read()?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.digest = flag(c.digest, "digest")?;
            options.expect_digest = digest_if_any(c.expect_digest)?;
            options.algorithm = c.algorithm.read("algorithm")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.no_clobber = flag(c.no_clobber, "no_clobber")?;
            options.keep_symlink = flag(c.keep_symlink, "keep_symlink")?;
        }
        Ok(options)
    }
}

/// The options of holecopy_copy_tree. With `overwrite`, the entries of an existing tree are
/// replaced singly, and nothing else in it is deleted.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_tree_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Whether the result may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// Where the copy has holes. HOLECOPY_SPARSE_ALWAYS also turns written zeros into holes,
    /// HOLECOPY_SPARSE_KEEP adds none, and HOLECOPY_SPARSE_EXACT reproduces the map of a diff or
    /// fails.
    pub sparse: holecopy_sparse,
    /// How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    /// everything.
    pub holes: holecopy_holes,
    /// Accept a source that is written meanwhile.
    pub allow_changes: u32,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
    /// and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
    /// is so too, and a file keeps its mode and a tree everything.
    pub preserve: holecopy_preserve,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// Chooses the entries to copy. It is asked on the calling thread about each below the root, in
    /// no set order. False leaves out the entry and all below it.
    pub filter: holecopy_filter_fn,
    /// Passed to `filter`.
    pub filter_data: usize,
    /// Chooses whether to go on after a failure. It is asked on the calling thread about each entry
    /// or piece of metadata that fails. Unset, the first failure stops the job.
    pub on_error: holecopy_on_error_fn,
    /// Passed to `on_error`.
    pub on_error_data: usize,
    /// The full names of xattrs to leave out.
    pub xattr_exclude: *const *const c_char,
    /// How many elements `xattr_exclude` has.
    pub xattr_exclude_count: size_t,
    /// Copy a mount point as an empty directory.
    pub one_file_system: u32,
    /// Copy what the source's links point to. A loop is an error.
    pub follow_symlinks: u32,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Leave each file at the destination as it is, also one that appears meanwhile. A tree is
    /// copied into one that exists.
    pub no_clobber: u32,
    /// With `overwrite`, write into a file that is a mount point or has other hard links, so that
    /// all its names show the copy. That is not atomic.
    pub write_through: u32,
}

growing!(holecopy_tree_options.filter);

impl holecopy_tree_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<TreeOptions<'a>> {
        let mut options = TreeOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.sparse = c.sparse.read("sparse")?.unwrap_or_default();
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.allow_changes = flag(c.allow_changes, "allow_changes")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.preserve = c.preserve.read()?;
            options.sync = c.sync.read("sync")?;
            options.filter = callback::filter(c.filter, c.filter_data);
            options.on_error = callback::on_error(c.on_error, c.on_error_data);
            options.xattr_exclude = names(c.xattr_exclude, c.xattr_exclude_count, "xattr_exclude")?;
            options.one_file_system = flag(c.one_file_system, "one_file_system")?;
            options.follow_symlinks = flag(c.follow_symlinks, "follow_symlinks")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.no_clobber = flag(c.no_clobber, "no_clobber")?;
            options.write_through = flag(c.write_through, "write_through")?;
        }
        Ok(options)
    }
}

/// The options of holecopy_merge and holecopy_merge_in_place. The latter refuses `overwrite`,
/// `mode`, `preserve` and HOLECOPY_REFLINK_ALWAYS, and the former `allow_in_use`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_merge_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Whether the result may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// Write each run by itself, or round the runs out to whole granules.
    pub strategy: holecopy_strategy,
    /// Always 0.
    pub reserved: u32,
    /// The size of a granule in bytes: a multiple of 4 KiB, up to 1 GiB. Unset, it is 1 MiB.
    pub granule: u64,
    /// 1 if `min_runs` has a value.
    pub has_min_runs: u32,
    /// Always 0.
    pub reserved2: u32,
    /// The fewest runs for which HOLECOPY_STRATEGY_AUTO spends space on granules. Unset, it is
    /// 262,144.
    pub min_runs: u64,
    /// 1 if `max_padding` has a value.
    pub has_max_padding: u32,
    /// Always 0.
    pub reserved3: u32,
    /// The most bytes per run that HOLECOPY_STRATEGY_AUTO lets rounding add. Unset, it is 64 KiB.
    pub max_padding: u64,
    /// Accept inputs of different lengths. Data past the end extends the base, a trailing hole does
    /// not, and a longer base keeps its tail.
    pub allow_resize: u32,
    /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    /// known to show them exactly, or it is marked as an image.
    pub trust_diff_map: u32,
    /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    /// no dirty pages. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// Change nothing, and report what would be done.
    pub dry_run: u32,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
    /// and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
    /// is so too, and a file keeps its mode and a tree everything.
    pub preserve: holecopy_preserve,
    /// 1 if `mode` has a value.
    pub has_mode: u32,
    /// Permission bits for the new file. Unset, it has those that all inputs have.
    pub mode: u32,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// Put the result's digest into the report.
    pub digest: u32,
    /// Fail unless the result has this digest. No file is then made or changed.
    pub expect_digest: *const c_char,
    /// The hash for digests. Unset, it is BLAKE3.
    pub algorithm: holecopy_algorithm,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// Always 0.
    pub reserved4: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Change the file in place though it is open or mapped elsewhere.
    pub allow_in_use: u32,
    /// Do not check that each diff lies on what it was made for.
    pub allow_other_base: u32,
    /// The most reads of ranged sources at once. Unset, it is 16.
    pub requests: u32,
    /// Always 0.
    pub reserved5: u32,
}

growing!(holecopy_merge_options.granule, reserved, reserved2, reserved3, reserved4, reserved5);

impl holecopy_merge_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<MergeOptions<'a>> {
        let mut options = MergeOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.strategy = c.strategy.read("strategy")?.unwrap_or_default();
            options.granule = unless_zero(c.granule);
            options.min_runs = flagged(c.min_runs, c.has_min_runs, "min_runs")?;
            options.max_padding = flagged(c.max_padding, c.has_max_padding, "max_padding")?;
            options.allow_resize = flag(c.allow_resize, "allow_resize")?;
            options.trust_diff_map = flag(c.trust_diff_map, "trust_diff_map")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.dry_run = flag(c.dry_run, "dry_run")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.preserve = c.preserve.read()?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.digest = flag(c.digest, "digest")?;
            options.expect_digest = digest_if_any(c.expect_digest)?;
            options.algorithm = c.algorithm.read("algorithm")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.allow_in_use = flag(c.allow_in_use, "allow_in_use")?;
            options.allow_other_base = flag(c.allow_other_base, "allow_other_base")?;
            options.requests = unless_zero(c.requests as usize);
        }
        Ok(options)
    }
}

/// The options of holecopy_write_map. Only an output that is a path takes `overwrite`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_map_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Write a map that a merge would refuse. It says so, and a merge refuses it as well.
    pub allow_inexact: u32,
    /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    /// no dirty pages. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
}

growing!(holecopy_map_options.progress);

impl holecopy_map_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<MapOptions<'a>> {
        let mut options = MapOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.allow_inexact = flag(c.allow_inexact, "allow_inexact")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

/// The options of holecopy_make_diff.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_make_diff_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// 1 if `ranges` has a value.
    pub has_ranges: u32,
    /// The dirty ranges, in whole pages of 4 KiB. No other byte can get into the diff.
    pub ranges: *const holecopy_range,
    /// How many elements `ranges` has.
    pub range_count: size_t,
    /// A file that lists the dirty ranges, as holecopy_write_map saves them.
    pub map_file: *const c_char,
    /// Accept a new image that is longer than the old one. The merge then needs `allow_resize` too.
    pub allow_resize: u32,
    /// How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    /// everything.
    pub holes: holecopy_holes,
    /// Whether the result may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// 1 if `mode` has a value.
    pub has_mode: u32,
    /// Permission bits for the new file. Unset, it has those that all inputs have.
    pub mode: u32,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// Always 0.
    pub reserved: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// Leave the seal off a diff, for other programs that read it by its holes.
    pub bare: u32,
    /// Always 0.
    pub reserved2: u32,
    /// The image or the diff that this diff lies directly on. Its check pages come from there.
    pub parent: *const holecopy_file,
    /// The most reads of ranged sources at once. Unset, it is 16.
    pub requests: u32,
    /// Always 0.
    pub reserved3: u32,
}

growing!(holecopy_make_diff_options.ranges, reserved, reserved2, reserved3);

impl holecopy_make_diff_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<MakeDiffOptions<'a>> {
        let mut options = MakeDiffOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.ranges = holecopy_range::if_given(
                c.ranges,
                c.range_count,
                c.has_ranges,
                options.cancel.as_ref(),
            )?;
            options.map_file = path_if_any(c.map_file);
            options.allow_resize = flag(c.allow_resize, "allow_resize")?;
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.bare = flag(c.bare, "bare")?;
            options.parent = holecopy_file::input_if_any(c.parent, "parent")?;
            options.requests = unless_zero(c.requests as usize);
        }
        Ok(options)
    }
}

/// The options of holecopy_fold.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_fold_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are
    /// packed end to end cannot.
    pub length: u64,
    /// Accept diffs of different lengths. The result is as long as the longest.
    pub allow_resize: u32,
    /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    /// known to show them exactly, or it is marked as an image.
    pub trust_diff_map: u32,
    /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    /// no dirty pages. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// Whether the result may share blocks with its inputs.
    pub reflink: holecopy_reflink,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// 1 if `mode` has a value.
    pub has_mode: u32,
    /// Permission bits for the new file. Unset, it has those that all inputs have.
    pub mode: u32,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// Leave the seal off a diff, for other programs that read it by its holes.
    pub bare: u32,
    /// Do not check that each diff lies on what it was made for.
    pub allow_other_base: u32,
    /// The most reads of ranged sources at once. Unset, it is 16.
    pub requests: u32,
    /// Always 0.
    pub reserved2: u32,
}

growing!(holecopy_fold_options.length, reserved, reserved2);

impl holecopy_fold_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<FoldOptions<'a>> {
        let mut options = FoldOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.length = unless_zero(c.length);
            options.allow_resize = flag(c.allow_resize, "allow_resize")?;
            options.trust_diff_map = flag(c.trust_diff_map, "trust_diff_map")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.bare = flag(c.bare, "bare")?;
            options.allow_other_base = flag(c.allow_other_base, "allow_other_base")?;
            options.requests = unless_zero(c.requests as usize);
        }
        Ok(options)
    }
}

/// The options of holecopy_seal.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_seal_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The image or the diff that this diff lies directly on. Its check pages come from there.
    pub parent: *const holecopy_file,
    /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    /// known to show them exactly, or it is marked as an image.
    pub trust_diff_map: u32,
    /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    /// no dirty pages. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// The most reads of ranged sources at once. Unset, it is 16.
    pub requests: u32,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
}

growing!(holecopy_seal_options.parent, reserved);

impl holecopy_seal_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<SealOptions<'a>> {
        let mut options = SealOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.parent = holecopy_file::input_if_any(c.parent, "parent")?;
            options.trust_diff_map = flag(c.trust_diff_map, "trust_diff_map")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.sync = c.sync.read("sync")?;
            options.requests = unless_zero(c.requests as usize);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

/// The options of holecopy_compare.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_compare_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    /// everything.
    pub holes: holecopy_holes,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
}

growing!(holecopy_compare_options.rate_limit);

impl holecopy_compare_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<CompareOptions<'a>> {
        let mut options = CompareOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

/// The options of holecopy_digest.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_digest_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// The hash for digests. Unset, it is BLAKE3.
    pub algorithm: holecopy_algorithm,
    /// Fail unless the file has this digest.
    pub expect_digest: *const c_char,
    /// How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    /// everything.
    pub holes: holecopy_holes,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// Always 0.
    pub reserved: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
}

growing!(holecopy_digest_options.expect_digest, reserved);

impl holecopy_digest_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<DigestOptions<'a>> {
        let mut options = DigestOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.algorithm = c.algorithm.read("algorithm")?;
            options.expect_digest = digest_if_any(c.expect_digest)?;
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

/// The options of holecopy_dig_holes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_dig_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Change nothing, and report what would be done.
    pub dry_run: u32,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// Change the file in place though it is open or mapped elsewhere.
    pub allow_in_use: u32,
    /// Always 0.
    pub reserved: u32,
}

growing!(holecopy_dig_options.rate_limit, reserved);

impl holecopy_dig_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<DigOptions<'a>> {
        let mut options = DigOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.dry_run = flag(c.dry_run, "dry_run")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.allow_in_use = flag(c.allow_in_use, "allow_in_use")?;
        }
        Ok(options)
    }
}

/// The options of holecopy_usage.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_usage_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// Always 0.
    pub reserved: u32,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
}

growing!(holecopy_usage_options.progress, reserved);

impl holecopy_usage_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<UsageOptions<'a>> {
        let mut options = UsageOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

/// The options of holecopy_copy_stream.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_stream_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// 1 if `length` has a value.
    pub has_length: u32,
    /// Fail unless the stream has exactly this many bytes.
    pub length: u64,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// 1 if `mode` has a value.
    pub has_mode: u32,
    /// Permission bits for the new file, instead of 666 less the umask.
    pub mode: u32,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// Put the result's digest into the report.
    pub digest: u32,
    /// Always 0.
    pub reserved: u32,
    /// Fail unless the result has this digest. No file is then made or changed.
    pub expect_digest: *const c_char,
    /// The hash for digests. Unset, it is BLAKE3.
    pub algorithm: holecopy_algorithm,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// Where the result has holes. HOLECOPY_SPARSE_NEVER allocates all of it.
    pub sparse: holecopy_sparse,
    /// Always 0.
    pub reserved2: u32,
}

growing!(holecopy_stream_options.length, reserved, reserved2);

impl holecopy_stream_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<StreamOptions<'a>> {
        let mut options = StreamOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.length = flagged(c.length, c.has_length, "length")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.digest = flag(c.digest, "digest")?;
            options.expect_digest = digest_if_any(c.expect_digest)?;
            options.algorithm = c.algorithm.read("algorithm")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.sparse = c.sparse.read("sparse")?.unwrap_or_default();
        }
        Ok(options)
    }
}

/// The options of holecopy_pack. Only an archive that is a path takes `overwrite` and `mode`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_pack_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// How the archive is compressed.
    pub compression: holecopy_compression,
    /// The level of zstd, from 1 to 19. Unset, it is 1.
    pub level: u64,
    /// The hash for digests. Unset, it is BLAKE3.
    pub algorithm: holecopy_algorithm,
    /// How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    /// everything.
    pub holes: holecopy_holes,
    /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    /// known to show them exactly, or it is marked as an image.
    pub trust_diff_map: u32,
    /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    /// no dirty pages. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// 1 if `mode` has a value.
    pub has_mode: u32,
    /// Permission bits for the new file. Unset, it has those that all inputs have.
    pub mode: u32,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are
    /// packed end to end cannot.
    pub length: u64,
    /// The most reads of ranged sources at once. Unset, it is 16.
    pub requests: u32,
    /// Always 0.
    pub reserved: u32,
}

growing!(holecopy_pack_options.level, reserved);

impl holecopy_pack_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<PackOptions<'a>> {
        let mut options = PackOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.compression = c.compression.read("compression")?.unwrap_or_default();
            options.level = unless_zero(c.level);
            options.algorithm = c.algorithm.read("algorithm")?;
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.trust_diff_map = flag(c.trust_diff_map, "trust_diff_map")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.length = unless_zero(c.length);
            options.requests = unless_zero(c.requests as usize);
        }
        Ok(options)
    }
}

/// The options of holecopy_unpack. With `list` or `verify` it refuses `overwrite` and `sync`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_unpack_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Take only the members with these names.
    pub members: *const *const c_char,
    /// How many elements `members` has.
    pub members_count: size_t,
    /// Write nothing, and read only as far as the list of members.
    pub list: u32,
    /// Write nothing, and check the whole archive.
    pub verify: u32,
    /// Also take a tar archive that another tool made. It cannot be verified.
    pub allow_foreign: u32,
    /// 1 if `max_bytes` has a value.
    pub has_max_bytes: u32,
    /// Refuse the archive if the lengths of the files to take, holes included, add up to more.
    pub max_bytes: u64,
    /// Called on the calling thread for each member that is taken, before it is verified.
    pub on_member: holecopy_on_member_fn,
    /// Passed to `on_member`.
    pub on_member_data: usize,
    /// Replace a file or symlink at the destination, atomically. A block device is written only
    /// with this.
    pub overwrite: u32,
    /// What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    /// a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    pub sync: holecopy_sync,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// 1 if `destination_root` has a value.
    pub has_destination_root: u32,
    /// Confines the files that are made or changed. Their paths are relative to this directory, and
    /// one that leads out, also by a symlink, is an error. It is a descriptor.
    pub destination_root: c_int,
    /// Whether data goes through the page cache.
    pub cache: holecopy_cache,
    /// The most threads to work with. 1 starts none. Unset, the job chooses.
    pub workers: u32,
    /// The most bytes to move in a second. Holes and clones are free.
    pub rate_limit: u64,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// Leave the seal off a diff, for other programs that read it by its holes.
    pub bare: u32,
    /// Where the result has holes. HOLECOPY_SPARSE_NEVER allocates all of it.
    pub sparse: holecopy_sparse,
    /// Give these members to `on_bytes`, and write no file for them.
    pub in_memory: *const *const c_char,
    /// How many elements `in_memory` has.
    pub in_memory_count: size_t,
    /// Is given the name and the bytes of each member of `in_memory`. It is called on the calling
    /// thread, once the whole archive has checked out.
    pub on_bytes: holecopy_on_bytes_fn,
    /// Passed to `on_bytes`.
    pub on_bytes_data: usize,
}

growing!(holecopy_unpack_options.members, reserved);

impl holecopy_unpack_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<UnpackOptions<'a>> {
        let mut options = UnpackOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.members = names(c.members, c.members_count, "members")?;
            options.list = flag(c.list, "list")?;
            options.verify = flag(c.verify, "verify")?;
            options.allow_foreign = flag(c.allow_foreign, "allow_foreign")?;
            options.max_bytes = flagged(c.max_bytes, c.has_max_bytes, "max_bytes")?;
            options.on_member = callback::on_member(c.on_member, c.on_member_data);
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.sync = c.sync.read("sync")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.bare = flag(c.bare, "bare")?;
            options.sparse = c.sparse.read("sparse")?.unwrap_or_default();
            options.in_memory = names(c.in_memory, c.in_memory_count, "in_memory")?;
            options.on_bytes = callback::on_bytes(c.on_bytes, c.on_bytes_data);
        }
        Ok(options)
    }
}

/// The options of holecopy_extents. They apply while the list is opened, and not as it is read.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_extents_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
}

growing!(holecopy_extents_options.progress, reserved);

impl holecopy_extents_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<ExtentsOptions<'a>> {
        let mut options = ExtentsOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
        }
        Ok(options)
    }
}

/// The options of holecopy_open_image. `cancel` holds for the image's whole life, and `progress`
/// only while it is opened.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_image_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Accept inputs of different lengths. Data past the end extends the base, a trailing hole does
    /// not, and a longer base keeps its tail.
    pub allow_resize: u32,
    /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    /// known to show them exactly, or it is marked as an image.
    pub trust_diff_map: u32,
    /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    /// no dirty pages. Every page of it then counts.
    pub allow_dense_diff: u32,
    /// Do not check that each diff lies on what it was made for.
    pub allow_other_base: u32,
    /// 1 if `cache_size` has a value.
    pub has_cache_size: u32,
    /// The most bytes of decoded frames that an image keeps. Unset, it is 64 MiB.
    pub cache_size: u64,
    /// The most reads of ranged sources at once. Unset, it is 16.
    pub requests: u32,
    /// 1 if `source_root` has a value.
    pub has_source_root: u32,
    /// Confines the files that are only read. Their paths are relative to this directory, and one
    /// that leads out, also by a symlink, is an error. It is a descriptor.
    pub source_root: c_int,
    /// Always 0.
    pub reserved: u32,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
}

growing!(holecopy_image_options.cache_size, reserved);

impl holecopy_image_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<ImageOptions<'a>> {
        let mut options = ImageOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.allow_resize = flag(c.allow_resize, "allow_resize")?;
            options.trust_diff_map = flag(c.trust_diff_map, "trust_diff_map")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.allow_other_base = flag(c.allow_other_base, "allow_other_base")?;
            options.cache_size = flagged(c.cache_size, c.has_cache_size, "cache_size")?;
            options.requests = unless_zero(c.requests as usize);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

/// The options of one read of an image.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_read_options {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Is told how far the job has come. It is called on the calling thread: when the phase
    /// changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    pub progress: holecopy_progress_fn,
    /// Passed to `progress`.
    pub progress_data: usize,
    /// Stops the job when any thread trips it.
    pub cancel: *const holecopy_cancel_token,
}

growing!(holecopy_read_options.progress, reserved);

impl holecopy_read_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<ReadOptions<'a>> {
        let mut options = ReadOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

/// What holecopy_copy_file, holecopy_copy_fd or holecopy_copy_ranges did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_copy_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
    /// length, less what a merge then writes over.
    pub bytes_cloned: u64,
    /// Bytes that the kernel or the server copied, with the small holes among them.
    pub bytes_offloaded: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that the source's map showed as holes, and that are holes in the result.
    pub hole_bytes: u64,
    /// Bytes that were read, found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// Owners, modes, times, xattrs and hard links that could not be kept.
    pub metadata_skipped: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// Always 0.
    pub reserved2: u32,
    /// The result's digest, if one was asked for. Without one, it is empty.
    pub digest: holecopy_digest_text,
    /// The part of `metadata_skipped` that is modes.
    pub mode_skipped: u64,
    /// The part of `metadata_skipped` that is owners.
    pub owner_skipped: u64,
    /// The part of `metadata_skipped` that is times.
    pub times_skipped: u64,
    /// The part of `metadata_skipped` that is xattrs and ACLs.
    pub xattrs_skipped: u64,
    /// The destination was there, and `no_clobber` left it as it is.
    pub left_alone: u32,
    /// Always 0.
    pub reserved3: u32,
}

growing!(holecopy_copy_report.bytes_cloned, reserved, reserved2, reserved3);

impl Report for holecopy_copy_report {
    type Core = CopyReport;

    fn of(report: &CopyReport) -> Self {
        Self {
            bytes_cloned: report.bytes_cloned,
            bytes_offloaded: report.bytes_offloaded,
            bytes_written: report.bytes_written,
            hole_bytes: report.hole_bytes,
            zero_bytes_skipped: report.zero_bytes_skipped,
            metadata_skipped: report.metadata_skipped,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            digest: report.digest.into(),
            mode_skipped: report.mode_skipped,
            owner_skipped: report.owner_skipped,
            times_skipped: report.times_skipped,
            xattrs_skipped: report.xattrs_skipped,
            left_alone: report.left_alone.into(),
            ..Self::default()
        }
    }
}

/// What holecopy_copy_tree did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_tree_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
    /// length, less what a merge then writes over.
    pub bytes_cloned: u64,
    /// Bytes that the kernel or the server copied, with the small holes among them.
    pub bytes_offloaded: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that the source's map showed as holes, and that are holes in the result.
    pub hole_bytes: u64,
    /// Bytes that were read, found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// Owners, modes, times, xattrs and hard links that could not be kept.
    pub metadata_skipped: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// Always 0.
    pub reserved2: u32,
    /// Regular files whose data was copied.
    pub files: u64,
    /// Directories, the root among them.
    pub directories: u64,
    /// Symbolic links.
    pub symlinks: u64,
    /// Further names of an entry that was already copied.
    pub hardlinks: u64,
    /// Named pipes.
    pub fifos: u64,
    /// Unix sockets.
    pub sockets: u64,
    /// Block and character devices.
    pub devices: u64,
    /// Entries that `filter` or `no_clobber` left out. A directory counts once.
    pub excluded: u64,
    /// Entries that failed, or could not be made. `on_error` skipped them, or they are special
    /// files that this user or filesystem cannot make, or they were removed meanwhile under
    /// `allow_changes` with no `on_error`.
    pub skipped: u64,
    /// The part of `metadata_skipped` that is modes.
    pub mode_skipped: u64,
    /// The part of `metadata_skipped` that is owners.
    pub owner_skipped: u64,
    /// The part of `metadata_skipped` that is times.
    pub times_skipped: u64,
    /// The part of `metadata_skipped` that is xattrs and ACLs.
    pub xattrs_skipped: u64,
    /// The part of `metadata_skipped` that is hard links.
    pub hardlinks_skipped: u64,
}

growing!(holecopy_tree_report.bytes_cloned, reserved, reserved2);

impl Report for holecopy_tree_report {
    type Core = TreeReport;

    fn of(report: &TreeReport) -> Self {
        Self {
            bytes_cloned: report.bytes_cloned,
            bytes_offloaded: report.bytes_offloaded,
            bytes_written: report.bytes_written,
            hole_bytes: report.hole_bytes,
            zero_bytes_skipped: report.zero_bytes_skipped,
            metadata_skipped: report.metadata_skipped,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            files: report.files,
            directories: report.directories,
            symlinks: report.symlinks,
            hardlinks: report.hardlinks,
            fifos: report.fifos,
            sockets: report.sockets,
            devices: report.devices,
            excluded: report.excluded,
            skipped: report.skipped,
            mode_skipped: report.mode_skipped,
            owner_skipped: report.owner_skipped,
            times_skipped: report.times_skipped,
            xattrs_skipped: report.xattrs_skipped,
            hardlinks_skipped: report.hardlinks_skipped,
            ..Self::default()
        }
    }
}

/// What holecopy_merge or holecopy_merge_in_place did or, in a dry run, would do.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_merge_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
    /// length, less what a merge then writes over.
    pub bytes_cloned: u64,
    /// Bytes that the kernel or the server copied, with the small holes among them.
    pub bytes_offloaded: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that the source's map showed as holes, and that are holes in the result.
    pub hole_bytes: u64,
    /// Bytes that were read, found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// Owners, modes, times, xattrs and hard links that could not be kept.
    pub metadata_skipped: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// The strategy that was taken, or HOLECOPY_STRATEGY_AUTO if the merge failed before it chose.
    pub strategy: holecopy_strategy,
    /// What decided the strategy.
    pub rule: holecopy_rule,
    /// Always 0.
    pub reserved2: u32,
    /// Unbroken stretches of changed bytes, with all diffs laid over one another.
    pub runs: u64,
    /// The bytes in those runs. HOLECOPY_STRATEGY_RUNS lays them over the base.
    pub diff_bytes: u64,
    /// The runs rounded out to granules. HOLECOPY_STRATEGY_GRANULES lays them over the base.
    pub rounded_bytes: u64,
    /// Writes and range clones made.
    pub writes: u64,
    /// Reads of the base.
    pub base_reads: u64,
    /// The result's digest, if one was asked for. Without one, it is empty.
    pub digest: holecopy_digest_text,
}

growing!(holecopy_merge_report.bytes_cloned, reserved, reserved2);

impl Report for holecopy_merge_report {
    type Core = MergeReport;

    fn of(report: &MergeReport) -> Self {
        Self {
            bytes_cloned: report.bytes_cloned,
            bytes_offloaded: report.bytes_offloaded,
            bytes_written: report.bytes_written,
            hole_bytes: report.hole_bytes,
            zero_bytes_skipped: report.zero_bytes_skipped,
            metadata_skipped: report.metadata_skipped,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            strategy: Numbered::of(report.strategy),
            rule: Numbered::of(report.rule),
            runs: report.runs,
            diff_bytes: report.diff_bytes,
            rounded_bytes: report.rounded_bytes,
            writes: report.writes,
            base_reads: report.base_reads,
            digest: report.digest.into(),
            ..Self::default()
        }
    }
}

/// What holecopy_write_map has written.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_map_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// How far the map can be trusted. It is exact, unless `allow_inexact` is set.
    pub accuracy: holecopy_accuracy,
    /// Unbroken stretches of changed bytes, with all diffs laid over one another.
    pub runs: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_map_report.runs);

impl Report for holecopy_map_report {
    type Core = MapReport;

    fn of(report: &MapReport) -> Self {
        Self {
            accuracy: Numbered::of(report.accuracy),
            runs: report.runs,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

/// What holecopy_make_diff has made.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_diff_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The file's length, with its holes.
    pub length: u64,
    /// Unbroken stretches of changed bytes, with all diffs laid over one another.
    pub runs: u64,
    /// The bytes in those runs.
    pub diff_bytes: u64,
    /// Bytes of the new image that were held against the old.
    pub bytes_compared: u64,
    /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
    /// length, less what a merge then writes over.
    pub bytes_cloned: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// Always 0.
    pub reserved2: u32,
    /// The check pages in its seal.
    pub check_pages: u64,
}

growing!(holecopy_diff_report.length, reserved, reserved2);

impl Report for holecopy_diff_report {
    type Core = DiffReport;

    fn of(report: &DiffReport) -> Self {
        Self {
            length: report.length,
            runs: report.runs,
            diff_bytes: report.diff_bytes,
            bytes_compared: report.bytes_compared,
            bytes_cloned: report.bytes_cloned,
            bytes_written: report.bytes_written,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            check_pages: report.check_pages,
            ..Self::default()
        }
    }
}

/// What holecopy_fold has made.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_fold_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The file's length, with its holes.
    pub length: u64,
    /// Unbroken stretches of changed bytes, with all diffs laid over one another.
    pub runs: u64,
    /// The bytes in those runs.
    pub diff_bytes: u64,
    /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
    /// length, less what a merge then writes over.
    pub bytes_cloned: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
    /// Why a faster path was not taken.
    pub fallback: holecopy_fallback,
    /// Always 0.
    pub reserved2: u32,
    /// The check pages in its seal.
    pub check_pages: u64,
}

growing!(holecopy_fold_report.length, reserved, reserved2);

impl Report for holecopy_fold_report {
    type Core = FoldReport;

    fn of(report: &FoldReport) -> Self {
        Self {
            length: report.length,
            runs: report.runs,
            diff_bytes: report.diff_bytes,
            bytes_cloned: report.bytes_cloned,
            bytes_written: report.bytes_written,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            check_pages: report.check_pages,
            ..Self::default()
        }
    }
}

/// What holecopy_seal did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_seal_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The file's length, with its holes.
    pub length: u64,
    /// Unbroken stretches of changed bytes, with all diffs laid over one another.
    pub runs: u64,
    /// The bytes in those runs.
    pub diff_bytes: u64,
    /// The check pages in its seal.
    pub check_pages: u64,
    /// The diff was sealed already, and is as it was.
    pub left_alone: u32,
    /// Always 0.
    pub reserved2: u32,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_seal_report.length, reserved, reserved2);

impl Report for holecopy_seal_report {
    type Core = SealReport;

    fn of(report: &SealReport) -> Self {
        Self {
            length: report.length,
            runs: report.runs,
            diff_bytes: report.diff_bytes,
            check_pages: report.check_pages,
            left_alone: report.left_alone.into(),
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

/// What holecopy_compare has found.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_compare_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// The files have the same length and the same bytes.
    pub equal: u32,
    /// 1 if `first_difference` has a value.
    pub has_first_difference: u32,
    /// Always 0.
    pub reserved: u32,
    /// The offset of the first byte that differs, or that only one of the files has.
    pub first_difference: u64,
    /// Bytes that were read. That is of each file, less common holes.
    pub bytes_read: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_compare_report.first_difference, reserved);

impl Report for holecopy_compare_report {
    type Core = CompareReport;

    fn of(report: &CompareReport) -> Self {
        Self {
            equal: report.equal.into(),
            first_difference: report.first_difference.unwrap_or(0),
            has_first_difference: report.first_difference.is_some().into(),
            bytes_read: report.bytes_read,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

/// What holecopy_digest has found.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_digest_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The file's digest. It is always there on success. Without one, it is empty.
    pub digest: holecopy_digest_text,
    /// The file's length, with its holes.
    pub length: u64,
    /// Bytes that were read. Holes are not.
    pub bytes_read: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_digest_report.digest, reserved);

impl Report for holecopy_digest_report {
    type Core = DigestReport;

    fn of(report: &DigestReport) -> Self {
        Self {
            digest: report.digest.into(),
            length: report.length,
            bytes_read: report.bytes_read,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

/// What holecopy_dig_holes did or, in a dry run, would do.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_dig_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Bytes that were stored as zeros, in whole pages.
    pub zero_bytes: u64,
    /// 1 if `bytes_freed` has a value.
    pub has_bytes_freed: u32,
    /// Always 0.
    pub reserved2: u32,
    /// The space that its filesystem has got back. Only ext4, XFS and tmpfs tell.
    pub bytes_freed: u64,
    /// Bytes that were read. Holes are not.
    pub bytes_read: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_dig_report.zero_bytes, reserved, reserved2);

impl Report for holecopy_dig_report {
    type Core = DigReport;

    fn of(report: &DigReport) -> Self {
        Self {
            zero_bytes: report.zero_bytes,
            bytes_freed: report.bytes_freed.unwrap_or(0),
            has_bytes_freed: report.bytes_freed.is_some().into(),
            bytes_read: report.bytes_read,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

/// What a file costs. The fields that its filesystem cannot tell are left out.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_usage_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The file's length, with its holes.
    pub length: u64,
    /// The space that it takes, as du counts it.
    pub allocated: u64,
    /// 1 if `shared` has a value.
    pub has_shared: u32,
    /// Always 0.
    pub reserved2: u32,
    /// Bytes whose blocks a clone or a snapshot has too.
    pub shared: u64,
    /// 1 if `exclusive` has a value.
    pub has_exclusive: u32,
    /// Always 0.
    pub reserved3: u32,
    /// The space that deleting the file gives back. btrfs does not tell.
    pub exclusive: u64,
    /// 1 if holecopy_extents has a value.
    pub has_extents: u32,
    /// Always 0.
    pub reserved4: u32,
    /// The number of pieces in which it lies on the disk.
    pub extents: u64,
}

growing!(holecopy_usage_report.length, reserved, reserved2, reserved3, reserved4);

impl Report for holecopy_usage_report {
    type Core = UsageReport;

    fn of(report: &UsageReport) -> Self {
        Self {
            length: report.length,
            allocated: report.allocated,
            shared: report.shared.unwrap_or(0),
            has_shared: report.shared.is_some().into(),
            exclusive: report.exclusive.unwrap_or(0),
            has_exclusive: report.exclusive.is_some().into(),
            extents: report.extents.unwrap_or(0),
            has_extents: report.extents.is_some().into(),
            ..Self::default()
        }
    }
}

/// What holecopy_copy_stream did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_stream_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The bytes that the stream gave.
    pub length: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that were read, found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
    /// The result's digest, if one was asked for. Without one, it is empty.
    pub digest: holecopy_digest_text,
}

growing!(holecopy_stream_report.length, reserved);

impl Report for holecopy_stream_report {
    type Core = StreamReport;

    fn of(report: &StreamReport) -> Self {
        Self {
            length: report.length,
            bytes_written: report.bytes_written,
            zero_bytes_skipped: report.zero_bytes_skipped,
            elapsed_ns: nanoseconds(report.elapsed),
            digest: report.digest.into(),
            ..Self::default()
        }
    }
}

/// What holecopy_pack did. Its `bytes_written` is the size of the archive.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_pack_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Files that were packed.
    pub files: u64,
    /// The lengths of those files, added up.
    pub length: u64,
    /// The bytes of them that are stored, before compression.
    pub data_bytes: u64,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_pack_report.files, reserved);

impl Report for holecopy_pack_report {
    type Core = PackReport;

    fn of(report: &PackReport) -> Self {
        Self {
            files: report.files,
            length: report.length,
            data_bytes: report.data_bytes,
            bytes_written: report.bytes_written,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

/// What holecopy_unpack did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct holecopy_unpack_report {
    /// sizeof this struct. The caller sets it.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// Members that were taken, listed or verified.
    pub files: u64,
    /// The lengths of those files, added up.
    pub length: u64,
    /// Whether the whole archive was checked against its digests.
    pub verified: u32,
    /// Always 0.
    pub reserved2: u32,
    /// Bytes that this process wrote.
    pub bytes_written: u64,
    /// Bytes that were read, found to be zero, and left as holes.
    pub zero_bytes_skipped: u64,
    /// Owners, modes, times, xattrs and hard links that could not be kept.
    pub metadata_skipped: u64,
    /// The most threads that worked at once.
    pub workers: u64,
    /// How long the call took. It is in nanoseconds.
    pub elapsed_ns: u64,
}

growing!(holecopy_unpack_report.files, reserved, reserved2);

impl Report for holecopy_unpack_report {
    type Core = UnpackReport;

    fn of(report: &UnpackReport) -> Self {
        Self {
            files: report.files,
            length: report.length,
            verified: report.verified.into(),
            bytes_written: report.bytes_written,
            zero_bytes_skipped: report.zero_bytes_skipped,
            metadata_skipped: report.metadata_skipped,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}
