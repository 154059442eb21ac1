//! What a file costs.

use holecopy::{UsageOptions, usage};
use holecopy_tests::*;

#[test]
fn a_clone_costs_only_what_was_written_to_it() {
    for (kind, exclusive) in [(XFS, Some(MIB)), (BTRFS, None)] {
        let fs = or_skip!(kind.mount());
        let base =
            Model::with_runs(GIB, [(0, 4 * MIB), (8 * MIB, 4 * MIB)]).create(fs.join("base"));
        let clone = fs.join("clone");
        run("cp --reflink=always", &[&base, &clone]);
        let file = std::fs::File::options().write(true).open(&clone).unwrap();
        Model::new(0).data(16 * MIB, MIB).write_runs(&file);
        let report = usage(&clone, &UsageOptions::new()).unwrap();
        assert_eq!((report.length, report.allocated), (GIB, allocated(&clone)));
        assert_eq!((report.shared, report.exclusive), (Some(8 * MIB), exclusive));
        assert_eq!(report.extents, Some(disk_extents(&clone).len() as u64));
    }
}

#[test]
fn deleting_one_of_two_names_frees_nothing() {
    on_each([EXT4, BTRFS], |fs| {
        let file = Model::dense(MIB).create(fs.join("file"));
        std::fs::hard_link(&file, fs.join("twin")).unwrap();
        assert_eq!(usage(&file.path, &UsageOptions::new()).unwrap().exclusive, Some(0));
    });
}

#[test]
fn every_extent_counts_also_past_the_end() {
    let fs = or_skip!(EXT4.mount());
    let file = Model::striped(3000 * 2 * PAGE, 2 * PAGE, PAGE).create(fs.join("comb"));
    preallocate(&file.edit(), GIB, PAGE);
    let report = usage(&file.open(), &UsageOptions::new()).unwrap();
    assert_eq!(
        (report.extents, report.shared, report.exclusive),
        (Some(3001), Some(0), Some(3001 * PAGE))
    );
}

#[test]
fn what_the_filesystem_cannot_tell_is_left_out() {
    on_each([TMPFS, BINDFS], |fs| {
        let file = Model::new(MIB).data(0, PAGE).create(fs.join("file"));
        let fields = usage(&file.path, &UsageOptions::new()).unwrap().fields();
        assert_eq!(fields, [("length", MIB.into()), ("allocated", PAGE.into())]);
    });
}
