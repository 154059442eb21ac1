//! Reads a base and its diffs, oldest first, as their merge would be, and writes nothing.

use std::env;
use std::error::Error;

use holecopy::{Diff, Image, ImageOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [base, diffs @ ..] = &arguments[..] else {
        return Err("usage: open_image BASE [DIFF...]".into());
    };

    let diffs: Vec<_> = diffs.iter().map(Diff::new).collect();
    let image = Image::open(base, &diffs, &ImageOptions::new())?;
    let mut bytes = [0; 8];
    let count = image.read_at(&mut bytes, 4096)?;
    println!("at 4096: {:?}", &bytes[..count]);

    let pages = image.scan(4096)?.try_fold(0, |count, page| page.map(|_| count + 1))?;
    println!("{pages} pages are not zeros");
    Ok(())
}
