//! Archives that are well formed up to one lie.

use holecopy::*;
use holecopy_tests::*;
use rustix::process::Resource;

use crate::crafted::{entry, file, manifest, sparse_start};
use crate::{new_directory, packed, snapshot};

/// A PAX sparse file of 1 MiB, with this map and a page of data.
fn sparse(map: &str) -> Vec<u8> {
    [sparse_start(MIB, 512 + PAGE, map.as_bytes()), vec![1; 4096]].concat()
}

#[test]
fn each_lie_is_named_with_its_member_within_little_memory_and_leaves_nothing() {
    in_own_process(|| {
        let fs = or_skip!(TMPFS.mount());
        let out = new_directory(&fs, "out");
        let many: Vec<_> = (0..4097).map(|it| it.to_string()).collect();
        let many: Vec<_> = many.iter().map(String::as_str).collect();
        // A frame that asks for a window of 2 GiB.
        let wide_frame = vec![0x28, 0xb5, 0x2f, 0xfd, 0, 21 << 3, 9, 0, 0, 0];
        let mut cases = vec![
            (manifest(3, &["a"], 1), vec!["format 3"]),
            (manifest(1, &["a", "a"], 1), vec!["lists a", "two members"]),
            (manifest(1, &["../a"], 1), vec!["../a", "lead out of the folder"]),
            (manifest(1, &["a%2F..%2Fb"], 1), vec!["a/../b", "lead out of the folder"]),
            (manifest(1, &[".."], 1), vec!["lead out of the folder"]),
            (manifest(1, &["%1B/"], 1), vec!["\\x1b"]),
            (manifest(1, &["a"], u64::MAX), vec!["no file can be as long"]),
            (manifest(1, &many, 1), vec!["limit of 4096"]),
            (entry(".holecopy-manifest.json", b'0', 4 * GIB, b"{"), vec!["limit of 4 MiB"]),
            (
                [manifest(1, &["a"], 1), file("b", "x")].concat(),
                vec!["not the file that the manifest lists"],
            ),
            (
                [manifest(1, &["a"], MIB), sparse("1\n100\n4096\n")].concat(),
                vec!["member a", "whole pages"],
            ),
            ([manifest(1, &["a"], MIB), entry("a", b'5', 0, b"")].concat(), vec!["member a"]),
            (wide_frame, vec!["past the limits"]),
            ([file("a", "1"), file("a", "2")].concat(), vec!["member a", "two members"]),
            (file("/etc/a", "1"), vec!["member /etc/a", "lead out of the folder"]),
            (file("../a", "1"), vec!["member ../a", "lead out of the folder"]),
            (entry("a", b'0', 7 * GIB, b"x"), vec!["member a", "cut short"]),
        ];
        // These are refused with a manifest, and without.
        for (member, words) in [
            (entry("a", b'2', 0, b""), "a link"),
            (entry("a", b'1', 0, b""), "a link"),
            (entry("a", b'3', 0, b""), "a device"),
            (sparse("2\n0\n4096\n0\n4096\n"), "overlaps"),
            (sparse("1\n1048000\n4096\n"), "passes its length"),
            (sparse("1\n0\n8192\n"), "does not add up"),
            (sparse("1\n-1\n4096\n"), "malformed"),
            (sparse("999999999999\n"), "more runs than the limit"),
            (sparse("60\n"), "malformed"),
        ] {
            cases.push((
                [manifest(1, &["a"], MIB), member.clone()].concat(),
                vec!["member a", words],
            ));
            cases.push((member, vec!["member a", words]));
        }
        let headers = entry("x", b'x', 4 * GIB, b"");
        cases.push(([manifest(1, &["a"], MIB), headers.clone()].concat(), vec!["limit of 1 MiB"]));
        cases.push((headers, vec!["limit of 16 MiB"]));

        let limit = proc_number("/proc/self/status", "VmSize") * KIB + 128 * MIB;
        for (bytes, words) in cases {
            let archive = [bytes, vec![0; 1024]].concat();
            let options = UnpackOptions::new().allow_foreign(true).workers(1);
            let outcome =
                with_limit(Resource::As, limit, || unpack(&mut &archive[..], &out, &options));
            assert_mentions(&assert_fails(outcome, ErrorKind::InvalidArchive), &words);
            assert!(names_in(&out).is_empty() && names_in(&*fs) == ["out"]);
        }
    });
}

#[test]
fn data_that_was_changed_in_a_well_formed_archive_is_a_digest_mismatch() {
    let fs = or_skip!(TMPFS.mount());
    let (_, _, members) = snapshot(&fs);
    let mut archive = packed(&members, &PackOptions::new().compression(Compression::None));
    archive[100_000] ^= 1;
    let out = new_directory(&fs, "out");
    for options in
        [UnpackOptions::new().verify(true), UnpackOptions::new().members(vec!["diff".into()])]
    {
        let error =
            assert_fails(unpack(&mut &archive[..], &out, &options), ErrorKind::DigestMismatch);
        assert_mentions(&error, &["member disk", "its data"]);
    }
    assert!(names_in(&out).is_empty());
}

#[test]
fn pack_refuses_what_no_archive_can_hold_before_it_writes() {
    let fs = or_skip!(TMPFS.mount());
    let (disk, diff, [image, _]) = snapshot(&fs);
    let part = vec![Range::new(0, 0, 100)];
    for (member, words) in [
        (image.clone().name("../b"), "lead out of the folder"),
        (image.clone().name(".holecopy-digests.json"), "reserved"),
        (image.name("n".repeat(256)), "255 bytes"),
        (Member::new(MemberKind::Foreign, disk.diff()), "image or diff"),
        (Member::new(MemberKind::Image, disk.diff().ranges(part.clone())), "only a diff"),
        (Member::diff(diff.diff().ranges(part)), "whole pages"),
        (Member::diff(Diff::from_file(diff.open())), "needs a name"),
        (Member::diff(diff.diff().archive()), "no file from an archive"),
    ] {
        let mut bytes = Vec::new();
        let error = assert_fails(
            pack(&[member], &mut bytes, &PackOptions::new()),
            ErrorKind::InvalidArgument,
        );
        assert_mentions(&error, &[words]);
        assert!(bytes.is_empty());
    }
}
