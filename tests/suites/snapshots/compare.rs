//! Two files held against each other.

use std::iter;

use holecopy::{Cache, CompareOptions, Holes, compare};
use holecopy_tests::*;

use crate::{any_layout, any_length};

#[test]
fn any_two_files_differ_first_where_their_bytes_do() {
    let filesystems = [EXT4, XFS, BTRFS, TMPFS, BINDFS];
    let mounts: Vec<_> = or_skip!(filesystems.iter().map(Fs::mount).collect());
    for_seeds(100, |random| {
        let length = any_length(random);
        let first = Model::random(random, length);
        let mut second = first.clone();
        for _ in 0..random.u8(..3) {
            let anywhere = random.u64(..length);
            let at = pick(random, &[anywhere, anywhere, 0, length - 1, length + 5]);
            second = second.bytes(at, &[random.u8(..2)]);
        }
        let [a, b] = [&first, &second].map(|it| it.read(0, it.length()));
        let same = iter::zip(&a, &b).take_while(|(a, b)| a == b).count() as u64;
        let mut files = [("a", first), ("b", second)].map(|(name, model)| {
            any_layout(random, &model).create(mounts[random.usize(..5)].join(name))
        });
        random.shuffle(&mut files);
        let options = CompareOptions::new()
            .holes(pick(random, &[Holes::Check, Holes::Ignore]))
            .cache(pick(random, Cache::ALL))
            .workers(random.usize(1..6));
        let report = compare(&files[0].path, &files[1].open(), &options).unwrap();
        assert_eq!((report.equal, report.first_difference), (a == b, (a != b).then_some(same)));
    });
}

#[test]
fn it_reads_only_data_and_stops_at_a_difference() {
    let fs = or_skip!(XFS.mount());
    let model = Model::new(TIB).data(GIB, 32 * MIB).data(TIB - PAGE, PAGE);
    let (a, b) = (model.create(fs.join("a")), model.create(fs.join("b")));
    let options = CompareOptions::new().workers(2);
    let report = compare(&a.path, &b.path, &options).unwrap();
    assert_eq!((report.equal, report.bytes_read), (true, 32 * MIB + PAGE));

    let b = model.bytes(GIB - 1, &[1]).create(fs.join("b"));
    let report = compare(&a.path, &b.path, &options).unwrap();
    assert_eq!(report.first_difference, Some(GIB - 1));
    assert!(report.bytes_read < 16 * MIB, "{report:?}");
}

#[test]
fn empty_files_are_equal_and_differ_from_any_other_at_the_start() {
    let directory = scratch();
    let [empty, hole] = [0, 1].map(|n| Model::new(n).create(directory.path().join(n.to_string())));
    let first_difference = |other: &Sample| {
        compare(&empty.path, &other.path, &CompareOptions::new()).unwrap().first_difference
    };
    assert_eq!((first_difference(&empty), first_difference(&hole)), (None, Some(0)));
}
