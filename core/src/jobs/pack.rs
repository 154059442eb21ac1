//! `pack`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::slice;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use crate::archive::ArchiveWriter;
use crate::control::{Control, FileCounts};
use crate::destination::NewFile;
use crate::diffs::{
    Diffs, Fit, Reading, map_file_identities, new_checks, not_whole_pages, open_parent,
};
use crate::engine::{Put, find_zero_pages, write_bytes};
use crate::error::{Error, ErrorKind, Op, Result, escape};
use crate::extent::{Allocation, Allowances, DiffMap, may_have_holes, with_maps};
use crate::file::{Root, split};
use crate::format::{Checks, MOST_RUNS, Manifest, MemberNames, TarFile};
use crate::metadata::Keep;
use crate::options::PackOptions;
use crate::plan::rounded;
use crate::range_list::{try_append, try_push};
use crate::report::PackReport;
use crate::source::{BytesSource, Image, MappedDiff, SharedSource, open_source};
use crate::values::{Algorithm, Destination, Extent, FileRef, Holes, Input, Member};
use crate::values::{MemberInfo, MemberKind, PAGE, Phase, Range};
use crate::workers::Job;

/// A seek table can list the frames of twice as much.
const MOST_DATA: u64 = 16 << 40;

/// Writes images and diffs into one archive: a `.tar.zst` that stock tools restore too.
///
/// Holes are not read. Every file is opened and mapped before the first byte is written, and a diff
/// whose map is not exact is refused. A path gets its name last. After a failure, what a descriptor
/// or a stream has been given is cut short, and no job accepts it.
///
/// ```no_run
/// use holecopy::{Diff, Member, PackOptions};
///
/// let members = [Member::image("vmstate"), Member::diff(Diff::new("mem.diff"))];
/// holecopy::pack(&members, "snapshot.tar.zst", &PackOptions::new())?;
///
/// let mut bytes = Vec::new();
/// holecopy::pack(&members, &mut bytes, &PackOptions::new())?;
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn pack<'a>(
    members: &[Member],
    archive: impl Into<Destination<'a>>,
    options: &PackOptions<'_>,
) -> Result<PackReport> {
    run(members, archive.into(), options)
}

fn run(
    members: &[Member],
    mut archive: Destination<'_>,
    options: &PackOptions<'_>,
) -> Result<PackReport> {
    Job::run(options.common(), &mut |job, report| {
        let path = if let Destination::Path(path) = archive { Some(path) } else { None };
        let (control, level) = (&job.control, options.check(path)?);
        control.checkpoint()?;
        let (files, keep) =
            (open(members, job)?, Keep::for_file(None, options.mode, &control.counts));
        let sources = || files.iter().flat_map(|it| it.list.sources());
        let mut new = NewFile::of(sources(), (options.overwrite, options.sync), keep);
        let parents = files.iter().flat_map(|it| it.parent).map(|it| &it.0.path);
        new.inputs.extend(map_file_identities(
            files.iter().flat_map(|it| it.list.map_files()).chain(parents),
            control,
        ));
        write_bytes(job, (&mut archive, "the archive"), (Op::Pack, sources()), new, |put| {
            write(job, &files, (options, level), report, put)
        })
    })
}

/// A member whose file is open.
struct Packed<'a> {
    name: OsString,
    kind: MemberKind,
    /// The file alone.
    list: Diffs<'a>,
    parent: Option<&'a Input>,
}

fn open<'a>(members: &'a [Member], job: &'a Job<'a>) -> Result<Vec<Packed<'a>>> {
    if members.is_empty() {
        return Err(Error::invalid_argument("an archive needs at least one image or diff"));
    }
    let mut names = MemberNames::default();
    let open = |Member { kind, file, name, parent, bytes }: &'a Member| {
        // An image is plain bytes, even if they end in a seal.
        let list = match kind {
            MemberKind::Image if bytes.is_some() => {
                Diffs::of(file, Arc::new(BytesSource(bytes.as_deref().unwrap_or_default())))?
            }
            _ if bytes.is_some() => {
                return Err(Error::invalid_argument("a member in memory must be an image"));
            }
            _ if file.ranged.is_some() => {
                return Err(Error::invalid_argument("a member must be a path or an open file"));
            }
            MemberKind::Image if !file.is_archived() && file.member.is_none() => Diffs::of(
                file,
                open_source(Root::source(&job.control), file.file_ref(), "an image", &job.control)?,
            )?,
            _ => Diffs::open(job, slice::from_ref(file), Op::Pack, Reading::Never)?,
        };
        let name: OsString = match (name, file.file_ref()) {
            (Some(name), _) => name.clone(),
            (_, FileRef::Path(path)) => split(path.as_os_str()).1.into(),
            _ => return Err(Error::invalid_argument("a member that is an open file needs a name")),
        };
        let refuse =
            |cause| Error::invalid_argument(format!("member {:.300}: {cause}", escape(&name)));
        names.add(&name).map_err(refuse)?;
        match kind {
            MemberKind::Image if file.ranges.is_some() || file.map_file.is_some() => {
                return Err(refuse("only a diff has ranges or a map file"));
            }
            MemberKind::Image if parent.is_some() => {
                return Err(refuse("only a diff has a parent"));
            }
            MemberKind::Foreign => return Err(refuse("its kind must be image or diff")),
            _ => {}
        }
        Ok(Packed { name, kind: *kind, list, parent: parent.as_ref() })
    };
    members.iter().map(open).collect()
}

impl<'a> Packed<'a> {
    /// An image whose changes are what the archive stores.
    fn image(&self, job: &Job<'_>, options: &PackOptions<'_>) -> Result<Image<'a>> {
        let source = self.list.first();
        if self.kind == MemberKind::Image {
            let data = MappedDiff::new(source.clone(), data_pages(job, source, options.holes)?);
            return Ok(Image::new(None, vec![data], source.length()));
        }
        let (trusts_seeks, allows_dense) = (options.trust_diff_map, options.allow_dense_diff);
        let fit = Fit {
            op: Op::Pack,
            length: options.length,
            owner: "the memory",
            allows_resize: options.length.is_none(),
            allowances: Allowances { trusts_seeks, allows_dense },
            checks_chain: false,
        };
        self.list.over(None, job, fit)
    }

    /// What a diff's seal knows already, and what its parent adds.
    fn checks(
        &self,
        job: &'a Job<'a>,
        image: &Image<'_>,
        may_be_short: bool,
    ) -> Result<Option<Checks>> {
        let open =
            |parent| open_parent(job, parent, (!may_be_short).then_some(image.length), false);
        match (self.kind, self.parent.map(open).transpose()?, image.first().checks()) {
            (MemberKind::Image, ..) => Ok(None),
            (_, None, Some(checks)) => Ok(Some(checks.clone())),
            (_, parent, _) => {
                new_checks(image, [parent.as_deref(), None], &job.control).map(|it| Some(it.0))
            }
        }
    }
}

/// The pages in which an image may have data.
fn data_pages(job: &Job<'_>, source: &SharedSource<'_>, holes: Holes) -> Result<Vec<Range>> {
    let control = &job.control;
    if source.has_false_size() {
        let cause = "its size is not that of its content, and an archive states that first";
        return Err(source.name().refused(Op::Pack, ErrorKind::Unsupported, cause));
    }
    let collect = |runs: &mut dyn Iterator<Item = Extent>| {
        let mut list = Vec::new();
        rounded(runs, PAGE, source.length()).try_for_each(|run| try_push(&mut list, run.into()))?;
        Ok(list)
    };
    // A device has no map, and an archive states that first. So it is read twice.
    if source.file().is_none() && source.runs().is_none() {
        let note = |all: &mut Vec<Range>, zeros: Extent| try_append(all, zeros.into());
        let zeros = find_zero_pages(job, &Image::of(source.clone()), note)?;
        let starts = [0].into_iter().chain(zeros.iter().map(Range::source_end));
        let ends = zeros.iter().map(|it| it.source_offset).chain([source.length()]);
        return collect(
            &mut starts
                .zip(ends)
                .map(|(start, end)| Extent::between(start, end))
                .filter(|it| it.length > 0),
        );
    }
    let is_dense = |file| {
        !may_have_holes(file, control) && Allocation::of(file, control) == Allocation::Written
    };
    if let Some(file) = source.file().filter(|file| holes != Holes::Ignore && !is_dense(file)) {
        // Seeks in a preallocated file depend on what is cached, and the archive must not.
        let map = DiffMap::of_whole(file, control)?;
        if map.is_steady() {
            return map.with_runs(file, control, collect)?;
        }
    }
    let counts = FileCounts::new(&control.counts);
    with_maps((control, &counts), [source.map(holes, control)], |[map]| {
        collect(&mut map.runs()).map(Some)
    })
}

/// Checks that an archive can hold an image's changes, and gives the bytes in them.
fn stored_bytes(image: &Image<'_>, control: &Control<'_>) -> Result<u64> {
    let (totals, name) = (image.totals(PAGE, control)?, image.first().name());
    if let Some(run) = totals.ragged {
        return Err(not_whole_pages(run, Op::Pack, name));
    } else if totals.runs > MOST_RUNS {
        let cause = format!("it has more runs than the limit of {MOST_RUNS}");
        return Err(name.refused(Op::Pack, ErrorKind::InvalidArgument, cause));
    }
    Ok(totals.diff_bytes)
}

fn write<'a>(
    job: &'a Job<'a>,
    files: &[Packed<'a>],
    (options, level): (&PackOptions<'_>, Option<i32>),
    report: &mut PackReport,
    put: Put<'_>,
) -> Result<()> {
    let (control, mut images, mut listed) = (&job.control, Vec::new(), Vec::new());
    control.enter(Phase::Map)?;
    for file @ Packed { name, kind, list, .. } in files {
        let (image, may_be_short) =
            (file.image(job, options)?, options.length.is_none() && list.hides_length());
        report.length = report.length.saturating_add(image.length);
        report.data_bytes = report.data_bytes.saturating_add(stored_bytes(&image, control)?);
        listed.push(MemberInfo {
            name: name.clone(),
            kind: *kind,
            length: image.length,
            may_be_short,
        });
        images.push((file.checks(job, &image, may_be_short)?, image));
    }
    if report.data_bytes > MOST_DATA {
        return Err(Error::invalid_argument(
            "the files have more data than the limit of 16 TiB for one archive",
        ));
    }
    control.set_total(report.length.saturating_add(control.counts.done.get()));
    control.counts.data_expected.set(report.data_bytes + control.counts.data_done.get());
    control.enter(Phase::Copy)?;
    // Each holds a window and its frames, and this many stay within the limit on memory.
    job.workers.limit_to(16);
    let manifest = Manifest {
        format: 2,
        algorithm: options.algorithm.unwrap_or(Algorithm::Blake3),
        files: listed,
    };
    let mut writer = ArchiveWriter::new(job, level, &manifest, put)?;
    // A member that has no time of its own takes the latest, so that the same files give the same archive.
    let time_of = |image: &Image<'_>| {
        image
            .first()
            .file()
            .map(|it| (it.status.modified.tv_sec, it.status.modified.tv_nsec as u32))
    };
    let now = || (UNIX_EPOCH.elapsed().map_or(0, |it| it.as_secs() as i64), 0);
    let latest = images.iter().filter_map(|(_, image)| time_of(image)).max().unwrap_or_else(now);
    for (file, (checks, image)) in files.iter().zip(&images) {
        let access = image.first().access();
        let header = TarFile {
            name: file.name.as_bytes().to_vec(),
            length: image.length,
            mode: access.mode & 0o777,
            // Left out where it does not matter, the same files give the same archive for any user.
            group: access.group.filter(|_| access.depends_on_group()),
            modified: time_of(image).unwrap_or(latest),
            checks: checks.clone(),
        };
        writer.add_file(&header, image)?;
        image.check()?;
        report.files += 1;
    }
    // The members belong to one moment, so an earlier one must not have changed either.
    images.iter().try_for_each(|(_, image)| image.check())?;
    writer.finish()
}
