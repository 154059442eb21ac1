//! The list of commands. The doc comments here are the text of `--help` and of the man pages.

use clap::{Parser, Subcommand};

use crate::args::{CopyArgs, MapArgs, MergeArgs, RebaseArgs};

const ROOT_HELP: &str = "\
Examples:
  holecopy copy disk.raw clone.raw
  holecopy copy -r rootfs rootfs.new
  holecopy merge mem mem.diff --output=mem.new
  holecopy map mem.diff

Exit status:
  0  Success.
  1  The job failed, or --on-error=skip left something out.
  2  The call was wrong, and nothing was done.
  On SIGINT, SIGTERM or SIGHUP it cleans up and dies by that signal.";

const COPY_HELP: &str = "\
Examples:
  # Clone a disk image, or copy its data and keep its holes
  holecopy copy disk.raw clone.raw

  # Replace a file atomically, and turn written zeros into holes
  holecopy copy --overwrite --sparse=always disk.raw clone.raw

  # Copy several files into a directory, as cp -a does
  holecopy copy -a disk.raw mem rootfs/etc

  # Copy a tree with all its metadata, durably, without its logs
  holecopy copy -r --sync=end --exclude='*.log' rootfs rootfs.new";

const MERGE_HELP: &str = "\
Examples:
  # Make a new snapshot from a base and two diffs, oldest first
  holecopy merge mem mem.diff mem.diff2 --output=mem.new

  # See what a merge would do
  holecopy merge mem mem.diff --in-place --dry-run

  # Merge a diff that has travelled in an archive
  holecopy pack --diff=mem.diff -o - | holecopy merge mem - --from-archives --output=mem.shipped

  # Save a diff's map, and merge by it where the holes are lost
  holecopy map --json mem.diff > mem.map
  holecopy merge mem mem.diff --ranges=mem.map --in-place";

const MAP_HELP: &str = "\
Examples:
  # List the data in the first 64 MiB
  holecopy map --length=64M disk.raw

  # Save a diff's map before the diff travels
  holecopy map --json mem.diff > mem.map";

const REBASE_HELP: &str = "\
Examples:
  # In place of rebase-snap
  holecopy rebase --base-file mem --diff-file mem.diff

  # In place of snapshot-editor edit-memory rebase
  holecopy rebase --memory-path mem --diff-path mem.diff";

/// Copy large sparse files and trees, and merge VM memory diffs
#[derive(Parser)]
#[command(name = "holecopy", bin_name = "holecopy", version, after_help = ROOT_HELP)]
#[command(max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Copy files or, with -r, trees
    #[command(after_help = COPY_HELP)]
    Copy(CopyArgs),
    /// Lay diffs over a base, into a new file or in place
    #[command(after_help = MERGE_HELP)]
    Merge(MergeArgs),
    /// List where a file's data lies, and say how far that can be trusted
    #[command(after_help = MAP_HELP)]
    Map(MapArgs),
    /// Merge a diff into its base, with the flags and length rules of Firecracker's tools
    #[command(after_help = REBASE_HELP)]
    Rebase(RebaseArgs),
    #[command(flatten)]
    Snapshots(crate::snapshots::Command),
    #[command(flatten)]
    Archives(crate::archives::Command),
}

#[test]
fn the_definition_is_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
