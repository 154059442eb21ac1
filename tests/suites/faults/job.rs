//! An operation and its options as a line of words, which a failure can print and a child process
//! can be given.

use std::fmt::{self, Debug, Display};
use std::str::FromStr;

use holecopy::{CancelToken, CopyOptions, MergeOptions, Sparse, SyncMode, TreeOptions};

/// Each operation, with each way that it has of moving data and of publishing it.
const JOBS: &[&str] = &[
    "copy_file workers=1",
    "copy_file workers=1 overwrite preserve=all",
    "copy_file workers=3 reflink=never sync=end",
    "copy_file workers=2 reflink=never cache=bypass sparse=always",
    "copy_file workers=1 reflink=never sparse=exact",
    "copy_file workers=1 sparse=never holes=ignore",
    "copy_fd workers=1 sync=end",
    "copy_fd workers=3 reflink=never cache=bypass",
    "copy_ranges workers=1 sync=end",
    "copy_ranges workers=3 reflink=never",
    "copy_tree workers=1 sync=end",
    "copy_tree workers=3 reflink=never",
    "copy_tree workers=2 overwrite sync=each",
    "merge workers=1 strategy=runs",
    "merge workers=3 strategy=granules overwrite",
    "merge workers=1 min_runs=1 max_padding=1048576",
    "merge workers=2 strategy=runs reflink=never cache=keep",
    "merge_in_place workers=1 strategy=runs",
    "merge_in_place workers=3 strategy=runs reflink=never",
    "merge_in_place workers=2 strategy=granules cache=bypass",
    "merge workers=1 sealed",
    "merge_in_place workers=1 sealed",
    "seal",
    "seal ranges",
    "write_map",
    "make_diff workers=1",
    "make_diff workers=3 reflink=never overwrite bare",
    "fold workers=2 sealed",
    "fold workers=2 bare",
    "compare workers=2",
    "digest workers=2",
    "dig_holes workers=2",
    "usage",
    "copy_stream overwrite",
    "pack workers=2",
    "unpack workers=2",
    "unpack workers=1 archived=diff",
    "unpack workers=1 overwrite archived=diff bare",
    "merge workers=1 archived=diff",
    "merge_in_place workers=1 archived=diff",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    CopyFile,
    CopyFd,
    CopyRanges,
    CopyTree,
    Merge,
    MergeInPlace,
    Seal,
    WriteMap,
    MakeDiff,
    Fold,
    Compare,
    Digest,
    DigHoles,
    Usage,
    CopyStream,
    Pack,
    Unpack,
}

#[derive(Clone)]
pub struct Job {
    words: String,
    pub cancel: CancelToken,
}

/// Sets each of the named fields that the job has a word for.
macro_rules! options {
    ($job:ident, $type:ident, $($own:ident),*) => {{
        let mut options = $type::new().overwrite($job.overwrites()).cancel($job.cancel.clone());
        options!(@set $job, options, reflink, cache, sync, preserve, workers, rate_limit, $($own),*);
        options
    }};
    (@set $job:ident, $options:ident, $($field:ident),*) => {$(
        if let Some(value) = $job.value(stringify!($field)) {
            $options = $options.$field(value);
        }
    )*};
}

impl Job {
    pub fn new(words: &str) -> Self {
        Self { words: words.to_owned(), cancel: CancelToken::new() }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        JOBS.iter().copied().map(Self::new)
    }

    /// The jobs that a mount with no exact map and no xattrs can do.
    pub fn portable() -> impl Iterator<Item = Self> {
        let jobs = Self::all().filter(|job| !job.needs_exact_map());
        jobs.map(|job| Self::new(&job.words.replace("preserve=all", "preserve=mode")))
    }

    /// The same job with more words. The last word for an option counts.
    pub fn with(&self, words: &str) -> Self {
        Self::new(&format!("{self} {words}"))
    }

    pub fn operation(&self) -> Operation {
        match self.words.split(' ').next().unwrap() {
            "copy_file" => Operation::CopyFile,
            "copy_fd" => Operation::CopyFd,
            "copy_ranges" => Operation::CopyRanges,
            "copy_tree" => Operation::CopyTree,
            "merge" => Operation::Merge,
            "merge_in_place" => Operation::MergeInPlace,
            "seal" => Operation::Seal,
            "write_map" => Operation::WriteMap,
            "make_diff" => Operation::MakeDiff,
            "fold" => Operation::Fold,
            "compare" => Operation::Compare,
            "digest" => Operation::Digest,
            "dig_holes" => Operation::DigHoles,
            "usage" => Operation::Usage,
            "copy_stream" => Operation::CopyStream,
            "pack" => Operation::Pack,
            "unpack" => Operation::Unpack,
            other => panic!("{other} is no operation"),
        }
    }

    pub fn value<T: FromStr<Err: Debug>>(&self, option: &str) -> Option<T> {
        let mut words = self.words.rsplit(' ');
        let text = words.find_map(|word| word.strip_prefix(option)?.strip_prefix('='))?;
        Some(text.parse().unwrap())
    }

    /// Besides the options' own words, `sealed` and `ranges` say how the diffs are given.
    pub fn has(&self, word: &str) -> bool {
        self.words.split(' ').any(|it| it == word)
    }

    pub fn overwrites(&self) -> bool {
        self.has("overwrite")
    }

    /// Whether its result is a sealed diff.
    pub fn seals(&self) -> bool {
        match self.operation() {
            Operation::Seal | Operation::MakeDiff | Operation::Fold => !self.has("bare"),
            Operation::Unpack => self.has_archived_diff() && !self.has("bare"),
            _ => false,
        }
    }

    /// Whether success promises that the result is on the disk.
    pub fn is_durable(&self) -> bool {
        let by_default = match self.operation() {
            Operation::Merge
            | Operation::MergeInPlace
            | Operation::MakeDiff
            | Operation::Fold
            | Operation::Seal => true,
            _ => self.makes_a_file() && self.overwrites(),
        };
        self.value("sync").map_or(by_default, |sync: SyncMode| sync != SyncMode::None)
    }

    /// Whether the job is refused where the filesystem has no exact map, whatever it is given.
    pub fn needs_exact_map(&self) -> bool {
        self.operation() == Operation::WriteMap
            || self.operation() == Operation::Seal && !self.has("ranges")
            || self.has("bare")
            || self.value("sparse") == Some(Sparse::Exact)
    }

    /// Whether all that it gives is in its report.
    pub fn only_reads(&self) -> bool {
        matches!(self.operation(), Operation::Compare | Operation::Digest | Operation::Usage)
    }

    /// Whether its result is one new file, which gets its name last.
    pub fn makes_a_file(&self) -> bool {
        use Operation::*;
        matches!(self.operation(), CopyFile | Merge | MakeDiff | Fold | CopyStream | Pack | Unpack)
    }

    /// Whether its input is an archive of the folded diffs.
    pub fn has_archived_diff(&self) -> bool {
        self.value::<String>("archived").is_some()
    }

    pub fn takes_space(&self) -> bool {
        !self.only_reads() && self.operation() != Operation::DigHoles
    }

    pub fn copy_options(&self) -> CopyOptions<'static> {
        options!(self, CopyOptions, sparse, holes, allow_changes)
    }

    pub fn tree_options(&self) -> TreeOptions<'static> {
        options!(self, TreeOptions, sparse, holes, allow_changes)
    }

    pub fn merge_options(&self) -> MergeOptions<'static> {
        options!(self, MergeOptions, strategy, min_runs, max_padding)
    }
}

impl Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}
