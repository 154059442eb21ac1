//! Folds a diff into its base, slowly enough to spare the VMs that share the disk.

use std::env;
use std::error::Error;

use holecopy::{Diff, MergeOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [base, diff] = &arguments[..] else {
        return Err("usage: merge_in_place BASE DIFF".into());
    };

    let options = MergeOptions::new().rate_limit(200 << 20);
    let report = holecopy::merge_in_place(base, &[Diff::new(diff)], &options)?;
    println!("{} bytes changed", report.diff_bytes);
    Ok(())
}
