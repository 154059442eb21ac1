//! `copy_stream`.

use std::path::Path;

use crate::control::FileCounts;
use crate::engine::Sink;
use crate::error::{Context, ErrorKind, Op, Result};
use crate::format::Digester;
use crate::metadata::{Access, Keep};
use crate::options::StreamOptions;
use crate::publish::{Staged, Target};
use crate::report::StreamReport;
use crate::stream::Incoming;
use crate::sys::{self, Status};
use crate::values::{EntryKind, Phase, Preserve, Source, SyncMode};
use crate::workers::Job;

/// This much stays in the processor's cache from its read to its write.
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
    let input = source.file();
    let target = Target::new(control, path, options.overwrite, &Vec::from_iter(input.as_deref()))?;
    let durable = options.sync.map_or(target.replaces, |sync| sync != SyncMode::None);
    // A pipe does not tell who may read what it carries, so there the umask alone decides.
    let keep =
        Keep::for_file(input.is_none().then_some(Preserve::NONE), options.mode, &control.counts);
    let like = sys::status(target.directory()).during(Op::Stat, target.name)?;
    let like = Status { kind: Some(EntryKind::File), ..like };
    let access = input.as_deref().map_or(Access { mode: 0o666, group: None }, Access::of);
    let mut staged =
        Staged::like(&target, &keep, (like, Access { mode: access.mode & 0o666, ..access }))?;
    staged.obey_umask();
    let counts = FileCounts::new(&control.counts);
    let sink = Sink::blank(job, &staged.file, &counts, (options.length.unwrap_or(0), durable))?;
    options.length.inspect(|length| control.set_total(*length));
    control.enter(Phase::Copy)?;

    let mut digester = wanted_digest.map(|wanted| Digester::new(wanted.algorithm));
    let mut buffer = job.buffers.lend().during(Op::Read, source.name)?;
    let step = if durable { u64::MAX } else { STEP }.min(control.largest_step()).min(2 << 20);
    let buffer = &mut buffer.bytes()[..step as usize];
    // XFS allocates ahead of a write that extends a file, and a hole would keep those blocks.
    let sizes_first = options.length.is_none() && staged.file.capabilities.keeps_spare_blocks;
    while let count @ 1.. = source.fill(buffer)? {
        let (bytes, at) = (&buffer[..count], report.length);
        report.length += count as u64;
        if options.length.is_some_and(|length| report.length > length) {
            break;
        } else if sizes_first {
            sink.set_length(report.length)?;
        }
        control.pace(count as u64)?;
        digester.iter_mut().for_each(|digester| digester.add_bytes(bytes));
        sink.put_bytes(bytes, at, true)?;
        control.counts.data_done.add(count as u64);
        counts.reach(report.length);
    }
    if let Some(length) = options.length.filter(|length| *length != report.length) {
        let cause = match report.length {
            found if found < length => format!("it ended after {found} of {length} bytes"),
            _ => format!("it has more than the {length} bytes that were expected"),
        };
        return Err(source.name.refused(Op::Read, ErrorKind::LengthMismatch, cause));
    }
    sink.set_length(report.length)?;
    sink.finish_image()?;
    input.map_or(Ok(()), |file| file.check_unchanged())?;
    report.digest = digester.map(Digester::finish);
    if let Some((wanted, found)) = wanted_digest.zip(report.digest) {
        wanted.check(found, target.name, false)?;
    }
    staged.publish(control, durable)
}
