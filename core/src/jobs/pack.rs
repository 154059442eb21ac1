//! `pack`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::slice;

use crate::archive::{Contents, Writer};
use crate::control::{Control, FileCounts};
use crate::diffs::{Diffs, Fit};
use crate::engine::{Input, Sink};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result, escape};
use crate::extent::{Allocation, Allowances, CopyMap, DiffMap, may_have_holes};
use crate::file::{File, split};
use crate::format::{MOST_RUNS, Manifest, MemberNames, TarFile};
use crate::metadata::{Access, Keep};
use crate::options::PackOptions;
use crate::plan::{FIRST, Image, Layer, Origin, Piece, granules};
use crate::publish::{Staged, Target};
use crate::range_list::try_push;
use crate::report::PackReport;
use crate::stream::Outgoing;
use crate::sys;
use crate::values::{Algorithm, Destination, Extent, FileRef, Holes, Member};
use crate::values::{MemberInfo, MemberKind, PAGE, Phase, SyncMode};
use crate::workers::Job;

const IS_THE_ARCHIVE: &str = "the archive would be written into it";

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
        let (control, name) = (&job.control, Name::Role("the archive"));
        let path = if let Destination::Path(path) = archive { Some(path) } else { None };
        let level = options.check(path)?;
        control.checkpoint()?;
        let files = open(members, control)?;
        let mut output = match &mut archive {
            Destination::Path(path) => {
                return to_new_file(job, files, path, (options, level), report);
            }
            Destination::Open(fd) => {
                let identity = sys::status(*fd).during(Op::Stat, name)?.identity;
                if let Some(it) = files.iter().find(|it| it.file().status.identity == identity) {
                    return Err(it.file().name.refused(
                        Op::Pack,
                        ErrorKind::SameFile,
                        IS_THE_ARCHIVE,
                    ));
                }
                Outgoing::to_descriptor(*fd, name, control)?
            }
            Destination::Stream(stream) => Outgoing::to_stream(*stream, name, control),
        };
        let durable = options.sync.is_some_and(|sync| sync != SyncMode::None);
        if durable && !output.is_file() {
            return Err(Error::of_options("`sync` does not apply to a pipe or a stream"));
        }
        write(job, files, (options, level), report, &mut |bytes| output.write(bytes))?;
        output.finish(durable)
    })
}

/// A member whose file is open.
struct Packed<'a> {
    info: MemberInfo,
    access: Access,
    /// The file alone, with its ranges if it is a diff.
    list: Diffs<'a>,
    /// The runs of an image.
    runs: Vec<Extent>,
}

fn open<'a>(members: &'a [Member], control: &Control<'_>) -> Result<Vec<Packed<'a>>> {
    if members.is_empty() {
        return Err(Error::invalid_argument("an archive needs at least one image or diff"));
    }
    let mut names = MemberNames::default();
    let open = |Member { kind, file, name }: &'a Member| {
        let list = Diffs::open(slice::from_ref(file), control)?;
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
            MemberKind::Foreign => return Err(refuse("its kind must be image or diff")),
            _ => {}
        }
        let info = MemberInfo { name, kind: *kind, length: 0, may_be_short: false };
        let access = Access::of(list.first_file());
        Ok(Packed { info, access, list, runs: Vec::new() })
    };
    members.iter().map(open).collect()
}

impl<'a> Packed<'a> {
    fn file(&self) -> &File<'a> {
        self.list.first_file()
    }

    /// The file's data, from its start to its end. The layers are those of `list`.
    fn pieces(&self, layers: &[Layer<'_>]) -> impl Iterator<Item = Piece> {
        let runs =
            granules(self.runs.iter().map(|run| Piece::new(FIRST, *run)), PAGE, self.info.length);
        let image = Image::new(self.info.length, layers, &|| true);
        image.pieces(image.whole(), runs).map(|piece| match piece.origin {
            Origin::Zeros => piece,
            _ => Piece { origin: FIRST, ..piece },
        })
    }

    fn map(&mut self, job: &Job<'_>, options: &PackOptions<'_>) -> Result<()> {
        let control = &job.control;
        if self.info.kind == MemberKind::Diff {
            let (trusts_seeks, allows_dense) = (options.trust_diff_map, options.allow_dense_diff);
            let allowances = Allowances { trusts_seeks, allows_dense };
            let length = self.list.map(
                job,
                Fit {
                    op: Op::Pack,
                    base: None,
                    length: options.length,
                    owner: "the memory",
                    allows_resize: options.length.is_none(),
                    allowances,
                },
            )?;
            self.info.length = Image::new(length, &self.list.layers(), &|| true).length;
            self.info.may_be_short = options.length.is_none() && self.list.hides_length();
            return Ok(());
        }
        let file = self.list.first_file();
        self.info.length = file.status.length;
        if file.has_false_size() {
            let cause = "its size is not that of its content, and an archive states that first";
            return Err(file.name.refused(Op::Pack, ErrorKind::Unsupported, cause));
        }
        let mut add = |run| try_push(&mut self.runs, run);
        let is_dense = || {
            !may_have_holes(file, control) && Allocation::of(file, control) == Allocation::Written
        };
        let asks_disk = options.holes != Holes::Ignore && !is_dense();
        let map = asks_disk.then(|| DiffMap::of_whole(file, control)).transpose()?;
        if let Some(map) = map.filter(DiffMap::is_steady) {
            return map.with_runs(file, control, |mut runs| (&mut runs).try_for_each(add))?;
        }
        let mut map = CopyMap::new(file, options.holes, control);
        map.runs().try_for_each(&mut add)?;
        if map.give_up_if_doubted() {
            self.runs = map.runs().collect();
        }
        control.checkpoint()
    }

    /// Checks that an archive can hold the runs, and gives the bytes in them.
    fn stored(&self, control: &Control<'_>) -> Result<u64> {
        let layers = self.list.layers();
        let (mut runs, mut stored) = (0, 0);
        let is_edge = |at: u64| at.is_multiple_of(PAGE) || at == self.info.length;
        for run in control.watch(granules(self.pieces(&layers), 1, self.info.length)) {
            (runs, stored) = (runs + 1, stored + run.length);
            let cause = if !is_edge(run.offset) || !is_edge(run.end()) {
                let Extent { offset, length } = run;
                format!("its run of {length} bytes at {offset} is not whole pages of 4 KiB")
            } else if runs > MOST_RUNS {
                format!("it has more runs than the limit of {MOST_RUNS}")
            } else {
                continue;
            };
            return Err(self.file().name.refused(Op::Pack, ErrorKind::InvalidArgument, cause));
        }
        control.checkpoint().map(|()| stored)
    }
}

fn to_new_file(
    job: &Job<'_>,
    files: Vec<Packed<'_>>,
    path: &Path,
    (options, level): (&PackOptions<'_>, Option<i32>),
    report: &mut PackReport,
) -> Result<()> {
    let inputs: Vec<_> = files.iter().map(Packed::file).collect();
    let target = Target::new(&job.control, path, options.overwrite, &inputs)?;
    target.spare(&job.control, files.iter().flat_map(|it| it.list.map_files()))?;
    let durable = options.sync.map_or(target.replaces, |sync| sync != SyncMode::None);
    let access =
        files.iter().fold(Access { mode: 0o666, ..files[0].access }, |all, it| all.and(it.access));
    let keep = Keep::for_file(None, options.mode, &job.control.counts);
    let staged = Staged::like(&target, &keep, (inputs[0].status, access))?;
    let counts = FileCounts::new(&job.control.counts);
    let (sink, mut at) = (Sink::blank(job, &staged.file, &counts, (0, durable))?, 0);
    write(job, files, (options, level), report, &mut |bytes| {
        at += bytes.len() as u64;
        sink.put_bytes(bytes, at - bytes.len() as u64, false)
    })?;
    sink.finish()?;
    staged.publish(&job.control, durable)
}

fn write(
    job: &Job<'_>,
    mut files: Vec<Packed<'_>>,
    (options, level): (&PackOptions<'_>, Option<i32>),
    report: &mut PackReport,
    put: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let control = &job.control;
    control.enter(Phase::Map)?;
    for file in &mut files {
        file.map(job, options)?;
        report.length = report.length.saturating_add(file.info.length);
        report.data_bytes += file.stored(control)?;
    }
    control.set_total(report.length);
    control.expect_data(report.data_bytes);
    control.enter(Phase::Copy)?;
    // zstd needs more memory at the higher levels.
    job.workers.limit_to(match level {
        None | Some(..=4) => 16,
        Some(..=8) => 8,
        Some(_) => 3,
    });
    let manifest = Manifest {
        algorithm: options.algorithm.unwrap_or(Algorithm::Blake3),
        files: files.iter().map(|file| file.info.clone()).collect(),
    };
    let mut writer = Writer::new(job, level, &manifest, put)?;
    for packed in &files {
        let (file, layers) = (packed.file(), packed.list.layers());
        let modified = file.status.modified;
        let header = TarFile {
            name: packed.info.name.as_bytes().to_vec(),
            length: packed.info.length,
            mode: packed.access.mode & 0o777,
            // Left out where it does not matter, the same files give the same archive for any user.
            group: packed.access.group.filter(|_| packed.access.depends_on_group()),
            modified: (modified.tv_sec, modified.tv_nsec as u32),
        };
        let pieces = &|| packed.pieces(&layers);
        // A second descriptor for direct reads ends with this one.
        let reading = file.as_it_is_now()?;
        writer.add_file(&header, Contents { inputs: &[Input::new(&reading)], pieces })?;
        file.check_unchanged()?;
        report.files += 1;
    }
    // The members belong to one moment, so an earlier one must not have changed either.
    files.iter().try_for_each(|it| it.file().check_unchanged())?;
    writer.finish()
}
