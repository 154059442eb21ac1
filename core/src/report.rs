//! What a job did.

use std::time::Duration;

use crate::named::named_enum;
use crate::options::Strategy;

named_enum! {
    /// Why a faster path was not taken. Of several reasons, a report has the one listed last.
    #[derive(Default)]
    pub enum Fallback as "a fallback" {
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
    pub enum Rule as "a rule" {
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

/// The value of one field of a report, for code that prints or converts any report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportValue {
    /// A number of bytes, entries or calls.
    Count(u64),
    /// The name of an enum's value.
    Name(&'static str),
    /// A span of time.
    Time(Duration),
}

impl From<u64> for ReportValue {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<Duration> for ReportValue {
    fn from(time: Duration) -> Self {
        Self::Time(time)
    }
}

macro_rules! value_from_name {
    ($($type:ty),+) => {$(
        impl From<$type> for ReportValue {
            fn from(value: $type) -> Self {
                Self::Name(value.name())
            }
        }
    )+};
}

value_from_name!(Fallback, Rule, Strategy);

/// Defines a report as the fields that every job has, followed by its own.
macro_rules! report {
    ($(#[$meta:meta])* $type:ident { $($own:tt)* }) => {
        report! {
            @define $(#[$meta])* $type {
                /// Bytes that now share their blocks with an input. A whole-file clone counts
                /// the file's length, less what a merge then writes over.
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
                $($own)*
            }
        }
    };
    (@define $(#[$meta:meta])* $type:ident { $($(#[$doc:meta])* $field:ident: $of:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $type {
            $($(#[$doc])* pub $field: $of,)+
        }

        impl $type {
            /// Every field with its name, in the order of declaration.
            pub fn fields(&self) -> Vec<(&'static str, ReportValue)> {
                vec![$((stringify!($field), self.$field.into())),+]
            }
        }
    };
}

report! {
    /// What `copy_file`, `copy_fd` or `copy_ranges` did.
    CopyReport {}
}

report! {
    /// What `merge` or `merge_in_place` did or, in a dry run, would do.
    MergeReport {
        /// `Runs` or `Granules`; `Auto` if the merge failed before it chose.
        strategy: Strategy,
        /// What decided the strategy.
        rule: Rule,
        /// Unbroken stretches of changed bytes, with all diffs laid over one another.
        runs: u64,
        /// The bytes in those runs: what `Strategy::Runs` lays over the base.
        diff_bytes: u64,
        /// The runs rounded out to granules: what `Strategy::Granules` lays over the base.
        rounded_bytes: u64,
        /// Writes and range clones made.
        writes: u64,
        /// Reads of the base.
        base_reads: u64,
    }
}

report! {
    /// What `copy_tree` did.
    TreeReport {
        /// Regular files whose data was copied.
        files: u64,
        /// Directories, the root among them.
        directories: u64,
        /// Symbolic links.
        symlinks: u64,
        /// Further names of an entry that was already copied.
        hardlinks: u64,
        /// FIFOs.
        fifos: u64,
        /// Sockets.
        sockets: u64,
        /// Block and character devices.
        devices: u64,
        /// Entries that `filter` left out. A directory counts once.
        excluded: u64,
        /// Entries that are missing because `on_error` skipped them, because they are special
        /// files that this user or filesystem cannot make, or because they were removed meanwhile
        /// under `allow_changes` with no `on_error`.
        skipped: u64,
    }
}

/// The report that an error carries.
#[derive(Clone)]
pub(crate) enum AnyReport {
    Copy(CopyReport),
    Merge(MergeReport),
    Tree(TreeReport),
}

macro_rules! any_report_from {
    ($($variant:ident($type:ty)),+) => {$(
        impl From<$type> for AnyReport {
            fn from(report: $type) -> Self {
                Self::$variant(report)
            }
        }
    )+};
}

any_report_from!(Copy(CopyReport), Merge(MergeReport), Tree(TreeReport));

macro_rules! extends_copy_report {
    ($($type:ident),+) => {$(
        impl $type {
            /// Fills in the fields that every job has.
            pub(crate) fn with(self, common: &CopyReport) -> Self {
                Self {
                    bytes_cloned: common.bytes_cloned,
                    bytes_offloaded: common.bytes_offloaded,
                    bytes_written: common.bytes_written,
                    hole_bytes: common.hole_bytes,
                    zero_bytes_skipped: common.zero_bytes_skipped,
                    metadata_skipped: common.metadata_skipped,
                    workers: common.workers,
                    elapsed: common.elapsed,
                    fallback: common.fallback,
                    ..self
                }
            }
        }
    )+};
}

extends_copy_report!(MergeReport, TreeReport);
