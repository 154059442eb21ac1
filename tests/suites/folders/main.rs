//! Archives whose names have folders, and members that are bytes in memory.

mod bad_names;
#[allow(dead_code)]
#[path = "../archives/crafted.rs"]
mod crafted;
mod failures;
mod in_memory;
mod round_trip;
mod stock_tools;

use std::fs;
use std::path::{Path, PathBuf};

use holecopy::*;
use holecopy_tests::*;

fn new_directory(parent: &Path, name: &str) -> PathBuf {
    let path = parent.join(name);
    let _ = fs::remove_dir_all(&path);
    fs::create_dir(&path).map(|()| path).unwrap()
}

/// All that lies beneath a directory, sorted. A folder ends in a slash.
fn listing(directory: &Path) -> Vec<String> {
    let with_contents = |name: String| {
        let path = directory.join(&name);
        if !fs::symlink_metadata(&path).unwrap().is_dir() {
            return vec![name];
        }
        let inner = [String::new()].into_iter().chain(listing(&path));
        inner.map(|it| format!("{name}/{it}")).collect()
    };
    names_in(directory).into_iter().flat_map(with_contents).collect()
}

/// A plain archive of ours, in which each member holds its own name.
fn ours(names: &[&str]) -> Vec<u8> {
    let (members, mut bytes) =
        (Vec::from_iter(names.iter().map(|it| Member::bytes(it, *it))), Vec::new());
    pack(&members, &mut bytes, &PackOptions::new().compression(Compression::None)).unwrap();
    bytes
}

/// As `ours`, by another tool. A name that ends in a slash is a folder.
fn theirs(names: &[impl AsRef<str>]) -> Vec<u8> {
    let member = |name: &str| {
        let rest = if name.ends_with('/') {
            crafted::entry("-", b'5', 0, &[])
        } else {
            crafted::file("-", name)
        };
        [crafted::entry("long name", b'L', name.len() as u64, name.as_bytes()), rest].concat()
    };
    names.iter().flat_map(|it| member(it.as_ref())).chain([0; 1024]).collect()
}

fn foreign<'a>() -> UnpackOptions<'a> {
    UnpackOptions::new().allow_foreign(true)
}

fn restore(archive: &[u8], directory: &Path, options: &UnpackOptions<'_>) -> Result<UnpackReport> {
    unpack(&mut &*archive, directory, options)
}
