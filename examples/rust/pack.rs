//! Packs a disk and a memory diff into one archive, and restores them, with the diff sealed.

use std::env;
use std::error::Error;

use holecopy::{Diff, Member, PackOptions, UnpackOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [disk, diff, archive, directory] = &arguments[..] else {
        return Err("usage: pack DISK DIFF ARCHIVE DIRECTORY".into());
    };

    let members = [Member::image(disk), Member::diff(Diff::new(diff))];
    holecopy::pack(&members, archive, &PackOptions::new())?;
    let options =
        UnpackOptions::new().on_member(|it| println!("{}: {}", it.name.display(), it.kind));
    holecopy::unpack(archive, directory, &options)?;
    Ok(())
}
