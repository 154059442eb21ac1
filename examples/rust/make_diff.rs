//! Saves the dirty pages of a paused guest as a sealed diff, without those that did not change.

use std::env;
use std::error::Error;
use std::fs;

use holecopy::{MakeDiffOptions, MemorySlot};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [old, memory, bitmap, output] = &arguments[..] else {
        return Err("usage: make_diff OLD MEMORY BITMAP OUTPUT".into());
    };

    // This guest has one memory slot.
    let (bitmap, length) = (fs::read(bitmap)?, fs::metadata(memory)?.len());
    let dirty = holecopy::ranges_from_slots(&[MemorySlot::new(&bitmap, 0, length)], 4096)?;
    let options = MakeDiffOptions::new().ranges(dirty);
    let report = holecopy::make_diff(Some(old.into()), memory, output, &options)?;
    println!("{} runs, {} bytes", report.runs, report.diff_bytes);
    Ok(())
}
