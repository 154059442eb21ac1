//! Turns the zeros of an image into holes, and says what it then costs.

use std::env;
use std::error::Error;

use holecopy::{DigOptions, UsageOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [image] = &arguments[..] else {
        return Err("usage: dig_holes IMAGE".into());
    };

    let dug = holecopy::dig_holes(image, &DigOptions::new())?;
    let usage = holecopy::usage(image, &UsageOptions::new())?;
    println!("{} bytes of zeros, {} allocated", dug.zero_bytes, usage.allocated);
    Ok(())
}
