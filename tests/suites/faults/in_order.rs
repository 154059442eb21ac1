//! Mounts that take only plain writes, in order, as those of object stores do.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use holecopy::*;
use holecopy_tests::*;

use crate::scene::create_old;
use crate::served::Served;
use crate::support::{Tally, alone};
use crate::verdict::holds;

const LACKING: &str =
    "--without=tmpfile,noreplace,link,fallocate --seek=unsupported --copy=unsupported";

/// Each pair of what a mount does about a new length, and about a write out of order.
const MOUNTS: [&str; 5] = [
    "--sizing=refused",
    "--sizing=refused --writes=at-end",
    "--sizing=ignored --writes=at-end",
    "--writes=at-end",
    "--writes=without-gaps",
];

/// Small files and long ones, with holes and zeros at the start, in the middle and at the end.
static SHAPES: LazyLock<Vec<Model>> = LazyLock::new(|| {
    vec![
        Model::new(0),
        Model::dense(100),
        Model::dense(64 * KIB).zeros(0, PAGE).zeros(4 * PAGE, PAGE).zeros(56 * KIB, 8 * KIB),
        Model::new(MIB + 1),
        Model::with_runs(5 * MIB + 7, [(MIB, 64 * KIB), (3 * MIB, PAGE)]),
        Model::with_runs(3 * MIB, [(0, PAGE), (3 * MIB - PAGE, PAGE)]),
        Model::dense(6 * MIB + 100).zeros(2 * MIB, 64 * KIB),
    ]
});

static DIFF: LazyLock<Model> = LazyLock::new(|| {
    Model::with_runs(5 * MIB + 7, [(PAGE, PAGE), (MIB + PAGE, 2 * PAGE)]).zeros(3 * MIB, PAGE)
});

/// Copies and merges to new files on `mount`, and looks for the results in `backing`.
fn write_everything(inputs: &Path, mount: &Path, backing: &Path, tally: &mut Tally, what: &str) {
    let mut check = |case: &str, outcome: Result<()>, name: &str, model: &Model| {
        let verdict = outcome.map_err(|error| error.to_string());
        let verdict = verdict.and_then(|()| holds(&backing.join(name), model));
        tally.record(format_args!("{what}: {case} of {name}"), verdict);
    };
    let replacing = CopyOptions::new().overwrite(true);
    let copies = [
        ("a copy", CopyOptions::new()),
        ("workers", replacing.clone().workers(4).sparse(Sparse::Always).digest(true)),
        ("no holes", replacing.clone().sparse(Sparse::Never).cache(Cache::Bypass)),
    ];
    for (index, shape) in SHAPES.iter().enumerate() {
        let (name, within) = (index.to_string(), format!("within{index}"));
        let (source, copy) = (inputs.join("tree").join(&name), mount.join(&name));
        for (case, options) in &copies {
            check(case, copy_file(&source, &copy, options).map(drop), &name, shape);
        }
        let outcome = copy_file(&copy, mount.join(&within), &CopyOptions::new());
        check("a copy", outcome.map(drop), &within, shape);
        // The file has the bytes of the copy before, and was not cut when it was opened.
        let open = fs::File::options().write(true).open(&copy).unwrap();
        let outcome = copy_fd(fs::File::open(&source).unwrap(), open, &CopyOptions::new());
        check("copy_fd", outcome.map(drop), &name, shape);
    }

    let outcome = copy_tree(inputs.join("tree"), mount.join("tree"), &TreeOptions::new());
    check("a tree", outcome.map(drop), "tree/0", &SHAPES[0]);
    for (index, shape) in SHAPES.iter().enumerate() {
        check("a tree", Ok(()), &format!("tree/{index}"), shape);
    }

    let (base, diffs) = (inputs.join("tree/4"), [Diff::new(inputs.join("diff"))]);
    for strategy in [Strategy::Auto, Strategy::Runs, Strategy::Granules] {
        let options = MergeOptions::new().strategy(strategy).workers(3);
        let outcome = merge(&base, &diffs, mount.join(strategy.name()), &options);
        check("a merge", outcome.map(drop), strategy.name(), &SHAPES[4].merged(&DIFF));
    }
    assert_eq!(run("find", &[&backing, &"-name", &".holecopy*"]), "");
}

fn inputs() -> Option<Mount> {
    let inputs = TMPFS.mount()?;
    fs::create_dir(inputs.join("tree")).unwrap();
    for (index, shape) in SHAPES.iter().enumerate() {
        create_old(shape, inputs.join(format!("tree/{index}")));
    }
    create_old(&DIFF, inputs.join("diff"));
    Some(inputs)
}

#[test]
fn new_files_are_written() {
    let (inputs, mut tally) = (or_skip!(inputs()), Tally::default());
    for flags in MOUNTS {
        let backing = or_skip!(TMPFS.mount());
        let served = or_skip!(Served::mount(&backing, &format!("{LACKING} {flags}")));
        write_everything(&inputs, served.root(), &backing, &mut tally, flags);
    }
    tally.finish();
}

#[test]
fn holes_that_were_written_are_not_reported_as_holes() {
    let (inputs, backing) = (or_skip!(inputs()), or_skip!(TMPFS.mount()));
    let served = or_skip!(Served::mount(&backing, MOUNTS[1]));
    let report = copy_file(inputs.join("tree/4"), served.join("copy"), &CopyOptions::new());
    let report = report.unwrap();
    assert_eq!((report.bytes_written, report.hole_bytes), (SHAPES[4].length(), 0));
}

/// A doubt about the source's map begins the copy again, or rules the map out from the start.
#[test]
fn a_source_that_hides_data_is_copied_whole() {
    let (inputs, mut tally) = (or_skip!(TMPFS.mount()), Tally::default());
    let source = Model::with_runs(8 * MIB, [(0, PAGE), (3 * MIB, 2 * MIB), (7 * MIB, PAGE)]);
    create_old(&source, inputs.join("source"));
    let lying = or_skip!(Served::mount(&inputs, "--seek=hide-middle"));
    for flags in MOUNTS {
        let backing = or_skip!(TMPFS.mount());
        let served = or_skip!(Served::mount(&backing, &format!("{LACKING} {flags}")));
        let outcome = copy_file(lying.join("source"), served.join("copy"), &CopyOptions::new());
        let verdict = outcome.map_err(|error| error.to_string());
        tally.record(flags, verdict.and_then(|_| holds(&backing.join("copy"), &source)));
    }
    tally.finish();
}

#[test]
fn a_merge_in_place_fails_and_changes_nothing() {
    let (inputs, backing) = (or_skip!(inputs()), or_skip!(TMPFS.mount()));
    let base = SHAPES[4].create(backing.join("base"));
    let served = or_skip!(Served::mount(&backing, MOUNTS[1]));
    let diffs = [Diff::new(inputs.join("diff"))];
    merge_in_place(served.join("base"), &diffs, &MergeOptions::new()).unwrap_err();
    base.assert_content(&base);
}

#[test]
fn on_rclone() {
    // rclone ends a file at any close, also that of a child which another test is starting.
    alone(|| {
        let (inputs, backing) = (or_skip!(inputs()), or_skip!(TMPFS.mount()));
        let mount = or_skip!(Mount::served("rclone mount --config=/dev/null", &backing));
        let mut tally = Tally::default();
        write_everything(&inputs, &mount, &backing, &mut tally, "rclone");
        tally.finish();
    });
}
