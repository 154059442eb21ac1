//! Saves standard input, of a known length, as a sparse file.

use std::env;
use std::error::Error;
use std::io;

use holecopy::StreamOptions;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [length, output] = &arguments[..] else {
        return Err("usage: copy_stream LENGTH OUTPUT".into());
    };

    let options = StreamOptions::new().length(length.to_string_lossy().parse()?);
    let report = holecopy::copy_stream(&mut io::stdin(), output, &options)?;
    println!("{} bytes written", report.bytes_written);
    Ok(())
}
