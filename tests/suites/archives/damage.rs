//! A small archive, cut at every length and damaged at every byte.

use holecopy::*;
use holecopy_tests::*;

use crate::{new_directory, packed};

fn try_each_fault(compression: Compression) {
    let fs = or_skip!(TMPFS.mount());
    let state = Model::dense(30).create(fs.join("state"));
    let diff = Model::new(4 * PAGE).bytes(PAGE, &noise(50)).create(fs.join("diff"));
    let base = Model::dense(4 * PAGE).create(fs.join("base"));
    let members = [Member::image(&state.path), Member::diff(diff.diff())];
    let archive = packed(&members, &PackOptions::new().compression(compression));
    let (merged, out) = (base.merged(&diff), new_directory(&fs, "out"));

    let accepts = |case: String, bytes: Vec<u8>| {
        let unpacked = unpack(&mut &bytes[..], &out, &UnpackOptions::new().workers(1)).map(drop);
        let diffs = [Diff::from_archive_stream(std::io::Cursor::new(bytes))];
        let result = merge(&base, &diffs, out.join("merged"), &MergeOptions::new()).map(drop);
        if let (Ok(()), Ok(())) = (&unpacked, &result) {
            state.assert_content(out.join("state"));
            crate::assert_sealed(&diff, out.join("diff"));
            merged.assert_content(out.join("merged"));
            new_directory(&fs, "out");
            return true;
        }
        let kind = unpacked.expect_err(&case).kind();
        assert!(
            matches!(kind, ErrorKind::InvalidArchive | ErrorKind::DigestMismatch),
            "{case}: {kind}"
        );
        assert!(result.is_err_and(|it| it.kind() != ErrorKind::Internal), "{case}");
        assert!(names_in(&out).is_empty(), "{case}");
        false
    };
    assert!(accepts("whole".into(), archive.clone()));
    for extra in [&[0][..], &[0; 512], b"more", &archive] {
        assert!(!accepts("with more".into(), [&archive, extra].concat()));
    }
    for at in 0..archive.len() {
        assert!(!accepts(format!("cut at {at}"), archive[..at].to_vec()), "cut at {at}");
        for bit in (0..8).filter(|bit| stress() || *bit == at % 8) {
            let mut damaged = archive.clone();
            damaged[at] ^= 1 << bit;
            accepts(format!("bit {bit} at {at}"), damaged);
        }
    }
}

#[test]
fn a_compressed_archive_gives_the_right_result_or_nothing() {
    try_each_fault(Compression::Zstd);
}

#[test]
fn a_plain_archive_gives_the_right_result_or_nothing() {
    try_each_fault(Compression::None);
}
