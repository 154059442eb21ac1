//! Makes a full memory snapshot from a base and its diffs, oldest first.

use std::env;
use std::error::Error;

use holecopy::{Cache, Diff, MergeOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [base, diffs @ .., output] = &arguments[..] else {
        return Err("usage: merge BASE DIFF... OUTPUT".into());
    };

    let diffs: Vec<_> = diffs.iter().map(Diff::new).collect();
    // A VM is restored from the result next, so it should be in the page cache.
    let report = holecopy::merge(base, &diffs, output, &MergeOptions::new().cache(Cache::Keep))?;
    println!("{} runs, strategy {} ({})", report.runs, report.strategy, report.rule);
    Ok(())
}
