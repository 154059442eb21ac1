//! `copy_stream`.

use std::path::Path;

use crate::control::FileCounts;
use crate::destination::{NewFile, Start, create};
use crate::engine::{Feed, Sink};
use crate::error::{Context, ErrorKind, Op, Result};
use crate::metadata::Keep;
use crate::options::StreamOptions;
use crate::publish::Model;
use crate::report::StreamReport;
use crate::stream::Incoming;
use crate::values::{Phase, Preserve, Source};
use crate::workers::{Job, WINDOW};

/// This much stays in the processor's cache from its read to its write (`write`).
const STEP: u64 = 256 << 10;

/// Saves any stream of bytes as a new file, and leaves its pages of zeros as holes.
///
/// The file gets its name last. A stream that was cut looks like one that has ended, so give its
/// `length` or `expect_digest` if you know them.
///
/// ```no_run
/// let options = holecopy::StreamOptions::new().length(10 << 30);
/// holecopy::copy_stream(&mut std::io::stdin(), "disk.raw", &options)?;
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn copy_stream<'a>(
    source: impl Into<Source<'a>>,
    destination: impl AsRef<Path>,
    options: &StreamOptions<'_>,
) -> Result<StreamReport> {
    let (mut source, destination) = (source.into(), destination.as_ref());
    Job::run(options.common(), &mut |job, report| {
        save(job, &mut source, destination, options, report)
    })
}

fn save(
    job: &Job<'_>,
    source: &mut Source<'_>,
    path: &Path,
    options: &StreamOptions<'_>,
    report: &mut StreamReport,
) -> Result<()> {
    let (control, wanted_digest) = (&job.control, options.check()?);
    control.checkpoint()?;
    let mut source = Incoming::of(source, "the source", control)?;
    let input = source.source();
    // A pipe does not tell who may read what it carries, so there the umask alone decides.
    let keep =
        Keep::for_file(input.is_none().then_some(Preserve::NONE), options.mode, &control.counts);
    let mut new = NewFile::of(input.as_deref(), (options.overwrite, options.sync), keep);
    (new.model, new.access.mode) = (Model::Umask, new.access.mode & 0o666);
    let (output, counts) = (create(path, new, control)?, FileCounts::new(&control.counts));
    let start = Start::Blank { length: options.length.unwrap_or(0), data: 0 };
    let sink = Sink::new(job, &*output, &counts, start)?;
    options.length.inspect(|length| control.set_total(*length));
    control.enter(Phase::Copy)?;

    let mut feed =
        Feed::to(&sink, true, options.length).hashing(wanted_digest.map(|it| it.algorithm));
    let mut buffer = job.buffers.lend().during(Op::Read, source.name)?;
    let step = if output.is_durable() { WINDOW } else { STEP }.min(control.largest_step());
    let buffer = &mut buffer.bytes()[..step as usize];
    while let count @ 1.. = source.fill(buffer)? {
        report.length += count as u64;
        if options.length.is_some_and(|length| report.length > length) {
            break;
        }
        feed.put(&buffer[..count])?;
    }
    if let Some(length) = options.length.filter(|length| *length != report.length) {
        let cause = match report.length {
            found if found < length => format!("it ended after {found} of {length} bytes"),
            _ => format!("it has more than the {length} bytes that were expected"),
        };
        return Err(source.name.refused(Op::Read, ErrorKind::LengthMismatch, cause));
    }
    report.digest = feed.finish()?;
    sink.finish_image(report.length)?;
    input.map_or(Ok(()), |source| source.check())?;
    if let Some((wanted, found)) = wanted_digest.zip(report.digest) {
        wanted.check(found, output.name(), false)?;
    }
    output.commit(control)
}
