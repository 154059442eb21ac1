//! As `check`, for archives and streams.

use std::ffi::OsStr;
use std::path::Path;

use super::check::{new_file, refuse};
use super::digest::WantedDigest;
use super::generated::{PackOptions, StreamOptions, UnpackOptions};
use crate::error::{ErrorKind, Name, Op, Result};
use crate::values::{Compression, LONGEST_FILE, Sparse};

const OTHER_FORMATS: [&str; 12] =
    ["gz", "tgz", "xz", "txz", "bz2", "tbz", "tbz2", "lz4", "lz", "lzma", "zip", "7z"];

impl PackOptions<'_> {
    /// Gives the level of zstd, or `None` for a plain tar. `path` is the archive's, if it has one.
    pub(crate) fn check(&self, path: Option<&Path>) -> Result<Option<i32>> {
        new_file(self.mode, None)?;
        let ending = path.and_then(Path::extension).map(OsStr::to_ascii_lowercase);
        let is_plain = match (self.compression, ending.as_deref().and_then(OsStr::to_str), path) {
            (Compression::Auto, Some(ending), Some(path)) if OTHER_FORMATS.contains(&ending) => {
                let cause = "its name is that of a format which is not written; end it in .tar.zst \
                             or .tar";
                return Err(Name::Path(path).refused(
                    Op::Create,
                    ErrorKind::InvalidArgument,
                    cause,
                ));
            }
            (Compression::Auto, ending, _) => ending == Some("tar"),
            (compression, ..) => compression == Compression::None,
        };
        refuse(self.length > Some(LONGEST_FILE), "`length` is more than a file can have")?;
        refuse(
            self.level.is_some_and(|it| !(1..=19).contains(&it)),
            "`level` must be from 1 to 19",
        )?;
        refuse(
            self.level.is_some() && is_plain,
            "`level` does not apply to `compression=none`, which a name that ends in .tar implies",
        )?;
        refuse(
            path.is_none() && (self.overwrite || self.mode.is_some()),
            "`overwrite` and `mode` apply only to an archive that is a path",
        )?;
        Ok((!is_plain).then_some(self.level.unwrap_or(1) as i32))
    }
}

impl UnpackOptions<'_> {
    pub(crate) fn check(&self) -> Result<()> {
        refuse(
            self.sparse == Sparse::Exact,
            "`sparse=exact` does not apply here: a diff always keeps its map",
        )?;
        refuse(
            self.sparse == Sparse::Never && self.bare,
            "`sparse=never` contradicts `bare`, whose meaning lies in its holes",
        )?;
        refuse(
            self.in_memory.is_empty() != self.on_bytes.is_none(),
            "`in_memory` and `on_bytes` need each other",
        )?;
        refuse(
            !self.in_memory.is_empty() && self.list && !self.verify,
            "`in_memory` does not apply with `list`, which reads no data",
        )?;
        refuse(
            (self.list || self.verify) && (self.overwrite || self.sync.is_some()),
            "`overwrite` and `sync` do not apply with `list` or `verify`, which write nothing",
        )
    }
}

impl StreamOptions<'_> {
    pub(crate) fn check(&self) -> Result<Option<WantedDigest>> {
        new_file(self.mode, None)?;
        refuse(self.length > Some(LONGEST_FILE), "`length` is more than a file can have")?;
        refuse(
            self.sparse == Sparse::Exact,
            "`sparse=exact` does not apply to a stream, which has no map",
        )?;
        WantedDigest::of(self.digest, self.expect_digest, self.algorithm)
    }
}
