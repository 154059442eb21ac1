//! Folds diffs, oldest first, into one sealed diff.

use std::env;
use std::error::Error;

use holecopy::{Diff, FoldOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [output, diffs @ ..] = &arguments[..] else {
        return Err("usage: fold OUTPUT DIFF...".into());
    };

    let diffs: Vec<_> = diffs.iter().map(Diff::new).collect();
    let report = holecopy::fold(&diffs, output, &FoldOptions::new())?;
    println!("{} runs, {} bytes", report.runs, report.diff_bytes);
    Ok(())
}
