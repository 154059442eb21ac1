//! `unpack`.

mod naming;
mod restore;

use std::ffi::OsString;
use std::path::Path;

use naming::name_all;
use restore::restore;
use typed_arena::Arena;

use crate::archive::{ArchiveReader, Purpose, member_access};
use crate::control::FileCounts;
use crate::destination::{NewFile, create};
use crate::engine::Feed;
use crate::error::{ErrorKind, Name, Op, Result, escape};
use crate::file::Root;
use crate::format::plain_name;
use crate::metadata::Keep;
use crate::options::UnpackOptions;
use crate::publish::{Model, Target};
use crate::report::UnpackReport;
use crate::source::SharedSource;
use crate::stream::Incoming;
use crate::sys::{self, Timespec};
use crate::values::{MemberInfo, Phase, Source};
use crate::workers::{Job, Threads};

/// Restores the files of an archive into a directory that exists, or only lists or verifies them.
///
/// No file gets its name before the whole archive has checked out. A diff comes back sealed,
/// and any other file's zeros become holes. With `list` or `verify`, the directory is
/// not used.
///
/// ```no_run
/// use holecopy::UnpackOptions;
///
/// holecopy::unpack("snapshot.tar.zst", "restored", &UnpackOptions::new())?;
///
/// let list = UnpackOptions::new().list(true).on_member(|it| println!("{:?}", it.name));
/// holecopy::unpack(&mut std::io::stdin(), "", &list)?;
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn unpack<'a>(
    archive: impl Into<Source<'a>>,
    directory: impl AsRef<Path>,
    options: &UnpackOptions<'_>,
) -> Result<UnpackReport> {
    run(archive.into(), directory.as_ref(), options)
}

fn run(mut archive: Source<'_>, path: &Path, options: &UnpackOptions<'_>) -> Result<UnpackReport> {
    Job::run(options.common(), &mut |job, report| {
        options.check()?;
        job.control.checkpoint()?;
        let source = Incoming::of(&mut archive, "the archive", &job.control)?;
        let directory = (!options.list && !options.verify).then_some(path);
        let open = |path| Root::destination(&job.control).open(path, sys::PASS_THROUGH, Op::Open);
        directory.map(open).transpose()?;
        let (name, archive) = (source.name, source.source());
        let mut unpack = Unpack { job, options, name, archive, directory, report };
        job.control.enter(Phase::Copy)?;
        let purpose = Purpose::Unpack { allows_foreign: options.allow_foreign };
        Threads::run(&job.control, |threads| {
            let threads = (options.verify || !options.list).then_some(threads);
            unpack.read(ArchiveReader::new(job, threads, source, purpose)?)
        })
    })
}

struct Unpack<'a> {
    job: &'a Job<'a>,
    options: &'a UnpackOptions<'a>,
    /// That of the archive.
    name: Name<'a>,
    /// The archive, unless it is a pipe or a caller's stream.
    archive: Option<SharedSource<'a>>,
    /// Absent if nothing is written.
    directory: Option<&'a Path>,
    report: &'a mut UnpackReport,
}

impl Unpack<'_> {
    fn is_chosen(&self, info: &MemberInfo) -> bool {
        let members = &self.options.members;
        members.is_empty() || members.iter().any(|name| plain_name(name) == info.name)
    }

    /// Fails if a member that the caller has named is not among these.
    fn check_present(&self, all: &[MemberInfo]) -> Result<()> {
        let is_missing = |name: &&OsString| !all.iter().any(|info| info.name == plain_name(name));
        self.options.members.iter().find(is_missing).map_or(Ok(()), |name| {
            let cause = format!("it has no member {:.300}", escape(name));
            Err(self.name.refused(Op::Unpack, ErrorKind::NotFound, cause))
        })
    }

    /// Counts a chosen member, and shows it to the caller.
    fn admit(&mut self, info: &MemberInfo) -> Result<()> {
        let length = self.report.length.saturating_add(info.length);
        if let Some(most) = self.options.max_bytes.filter(|most| length > *most) {
            let name = escape(&info.name);
            let cause =
                format!("member {name}: with it the files have {length} bytes, over {most}");
            let error = self.name.refused(Op::Unpack, ErrorKind::InvalidArchive, cause);
            return Err(error.advising(", which is `max_bytes`"));
        }
        (self.report.files, self.report.length) = (self.report.files + 1, length);
        if let Some(on_member) = &self.options.on_member {
            self.job.control.call_back(|| on_member(info));
        }
        self.job.control.checkpoint()
    }

    /// Refuses at once what the manifest shows to be in vain.
    fn admit_listed(&mut self, listed: &[MemberInfo]) -> Result<()> {
        self.check_present(listed)?;
        for info in listed {
            if !self.is_chosen(info) {
                continue;
            }
            self.admit(info)?;
            if let Some(path) = self.directory.map(|it| it.join(&info.name)) {
                let inputs = self.archive.as_ref().and_then(|it| it.identity());
                Target::new(&self.job.control, &path, self.options.overwrite, inputs.as_slice())?;
            }
        }
        self.job.control.set_total(self.report.length);
        Ok(())
    }

    fn read(&mut self, mut reader: ArchiveReader<'_, '_>) -> Result<()> {
        let (job, options) = (self.job, self.options);
        let is_own = reader.listed().map(|listed| self.admit_listed(listed)).transpose()?.is_some();
        if is_own && options.list && !options.verify {
            return reader.check_unchanged();
        } else if !is_own && options.verify {
            return Err(reader.invalid("pack did not make it, so it has no digests to verify"));
        }

        let paths = Arena::new();
        let (mut seen, mut files) = (Vec::new(), Vec::new());
        while let Some(info) = reader.next()? {
            seen.push(info.clone());
            if !self.is_chosen(&info) {
                continue;
            } else if !is_own {
                self.admit(&info)?;
            }
            let member = reader.open()?;
            let counts = FileCounts::new(&job.control.counts);
            let Some(directory) = self.directory else {
                restore::pass(&mut reader, &member, Feed::new(&job.control, &counts))?;
                continue;
            };
            let (archive, (tv_sec, nanoseconds)) = (self.archive.as_deref(), member.file.modified);
            let keep = Keep::for_member(&job.control.counts);
            let new = NewFile {
                model: Model::Time(Timespec { tv_sec, tv_nsec: nanoseconds.into() }),
                access: member_access(&member.file, archive),
                ..NewFile::of(archive, (options.overwrite, options.sync), keep)
            };
            let output = create(paths.alloc(directory.join(&info.name)), new, &job.control)?;
            restore((job, &*output, &counts), &mut reader, (info.kind, &member), options.bare)?;
            files.push(output);
        }
        self.check_present(&seen)?;
        self.report.verified = is_own;
        name_all(files, options.overwrite, &job.control)
    }
}
