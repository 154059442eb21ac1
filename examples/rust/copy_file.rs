//! Clones a disk image durably, and shows how far it has come.

use std::env;
use std::error::Error;

use holecopy::{CopyOptions, SyncMode};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [source, destination] = &arguments[..] else {
        return Err("usage: copy_file SOURCE DESTINATION".into());
    };

    let options = CopyOptions::new()
        .sync(SyncMode::End)
        .progress(|progress| eprintln!("{}: {} bytes", progress.phase, progress.done));
    let report = holecopy::copy_file(source, destination, &options)?;
    println!("{} bytes cloned, {} written", report.bytes_cloned, report.bytes_written);
    Ok(())
}
