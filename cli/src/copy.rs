//! `holecopy copy`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use holecopy::{EntryKind, Error, ErrorAction, Result, Spelling, TreeOptions, escape};

use crate::args::{CopyArgs, TreeArgs};
use crate::job::{self, Job};
use crate::output::Status;
use crate::summary;

pub fn run(args: &CopyArgs) -> Status {
    if args.recursive && !args.source.is_file() { tree(args) } else { file(args) }
}

fn file(args: &CopyArgs) -> Status {
    let destination = destination_of(&args.source, &args.destination);
    let work = |job: &Job| {
        refuse_tree_options(args)?;
        let options = args.flags.options(job.callbacks())?;
        holecopy::copy_file(&args.source, &destination, &options)
    };
    job::run(args.json, work, |report| summary::file(&args.source, &destination, report))
}

/// As with `cp`, a file that is copied to a directory goes into it.
fn destination_of(source: &Path, destination: &Path) -> PathBuf {
    match source.file_name() {
        Some(name) if destination.is_dir() => destination.join(name),
        _ => destination.to_owned(),
    }
}

fn refuse_tree_options(args: &CopyArgs) -> Result<()> {
    let TreeArgs { exclude, on_error, flags } = &args.tree;
    let own = [("exclude", !exclude.is_empty()), ("on_error", on_error.is_some())];
    let own = own.into_iter().filter_map(|(name, is_given)| is_given.then_some(name));
    let mut given = own.chain(flags.names());
    let Some(name) = given.find(|name| args.flags.names().all(|it| it != *name)) else {
        return Ok(());
    };
    let option = format!("--{}", name.replace('_', "-"));
    Err(Error::invalid_argument(if args.recursive {
        format!("{option} applies only to a tree, and {} is a file", escape(&args.source))
    } else {
        format!("{option} applies only to a tree, which needs -r")
    }))
}

fn tree(args: &CopyArgs) -> Status {
    let incomplete = AtomicBool::new(false);
    let work = |job: &Job| {
        if let Some(name) =
            args.flags.names().find(|name| args.tree.flags.names().all(|it| it != *name))
        {
            let option = name.replace('_', "-");
            let message = format!("--{option} applies only to a file, not to a tree");
            return Err(Error::invalid_argument(message));
        }
        let mut options: TreeOptions<'_> = args.tree.flags.options(job.callbacks())?;
        if !args.tree.exclude.is_empty() {
            options = options.filter(|entry| {
                let is_directory = entry.kind == EntryKind::Directory;
                !args.tree.exclude.iter().any(|glob| glob.matches(entry.path, is_directory))
            });
        }
        if args.tree.on_error == Some(ErrorAction::Skip) {
            options = options.on_error(|error| {
                job.warn(format_args!("skipped: {}", error.message(Spelling::Command)));
                incomplete.store(true, Relaxed);
                ErrorAction::Skip
            });
        }
        holecopy::copy_tree(&args.source, &args.destination, &options)
    };
    let status =
        job::run(args.json, work, |report| summary::tree(&args.source, &args.destination, report));
    // `holecopy copy -r a b && rm -r a` must not lose what was skipped.
    if incomplete.into_inner() { Status::Failure } else { status }
}
