//! The command lines of archives and streams. The doc comments are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use holecopy::{PackOptions, StreamOptions, UnpackOptions};

use super::members::Files;
use crate::args::Printing;
use crate::flags::Flags;
use crate::values::{any_path, size};

pub const WRITE_HELP: &str = "\
Examples:
  # Save a stream as a sparse file, as in: curl URL | gunzip | holecopy write disk.raw
  holecopy write copy.raw < disk.raw";

pub const PACK_HELP: &str = "\
Examples:
  # A disk and a memory diff, as one file
  holecopy pack --image=disk.raw --diff=mem.diff --output=snapshot.tar.zst

  # Names with folders, and a member from standard input
  holecopy --version | holecopy pack --image=- --name=vm/maker --image=mem --name=vm/mem -o vm.tar

  # The dirty pages of a paused guest, into a pipe, with no file in between
  holecopy pack --diff=mem.later --name=mem.diff --bitmap=dirty.bits --page-size=4K -o - | wc -c";

pub const UNPACK_HELP: &str = "\
Examples:
  # List an archive, check it, and restore one of its files
  holecopy pack --image=disk.raw --diff=mem.diff --output=snapshot.tar.zst
  holecopy unpack snapshot.tar.zst --list
  holecopy unpack snapshot.tar.zst --verify
  holecopy unpack snapshot.tar.zst disk.raw -C rootfs

  # Print a small member
  holecopy unpack snapshot.tar.zst disk.raw --to-stdout | wc -c";

#[derive(Args)]
pub struct WriteArgs {
    /// The file to make, or with -f the block device to write
    #[arg(value_name = "DST", value_parser = any_path())]
    pub destination: PathBuf,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub flags: Flags<StreamOptions<'static>>,
}

#[derive(Args)]
pub struct PackArgs {
    #[command(flatten)]
    pub files: Files,
    /// The bytes that one bit of a bitmap stands for
    #[arg(long, value_name = "SIZE", value_parser = size, requires = "bitmap")]
    pub page_size: Option<u64>,
    /// The archive to make, or - for standard output. --json then prints to stderr
    #[arg(short, long, value_name = "ARCHIVE", value_parser = any_path())]
    pub output: PathBuf,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub flags: Flags<PackOptions<'static>>,
}

#[derive(Args)]
#[command(mut_arg("members", |arg| arg.visible_alias("member")))]
pub struct UnpackArgs {
    /// The archive, or - for standard input
    #[arg(value_parser = any_path())]
    pub archive: PathBuf,
    /// Take only these members. This is the same as --members
    #[arg(value_name = "MEMBER")]
    pub names: Vec<OsString>,
    /// Where the files go. It must exist. With -f it may be a block device, which takes one image
    #[arg(short = 'C', long, value_name = "DIR", value_parser = any_path(), default_value = ".")]
    pub directory: PathBuf,
    /// Print one MEMBER, of up to 256 MiB, once the whole archive has checked out, and write no
    /// file. --json then prints to stderr. For a longer image, use `holecopy read`
    #[arg(short = 'O', long)]
    #[arg(conflicts_with_all = ["directory", "list", "verify", "overwrite", "sparse", "bare"])]
    pub to_stdout: bool,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub flags: Flags<UnpackOptions<'static>>,
}
