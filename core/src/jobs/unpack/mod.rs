//! `unpack`.

mod folders;
mod naming;
mod restore;
mod selection;

use std::path::{Path, PathBuf};

use folders::Folders;
use naming::name_all;
use restore::{into_memory, restore};
use selection::Selection;
use typed_arena::Arena;

use crate::archive::{ArchiveReader, Purpose, member_access};
use crate::control::FileCounts;
use crate::destination::{NewFile, Output, create_at, is_durable, open_device};
use crate::engine::Feed;
use crate::error::{Error, ErrorKind, Name, Op, Result};
use crate::file::Root;
use crate::format::TarFile;
use crate::metadata::Keep;
use crate::options::UnpackOptions;
use crate::publish::{Model, Target};
use crate::report::UnpackReport;
use crate::source::SharedSource;
use crate::stream::Incoming;
use crate::sys::{self, Timespec};
use crate::values::{MemberBytes, MemberInfo, Phase, Source};
use crate::workers::{Job, Threads};

/// Restores the files of an archive into a directory that exists, or only lists or verifies them.
///
/// No file gets its name before the whole archive has checked out. A diff comes back sealed,
/// and any other file's zeros become holes. It makes the folders that it needs.
/// With `list` or `verify`, the directory is not used. In its place, a block device takes one member.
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
        let control = &job.control;
        options.check()?;
        control.checkpoint()?;
        let source = Incoming::of(&mut archive, "the archive", control)?;
        let (archive, purpose) =
            (source.source(), Purpose::Unpack { allows_foreign: options.allow_foreign });
        let (mut device, mut folders) = (None, None);
        if !options.list && !options.verify {
            let keep = Keep::for_file(None, None, &control.counts);
            device = open_device(
                path,
                &NewFile::of(archive.as_deref(), (options.overwrite, options.sync), keep),
                control,
            )?;
            let open = || Root::destination(control).open(path, sys::PASS_THROUGH, Op::Open);
            // A folder shows no more than the archive does.
            let group = archive.as_ref().and_then(|it| it.access().group);
            let any = TarFile { mode: 0o777, group, ..TarFile::default() };
            let new = |root| Folders::new(root, path, member_access(&any, archive.as_deref()));
            folders = device.is_none().then(open).transpose()?.map(new);
        }
        let chosen = Selection { options, name: source.name, report, bytes_in_memory: 0 };
        let mut unpack =
            Unpack { job, options, archive, path, chosen, device, folders, is_checked: false };
        control.enter(Phase::Copy)?;
        if let Some(twin) = source.twin().filter(|_| unpack.device.is_some()) {
            Threads::run(control, |threads| {
                unpack.check_first(ArchiveReader::new(job, Some(threads), twin, purpose)?)
            })?;
        }
        Threads::run(control, |threads| {
            let threads = (options.verify || !options.list).then_some(threads);
            unpack.read(ArchiveReader::new(job, threads, source, purpose)?)
        })
    })
}

/// With neither a device nor folders, nothing is written.
struct Unpack<'a> {
    job: &'a Job<'a>,
    options: &'a UnpackOptions<'a>,
    /// The archive, unless it is a pipe or a caller's stream.
    archive: Option<SharedSource<'a>>,
    /// That of the directory or the device.
    path: &'a Path,
    chosen: Selection<'a>,
    device: Option<Box<dyn Output + 'a>>,
    folders: Option<Folders<'a>>,
    /// The whole archive has been read once already.
    is_checked: bool,
}

impl Unpack<'_> {
    /// Goes through an archive that can be read twice, before a device is written.
    fn check_first(&mut self, mut reader: ArchiveReader<'_, '_>) -> Result<()> {
        let (mut seen, is_own) = (Vec::new(), reader.listed().is_some());
        reader.listed().map_or(Ok(()), |listed| self.admit_all(listed))?;
        while let Some(info) = reader.next()? {
            seen.push(info);
        }
        self.is_checked = true;
        if is_own { Ok(()) } else { self.admit_all(&seen) }
    }

    /// Refuses at once what the list of members shows to be in vain.
    fn admit_all(&mut self, listed: &[MemberInfo]) -> Result<()> {
        self.chosen.check_present(listed)?;
        if let Some(device) = &self.device {
            device.require_room(self.chosen.one_image(listed)?)?;
        }
        for info in listed {
            if self.chosen.is_chosen(info) {
                self.chosen.admit(self.job, info)?;
                self.target(info, &self.path.join(&info.name)).transpose()?;
            }
        }
        self.job.control.set_total(self.chosen.report.length);
        Ok(())
    }

    /// `None` unless the member goes into a folder. `path` is where that is.
    fn target<'p>(&mut self, info: &MemberInfo, path: &'p Path) -> Option<Result<Target<'p>>> {
        let inputs = self.archive.as_ref().and_then(|it| it.identity());
        let folders = self.folders.as_mut().filter(|_| !self.chosen.is_for_memory(info))?;
        let (folder, leaf) = Path::new(&info.name).parent().zip(path.file_name())?;
        let within = |folder| {
            Target::within(
                folder,
                (leaf, Name::Path(path)),
                self.options.overwrite,
                inputs.as_slice(),
            )
        };
        Some(folders.reach(folder).and_then(within))
    }

    /// Makes the folders that another tool's archive has listed so far.
    fn make_listed_folders(&mut self, reader: &mut ArchiveReader<'_, '_>) -> Result<()> {
        for (name, listed) in std::mem::take(&mut reader.folders) {
            self.job.control.checkpoint()?;
            if let Some(folders) = self.folders.as_mut().filter(|_| self.chosen.needs_folder(&name))
            {
                folders.make(name.as_ref(), member_access(&listed, self.archive.as_deref()))?;
            }
        }
        Ok(())
    }

    fn read(&mut self, mut reader: ArchiveReader<'_, '_>) -> Result<()> {
        let (job, options, is_own) = (self.job, self.options, reader.listed().is_some());
        reader
            .listed()
            .filter(|_| !self.is_checked)
            .map_or(Ok(()), |listed| self.admit_all(listed))?;
        let is_admitted = is_own || self.is_checked;
        if is_own && options.list && !options.verify {
            return reader.check_unchanged();
        } else if !is_own && options.verify {
            return Err(reader.invalid("pack did not make it, so it has no digests to verify"));
        } else if !is_admitted && self.device.is_some() && options.members.len() != 1 {
            return Err(Error::of_options(
                "a device takes one member, and this archive has no list; name it with `members|member`",
            ));
        }

        let paths = Arena::<PathBuf>::new();
        let (mut seen, mut files, mut held) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(info) = reader.next()? {
            self.make_listed_folders(&mut reader)?;
            seen.push(info.clone());
            if !self.chosen.is_chosen(&info) {
                continue;
            } else if !is_admitted {
                self.chosen.admit(job, &info)?;
            }
            let (member, counts) = (reader.open()?, FileCounts::new(&job.control.counts));
            let path = &**paths.alloc(self.path.join(&info.name));
            if self.chosen.is_for_memory(&info) {
                held.push((into_memory(&mut reader, &member, self.chosen.name)?, info.name));
                counts.reach(member.file.length);
                continue;
            }
            let (target, archive) = (self.target(&info, path), self.archive.as_deref());
            let (tv_sec, nanoseconds) = member.file.modified;
            let new = || NewFile {
                model: Model::Time(Timespec { tv_sec, tv_nsec: nanoseconds.into() }),
                access: member_access(&member.file, archive),
                ..NewFile::of(
                    archive,
                    (options.overwrite, options.sync),
                    Keep::for_member(&job.control.counts),
                )
            };
            match target
                .map(|target| create_at(path, target, new()))
                .transpose()?
                .or_else(|| self.device.take())
            {
                Some(output) => {
                    restore((job, &*output, &counts), &mut reader, (info.kind, &member), options)?;
                    files.push(output);
                }
                None => restore::pass(&mut reader, &member, Feed::new(&job.control, &counts))?,
            }
        }
        self.make_listed_folders(&mut reader)?;
        self.chosen.check_present(&seen)?;
        // If the device is still here, no member was left for it.
        self.device.as_ref().map(|_| self.chosen.one_image(&seen)).transpose()?;
        self.chosen.report.verified = is_own;
        for ((bytes, name), on_bytes) in held.iter().zip(options.on_bytes.iter().cycle()) {
            job.control.call_back(|| on_bytes(&MemberBytes { name, bytes }));
            job.control.checkpoint()?;
        }
        self.folders.as_mut().map_or(Ok(()), Folders::check)?;
        let is_durable = is_durable(options.sync, files.iter().any(|it| it.is_durable()));
        match name_all(files, (self.path, options.overwrite), &job.control) {
            Err(error) if error.kind() != ErrorKind::NotDurable => Err(error),
            named => named.and(self.folders.take().map_or(Ok(()), |it| it.keep(is_durable))),
        }
    }
}
