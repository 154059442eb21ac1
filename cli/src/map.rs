//! `holecopy map`. Unless it makes a file, it has nothing to clean up, so signals kill it as they come.

use std::io::{self, BufWriter, Write};

use holecopy::{Accuracy, Extents, escape};
use indicatif::HumanBytes;

use crate::args::MapArgs;
use crate::flags::Callbacks;
use crate::job::Job;
use crate::output::{self, Status};
use crate::signals;
use crate::summary::count;

pub fn run(args: &MapArgs) -> Status {
    if args.json {
        return json(args);
    }
    let start = args.offset.unwrap_or(0);
    let end = args.length.map_or(u64::MAX, |length| start.saturating_add(length));
    let list = |options| holecopy::extents(&args.file, start..end, &options);
    match args.flags.options(Callbacks::default()).and_then(list) {
        Ok(extents) => {
            let length = extents.file_length();
            let window = end.min(length).saturating_sub(start);
            table(extents, window).unwrap_or_else(|error| output::checked(Err(error)))
        }
        Err(error) => output::fail(&error),
    }
}

/// On failure stdout gets no error object: what is saved from it is a map, or cannot pass for one.
fn json(args: &MapArgs) -> Status {
    let job = args.output.is_some().then(|| Job::start(false));
    let callbacks = job.as_ref().map(Job::callbacks).unwrap_or_default();
    let written = args.flags.options(callbacks).and_then(|options| match &args.output {
        Some(path) => holecopy::write_map(&args.file, path, &options),
        None => holecopy::write_map(&args.file, &mut io::stdout(), &options),
    });
    signals::release();
    match written.map(|it| it.accuracy) {
        Ok(Accuracy::Exact) => output::checked(Ok(())),
        Ok(accuracy) => {
            let file = escape(&args.file);
            output::complain(format_args!(
                "the map of {file} is {accuracy}, so a merge will refuse it"
            ));
            output::checked(Ok(()))
        }
        Err(error) if error.errno() == libc::EPIPE => Status::Failure,
        Err(error) => output::fail(&error),
    }
}

fn table(mut extents: Extents, window: u64) -> io::Result<Status> {
    let mut out = BufWriter::new(io::stdout().lock());
    let (mut rows, mut data) = (0, 0);
    writeln!(out, "{:>15} {:>15}", "offset", "length")?;
    for extent in &mut extents {
        match extent {
            Ok(extent) => {
                writeln!(out, "{:>15} {:>15}", extent.offset, extent.length)?;
                rows += 1;
                data += extent.length;
            }
            Err(error) => return out.flush().map(|()| output::fail(&error)),
        }
    }
    writeln!(
        out,
        "{}, {} of data in {}; the map is {}{}",
        count(rows, "extent", "extents"),
        HumanBytes(data),
        HumanBytes(window),
        extents.accuracy(),
        extents.reason().map(|reason| format!(": {reason}")).unwrap_or_default(),
    )?;
    out.flush().map(|()| Status::Success)
}
