//! Any bytes, as a seal, give a map that fits the memory or an error that blames the seal.

#![no_main]

use holecopy::faults::read_seal;
use holecopy_fuzz::fit;
use sha2::{Digest, Sha256};

/// The checksum and the magic.
const UNSUMMED: usize = 40;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(summed) = bytes.len().checked_sub(UNSUMMED).filter(|it| *it >= 16) else { return };
    // A seal's first page says where it lies.
    let start = u64::from_le_bytes(bytes[8..16].try_into().unwrap());
    // The fuzzer would never get past the checksum.
    let mut bytes = bytes.to_vec();
    let sum = Sha256::digest(&bytes[..summed]);
    bytes[summed..][..32].copy_from_slice(&sum);
    match read_seal(start, &bytes) {
        Ok(None) => {}
        Ok(Some((length, runs))) => {
            assert!(length <= start && fit(&runs, length, length), "{runs:?}");
            assert!(
                runs.iter().all(|it| it.length > 0 && it.source_offset == it.destination_offset)
            );
            bytes[usize::from(sum[0]) * summed / 256] ^= 1;
            assert!(!matches!(read_seal(start, &bytes), Ok(Some(_))), "damage was accepted");
        }
        Err(error) => {
            assert_eq!(error.kind(), holecopy::ErrorKind::InvalidMap, "{error}");
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
        }
    }
});
