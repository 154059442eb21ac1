//! Lists where a file's data lies, and says how far that can be trusted.

use std::env;
use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [file] = &arguments[..] else {
        return Err("usage: extents FILE".into());
    };

    let extents = holecopy::extents(Path::new(file), .., &holecopy::ExtentsOptions::new())?;
    println!("the map is {}", extents.accuracy());
    for extent in extents {
        let extent = extent?;
        println!("{} bytes at {}", extent.length, extent.offset);
    }
    Ok(())
}
