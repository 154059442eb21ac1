//! Which members of an archive are taken, and where each goes.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::error::{ErrorKind, Name, Op, Result, escape};
use crate::format::plain_name;
use crate::options::UnpackOptions;
use crate::report::UnpackReport;
use crate::values::{MemberInfo, MemberKind};
use crate::workers::Job;

/// The most bytes of all the members that are read into memory.
const MOST_IN_MEMORY: u64 = 256 << 20;

pub(super) struct Selection<'a> {
    pub options: &'a UnpackOptions<'a>,
    /// That of the archive.
    pub name: Name<'a>,
    pub report: &'a mut UnpackReport,
    pub bytes_in_memory: u64,
}

fn names(list: &[OsString], info: &MemberInfo) -> bool {
    list.iter().any(|name| plain_name(name) == info.name)
}

impl Selection<'_> {
    pub(super) fn is_for_memory(&self, info: &MemberInfo) -> bool {
        names(&self.options.in_memory, info)
    }

    pub(super) fn is_chosen(&self, info: &MemberInfo) -> bool {
        self.options.members.is_empty()
            || names(&self.options.members, info)
            || self.is_for_memory(info)
    }

    /// Whether all members are taken, or one that becomes a file in this folder.
    pub(super) fn needs_folder(&self, folder: &OsStr) -> bool {
        let UnpackOptions { members, in_memory, .. } = self.options;
        let is_within = |name: &&OsString| Path::new(plain_name(name)).starts_with(folder);
        members.is_empty() || members.iter().filter(is_within).any(|name| !in_memory.contains(name))
    }

    /// Fails if a member that the caller has named is not among these.
    pub(super) fn check_present(&self, all: &[MemberInfo]) -> Result<()> {
        let is_missing = |name: &&OsString| !all.iter().any(|info| info.name == plain_name(name));
        self.options.members.iter().chain(&self.options.in_memory).find(is_missing).map_or(
            Ok(()),
            |name| {
                let cause = format!("it has no member {:.300}", escape(name));
                Err(self.name.refused(Op::Unpack, ErrorKind::NotFound, cause))
            },
        )
    }

    /// Fails unless just one image of these is left for a device, and gives its length.
    pub(super) fn one_image(&self, all: &[MemberInfo]) -> Result<u64> {
        let refuse = |kind, cause: String| self.name.refused(Op::Unpack, kind, cause);
        match Vec::from_iter(all.iter().filter(|it| self.is_chosen(it) && !self.is_for_memory(it)))
            [..]
        {
            [only] if only.kind == MemberKind::Diff => {
                let cause = format!(
                    "member {}: it is a diff, which a device cannot hold; merge it instead",
                    escape(&only.name)
                );
                Err(refuse(ErrorKind::WrongType, cause))
            }
            [only] => Ok(only.length),
            ref others => {
                let cause = format!("a device takes one member, and not {}", others.len());
                Err(refuse(ErrorKind::InvalidArgument, cause)
                    .advising("; choose it with `members|member`"))
            }
        }
    }

    /// Counts a chosen member, and shows it to the caller.
    pub(super) fn admit(&mut self, job: &Job<'_>, info: &MemberInfo) -> Result<()> {
        let refuse = |kind, cause: &str| {
            self.name.refused(Op::Unpack, kind, format!("member {}: {cause}", escape(&info.name)))
        };
        let length = self.report.length.saturating_add(info.length);
        if let Some(most) = self.options.max_bytes.filter(|most| length > *most) {
            let cause = format!("with it the files have {length} bytes, over {most}");
            return Err(
                refuse(ErrorKind::InvalidArchive, &cause).advising(", which is `max_bytes`")
            );
        } else if self.is_for_memory(info) && info.kind == MemberKind::Diff {
            return Err(refuse(
                ErrorKind::WrongType,
                "it is a diff, and would lose its map in memory",
            ));
        } else if self.is_for_memory(info) {
            self.bytes_in_memory = self.bytes_in_memory.saturating_add(info.length);
            if self.bytes_in_memory > MOST_IN_MEMORY {
                return Err(refuse(
                    ErrorKind::InvalidArchive,
                    "with it the members in memory pass the limit of 256 MiB",
                ));
            }
        }
        (self.report.files, self.report.length) = (self.report.files + 1, length);
        if let Some(on_member) = &self.options.on_member {
            job.control.call_back(|| on_member(info));
        }
        job.control.checkpoint()
    }
}
