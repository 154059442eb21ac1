//! `write_map`.

use std::io::{self, Write};

use crate::control::Control;
use crate::destination::NewFile;
use crate::engine::{Put, write_bytes};
use crate::error::{Error, Name, Op, Result};
use crate::extent::{Allowances, DiffMap, Objection};
use crate::file::Root;
use crate::format::MapWriter;
use crate::metadata::Keep;
use crate::options::MapOptions;
use crate::report::MapReport;
use crate::source::{Source, open_source, refuse_broken_seal, unsealed};
use crate::values::{Accuracy, Destination, Extent, PathOrFile, Phase};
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
        let control = &job.control;
        if options.overwrite && !matches!(output, Destination::Path(_)) {
            return Err(Error::of_options("`overwrite` applies only to an output that is a path"));
        }
        control.checkpoint()?;
        let source =
            unsealed(open_source(Root::source(control), file, "the file", control)?, control)?;
        refuse_broken_seal(&*source, None, control)?;
        let keep = Keep::for_file(None, None, &control.counts);
        let new = NewFile::of([&*source], (options.overwrite, None), keep);
        write_bytes(
            job,
            (&mut output, "the map"),
            (Op::WriteMap, [&*source].into_iter()),
            new,
            |put| save(&*source, Putting(put), options, control, report),
        )
    })
}

/// An error of the function travels inside the writer's.
struct Putting<'a>(Put<'a>);

impl Write for Putting<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn save(
    source: &dyn Source,
    output: impl Write,
    options: &MapOptions<'_>,
    control: &Control<'_>,
    report: &mut MapReport,
) -> Result<()> {
    let (name, length) = (source.name(), source.length());
    control.set_total(length);
    control.enter(Phase::Map)?;
    let mut map = source.diff_map(Extent::new(0, length), control)?;
    let mut run = map.next(source.file(), name)?;
    let allowances = Allowances { trusts_seeks: false, allows_dense: options.allow_dense_diff };
    report.accuracy = match map.objection(source.mapped_file(), run, allowances, control)? {
        Some(objection) if !options.allow_inexact => return Err(refusal(name, &objection)),
        Some(Objection::Dense(_)) => Accuracy::Approximate,
        _ => map.accuracy,
    };

    let failed = |error: io::Error| {
        error.downcast().unwrap_or_else(|error| name.stream_failed(Op::WriteMap, error))
    };
    let mut writer = MapWriter::new(output, report.accuracy == Accuracy::Exact).map_err(failed)?;
    while let Some(data) = run {
        control.checkpoint()?;
        control.counts.done.raise_to(data.end());
        report.runs += 1;
        writer.add_run(data).map_err(failed)?;
        run = map.next(source.file(), name)?;
    }
    writer.reach(length).map_err(failed)?;
    source.check()?;
    writer.close().map_err(failed)?;
    control.counts.done.raise_to(length);
    Ok(())
}

fn refusal(name: Name<'_>, objection: &Objection) -> Error {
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
    DiffMap::refusal(name, Op::Map, reason, way_out)
}
