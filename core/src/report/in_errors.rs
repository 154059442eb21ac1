//! The reports that errors carry.

use super::{CopyReport, MergeReport, TreeReport};
use crate::error::Error;

impl Error {
    /// What `copy_file`, `copy_fd` or `copy_ranges` had done when it failed.
    pub fn copy_report(&self) -> Option<&CopyReport> {
        self.report()
    }

    /// What `merge` or `merge_in_place` had done when it failed.
    pub fn merge_report(&self) -> Option<&MergeReport> {
        self.report()
    }

    /// What `copy_tree` had done when it failed.
    pub fn tree_report(&self) -> Option<&TreeReport> {
        self.report()
    }
}
