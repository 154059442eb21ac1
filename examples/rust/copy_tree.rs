//! Copies a tree without its logs, and goes on past entries that fail.

use std::env;
use std::error::Error;

use holecopy::{ErrorAction, TreeOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [source, destination] = &arguments[..] else {
        return Err("usage: copy_tree SOURCE DESTINATION".into());
    };

    let options = TreeOptions::new()
        .filter(|entry| entry.path.extension() != Some("log".as_ref()))
        .on_error(|error| {
            eprintln!("skipped: {error}");
            ErrorAction::Skip
        });
    let report = holecopy::copy_tree(source, destination, &options)?;
    println!("{} files, {} excluded, {} skipped", report.files, report.excluded, report.skipped);
    Ok(())
}
