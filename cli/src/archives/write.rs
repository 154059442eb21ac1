//! `holecopy write`.

use holecopy::escape;
use indicatif::HumanBytes;

use super::args::WriteArgs;
use crate::job::{self, Job};
use crate::output::Status;
use crate::stdin::standard_input;
use crate::summary;

pub fn run(args: &WriteArgs) -> Status {
    let work = |job: &Job| {
        let options = args.flags.options(job.callbacks())?;
        holecopy::copy_stream(standard_input()?, &args.destination, &options)
    };
    job::run(&args.printing, work, |report| {
        format!(
            "wrote {}: {}; {} written, {} {} in {:.2} s{}",
            escape(&args.destination),
            HumanBytes(report.length),
            HumanBytes(report.bytes_written),
            HumanBytes(report.zero_bytes_skipped),
            if args.flags.is_device(&args.destination) { "zeroed" } else { "of zeros skipped" },
            report.elapsed.as_secs_f64(),
            summary::digest(report.digest),
        )
    })
}
