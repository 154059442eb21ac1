//! The names that the members of an archive may have.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// The limit for files, and again for folders.
const MOST_MEMBERS: usize = 4096;
const DEEPEST: usize = 64;
/// For all the files' names together, which the manifest must hold.
const MOST_BYTES: usize = 1 << 20;

/// A member's name without any `./` before it, as `tar -c .` writes and `tar -t` shows.
pub(crate) fn plain_name(name: &OsStr) -> &OsStr {
    let mut name = name.as_bytes();
    while let Some(rest) = name.strip_prefix(b"./") {
        name = rest;
    }
    OsStr::from_bytes(name)
}

/// The name that another tool's member stands for. It may have doubled slashes, and `.` anywhere.
pub(crate) fn foreign_name(name: &[u8]) -> Vec<u8> {
    let parts = name.split(|byte| *byte == b'/').filter(|part| !matches!(*part, b"" | b"."));
    let root: &[u8] = if name.starts_with(b"/") { b"/" } else { b"" };
    [root, &Vec::from_iter(parts).join(&b'/')].concat()
}

/// The names that an archive has so far.
#[derive(Default)]
pub(crate) struct MemberNames {
    files: HashSet<Vec<u8>>,
    folders: HashSet<Vec<u8>>,
    bytes: usize,
}

const CLASH: &str = "one name stands for both a file and a folder";

impl MemberNames {
    /// Says why the name cannot be that of a further file, if it cannot.
    pub(crate) fn add(&mut self, name: &OsStr) -> Result<(), &'static str> {
        self.add_parents(name.as_bytes())?;
        self.bytes += name.len();
        if self.files.len() == MOST_MEMBERS {
            Err("there are more members than the limit of 4096")
        } else if self.bytes > MOST_BYTES {
            Err("the names have more bytes than the limit of 1 MiB in all")
        } else if self.folders.contains(name.as_bytes()) {
            Err(CLASH)
        } else if !self.files.insert(name.as_bytes().into()) {
            Err("two members have this name")
        } else {
            Ok(())
        }
    }

    /// As `add`. A folder may be named twice.
    pub(crate) fn add_folder(&mut self, name: &OsStr) -> Result<(), &'static str> {
        self.add_parents(name.as_bytes()).and_then(|()| self.note_folder(name.as_bytes()))
    }

    fn note_folder(&mut self, name: &[u8]) -> Result<(), &'static str> {
        if self.files.contains(name) {
            Err(CLASH)
        } else if self.folders.insert(name.into()) && self.folders.len() > MOST_MEMBERS {
            Err("there are more folders than the limit of 4096")
        } else {
            Ok(())
        }
    }

    /// Checks a name's form, and notes the folders above it.
    fn add_parents(&mut self, name: &[u8]) -> Result<(), &'static str> {
        let parts = || name.split(|byte| *byte == b'/');
        if name.len() > 4095 || parts().any(|part| part.len() > 255) {
            return Err("a name may have at most 255 bytes in each part, and 4095 in all");
        } else if name.starts_with(b"/") || parts().any(|part| part == b"..") {
            return Err("a name must not lead out of the folder, by .. or from /");
        } else if name.contains(&0) || parts().any(|part| matches!(part, b"" | b".")) {
            return Err("a name must have no NUL, and no part that is empty or a dot");
        } else if parts().count() > DEEPEST {
            return Err("a name may have at most 64 parts");
        } else if name.starts_with(b".holecopy-") {
            return Err("names that begin with .holecopy- are reserved");
        }
        (0..name.len())
            .filter(|at| name[*at] == b'/')
            .try_for_each(|at| self.note_folder(&name[..at]))
    }
}
