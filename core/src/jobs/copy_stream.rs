//! `copy_stream`.

use std::path::Path;

use crate::control::FileCounts;
use crate::destination::{NewFile, Output, Start, create_image};
use crate::engine::{Feed, Sink, digest_to_end};
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::metadata::Keep;
use crate::options::StreamOptions;
use crate::publish::Model;
use crate::report::StreamReport;
use crate::stream::Incoming;
use crate::values::{Phase, Preserve, Source, Sparse};
use crate::workers::{Job, WINDOW};

/// This much stays in the processor's cache from its read to its write (`write`).
const STEP: u64 = 256 << 10;

/// Saves any stream of bytes as a new file, and leaves its pages of zeros as holes.
///
/// The destination may be a block device, with `overwrite`. A file gets its name last. A stream that was cut looks like one that has ended, so give its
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
    let (output, counts) = (create_image(path, new, control)?, FileCounts::new(&control.counts));
    if let Some(twin) = source.twin().filter(|_| output.is_device()) {
        check_first(job, twin, &*output, options)?;
    }
    let start = Start::Blank { length: options.length.unwrap_or(0), data: 0 };
    let sink = Sink::new(job, &*output, &counts, start)?;
    options.length.inspect(|length| control.set_total(*length));
    control.enter(Phase::Copy)?;

    let skips_zeros = matches!(options.sparse, Sparse::Auto | Sparse::Always);
    let mut feed =
        Feed::to(&sink, skips_zeros, options.length).hashing(wanted_digest.map(|it| it.algorithm));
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
    check_length(source.name, report.length, options)?;
    report.digest = feed.finish()?;
    sink.finish_image(report.length)?;
    input.map_or(Ok(()), |source| source.check())?;
    if let Some((wanted, found)) = wanted_digest.zip(report.digest) {
        wanted.check(found, output.name(), output.is_device())?;
    }
    output.commit(control)
}

fn check_length(name: Name<'_>, found: u64, options: &StreamOptions<'_>) -> Result<()> {
    let cause = match options.length {
        Some(length) if found < length => format!("it ended after {found} of {length} bytes"),
        Some(length) if found > length => {
            format!("it has more than the {length} bytes that were expected")
        }
        _ => return Ok(()),
    };
    Err(name.refused(Op::Read, ErrorKind::LengthMismatch, cause))
}

/// Checks a stream that can be read twice before a device is written.
fn check_first(
    job: &Job<'_>,
    mut twin: Incoming<'_>,
    device: &dyn Output,
    options: &StreamOptions<'_>,
) -> Result<()> {
    if let Some(length) = twin.left() {
        check_length(twin.name, length, options).and_then(|()| device.require_room(length))?;
    }
    let Some(wanted) = options.check()?.filter(|_| options.expect_digest.is_some()) else {
        return Ok(());
    };
    let (found, _) = digest_to_end(job, wanted.algorithm, |buffer, _| twin.read(buffer))?;
    wanted.check(found, twin.name, false)
}
