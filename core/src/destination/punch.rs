//! Making a hole, in calls that are short enough for a cancel.

use crate::control::Control;
use crate::error::Result;
use crate::file::File;
use crate::sys::{self, Errno, SeekFrom};
use crate::values::Extent;

/// A call takes as long as it has extents to free, and this much holds at most a few thousand.
const STEP: u64 = 16 << 20;

/// Where holes cannot be told from data, a huge range is cut into no more calls than this.
const MOST_BLIND_STEPS: u64 = 1024;

/// Gives `false` if the filesystem will not, and then any part of the range may be left.
pub(crate) fn punch(control: &Control<'_>, file: &File<'_>, range: Extent) -> Result<bool> {
    let mut at = range.offset;
    while at < range.end() {
        control.checkpoint()?;
        // What is a hole already costs nothing, so the step begins at the next data.
        let is_long = range.end() - at > STEP;
        let reach = match (is_long && file.capabilities.has_true_sizes)
            .then(|| file.seek(SeekFrom::Data(at)))
        {
            Some(Ok(data)) => data.max(at) + STEP,
            Some(Err(Errno::NXIO)) => u64::MAX,
            _ => at + STEP.max(range.length / MOST_BLIND_STEPS),
        };
        let end = if reach < range.end() { reach / (STEP / 2) * (STEP / 2) } else { range.end() };
        if sys::punch(file.fd(), at, end - at).is_err() {
            return Ok(false);
        }
        at = end;
    }
    Ok(true)
}
