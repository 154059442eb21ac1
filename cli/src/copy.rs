//! `holecopy copy`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use holecopy::{CopyOptions, EntryKind, Error, ErrorAction, Result, TreeOptions, escape};

use crate::args::{CopyArgs, TreeArgs};
use crate::job::{self, Job, common_options};
use crate::output::Status;
use crate::summary;

pub fn run(args: &CopyArgs) -> Status {
    if args.recursive && !args.source.is_file() { tree(args) } else { file(args) }
}

fn file(args: &CopyArgs) -> Status {
    let destination = destination_of(&args.source, &args.destination);
    let work = |job: &Job| {
        refuse_tree_options(args)?;
        let mut options = common_options!(CopyOptions, args.common, job)
            .sparse(args.sparse)
            .holes(args.holes)
            .allow_changes(args.allow_changes);
        options.mode = args.common.mode;
        holecopy::copy_file(&args.source, &destination, &options)
    };
    job::run(args.common.json, work, |report| summary::file(&args.source, &destination, report))
}

/// As with `cp`, a file that is copied to a directory goes into it.
fn destination_of(source: &Path, destination: &Path) -> PathBuf {
    match source.file_name() {
        Some(name) if destination.is_dir() => destination.join(name),
        _ => destination.to_owned(),
    }
}

fn refuse_tree_options(args: &CopyArgs) -> Result<()> {
    let TreeArgs { exclude, xattr_exclude, on_error, one_file_system, follow_symlinks } =
        &args.tree;
    let given = [
        ("--exclude", !exclude.is_empty()),
        ("--xattr-exclude", !xattr_exclude.is_empty()),
        ("--on-error", on_error.is_some()),
        ("--one-file-system", *one_file_system),
        ("--follow-symlinks", *follow_symlinks),
    ];
    let Some((option, _)) = given.iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
    Err(Error::invalid_argument(if args.recursive {
        format!("{option} applies only to a tree, and {} is a file", escape(&args.source))
    } else {
        format!("{option} applies only to a tree, which needs -r")
    }))
}

fn tree(args: &CopyArgs) -> Status {
    let incomplete = AtomicBool::new(false);
    let work = |job: &Job| {
        if args.common.mode.is_some() {
            return Err(Error::invalid_argument("--mode applies only to a file, not to a tree"));
        }
        let mut options = common_options!(TreeOptions, args.common, job)
            .sparse(args.sparse)
            .holes(args.holes)
            .allow_changes(args.allow_changes)
            .xattr_exclude(args.tree.xattr_exclude.clone())
            .one_file_system(args.tree.one_file_system)
            .follow_symlinks(args.tree.follow_symlinks);
        if !args.tree.exclude.is_empty() {
            options = options.filter(|entry| {
                let is_directory = entry.kind == EntryKind::Directory;
                !args.tree.exclude.iter().any(|glob| glob.matches(entry.path, is_directory))
            });
        }
        if args.tree.on_error == Some(ErrorAction::Skip) {
            options = options.on_error(|error| {
                job.warn(format_args!("skipped: {error}"));
                incomplete.store(true, Relaxed);
                ErrorAction::Skip
            });
        }
        holecopy::copy_tree(&args.source, &args.destination, &options)
    };
    let status = job::run(args.common.json, work, |report| {
        summary::tree(&args.source, &args.destination, report)
    });
    // `holecopy copy -r a b && rm -r a` must not lose what was skipped.
    if incomplete.into_inner() { Status::Failure } else { status }
}
