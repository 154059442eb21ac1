//! The entries that a tree's workers count.

use crate::control::Counter;
use crate::report::TreeReport;

#[derive(Default)]
pub(super) struct EntryCounts {
    pub files: Counter,
    pub directories: Counter,
    pub symlinks: Counter,
    pub hardlinks: Counter,
    pub fifos: Counter,
    pub sockets: Counter,
    pub devices: Counter,
    pub excluded: Counter,
    pub skipped: Counter,
}

impl EntryCounts {
    pub(super) fn report(&self) -> TreeReport {
        TreeReport {
            files: self.files.get(),
            directories: self.directories.get(),
            symlinks: self.symlinks.get(),
            hardlinks: self.hardlinks.get(),
            fifos: self.fifos.get(),
            sockets: self.sockets.get(),
            devices: self.devices.get(),
            excluded: self.excluded.get(),
            skipped: self.skipped.get(),
            ..TreeReport::default()
        }
    }
}
