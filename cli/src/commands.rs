//! The list of commands. The doc comments here are the text of `--help` and of the man pages.

use clap::{Parser, Subcommand};
use holecopy::UsageOptions;

use crate::archives::{args::*, pack, unpack, write};
use crate::args::{CopyArgs, MapArgs, MergeArgs, ReadArgs, RebaseArgs};
use crate::output::Status;
use crate::snapshots::{args::*, compare, diffs, digest, seal, space};
use crate::{copy, map, merge, read};

const ROOT_HELP: &str = "\
Examples:
  holecopy copy disk.raw clone.raw
  holecopy copy -r rootfs rootfs.new
  holecopy seal mem.diff --parent=mem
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

  # Restore a base from its archive
  holecopy pack --image=mem --output=base.tar.zst
  holecopy merge base.tar.zst --base-from-archive --output=mem.restored";

const READ_HELP: &str = "\
Examples:
  # The second page of a guest, as it is after two diffs
  holecopy read mem mem.diff mem.diff2 --offset=4K --length=4K | sha256sum

  # The first page of an image in an archive, with the rest left unread
  holecopy pack --image=mem --output=base.tar.zst
  holecopy read base.tar.zst --base-from-archive --length=4K > page";

const MAP_HELP: &str = "\
Examples:
  # List the data in the first 64 MiB
  holecopy map --length=64M disk.raw

  # Save a diff's map, for --ranges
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
    /// Seal the diffs that a VMM has written, in place, so that any tool can move them
    #[command(after_help = SEAL_HELP)]
    Seal(SealArgs),
    /// Lay diffs over a base, into a new file or in place
    #[command(after_help = MERGE_HELP)]
    Merge(MergeArgs),
    /// Print the bytes that a merge would give, or a part of them, with no merge
    #[command(after_help = READ_HELP)]
    Read(ReadArgs),
    /// List where a file's data lies, and say how far that can be trusted
    #[command(after_help = MAP_HELP)]
    Map(MapArgs),
    /// Merge a diff into its base, with the flags and length rules of Firecracker's tools
    #[command(after_help = REBASE_HELP)]
    Rebase(RebaseArgs),
    /// Make a sealed diff from two images, from a guest's memory and its dirty pages, or from both
    #[command(after_help = DIFF_HELP, override_usage = DIFF_USAGE)]
    Diff(DiffArgs),
    /// Fold diffs into one diff that a merge takes in place of them all
    #[command(after_help = FOLD_HELP)]
    Fold(FoldArgs),
    /// Compare two files, without reading the holes that both have
    #[command(after_help = COMPARE_HELP)]
    Compare(CompareArgs),
    /// Print or check the digests of files, without reading their holes
    #[command(after_help = DIGEST_HELP)]
    Digest(DigestArgs),
    /// Turn pages of zeros into holes, in place
    #[command(after_help = DIG_HELP)]
    Dig(DigArgs),
    /// Say how much space files take, how much of it they share, and in how many pieces
    #[command(after_help = USAGE_HELP)]
    Usage(Files<UsageOptions<'static>>),
    /// Save standard input as a new file or on a block device, with holes for its zeros
    #[command(after_help = WRITE_HELP)]
    Write(WriteArgs),
    /// Write images and diffs into one archive, a .tar.zst that keeps their holes
    #[command(after_help = PACK_HELP)]
    Pack(PackArgs),
    /// Restore, list or check the files of an archive
    #[command(after_help = UNPACK_HELP)]
    Unpack(UnpackArgs),
}

impl Command {
    pub fn run(&self) -> Status {
        match self {
            Self::Copy(args) => copy::run(args),
            Self::Seal(args) => seal::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Read(args) => read::run(args),
            Self::Map(args) => map::run(args),
            Self::Rebase(args) => merge::rebase(args),
            Self::Diff(args) => diffs::diff(args),
            Self::Fold(args) => diffs::fold(args),
            Self::Compare(args) => compare::run(args),
            Self::Digest(args) => digest::run(args),
            Self::Dig(args) => space::dig(args),
            Self::Usage(args) => space::usage(args),
            Self::Write(args) => write::run(args),
            Self::Pack(args) => pack::run(args),
            Self::Unpack(args) => unpack::run(args),
        }
    }
}

#[test]
fn the_definition_is_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
