//! `digest`.

use crate::engine::{Input, Job, digest_of};
use crate::error::{Context, Op, Result};
use crate::file::{File, Root, open_input};
use crate::format::{BLOCK, Digester};
use crate::options::{DigestOptions, WantedDigest, check};
use crate::plan::Image;
use crate::report::DigestReport;
use crate::sys;
use crate::values::{Algorithm, Digest, FileRef, Phase};

/// Gives a checksum of a file's bytes and length, without reading its holes.
///
/// A hole and written zeros give the same digest, so a digest does not identify a diff.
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
        check::limits(options.workers, options.rate_limit)?;
        let wanted = WantedDigest::new(options.expect_digest, options.algorithm)?;
        job.control.checkpoint()?;
        let file = open_input(Root::source(&job.control), file, "the file", &job.control)?;
        let outcome = match file.has_false_size() {
            true => read_to_end(job, &file, wanted.algorithm),
            false => read_data(job, &file, wanted.algorithm, options),
        };
        report.bytes_read = job.control.counts.data_done.get();
        let (digest, length) = outcome?;
        (report.digest, report.length) = (Some(digest), length);
        wanted.check(digest, file.name, false)
    })
}

fn read_data(
    job: &Job<'_>,
    file: &File<'_>,
    algorithm: Algorithm,
    options: &DigestOptions<'_>,
) -> Result<(Digest, u64)> {
    let length = file.status.length;
    job.control.set_total(length);
    job.control.enter(Phase::Copy)?;
    let digest =
        digest_of(job, &[Input::new(file)], Image::plain(length), (algorithm, options.holes))?;
    file.check_unchanged().map(|()| (digest, length))
}

/// For a file whose size is fiction, so that its digest is that of a copy of it.
fn read_to_end(job: &Job<'_>, file: &File<'_>, algorithm: Algorithm) -> Result<(Digest, u64)> {
    job.control.enter(Phase::Copy)?;
    let (mut digester, mut buffer) = (Digester::new(algorithm), vec![0; BLOCK as usize]);
    loop {
        let length = digester.length;
        match sys::read_at(file.fd(), &mut buffer, length).during(Op::Read, file.name)? {
            0 => return Ok((digester.finish(), length)),
            count => {
                job.control.pace(count as u64)?;
                digester.add_bytes(&buffer[..count]);
                job.control.counts.data_done.add(count as u64);
                job.control.counts.done.add(count as u64);
            }
        }
    }
}
