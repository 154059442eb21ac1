//! GNU tar, bsdtar, Python and zstd read what `pack` writes, and `unpack` reads what tar writes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::new_directory;

/// Sparse and dense files, under every kind of name.
fn samples(directory: &Path) -> Vec<Sample> {
    let diff = Model::busy_diff(3 * MIB, 2).zeros(0, 2 * PAGE);
    let (long, odd) = ([b'n'; 255], b"caf\xe9 \n%=");
    let all: [(&[u8], _); 9] = [
        (b"diff", diff.clone()),
        (b"empty", Model::new(0)),
        (b"hole", Model::new(MIB)),
        (b"short", Model::dense(700)),
        (b"huge", Model::with_runs(9 * GIB + 5, [(0, PAGE), (9 * GIB, 5)])),
        (&long, diff.clone()),
        (&long[..120], Model::dense(10)),
        (odd, diff),
        (&odd[..5], Model::dense(PAGE)),
    ];
    all.iter().map(|(name, model)| model.create(directory.join(OsStr::from_bytes(name)))).collect()
}

#[test]
fn they_restore_the_bytes_and_the_exact_maps() {
    or_skip!(need_program("bsdtar").and(need_program("zstd")));
    let fs = or_skip!(EXT4.mount());
    let samples = samples(&new_directory(&fs, "in"));
    let mut members: Vec<_> = samples.iter().map(|it| Member::diff(it.diff())).collect();
    // Check pages lie in a member's headers, where no tool may stumble over them.
    members[0].parent = Some(Model::dense(3 * MIB).create(fs.join("parent")).path.into());
    let (compressed, plain) = (fs.join("it.tar.zst"), fs.join("it.tar"));
    pack(&members, &compressed, &PackOptions::new()).unwrap();
    pack(&members, &plain, &PackOptions::new().compression(Compression::None)).unwrap();
    let assert_silent = |command: &mut std::process::Command| {
        let output = command.output().unwrap();
        // bsdtar needs this record for a name that is not UTF-8, and GNU tar does not know it.
        let is_known = |line: &str| line.ends_with("keyword 'hdrcharset'");
        let is_silent = String::from_utf8_lossy(&output.stderr).lines().all(is_known);
        assert!(output.status.success() && is_silent, "{output:?}");
    };
    assert_silent(&mut command("zstd -qt", &[&compressed]));
    run("sh -c", &[&r#"zstd -dc "$0" | cmp - "$1""#, &compressed, &plain]);

    for (tool, archive) in [
        ("tar -xf", &compressed),
        ("bsdtar -xf", &compressed),
        ("python3 -W ignore -m tarfile -e", &plain),
    ] {
        println!("{tool}");
        let out = new_directory(&fs, "out");
        assert_silent(command(tool, &[archive]).current_dir(&out));
        samples.iter().for_each(|it| it.assert_same(out.join(it.path.file_name().unwrap())));
    }
}

#[test]
fn their_sparse_archives_come_back_with_allow_foreign_and_are_never_merged() {
    or_skip!(need_program("bsdtar").and(need_program("zstd")));
    let fs = or_skip!(EXT4.mount());
    let (inputs, archive) = (new_directory(&fs, "in"), fs.join("foreign"));
    let samples = samples(&inputs);
    for tool in
        ["tar -S --format=gnu", "tar -S --format=pax", "tar -S --zstd", "bsdtar", "bsdtar --zstd"]
    {
        println!("{tool}");
        run(&format!("{tool} -cf"), &[&archive, &"-C", &inputs, &"."]);
        let (out, options) = (new_directory(&fs, "out"), UnpackOptions::new());
        let refusal = assert_fails(unpack(&archive, &out, &options), ErrorKind::InvalidArchive);
        assert_mentions(&refusal, &["allow_foreign"]);
        assert!(!unpack(&archive, &out, &options.allow_foreign(true)).unwrap().verified);
        for sample in &samples {
            sample.without_zeros().assert_same(out.join(sample.path.file_name().unwrap()));
        }

        let diffs = [Diff::new(&archive).archive().member("diff")];
        let merged = merge(&samples[0], &diffs, fs.join("merged"), &MergeOptions::new());
        assert_fails(merged, ErrorKind::InvalidArchive);
    }
}

#[test]
fn an_archive_that_zstd_has_compressed_again_still_verifies() {
    or_skip!(need_program("zstd"));
    let fs = or_skip!(TMPFS.mount());
    let (_, diff, members) = crate::snapshot(&fs);
    pack(&members, &fs.join("it"), &PackOptions::new().compression(Compression::None)).unwrap();
    for tool in ["zstd -q --long=27", "pzstd -q"] {
        run(&format!("{tool} -f"), &[&fs.join("it")]);
        let out = new_directory(&fs, "out");
        assert!(unpack(&fs.join("it.zst"), &out, &UnpackOptions::new()).unwrap().verified);
        crate::assert_sealed(&diff, out.join("diff"));
    }
}

#[test]
fn an_archives_name_is_honoured_or_refused() {
    let home = scratch();
    let members =
        [holecopy::Member::image(Model::dense(PAGE).create(home.path().join("image")).path)];
    let start = |name, options: holecopy::PackOptions<'_>| {
        let path = home.path().join(name);
        holecopy::pack(&members, &path, &options)
            .map(|_| std::fs::read(path).unwrap()[..4].to_vec())
    };
    let (by_name, zstd) = (holecopy::PackOptions::new(), [0x28, 0xb5, 0x2f, 0xfd]);
    assert_eq!(start("a.tar", by_name.clone()).unwrap(), b".hol");
    assert_eq!(start("a.tar.zst", by_name.clone()).unwrap(), zstd);
    assert_eq!(
        start("b.tar", by_name.clone().compression(holecopy::Compression::Zstd)).unwrap(),
        zstd
    );
    let error = assert_fails(start("a.tar.gz", by_name), holecopy::ErrorKind::InvalidArgument);
    assert_mentions(&error, &["a.tar.gz", ".tar.zst"]);
    assert_eq!(names_in(&home), ["a.tar", "a.tar.zst", "b.tar", "image"]);
}
