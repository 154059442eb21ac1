//! `holecopy unpack`.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use holecopy::{Error, MemberBytes, MemberInfo, UnpackOptions, UnpackReport, escape};
use indicatif::HumanBytes;
use serde_json::{Value, json};

use super::args::UnpackArgs;
use crate::job::{self, Job};
use crate::output::{self, Status};
use crate::stdin::input;
use crate::summary::count;

pub fn run(args: &UnpackArgs) -> Status {
    if args.to_stdout {
        return print_member(args);
    }
    let seen = Mutex::new(Vec::new());
    let result = {
        let job = Job::start(!args.printing.quiet);
        args.flags.options(job.callbacks()).and_then(|mut options: UnpackOptions<'_>| {
            options.members.extend(args.names.iter().cloned());
            options.on_member = Some(Arc::new(|member: &MemberInfo| {
                seen.lock().unwrap_or_else(PoisonError::into_inner).push(member.clone())
            }));
            holecopy::unpack(input(&args.archive)?, &args.directory, &options)
        })
    };
    let seen = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
    match result {
        Ok(report) if args.printing.json => {
            let object = output::json(&report.fields(), None);
            let members = Value::from_iter(seen.iter().map(to_json));
            output::print(&format!("{},\"members\":{members}}}", &object[..object.len() - 1]))
        }
        result => job::finish(args.printing.json, result, |report| match args.flags.has("list") {
            true => (!seen.is_empty()).then(|| Vec::from_iter(seen.iter().map(line)).join("\n")),
            false => (!args.printing.quiet).then(|| summary(args, report)),
        }),
    }
}

/// Prints nothing of an archive that is damaged, and waits for a slow reader only once signals kill.
fn print_member(args: &UnpackArgs) -> Status {
    let bytes = OnceLock::new();
    let work = |job: &Job| {
        let mut options: UnpackOptions<'_> = args.flags.options(job.callbacks())?;
        options.members.extend(args.names.iter().cloned());
        if options.members.len() != 1 {
            let cause =
                "--to-stdout prints one member; name it after the archive (--list shows them)";
            return Err(Error::invalid_argument(cause));
        }
        options.in_memory = options.members.clone();
        options.on_bytes = Some(Arc::new(|it: &MemberBytes<'_>| _ = bytes.set(it.bytes.to_vec())));
        holecopy::unpack(input(&args.archive)?, &args.directory, &options)
    };
    let result = work(&Job::start(!args.printing.quiet));
    let json = args.printing.json.then(|| output::json_of(&result));
    match (job::finish_on_stderr(result.as_ref().err(), json), bytes.get()) {
        (Status::Success, Some(bytes)) => output::checked(io::stdout().write_all(bytes)),
        (status, _) => status,
    }
}

fn to_json(member: &MemberInfo) -> Value {
    json!({"name": escape(&member.name), "kind": member.kind.name(), "length": member.length})
}

fn line(member: &MemberInfo) -> String {
    format!("{:7} {:>14}  {}", member.kind.name(), member.length, escape(&member.name))
}

fn summary(args: &UnpackArgs, report: &UnpackReport) -> String {
    let (files, length) = (count(report.files, "file", "files"), HumanBytes(report.length));
    let seconds = report.elapsed.as_secs_f64();
    if args.flags.has("verify") {
        return format!("verified {files}, {length}, in {seconds:.2} s");
    }
    format!(
        "unpacked {files} into {}: {length}; {} written in {seconds:.2} s; {}",
        escape(&args.directory),
        HumanBytes(report.bytes_written),
        if report.verified { "verified" } else { "not verified, since pack did not make it" },
    )
}
