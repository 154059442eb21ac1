//! Any bytes, as an archive that is read in parts, give an image or an error that blames the archive.

#![no_main]

use std::io;

use holecopy::{Archive, Error, ErrorKind, Image, ImageOptions, Ranged};

const MAGIC: &[u8] = b"\x89HCINDEX";

struct Object(Vec<u8>);

impl Ranged for Object {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    /// A read past the end panics, and so gives an error of a kind that is not allowed.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        buffer.copy_from_slice(&self.0[offset as usize..][..buffer.len()]);
        Ok(buffer.len())
    }
}

/// Makes the index's checksum right, since the fuzzer would never get past it. That works where the
/// index is stored as it is: in a plain tar, and in frames that are not compressed.
fn fix_checksum(bytes: &mut [u8]) -> Option<()> {
    let magic = bytes.windows(MAGIC.len()).rposition(|it| it == MAGIC)?;
    let size = u64::from_le_bytes(*bytes[..magic].last_chunk()?);
    let start = (magic + MAGIC.len()).checked_sub(size.try_into().ok()?)?;
    let (covered, checksum) = bytes.get_mut(start..magic - 8)?.split_last_chunk_mut()?;
    *checksum = blake3::hash(covered).into();
    Some(())
}

fn read_around_each_run(image: &Image) -> Result<(), Error> {
    for run in image.extents(..)?.take(8) {
        let run = run?;
        for edge in [run.offset, run.offset + run.length] {
            let offset = edge.saturating_sub(3000);
            let count = image.read_at(&mut [0; 6000], offset)?;
            assert_eq!(count as u64, (image.length() - offset).min(6000));
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    use ErrorKind::*;

    let mut bytes = bytes.to_vec();
    fix_checksum(&mut bytes);
    let (archive, options) = (Archive::new(Object(bytes)), ImageOptions::new());
    for diffs in [Vec::new(), vec![archive.clone().into()]] {
        let image = Image::open(archive.clone(), &diffs, &options);
        if let Err(error) = image.and_then(|it| read_around_each_run(&it)) {
            // The first two are damage. The others are a sound archive with other members.
            let kinds = [
                InvalidArchive,
                DigestMismatch,
                Unsupported,
                WrongType,
                InvalidArgument,
                LengthMismatch,
                WrongBase,
            ];
            assert!(kinds.contains(&error.kind()), "{error}");
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
        }
    }
});
