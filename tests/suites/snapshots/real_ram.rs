//! The RAM of a guest that was saved three times while it worked. It runs only in `make stress`.

use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

#[test]
fn its_diffs_their_fold_and_the_merges_give_the_last_image() {
    if !stress() {
        return println!("SKIPPED: only `make stress` boots a guest for its RAM");
    }
    let mut save = command("python3 -m tests.kernels.ram", &[]);
    let saved =
        try_run(save.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))).unwrap();
    let saved: Vec<_> = saved.lines().collect();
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
