// Code generated from core/api by `make generate`. DO NOT EDIT.

use super::named::named_enum;

named_enum! {
    /// Whether the result may share blocks with its inputs.
    #[derive(Default)]
    pub enum Reflink {
        /// Clone where the filesystem can, and copy elsewhere.
        #[default]
        Auto = "auto",
        /// Fail rather than copy. In a merge this applies to the base.
        Always = "always",
        /// Share no blocks. This also rules out server-side copies, which may share them.
        Never = "never",
    }
}

named_enum! {
    /// Where the copy has holes. A clone satisfies all but `sparse=never`.
    #[derive(Default)]
    pub enum Sparse {
        /// Keep the holes that the source shows. Where it shows none, find them by reading.
        #[default]
        Auto = "auto",
        /// Also turn written zeros into holes.
        Always = "always",
        /// Reproduce an exact map and check the result, or fail. This is the mode for a diff. In
        /// `copy_ranges`, every byte of each range becomes data.
        Exact = "exact",
        /// Allocate everything.
        Never = "never",
        /// Keep the source's holes, and add none. This suits kernels and swap files.
        Keep = "keep",
    }
}

named_enum! {
    /// How far a copy believes the source's map.
    #[derive(Default)]
    pub enum Holes {
        /// Believe local filesystems that are known to be right. Elsewhere, read a sample of the
        /// holes, and read everything on any doubt.
        #[default]
        Check = "check",
        /// Believe the filesystem. Where it has no map, a file with no blocks is all hole.
        Trust = "trust",
        /// Read everything.
        Ignore = "ignore",
    }
}

named_enum! {
    /// What has reached the disk when a call returns.
    pub enum SyncMode {
        /// Leave it to the kernel.
        None = "none",
        /// Everything, names included. A tree costs one syncfs.
        End = "end",
        /// As `sync=end`, by one fsync for each file and directory.
        Each = "each",
    }
}

named_enum! {
    /// Whether data goes through the page cache.
    #[derive(Default)]
    pub enum Cache {
        /// Whichever is faster.
        #[default]
        Auto = "auto",
        /// Always. This suits a file that is read next.
        Keep = "keep",
        /// As little as can be, so that nothing else is evicted.
        Bypass = "bypass",
    }
}

named_enum! {
    /// How a merge writes the diff.
    #[derive(Default)]
    pub enum Strategy {
        /// Choose by the rules. The report's `rule` says which decided.
        #[default]
        Auto = "auto",
        /// Write or clone each run by itself.
        Runs = "runs",
        /// Round the runs out to granules, and write those whole.
        Granules = "granules",
    }
}

named_enum! {
    /// The answer of an `on_error` callback.
    pub enum ErrorAction {
        /// Fail the job with this error.
        Stop = "stop",
        /// Leave out the entry, or the piece of metadata, count it, and go on.
        Skip = "skip",
    }
}

named_enum! {
    /// What a caller can act on. The error's errno has the detail.
    pub enum ErrorKind {
        /// A system call failed, and no other kind fits.
        Io = "io",
        /// A path does not exist.
        NotFound = "not_found",
        /// The destination exists, and `overwrite` is off.
        Exists = "exists",
        /// The caller may not do this.
        PermissionDenied = "permission_denied",
        /// The filesystem or the quota is full.
        NoSpace = "no_space",
        /// An option, a range or a descriptor cannot be used, or two options contradict each other.
        InvalidArgument = "invalid_argument",
        /// A directory, FIFO or device stands where a file is expected, or the reverse.
        WrongType = "wrong_type",
        /// The destination is an input under another name, or lies inside the source tree.
        SameFile = "same_file",
        /// An input was written, cut or extended during the job.
        SourceChanged = "source_changed",
        /// A diff, its ranges or its map file do not fit the base. Or an image or a stream has the
        /// wrong length, or is an archive.
        LengthMismatch = "length_mismatch",
        /// The job needs a diff's exact map, and none can be had or kept.
        InexactMap = "inexact_map",
        /// A map file is malformed, or a seal is damaged, cut or of a later format.
        InvalidMap = "invalid_map",
        /// The filesystem cannot do what an option demands, such as `reflink=always`.
        Unsupported = "unsupported",
        /// The job was cancelled.
        Cancelled = "cancelled",
        /// The result is complete and has its name, but may not survive a power cut.
        NotDurable = "not_durable",
        /// Symbolic links lead in a circle.
        Loop = "loop",
        /// A bug in this library, caught before it reached the caller.
        Internal = "internal",
        /// Another job is changing this file in place, or another program is using it.
        Busy = "busy",
        /// The bytes do not have the digest that they should have.
        DigestMismatch = "digest_mismatch",
        /// An archive is cut short, damaged, past a limit, or of another kind.
        InvalidArchive = "invalid_archive",
        /// A diff does not lie on what it was made for: the base is another guest's, or a diff is
        /// missing or out of order.
        WrongBase = "wrong_base",
    }
}

named_enum! {
    /// Why a faster path was not taken. Of several reasons, a report has the one listed last.
    #[derive(Default)]
    pub enum Fallback {
        /// The fastest path was taken.
        #[default]
        None = "none",
        /// The options rule out a clone.
        CloneDisabled = "clone_disabled",
        /// The filesystem cannot clone.
        CloneUnsupported = "clone_unsupported",
        /// The two files are on different filesystems.
        CrossFilesystem = "cross_filesystem",
        /// The filesystem can clone, but would not clone this file or range.
        CloneRefused = "clone_refused",
        /// A server-side copy failed or made no progress.
        OffloadFailed = "offload_failed",
        /// The source's filesystem shows no holes, so all of it was read.
        NoMap = "no_map",
        /// The source's map was malformed or hid data, so all of it was read.
        MapDoubted = "map_doubted",
    }
}

named_enum! {
    /// What decided a merge's strategy.
    #[derive(Default)]
    pub enum Rule {
        /// The merge failed before it chose.
        #[default]
        Undecided = "undecided",
        /// The caller named the strategy.
        Requested = "requested",
        /// Granules cost no space here, so the faster strategy was taken.
        Faster = "faster",
        /// Run by run: there are fewer runs than `min_runs`.
        MinRuns = "min_runs",
        /// Run by run: rounding would add more than `max_padding` per run.
        MaxPadding = "max_padding",
        /// Run by run: the free space is unknown, too small, or claimed by another merge.
        Room = "room",
        /// Granules: all three rules hold.
        RulesMet = "rules_met",
    }
}

named_enum! {
    /// What a job is doing.
    pub enum Phase {
        /// Finding and checking runs: those of the diffs, or those where two images differ.
        Map = "map",
        /// Cloning a whole file. This is one system call, and cannot be cancelled.
        Clone = "clone",
        /// Reading or writing data.
        Copy = "copy",
        /// Waiting for the disk. This cannot be cancelled.
        Sync = "sync",
        /// The job has succeeded.
        Done = "done",
    }
}

named_enum! {
    /// What an entry of a tree is.
    pub enum EntryKind {
        /// A regular file.
        File = "file",
        /// A directory.
        Directory = "directory",
        /// A symbolic link.
        Symlink = "symlink",
        /// A named pipe.
        Fifo = "fifo",
        /// A Unix socket.
        Socket = "socket",
        /// A character device, or an overlayfs whiteout.
        CharDevice = "char_device",
        /// A block device.
        BlockDevice = "block_device",
    }
}

named_enum! {
    /// How far a map can be trusted.
    #[derive(Default)]
    pub enum Accuracy {
        /// The runs are the pages that were written, to 4 KiB. If one run is the whole file, a
        /// merge still refuses it for a page of zeros: its holes have probably been filled.
        Exact = "exact",
        /// The runs may include pages that were never written, or lack pages of zeros.
        Approximate = "approximate",
        /// The filesystem shows no holes that can be used, so the whole file is one run.
        #[default]
        Unknown = "unknown",
    }
}

named_enum! {
    /// The hash that a digest is made with.
    pub enum Algorithm {
        /// BLAKE3, which is the faster.
        Blake3 = "blake3",
        /// SHA-256.
        Sha256 = "sha256",
    }
}

named_enum! {
    /// How an archive is compressed.
    #[derive(Default)]
    pub enum Compression {
        /// In frames of zstd, which make a .tar.zst.
        Zstd = "zstd",
        /// Not at all, which makes a .tar.
        None = "none",
        /// With zstd, unless the archive is a path that ends in .tar. A name of another format,
        /// such as .tar.gz, is refused.
        #[default]
        Auto = "auto",
    }
}

named_enum! {
    /// What a file in an archive is.
    pub enum MemberKind {
        /// A file whose zeros and holes mean the same, such as a disk or a full snapshot.
        Image = "image",
        /// A file whose holes mean unchanged, and whose written zeros count.
        Diff = "diff",
        /// A file in a tar archive that another tool made. It cannot be packed as this.
        Foreign = "foreign",
    }
}
