//! Digests, alone and of the results of copies and merges.

use std::fs;

use holecopy::*;
use holecopy_tests::*;

use crate::{any_layout, any_length};

fn text(digest: Option<Digest>) -> String {
    digest.unwrap().to_string()
}

#[test]
fn a_digest_is_the_same_whatever_the_holes_the_workers_or_the_filesystem() {
    let filesystems = [EXT4, XFS, BTRFS, TMPFS, BINDFS];
    let mounts: Vec<_> = or_skip!(filesystems.iter().map(Fs::mount).collect());
    for_seeds(50, |random| {
        let length = any_length(random);
        let model = Model::random(random, length);
        let mut digest_by = |algorithm| {
            let file = any_layout(random, &model).create(mounts[random.usize(..5)].join("file"));
            let options = DigestOptions::new()
                .algorithm(algorithm)
                .holes(pick(random, &[Holes::Check, Holes::Ignore]))
                .cache(pick(random, Cache::ALL))
                .workers(random.usize(1..6));
            text(digest(&file.path, &options).unwrap().digest)
        };
        assert_eq!(digest_by(Algorithm::Sha256), model.digest());
        assert_eq!(digest_by(Algorithm::Blake3), digest_by(Algorithm::Blake3));
    });
}

#[test]
fn holes_are_not_read_and_the_length_counts() {
    let fs = or_skip!(TMPFS.mount());
    let digests = [0, 1, 64 * KIB, 64 * GIB, 64 * GIB + 1].map(|length| {
        let file = Model::new(length).create(fs.join("hole"));
        let report = digest(&file.open(), &DigestOptions::new()).unwrap();
        assert_eq!((report.length, report.bytes_read), (length, 0));
        text(report.digest)
    });
    assert!(digests.iter().all(|it| it.starts_with("blkhash-blake3:")));
    assert_eq!(std::collections::BTreeSet::from(digests).len(), 5);
}

#[test]
fn a_file_whose_size_is_fiction_has_the_digest_of_its_content() {
    let expected = Model::new(0).bytes(0, &fs::read("/proc/version").unwrap()).digest();
    let options = DigestOptions::new().algorithm(Algorithm::Sha256);
    assert_eq!(text(digest("/proc/version", &options).unwrap().digest), expected);
}

#[test]
fn every_copy_and_merge_reports_the_digest_of_its_result() {
    let mounts: Vec<_> = or_skip!(LOCAL.iter().map(Fs::mount).collect());
    for_seeds(80, |random| {
        let (home, length) = (&mounts[random.usize(..4)], any_length(random));
        let base = Model::random(random, length).create(home.join("base"));
        let (output, reflink) = (home.join("out"), pick(random, &[Reflink::Auto, Reflink::Never]));
        let options = CopyOptions::new().digest(true).algorithm(Algorithm::Sha256);
        let options =
            options.reflink(reflink).sparse(pick(random, Sparse::ALL)).workers(random.usize(1..4));
        let report = match random.bool() {
            true => copy_file(&base, &output, &options.overwrite(true)),
            false => copy_fd(base.open(), Model::dense(MIB).create(&output).edit(), &options),
        };
        assert_eq!(text(report.unwrap().digest), base.digest());
        base.assert_content(&output);

        let diff = Model::random(random, length).create(home.join("diff"));
        let (diffs, expected) = ([diff.diff()], base.merged(&diff));
        let options = MergeOptions::new()
            .expect_digest(expected.digest().parse().unwrap())
            .allow_dense_diff(true)
            .reflink(reflink)
            .strategy(pick(random, Strategy::ALL))
            .granule(pick(random, &[PAGE, 3 * PAGE, MIB]))
            .workers(random.usize(1..4));
        let reports = [
            merge(&base, &diffs, &output, &options.clone().overwrite(true)),
            merge_in_place(&base, &diffs, &options.clone().dry_run(true)),
            merge_in_place(&base, &diffs, &options),
        ];
        assert_eq!(reports.map(|it| text(it.unwrap().digest)), [(); 3].map(|()| expected.digest()));
        [&output, &base.path].iter().for_each(|path| expected.assert_content(path));
    });
}

#[test]
fn a_result_with_another_digest_changes_nothing() {
    on_each([EXT4, XFS], |fs| {
        let base = Model::dense(MIB).create(fs.join("base"));
        let [a, b] = ["a", "b"].map(|name| Model::new(MIB).data(PAGE, PAGE).create(fs.join(name)));
        let (right, old) =
            (base.merged(&a).merged(&b).digest(), Model::dense(9).create(fs.join("out")));
        let names = names_in(fs);
        let copying = CopyOptions::new().expect_digest(right.parse().unwrap());
        let merging = MergeOptions::new().expect_digest(right.parse().unwrap());
        let wrong_order = [b.diff(), a.diff()];
        for outcome in [
            copy_file(&base, &old, &copying.clone().overwrite(true)).map(drop),
            merge(&base, &wrong_order, &old, &merging.clone().overwrite(true)).map(drop),
            merge_in_place(&base, &wrong_order, &merging.clone().dry_run(true)).map(drop),
            merge_in_place(&base, &wrong_order, &merging).map(drop),
            copy_fd(base.open(), old.edit(), &copying).map(drop),
            digest(&base.path, &DigestOptions::new().expect_digest(right.parse().unwrap()))
                .map(drop),
        ] {
            assert_mentions(
                &assert_fails(outcome, ErrorKind::DigestMismatch),
                &[&right, "nothing was changed"],
            );
        }
        [&base, &old].iter().for_each(|it| it.assert_intact());
        assert_eq!(names_in(fs), names);

        pack(&[Member::diff(b.diff())], &fs.join("b.a"), &PackOptions::new()).unwrap();
        let diffs = [a.diff(), Diff::new(fs.join("b.a")).archive()];
        let report = merge_in_place(&base, &diffs, &merging).unwrap();
        assert_eq!(report.digest, merging.expect_digest);
        copy_fd(base.open(), old.edit(), &copying).unwrap();
        base.merged(&a).merged(&b).assert_content(&old);
    });
}

#[test]
fn a_malformed_digest_is_refused() {
    let right = Model::new(0).digest();
    assert_eq!(right.parse::<Digest>().unwrap().to_string(), right);
    let (short, long) = (&right[..right.len() - 1], &format!("{right}0"));
    for wrong in
        ["", short, long, &right[15..], &right.replace("sha256", "md5"), &format!("{short}g")]
    {
        assert_mentions(
            &assert_fails(wrong.parse::<Digest>(), ErrorKind::InvalidArgument),
            &["64 hex digits"],
        );
    }
}

#[test]
fn a_pipe_has_the_digest_of_its_bytes() {
    use std::os::fd::AsFd;

    let (model, (reader, mut writer)) = (Model::dense(MIB + 5), std::io::pipe().unwrap());
    let bytes = model.read(0, model.length());
    let feeding = std::thread::spawn(move || std::io::Write::write_all(&mut writer, &bytes));
    let options = DigestOptions::new().expect_digest(model.digest().parse().unwrap());
    assert_eq!(digest(reader.as_fd(), &options).unwrap().length, model.length());
    feeding.join().unwrap().unwrap();
}
