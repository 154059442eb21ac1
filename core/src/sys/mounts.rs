//! The type and options of a mounted filesystem, which only `/proc` tells.

use std::fs::File;
use std::io::{BufRead, BufReader};

use rustix::fs::{major, minor};

/// A field of the first mount whose field number `key` has this value. `wanted` counts from the
/// dash, after which come the type, the device and the options. Spaces in them are escaped.
fn field(key: usize, value: &str, wanted: usize) -> Option<String> {
    let table = BufReader::new(File::open("/proc/thread-self/mountinfo").ok()?);
    let is_it = |line: &Vec<u8>| line.split(|it| *it == b' ').nth(key) == Some(value.as_bytes());
    let line = table.split(b'\n').map_while(Result::ok).find(is_it)?;
    Some(String::from_utf8_lossy(&line).split_once(" - ")?.1.split(' ').nth(wanted)?.to_owned())
}

/// The filesystem's own options for the mount with this id, still escaped.
pub(crate) fn mount_options(mount: u64) -> Option<Vec<String>> {
    Some(field(0, &mount.to_string(), 2)?.split(',').map(str::to_owned).collect())
}

/// The name of the driver that has this device number.
pub(crate) fn mount_type(device: u64) -> Option<String> {
    field(2, &format!("{}:{}", major(device), minor(device)), 0)
}

/// Whether a filesystem's device number stands for no block device.
pub(crate) fn is_anonymous(device: u64) -> bool {
    major(device) == 0
}
