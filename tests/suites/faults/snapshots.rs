//! How the jobs of a snapshot's life are run in a scene, and what those that only read must answer.

use std::iter;
use std::path::Path;

use holecopy::*;

use crate::job::{Job, Operation};
use crate::scene::{CONTENTS, Done};

macro_rules! options {
    ($job:ident, $type:ident $(, $field:ident)*) => {{
        let options = $type::new().cancel($job.cancel.clone());
        $(let options = match $job.value(stringify!($field)) {
            Some(value) => options.$field(value),
            None => options,
        };)*
        options
    }};
}

pub fn run(
    job: &Job,
    [source, merged, archive, result]: [&Path; 4],
    diffs: &[Diff],
) -> Result<Done> {
    // The report of a diff does not count a mode that was lost.
    let made = Done { metadata_skipped: 1, ..Done::default() };
    let answer = match job.operation() {
        Operation::MakeDiff => {
            let options = options!(job, MakeDiffOptions, workers, rate_limit, reflink);
            let options = options.overwrite(job.overwrites()).bare(job.has("bare"));
            return make_diff(Some(source.into()), merged, result, &options).map(|_| made);
        }
        Operation::Fold => {
            let options = options!(job, FoldOptions, workers, rate_limit).bare(job.has("bare"));
            return fold(diffs, result, &options).map(|_| made);
        }
        Operation::Seal => {
            let mut diff = Diff::new(result);
            diff.ranges = job.has("ranges").then(|| CONTENTS.folded.ranges());
            let options = options!(job, SealOptions, sync).parent(source.into());
            return seal(diff, &options).map(|_| Done::default());
        }
        Operation::CopyStream => {
            let options = options!(job, StreamOptions, rate_limit).overwrite(job.overwrites());
            return copy_stream(source, result, &options).map(|_| Done::default());
        }
        Operation::Pack => {
            let options = options!(job, PackOptions, workers, rate_limit);
            return pack(&[Member::image(source)], result, &options).map(|_| Done::default());
        }
        Operation::Unpack => {
            let options = options!(job, UnpackOptions, workers, rate_limit).bare(job.has("bare"));
            let report =
                unpack(archive, result.parent().unwrap(), &options.overwrite(job.overwrites()))?;
            return Ok(Done { metadata_skipped: report.metadata_skipped, ..Done::default() });
        }
        Operation::Compare => {
            let options = options!(job, CompareOptions, workers, rate_limit);
            format!("{:?}", compare(source, merged, &options)?.first_difference)
        }
        Operation::Digest => {
            let options = options!(job, DigestOptions, workers, rate_limit);
            digest(source, &options.algorithm(Algorithm::Sha256))?.digest.unwrap().to_string()
        }
        Operation::DigHoles => dig_holes(result, &options!(job, DigOptions, workers, rate_limit))
            .map(|_| String::new())?,
        _ => usage(source, &options!(job, UsageOptions))?.length.to_string(),
    };
    Ok(Done { answer, ..Done::default() })
}

pub fn right_answer(job: &Job) -> String {
    let source = &CONTENTS.source;
    match job.operation() {
        Operation::Compare => {
            let [old, new] = [source, &CONTENTS.merged].map(|it| it.read(0, it.length()));
            format!("{:?}", iter::zip(old, new).position(|(old, new)| old != new))
        }
        Operation::Digest => source.digest(),
        _ => source.length().to_string(),
    }
}
