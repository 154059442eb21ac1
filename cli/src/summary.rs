//! The one line that says what a job did.

use std::path::Path;

use holecopy::{CopyReport, Digest, Fallback, MergeReport, Rule, Strategy, TreeReport, escape};
use indicatif::{HumanBytes, HumanCount};

pub fn count(n: u64, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(n), if n == 1 { one } else { many })
}

/// The end of every line, from the fields that all reports have. Their types share no trait.
macro_rules! outcome {
    ($report:expr, $skipped_entries:expr, $is_device:expr) => {{
        let bytes = [
            ($report.bytes_cloned, "cloned"),
            ($report.bytes_offloaded, "offloaded"),
            ($report.bytes_written, "written"),
            (
                $report.hole_bytes + $report.zero_bytes_skipped,
                if $is_device { "zeroed" } else { "left as holes" },
            ),
        ];
        let bytes = list(bytes, ", ", |n, what| format!("{} {what}", HumanBytes(n)));
        format!(
            "{} in {:.2} s{}{}",
            bytes.as_deref().unwrap_or("no data"),
            $report.elapsed.as_secs_f64(),
            slowed_by($report.fallback),
            skipped($skipped_entries, $report.metadata_skipped),
        )
    }};
}

pub fn file(source: &Path, destination: &Path, is_device: bool, report: &CopyReport) -> String {
    let (source, destination) = (escape(source), escape(destination));
    format!(
        "copied {source} to {destination}: {}{}",
        outcome!(report, 0, is_device),
        digest(report.digest)
    )
}

pub fn tree(source: &Path, destination: &Path, report: &TreeReport) -> String {
    let kinds = [
        (report.files, ("file", "files")),
        (report.directories, ("directory", "directories")),
        (report.symlinks, ("symlink", "symlinks")),
        (report.hardlinks, ("hard link", "hard links")),
        (report.fifos + report.sockets + report.devices, ("special file", "special files")),
        (report.excluded, ("excluded", "excluded")),
    ];
    format!(
        "copied {} to {}: {}; {}",
        escape(source),
        escape(destination),
        counts(kinds, ", ").as_deref().unwrap_or("no entries"),
        outcome!(report, report.skipped, false),
    )
}

pub fn merge(diffs: usize, result: &Path, is_device: bool, report: &MergeReport) -> String {
    format!(
        "merged {}; {}{}",
        shape(diffs, result, report),
        outcome!(report, 0, is_device),
        digest(report.digest)
    )
}

pub fn plan(diffs: usize, result: &Path, report: &MergeReport) -> String {
    let why = match report.rule {
        Rule::Requested => "as requested",
        Rule::Faster => "which is faster, and granules cost no space here",
        Rule::MinRuns => "as there are too few runs for granules",
        Rule::MaxPadding => "as granules would add too much to each run",
        Rule::Room => "as room for granules is not certain",
        _ => "by the rules",
    };
    format!(
        "would merge {}, {why} (rule {}); runs would write {}, granules {}{}",
        shape(diffs, result, report),
        report.rule,
        HumanBytes(report.diff_bytes),
        HumanBytes(report.rounded_bytes),
        digest(report.digest),
    )
}

pub fn digest(digest: Option<Digest>) -> String {
    digest.map(|digest| format!("; {digest}")).unwrap_or_default()
}

fn shape(diffs: usize, result: &Path, report: &MergeReport) -> String {
    if diffs == 0 {
        return format!("the base alone into {}", escape(result));
    }
    format!(
        "{} into {}: {}, {}",
        count(diffs as u64, "diff", "diffs"),
        escape(result),
        count(report.runs, "run", "runs"),
        if report.strategy == Strategy::Granules { "in granules" } else { "run by run" },
    )
}

/// The fallbacks that a user would not expect. That a filesystem cannot clone is no news.
fn slowed_by(fallback: Fallback) -> &'static str {
    match fallback {
        Fallback::NoMap => "; the source shows no holes, so all of it was read",
        Fallback::MapDoubted => "; the source's map was in doubt, so all of it was read",
        Fallback::OffloadFailed => "; the server-side copy failed",
        _ => "",
    }
}

fn skipped(entries: u64, metadata: u64) -> String {
    let both =
        [(entries, ("entry", "entries")), (metadata, ("piece of metadata", "pieces of metadata"))];
    counts(both, " and ").map(|what| format!("; skipped {what}")).unwrap_or_default()
}

fn counts<const N: usize>(items: [(u64, (&str, &str)); N], between: &str) -> Option<String> {
    list(items, between, |n, (one, many)| count(n, one, many))
}

/// Joins the items that are not zero, if there are any.
fn list<T, const N: usize>(
    items: [(u64, T); N],
    between: &str,
    words: impl Fn(u64, T) -> String,
) -> Option<String> {
    let parts = items.into_iter().filter(|(n, _)| *n > 0).map(|(n, what)| words(n, what));
    parts.reduce(|text, part| text + between + &part)
}
