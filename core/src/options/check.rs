//! Refuses options that cannot apply, or that contradict each other, before any file is opened.

use super::{Common, CopyOptions, MergeOptions, TreeOptions, WantedDigest};
use crate::error::{Error, Result};
use crate::values::{Holes, PAGE, Preserve, Reflink, Sparse, Strategy};

const LARGEST_GRANULE: u64 = 1 << 30;

pub(crate) fn refuse(wrong: bool, message: &str) -> Result<()> {
    if wrong { Err(Error::of_options(message)) } else { Ok(()) }
}

pub(crate) fn limits(&Common { workers, rate_limit, requests, .. }: &Common<'_>) -> Result<()> {
    refuse(workers == Some(0), "`workers` must be at least 1")?;
    refuse(requests == Some(0), "`requests` must be at least 1")?;
    refuse(rate_limit == Some(0), "`rate_limit` must be at least 1 byte a second")
}

fn layout(reflink: Reflink, sparse: Sparse, holes: Holes) -> Result<()> {
    refuse(
        reflink == Reflink::Always && sparse == Sparse::Never,
        "`reflink=always` contradicts `sparse=never`: a clone keeps the source's holes",
    )?;
    refuse(
        sparse == Sparse::Exact && holes == Holes::Ignore,
        "`sparse=exact` contradicts `holes=ignore`: it reproduces the source's map",
    )
}

pub(crate) fn new_file(mode: Option<u32>, preserve: Option<Preserve>) -> Result<()> {
    refuse(
        mode.is_some_and(|mode| mode > 0o7777),
        "`mode` must be permission bits, 0 to 7777 octal",
    )?;
    refuse(
        mode.is_some() && preserve.is_some_and(|set| set.contains(Preserve::MODE)),
        "`mode` contradicts `preserve=mode`: give one of them",
    )
}

fn existing_file(overwrite: bool, mode: Option<u32>, preserve: Option<Preserve>) -> Result<()> {
    let given =
        [(overwrite, "overwrite"), (mode.is_some(), "mode"), (preserve.is_some(), "preserve")];
    match given.iter().find(|(set, _)| *set) {
        Some((_, option)) => Err(Error::of_options(format!(
            "`{option}` does not apply to a file that is changed in place: it keeps its own name \
             and metadata"
        ))),
        None => Ok(()),
    }
}

impl CopyOptions<'_> {
    pub(crate) fn wanted_digest(&self) -> Result<Option<WantedDigest>> {
        let wanted = WantedDigest::of(self.digest, self.expect_digest, self.algorithm)?;
        let message =
            "`allow_changes` contradicts a digest, which is of a source that stays as it is";
        refuse(wanted.is_some() && self.allow_changes, message).map(|()| wanted)
    }

    pub(crate) fn check_for_new_file(&self) -> Result<()> {
        layout(self.reflink, self.sparse, self.holes)?;
        self.wanted_digest()?;
        refuse(self.overwrite && self.no_clobber, "`no_clobber` contradicts `overwrite`")?;
        new_file(self.mode, self.preserve)
    }

    pub(crate) fn check_for_open_file(&self) -> Result<()> {
        existing_file(self.overwrite, self.mode, self.preserve)?;
        refuse(
            self.source_root.or(self.destination_root).is_some(),
            "`source_root` and `destination_root` do not apply to files that are open already",
        )?;
        refuse(
            self.no_clobber || self.keep_symlink,
            "`no_clobber` and `keep_symlink` do not apply to files that are open already",
        )?;
        self.check_for_new_file()
    }
}

impl MergeOptions<'_> {
    /// The options with which `merge_in_place` stands in for Firecracker's rebase tools.
    ///
    /// It has their rules for length, and never spends space on granules. The base may itself be a
    /// diff, whose holes granules would fill with zeros that a later merge takes for changes.
    pub fn for_rebase() -> Self {
        Self::new().min_runs(u64::MAX).allow_resize(true)
    }

    pub(crate) fn check_for_new_file(&self) -> Result<()> {
        refuse(self.allow_in_use, "`allow_in_use` applies only to a merge in place")?;
        self.check()
    }

    fn check(&self) -> Result<()> {
        new_file(self.mode, self.preserve)?;
        self.wanted_digest()?;
        refuse(
            self.granule.is_some_and(|g| g == 0 || g > LARGEST_GRANULE || !g.is_multiple_of(PAGE)),
            "`granule` must be a multiple of 4 KiB, from 4 KiB to 1 GiB",
        )?;
        refuse(
            self.strategy != Strategy::Auto && self.min_runs.or(self.max_padding).is_some(),
            "`min_runs` and `max_padding` apply only to `strategy=auto`",
        )
    }

    pub(crate) fn wanted_digest(&self) -> Result<Option<WantedDigest>> {
        WantedDigest::of(self.digest, self.expect_digest, self.algorithm)
    }

    pub(crate) fn check_for_in_place(&self) -> Result<()> {
        existing_file(self.overwrite, self.mode, self.preserve)?;
        refuse(
            self.reflink == Reflink::Always,
            "`reflink=always` does not apply to a merge in place: the base is not copied",
        )?;
        self.check()
    }
}

impl TreeOptions<'_> {
    /// Whether the copy may go into directories that have entries already.
    pub(crate) fn reuses_directories(&self) -> bool {
        self.overwrite || self.no_clobber
    }

    pub(crate) fn check(&self) -> Result<()> {
        layout(self.reflink, self.sparse, self.holes)?;
        refuse(self.overwrite && self.no_clobber, "`no_clobber` contradicts `overwrite`")?;
        refuse(self.write_through && !self.overwrite, "`write_through` needs `overwrite`")?;
        refuse(
            self.follow_symlinks && self.source_root.is_some(),
            "`follow_symlinks` contradicts `source_root`: a link could lead out of it",
        )?;
        refuse(
            !self.xattr_exclude.is_empty()
                && self.preserve.is_some_and(|set| !set.contains(Preserve::XATTRS)),
            "`xattr_exclude` does not apply unless xattrs are preserved",
        )
    }
}
