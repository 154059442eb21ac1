//! The command lines of the jobs around a merge. The doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use holecopy::{CompareOptions, DigOptions, DigestOptions, FoldOptions, MakeDiffOptions};

use crate::args::Printing;
use crate::flags::{Flags, Options};
use crate::values::{any_path, size, slot};

pub const DIFF_USAGE: &str = "\
holecopy diff [OPTIONS] <OLD> <NEW> --output <FILE>
       holecopy diff [OPTIONS] [OLD] <NEW> --bitmap <FILE> --page-size <SIZE> --output <FILE>
       holecopy diff [OPTIONS] [OLD] <NEW> --ranges <FILE> --output <FILE>";

pub const DIFF_HELP: &str = "\
Examples:
  # The pages in which two images differ
  holecopy diff mem mem.later --output=mem.changes

  # The dirty pages of a paused guest, also those that it has cleared
  holecopy diff mem.later --bitmap=dirty.bits --page-size=4K --output=mem.dirty";

pub const FOLD_HELP: &str = "\
Examples:
  # One diff in place of two, oldest first
  holecopy fold mem.diff mem.diff2 --output=mem.both";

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
    /// A dirty-page bitmap as KVM gives it: page n is bit n % 8 of byte n / 8
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    #[arg(requires = "page_size", conflicts_with = "ranges")]
    pub bitmap: Vec<PathBuf>,
    /// The bytes that one bit of a bitmap stands for
    #[arg(long, value_name = "SIZE", value_parser = size, requires = "bitmap")]
    pub page_size: Option<u64>,
    /// The part of the new image that a bitmap is of. For several memory slots, give --slot and
    /// --bitmap once for each, from the lowest offset up
    #[arg(long, value_name = "OFFSET:LENGTH", value_parser = slot, requires = "bitmap")]
    pub slot: Vec<(u64, u64)>,
    /// Take the dirty ranges from a file in the format of `holecopy map --json`
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub ranges: Option<PathBuf>,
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
    /// Take a diff's ranges from a file saved by `holecopy map --json`. Give it once per diff,
    /// in their order; `auto` stands for a diff's own map
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub ranges: Vec<PathBuf>,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub flags: Flags<FoldOptions<'static>>,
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
