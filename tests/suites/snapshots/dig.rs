//! Zeros turned into holes, in place.

use std::fs;

use holecopy::{Cache, DigOptions, ErrorKind, dig_holes};
use holecopy_tests::*;

use crate::any_length;

#[test]
fn any_file_keeps_its_bytes_and_loses_every_page_of_zeros() {
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for_seeds(60, |random| {
        let length = any_length(random);
        let model = Model::random(random, length);
        let model = if random.bool() { model.inflated() } else { model };
        let file = model.create(mounts[random.usize(..4)].join("file"));
        evict(&file);
        backdate(&file);
        let (dug, time) =
            (model.without_zeros(), || fs::metadata(&file).unwrap().modified().unwrap());
        let (zeros, before) = (model.data_bytes() - dug.data_bytes(), time());
        let options = DigOptions::new().cache(pick(random, Cache::ALL)).workers(random.usize(1..6));

        let report = dig_holes(&file.path, &options.clone().dry_run(true)).unwrap();
        assert_eq!((report.zero_bytes, report.bytes_freed, time()), (zeros, Some(0), before));
        assert_eq!(data_runs(&file), model.runs());

        assert_eq!(dig_holes(&file.path, &options).unwrap().zero_bytes, zeros);
        dug.assert_content(&file);
        assert_eq!(data_runs(&file), dug.runs());
    });
}

#[test]
fn it_says_what_the_filesystem_has_got_back_or_nothing() {
    for (kind, is_cloned, freed) in [
        (EXT4, false, Some(40)),
        (TMPFS, false, Some(40)),
        (XFS, true, Some(0)),
        (BTRFS, true, None),
    ] {
        let fs = or_skip!(kind.mount());
        let file = Model::dense(MIB).zeros(MIB, 40 * MIB).data(41 * MIB, 1).create(fs.join("file"));
        run("cp --reflink=auto --sparse=auto", &[&file, &fs.join("copy")]);
        let before = free_space(&fs);
        let report = dig_holes(&file.edit(), &DigOptions::new()).unwrap();
        assert_eq!(report.bytes_freed, freed.map(|it| it * MIB), "on {kind}");
        let gained = free_space(&fs).saturating_sub(before);
        assert!(gained.abs_diff(if is_cloned { 0 } else { 40 * MIB }) < MIB, "{gained} on {kind}");
        file.without_zeros().assert_same(&file);
        file.assert_content(fs.join("copy"));
    }
}

#[test]
fn the_last_page_that_a_file_can_have_is_dug() {
    let (fs, length) = (or_skip!(XFS.mount()), i64::MAX as u64);
    let file = Model::new(length).zeros(length - 8191, 8191).create(fs.join("file"));
    assert_eq!(dig_holes(&file.path, &DigOptions::new()).unwrap().zero_bytes, 8191);
    assert!(allocated(&file) <= PAGE);
}

#[test]
fn a_write_over_zeros_that_were_read_stops_it_and_is_kept() {
    let fs = or_skip!(EXT4.mount());
    let file = Model::new(0).zeros(0, 2 * MIB).create(fs.join("file"));
    backdate(&file);
    let written = Model::new(2 * MIB).data(0, 10);
    let write = once_under_way(|| written.write_runs(&file.edit()));
    let options = DigOptions::new().rate_limit(8 * MIB).progress(write);
    assert_fails(dig_holes(&file.path, &options), ErrorKind::SourceChanged);
    written.assert_content(&file);
}

#[test]
fn a_filesystem_that_cannot_punch_says_so() {
    let fs = or_skip!(RAMFS.mount());
    let file = Model::dense(PAGE).zeros(PAGE, MIB).create(fs.join("file"));
    let error = assert_fails(dig_holes(&file.path, &DigOptions::new()), ErrorKind::Unsupported);
    assert_eq!(error.path(), Some(&*file.path));
    file.assert_content(&file);
    assert_fails(dig_holes(&file.open(), &DigOptions::new()), ErrorKind::InvalidArgument);
}
