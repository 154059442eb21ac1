use holecopy::{CopyOptions, Diff, MergeOptions};

fn main() -> holecopy::Result<()> {
    holecopy::copy_file("disk.raw", "clone.raw", &CopyOptions::new())?;
    holecopy::merge("mem", &[Diff::new("mem.diff")], "mem.new", &MergeOptions::new())?;
    Ok(())
}
