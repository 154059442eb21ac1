//! The flags of `pack` that name its members, whose order counts.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgMatches, Args, FromArgMatches};
use holecopy::{Diff, Member, MemberKind};

use crate::bitmaps::Bitmaps;
use crate::layers::member_of;
use crate::values::{any_path, slot};

#[derive(Args)]
struct MemberFlags {
    /// A file or a block device whose zeros and holes mean the same, such as a disk. With a --name
    /// it may be -, for up to 256 MiB from standard input. May be repeated
    #[arg(long, value_name = "FILE", value_parser = any_path(), required_unless_present = "diff")]
    image: Vec<PathBuf>,
    /// A diff, sealed or bare, whose map the archive keeps. May be repeated
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    diff: Vec<PathBuf>,
    /// The name in the archive of the --image or --diff before this. It may have folders, as in
    /// vm/disk.raw. Unset, it is the last part of the file's path
    #[arg(long, value_name = "NAME")]
    name: Vec<OsString>,
    /// The image or the diff that the --diff before this lies directly on. Its check pages come from
    /// there
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    parent: Vec<PathBuf>,
    /// The --parent before this is an archive. The parent is this member, or else its only diff, or
    /// else its only image
    #[arg(long, value_name = "MEMBER", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "")]
    parent_from_archive: Vec<OsString>,
    /// Take the ranges of the --diff before this from a file saved by `holecopy map --json`
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    ranges: Vec<PathBuf>,
    /// The --diff before this is a guest's memory, and this is its dirty-page bitmap
    #[arg(long, value_name = "FILE", value_parser = any_path(), requires = "page_size")]
    bitmap: Vec<PathBuf>,
    /// The part of that memory that a bitmap is of. For several memory slots, give --slot and
    /// --bitmap once for each, from the lowest offset up
    #[arg(long, value_name = "OFFSET:LENGTH", value_parser = slot, requires = "bitmap")]
    slot: Vec<(u64, u64)>,
}

/// An `--image` or a `--diff`, with the flags that follow it.
pub struct Given {
    pub member: Member,
    pub bitmaps: Bitmaps,
}

/// The files to pack, in the order of the command line.
pub struct Files(pub Vec<Given>);

impl Args for Files {
    fn augment_args(command: clap::Command) -> clap::Command {
        MemberFlags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Files {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = MemberFlags::from_arg_matches(matches)?;
        let mut order = Vec::new();
        for flag in
            ["image", "diff", "name", "parent", "parent_from_archive", "ranges", "bitmap", "slot"]
        {
            let places = matches.indices_of(flag).into_iter().flatten();
            order.extend(places.enumerate().map(|(nth, place)| (place, flag, nth)));
        }
        order.sort_unstable();
        let mut files: Vec<Given> = Vec::new();
        let start = |kind, path| Given {
            member: Member::new(kind, Diff::new(path)),
            bitmaps: Bitmaps::default(),
        };
        for (_, flag, nth) in order {
            match (flag, files.last_mut()) {
                ("image", _) => files.push(start(MemberKind::Image, &flags.image[nth])),
                ("diff", _) => files.push(start(MemberKind::Diff, &flags.diff[nth])),
                ("name", Some(Given { member, .. })) if member.name.is_none() => {
                    member.name = Some(flags.name[nth].clone())
                }
                ("parent", Some(Given { member, .. })) if member.parent.is_none() => {
                    member.parent = Some((&flags.parent[nth]).into())
                }
                ("parent_from_archive", Some(Given { member, .. })) if member.parent.is_some() => {
                    let name = &flags.parent_from_archive[nth];
                    member.parent = member.parent.take().map(|archive| member_of(archive, name))
                }
                ("ranges", Some(Given { member, .. })) if member.file.map_file.is_none() => {
                    member.file.map_file = Some(flags.ranges[nth].clone())
                }
                ("bitmap", Some(file)) => file.bitmaps.bitmap.push(flags.bitmap[nth].clone()),
                ("slot", Some(file)) => file.bitmaps.slot.push(flags.slot[nth]),
                _ => {
                    let owner = match flag {
                        "parent_from_archive" => "--parent",
                        _ => "--image or --diff",
                    };
                    let flag = flag.replace('_', "-");
                    let cause = format!("each --{flag} must follow the {owner} it is for\n");
                    return Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, cause));
                }
            }
        }
        Ok(Self(files))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|files| *self = files)
    }
}
