//! Seals the diff that a VMM has just written, so that any tool may move it.

use std::env;
use std::error::Error;

use holecopy::SealOptions;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [parent, diff] = &arguments[..] else {
        return Err("usage: seal PARENT DIFF".into());
    };

    // With its parent, a merge onto any other base is refused.
    let report = holecopy::seal(diff, &SealOptions::new().parent(parent.into()))?;
    println!("{} runs, {} check pages", report.runs, report.check_pages);
    Ok(())
}
