//! `holecopy compare`.

use holecopy::escape;

use super::args::CompareArgs;
use crate::job::{self, Job};
use crate::output::Status;

pub fn run(args: &CompareArgs) -> Status {
    let result = {
        let job = Job::start(!args.quiet);
        let options = args.flags.options(job.callbacks());
        options.and_then(|options| holecopy::compare(&args.first, &args.second, &options))
    };
    let is_equal = result.as_ref().is_ok_and(|report| report.equal);
    let status = job::finish(args.json, result, |report| {
        let offset = report.first_difference.filter(|_| !args.quiet)?;
        let (first, second) = (escape(&args.first), escape(&args.second));
        Some(format!("{first} and {second} differ at offset {offset}"))
    });
    // As for cmp, 1 means a difference and nothing else.
    match status {
        Status::Success if is_equal => Status::Success,
        Status::Success => Status::Failure,
        _ => Status::WrongCall,
    }
}
