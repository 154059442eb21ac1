//! `holecopy read`.

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::time::Instant;

use holecopy::{Error, Image, Progress, ReadOptions, ReportValue, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::args::ReadArgs;
use crate::flags::Callbacks;
use crate::job::{self, Job};
use crate::output::{self, Status};
use crate::signals;

/// The most bytes in one read.
const STEP: u64 = 2 << 20;

/// The longest wait for a full pipe, between looks at whether a signal has come.
const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

#[derive(Default)]
struct Counts {
    /// That of the whole image.
    length: u64,
    bytes_written: u64,
}

pub fn run(args: &ReadArgs) -> Status {
    let (start, mut counts) = (Instant::now(), Counts::default());
    let result = print(args, &Job::start(!args.quiet), &mut counts);
    if let Ok(lost @ Err(_)) = result {
        return output::checked(lost);
    }
    let fields = [
        ("length", ReportValue::Count(counts.length)),
        ("bytes_written", ReportValue::Count(counts.bytes_written)),
        ("elapsed", ReportValue::Time(start.elapsed())),
    ];
    let error = result.as_ref().err();
    job::finish_on_stderr(error, args.json.then(|| output::json(&fields, error)))
}

/// The inner error is that of standard output.
fn print(args: &ReadArgs, job: &Job, counts: &mut Counts) -> Result<io::Result<()>> {
    let (stdout, (base, diffs)) = (output::no_terminal("an image")?, args.layers.inputs()?);
    let image = Image::open(base, &diffs, &args.flags.options(job.callbacks())?)?;
    counts.length = image.length();
    let total = bytes_to_print(args, image.length())?;
    let mut buffer = vec![0; total.min(STEP) as usize];
    while counts.bytes_written < total {
        let done = counts.bytes_written;
        let bytes = &mut buffer[..STEP.min(total - done) as usize];
        image.read_with(bytes, args.offset + done, &one_of_many(job.callbacks(), done, total))?;
        // After a signal, the next read fails as cancelled.
        if let Err(error) = write(stdout, bytes, &mut counts.bytes_written) {
            return Ok(Err(error.into()));
        }
    }
    Ok(Ok(()))
}

/// A script that asks for bytes which are not there must not go on with fewer.
fn bytes_to_print(args: &ReadArgs, length: u64) -> Result<u64> {
    let (offset, rest) = (args.offset, length.checked_sub(args.offset));
    let cause = match (rest, args.length) {
        (None, _) => format!("--offset={offset} is past its end"),
        (Some(rest), Some(wanted)) if wanted > rest => {
            format!("from offset {offset} on, --length can be at most {rest}")
        }
        (Some(rest), wanted) => return Ok(wanted.unwrap_or(rest)),
    };
    Err(Error::invalid_argument(format!("the image has {length} bytes, so {cause}")))
}

/// The options for one read, with which the bar shows how far all of them have come.
fn one_of_many(callbacks: Callbacks<'_>, done: u64, total: u64) -> ReadOptions<'_> {
    let mut options = ReadOptions::new().cancel(callbacks.cancel);
    options.progress = callbacks.progress.map(|show| {
        Arc::new(move |of_one: &Progress| {
            let mut all = *of_one;
            (all.data_done, all.total, all.data_total) = (done, Some(total), Some(total));
            show(&all);
        }) as _
    });
    options
}

/// Writes all the bytes, unless a signal comes. The kernel would begin a write to a full pipe again
/// after a signal, so this waits in `poll`.
fn write(to: BorrowedFd<'_>, mut bytes: &[u8], written: &mut u64) -> rustix::io::Result<()> {
    while !bytes.is_empty() && !signals::is_caught() {
        let ready = poll(&mut [PollFd::new(&to, PollFlags::OUT)], Some(&PATIENCE));
        match ready
            .and_then(|n| if n == 0 { Err(Errno::AGAIN) } else { rustix::io::write(to, bytes) })
        {
            Ok(0) => return Err(Errno::IO),
            Ok(count) => (bytes, *written) = (&bytes[count..], *written + count as u64),
            Err(Errno::INTR | Errno::AGAIN) => {}
            Err(errno) => return Err(errno),
        }
    }
    Ok(())
}
