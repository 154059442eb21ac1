//! The options of a mounted filesystem, which only `/proc` tells.

use std::fs::File;
use std::io::{BufRead, BufReader};

/// The filesystem's own options for the mount with this id, still escaped.
pub(crate) fn mount_options(mount: u64) -> Option<Vec<String>> {
    let table = BufReader::new(File::open("/proc/thread-self/mountinfo").ok()?);
    let id = format!("{mount} ");
    let line = table.split(b'\n').map_while(Result::ok).find(|it| it.starts_with(id.as_bytes()))?;
    let line = String::from_utf8_lossy(&line);
    // After the dash come the type, the device and the options. Spaces in them are escaped.
    let options = line.split_once(" - ")?.1.split(' ').nth(2)?;
    Some(options.split(',').map(str::to_owned).collect())
}
