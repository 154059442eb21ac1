//! Merges the pages that KVM's dirty bitmap names, from a file that holds them end to end.

use std::env;
use std::error::Error;
use std::fs;

use holecopy::{Diff, MergeOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [base, pages, bitmap, output] = &arguments[..] else {
        return Err("usage: ranges_from_bitmap BASE PAGES BITMAP OUTPUT".into());
    };

    let ranges = holecopy::ranges_from_bitmap(&fs::read(bitmap)?, 4096, true)?;
    let diff = Diff::new(pages).ranges(ranges);
    let report = holecopy::merge(base, &[diff], output, &MergeOptions::new())?;
    println!("{} dirty pages", report.diff_bytes / 4096);
    Ok(())
}
