//! Where `holecopy copy` puts each source.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use holecopy::{Error, Result, escape};

use crate::args::CopyArgs;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Tree,
    Link,
}

pub struct Placement<'a> {
    pub source: &'a Path,
    pub destination: PathBuf,
    pub kind: Kind,
}

/// Fails if the call is wrong, before anything is copied.
pub fn of(args: &CopyArgs) -> Result<Vec<Placement<'_>>> {
    let refuse = |message: String| Err(Error::invalid_argument(message));
    let (last, sources) = match (&args.target_directory, args.paths.split_last()) {
        (Some(directory), _) => (directory, &args.paths[..]),
        (None, Some((last, sources @ [_, ..]))) => (last, sources),
        _ => return refuse("<DST> is missing: name the copy, or a directory for it".into()),
    };
    let is_list = args.target_directory.is_some() || sources.len() > 1;
    let is_directory = !args.no_target_directory
        && args.flags.look("destination_root", last, true).is_ok_and(|it| it.is_dir());
    let follows_links = args.tree.flags.has("follow_symlinks");
    if is_list && args.no_target_directory {
        return refuse("-T takes exactly one source".into());
    } else if is_list && !is_directory {
        return refuse(format!("{} is not a directory to copy into", escape(last)));
    }
    let (mut placements, mut taken) = (Vec::new(), HashSet::new());
    for source in sources {
        let is_recursive = args.recursive || args.archive;
        let look = |follows| args.flags.look("source_root", source, follows);
        let keeps_link = (args.archive || is_recursive && is_list) && !follows_links;
        let kind = if keeps_link && look(false).is_ok_and(|it| it.is_symlink()) {
            Kind::Link
        } else if is_recursive && !look(true).is_ok_and(|it| it.is_file()) {
            Kind::Tree
        } else {
            Kind::File
        };
        let destination = match source.file_name() {
            _ if is_list => last.join(last_name(source)),
            Some(name) if is_directory && kind != Kind::Tree => last.join(name),
            _ => last.clone(),
        };
        // With -f, the second would silently replace the first.
        if !taken.insert(destination.clone()) && !args.no_clobber && destination != *last {
            return refuse(format!("two sources would both become {}", escape(destination)));
        }
        placements.push(Placement { source, destination, kind });
    }
    Ok(placements)
}

/// As with `cp`, `tree/.` and `..` stand for what is in them.
fn last_name(path: &Path) -> &OsStr {
    match path.as_os_str().as_bytes().rsplit(|byte| *byte == b'/').find(|it| !it.is_empty()) {
        None | Some(b"..") => ".".as_ref(),
        Some(name) => OsStr::from_bytes(name),
    }
}
