//! A diff that is merged into another gives a diff: its map is exactly the union of the two.

use std::fs;
use std::path::Path;

use holecopy::{Diff, MergeOptions, Reflink, Strategy, merge, merge_in_place};
use holecopy_tests::*;
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

use crate::defaults;

/// A new file of whole MiB would be marked as an image instead.
const LENGTH: u64 = 8 * MIB + 64 * KIB;

/// One page in every 64 KiB.
fn every_sixteenth(page: u64) -> Model {
    Model::with_runs(LENGTH, (0..LENGTH).step_by(64 << 10).map(|at| (at + page * PAGE, PAGE)))
}

/// It rewrites the older diff's pages, adds as many, and clears two.
fn newer() -> Model {
    every_sixteenth(2).merged(&every_sixteenth(10)).zeros(2 * PAGE, PAGE).zeros(MIB, PAGE)
}

fn by_runs() -> MergeOptions<'static> {
    defaults().strategy(Strategy::Runs)
}

type Make = fn(&Path) -> Sample;

/// Each of these leaves the older diff with spare blocks, or with holes in the page cache.
const HISTORIES: [(&str, Make); 5] = [
    ("read", |path| every_sixteenth(2).create(path)),
    ("reflinked and read", |path| {
        let older = every_sixteenth(2).create(path);
        run("cp --reflink=auto", &[&older, &path.with_extension("twin")]);
        older
    }),
    ("preallocated and read", preallocated),
    ("cloned from one that was preallocated, and read", |path| {
        let original = preallocated(&path.with_extension("original"));
        run("cp --reflink=auto", &[&original, &path]);
        Sample { path: path.to_owned(), ..original }
    }),
    ("written past its end and read", |path| {
        let older = Sample { path: path.to_owned(), model: every_sixteenth(2) };
        older.write_runs(&fs::File::create(path).unwrap());
        older.edit().set_len(LENGTH).unwrap();
        older
    }),
];

fn preallocated(path: &Path) -> Sample {
    let older = Sample { model: every_sixteenth(2), ..Model::new(LENGTH).create(path) };
    preallocate(&older.edit(), 0, LENGTH);
    older.write_runs(&older.edit());
    older
}

/// Makes the older diff, and gives it with the map that it really has. An old kernel may have
/// inflated it as it was written, and no merge can know.
fn older_diff(make: Make, path: &Path) -> Sample {
    _ = fs::remove_file(path);
    let older = make(path);
    let written = data_runs(&older).into_iter().map(|(at, length)| (at, older.read(at, length)));
    let model = written.fold(Model::new(LENGTH), |model, (at, bytes)| model.bytes(at, &bytes));
    fs::read(&older).unwrap();
    Sample { model, ..older }
}

#[track_caller]
fn assert_is_union(folded: &Path, older: &Model, newer: &Model) {
    let union = older.merged(newer);
    union.assert_map(folded);
    union.assert_content(folded);
}

#[test]
fn a_fold_in_place_adds_only_the_newer_pages_whatever_is_cached() {
    let elsewhere = or_skip!(TMPFS.mount());
    on_each([XFS, BTRFS, OVERLAY.over(&XFS)], |fs| {
        for (history, make) in HISTORIES {
            for home in [&elsewhere, fs] {
                println!("{history}");
                let (older, newer) = (older_diff(make, &fs.join("older")), newer());
                let diffs = [newer.create(home.join("newer")).diff()];
                merge_in_place(&older, &diffs, &by_runs()).unwrap();
                assert_is_union(&older.path, &older, &newer);
            }
        }
    });
}

#[test]
fn a_fold_into_a_new_file_holds_only_the_pages_of_both() {
    let elsewhere = or_skip!(EXT4.mount());
    on_each([XFS, BTRFS], |fs| {
        for (history, make) in HISTORIES {
            for (home, reflink) in
                [(fs, Reflink::Auto), (fs, Reflink::Never), (&elsewhere, Reflink::Auto)]
            {
                println!("{history}, reflink={reflink}");
                let (older, newer) = (older_diff(make, &fs.join("older")), newer());
                let diffs = [newer.create(fs.join("newer")).diff()];
                let options = by_runs().reflink(reflink).overwrite(true);
                merge(&older, &diffs, home.join("folded"), &options).unwrap();
                assert_is_union(&home.join("folded"), &older, &newer);
            }
        }
    });
}

/// Mapped pages cannot be dropped from the cache, so an old XFS does write zeros around each run.
#[test]
fn a_fold_in_place_is_exact_while_a_reader_maps_the_older_diff() {
    let (fs, elsewhere) = (or_skip!(XFS.mount()), or_skip!(TMPFS.mount()));
    let (older, newer) = (older_diff(HISTORIES[1].1, &fs.join("older")), newer());
    let (size, flags) = (LENGTH as usize, MapFlags::SHARED | MapFlags::POPULATE);
    // SAFETY: this is a new mapping, at an address that the kernel picks.
    let memory =
        unsafe { mmap(std::ptr::null_mut(), size, ProtFlags::READ, flags, older.open(), 0) };
    let result = merge_in_place(
        &older,
        &[newer.create(elsewhere.join("newer")).diff()],
        &by_runs().allow_in_use(true),
    );
    // SAFETY: nothing refers to the mapping.
    unsafe { munmap(memory.unwrap(), size) }.unwrap();
    result.unwrap();
    assert_is_union(&older.path, &older, &newer);
}

#[test]
fn pages_that_were_cleared_and_became_holes_on_the_way_stay_in_the_fold() {
    on_each(LOCAL, |fs| {
        let (older, newer) = (every_sixteenth(2).create(fs.join("older")), newer());
        let arrived = newer.without_zeros().create(fs.join("arrived"));
        preallocate(&arrived.edit(), MIB, PAGE);
        let diffs = [Diff::new(&arrived.path).ranges(newer.ranges())];
        merge(&older, &diffs, fs.join("folded"), &by_runs()).unwrap();
        assert_is_union(&fs.join("folded"), &older, &newer);
        merge_in_place(&older, &diffs, &by_runs()).unwrap();
        assert_is_union(&older.path, &older, &newer);
    });
}

#[cfg(debug_assertions)]
#[test]
fn a_map_that_is_spoiled_during_the_merge_is_mended_or_reported() {
    use holecopy::ErrorKind;
    use holecopy::faults::{self, Fault};
    use rustix::fs::{FallocateFlags, fallocate};
    use std::os::unix::fs::FileExt;

    let fs = or_skip!(EXT4.mount());
    let spoilers: [(fn(&fs::File), _); 3] = [
        (|file| file.write_all_at(&[0; 4096], 5 * PAGE).unwrap(), None),
        (|file| file.write_all_at(&[1; 4096], 5 * PAGE).unwrap(), Some(ErrorKind::SourceChanged)),
        (
            |file| {
                let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
                fallocate(file, flags, 3 * PAGE, PAGE).unwrap();
            },
            Some(ErrorKind::InexactMap),
        ),
    ];
    for (spoil, failure) in spoilers {
        let (older, newer) = (every_sixteenth(3).create(fs.join("older")), newer());
        let (file, diffs) = (older.edit(), [newer.create(fs.join("newer")).diff()]);
        let at_each_write = move |call| {
            if call == "pwrite" {
                spoil(&file);
            }
            Fault::None
        };
        let result = faults::with(at_each_write, || {
            merge_in_place(&older, &diffs, &by_runs().allow_in_use(true))
        });
        assert_eq!(result.err().map(|error| error.kind()), failure);
        if failure.is_none() {
            assert_is_union(&older.path, &older, &newer);
        }
    }
}
