// Code generated from core/api by `make generate`. DO NOT EDIT.

use super::define::*;

report! {
    /// What `copy_file`, `copy_fd` or `copy_ranges` did.
    CopyReport {
        /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
        /// length, less what a merge then writes over.
        bytes_cloned: u64,
        /// Bytes that the kernel or the server copied, with the small holes among them.
        bytes_offloaded: u64,
        /// Bytes that this process wrote.
        bytes_written: u64,
        /// Bytes that the source's map showed as holes, and that are holes in the result.
        hole_bytes: u64,
        /// Bytes that were read, found to be zero, and left as holes.
        zero_bytes_skipped: u64,
        /// Owners, modes, times, xattrs and hard links that could not be kept.
        metadata_skipped: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
        /// Why a faster path was not taken.
        fallback: Fallback,
        /// The result's digest, if one was asked for.
        digest: Option<Digest>,
        /// The part of `metadata_skipped` that is modes.
        mode_skipped: u64,
        /// The part of `metadata_skipped` that is owners.
        owner_skipped: u64,
        /// The part of `metadata_skipped` that is times.
        times_skipped: u64,
        /// The part of `metadata_skipped` that is xattrs and ACLs.
        xattrs_skipped: u64,
        /// The destination was there, and `no_clobber` left it as it is.
        left_alone: bool,
    }
    counted {
        bytes_cloned
        bytes_offloaded
        bytes_written
        hole_bytes
        zero_bytes_skipped
        metadata_skipped
        workers
        elapsed
        fallback
        mode_skipped
        owner_skipped
        times_skipped
        xattrs_skipped
    }
}

report! {
    /// What `copy_tree` did.
    TreeReport {
        /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
        /// length, less what a merge then writes over.
        bytes_cloned: u64,
        /// Bytes that the kernel or the server copied, with the small holes among them.
        bytes_offloaded: u64,
        /// Bytes that this process wrote.
        bytes_written: u64,
        /// Bytes that the source's map showed as holes, and that are holes in the result.
        hole_bytes: u64,
        /// Bytes that were read, found to be zero, and left as holes.
        zero_bytes_skipped: u64,
        /// Owners, modes, times, xattrs and hard links that could not be kept.
        metadata_skipped: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
        /// Why a faster path was not taken.
        fallback: Fallback,
        /// Regular files whose data was copied.
        files: u64,
        /// Directories, the root among them.
        directories: u64,
        /// Symbolic links.
        symlinks: u64,
        /// Further names of an entry that was already copied.
        hardlinks: u64,
        /// Named pipes.
        fifos: u64,
        /// Unix sockets.
        sockets: u64,
        /// Block and character devices.
        devices: u64,
        /// Entries that `filter` or `no_clobber` left out. A directory counts once.
        excluded: u64,
        /// Entries that failed, or could not be made. `on_error` skipped them, or they are special
        /// files that this user or filesystem cannot make, or they were removed meanwhile under
        /// `allow_changes` with no `on_error`.
        skipped: u64,
        /// The part of `metadata_skipped` that is modes.
        mode_skipped: u64,
        /// The part of `metadata_skipped` that is owners.
        owner_skipped: u64,
        /// The part of `metadata_skipped` that is times.
        times_skipped: u64,
        /// The part of `metadata_skipped` that is xattrs and ACLs.
        xattrs_skipped: u64,
        /// The part of `metadata_skipped` that is hard links.
        hardlinks_skipped: u64,
    }
    counted {
        bytes_cloned
        bytes_offloaded
        bytes_written
        hole_bytes
        zero_bytes_skipped
        metadata_skipped
        workers
        elapsed
        fallback
        mode_skipped
        owner_skipped
        times_skipped
        xattrs_skipped
    }
}

report! {
    /// What `merge` or `merge_in_place` did or, in a dry run, would do.
    MergeReport {
        /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
        /// length, less what a merge then writes over.
        bytes_cloned: u64,
        /// Bytes that the kernel or the server copied, with the small holes among them.
        bytes_offloaded: u64,
        /// Bytes that this process wrote.
        bytes_written: u64,
        /// Bytes that the source's map showed as holes, and that are holes in the result.
        hole_bytes: u64,
        /// Bytes that were read, found to be zero, and left as holes.
        zero_bytes_skipped: u64,
        /// Owners, modes, times, xattrs and hard links that could not be kept.
        metadata_skipped: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
        /// Why a faster path was not taken.
        fallback: Fallback,
        /// The strategy that was taken, or `strategy=auto` if the merge failed before it chose.
        strategy: Strategy,
        /// What decided the strategy.
        rule: Rule,
        /// Unbroken stretches of changed bytes, with all diffs laid over one another.
        runs: u64,
        /// The bytes in those runs. `strategy=runs` lays them over the base.
        diff_bytes: u64,
        /// The runs rounded out to granules. `strategy=granules` lays them over the base.
        rounded_bytes: u64,
        /// Writes and range clones made.
        writes: u64,
        /// Reads of the base.
        base_reads: u64,
        /// The result's digest, if one was asked for.
        digest: Option<Digest>,
    }
    counted {
        bytes_cloned
        bytes_offloaded
        bytes_written
        hole_bytes
        zero_bytes_skipped
        metadata_skipped
        workers
        elapsed
        fallback
    }
}

report! {
    /// What `write_map` has written.
    MapReport {
        /// How far the map can be trusted. It is exact, unless `allow_inexact` is set.
        accuracy: Accuracy,
        /// Unbroken stretches of changed bytes, with all diffs laid over one another.
        runs: u64,
        /// How long the call took.
        elapsed: Duration,
    }
    counted {
        elapsed
    }
}

report! {
    /// What `make_diff` has made.
    DiffReport {
        /// The file's length, with its holes.
        length: u64,
        /// Unbroken stretches of changed bytes, with all diffs laid over one another.
        runs: u64,
        /// The bytes in those runs.
        diff_bytes: u64,
        /// Bytes of the new image that were held against the old.
        bytes_compared: u64,
        /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
        /// length, less what a merge then writes over.
        bytes_cloned: u64,
        /// Bytes that this process wrote.
        bytes_written: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
        /// Why a faster path was not taken.
        fallback: Fallback,
        /// The check pages in its seal.
        check_pages: u64,
    }
    counted {
        bytes_cloned
        bytes_written
        workers
        elapsed
        fallback
    }
}

report! {
    /// What `fold` has made.
    FoldReport {
        /// The file's length, with its holes.
        length: u64,
        /// Unbroken stretches of changed bytes, with all diffs laid over one another.
        runs: u64,
        /// The bytes in those runs.
        diff_bytes: u64,
        /// Bytes that now share their blocks with an input. A whole-file clone counts the file's
        /// length, less what a merge then writes over.
        bytes_cloned: u64,
        /// Bytes that this process wrote.
        bytes_written: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
        /// Why a faster path was not taken.
        fallback: Fallback,
        /// The check pages in its seal.
        check_pages: u64,
    }
    counted {
        bytes_cloned
        bytes_written
        workers
        elapsed
        fallback
    }
}

report! {
    /// What `seal` did.
    SealReport {
        /// The file's length, with its holes.
        length: u64,
        /// Unbroken stretches of changed bytes, with all diffs laid over one another.
        runs: u64,
        /// The bytes in those runs.
        diff_bytes: u64,
        /// The check pages in its seal.
        check_pages: u64,
        /// The diff was sealed already, and is as it was.
        left_alone: bool,
        /// How long the call took.
        elapsed: Duration,
    }
    counted {
        elapsed
    }
}

report! {
    /// What `compare` has found.
    CompareReport {
        /// The files have the same length and the same bytes.
        equal: bool,
        /// The offset of the first byte that differs, or that only one of the files has.
        first_difference: Option<u64>,
        /// Bytes that were read. That is of each file, less common holes.
        bytes_read: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
    }
    counted {
        workers
        elapsed
    }
}

report! {
    /// What `digest` has found.
    DigestReport {
        /// The file's digest. It is always there on success.
        digest: Option<Digest>,
        /// The file's length, with its holes.
        length: u64,
        /// Bytes that were read. Holes are not.
        bytes_read: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
    }
    counted {
        workers
        elapsed
    }
}

report! {
    /// What `dig_holes` did or, in a dry run, would do.
    DigReport {
        /// Bytes that were stored as zeros, in whole pages.
        zero_bytes: u64,
        /// The space that its filesystem has got back. Only ext4, XFS and tmpfs tell.
        bytes_freed: Option<u64>,
        /// Bytes that were read. Holes are not.
        bytes_read: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
    }
    counted {
        workers
        elapsed
    }
}

report! {
    /// What a file costs. The fields that its filesystem cannot tell are left out.
    UsageReport {
        /// The file's length, with its holes.
        length: u64,
        /// The space that it takes, as du counts it.
        allocated: u64,
        /// Bytes whose blocks a clone or a snapshot has too.
        shared: Option<u64>,
        /// The space that deleting the file gives back. btrfs does not tell.
        exclusive: Option<u64>,
        /// The number of pieces in which it lies on the disk.
        extents: Option<u64>,
    }
    counted {
    }
}

report! {
    /// What `copy_stream` did.
    StreamReport {
        /// The bytes that the stream gave.
        length: u64,
        /// Bytes that this process wrote.
        bytes_written: u64,
        /// Bytes that were read, found to be zero, and left as holes.
        zero_bytes_skipped: u64,
        /// How long the call took.
        elapsed: Duration,
        /// The result's digest, if one was asked for.
        digest: Option<Digest>,
    }
    counted {
        bytes_written
        zero_bytes_skipped
        elapsed
    }
}

report! {
    /// What `pack` did. Its `bytes_written` is the size of the archive.
    PackReport {
        /// Files that were packed.
        files: u64,
        /// The lengths of those files, added up.
        length: u64,
        /// The bytes of them that are stored, before compression.
        data_bytes: u64,
        /// Bytes that this process wrote.
        bytes_written: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
    }
    counted {
        bytes_written
        workers
        elapsed
    }
}

report! {
    /// What `unpack` did.
    UnpackReport {
        /// Members that were taken, listed or verified.
        files: u64,
        /// The lengths of those files, added up.
        length: u64,
        /// Whether the whole archive was checked against its digests.
        verified: bool,
        /// Bytes that this process wrote.
        bytes_written: u64,
        /// Bytes that were read, found to be zero, and left as holes.
        zero_bytes_skipped: u64,
        /// Owners, modes, times, xattrs and hard links that could not be kept.
        metadata_skipped: u64,
        /// The most threads that worked at once.
        workers: u64,
        /// How long the call took.
        elapsed: Duration,
    }
    counted {
        bytes_written
        zero_bytes_skipped
        metadata_skipped
        workers
        elapsed
    }
}
