//! What to do instead, where a habit from `cp` or from another job fails.

use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind::MissingRequiredArgument;
use clap::error::{ContextKind, ContextValue};
use holecopy::{Error, ErrorKind, escape};

const DASH: &str = "`-` is a file's name here; to save standard input, use `holecopy write DST`";

pub const DEVICE: &str = "to copy what a block device holds, leave out -r and -a";

/// Replaces clap's tip about a line that did not parse, if there is a better one.
pub fn added(error: clap::Error, arguments: &[OsString]) -> clap::Error {
    let argument = match error.get(ContextKind::InvalidArg) {
        Some(ContextValue::String(wrong)) => wrong,
        Some(ContextValue::Strings(missing)) if missing.len() == 1 => &missing[0],
        _ => return error,
    };
    let flag = argument.split([' ', '=']).next().unwrap_or_default();
    let job = arguments.get(1).and_then(|job| job.to_str()).unwrap_or_default();
    let (is_copy, is_missing) = (job == "copy", error.kind() == MissingRequiredArgument);
    let is_bare = arguments.iter().any(|it| it == flag);
    let tip = match flag {
        "--reflink" if is_bare => {
            "cp's bare --reflink is --reflink=always here; the default, auto, clones where it can"
        }
        "--preserve" if is_bare && is_copy => "cp's bare --preserve is -p here",
        "<DIFF>..." if job == "merge" => {
            "only a base in an archive needs none, with --base-from-archive"
        }
        "--parent" if is_missing => {
            "name the archive with --parent=FILE, and only a member of it after --parent-from-archive="
        }
        "--from-archives" if is_missing && job != "fold" => {
            "--member names a diff; name a base with --base-from-archive=MEMBER"
        }
        "-o" | "--output" if job == "read" => {
            "read prints to standard output; merge makes a file, with holes"
        }
        "-o" | "--output" if job == "seal" => {
            "seal works in place; fold makes a sealed copy of a diff"
        }
        "--in-memory" if job == "unpack" => "--to-stdout prints a member",
        _ if !is_copy => return error,
        "-L" | "--dereference" => "to copy what a tree's links point to, use --follow-symlinks",
        "-d" | "-P" | "--no-dereference" => "-a copies a symlink as a link",
        "-x" => "use --one-file-system",
        "-i" | "--interactive" => "nothing is replaced without -f, and -n skips what exists",
        "-u" | "--update" => "times are not compared; -n skips what exists, and -f replaces it",
        "-l" | "-s" | "--link" | "--symbolic-link" => "to make a link, use ln",
        _ => return error,
    };
    // Clap prints tips only for some kinds of error.
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    clap::Error::raw(error.kind(), format!("{cause}\n\n  tip: {tip}\n"))
}

/// For a file that could not be copied.
pub fn for_file(error: &Error, source: &Path) -> Option<String> {
    let is_stdin = source == Path::new("-") || source == Path::new("/dev/stdin");
    match error.kind() {
        _ if error.path() != Some(source) => None,
        ErrorKind::WrongType if error.errno() == libc::EISDIR => {
            Some("add -r to copy a directory with all that is in it".into())
        }
        ErrorKind::NotFound if source == Path::new("-") => Some(DASH.into()),
        ErrorKind::WrongType if is_stdin => {
            Some("to save standard input, use `holecopy write DST`".into())
        }
        _ => None,
    }
}

/// For a tree that was begun and not finished.
pub fn partial_tree(destination: &Path) -> String {
    let name = escape(destination);
    format!("{name} stays, partial; remove it, or complete it with the same command and -f")
}
