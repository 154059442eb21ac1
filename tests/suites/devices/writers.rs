//! Each job that writes to a device, with inputs from which they all make the same image.

use std::fmt::Debug;
use std::fs;
use std::os::fd::BorrowedFd;
use std::path::{Path, PathBuf};

use holecopy::*;
use holecopy_tests::*;

use crate::disk::Disk;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    Copy,
    Merge,
    /// `copy_stream` of a file, which can be read twice.
    SaveFile,
    SaveStream,
    UnpackFile,
    UnpackStream,
}

use Writer::*;

pub const WRITERS: [Writer; 6] = [Copy, Merge, SaveFile, SaveStream, UnpackFile, UnpackStream];

/// The options that they share. It sets `overwrite`, unless it `spares`.
#[derive(Clone, Default)]
pub struct Ask<'a> {
    pub spares: bool,
    pub sync: Option<SyncMode>,
    pub cache: Cache,
    pub cancel: Option<CancelToken>,
    pub root: Option<BorrowedFd<'a>>,
    /// `unpack` has no such option.
    pub expect_digest: Option<Digest>,
}

macro_rules! asked {
    ($type:ident, $ask:ident $(, $more:ident)?) => {{
        let mut options = $type::new().overwrite(!$ask.spares).cache($ask.cache);
        (options.sync, options.destination_root) = ($ask.sync, $ask.root);
        options.cancel = $ask.cancel.clone();
        $(options.$more = $ask.$more;)?
        options
    }};
}

pub struct Inputs {
    pub image: Sample,
    pub base: Sample,
    pub diff: Sample,
    pub archive: PathBuf,
}

impl Inputs {
    /// The image is `base` with new bytes in its second page.
    pub fn new(directory: &Path, base: &Model) -> Self {
        let diff = Model::new(base.length()).data(PAGE, PAGE).create(directory.join("diff"));
        let (image, archive) =
            (base.merged(&diff).create(directory.join("image")), directory.join("archive"));
        pack(&[Member::image(&image.path)], &archive, &PackOptions::new().overwrite(true)).unwrap();
        Self { image, base: base.create(directory.join("base")), diff, archive }
    }

    /// An image of about 3 MiB and odd length, which begins and ends in a hole.
    pub fn usual(directory: &Path) -> Self {
        let runs = [(64 * KIB, 300 * KIB), (2 * MIB - PAGE, 3 * PAGE)];
        Self::new(directory, &Model::with_runs(3 * MIB + 777, runs))
    }

    /// Gives the report's `bytes_written`.
    pub fn write(&self, writer: Writer, to: &Path, ask: &Ask<'_>) -> Result<u64> {
        let (save, restore) =
            (asked!(StreamOptions, ask, expect_digest), asked!(UnpackOptions, ask));
        Ok(match writer {
            Copy => {
                copy_file(&self.image, to, &asked!(CopyOptions, ask, expect_digest))?.bytes_written
            }
            Merge => {
                let options = asked!(MergeOptions, ask, expect_digest);
                merge(&self.base, &[self.diff.diff()], to, &options)?.bytes_written
            }
            SaveFile => copy_stream(&self.image.path, to, &save)?.bytes_written,
            SaveStream => copy_stream(&mut self.image.open(), to, &save)?.bytes_written,
            UnpackFile => unpack(&self.archive, to, &restore)?.bytes_written,
            UnpackStream => {
                unpack(&mut &fs::read(&self.archive).unwrap()[..], to, &restore)?.bytes_written
            }
        })
    }
}

pub fn says_partly_written(error: &Error) -> bool {
    error.to_string().contains("partly written")
}

/// The job has failed in this way, has changed no byte, and does not say that it has.
#[track_caller]
pub fn assert_refused<T: Debug>(disk: &Disk, result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = assert_fails(result, kind);
    assert_mentions(&error, words);
    assert!(!says_partly_written(&error), "{error}");
    disk.assert_unchanged();
}
