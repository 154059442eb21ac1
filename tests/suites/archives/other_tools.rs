//! The many shapes of an ordinary tar archive.

use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::crafted::{entry, file, sparse_records};
use crate::{new_directory, packed};

/// What a shell script prints.
pub fn printed(directory: &Path, script: &str) -> Vec<u8> {
    let output = command("sh -ec", &[&script]).current_dir(directory).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    output.stdout
}

fn unpack_foreign(archive: &[u8], out: &Path) -> Result<UnpackReport> {
    unpack(&mut &archive[..], out, &UnpackOptions::new().allow_foreign(true))
}

#[test]
fn each_shape_gives_the_file_with_its_zeros_as_holes() {
    or_skip!(need_program("bsdtar").and(need_program("zstd")));
    let fs = or_skip!(EXT4.mount());
    let inputs = new_directory(&fs, "in");
    let disk = Model::new(7 * MIB).data(PAGE, 3 * MIB).zeros(MIB, 64 * KIB);
    let disk = disk.create(inputs.join("disk"));
    for script in [
        "tar -c disk",
        "tar --zstd -c disk",
        "tar --format=oldgnu -Scz disk",
        "tar -Sc disk | split -b 700001 --filter=gzip",
        "tar --no-recursion -Sc ./disk .",
        "tar --no-recursion --format=pax -Sc ./disk .",
        "tar -V label -Sc disk",
        "tar --format=pax -V label -Sc disk",
        "tar -b1 -Sc disk | head -c -512",
        "tar -b1 -Sc disk | head -c -1024",
        "tar -b1 -Sc disk | head -c -1024 | zstd",
        "bsdtar --zstd -cf - disk",
        "bsdtar -czf - disk",
    ] {
        println!("{script}");
        let (archive, out) = (printed(&inputs, script), new_directory(&fs, "out"));
        let options = UnpackOptions::new().allow_foreign(true).members(vec!["./disk".into()]);
        unpack(&mut &archive[..], &out, &options).unwrap();
        disk.without_zeros().assert_same(out.join("disk"));
    }
}

#[test]
fn what_older_tools_write_is_read() {
    let mut signed = file("é", "text");
    signed[148..156].fill(b' ');
    let sum: i32 = signed[..512].iter().map(|&byte| i32::from(byte as i8)).sum();
    signed[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    let global = entry("g", b'g', 13, b"13 comment=x\n");
    // bsdtar 3.5 gives the whole length as the size of a file of 8 GiB or more.
    let body = [&b"1\n0\n4\n"[..], &[0; 506], b"text"].concat();
    let huge = [sparse_records(9 * GIB, &["size=9663676416"]), entry("s", b'0', 516, &body)];

    for (archive, name, length) in [
        (signed, "é", 4),
        ([file("a", "text"), global].concat(), "a", 4),
        (huge.concat(), "a", 9 * GIB),
    ] {
        let out = scratch();
        unpack_foreign(&[archive, vec![0; 1024]].concat(), out.path()).unwrap();
        Model::new(length).bytes(0, b"text").assert_content(out.path().join(name));
    }
}

#[test]
fn an_empty_tar_has_no_files() {
    let directory = scratch();
    for script in ["tar -c -T /dev/null", "tar -cz -T /dev/null", "tar -c .", "tar -V it -c ."] {
        let archive = printed(directory.path(), script);
        assert_eq!(unpack_foreign(&archive, directory.path()).unwrap().files, 0, "{script}");
    }
}

#[test]
fn our_own_files_may_be_tarred_again() {
    or_skip!(need_program("bsdtar"));
    let fs = or_skip!(TMPFS.mount());
    let (disk, _, members) = crate::snapshot(&fs);
    let extracted = new_directory(&fs, "extracted");
    std::fs::write(fs.join("it"), packed(&members, &PackOptions::new())).unwrap();
    printed(&extracted, "bsdtar -xf ../it");
    for tool in ["tar -S", "tar --format=ustar --numeric-owner", "tar --format=pax", "bsdtar"] {
        for names in
            [".", ".holecopy-manifest.json disk diff .holecopy-digests.json .holecopy-index"]
        {
            println!("{tool} {names}");
            let archive = printed(&extracted, &format!("{tool} -cf - {names}"));
            let out = new_directory(&fs, "out");
            let refusal = unpack(&mut &archive[..], &out, &UnpackOptions::new());
            assert_mentions(&assert_fails(refusal, ErrorKind::InvalidArchive), &["allow_foreign"]);
            assert!(!unpack_foreign(&archive, &out).unwrap().verified);
            assert_eq!(names_in(&out), ["diff", "disk"]);
            disk.assert_content(out.join("disk"));
        }
    }
}

#[test]
fn our_own_archive_may_be_gzipped_but_not_padded_or_shortened() {
    or_skip!(need_program("zstd"));
    let fs = or_skip!(TMPFS.mount());
    let (_, diff, members) = crate::snapshot(&fs);
    pack(&members, &fs.join("it"), &PackOptions::new().compression(Compression::None)).unwrap();
    let (archive, out) = (printed(&fs, "gzip -1 <it"), new_directory(&fs, "out"));
    let options = UnpackOptions::new().members(vec!["./diff".into()]);
    assert!(unpack(&mut &archive[..], &out, &options).unwrap().verified);
    crate::assert_sealed(&diff, out.join("diff"));
    let diffs = [Diff::from_archive_stream(std::io::Cursor::new(archive)).member("./diff")];
    merge(&diff, &diffs, fs.join("merged"), &MergeOptions::new()).unwrap();

    for script in ["zstd <it; head -c 9 /dev/zero", "head -c -512 it", "head -c -1024 it"] {
        let outcome = unpack_foreign(&printed(&fs, script), &new_directory(&fs, "out"));
        assert_fails(outcome, ErrorKind::InvalidArchive);
    }
}

#[test]
fn a_cut_within_a_member_and_any_damage_to_gzip_are_errors() {
    let fs = or_skip!(TMPFS.mount());
    let sample = Model::new(3 * PAGE).bytes(PAGE, &noise(100)).create(fs.join("a"));
    let plain = printed(&fs, "tar -b1 --format=pax -Sc a");
    let gzipped = printed(&fs, "tar -b1 --format=pax -Scz a");
    let out = new_directory(&fs, "out");
    let cuts = (0..plain.len() - 1024).step_by(64).map(|at| plain[..at].to_vec());
    let cuts = cuts.chain((0..gzipped.len()).map(|at| gzipped[..at].to_vec()));
    let longer = [&b"more"[..], b"\0\0more"].map(|it| [&gzipped, it].concat());
    // The last eight bytes are the checksum and the length.
    let wrong_sums = (1..=8).map(|back| {
        let mut bytes = gzipped.clone();
        bytes[gzipped.len() - back] ^= 1;
        bytes
    });
    for archive in cuts.chain(longer).chain(wrong_sums) {
        assert_fails(unpack_foreign(&archive, &out), ErrorKind::InvalidArchive);
        assert!(names_in(&out).is_empty());
    }
    unpack_foreign(&gzipped, &out).unwrap();
    sample.assert_content(out.join("a"));
}
