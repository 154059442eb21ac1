//! Any bytes, as an archive, give a list of harmless names or an error that blames the archive.

#![no_main]

use std::os::unix::ffi::OsStrExt;

use holecopy::{ErrorKind, UnpackOptions, unpack};

/// Makes each tar header's checksum right, since the fuzzer would rarely get past it.
fn with_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for header in bytes.chunks_exact_mut(512).filter(|it| it[257..].starts_with(b"ustar")) {
        header[148..156].fill(b' ');
        let sum = format!("{:07o}\0", header.iter().map(|&byte| u32::from(byte)).sum::<u32>());
        header[148..156].copy_from_slice(sum.as_bytes());
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = UnpackOptions::new().workers(1).allow_foreign(true).on_member(|member| {
        let name = member.name.as_bytes();
        let mut parts = name.split(|byte| *byte == b'/');
        assert!(parts.all(|part| !matches!(part, b"" | b"." | b"..")), "{member:?}");
    });
    let bytes = with_checksums(bytes);
    // A list goes through all of a foreign archive, and a check through all of our own.
    for options in [options.clone().list(true), options.verify(true)] {
        if let Err(error) = unpack(&mut &bytes[..], "", &options) {
            let kind = error.kind();
            assert!(matches!(kind, ErrorKind::InvalidArchive | ErrorKind::DigestMismatch), "{error}");
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
        }
    }
});
