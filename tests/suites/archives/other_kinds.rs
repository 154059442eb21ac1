//! Input that is no archive, and the words that say what it is.

use std::io::Cursor;

use holecopy::*;
use holecopy_tests::*;

use crate::other_tools::printed;

#[test]
fn it_is_named_with_a_way_out_and_is_not_called_damaged() {
    or_skip!(["xz", "bzip2", "lz4", "zstd"].into_iter().try_for_each(need_program));
    let directory = scratch();
    let directory = directory.path();
    let base = Model::dense(64 * KIB).create(directory.join("base"));
    for (script, words) in [
        ("tar -c base | xz", &["with xz", "xz -dc"][..]),
        ("tar -c base | bzip2", &["with bzip2", "bzip2 -dc"]),
        ("tar -c base | lz4", &["with lz4", "lz4 -dc"]),
        ("tar -c base | zstd | gzip", &["twice", "gzip -dc"]),
        ("python3 -m zipfile -c it.zip base; cat it.zip", &["zip archive", "unzip"]),
        ("echo; echo '<!DOCTYPE html><title>404</title>'", &["HTML or XML", "download"]),
        ("echo '<?xml version=\"1.0\"?><Error>'; seq 500", &["HTML or XML", "download"]),
        ("echo '{\"error\": \"no such key\"}'", &["text", "download"]),
        ("true", &["it is empty"]),
        ("zstd </dev/null", &["it is empty"]),
        ("cat base", &["no tar archive", "raw image"]),
        ("head -c 1024 /dev/zero; cat base", &["no tar archive", "raw image"]),
        ("head -c 1M /dev/zero", &["no tar archive", "raw image"]),
        ("head -c 16M /dev/zero | zstd", &["no tar archive", "raw image", "zstd"]),
        ("gzip <base", &["no tar archive", "raw image", "gzip"]),
    ] {
        println!("{script}");
        let bytes = printed(directory, script);
        let unpacked = |allows| {
            unpack(&mut &bytes[..], directory, &UnpackOptions::new().allow_foreign(allows))
        };
        let diffs = [Diff::from_archive_stream(Cursor::new(bytes.clone()))];
        let merged = merge(&base, &diffs, directory.join("merged"), &MergeOptions::new());
        let merged = assert_fails(merged, ErrorKind::InvalidArchive);
        // To save a diff as a stream would lose its written zeros.
        assert!(!merged.to_string().contains("copy_stream"), "{merged}");
        let [strict, lenient] =
            [false, true].map(|it| assert_fails(unpacked(it), ErrorKind::InvalidArchive));
        for error in [merged, strict, lenient] {
            assert_mentions(&error, words);
            let wrong = ["damaged", "cut short", "allow_foreign"];
            assert!(!wrong.iter().any(|it| error.to_string().contains(it)), "{error}");
        }
    }
}
