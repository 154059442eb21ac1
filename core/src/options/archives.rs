//! As `check`, for archives and streams.

use super::check::{limits, new_file, refuse};
use super::digest::WantedDigest;
use super::generated::{PackOptions, StreamOptions, UnpackOptions};
use crate::error::Result;
use crate::values::{Compression, LONGEST_FILE};

impl PackOptions<'_> {
    pub(crate) fn check(&self, is_to_path: bool) -> Result<()> {
        limits(self.workers, self.rate_limit)?;
        new_file(self.mode, None)?;
        refuse(
            self.level.is_some_and(|it| !(1..=19).contains(&it)),
            "`level` must be from 1 to 19",
        )?;
        refuse(
            self.level.is_some() && self.compression == Compression::None,
            "`level` does not apply to `compression=none`",
        )?;
        refuse(
            !is_to_path && (self.overwrite || self.mode.is_some()),
            "`overwrite` and `mode` apply only to an archive that is a path",
        )
    }
}

impl UnpackOptions<'_> {
    pub(crate) fn check(&self) -> Result<()> {
        limits(self.workers, self.rate_limit)?;
        refuse(
            (self.list || self.verify) && (self.overwrite || self.sync.is_some()),
            "`overwrite` and `sync` do not apply with `list` or `verify`, which write nothing",
        )
    }
}

impl StreamOptions<'_> {
    pub(crate) fn check(&self) -> Result<Option<WantedDigest>> {
        limits(None, self.rate_limit)?;
        new_file(self.mode, None)?;
        refuse(self.length > Some(LONGEST_FILE), "`length` is more than a file can have")?;
        WantedDigest::of(self.digest, self.expect_digest, self.algorithm)
    }
}
