// Code generated from core/api by `make generate`. DO NOT EDIT.

use super::define::*;

options! {
    /// The options of `copy_file`, `copy_fd` and `copy_ranges`. The last two refuse `overwrite`,
    /// `mode` and `preserve`: their file exists and keeps its own.
    CopyOptions
    plain {
        /// Whether the result may share blocks with its inputs.
        reflink: Reflink,
        /// Where the copy has holes. `sparse=always` also turns written zeros into holes,
        /// `sparse=keep` adds none, and `sparse=exact` reproduces the map of a diff or fails.
        sparse: Sparse,
        /// How far to believe where the filesystem says that holes are. `holes=ignore` reads
        /// everything.
        holes: Holes,
        /// Accept a source that is written meanwhile.
        allow_changes: bool,
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
        /// Put the result's digest into the report.
        digest: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
        /// Leave each file at the destination as it is, also one that appears meanwhile. A tree is
        /// copied into one that exists.
        no_clobber: bool,
        /// If the source is a symlink, copy it as a link.
        keep_symlink: bool,
    }
    optional {
        /// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs,
        /// acls and hardlinks. With if_possible among them, what cannot be kept is only counted.
        /// Unset, that is so too, and a file keeps its mode and a tree everything.
        preserve: Preserve,
        /// Permission bits for the new file. Unset, it has those that all inputs have.
        mode: u32,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// Fail unless the result has this digest. No file is then made or changed.
        expect_digest: Digest,
        /// The hash for digests. Unset, it is BLAKE3.
        algorithm: Algorithm,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { reflink cache workers rate_limit source_root destination_root }
}

options! {
    /// The options of `copy_tree`. With `overwrite`, the entries of an existing tree are replaced
    /// singly, and nothing else in it is deleted.
    TreeOptions
    plain {
        /// Whether the result may share blocks with its inputs.
        reflink: Reflink,
        /// Where the copy has holes. `sparse=always` also turns written zeros into holes,
        /// `sparse=keep` adds none, and `sparse=exact` reproduces the map of a diff or fails.
        sparse: Sparse,
        /// How far to believe where the filesystem says that holes are. `holes=ignore` reads
        /// everything.
        holes: Holes,
        /// Accept a source that is written meanwhile.
        allow_changes: bool,
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
        /// The full names of xattrs to leave out.
        xattr_exclude: Vec<OsString>,
        /// Copy a mount point as an empty directory.
        one_file_system: bool,
        /// Copy what the source's links point to. A loop is an error.
        follow_symlinks: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
        /// Leave each file at the destination as it is, also one that appears meanwhile. A tree is
        /// copied into one that exists.
        no_clobber: bool,
        /// With `overwrite`, write into a file that is a mount point or has other hard links, so
        /// that all its names show the copy. That is not atomic.
        write_through: bool,
    }
    optional {
        /// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs,
        /// acls and hardlinks. With if_possible among them, what cannot be kept is only counted.
        /// Unset, that is so too, and a file keeps its mode and a tree everything.
        preserve: Preserve,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
    }
    callbacks {
        /// Chooses the entries to copy. It is asked on the calling thread about each below the
        /// root, in no set order. False leaves out the entry and all below it.
        filter: FilterFn = (&Entry<'_>) -> bool,
        /// Chooses whether to go on after a failure. It is asked on the calling thread about each
        /// entry or piece of metadata that fails. Unset, the first failure stops the job.
        on_error: OnErrorFn = (&Error) -> ErrorAction,
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { reflink cache workers rate_limit source_root destination_root }
}

options! {
    /// The options of `merge` and `merge_in_place`. The latter refuses `overwrite`, `mode`,
    /// `preserve` and `reflink=always`, and the former `allow_in_use`.
    MergeOptions
    plain {
        /// Whether the result may share blocks with its inputs.
        reflink: Reflink,
        /// Write each run by itself, or round the runs out to whole granules.
        strategy: Strategy,
        /// Accept inputs of different lengths. Data past the end extends the base, a trailing hole
        /// does not, and a longer base keeps its tail.
        allow_resize: bool,
        /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is
        /// not known to show them exactly, or it is marked as an image.
        trust_diff_map: bool,
        /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it
        /// tracks no dirty pages. Every page of it then counts.
        allow_dense_diff: bool,
        /// Change nothing, and report what would be done.
        dry_run: bool,
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
        /// Put the result's digest into the report.
        digest: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
        /// Change the file in place though it is open or mapped elsewhere.
        allow_in_use: bool,
        /// Do not check that each diff lies on what it was made for.
        allow_other_base: bool,
    }
    optional {
        /// The size of a granule in bytes: a multiple of 4 KiB, up to 1 GiB. Unset, it is 1 MiB.
        granule: u64,
        /// The fewest runs for which `strategy=auto` spends space on granules. Unset, it is
        /// 262,144.
        min_runs: u64,
        /// The most bytes per run that `strategy=auto` lets rounding add. Unset, it is 64 KiB.
        max_padding: u64,
        /// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs,
        /// acls and hardlinks. With if_possible among them, what cannot be kept is only counted.
        /// Unset, that is so too, and a file keeps its mode and a tree everything.
        preserve: Preserve,
        /// Permission bits for the new file. Unset, it has those that all inputs have.
        mode: u32,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// Fail unless the result has this digest. No file is then made or changed.
        expect_digest: Digest,
        /// The hash for digests. Unset, it is BLAKE3.
        algorithm: Algorithm,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// The most reads of ranged sources at once. Unset, it is 16.
        requests: usize,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { reflink cache workers rate_limit source_root destination_root requests }
}

options! {
    /// The options of `write_map`. Only an output that is a path takes `overwrite`.
    MapOptions
    plain {
        /// Write a map that a merge would refuse. It says so, and a merge refuses it as well.
        allow_inexact: bool,
        /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it
        /// tracks no dirty pages. Every page of it then counts.
        allow_dense_diff: bool,
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
    }
    optional {
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { source_root destination_root }
}

options! {
    /// The options of `make_diff`.
    MakeDiffOptions
    plain {
        /// Accept a new image that is longer than the old one. The merge then needs `allow_resize`
        /// too.
        allow_resize: bool,
        /// How far to believe where the filesystem says that holes are. `holes=ignore` reads
        /// everything.
        holes: Holes,
        /// Whether the result may share blocks with its inputs.
        reflink: Reflink,
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
        /// Leave the seal off a diff, for other programs that read it by its holes.
        bare: bool,
    }
    optional {
        /// The dirty ranges, in whole pages of 4 KiB. No other byte can get into the diff.
        ranges: Vec<Range>,
        /// A file that lists the dirty ranges, as `write_map` saves them.
        map_file: PathBuf,
        /// Permission bits for the new file. Unset, it has those that all inputs have.
        mode: u32,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
        /// The image or the diff that this diff lies directly on. Its check pages come from there.
        parent: Input,
        /// The most reads of ranged sources at once. Unset, it is 16.
        requests: usize,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { reflink source_root destination_root cache workers rate_limit requests }
}

options! {
    /// The options of `fold`.
    FoldOptions
    plain {
        /// Accept diffs of different lengths. The result is as long as the longest.
        allow_resize: bool,
        /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is
        /// not known to show them exactly, or it is marked as an image.
        trust_diff_map: bool,
        /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it
        /// tracks no dirty pages. Every page of it then counts.
        allow_dense_diff: bool,
        /// Whether the result may share blocks with its inputs.
        reflink: Reflink,
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
        /// Leave the seal off a diff, for other programs that read it by its holes.
        bare: bool,
        /// Do not check that each diff lies on what it was made for.
        allow_other_base: bool,
    }
    optional {
        /// The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are
        /// packed end to end cannot.
        length: u64,
        /// Permission bits for the new file. Unset, it has those that all inputs have.
        mode: u32,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
        /// The most reads of ranged sources at once. Unset, it is 16.
        requests: usize,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { reflink source_root destination_root cache workers rate_limit requests }
}

options! {
    /// The options of `seal`.
    SealOptions
    plain {
        /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is
        /// not known to show them exactly, or it is marked as an image.
        trust_diff_map: bool,
        /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it
        /// tracks no dirty pages. Every page of it then counts.
        allow_dense_diff: bool,
    }
    optional {
        /// The image or the diff that this diff lies directly on. Its check pages come from there.
        parent: Input,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// The most reads of ranged sources at once. Unset, it is 16.
        requests: usize,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { requests source_root destination_root }
}

options! {
    /// The options of `compare`.
    CompareOptions
    plain {
        /// How far to believe where the filesystem says that holes are. `holes=ignore` reads
        /// everything.
        holes: Holes,
        /// Whether data goes through the page cache.
        cache: Cache,
    }
    optional {
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { source_root cache workers rate_limit }
}

options! {
    /// The options of `digest`.
    DigestOptions
    plain {
        /// How far to believe where the filesystem says that holes are. `holes=ignore` reads
        /// everything.
        holes: Holes,
        /// Whether data goes through the page cache.
        cache: Cache,
    }
    optional {
        /// The hash for digests. Unset, it is BLAKE3.
        algorithm: Algorithm,
        /// Fail unless the file has this digest.
        expect_digest: Digest,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { source_root cache workers rate_limit }
}

options! {
    /// The options of `dig_holes`.
    DigOptions
    plain {
        /// Change nothing, and report what would be done.
        dry_run: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
        /// Change the file in place though it is open or mapped elsewhere.
        allow_in_use: bool,
    }
    optional {
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { destination_root cache workers rate_limit }
}

options! {
    /// The options of `usage`.
    UsageOptions
    plain {
    }
    optional {
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { source_root }
}

options! {
    /// The options of `copy_stream`.
    StreamOptions
    plain {
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
        /// Put the result's digest into the report.
        digest: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
        /// Where the result has holes. `sparse=never` allocates all of it.
        sparse: Sparse,
    }
    optional {
        /// Fail unless the stream has exactly this many bytes.
        length: u64,
        /// Permission bits for the new file, instead of 666 less the umask.
        mode: u32,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// Fail unless the result has this digest. No file is then made or changed.
        expect_digest: Digest,
        /// The hash for digests. Unset, it is BLAKE3.
        algorithm: Algorithm,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { source_root destination_root cache rate_limit }
}

options! {
    /// The options of `pack`. Only an archive that is a path takes `overwrite` and `mode`.
    PackOptions
    plain {
        /// How the archive is compressed.
        compression: Compression,
        /// How far to believe where the filesystem says that holes are. `holes=ignore` reads
        /// everything.
        holes: Holes,
        /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is
        /// not known to show them exactly, or it is marked as an image.
        trust_diff_map: bool,
        /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it
        /// tracks no dirty pages. Every page of it then counts.
        allow_dense_diff: bool,
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
    }
    optional {
        /// The level of zstd, from 1 to 19. Unset, it is 1.
        level: u64,
        /// The hash for digests. Unset, it is BLAKE3.
        algorithm: Algorithm,
        /// Permission bits for the new file. Unset, it has those that all inputs have.
        mode: u32,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
        /// The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are
        /// packed end to end cannot.
        length: u64,
        /// The most reads of ranged sources at once. Unset, it is 16.
        requests: usize,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { source_root destination_root cache workers rate_limit requests }
}

options! {
    /// The options of `unpack`. With `list` or `verify` it refuses `overwrite` and `sync`.
    UnpackOptions
    plain {
        /// Take only the members with these names.
        members: Vec<OsString>,
        /// Write nothing, and read only as far as the list of members.
        list: bool,
        /// Write nothing, and check the whole archive.
        verify: bool,
        /// Also take a tar archive that another tool made. It cannot be verified.
        allow_foreign: bool,
        /// Replace a file or symlink at the destination, atomically. A block device is written only
        /// with this.
        overwrite: bool,
        /// Whether data goes through the page cache.
        cache: Cache,
        /// Leave the seal off a diff, for other programs that read it by its holes.
        bare: bool,
        /// Where the result has holes. `sparse=never` allocates all of it.
        sparse: Sparse,
        /// Give these members to `on_bytes`, and write no file for them.
        in_memory: Vec<OsString>,
    }
    optional {
        /// Refuse the archive if the lengths of the files to take, holes included, add up to more.
        max_bytes: u64,
        /// What is durable on return. The default is `sync=end` for a merge, for a diff and for a
        /// single file that replaces another, and otherwise `sync=none`.
        sync: SyncMode,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Confines the files that are made or changed. Their paths are relative to this directory,
        /// and one that leads out, also by a symlink, is an error.
        destination_root: BorrowedFd<'a>,
        /// The most threads to work with. 1 starts none. Unset, the job chooses.
        workers: usize,
        /// The most bytes to move in a second. Holes and clones are free.
        rate_limit: u64,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Called on the calling thread for each member that is taken, before it is verified.
        on_member: OnMemberFn = (&MemberInfo),
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
        /// Is given the name and the bytes of each member of `in_memory`. It is called on the
        /// calling thread, once the whole archive has checked out.
        on_bytes: OnBytesFn = (&MemberBytes<'_>),
    }
    common { source_root destination_root cache workers rate_limit }
}

options! {
    /// The options of `extents`. They apply while the list is opened, and not as it is read.
    ExtentsOptions
    plain {
    }
    optional {
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { source_root }
}

options! {
    /// The options of `open_image`. `cancel` holds for the image's whole life, and `progress` only
    /// while it is opened.
    ImageOptions
    plain {
        /// Accept inputs of different lengths. Data past the end extends the base, a trailing hole
        /// does not, and a longer base keeps its tail.
        allow_resize: bool,
        /// Believe a diff's holes, though they may not be exact. That is so if its filesystem is
        /// not known to show them exactly, or it is marked as an image.
        trust_diff_map: bool,
        /// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it
        /// tracks no dirty pages. Every page of it then counts.
        allow_dense_diff: bool,
        /// Do not check that each diff lies on what it was made for.
        allow_other_base: bool,
    }
    optional {
        /// The most bytes of decoded frames that an image keeps. Unset, it is 64 MiB.
        cache_size: u64,
        /// The most reads of ranged sources at once. Unset, it is 16.
        requests: usize,
        /// Confines the files that are only read. Their paths are relative to this directory, and
        /// one that leads out, also by a symlink, is an error.
        source_root: BorrowedFd<'a>,
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common { requests source_root }
}

options! {
    /// The options of one read of an image.
    ReadOptions
    plain {
    }
    optional {
        /// Stops the job when any thread trips it.
        cancel: CancelToken,
    }
    callbacks {
        /// Is told how far the job has come. It is called on the calling thread: when the phase
        /// changes, about 20 times a second in between, and last with `phase=done` on success.
        progress: ProgressFn = (&Progress),
    }
    common {  }
}

parsed_by_name! {
    Reflink as "reflink",
    Sparse as "sparse",
    Holes as "holes",
    SyncMode as "sync",
    Cache as "cache",
    Strategy as "strategy",
    ErrorAction as "the answer of on_error",
    ErrorKind as "an error kind",
    Fallback as "a fallback",
    Rule as "a rule",
    Phase as "a phase",
    EntryKind as "an entry kind",
    Accuracy as "an accuracy",
    Algorithm as "algorithm",
    Compression as "compression",
    MemberKind as "kind",
}
