//! Why a file's map is not exact. It counts as exact only if no such reason is found.

use super::fiemap::Fiemap;
use super::seeks::Seeks;
use crate::control::Control;
use crate::error::{Op, Result, describe};
use crate::file::{File, Kind, lies_on_no_disk, overlay_layers};
use crate::range::{Extent, PAGE};
use crate::sys::{self, Errno};

/// How many extents on either side of a window are looked at for signs of preallocation.
const EXTENTS_OUTSIDE: usize = 1024;

pub(super) enum Flaw {
    Foreign(Kind),
    ForeignLayer,
    HugePages,
    HiddenHoles,
    LargeBlocks(u64),
    Dax,
    NoFiemap(Errno),
    Preallocated,
}

impl Flaw {
    pub(super) fn describe(&self, kind: Kind) -> String {
        let name = kind.name();
        match self {
            Self::Foreign(it) => {
                format!("its filesystem ({}) does not report holes exactly", it.name())
            }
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

    /// Judges the map within a window. The time it takes follows the window, not the file.
    pub(super) fn of(
        file: &File<'_>,
        window: Extent,
        seeks: &mut Seeks,
        control: &Control<'_>,
    ) -> Result<Option<Self>> {
        let (status, mut block_size) = (&file.status, file.filesystem.block_size);
        let fills_gaps = match file.kind() {
            Kind::Tmpfs => return Ok(of_tmpfs(file, seeks)),
            Kind::Ext4 => true,
            Kind::Xfs | Kind::Btrfs => false,
            Kind::Overlay => {
                let layers = overlay_layers(status);
                let on_disks = layers.iter().flatten().filter(|it| it.kind.is_disk());
                block_size = on_disks.map(|it| it.block_size).fold(block_size, u64::max);
                let layers: Vec<_> = layers.iter().map(|layer| layer.map(|it| it.kind)).collect();
                // A file that lies on one of these two gives itself away: they have no FIEMAP.
                let is_harmless = |it: &Kind| matches!(it, Kind::Tmpfs | Kind::Other("squashfs"));
                let mut kinds = layers.iter().flatten();
                if let Some(&foreign) = kinds.find(|it| !it.is_disk() && !is_harmless(it)) {
                    return Ok(Some(Self::Foreign(foreign)));
                } else if layers.contains(&None) {
                    // The file's status is that of its own layer, though this is out of sight.
                    if lies_on_no_disk(status) {
                        return Ok(Some(Self::ForeignLayer));
                    }
                    block_size = block_size.max(status.io_size);
                }
                layers.iter().any(|layer| matches!(layer, None | Some(Kind::Ext4)))
            }
            foreign => return Ok(Some(Self::Foreign(foreign))),
        };
        if block_size > PAGE {
            return Ok(Some(Self::LargeBlocks(block_size)));
        } else if status.is_dax {
            return Ok(Some(Self::Dax));
        }
        let stretches = match fills_gaps {
            true => &[
                (window.offset, window.end(), usize::MAX),
                (0, window.offset, EXTENTS_OUTSIDE),
                (window.end(), status.length, EXTENTS_OUTSIDE),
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
fn of_tmpfs(file: &File<'_>, seeks: &mut Seeks) -> Option<Flaw> {
    if file.status.io_size > PAGE {
        return Some(Flaw::HugePages);
    }
    match seeks.run_from(file, 0, &|| false) {
        Ok(first) if first.is_none_or(|run| run.length <= file.status.allocated) => None,
        _ => Some(Flaw::HiddenHoles),
    }
}
