//! Who this thread is, and which owners it can see. Only `/proc` tells.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::sync::OnceLock;

const CAP_FOWNER: u32 = 3;

/// The user and the group that stand in for an owner who has no id here.
pub(crate) fn overflow_ids() -> [u32; 2] {
    static IDS: OnceLock<[u32; 2]> = OnceLock::new();
    let read = |path| fs::read_to_string(path).ok()?.trim().parse().ok();
    let paths = ["/proc/sys/kernel/overflowuid", "/proc/sys/kernel/overflowgid"];
    *IDS.get_or_init(|| paths.map(|path| read(path).unwrap_or(65534)))
}

/// Whether an owner may lack an id here: the user namespace maps only some, or the mount with this
/// id has a map of its own. `None` without `/proc`.
pub(crate) fn may_hide_owners(mount: Option<u64>) -> Option<bool> {
    for path in ["/proc/thread-self/uid_map", "/proc/thread-self/gid_map"] {
        // A kernel without user namespaces has no such file.
        let Ok(map) = fs::read_to_string(path) else { continue };
        let lengths =
            map.lines().filter_map(|it| it.split_whitespace().nth(2)?.parse::<u64>().ok());
        if lengths.sum::<u64>() < u32::MAX.into() {
            return Some(true);
        }
    }
    let mounts = BufReader::new(File::open("/proc/thread-self/mountinfo").ok()?);
    let Some(id) = mount.map(|mount| format!("{mount} ")) else { return Some(false) };
    let line = mounts.split(b'\n').map_while(Result::ok).find(|it| it.starts_with(id.as_bytes()));
    let options = line.as_ref().and_then(|line| line.split(|byte| *byte == b' ').nth(5));
    Some(options.is_some_and(|it| it.split(|byte| *byte == b',').any(|it| it == b"idmapped")))
}

/// Whether this thread has an owner's rights over what any of these users owns. `None` without
/// `/proc`.
pub(crate) fn acts_as_owner(users: [u32; 2]) -> Option<bool> {
    let status = fs::read("/proc/thread-self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    // Of the four user ids, the last is the one for files.
    let field = |key| status.lines().find_map(|it| it.strip_prefix(key))?.split_whitespace().last();
    let capabilities = u64::from_str_radix(field("CapEff:")?, 16).ok()?;
    Some(capabilities >> CAP_FOWNER & 1 != 0 || users.contains(&field("Uid:")?.parse().ok()?))
}
