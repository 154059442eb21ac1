//! The command line. The doc comments here are the text of `--help` and of the man pages.
//! The flags for the library's own options are generated.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgGroup, Args, Parser, Subcommand};
use holecopy::{CopyOptions, ErrorAction, MapOptions, MergeOptions, TreeOptions};

use crate::exclude::Glob;
use crate::flags::Flags;
use crate::values::{any_path, one_of, size};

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

const COPY_USAGE: &str = "\
holecopy copy [OPTIONS] <SRC> <DST>
       holecopy copy [OPTIONS] <SRC>... <DIR>
       holecopy copy [OPTIONS] -t <DIR> <SRC>...";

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

/// An option that is repeated takes its last value, unless that would drop ranges in silence.
pub fn last_value_counts(arg: Arg) -> Arg {
    let id = arg.get_id().clone();
    let is_single = matches!(arg.get_action(), ArgAction::Set | ArgAction::SetTrue);
    if is_single && id != "ranges" && !arg.is_positional() { arg.overrides_with(id) } else { arg }
}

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

#[derive(Args)]
pub struct Printing {
    /// Print no summary and no progress bar
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the report, and any error, as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(override_usage = COPY_USAGE)]
#[command(mut_args = last_value_counts)]
pub struct CopyArgs {
    /// The files or trees to copy, and then the copy or a directory for the copies. One tree's DST
    /// is always the copy itself: unlike cp, -r, -R and -a do not look whether it exists
    #[arg(value_name = "PATH", required = true, value_parser = any_path())]
    pub paths: Vec<PathBuf>,
    /// If SRC is a directory, copy it and all below it. -R is the same
    #[arg(short, long, short_alias = 'R')]
    pub recursive: bool,
    /// As -r with --sparse=keep. Keep all metadata that can be kept, and copy a symlink as a link
    #[arg(short, long)]
    pub archive: bool,
    /// Keep a file's mode, ACL, owner and times, as far as they can be kept
    #[arg(short = 'p')]
    pub keeps_metadata: bool,
    /// Leave each file that exists as it is, without an error. This wins over -f
    #[arg(short, long)]
    pub no_clobber: bool,
    /// Copy every SRC into this directory, trees too
    #[arg(short, long, value_name = "DIR", value_parser = any_path())]
    pub target_directory: Option<PathBuf>,
    /// DST is the copy itself, even if it is a directory
    #[arg(short = 'T', long, conflicts_with = "target_directory")]
    pub no_target_directory: bool,
    /// Also say, on stderr, why nothing was cloned, which metadata was not kept, and how long each
    /// phase took
    #[arg(short, long, overrides_with = "quiet")]
    pub verbose: bool,
    /// Print no summary and no progress bar
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the report, and any error, as one JSON object on a line for each SRC
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub flags: Flags<CopyOptions<'static>>,
    #[command(flatten)]
    pub tree: TreeArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Tree options")]
pub struct TreeArgs {
    /// Leave out what matches, and all below it. GLOB matches a name at any depth or, if it has
    /// a slash, a path below SRC; a final slash means directories only. May be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<Glob>,
    /// When an entry fails, stop (the default), or name it, go on, and exit with 1 at the end
    #[arg(long, value_name = "ACTION", value_parser = one_of(ErrorAction::ALL))]
    pub on_error: Option<ErrorAction>,
    #[command(flatten)]
    pub flags: Flags<TreeOptions<'static>>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("result").required(true).args(["output", "in_place"]))]
#[command(mut_args = last_value_counts)]
pub struct MergeArgs {
    /// The full snapshot
    #[arg(value_parser = any_path())]
    pub base: PathBuf,
    /// Sparse files of the base's length, oldest first: a hole means "unchanged"
    #[arg(value_name = "DIFF", required = true, value_parser = any_path())]
    pub diffs: Vec<PathBuf>,
    /// Make this new file, and leave the base as it is
    #[arg(short, long, value_name = "FILE", value_parser = any_path())]
    pub output: Option<PathBuf>,
    /// Write into the base. If this is interrupted, a second run completes it
    #[arg(long)]
    pub in_place: bool,
    /// Take a diff's ranges from a file saved by `holecopy map --json`. Give it once per diff,
    /// in their order; `auto` stands for a diff's own map
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub ranges: Vec<PathBuf>,
    /// Each DIFF is an archive that `holecopy pack` made, or - for standard input
    #[arg(long, conflicts_with = "ranges")]
    pub from_archives: bool,
    /// The diff to take from an archive that has several. Give it once for all archives, or once
    /// for each, in their order
    #[arg(long, value_name = "NAME", requires = "from_archives")]
    pub member: Vec<OsString>,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub flags: Flags<MergeOptions<'static>>,
}

#[derive(Args)]
#[command(mut_arg("allow_inexact", |arg| arg.requires("json")))]
#[command(mut_arg("allow_dense_diff", |arg| arg.requires("json")))]
#[command(mut_arg("overwrite", |arg| arg.requires("output")))]
#[command(mut_arg("destination_root", |arg| arg.requires("output")))]
#[command(mut_args = last_value_counts)]
pub struct MapArgs {
    /// The file to map
    #[arg(value_parser = any_path())]
    pub file: PathBuf,
    /// Start here
    #[arg(long, value_name = "SIZE", value_parser = size, conflicts_with = "json")]
    pub offset: Option<u64>,
    /// Map only this many bytes
    #[arg(long, value_name = "SIZE", value_parser = size, conflicts_with = "json")]
    pub length: Option<u64>,
    /// Print the whole map as `qemu-img map --output=json` does, for `merge --ranges`. Fails on
    /// a map that a merge would refuse
    #[arg(long)]
    pub json: bool,
    /// With --json, save the map as this new file, which gets its name last
    #[arg(short, long, value_name = "FILE", value_parser = any_path(), requires = "json")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub flags: Flags<MapOptions<'static>>,
}

#[derive(Args)]
pub struct RebaseArgs {
    /// The memory file to write into; snapshot-editor calls it --memory-path
    #[arg(short = 'm', long, visible_alias = "memory-path")]
    #[arg(value_name = "FILE", value_parser = any_path())]
    pub base_file: PathBuf,
    /// The diff; snapshot-editor calls it --diff-path. Data past the base's end extends the base,
    /// and a trailing hole does not
    #[arg(short, long, visible_alias = "diff-path")]
    #[arg(value_name = "FILE", value_parser = any_path())]
    pub diff_file: PathBuf,
    /// Take the diff's ranges from a file saved by `holecopy map --json`
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub ranges: Option<PathBuf>,
    /// Believe the holes that the diff's filesystem shows, though it is not known to be exact
    #[arg(long)]
    pub trust_diff_map: bool,
    /// Accept a diff with no hole at all and a page of zeros, as Firecracker makes when it tracks
    /// no dirty pages. Every page of it then counts
    #[arg(long)]
    pub allow_dense_diff: bool,
    /// Change the memory file though it is open or mapped elsewhere
    #[arg(long)]
    pub allow_in_use: bool,
    #[command(flatten)]
    pub printing: Printing,
}

#[test]
fn the_definition_is_consistent() {
    crate::definition().debug_assert();
}
