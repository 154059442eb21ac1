//! Runs or granules: each rule at its edge, and what a dry run tells.

use std::fs;

use holecopy::{MergeOptions, MergeReport, Range, Reflink, Rule, Strategy, merge, merge_in_place};
use holecopy_tests::*;

use crate::{assert_merges, base_and_diff, defaults};

/// 256 runs of one page in 16 MiB, so that rounding adds 60 KiB to each.
fn teeth() -> Model {
    Model::comb(16 * MIB, 64 * KIB)
}

/// Options under which `teeth` meets the first two rules, with nothing to spare.
fn just_met() -> MergeOptions<'static> {
    defaults().min_runs(256).max_padding(60 * KIB)
}

fn choice(report: &MergeReport) -> (Strategy, Rule) {
    (report.strategy, report.rule)
}

/// A dry run and the merge itself both choose this.
#[track_caller]
fn assert_chooses(files: &(Sample, Sample), options: MergeOptions<'_>, expected: (Strategy, Rule)) {
    let (base, diffs) = (&files.0, [files.1.diff()]);
    let output = base.path.with_file_name("planned");
    assert_eq!(
        choice(&merge(base, &diffs, output, &options.clone().dry_run(true)).unwrap()),
        expected
    );
    assert_eq!(choice(&assert_merges(base, &diffs, options, &base.merged(&files.1))), expected);
    fs::remove_file(base.path.with_file_name("out")).unwrap();
}

#[test]
fn granules_need_enough_runs() {
    on_each(CLONING, |fs| {
        let files = base_and_diff(fs, teeth());
        assert_chooses(&files, just_met(), (Strategy::Granules, Rule::RulesMet));
        assert_chooses(&files, just_met().min_runs(257), (Strategy::Runs, Rule::MinRuns));
        assert_chooses(&files, defaults(), (Strategy::Runs, Rule::MinRuns));
    });
}

#[test]
fn granules_may_add_only_so_much_to_each_run() {
    on_each(CLONING, |fs| {
        let files = base_and_diff(fs, teeth());
        let tighter = just_met().max_padding(60 * KIB - 1);
        assert_chooses(&files, tighter.clone(), (Strategy::Runs, Rule::MaxPadding));
        assert_chooses(&files, tighter.granule(32 * KIB), (Strategy::Granules, Rule::RulesMet));
    });
}

#[test]
fn granules_need_room_for_themselves_and_for_the_whole_file_again() {
    // 16 MiB of granules in a file of 48 MiB need 64 MiB.
    let diff = Model::with_runs(48 * MIB, teeth().runs());
    for (left, expected) in
        [(70 * MIB, (Strategy::Granules, Rule::RulesMet)), (58 * MIB, (Strategy::Runs, Rule::Room))]
    {
        on_each(CLONING, |fs| {
            let files = base_and_diff(fs, diff.clone());
            fill_up(fs, left);
            assert_chooses(&files, just_met(), expected);
        });
    }
}

#[test]
fn the_default_limits_are_262_144_runs_and_64_kib_a_run() {
    let fs = or_skip!(XFS.size(64 * GIB).mount());
    let base = Model::new(20 * GIB).create(fs.join("base"));
    let page = Model::dense(PAGE).create(fs.join("page"));
    let plan = |runs: u64, stride: u64| {
        let diff = page.diff().ranges((0..runs).map(|run| Range::new(0, run * stride, PAGE)));
        merge_in_place(&base, &[diff], &defaults().dry_run(true)).unwrap().rule
    };
    assert_eq!(plan(262_144, 2 * PAGE), Rule::RulesMet);
    assert_eq!(plan(262_143, 2 * PAGE), Rule::MinRuns);
    assert_eq!(plan(262_144, 68 * KIB), Rule::RulesMet);
    assert_eq!(plan(262_144, 72 * KIB), Rule::MaxPadding);
}

#[test]
fn the_rules_hold_only_where_granules_cost_space() {
    let rule = |base: &Sample, diff: &Sample| {
        evict(base);
        merge_in_place(base, &[diff.diff()], &defaults().dry_run(true)).unwrap().rule
    };
    // Otherwise btrfs writes every change to a new place.
    on_each([XFS, BTRFS.options("nodatacow")], |fs| {
        let (base, diff) = base_and_diff(fs, teeth());
        assert_eq!(rule(&base, &diff), Rule::Faster);
        run("cp --reflink=always", &[&base, &fs.join("sibling")]);
        assert_eq!(rule(&base, &diff), Rule::MinRuns);
        let hollow = Model::new(16 * MIB).create(fs.join("hollow"));
        assert_eq!(rule(&hollow, &diff), Rule::MinRuns);
    });
}

#[test]
fn free_granules_may_add_less_in_place_than_in_a_new_file() {
    let fs = or_skip!(EXT4.mount());
    let dry = defaults().dry_run(true);
    for (stride, in_place) in [(16 * KIB, Strategy::Granules), (32 * KIB, Strategy::Runs)] {
        let base = Model::dense(2 * MIB).create(fs.join(format!("base-{stride}")));
        let diff = Model::comb(2 * MIB, stride).create(fs.join(format!("diff-{stride}")));
        let report = merge_in_place(&base, &[diff.diff()], &dry).unwrap();
        assert_eq!(choice(&report), (in_place, Rule::Faster));
        let report = merge(&base, &[diff.diff()], fs.join("out"), &dry).unwrap();
        assert_eq!(choice(&report), (Strategy::Granules, Rule::Faster));
    }
}

#[test]
fn a_named_strategy_overrides_the_rules() {
    let fs = or_skip!(XFS.mount());
    let files = base_and_diff(&fs, teeth());
    fill_up(&fs, 28 * MIB);
    for strategy in crate::STRATEGIES {
        assert_chooses(&files, defaults().strategy(strategy), (strategy, Rule::Requested));
    }
}

#[test]
fn a_dry_run_counts_both_strategies_and_touches_nothing() {
    // Two runs in the first granule, one astride the next two, and one in an odd tail.
    let runs = [(0, PAGE), (64 * KIB, 2 * PAGE), (2 * MIB - PAGE, 2 * PAGE), (6 * MIB, 100)];
    on_each(LOCAL, |fs| {
        let (base, diff) = base_and_diff(fs, Model::with_runs(6 * MIB + 100, runs));
        let (diffs, dry) = ([diff.diff()], defaults().dry_run(true));
        backdate(fs);
        let untouched = fs::metadata(fs).unwrap().modified().unwrap();
        for report in
            [merge(&base, &diffs, fs.join("out"), &dry), merge_in_place(&base, &diffs, &dry)]
        {
            let report = report.unwrap();
            assert_eq!((report.runs, report.diff_bytes), (4, 5 * PAGE + 100));
            assert_eq!(report.rounded_bytes, 3 * MIB + 100);
            assert_eq!((report.writes, report.bytes_written, report.bytes_cloned), (0, 0, 0));
            assert!(report.strategy != Strategy::Auto && report.rule != Rule::Undecided);
        }
        assert_eq!(fs::metadata(fs).unwrap().modified().unwrap(), untouched);
        assert_eq!(shared_bytes(&base), 0);
        base.assert_intact();
    });
}

#[test]
fn the_base_is_read_only_under_granules_that_the_diff_leaves_open() {
    let fs = or_skip!(XFS.mount());
    let options = defaults().strategy(Strategy::Granules).reflink(Reflink::Never).workers(1);
    let (base, whole) = base_and_diff(&fs, Model::new(16 * MIB).data(2 * MIB, 3 * MIB));
    let report = merge_in_place(&base, &[whole.diff()], &options).unwrap();
    assert_eq!((report.base_reads, report.bytes_written), (0, 3 * MIB));

    let teeth = teeth().create(fs.join("teeth"));
    let report = merge_in_place(&base, &[teeth.diff()], &options).unwrap();
    assert_eq!(report.bytes_written, 16 * MIB);
    assert!((1..=16).contains(&report.base_reads) && report.writes <= 16, "{report:?}");

    let report = merge_in_place(&base, &[teeth.diff()], &options.strategy(Strategy::Runs)).unwrap();
    assert_eq!((report.base_reads, report.writes, report.bytes_written), (0, 256, MIB));
}

#[test]
fn a_preallocated_base_that_is_itself_a_diff_keeps_its_map() {
    on_each(CLONING, |fs| {
        let older = Model::new(16 * MIB).create(fs.join("older"));
        preallocate(&older.edit(), 0, 16 * MIB);
        let newer = teeth().create(fs.join("newer"));
        assert_eq!(
            merge_in_place(&older, &[newer.diff()], &defaults()).unwrap().rule,
            Rule::MinRuns
        );
        assert_eq!(data_runs(&older), newer.runs());
    });
}
