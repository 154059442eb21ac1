//! The arguments of `copy`, `merge`, `read`, `map` and `rebase`. The doc comments are the text of `--help`.
//! The flags for the library's own options are generated.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use holecopy::{CopyOptions, ErrorAction, ImageOptions, MapOptions, MergeOptions, TreeOptions};

use crate::exclude::Glob;
use crate::flags::Flags;
use crate::layers::Layers;
use crate::values::{any_path, one_of, size};

const COPY_USAGE: &str = "\
holecopy copy [OPTIONS] <SRC> <DST>
       holecopy copy [OPTIONS] <SRC>... <DIR>
       holecopy copy [OPTIONS] -t <DIR> <SRC>...";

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
pub struct CopyArgs {
    /// The files, block devices or trees to copy, and then the copy or a directory for the copies.
    /// One tree's DST is always the copy itself: unlike cp, -r, -R and -a do not look whether it
    /// exists. A block device is written only with -f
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
#[command(mut_arg("diffs", |arg| arg.required_unless_present("base_from_archive")))]
pub struct MergeArgs {
    /// Make this new file, or with -f write this block device, and leave the base as it is
    #[arg(short, long, value_name = "FILE", value_parser = any_path())]
    pub output: Option<PathBuf>,
    /// Write into the base. If this is interrupted, a second run completes it
    #[arg(long, conflicts_with = "base_from_archive")]
    pub in_place: bool,
    #[command(flatten)]
    pub layers: Layers,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub flags: Flags<MergeOptions<'static>>,
}

#[derive(Args)]
pub struct ReadArgs {
    /// Start here
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = "0")]
    pub offset: u64,
    /// Print exactly this many bytes, or fail at once if the image ends sooner. Unset, print to
    /// its end
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub length: Option<u64>,
    #[command(flatten)]
    pub layers: Layers,
    /// Print no progress bar
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the report, and any error, as one JSON object on stderr
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub flags: Flags<ImageOptions<'static>>,
}

#[derive(Args)]
#[command(mut_arg("allow_inexact", |arg| arg.requires("json")))]
#[command(mut_arg("allow_dense_diff", |arg| arg.requires("json")))]
#[command(mut_arg("overwrite", |arg| arg.requires("output")))]
#[command(mut_arg("destination_root", |arg| arg.requires("output")))]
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
    /// Do not check that a sealed diff lies on what it was made for
    #[arg(long)]
    pub allow_other_base: bool,
    #[command(flatten)]
    pub printing: Printing,
}
