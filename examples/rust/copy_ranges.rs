//! Packs the data of a sparse file end to end, and prints where each piece belongs.

use std::env;
use std::error::Error;
use std::fs::File;

use holecopy::{CopyOptions, Range};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [sparse, packed] = &arguments[..] else {
        return Err("usage: copy_ranges SPARSE PACKED".into());
    };

    let sparse = File::open(sparse)?;
    let (mut ranges, mut end) = (Vec::new(), 0);
    for extent in holecopy::extents(&sparse, .., &holecopy::ExtentsOptions::new())? {
        let extent = extent?;
        println!("{} bytes belong at {}", extent.length, extent.offset);
        ranges.push(Range::new(extent.offset, end, extent.length));
        end += extent.length;
    }
    holecopy::copy_ranges(&sparse, File::create_new(packed)?, &ranges, &CopyOptions::new())?;
    Ok(())
}
