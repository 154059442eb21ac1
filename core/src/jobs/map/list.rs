//! `extents`.

use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::path::PathBuf;

use crate::control::Control;
use crate::error::{Name, Result};
use crate::extent::DiffMap;
use crate::file::{File, Root};
use crate::options::ExtentsOptions;
use crate::source::{open_live_source, refuse_broken_seal, unsealed};
use crate::values::{Accuracy, Extent, FileRef, Phase};
use crate::workers::cancellably;

const ROLE: &str = "the file";

/// Lists the data of a file within a window, which is `..` for all of it.
///
/// This is the map that a merge would use, so for a sealed diff it is the seal's. It streams, and reads no data but for a sample of the
/// holes on a filesystem that is not known to be right. Dirty pages are written out first. The
/// options can show and stop that, and the look through a file of millions of extents on ext4.
///
/// The list has a descriptor of its own. Dropping it closes that, which, like any `close`, releases
/// the process's `fcntl` record locks on the file.
///
/// ```no_run
/// let map = holecopy::extents("mem.diff", .., &holecopy::ExtentsOptions::new())?;
/// println!("the map is {}", map.accuracy());
/// for extent in map {
///     println!("{:?}", extent?);
/// }
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn extents<'a>(
    file: impl Into<FileRef<'a>>,
    window: impl RangeBounds<u64>,
    options: &ExtentsOptions<'_>,
) -> Result<Extents> {
    let control = Control::new(&options.common());
    cancellably(&control, || open(file.into(), window, &control))
}

fn open(
    file: FileRef<'_>,
    window: impl RangeBounds<u64>,
    control: &Control<'_>,
) -> Result<Extents> {
    control.enter(Phase::Map)?;
    let source = unsealed(open_live_source(Root::source(control), file, ROLE)?, control)?;
    refuse_broken_seal(&*source, None, control)?;
    let (path, length) =
        (if let FileRef::Path(path) = file { Some(path.into()) } else { None }, source.length());
    let map = source.diff_map(window_within(window, length), control)?;
    let file = source.mapped_file().map(|file| file.detach(ROLE)).transpose()?;
    control.finish();
    Ok(Extents { file, path, length, map, failed: false })
}

pub(crate) fn window_within(window: impl RangeBounds<u64>, length: u64) -> Extent {
    let start = match window.start_bound() {
        Bound::Included(start) => *start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match window.end_bound() {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(end) => *end,
        Bound::Unbounded => u64::MAX,
    };
    Extent::between(start.min(end).min(length), end.min(length))
}

/// The runs of data in a file, in order. It ends after its first error.
pub struct Extents {
    file: Option<File<'static>>,
    path: Option<PathBuf>,
    length: u64,
    map: DiffMap,
    failed: bool,
}

impl Extents {
    pub(crate) fn of_image(runs: Vec<Extent>, length: u64) -> Self {
        Self { file: None, path: None, length, map: DiffMap::of_image(runs, length), failed: false }
    }

    /// How far the map can be trusted.
    pub fn accuracy(&self) -> Accuracy {
        self.map.accuracy
    }

    /// Why the map is not exact.
    pub fn reason(&self) -> Option<&str> {
        self.map.reason.as_deref()
    }

    /// The length of the whole file.
    pub fn file_length(&self) -> u64 {
        self.length
    }
}

impl Iterator for Extents {
    type Item = Result<Extent>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let name = self.path.as_deref().map_or(Name::Role(ROLE), Name::Path);
        self.map.next(self.file.as_ref(), name).inspect_err(|_| self.failed = true).transpose()
    }
}

impl fmt::Debug for Extents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extents")
            .field("accuracy", &self.accuracy())
            .field("file_length", &self.file_length())
            .finish_non_exhaustive()
    }
}
