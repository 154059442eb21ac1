//! Standard input, which `-` stands for.

use std::io::{self, IsTerminal};
use std::os::fd::BorrowedFd;
use std::path::{Path, PathBuf};

use holecopy::{Error, FileRef, Result};

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Standard input, unless it is a terminal, where the command would seem to hang.
pub fn standard_input() -> Result<BorrowedFd<'static>> {
    if io::stdin().is_terminal() {
        return Err(Error::invalid_argument("standard input is a terminal; pipe the bytes in"));
    }
    Ok(rustix::stdio::stdin())
}

pub fn at_most_one_dash<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    match paths.into_iter().filter(|path| is_dash(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(Error::invalid_argument("only one file can come from standard input")),
    }
}

/// A path, where `-` is standard input.
pub fn input(path: &Path) -> Result<FileRef<'_>> {
    if is_dash(path) { standard_input().map(Into::into) } else { Ok(path.into()) }
}
