//! `seal`, and what other jobs see of a sealed diff.

use std::fs;

use holecopy::*;
use holecopy_tests::*;

use crate::{any_length, assert_diff};

fn changes() -> Model {
    Model::new(MIB).data(PAGE, 2 * PAGE).zeros(9 * PAGE, PAGE)
}

#[test]
fn any_diff_keeps_its_pages_and_a_second_run_changes_nothing() {
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for_seeds(40, |random| {
        let (home, length) = (&mounts[random.usize(..4)], any_length(random));
        let base = Model::random(random, length).create(home.join("base"));
        let diff = Model::random(random, length).create(home.join("diff"));
        let options = SealOptions::new().allow_dense_diff(true).parent((&base.path).into());
        let report = seal(&diff.path, &options).unwrap();
        assert_diff(&diff.path, false, &diff, &base, &base.merged(&diff));
        let made = Seal::of(&diff).unwrap();
        assert_eq!(
            (report.length, report.runs, report.diff_bytes, report.check_pages),
            (length, made.runs.len() as u64, diff.data_bytes(), made.check_pages.len() as u64)
        );
        assert!(made.fits(&base) && made.fits(&base.merged(&diff)) && !report.left_alone);

        backdate(&diff);
        let modified = || fs::metadata(&diff).unwrap().modified().unwrap();
        let before = modified();
        assert!(seal(diff.edit(), &SealOptions::new()).unwrap().left_alone);
        assert_eq!((modified(), diff.assert_sealed(&diff)), (before, made));
    });
}

#[test]
fn a_seal_of_any_size_is_written_as_the_manual_says_and_read_back() {
    let fs = or_skip!(TMPFS.mount());
    // These fill the first page of a seal, and then pass one step of its reader.
    for count in (0..3).chain(215..290).chain([16_280, 16_290, 40_000]) {
        let runs = Vec::from_iter((0..count).map(|number| (2 * number * PAGE, PAGE)));
        let diff = Model::new(GIB).create(fs.join("diff"));
        let ranges = runs.iter().map(|it| Range::new(it.0, it.0, it.1));
        seal(diff.diff().ranges(ranges), &SealOptions::new()).unwrap();
        assert_eq!(Seal::of(&diff).unwrap().runs, runs);
        let read = extents(&diff.path, .., &ExtentsOptions::new()).unwrap().map(Result::unwrap);
        assert!(read.map(|it| (it.offset, it.length)).eq(runs));
    }
}

#[test]
fn it_refuses_what_a_merge_would_and_takes_ranges_or_a_map_file() {
    let (home, fuse) = (or_skip!(EXT4.mount()), or_skip!(BINDFS.mount()));
    let (map, plain) = (home.join("map"), SealOptions::new());
    write_map(&changes().create(home.join("diff")).path, &map, &MapOptions::new()).unwrap();
    for by_ranges in [true, false] {
        let dug = changes().create(home.join("dug"));
        dig_holes(&dug.path, &DigOptions::new()).unwrap();
        let dense = changes().inflated().create(home.join("dense"));
        for diff in [dug, dense, changes().create(fuse.join("diff"))] {
            assert_fails(seal(&diff.path, &plain), ErrorKind::InexactMap);
            diff.assert_intact();
            let given = diff.diff();
            let given =
                if by_ranges { given.ranges(changes().ranges()) } else { given.map_file(&map) };
            seal(given, &plain).unwrap();
            let seal = Seal::of(&diff).unwrap();
            assert_eq!(seal.runs, changes().runs());
            diff.with_seal(&seal).assert_content(&diff);
        }
    }
}

#[test]
fn what_cannot_be_sealed_stays_as_it_is() {
    let fs = or_skip!(EXT4.mount());
    let diff = changes().create(fs.join("diff"));
    let sealed = changes().sealed().create(fs.join("sealed"));
    let cut = Model::new(0).bytes(0, &sealed.read(0, MIB + 100)).create(fs.join("cut"));
    let short = Model::dense(MIB / 2).create(fs.join("short"));
    let (packed, moves) = changes().packed();
    let packed = packed.create(fs.join("packed"));
    let (plain, invalid) = (SealOptions::new, ErrorKind::InvalidArgument);
    let under = |parent: &Sample| plain().parent((&parent.path).into());
    for (given, options, kind, cause) in [
        (packed.diff().ranges(moves), plain(), invalid, "fold it"),
        (sealed.diff().ranges([Range::new(0, 0, PAGE)]), plain(), invalid, "other ranges"),
        (diff.diff().archive(), plain(), invalid, "archive"),
        (cut.diff(), plain(), ErrorKind::InvalidMap, "cut short"),
        (cut.diff().ranges(diff.ranges()), plain(), ErrorKind::InvalidMap, "cut short"),
        (diff.diff(), under(&diff), ErrorKind::SameFile, "its own parent"),
        (diff.diff(), under(&short), ErrorKind::LengthMismatch, "cannot base a diff on"),
        (diff.diff(), under(&cut), ErrorKind::InvalidMap, "cut short"),
        (diff.diff(), plain().cancel(cancelled()), ErrorKind::Cancelled, "cancel"),
    ] {
        assert_mentions(&assert_fails(seal(given, &options), kind), &[cause]);
    }
    seal(diff.open(), &plain()).unwrap_err();
    [diff, sealed, cut, packed].iter().for_each(Sample::assert_intact);
}

#[test]
fn maps_come_from_the_seal_and_other_jobs_see_plain_bytes() {
    let home = or_skip!(EXT4.mount());
    let mut map = Vec::new();
    write_map(&changes().create(home.join("bare")).path, &mut map, &MapOptions::new()).unwrap();
    on_each([EXT4, BINDFS], |fs| {
        for layout in [changes().sealed().inflated(), changes().sealed().without_zeros()] {
            let (diff, mut saved) = (layout.create(fs.join("diff")), Vec::new());
            write_map(&diff.path, &mut saved, &MapOptions::new()).unwrap();
            assert_eq!(saved, map);
            let window = extents(&diff.path, 2 * PAGE.., &ExtentsOptions::new()).unwrap();
            assert_eq!((window.accuracy(), window.file_length()), (Accuracy::Exact, MIB));
            let runs = Vec::from_iter(window.map(Result::unwrap).map(|it| (it.offset, it.length)));
            assert_eq!(runs, [(2 * PAGE, PAGE), (9 * PAGE, PAGE)]);

            let hashed = digest(&diff.path, &DigestOptions::new().algorithm(Algorithm::Sha256));
            assert_eq!(hashed.unwrap().digest.unwrap().to_string(), diff.digest());
            assert!(
                !compare(&diff.path, &home.join("bare"), &CompareOptions::new()).unwrap().equal
            );
            copy_file(&diff, home.join("copy"), &CopyOptions::new().overwrite(true)).unwrap();
            diff.assert_content(home.join("copy"));
        }
    });
}
