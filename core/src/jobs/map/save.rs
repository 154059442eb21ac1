//! `write_map`.

use std::io::{self, Write};
use std::path::Path;

use crate::control::{Control, FileCounts};
use crate::engine::Sink;
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::extent::{Allowances, DiffMap, Objection};
use crate::file::{File, Root};
use crate::format::MapWriter;
use crate::metadata::{Access, Keep};
use crate::options::MapOptions;
use crate::publish::{Staged, Target};
use crate::report::MapReport;
use crate::stream::Outgoing;
use crate::sys::{self, OFlags};
use crate::values::{Accuracy, Destination, PathOrFile, Phase};
use crate::workers::Job;

/// Saves a diff's map, so that [`Diff::map_file`](crate::Diff::map_file) can take it back after the
/// diff has lost its holes. The format is that of `qemu-img map --output=json`.
///
/// On a map that a merge would refuse, this fails before it writes anything. With `allow_inexact` it
/// writes that map, which then says what it is. A path gets its name last. After any other error,
/// what a descriptor or a stream has been given lacks its closing bracket, and no merge takes it.
///
/// ```no_run
/// holecopy::write_map("mem.diff", "mem.map", &holecopy::MapOptions::new())?;
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn write_map<'a, Kind>(
    file: impl PathOrFile<Kind>,
    output: impl Into<Destination<'a>>,
    options: &MapOptions<'_>,
) -> Result<MapReport> {
    let (file, mut output) = (file.file_ref(), output.into());
    Job::run(options.common(), &mut |job, report| {
        let (control, name) = (&job.control, Name::Role("the map"));
        if options.overwrite && !matches!(output, Destination::Path(_)) {
            return Err(Error::of_options("`overwrite` applies only to an output that is a path"));
        }
        control.checkpoint()?;
        let file = File::of(Root::source(control), file, OFlags::RDONLY, "the file")?;
        let mut outgoing = match &mut output {
            Destination::Path(path) => return to_new_file(job, &file, path, options, report),
            Destination::Open(fd) => {
                if sys::status(*fd).during(Op::Stat, name)?.identity == file.status.identity {
                    let cause = "the map would be written into it";
                    return Err(file.name.refused(Op::WriteMap, ErrorKind::SameFile, cause));
                }
                Outgoing::to_descriptor(*fd, name, control)?
            }
            Destination::Stream(stream) => Outgoing::to_stream(*stream, name, control),
        };
        save(&file, Put(|bytes: &[u8]| outgoing.write(bytes)), options, control, report)?;
        outgoing.finish(false)
    })
}

/// As with any single file, a map that replaces another is durable.
fn to_new_file(
    job: &Job<'_>,
    file: &File<'_>,
    path: &Path,
    options: &MapOptions<'_>,
    report: &mut MapReport,
) -> Result<()> {
    let control = &job.control;
    let target = Target::new(control, path, options.overwrite, &[file])?;
    let (keep, access) = (Keep::for_file(None, None, &control.counts), Access::of(file));
    let access = Access { mode: 0o666, ..access }.and(access);
    let staged = Staged::like(&target, &keep, (file.status, access))?;
    let counts = FileCounts::new(&control.counts);
    let (sink, mut end) = (Sink::blank(job, &staged.file, &counts, (0, target.replaces))?, 0);
    let append =
        |bytes: &[u8]| sink.put_bytes(bytes, end, false).map(|()| end += bytes.len() as u64);
    save(file, Put(append), options, control, report)?;
    sink.finish()?;
    staged.publish(control, target.replaces)
}

/// A function that takes all the bytes it is given, as a writer. Its error travels inside the
/// writer's.
struct Put<F>(F);

impl<F: FnMut(&[u8]) -> Result<()>> Write for Put<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn save(
    file: &File<'_>,
    output: impl Write,
    options: &MapOptions<'_>,
    control: &Control<'_>,
    report: &mut MapReport,
) -> Result<()> {
    control.set_total(file.status.length);
    control.enter(Phase::Map)?;
    let mut map = DiffMap::of_diff(file, file.whole(), control)?;
    let mut run = map.next(file, file.name)?;
    let allowances = Allowances { trusts_seeks: false, allows_dense: options.allow_dense_diff };
    report.accuracy = match map.objection(file, run, allowances, control)? {
        Some(objection) if !options.allow_inexact => return Err(refusal(file, &objection)),
        Some(Objection::Dense(_)) => Accuracy::Approximate,
        _ => map.accuracy,
    };

    let failed = |error: io::Error| {
        error.downcast().unwrap_or_else(|error| file.name.stream_failed(Op::WriteMap, error))
    };
    let mut writer = MapWriter::new(output, report.accuracy == Accuracy::Exact).map_err(failed)?;
    while let Some(data) = run {
        control.checkpoint()?;
        control.counts.done.raise_to(data.end());
        report.runs += 1;
        writer.add_run(data).map_err(failed)?;
        run = map.next(file, file.name)?;
    }
    writer.reach(file.status.length).map_err(failed)?;
    file.check_unchanged()?;
    writer.close().map_err(failed)?;
    control.counts.done.raise_to(file.status.length);
    Ok(())
}

fn refusal(file: &File<'_>, objection: &Objection) -> Error {
    let (reason, way_out) = match objection {
        Objection::Dense(reason) => (
            reason,
            "if it was made that way, set `allow_dense_diff`; otherwise save \
             the map before the holes are lost",
        ),
        Objection::Inexact(reason) | Objection::Misleading(reason) => (
            reason,
            "set `allow_inexact` for a map that is not for a merge; a merge needs \
             the ranges that the diff's maker knows",
        ),
    };
    DiffMap::refusal(file.name, Op::Map, reason, way_out)
}
