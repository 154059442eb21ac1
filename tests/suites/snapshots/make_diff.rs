//! Diffs from two images, from dirty ranges, and from both.

use std::fs;

use holecopy::{Cache, Holes, MakeDiffOptions, Range, Reflink, make_diff};
use holecopy_tests::*;

use crate::{any_layout, any_length, assert_diff};

/// The pages of `new` that lie within these runs and, if there is an old image, differ from it.
fn pages(old: Option<&Model>, new: &Model, runs: &[(u64, u64)]) -> Model {
    let starts = runs.iter().flat_map(|&(at, length)| (at..at + length).step_by(PAGE as usize));
    starts.fold(Model::new(new.length()), |diff, at| {
        let length = PAGE.min(new.length() - at);
        let page = new.read(at, length);
        if old.is_some_and(|old| old.read(at, length) == page) {
            diff
        } else {
            diff.bytes(at, &page)
        }
    })
}

#[test]
fn any_diff_holds_exactly_its_pages_and_its_merge_gives_the_new_image() {
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for_seeds(90, |random| {
        let home = &mounts[random.usize(..4)];
        let mut place = |name: &str| pick(random, &[home, home, &mounts[0], &mounts[3]]).join(name);
        let (old, new, output, length) =
            (place("old"), place("new"), home.join("diff"), any_length(random));
        let (before, written) = (Model::random(random, length), Model::random(random, length));
        // Some dirty pages are written with what they held.
        let dirty = written.merged(&Model::random(random, length));
        let old = any_layout(random, &before).create(old);
        let new = any_layout(random, &before.merged(&written)).create(new);
        let (has_old, has_ranges) = pick(random, &[(true, false), (false, true), (true, true)]);
        let mut options = MakeDiffOptions::new()
            .overwrite(true)
            .bare(random.bool())
            .reflink(pick(random, &[Reflink::Auto, Reflink::Never]))
            .holes(pick(random, Holes::ALL))
            .cache(pick(random, Cache::ALL))
            .workers(random.usize(1..6));
        options.ranges = has_ranges.then(|| dirty.ranges());
        let report =
            make_diff(has_old.then(|| (&old.path).into()), &new.path, &output, &options).unwrap();

        let runs = if has_ranges { dirty.runs() } else { vec![(0, length)] };
        let expected = pages(has_old.then_some(&before), &new, &runs);
        assert_diff(&output, options.bare, &expected, &old, &new);
        assert_eq!(
            (report.length, report.runs, report.diff_bytes),
            (length, expected.runs().len() as u64, expected.data_bytes())
        );
        let seal = Seal::of(&output).map_or(0, |it| it.to_bytes().len() as u64);
        assert_eq!(report.bytes_cloned + report.bytes_written, report.diff_bytes + seal);
    });
}

#[test]
fn changed_pages_are_cloned_and_cleared_ones_are_written() {
    on_each(CLONING, |fs| {
        let old = Model::dense(8 * MIB).create(fs.join("old"));
        let changes = Model::new(8 * MIB).data(PAGE, MIB).zeros(4 * MIB, 64 * KIB);
        let new = old.merged(&changes).without_zeros().create(fs.join("new"));
        for is_bare in [false, true] {
            let options = MakeDiffOptions::new().bare(is_bare).overwrite(true);
            let report =
                make_diff(Some((&old.path).into()), &new.path, fs.join("diff"), &options).unwrap();
            let seal = fs::metadata(fs.join("diff")).unwrap().len() - 8 * MIB;
            assert_eq!((report.bytes_cloned, report.bytes_written), (MIB, 64 * KIB + seal));
            assert_eq!(shared_bytes(fs.join("diff")), MIB);
            assert_diff(&fs.join("diff"), is_bare, &changes, &old, &new);
        }
    });
}

#[test]
fn holes_on_both_sides_are_not_read_even_if_they_are_dirty() {
    let fs = or_skip!(XFS.mount());
    let old = Model::new(TIB).data(GIB, PAGE).create(fs.join("old"));
    let new = Model::new(TIB).data(TIB - PAGE, PAGE).create(fs.join("new"));
    let plain = MakeDiffOptions::new().overwrite(true);
    for options in [plain.clone(), plain.ranges(vec![Range::new(0, 0, TIB)])] {
        let report =
            make_diff(Some((&old.path).into()), &new.path, fs.join("diff"), &options).unwrap();
        assert_eq!(report.bytes_compared, 2 * PAGE);
        let seal = Seal::of(fs.join("diff")).unwrap();
        assert_eq!(seal.runs, [(GIB, PAGE), (TIB - PAGE, PAGE)]);
        assert_eq!(
            data_runs(fs.join("diff")),
            [(GIB, PAGE), (TIB - PAGE, PAGE + seal.to_bytes().len() as u64)]
        );
    }
}

#[test]
fn an_image_that_has_grown_comes_back_whole_though_it_ends_in_a_hole() {
    on_each([EXT4, XFS], |fs| {
        for (was, is) in
            [(MIB, 6 * MIB), (MIB + 100, MIB + 200), (5 * MIB + 1, 9 * MIB + 1), (0, PAGE)]
        {
            let old = Model::dense(was).create(fs.join("old"));
            let new = Model::new(is).bytes(0, &old.read(0, was)).create(fs.join("new"));
            evict(&old);
            for is_bare in [false, true] {
                let options =
                    MakeDiffOptions::new().allow_resize(true).overwrite(true).bare(is_bare);
                make_diff(Some((&old.path).into()), &new.path, fs.join("diff"), &options).unwrap();
                let last_page = pages(None, &new, &[((is - 1) / PAGE * PAGE, 1)]);
                assert_diff(&fs.join("diff"), is_bare, &last_page, &old, &new);
            }
        }
    });
}

#[test]
fn ranges_may_move_pages_and_a_map_file_may_clear_them() {
    let fs = or_skip!(EXT4.mount());
    let old = Model::with_runs(MIB, [(0, 8 * PAGE)]).create(fs.join("old"));
    let new = Model::dense(MIB).bytes(9 * PAGE, &old.read(0, PAGE)).create(fs.join("new"));
    let diff = |options: MakeDiffOptions<'_>, expected: Model| {
        let options = options.overwrite(true);
        make_diff(Some((&old.path).into()), &new.path, fs.join("diff"), &options).unwrap();
        assert_diff(&fs.join("diff"), false, &expected, &old, &old.merged(&expected));
    };
    let moves = vec![Range::new(9 * PAGE, 0, 2 * PAGE), Range::new(0, 20 * PAGE, PAGE)];
    let moved = Model::new(MIB).bytes(PAGE, &new.read(10 * PAGE, PAGE));
    diff(MakeDiffOptions::new().ranges(moves), moved.bytes(20 * PAGE, &new.read(0, PAGE)));

    let map = serde_json::json!([
        {"start": 0, "length": PAGE, "data": true, "present": true, "zero": false, "depth": 0, "offset": 0},
        {"start": PAGE, "length": 6 * PAGE, "data": false, "present": false, "zero": true, "depth": 0},
        {"start": 7 * PAGE, "length": MIB - 7 * PAGE, "data": false, "present": true, "zero": true, "depth": 0},
    ]);
    fs::write(fs.join("map"), map.to_string()).unwrap();
    let cleared = Model::new(MIB).bytes(0, &new.read(0, PAGE)).zeros(7 * PAGE, PAGE);
    diff(MakeDiffOptions::new().map_file(fs.join("map")), cleared);
}

#[test]
fn images_on_a_mount_that_shows_no_holes_give_the_same_diff() {
    let (fs, home) = (or_skip!(BINDFS.mount()), or_skip!(EXT4.mount()));
    let old = Model::comb(4 * MIB, 64 * KIB).create(fs.join("old"));
    let changes = Model::new(4 * MIB).zeros(0, PAGE).data(MIB + PAGE, 3 * PAGE);
    let new = old.merged(&changes).create(fs.join("new"));
    make_diff(Some((&old.path).into()), &new.path, home.join("diff"), &MakeDiffOptions::new())
        .unwrap();
    assert_diff(&home.join("diff"), false, &changes, &old, &new);
}
