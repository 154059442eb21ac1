//! Bad input gets one error that names the path and the cause, and nothing is lost or left behind.

use std::fs;
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

fn diff_of(old: &Path, new: &Path, output: &Path, options: MakeDiffOptions<'_>) -> Result<()> {
    make_diff(Some(old.into()), new, output, &options).map(drop)
}

#[test]
fn an_input_that_is_missing_or_no_regular_file() {
    let fs = or_skip!(EXT4.mount());
    let (good, output) = (Model::dense(MIB).create(fs.join("good")), fs.join("output"));
    fs::create_dir(fs.join("directory")).unwrap();
    make_fifo(fs.join("fifo"));
    let names = names_in(&fs);
    let kinds = [
        ("missing", ErrorKind::NotFound),
        ("directory", ErrorKind::WrongType),
        ("fifo", ErrorKind::WrongType),
    ];
    for (bad, kind) in kinds.map(|(name, kind)| (fs.join(name), kind)) {
        for outcome in [
            diff_of(&bad, &good.path, &output, MakeDiffOptions::new()),
            diff_of(&good.path, &bad, &output, MakeDiffOptions::new()),
            fold(&[good.diff(), Diff::new(&bad)], &output, &FoldOptions::new()).map(drop),
            seal(&bad, &SealOptions::new()).map(drop),
            seal(&good.path, &SealOptions::new().parent((&bad).into())).map(drop),
            compare(&bad, &good.path, &CompareOptions::new()).map(drop),
            compare(&good.path, &bad, &CompareOptions::new()).map(drop),
            digest(&bad, &DigestOptions::new()).map(drop),
            dig_holes(&bad, &DigOptions::new()).map(drop),
            usage(&bad, &UsageOptions::new()).map(drop),
        ] {
            assert_eq!(assert_fails(outcome, kind).path(), Some(&*bad));
        }
    }
    assert_eq!(names_in(&fs), names);
}

#[test]
fn an_output_that_exists_or_is_an_input() {
    let fs = or_skip!(EXT4.mount());
    let [old, new, other] = ["old", "new", "other"].map(|it| Model::dense(MIB).create(fs.join(it)));
    fs::hard_link(&new, fs.join("link")).unwrap();
    for output in [&old.path, &new.path, &fs.join("link")] {
        let options = MakeDiffOptions::new().overwrite(true);
        assert_fails(diff_of(&old.path, &new.path, output, options), ErrorKind::SameFile);
        let options = FoldOptions::new().overwrite(true);
        assert_fails(fold(&[old.diff(), new.diff()], output, &options), ErrorKind::SameFile);
    }
    assert_fails(
        diff_of(&old.path, &new.path, &other.path, MakeDiffOptions::new()),
        ErrorKind::Exists,
    );
    assert_fails(fold(&[old.diff()], &other, &FoldOptions::new()), ErrorKind::Exists);
    let (map, options) = (&other.path, MakeDiffOptions::new().overwrite(true));
    let diff = old.diff().map_file(map);
    for outcome in [
        diff_of(&old.path, &new.path, map, options.map_file(map.clone())),
        fold(std::slice::from_ref(&diff), map, &FoldOptions::new().overwrite(true)).map(drop),
        pack(&[Member::diff(diff.clone())], map, &PackOptions::new().overwrite(true)).map(drop),
    ] {
        assert_fails(outcome, ErrorKind::SameFile);
    }
    [old, new, other].iter().for_each(Sample::assert_intact);
}

#[test]
fn lengths_and_ranges_that_no_diff_could_reproduce() {
    let fs = or_skip!(EXT4.mount());
    let [short, long] = [MIB, 2 * MIB].map(|n| Model::dense(n).create(fs.join(n.to_string())));
    let (names, output, plain) = (names_in(&fs), fs.join("output"), MakeDiffOptions::new);
    let dirty = |from, to, length| {
        make_diff(None, &short.path, &output, &plain().ranges(vec![Range::new(from, to, length)]))
            .map(drop)
    };
    let of_bytes = [short.diff().ranges([Range::new(0, 0, 512)])];
    let (mismatch, invalid) = (ErrorKind::LengthMismatch, ErrorKind::InvalidArgument);
    for (outcome, kind, cause) in [
        (diff_of(&short.path, &long.path, &output, plain()), mismatch, "allow_resize"),
        (
            diff_of(&long.path, &short.path, &output, plain().allow_resize(true)),
            mismatch,
            "shorter",
        ),
        (dirty(MIB, MIB, PAGE), invalid, "past the end"),
        (dirty(0, MIB, PAGE), mismatch, "ranges reach to"),
        (dirty(0, 0, PAGE + 1), invalid, "whole pages"),
        (fold(&of_bytes, &output, &FoldOptions::new()).map(drop), invalid, "whole pages"),
        (
            diff_of(
                &short.path,
                &short.path,
                &output,
                plain().bare(true).parent((&short.path).into()),
            ),
            invalid,
            "contradicts",
        ),
        (
            diff_of(&short.path, &short.path, &output, plain().parent((&long.path).into())),
            mismatch,
            "cannot base a diff on",
        ),
        (fold(&[], &output, &FoldOptions::new()).map(drop), invalid, "at least one"),
        (make_diff(None, &short.path, &output, &plain()).map(drop), invalid, "an old image"),
        (
            compare("/proc/version", &short.path, &CompareOptions::new()).map(drop),
            ErrorKind::Unsupported,
            "its size",
        ),
    ] {
        assert_mentions(&assert_fails(outcome, kind), &[cause]);
    }
    assert_eq!(names_in(&fs), names);
}

#[test]
fn a_bare_output_on_a_filesystem_that_keeps_no_exact_map() {
    let home = or_skip!(EXT4.mount());
    let old = Model::dense(4 * MIB).create(home.join("old"));
    let new = Model::new(4 * MIB).data(0, PAGE).create(home.join("new"));
    on_each([BINDFS, RAMFS, TMPFS.options("huge=always")], |fs| {
        for outcome in [
            diff_of(&old.path, &new.path, &fs.join("diff"), MakeDiffOptions::new().bare(true)),
            fold(&[new.diff()], fs.join("diff"), &FoldOptions::new().bare(true)).map(drop),
        ] {
            assert_mentions(&assert_fails(outcome, ErrorKind::InexactMap), &["diff", "bare"]);
        }
        assert!(names_in(fs).is_empty());
    });
}

#[test]
fn a_path_that_leads_out_of_its_root() {
    use std::os::fd::AsFd;

    let fs = or_skip!(EXT4.mount());
    fs::create_dir(fs.join("root")).unwrap();
    let outside = Model::new(0).zeros(0, MIB).create(fs.join("outside"));
    Model::dense(MIB).create(fs.join("root/inside"));
    let directory = fs::File::open(fs.join("root")).unwrap();
    let (root, inside, out) = (directory.as_fd(), Path::new("inside"), Path::new("../outside"));
    let diffing = MakeDiffOptions::new().source_root(root).destination_root(root).overwrite(true);
    let folding = FoldOptions::new().source_root(root).destination_root(root).overwrite(true);
    for outcome in [
        diff_of(out, inside, "diff".as_ref(), diffing.clone()),
        diff_of(inside, inside, out, diffing),
        fold(&[Diff::new(out)], "diff", &folding).map(drop),
        seal(out, &SealOptions::new().destination_root(root)).map(drop),
        seal(
            inside,
            &SealOptions::new().destination_root(root).source_root(root).parent(out.into()),
        )
        .map(drop),
        compare(inside, out, &CompareOptions::new().source_root(root)).map(drop),
        digest(out, &DigestOptions::new().source_root(root)).map(drop),
        dig_holes(out, &DigOptions::new().destination_root(root)).map(drop),
        usage(out, &UsageOptions::new().source_root(root)).map(drop),
    ] {
        assert_eq!(assert_fails(outcome, ErrorKind::PermissionDenied).path(), Some(out));
    }
    outside.assert_intact();
}
