//! The command lines of the jobs around a merge. The doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use holecopy::{
    CompareOptions, DigOptions, DigestOptions, FoldOptions, MakeDiffOptions, SealOptions,
};

use crate::args::Printing;
use crate::bitmaps::Bitmaps;
use crate::flags::{Flags, Options};
use crate::layers::{DiffFlags, ParentFlags};
use crate::values::any_path;

pub const SEAL_HELP: &str = "\
Examples:
  # Seal a diff as soon as the VMM has written it. Any tool can then move it
  holecopy seal mem.diff --parent=mem

  # A chain, oldest first. A diff that is sealed already stays as it is
  holecopy seal mem.diff mem.diff2 --parent=mem";

pub const DIFF_USAGE: &str = "\
holecopy diff [OPTIONS] <OLD> <NEW> --output <FILE>
       holecopy diff [OPTIONS] [OLD] <NEW> --bitmap <FILE> --page-size <SIZE> --output <FILE>
       holecopy diff [OPTIONS] [OLD] <NEW> --ranges <FILE> --output <FILE>";

pub const DIFF_HELP: &str = "\
Examples:
  # The pages in which two images differ
  holecopy diff mem mem.later --output=mem.changes

  # The dirty pages of a paused guest, also those that it has cleared
  holecopy diff mem.later --bitmap=dirty.bits --page-size=4K --parent=mem --output=mem.dirty";

pub const FOLD_HELP: &str = "\
Examples:
  # One diff in place of two, oldest first
  holecopy fold mem.diff mem.diff2 --output=mem.both

  # A diff with no seal, for a program that reads it by its holes
  holecopy fold mem.both --bare --output=mem.bare";

pub const COMPARE_HELP: &str = "\
Examples:
  # Check a copy
  holecopy copy disk.raw clone.raw
  holecopy compare disk.raw clone.raw

Exit status, as for cmp:
  0  The files are equal.
  1  They differ.
  2  They could not be compared.";

pub const DIGEST_HELP: &str = "\
Examples:
  # Save the digests of two files, and check them later
  holecopy digest disk.raw mem > digests.txt
  holecopy digest --check digests.txt";

pub const DIG_HELP: &str = "\
Examples:
  # See which files hold zeros, and then free those of one
  holecopy dig --dry-run disk.raw mem
  holecopy dig mem";

pub const USAGE_HELP: &str = "\
Examples:
  # See what deleting each file would free
  holecopy usage disk.raw mem";

#[derive(Args)]
pub struct DiffArgs {
    /// The old image and the new one. With --bitmap or --ranges, the old one may be left out
    #[arg(value_name = "IMAGE", required = true, num_args = 1..=2, value_parser = any_path())]
    pub images: Vec<PathBuf>,
    /// The diff to make
    #[arg(short, long, value_name = "FILE", value_parser = any_path())]
    pub output: PathBuf,
    #[command(flatten)]
    pub bitmaps: Bitmaps,
    /// Take the dirty ranges from a file in the format of `holecopy map --json`
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub ranges: Option<PathBuf>,
    #[command(flatten)]
    pub parent: ParentFlags,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub flags: Flags<MakeDiffOptions<'static>>,
}

#[derive(Args)]
pub struct FoldArgs {
    /// The diffs, oldest first
    #[arg(value_name = "DIFF", required = true, value_parser = any_path())]
    pub diffs: Vec<PathBuf>,
    /// The diff to make
    #[arg(short, long, value_name = "FILE", value_parser = any_path())]
    pub output: PathBuf,
    #[command(flatten)]
    pub diff_flags: DiffFlags,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub flags: Flags<FoldOptions<'static>>,
}

#[derive(Args)]
pub struct SealArgs {
    /// The diffs, and never their base. With --parent they are a chain, oldest first, in which each
    /// is the parent of the next. Without, each stands alone
    #[arg(value_name = "DIFF", required = true, value_parser = any_path())]
    pub diffs: Vec<PathBuf>,
    /// Take a diff's ranges from a file saved by `holecopy map --json`. Give it once per diff,
    /// in their order; `auto` stands for a diff's own map
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub ranges: Vec<PathBuf>,
    #[command(flatten)]
    pub bitmaps: Bitmaps,
    #[command(flatten)]
    pub parent: ParentFlags,
    /// Print no summary and no progress bar
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the path, the report and any error as one JSON object on a line for each diff
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub flags: Flags<SealOptions<'static>>,
}

#[derive(Args)]
pub struct CompareArgs {
    /// One file
    #[arg(value_parser = any_path())]
    pub first: PathBuf,
    /// The other
    #[arg(value_parser = any_path())]
    pub second: PathBuf,
    /// Print nothing about a difference; the exit status tells of it
    #[arg(short, long, short_alias = 's', conflicts_with = "json")]
    pub quiet: bool,
    /// Print the report, and any error, as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub flags: Flags<CompareOptions<'static>>,
}

#[derive(Args)]
pub struct Files<O: Options<'static>> {
    /// The files. One that fails does not stop the others
    #[arg(value_name = "FILE", required = true, value_parser = any_path())]
    pub paths: Vec<PathBuf>,
    /// Print the path, the report and any error as one JSON object on a line for each file
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub flags: Flags<O>,
}

#[derive(Args)]
pub struct DigestArgs {
    /// Each FILE is a list that this command has printed, or - for standard input. Check the files
    /// that it names
    #[arg(short, long, conflicts_with_all = ["algorithm", "expect_digest"])]
    pub check: bool,
    /// With --check, print nothing about a file that is right
    #[arg(short, long, requires = "check", conflicts_with = "json")]
    pub quiet: bool,
    #[command(flatten)]
    pub files: Files<DigestOptions<'static>>,
}

#[derive(Args)]
pub struct DigArgs {
    /// Print no summary and no progress bar
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub files: Files<DigOptions<'static>>,
}
