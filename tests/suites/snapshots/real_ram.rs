//! The RAM of a guest that was saved three times while it worked. It runs only in `make stress`.

use std::path::{Path, PathBuf};

use holecopy::*;
use holecopy_tests::*;

/// The three images of a boot, oldest first.
fn saved(boot: &str) -> Option<Vec<PathBuf>> {
    if !stress() {
        println!("SKIPPED: only `make stress` boots a guest for its RAM");
        return None;
    }
    let mut save = command("python3 -m tests.kernels.ram", &[&boot]);
    let saved =
        try_run(save.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))).unwrap();
    Some(saved.lines().map(PathBuf::from).collect())
}

/// Prints the figures that the manual gives. The missing diff is all that the guest changed between
/// its first two images, or only some of those runs, as if it had worked for less time.
#[test]
fn how_often_a_wrong_base_is_caught_without_a_parent() {
    let other_boot = or_skip!(saved("other-ram"));
    let (saved, fs) = (or_skip!(saved("ram")), or_skip!(XFS.size(5 * GIB).mount()));
    let [old, new] = [1, 2].map(|number| fs.join(number.to_string()));
    run("cp", &[&saved[1], &saved[2], &fs]);
    let make = |old: Option<&Path>, new: &Path, name: &str, ranges| {
        let mut options = MakeDiffOptions::new().overwrite(true).sync(SyncMode::None);
        options.ranges = ranges;
        make_diff(old.map(Into::into), new, fs.join(name), &options).unwrap();
        Seal::of(fs.join(name)).unwrap().runs
    };
    let ranges = |runs: &[Run]| Vec::from_iter(runs.iter().map(|it| Range::new(it.0, it.0, it.1)));
    let mut missing = make(Some(&saved[0]), &old, "missing", None);
    let later = make(Some(&old), &new, "by an old image", None);
    make(None, &new, "by ranges", Some(ranges(&later)));
    let count_refusals = |base: &Path, caught: &mut [u32; 2]| {
        for (name, caught) in ["by an old image", "by ranges"].iter().zip(caught) {
            let (diffs, dry) = ([Diff::new(fs.join(name))], MergeOptions::new().dry_run(true));
            let outcome = merge_in_place(base, &diffs, &dry);
            *caught += u32::from(outcome.is_err_and(|it| it.kind() == ErrorKind::WrongBase));
        }
    };
    let (mut of_right, mut of_other) = ([0, 0], [0, 0]);
    count_refusals(&old, &mut of_right);
    other_boot.iter().for_each(|base| count_refusals(base, &mut of_other));
    assert_eq!((of_right, of_other), ([0, 0], [3, 3]));

    let (mut random, base) = (fastrand::Rng::with_seed(1), fs.join("base"));
    for share in [1, 10, 100] {
        let (tries, mut caught, mut bytes) = (if share == 1 { 1 } else { 100 }, [0, 0], 0);
        for _ in 0..tries {
            random.shuffle(&mut missing);
            let lost = &mut missing[..].to_vec()[..missing.len() / share];
            lost.sort_unstable();
            bytes += lost.iter().map(|it| it.1).sum::<u64>();
            let undoing = [Diff::new(&saved[0]).ranges(ranges(lost))];
            let options = MergeOptions::new().overwrite(true).sync(SyncMode::None);
            merge(&old, &undoing, &base, &options.strategy(Strategy::Runs)).unwrap();
            count_refusals(&base, &mut caught);
        }
        let (runs, size, [by_old, by_ranges]) =
            (missing.len() / share, bytes / tries / KIB, caught);
        println!(
            "{runs} runs ({size} KiB) missing, {tries} tries: {by_old} caught with an old image, \
             {by_ranges} with ranges"
        );
        assert!(share > 1 || caught == [1, 1]);
    }
}

#[test]
fn its_diffs_their_fold_and_the_merges_give_the_last_image() {
    let saved = or_skip!(saved("ram"));
    on_each([EXT4, XFS, BTRFS].map(|it| it.size(5 * GIB)), |fs| {
        let images = [0, 1, 2].map(|number| {
            // A VMM writes every page.
            let (image, sparse) =
                (fs.join(format!("ram{number}")), ["never", "always"][number % 2]);
            run(&format!("cp --sparse={sparse}"), &[&saved[number], &image]);
            image
        });
        let diffs = [0, 1].map(|number| {
            let (old, new, diff) =
                (&images[number], &images[number + 1], fs.join(format!("diff{number}")));
            let report = make_diff(Some(old.into()), new, &diff, &MakeDiffOptions::new()).unwrap();
            println!("{report:?}");
            assert!(report.runs > 100 && report.diff_bytes < GIB / 2);
            Diff::new(diff)
        });
        fold(&diffs, fs.join("folded"), &FoldOptions::new()).unwrap();
        let (folded, mut options) = ([Diff::new(fs.join("folded"))], MergeOptions::new());
        options.expect_digest = digest(&images[2], &DigestOptions::new()).unwrap().digest;
        for (diffs, strategy) in [(&diffs[..], Strategy::Auto), (&folded, Strategy::Granules)] {
            merge(&images[0], diffs, fs.join("merged"), &options.clone().strategy(strategy))
                .unwrap();
            run("cmp", &[&fs.join("merged"), &saved[2]]);
            std::fs::remove_file(fs.join("merged")).unwrap();
        }
        merge_in_place(&images[0], &folded, &options).unwrap();
        assert!(dig_holes(&images[0], &DigOptions::new()).unwrap().zero_bytes > GIB / 8);
        run("cmp", &[&images[0], &saved[2]]);
        assert!(compare(&images[0], &images[2], &CompareOptions::new()).unwrap().equal);
    });
}
