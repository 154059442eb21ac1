//! Merges straight from archives.

use std::io::Cursor;

use holecopy::*;
use holecopy_tests::*;

use crate::{packed, snapshot};

#[test]
fn any_mix_of_archives_and_plain_diffs_merges_as_the_diffs_do() {
    on_each([EXT4, XFS, BTRFS], |fs| {
        for_seeds(12, |random| {
            let length = random.u64(PAGE..6 * MIB).next_multiple_of(pick(random, &[1, PAGE]));
            let base = Model::random(random, length).create(fs.join("base"));
            let (mut expected, in_place) = (base.model.clone(), random.bool());
            let diffs = Vec::from_iter((0..random.u8(1..5)).map(|number| {
                let diff = Model::random(random, length).create(fs.join(format!("diff{number}")));
                expected = expected.merged(&diff);
                let members = [Member::image(&base.path), Member::diff(diff.diff())];
                let compression = pick(random, Compression::ALL);
                let archive = packed(
                    &members,
                    &PackOptions::new().allow_dense_diff(true).compression(compression),
                );
                match random.u8(..3) {
                    0 => diff.diff(),
                    1 if !in_place => Diff::from_archive_stream(Cursor::new(archive)),
                    _ => std::fs::write(&diff, archive).map(|()| diff.diff().archive()).unwrap(),
                }
            }));
            let options = MergeOptions::new()
                .allow_dense_diff(true)
                .strategy(pick(random, Strategy::ALL))
                .reflink(pick(random, &[Reflink::Auto, Reflink::Never]))
                .workers(random.usize(1..5));
            let options = if random.bool() {
                options.expect_digest(expected.digest().parse().unwrap())
            } else {
                options
            };
            let result = fs.join(if in_place { "base" } else { "merged" });
            match in_place {
                true => merge_in_place(&base, &diffs, &options),
                false => merge(&base, &diffs, &result, &options.overwrite(true)),
            }
            .unwrap();
            expected.assert_content(result);
        });
    });
}

#[test]
fn a_base_on_a_mount_with_no_map_takes_a_stream() {
    let (fs, holeless) = (or_skip!(TMPFS.mount()), or_skip!(BINDFS.mount()));
    let (_, diff, members) = snapshot(&fs);
    let base = Model::comb(4 * MIB, 64 * KIB).create(holeless.join("base"));
    let diffs = [Diff::from_archive_stream(Cursor::new(packed(&members, &PackOptions::new())))];
    merge(&base, &diffs, holeless.join("merged"), &MergeOptions::new()).unwrap();
    base.merged(&diff).assert_content(holeless.join("merged"));

    // The stream is spent now, which must not count as a diff that changes nothing.
    assert_fails(
        merge(&base, &diffs, fs.join("again"), &MergeOptions::new()),
        ErrorKind::InvalidArchive,
    );
}

#[test]
fn a_merge_in_place_writes_nothing_from_an_archive_that_is_damaged_at_its_end() {
    let fs = or_skip!(EXT4.mount());
    let (_, diff, members) = snapshot(&fs);
    let base = Model::dense(4 * MIB).create(fs.join("base"));
    let mut archive = packed(&members, &PackOptions::new().compression(Compression::None));
    let (offset, length) = *diff.runs().last().unwrap();
    let last = diff.read(offset + length - 64, 64);
    let at = archive.windows(64).rposition(|it| it == last).unwrap();
    archive[at] ^= 1;
    // The second is one zstd frame whose blocks are not compressed, so it can only be streamed.
    let blocks =
        archive.chunks(1 << 16).flat_map(|it| [&(it.len() << 3).to_le_bytes()[..3], it].concat());
    let frame = [0x28, 0xb5, 0x2f, 0xfd, 0, 0x58].into_iter().chain(blocks).chain([1, 0, 0]);
    for archive in [archive.clone(), frame.collect()] {
        std::fs::write(fs.join("archive"), archive).unwrap();
        let diffs = [Diff::new(fs.join("archive")).archive()];
        assert_fails(
            merge_in_place(&base, &diffs, &MergeOptions::new()),
            ErrorKind::DigestMismatch,
        );
        base.assert_intact();
    }
}

#[test]
fn a_diff_of_another_memory_and_an_image_are_refused() {
    let fs = or_skip!(TMPFS.mount());
    let (disk, _, members) = snapshot(&fs);
    pack(&members, &fs.join("archive"), &PackOptions::new()).unwrap();
    let archived = Diff::new(fs.join("archive")).archive();
    for (diff, kind, words) in [
        (archived.clone(), ErrorKind::LengthMismatch, "the base has"),
        (archived.clone().member("disk"), ErrorKind::WrongType, "an image"),
        (archived.clone().member("other"), ErrorKind::NotFound, "no member other"),
        (archived.ranges(Vec::new()), ErrorKind::InvalidArgument, "its own map"),
    ] {
        let error =
            assert_fails(merge(&disk, &[diff], fs.join("merged"), &MergeOptions::new()), kind);
        assert_mentions(&error, &["archive", words]);
    }
    assert_eq!(names_in(&*fs), ["archive", "diff", "disk"]);
}

#[test]
fn the_one_of_many_nameless_archives_that_fails_is_named_by_its_position() {
    let fs = or_skip!(TMPFS.mount());
    let (disk, diff, members) = snapshot(&fs);
    let archive = packed(&members[1..], &PackOptions::new());
    let longer = packed(&[Member::diff(disk.diff())], &PackOptions::new());
    let cuts = [0, 100, archive.len() / 2, archive.len() - 1].map(|at| &archive[..at]);
    for bad in cuts.into_iter().chain([&longer[..]]) {
        std::fs::write(fs.join("bad"), bad).unwrap();
        let open = Diff::from_file(std::fs::File::open(fs.join("bad")).unwrap()).archive();
        let stream = |bytes: &[u8]| Diff::from_archive_stream(Cursor::new(bytes.to_vec()));
        for bad in [stream(bad), open] {
            let diffs = [diff.diff(), stream(&archive), bad, diff.diff()];
            let merged = merge(&diff, &diffs, fs.join("merged"), &MergeOptions::new());
            assert_mentions(&merged.unwrap_err(), &["diff 3 of 4"]);
        }
    }
}

#[test]
fn a_diff_that_is_packed_end_to_end_merges_from_its_archive_too() {
    let fs = or_skip!(EXT4.mount());
    let base = Model::dense(MIB).create(fs.join("base"));
    for changes in [Model::comb(MIB, MIB / 4), Model::new(MIB).data(0, 2 * PAGE), Model::new(MIB)] {
        let (pages, ranges) = changes.packed();
        let members = [Member::diff(pages.create(fs.join("pages")).diff().ranges(ranges))];
        let (archive, options) = (fs.join("archive"), PackOptions::new().overwrite(true));
        let replacing = MergeOptions::new().overwrite(true);
        pack(&members, &archive, &options).unwrap();
        merge(&base, &[Diff::new(&archive).archive()], fs.join("out"), &replacing).unwrap();
        base.merged(&changes).assert_content(fs.join("out"));

        pack(&members, &archive, &options.length(MIB)).unwrap();
        std::fs::remove_file(fs.join("pages")).unwrap();
        holecopy::unpack(&archive, &fs, &crate::bare()).unwrap();
        changes.assert_same(fs.join("pages"));
    }
}
