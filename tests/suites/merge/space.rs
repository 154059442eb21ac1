//! What a merge costs on the disk: extents, shared blocks, compression and room.

use std::sync::Barrier;
use std::thread;

use holecopy::{Cache, ErrorKind, Fallback, Phase, Reflink, Rule, Strategy, merge, merge_in_place};
use holecopy_tests::*;

use crate::{STRATEGIES, assert_merges, base_and_diff, defaults};

#[test]
fn granules_leave_at_most_one_extent_a_mebibyte_where_runs_leave_dozens() {
    on_each(CLONING, |fs| {
        let (base, diff) = base_and_diff(fs, Model::busy_diff(32 * MIB, 1));
        let [runs, granules] = STRATEGIES.map(|strategy| {
            assert_merges(
                &base,
                &[diff.diff()],
                defaults().strategy(strategy),
                &base.merged(&diff),
            );
            disk_extents(fs.join("out")).len()
        });
        assert!(granules <= 32 && runs > 20 * 32, "{granules} and {runs} extents");
    });
}

#[test]
fn a_quiet_guest_keeps_sharing_its_base() {
    on_each(CLONING, |fs| {
        let (base, diff) = base_and_diff(fs, Model::comb(32 * MIB, 256 * KIB));
        fs.remount();
        let before = free_space(fs);
        let report = assert_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
        assert_eq!(report.strategy, Strategy::Runs);
        assert!(shared_bytes(fs.join("out")) >= 32 * MIB - diff.data_bytes());
        let spent = || before.saturating_sub(free_space(fs));
        assert!(spent() <= diff.data_bytes() * 11 / 10 + 128 * KIB, "{} bytes", spent());
    });
}

#[test]
fn long_runs_are_cloned_from_the_diff_unless_that_is_forbidden() {
    on_each(CLONING, |fs| {
        let (base, diff) = base_and_diff(fs, Model::striped(16 * MIB, 4 * MIB, 2 * MIB));
        let (runs, expected) = (defaults().strategy(Strategy::Runs), base.merged(&diff));
        let report =
            assert_merges(&base, &[diff.diff()], runs.clone().reflink(Reflink::Never), &expected);
        assert_eq!((report.bytes_cloned, shared_bytes(fs.join("out"))), (0, 0));

        let report = assert_merges(&base, &[diff.diff()], runs.clone(), &expected);
        assert_eq!((report.bytes_written, shared_bytes(&diff)), (0, 8 * MIB));

        let report = merge_in_place(&base, &[diff.diff()], &runs).unwrap();
        assert_eq!((report.bytes_written, report.bytes_cloned), (0, 8 * MIB));
        expected.assert_content(&base);
        diff.assert_intact();
    });
}

#[test]
fn reflink_always_is_about_the_base_alone() {
    let (cloning, plain) = (or_skip!(XFS.mount()), or_skip!(EXT4.mount()));
    let (base, _) = base_and_diff(&cloning, Model::new(8 * MIB));
    let (far_base, diff) = base_and_diff(&plain, Model::striped(8 * MIB, 4 * MIB, 2 * MIB));
    let always = defaults().reflink(Reflink::Always);
    let report = assert_merges(&base, &[diff.diff()], always.clone(), &base.merged(&diff));
    assert_eq!((report.bytes_cloned, report.bytes_written), (4 * MIB, 4 * MIB));
    assert_fails(
        merge(&far_base, &[diff.diff()], plain.join("out"), &always),
        ErrorKind::Unsupported,
    );
    assert_eq!(names_in(&plain), ["base", "diff"]);
}

#[test]
fn without_a_clone_each_byte_is_written_once_and_the_bases_holes_stay() {
    on_each([EXT4, TMPFS], |fs| {
        let base = Model::striped(16 * MIB, 8 * MIB, 3 * MIB).create(fs.join("base"));
        let diff = Model::comb(16 * MIB, 128 * KIB).create(fs.join("diff"));
        let expected = base.merged(&diff);
        let report = assert_merges(&base, &[diff.diff()], defaults(), &expected);
        assert_eq!(report.bytes_written, expected.data_bytes());
        assert_eq!(report.fallback, Fallback::CloneUnsupported);
        expected.assert_same(fs.join("out"));
    });
}

#[test]
fn a_base_that_shows_no_holes_is_not_inflated() {
    let (store, fs) = (or_skip!(BINDFS.mount()), or_skip!(EXT4.mount()));
    let base = Model::striped(16 * MIB, 8 * MIB, MIB).create(store.join("base"));
    let diff = Model::comb(16 * MIB, 2 * MIB).create(fs.join("diff"));
    merge(&base, &[diff.diff()], fs.join("out"), &defaults()).unwrap();
    base.merged(&diff).assert_same(fs.join("out"));
}

#[test]
fn compressed_btrfs_stays_compressed() {
    let fs = or_skip!(BTRFS.options("compress-force=zstd:1").mount());
    let base = Model::dense(8 * MIB).compressible().create(fs.join("base"));
    // A lone page cannot shrink, so each run has several.
    let diff = Model::striped(8 * MIB, 128 * KIB, 32 * KIB).compressible().create(fs.join("diff"));
    for strategy in STRATEGIES {
        for (reflink, cache) in [(Reflink::Auto, Cache::Auto), (Reflink::Never, Cache::Bypass)] {
            let options = defaults().strategy(strategy).reflink(reflink).cache(cache);
            assert_merges(&base, &[diff.diff()], options, &base.merged(&diff));
            assert!(is_compressed(fs.join("out")), "{strategy}, {cache}");
        }
    }
}

#[test]
fn merges_that_start_together_do_not_count_the_same_room() {
    on_each(CLONING, |fs| {
        let (base, diff) = base_and_diff(fs, Model::comb(32 * MIB, 64 * KIB));
        // Granules ask for 64 MiB and take 32, so there is room for one merge of that kind.
        fill_up(fs, 80 * MIB);
        let start = Barrier::new(4);
        let job = |name: &str| {
            let once = std::sync::Once::new();
            let options = defaults().min_runs(1).progress(|progress| {
                if progress.phase == Phase::Map {
                    once.call_once(|| _ = start.wait());
                }
            });
            merge(&base, &[diff.diff()], fs.join(name), &options)
        };
        let names = ["w", "x", "y", "z"];
        let mut rules = thread::scope(|scope| {
            let jobs = names.map(|name| scope.spawn(move || job(name)));
            jobs.map(|job| job.join().unwrap().unwrap().rule.name())
        });
        rules.sort_unstable();
        assert_eq!(rules, [Rule::Room, Rule::Room, Rule::Room, Rule::RulesMet].map(Rule::name));
        let expected = base.merged(&diff);
        names.iter().for_each(|name| expected.assert_content(fs.join(name)));
        assert_eq!(names_in(fs), ["ballast", "base", "diff", "w", "x", "y", "z"]);
    });
}

#[test]
fn granules_in_place_on_btrfs_cost_space_unless_it_writes_in_place() {
    let fs = or_skip!(BTRFS.mount());
    std::fs::create_dir(fs.join("nocow")).unwrap();
    run("chattr +C", &[&fs.join("nocow")]);
    for (directory, rule) in [(fs.to_owned(), Rule::MinRuns), (fs.join("nocow"), Rule::Faster)] {
        let (base, diff) = base_and_diff(directory, Model::comb(8 * MIB, 64 * KIB));
        let report = merge_in_place(&base, &[diff.diff()], &defaults()).unwrap();
        assert_eq!(report.rule, rule);
        base.merged(&diff).assert_content(&base);
    }
}

#[test]
fn granules_over_a_preallocated_or_a_shorter_base_cost_space() {
    let (fs, small) = (or_skip!(EXT4.mount()), or_skip!(EXT4.size(32 * MIB).mount()));
    let diff = Model::comb(64 * MIB, 64 * KIB).create(fs.join("diff"));
    for length in [64 * MIB, 0] {
        let base = Model::new(length).create(fs.join("base"));
        preallocate(&base.edit(), 0, 64 * MIB);
        let options = defaults().allow_resize(true).overwrite(true);
        let report = merge(&base, &[diff.diff()], small.join("out"), &options).unwrap();
        assert_eq!(report.strategy, Strategy::Runs);
        base.merged(&diff).assert_same(small.join("out"));
    }
}

#[test]
fn a_dry_run_knows_when_no_room_can_be_claimed() {
    let fs = or_skip!(TMPFS.mount());
    let base = Model::new(8 * MIB).create(fs.join("base"));
    let diffs =
        [Model::comb(MIB, 2 * PAGE).data(8 * MIB - PAGE, PAGE).create(fs.join("diff")).diff()];
    set_mode(&base, 0o666);
    for (mode, rule) in [(0o777, Rule::RulesMet), (0o755, Rule::Room)] {
        set_mode(&fs, mode);
        let plan = defaults().min_runs(1).dry_run(true);
        assert_eq!(as_user(|| merge_in_place(&base, &diffs, &plan)).unwrap().rule, rule);
    }
    let real = as_user(|| merge_in_place(&base, &diffs, &defaults().min_runs(1)));
    assert_eq!(real.unwrap().rule, Rule::Room);
}
