//! Maps that would take much time or memory, and are refused before they have.

use holecopy::*;
use holecopy_tests::*;

use crate::crafted::{manifest, sparse_start};

/// Each archive ends with the block that has its fault, so to read on would find it cut short.
#[test]
fn a_map_is_refused_at_the_first_sign_that_it_cannot_be_right() {
    let start = |length, size, map: &str| sparse_start(length, size, map.as_bytes());
    let own = |member: Vec<u8>| [manifest(1, &["a"], GIB), member].concat();
    let mut cases = vec![
        (own(start(GIB, GIB, "9000\n0\n4096\n8192\n512\n")), "whole pages"),
        (own(start(2 * GIB, GIB, "9000\n0\n4096\n")), "not the file that the manifest lists"),
        (start(2 * GIB, GIB, "9000\n0\n4096\n"), "max_bytes"),
    ];
    for (member, words) in [
        (start(GIB, GIB, "9000\n0\n0\n0\n0\n"), "empty run"),
        (start(GIB, GIB, "9000\n0\n4096\n8192\n0\n"), "empty run"),
        (start(GIB, GIB, &format!("9000\n{GIB}\n0\n{GIB}\n0\n")), "empty run"),
        (start(GIB, GIB, "60000000\n0\n4096\n"), "more runs than"),
        (start(GIB, 5000, "9000\n0\n4096\n8192\n4096\n"), "does not add up"),
    ] {
        cases.extend([(own(member.clone()), words), (member, words)]);
    }
    for (archive, words) in cases {
        let options = UnpackOptions::new().allow_foreign(true).max_bytes(GIB);
        let outcome = unpack(&mut &archive[..], scratch().path(), &options);
        assert_mentions(&assert_fails(outcome, ErrorKind::InvalidArchive), &["member a", words]);
    }
}

#[test]
fn the_map_of_a_member_that_is_not_taken_is_not_kept() {
    in_own_process(|| {
        let runs = 2_000_000;
        let lines = (0..runs).map(|it| format!("{}\n1\n", it * KIB));
        let map = format!("{runs}\n{}", String::from_iter(lines));
        let size = (map.len() as u64).next_multiple_of(512) + runs;
        let mut archive = sparse_start(runs * KIB, size, map.as_bytes());
        archive.resize((archive.len() + runs as usize).next_multiple_of(512), 1);
        archive.extend([crate::crafted::file("b", "x"), vec![0; 1024]].concat());
        let options = UnpackOptions::new().allow_foreign(true).workers(1).max_bytes(1);
        let options = options.members(vec!["b".into()]);
        let peak =
            peak_memory(|| _ = unpack(&mut &archive[..], scratch().path(), &options).unwrap());
        assert!(peak < 12 * runs, "{peak}");
    });
}
