//! Many diffs in one pass, and merges at scale.

use std::fs::File;
use std::io::{BufWriter, Write};

use holecopy::{Cache, Diff, Range, Reflink, Strategy, merge_in_place};
use holecopy_tests::*;

use crate::{assert_always_merges, assert_merges, base_and_diff, defaults};

#[test]
fn the_newest_layer_wins_and_its_holes_show_the_older_ones() {
    on_each(LOCAL, |fs| {
        let (base, old) = base_and_diff(fs, Model::new(2 * MIB).data(0, MIB).zeros(MIB, PAGE));
        let new =
            Model::new(2 * MIB).zeros(PAGE, PAGE).data(MIB - PAGE, 3 * PAGE).create(fs.join("new"));
        for [first, second] in [[&old, &new], [&new, &old], [&old, &old]] {
            let expected = base.merged(first).merged(second);
            assert_always_merges(&base, &[first.diff(), second.diff()], defaults(), &expected);
        }
    });
}

#[test]
fn each_byte_is_read_from_one_layer_and_written_once() {
    in_own_process(|| {
        let fs = or_skip!(EXT4.mount());
        let base = Model::dense(16 * MIB).create(fs.join("base"));
        // Long runs that mostly hide one another, so that reading a hidden one would show.
        let shape = |layer: u64| Model::new(16 * MIB).data(layer * MIB, 8 * MIB);
        let layers = [0, 1, 2, 3, 4].map(|layer| shape(layer).create(fs.join(layer.to_string())));
        let options = defaults().strategy(Strategy::Runs).cache(Cache::Keep);
        let bytes_read = || proc_number("/proc/self/io", "rchar");
        let before = bytes_read();
        let report = merge_in_place(&base, &layers.each_ref().map(Sample::diff), &options).unwrap();
        assert!((12 * MIB..13 * MIB).contains(&(bytes_read() - before)));
        assert_eq!((report.runs, report.diff_bytes, report.bytes_written), (1, 12 * MIB, 12 * MIB));
        layers
            .iter()
            .fold(base.model.clone(), |model, layer| model.merged(layer))
            .assert_content(&base);
    });
}

#[test]
fn two_hundred_layers_fit_in_1024_descriptors() {
    in_own_process(|| {
        let fs = or_skip!(XFS.mount());
        let base = Model::dense(8 * MIB).create(fs.join("base"));
        let (mut expected, mut diffs) = (base.model.clone(), Vec::new());
        for layer in 0..200 {
            let runs = [(layer * 8 * PAGE, 12 * PAGE), (8 * MIB - PAGE, PAGE)];
            let diff = Model::with_runs(8 * MIB, runs).create(fs.join(layer.to_string()));
            expected = runs
                .iter()
                .fold(expected, |model, &(at, run)| model.bytes(at, &diff.read(at, run)));
            diffs.push(diff.diff());
        }
        with_descriptor_limit(1024, || {
            assert_always_merges(&base, &diffs, defaults(), &expected);
            let options = defaults().workers(16).cache(Cache::Bypass).reflink(Reflink::Never);
            assert_merges(&base, &diffs, options, &expected);
        });
    });
}

#[test]
fn pages_far_into_a_huge_guest_land_in_their_place() {
    on_each(LOCAL, |fs| {
        let base = Model::new(TIB).data(4 * GIB - MIB, 2 * MIB).create(fs.join("base"));
        let pages = [(2 * GIB - PAGE, 2 * PAGE), (4 * GIB - PAGE, 2 * PAGE), (TIB - PAGE, PAGE)];
        let diff = Model::with_runs(TIB, pages).create(fs.join("diff"));
        assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
        assert!(allocated(fs.join("out")) < 8 * MIB);
    });
}

#[test]
fn memory_grows_by_at_most_32_bytes_a_run() {
    in_own_process(|| {
        // Runs of one byte cost the planner as much as runs of a page.
        const RUNS: u64 = 1_000_000;
        let directory = scratch();
        let base = Model::new(2 * RUNS).create(directory.path().join("base"));
        let packed = Model::dense(RUNS).create(directory.path().join("diff"));
        let mut map = BufWriter::new(File::create(directory.path().join("map")).unwrap());
        for run in 0..RUNS {
            let (opening, at) = (if run == 0 { '[' } else { ',' }, 2 * run);
            write!(map, r#"{opening}{{"start":{at},"length":1,"data":true,"offset":{run}}},"#)
                .unwrap();
            write!(map, r#"{{"start":{},"length":1,"data":false}}"#, at + 1).unwrap();
        }
        map.write_all(b"]").and_then(|()| map.flush()).unwrap();

        // One worker's two buffers are all that does not grow, with the rest of a huge page where
        // the heap has those. The list of ranges counts.
        let options = defaults().strategy(Strategy::Granules).workers(1);
        let diffs: [&dyn Fn() -> Diff; 2] =
            [&|| packed.diff().map_file(directory.path().join("map")), &|| {
                packed.diff().ranges((0..RUNS).map(|run| Range::new(run, 2 * run, 1)))
            }];
        for diff in diffs {
            let merge = || merge_in_place(&base, &[diff()], &options).unwrap();
            let peak = peak_memory(|| assert_eq!(merge().runs, RUNS));
            assert!((20 * RUNS..9 * MIB + 32 * RUNS).contains(&peak), "{peak}");
        }
        let bytes: Vec<_> = packed.read(0, RUNS).into_iter().flat_map(|byte| [byte, 0]).collect();
        Model::new(0).bytes(0, &bytes).assert_content(&base);
    });
}

#[test]
fn a_map_file_is_not_held_in_memory() {
    in_own_process(|| {
        let directory = scratch();
        let (base, diff) = base_and_diff(&directory, Model::dense(4096));
        let mut map = BufWriter::new(File::create(directory.path().join("map")).unwrap());
        let note = "n".repeat(8192);
        for start in 0..4096 {
            let opening = if start == 0 { '[' } else { ',' };
            let entry = format!(r#""start":{start},"length":1,"data":true,"offset":{start}"#);
            writeln!(map, r#"{opening}{{{entry},"note":"{note}"}}"#).unwrap();
        }
        map.write_all(b"]").and_then(|()| map.flush()).unwrap();
        let diffs = [Diff::new(&diff.path).map_file(directory.path().join("map"))];
        let peak =
            peak_memory(|| _ = merge_in_place(&base, &diffs, &defaults().workers(1)).unwrap());
        assert!(peak < 16 * MIB, "{peak} bytes for a map of 32 MiB");
        diff.assert_content(&base);
    });
}

#[test]
fn a_base_that_ends_inside_a_block_grows() {
    on_each(LOCAL, |fs| {
        let base = Model::new(MIB + 512).data(0, 3).create(fs.join("base"));
        let diff = Model::new(2 * MIB).data(400 * PAGE, PAGE).create(fs.join("diff"));
        let options = defaults().allow_resize(true);
        crate::assert_always_merges(&base, &[diff.diff()], options, &base.merged(&diff));
    });
}
