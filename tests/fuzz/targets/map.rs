//! Whatever the map reader accepts, a plain JSON parser reads the same way.

#![no_main]

use holecopy::Range;
use holecopy::faults::read_map;
use holecopy_fuzz::{LONGEST_FILE, edges, fit, source_of};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let found = match read_map(bytes, None) {
        Ok(found) => found,
        Err(error) => {
            assert_eq!(error.kind(), holecopy::ErrorKind::InvalidMap, "{error}");
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
            return;
        }
    };
    assert!(fit(&found, LONGEST_FILE, LONGEST_FILE), "{found:?}");

    // The reader skips unknown keys unread, so it takes some that are too odd for a `Value`.
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let Ok(entries) = serde_json::from_slice::<Vec<Value>>(text) else { return };
    let (mut expected, mut end) = (Vec::new(), 0);
    for entry in entries {
        let [start, length] = ["start", "length"].map(|key| entry[key].as_u64().expect(key));
        assert_eq!(start, end, "the entries do not cover the file");
        end = start + length;
        if entry["data"].as_bool().expect("data") {
            expected.push(Range::new(entry["offset"].as_u64().unwrap_or(start), start, length));
        }
    }
    for offset in edges(found.iter().chain(&expected)) {
        assert_eq!(source_of(&found, offset), source_of(&expected, offset), "at {offset}");
    }

    assert_eq!(read_map(bytes, Some(end)).unwrap(), found);
    assert!(read_map(bytes, Some(end ^ 1)).is_err(), "a map of another length was accepted");
    let cut = &bytes[..bytes.trim_ascii_end().len() - 1];
    assert!(read_map(cut, None).is_err(), "a map that is cut short was accepted");
});
