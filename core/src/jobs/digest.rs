//! `digest`.

use std::os::fd::BorrowedFd;

use crate::engine::{digest_of_source, digest_to_end};
use crate::error::Result;
use crate::file::Root;
use crate::options::{DigestOptions, WantedDigest};
use crate::report::DigestReport;
use crate::source::open_source;
use crate::stream::Incoming;
use crate::sys;
use crate::values::{EntryKind, FileRef, Phase};
use crate::workers::Job;

const ROLE: &str = "the file";

/// Gives a checksum of a file's bytes and length, without reading its holes.
///
/// A hole and written zeros give the same digest, so a digest does not identify a diff. An open
/// file may be a pipe or a socket, which is read to its end.
///
/// ```no_run
/// use holecopy::{CopyOptions, DigestOptions};
///
/// let mut options = CopyOptions::new();
/// options.expect_digest = holecopy::digest("mem", &DigestOptions::new())?.digest;
/// holecopy::copy_file("/mnt/store/mem", "mem.restored", &options)?;
/// # Ok::<(), holecopy::Error>(())
/// ```
pub fn digest<'a>(
    file: impl Into<FileRef<'a>>,
    options: &DigestOptions<'_>,
) -> Result<DigestReport> {
    let file = file.into();
    Job::run(options.common(), &mut |job, report: &mut DigestReport| {
        let wanted = WantedDigest::new(options.expect_digest, options.algorithm)?;
        job.control.checkpoint()?;
        let source;
        let (name, outcome) = match file {
            FileRef::Open(fd) if is_pipe(fd) => {
                let mut pipe = Incoming::open(file, ROLE, &job.control)?;
                job.control.enter(Phase::Copy)?;
                (pipe.name, digest_to_end(job, wanted.algorithm, |buffer, _| pipe.read(buffer)))
            }
            _ => {
                source = open_source(Root::source(&job.control), file, ROLE, &job.control)?;
                if !source.has_false_size() {
                    job.control.set_total(source.length());
                }
                job.control.enter(Phase::Copy)?;
                (source.name(), digest_of_source(job, &source, (wanted.algorithm, options.holes)))
            }
        };
        report.bytes_read = job.control.counts.data_done.get();
        let (digest, length) = outcome?;
        (report.digest, report.length) = (Some(digest), length);
        wanted.check(digest, name, false)
    })
}

fn is_pipe(fd: BorrowedFd<'_>) -> bool {
    sys::status(fd).is_ok_and(|it| matches!(it.kind, Some(EntryKind::Fifo | EntryKind::Socket)))
}
