//! Cancels, kills, full disks, power cuts and inputs that change.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileExt, symlink};
use std::path::Path;
use std::process::Stdio;

use holecopy::{
    CancelToken, Diff, ErrorKind, Phase, Reflink, Rule, Strategy, SyncMode, merge, merge_in_place,
};
use holecopy_tests::*;

use crate::{STRATEGIES, base_and_diff, defaults};

#[test]
fn after_a_cancel_there_is_no_output_and_a_second_run_in_place_completes() {
    on_each([EXT4, XFS], |fs| {
        for strategy in STRATEGIES {
            let (base, diff) = base_and_diff(fs, Model::comb(16 * MIB, 2 * PAGE));
            let (diffs, expected) = ([diff.diff()], base.merged(&diff));
            let options = defaults().strategy(strategy).reflink(Reflink::Never);
            let cut_short = || {
                let token = CancelToken::new();
                let options = options.clone().rate_limit(2 * MIB).cancel(token.clone());
                options.progress(once_under_way(move || token.cancel()))
            };
            assert_fails(merge(&base, &diffs, fs.join("out"), &cut_short()), ErrorKind::Cancelled);
            assert_eq!(names_in(fs), ["base", "diff"]);
            base.assert_intact();

            let error =
                assert_fails(merge_in_place(&base, &diffs, &cut_short()), ErrorKind::Cancelled);
            assert_eq!(error.report::<holecopy::MergeReport>().unwrap().strategy, strategy);
            assert!(base.difference(&base).is_some() && expected.difference(&base).is_some());
            merge_in_place(&base, &diffs, &options).unwrap();
            expected.assert_content(&base);
        }
    });
}

#[test]
fn a_killed_merge_leaves_no_file_and_no_claim_on_the_room() {
    let options = defaults().min_runs(1);
    let job = |directory: &Path, options| {
        let diffs = [Diff::new(directory.join("diff"))];
        merge(directory.join("base"), &diffs, directory.join("out"), &options).unwrap()
    };
    if let Some(directory) = rerun_message() {
        let crawling = options.rate_limit(MIB).progress(once_under_way(|| println!("\nunder way")));
        job(directory.as_ref(), crawling);
        return;
    }
    let fs = or_skip!(XFS.mount());
    let (base, diff) = base_and_diff(&fs, Model::comb(32 * MIB, 64 * KIB));
    fill_up(&fs, 80 * MIB);
    let mut child = rerun("", fs.to_str().unwrap()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "under way"));
    let meanwhile = job(&fs, options.clone().dry_run(true)).rule;
    child.kill().unwrap();
    child.wait().unwrap();

    assert_eq!(meanwhile, Rule::Room);
    assert_eq!(names_in(&fs), ["ballast", "base", "diff"]);
    assert!(wait_until(|| free_space(&fs) > 78 * MIB));
    assert_eq!(job(&fs, options).rule, Rule::RulesMet);
    base.merged(&diff).assert_content(fs.join("out"));
}

#[test]
fn on_a_full_disk_there_is_no_output_and_a_second_run_in_place_completes() {
    let elsewhere = or_skip!(TMPFS.mount());
    let diff = Model::striped(48 * MIB, 64 * KIB, 32 * KIB).create(elsewhere.join("diff"));
    on_each([EXT4, XFS, BTRFS.size(256 * MIB), TMPFS.size(64 * MIB)], |fs| {
        for strategy in STRATEGIES {
            let base = Model::striped(48 * MIB, 12 * MIB, MIB).create(fs.join("base"));
            let (diffs, options) = ([diff.diff()], defaults().strategy(strategy));
            fill_up(fs, 6 * MIB);
            assert_fails(merge(&base, &diffs, fs.join("out"), &options), ErrorKind::NoSpace);
            assert_eq!(names_in(fs), ["ballast", "base"]);
            base.assert_intact();

            assert_fails(merge_in_place(&base, &diffs, &options), ErrorKind::NoSpace);
            fs::remove_file(fs.join("ballast")).unwrap();
            assert!(wait_until(|| free_space(fs) > 48 * MIB));
            merge_in_place(&base, &diffs, &options).unwrap();
            base.merged(&diff).assert_content(&base);
        }
    });
}

#[test]
fn a_merge_is_durable_by_default() {
    on_each([EXT4, XFS], |fs| {
        let (base, diff) = base_and_diff(fs, Model::busy_diff(8 * MIB, 1));
        fs.remount();
        merge(&base, &[diff.diff()], fs.join("out"), &defaults()).unwrap();
        fs.cut_power();
        merge_in_place(&base, &[diff.diff()], &defaults()).unwrap();
        fs.cut_power();
        base.merged(&diff).assert_content(fs.join("out"));
        base.merged(&diff).assert_content(&base);
    });
}

#[test]
fn progress_goes_through_the_phases_and_reaches_its_total() {
    let fs = or_skip!(XFS.mount());
    let (base, diff) = base_and_diff(&fs, Model::busy_diff(8 * MIB, 1));
    use Phase::{Clone, Copy, Done, Map, Sync};
    for (options, phases) in [
        (defaults(), &[Map, Clone, Copy, Sync, Done][..]),
        (defaults().reflink(Reflink::Never).sync(SyncMode::None).workers(3), &[Map, Copy, Done]),
    ] {
        let recorder = Recorder::default();
        let options = options.overwrite(true).progress(recorder.callback());
        merge(&base, &[diff.diff()], fs.join("out"), &options).unwrap();
        assert_eq!(recorder.phases(), phases);
        assert_eq!(recorder.calls().last().map(|last| Some(last.done) == last.total), Some(true));
    }
}

#[test]
fn an_input_that_is_written_meanwhile_fails_the_merge() {
    on_each([EXT4], |fs| {
        for name in ["base", "diff"] {
            let (base, diff) = base_and_diff(fs, Model::comb(6 * MIB, 64 * KIB));
            let victim = if name == "base" { &base } else { &diff };
            backdate(victim);
            let scribble = once_under_way(|| victim.edit().write_all_at(b"late", PAGE).unwrap());
            let options = defaults().strategy(Strategy::Granules).workers(1).rate_limit(16 * MIB);
            let result = merge(&base, &[diff.diff()], fs.join("out"), &options.progress(scribble));
            assert_eq!(assert_fails(result, ErrorKind::SourceChanged).path(), Some(&*victim.path));
            assert_eq!(names_in(fs), ["base", "diff"]);
        }
    });
}

#[test]
fn an_output_that_is_an_input_under_another_name_is_refused() {
    let fs = or_skip!(XFS.mount());
    let (base, diff) = base_and_diff(&fs, Model::comb(MIB, 64 * KIB));
    let bound = Mount::bind(&fs).unwrap();
    for name in ["base", "diff"] {
        let (hard, soft) = (fs.join(format!("{name}.hard")), fs.join(format!("{name}.soft")));
        fs::hard_link(fs.join(name), &hard).unwrap();
        symlink(name, &soft).unwrap();
        for alias in [fs.join(name), hard, soft, bound.join(name)] {
            let result = merge(&base, &[diff.diff()], &alias, &defaults().overwrite(true));
            assert_fails(result, ErrorKind::SameFile);
        }
    }
    let itself = [Diff::new(fs.join("base.hard"))];
    assert_fails(merge_in_place(&base, &itself, &defaults()), ErrorKind::SameFile);
    base.assert_intact();
    diff.assert_intact();
}
