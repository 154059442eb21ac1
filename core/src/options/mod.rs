//! What a caller can ask of each job.

mod check;
mod values;

use std::ffi::OsString;
use std::fmt;
use std::sync::Arc;

pub use values::{
    Cache, Entry, EntryKind, ErrorAction, Holes, Preserve, Reflink, Sparse, Strategy, SyncMode,
};

use crate::control::{CancelToken, Progress};
use crate::error::Error;

/// The `progress` callback.
pub type ProgressFn<'a> = Arc<dyn Fn(&Progress) + Send + Sync + 'a>;
/// The `filter` callback.
pub type FilterFn<'a> = Arc<dyn Fn(&Entry<'_>) -> bool + Send + Sync + 'a>;
/// The `on_error` callback.
pub type OnErrorFn<'a> = Arc<dyn Fn(&Error) -> ErrorAction + Send + Sync + 'a>;

/// The options that every job has, and that say how data moves.
#[derive(Default)]
pub(crate) struct Common<'a> {
    pub reflink: Reflink,
    pub cache: Cache,
    pub workers: Option<usize>,
    pub rate_limit: Option<u64>,
    pub cancel: Option<&'a CancelToken>,
    pub progress: Option<&'a (dyn Fn(&Progress) + Send + Sync)>,
}

/// Defines a job's options: those that every job has, then its own. Each is a public field and a
/// builder method. `plain` ones have a default value, and `optional` ones default to unset.
macro_rules! options {
    (
        $(#[$meta:meta])* $type:ident
        plain { $($plain:tt)* } optional { $($optional:tt)* } callbacks { $($callbacks:tt)* }
    ) => {
        options! {
            @define $(#[$meta])* $type
            plain {
                /// Whether the result may share blocks with its inputs.
                reflink: Reflink,
                /// Whether data goes through the page cache.
                cache: Cache,
                /// Replace a file or symlink at the destination, atomically.
                overwrite: bool,
                $($plain)*
            }
            optional {
                /// What is durable on return. Unset, it is `End` for a merge and for a single
                /// file that replaces another, and otherwise `None`.
                sync: SyncMode,
                /// The metadata to keep, strictly. Unset, a file keeps its mode and a tree keeps
                /// everything, and what cannot be kept is counted in the report.
                preserve: Preserve,
                /// The most threads to work with. 1 starts none. Unset, the job chooses.
                workers: usize,
                /// The most bytes to move in a second. Holes and clones are free.
                rate_limit: u64,
                /// Stops the job when any thread trips it.
                cancel: CancelToken,
                $($optional)*
            }
            callbacks {
                /// Called on the calling thread: when the phase changes, about 20 times a second
                /// in between, and last with [`Phase::Done`](crate::Phase::Done) on success.
                progress: ProgressFn = (&Progress) -> (),
                $($callbacks)*
            }
        }

        impl $type<'_> {
            pub(crate) fn common(&self) -> Common<'_> {
                let Self { reflink, cache, workers, rate_limit, .. } = *self;
                let (cancel, progress) = (self.cancel.as_ref(), self.progress.as_deref());
                Common { reflink, cache, workers, rate_limit, cancel, progress }
            }
        }
    };
    (
        @define $(#[$meta:meta])* $type:ident
        plain { $($(#[$plain_doc:meta])* $plain:ident: $plain_type:ty,)* }
        optional { $($(#[$optional_doc:meta])* $optional:ident: $optional_type:ty,)+ }
        callbacks {
            $($(#[$call_doc:meta])* $call:ident: $alias:ident = ($argument:ty) -> $answer:ty,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Default)]
        #[non_exhaustive]
        pub struct $type<'a> {
            $($(#[$plain_doc])* pub $plain: $plain_type,)*
            $($(#[$optional_doc])* pub $optional: Option<$optional_type>,)+
            $($(#[$call_doc])* pub $call: Option<$alias<'a>>,)+
        }

        impl<'a> $type<'a> {
            /// The defaults.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                $(#[$plain_doc])*
                #[must_use]
                pub fn $plain(mut self, $plain: $plain_type) -> Self {
                    self.$plain = $plain;
                    self
                }
            )*

            $(
                $(#[$optional_doc])*
                #[must_use]
                pub fn $optional(mut self, $optional: $optional_type) -> Self {
                    self.$optional = Some($optional);
                    self
                }
            )+

            $(
                $(#[$call_doc])*
                #[must_use]
                pub fn $call(mut self, $call: impl Fn($argument) -> $answer + Send + Sync + 'a) -> Self {
                    self.$call = Some(Arc::new($call));
                    self
                }
            )+
        }

        impl fmt::Debug for $type<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($type))
                    $(.field(stringify!($plain), &self.$plain))*
                    $(.field(stringify!($optional), &self.$optional))+
                    $(.field(stringify!($call), &self.$call.is_some()))+
                    .finish()
            }
        }
    };
}

options! {
    /// Options of `copy_file`, `copy_fd` and `copy_ranges`.
    ///
    /// The last two refuse `overwrite`, `mode` and `preserve`: their file exists and keeps its own.
    ///
    /// ```
    /// use holecopy::{CopyOptions, Sparse};
    ///
    /// let options = CopyOptions::new().sparse(Sparse::Always).overwrite(true);
    /// ```
    CopyOptions
    plain {
        /// Where the copy has holes.
        sparse: Sparse,
        /// How far to believe the source's map.
        holes: Holes,
        /// Accept a source that is written meanwhile.
        allow_changes: bool,
    }
    optional {
        /// Permission bits for the new file, instead of the source's.
        mode: u32,
    }
    callbacks {}
}

options! {
    /// Options of `merge` and `merge_in_place`.
    ///
    /// `merge_in_place` refuses `overwrite`, `mode`, `preserve` and `reflink=always`.
    MergeOptions
    plain {
        /// Run by run, or in whole granules.
        strategy: Strategy,
        /// Accept diffs of another length. Data past the end extends the base, a trailing hole
        /// does not, and a longer base keeps its tail.
        allow_resize: bool,
        /// Believe the holes that a diff's filesystem shows, though it is not known to be exact.
        trust_diff_map: bool,
        /// Accept a diff that has no hole at all and a page of zeros. Every page of it then counts.
        allow_dense_diff: bool,
        /// Write nothing, and report the plan.
        dry_run: bool,
    }
    optional {
        /// Permission bits for the new file, instead of the base's.
        mode: u32,
        /// The granule in bytes: a multiple of 4 KiB, up to 1 GiB. Unset, it is 1 MiB.
        granule: u64,
        /// The fewest runs for which `Auto` spends space on granules. Unset, it is 262,144.
        min_runs: u64,
        /// The most bytes per run that `Auto` lets rounding add. Unset, it is 64 KiB.
        max_padding: u64,
    }
    callbacks {}
}

options! {
    /// Options of `copy_tree`.
    TreeOptions
    plain {
        /// Where the copies have holes.
        sparse: Sparse,
        /// How far to believe the sources' maps.
        holes: Holes,
        /// Accept files that are written meanwhile.
        allow_changes: bool,
        /// Copy a mount point as an empty directory.
        one_file_system: bool,
        /// Copy what the source's links point to. A loop is an error.
        follow_symlinks: bool,
        /// The full names of xattrs to leave out.
        xattr_exclude: Vec<OsString>,
    }
    optional {}
    callbacks {
        /// Asked on the calling thread about each entry below the root, in no set order. `false`
        /// leaves out the entry and all below it.
        filter: FilterFn = (&Entry<'_>) -> bool,
        /// Asked on the calling thread about each entry or piece of metadata that fails. Unset,
        /// the first failure stops the job.
        on_error: OnErrorFn = (&Error) -> ErrorAction,
    }
}

/// Defines the options of a job that only reads a map: its switches, `cancel` and `progress`.
macro_rules! map_options {
    ($(#[$meta:meta])* $type:ident { $($switches:tt)* }) => {
        options! {
            @define $(#[$meta])* $type
            plain { $($switches)* }
            optional {
                /// Stops the job when any thread trips it.
                cancel: CancelToken,
            }
            callbacks {
                /// Called on the calling thread about 20 times a second, and last with
                /// [`Phase::Done`](crate::Phase::Done) on success.
                progress: ProgressFn = (&Progress) -> (),
            }
        }

        impl $type<'_> {
            pub(crate) fn common(&self) -> Common<'_> {
                let (cancel, progress) = (self.cancel.as_ref(), self.progress.as_deref());
                Common { cancel, progress, ..Common::default() }
            }
        }
    };
}

map_options! {
    /// Options of `write_map`.
    MapOptions {
        /// Write a map that a merge would refuse.
        allow_inexact: bool,
        /// Accept a diff that has no hole at all and a page of zeros. Every page of it then counts.
        allow_dense_diff: bool,
    }
}

map_options! {
    /// Options of `extents_with`. They apply while the list is opened, and not as it is read.
    ExtentsOptions {}
}
