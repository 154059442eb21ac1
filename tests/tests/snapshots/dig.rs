//! Zeros turned into holes, in place.

use std::fs::{self, File};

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
        assert_eq!((report.zero_bytes, report.bytes_freed, time()), (zeros, 0, before));
        assert_eq!(data_runs(&file), model.runs());

        assert_eq!(dig_holes(&file.path, &options).unwrap().zero_bytes, zeros);
        dug.assert_content(&file);
        assert_eq!(data_runs(&file), dug.runs());
    });
}

#[test]
fn it_says_what_was_freed_and_spares_a_clone() {
    on_each(CLONING, |fs| {
        let file = Model::dense(MIB).zeros(MIB, 40 * MIB).data(41 * MIB, 1).create(fs.join("file"));
        run("cp --reflink=always", &[&file, &fs.join("clone")]);
        let open = File::options().read(true).write(true).open(&file).unwrap();
        assert_eq!(dig_holes(&open, &DigOptions::new()).unwrap().bytes_freed, 40 * MIB);
        file.without_zeros().assert_same(&file);
        file.assert_same(fs.join("clone"));
    });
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
