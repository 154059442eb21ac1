//! Prints a diff's map, by which it can be merged after it has lost its holes.

use std::error::Error;
use std::{env, io};

use holecopy::MapOptions;

fn main() -> Result<(), Box<dyn Error>> {
    let diff = env::args_os().nth(1).ok_or("usage: write_map DIFF > MAP")?;
    holecopy::write_map(diff, &mut io::stdout(), &MapOptions::new())?;
    Ok(())
}
