//! Why a file's map is not exact. It counts as exact only if no such reason is found.

use super::fiemap::Fiemap;
use super::seeks::Seeks;
use crate::control::Control;
use crate::error::{Op, Result, describe};
use crate::file::{File, MapSource, lies_on_no_disk, overlay_layers};
use crate::sys::{self, Errno};
use crate::values::{Extent, PAGE};

/// How many extents on either side of a window are looked at for signs of preallocation.
const EXTENTS_OUTSIDE: usize = 1024;

pub(super) enum Flaw {
    Foreign(&'static str),
    ForeignLayer,
    HugePages,
    HiddenHoles,
    LargeBlocks(u64),
    Dax,
    NoFiemap(Errno),
    Preallocated,
}

impl Flaw {
    pub(super) fn describe(&self, name: &str) -> String {
        match self {
            Self::Foreign(it) => format!("its filesystem ({it}) does not report holes exactly"),
            Self::ForeignLayer => "its layer of the overlay is not ext4, XFS or btrfs".to_owned(),
            Self::HugePages => "its filesystem (tmpfs) keeps it in huge pages".to_owned(),
            Self::HiddenHoles => format!("its filesystem ({name}) does not report holes"),
            Self::LargeBlocks(size) => {
                format!("its filesystem ({name}) has blocks of {size} bytes, larger than a page")
            }
            Self::Dax => format!("its filesystem ({name}) maps it directly (DAX)"),
            Self::NoFiemap(errno) => {
                format!("its filesystem ({name}) does not list its extents ({})", describe(*errno))
            }
            Self::Preallocated => format!(
                "it was preallocated, and its filesystem ({name}) may then show zeros that were \
                 never written as data"
            ),
        }
    }

    /// Judges what can be told without the file's extents. If it finds no flaw, it says whether the
    /// filesystem fills the gaps of a preallocated file.
    pub(super) fn of_filesystem(file: &File<'_>) -> Result<bool, Self> {
        let (status, mut block_size) = (&file.status, file.capabilities.block_size);
        let fills_gaps = match file.capabilities.map_source {
            MapSource::None => return Err(Self::Foreign(file.capabilities.name)),
            MapSource::Seeks => return of_tmpfs(file).map_or(Ok(false), Err),
            MapSource::Fiemap => file.capabilities.fills_gaps,
            MapSource::Layers => {
                let layers = overlay_layers(status);
                // A file that lies on a layer without FIEMAP gives itself away further on.
                for layer in layers.iter().flatten().filter(|layer| !layer.lacks_fiemap) {
                    if layer.map_source != MapSource::Fiemap {
                        return Err(Self::Foreign(layer.name));
                    }
                    block_size = block_size.max(layer.block_size);
                }
                if layers.iter().any(Option::is_none) {
                    // The file's status is that of its own layer, though this is out of sight.
                    if lies_on_no_disk(status) {
                        return Err(Self::ForeignLayer);
                    }
                    block_size = block_size.max(status.io_size);
                }
                layers.iter().any(|layer| layer.is_none_or(|layer| layer.fills_gaps))
            }
        };
        match block_size > PAGE {
            true => Err(Self::LargeBlocks(block_size)),
            false if status.is_dax => Err(Self::Dax),
            false => Ok(fills_gaps),
        }
    }

    /// Judges the map within a window. The time it takes follows the window, not the file.
    pub(super) fn of(
        file: &File<'_>,
        window: Extent,
        control: &Control<'_>,
    ) -> Result<Option<Self>> {
        let fills_gaps = match Self::of_filesystem(file) {
            Ok(fills_gaps) if file.capabilities.map_source != MapSource::Seeks => fills_gaps,
            judged => return Ok(judged.err()),
        };
        let stretches = match fills_gaps {
            true => &[
                (window.offset, window.end(), usize::MAX),
                (0, window.offset, EXTENTS_OUTSIDE),
                (window.end(), file.status.length, EXTENTS_OUTSIDE),
            ][..],
            // This only shows that FIEMAP works.
            false => &[(0, 1, 1)],
        };
        for &(start, end, most) in stretches {
            let mut disk = Fiemap::new(start, end, true);
            for _ in 0..most {
                control.checkpoint()?;
                match disk.next(file) {
                    Ok(Some(extent)) if fills_gaps && extent.is_unwritten() => {
                        // A page that is on its way to the disk is unwritten too.
                        file.check_unchanged()?;
                        return Ok(Some(Self::Preallocated));
                    }
                    Ok(Some(_)) => {}
                    Ok(None) => break,
                    Err(errno) if sys::is_missing(errno) => return Ok(Some(Self::NoFiemap(errno))),
                    Err(errno) => return Err(file.name.failed(Op::Map, errno)),
                }
            }
        }
        Ok(None)
    }
}

/// A sandbox such as gVisor has a tmpfs of its own, whose seeks fail or call everything data.
fn of_tmpfs(file: &File<'_>) -> Option<Flaw> {
    if file.status.io_size > PAGE {
        return Some(Flaw::HugePages);
    }
    match Seeks::new(file.status.length, false).run_from(file, 0, &|| false) {
        Ok(first) if first.is_none_or(|run| run.length <= file.status.allocated) => None,
        _ => Some(Flaw::HiddenHoles),
    }
}
