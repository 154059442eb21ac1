//! Resets a disk to its template. The disk stays the same file, so whoever has it open sees that.

use std::env;
use std::error::Error;
use std::fs::File;

use holecopy::CopyOptions;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [template, disk] = &arguments[..] else {
        return Err("usage: copy_fd TEMPLATE DISK".into());
    };

    let disk = File::options().write(true).open(disk)?;
    let report = holecopy::copy_fd(File::open(template)?, &disk, &CopyOptions::new())?;
    println!("reset in {:?}", report.elapsed);
    Ok(())
}
