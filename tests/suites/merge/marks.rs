//! A file whose holes a job has chosen cannot pass for a diff, and no other file is marked.

use std::fs::{self, File};
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::{assert_merges, assert_refused, base_and_diff, defaults};

const MARK: &str = "user.holecopy.image";

fn is_marked(path: impl AsRef<Path>) -> bool {
    xattr(path, MARK).is_some()
}

/// One page has changed, and one was cleared.
fn changes() -> Model {
    Model::new(2 * MIB).data(PAGE, PAGE).zeros(5 * PAGE, PAGE)
}

fn copying(sparse: Sparse) -> CopyOptions<'static> {
    CopyOptions::new().sparse(sparse).reflink(Reflink::Never)
}

type Spoil = fn(&Sample, &Path);

/// Each makes a file with the bytes of a diff, and with other holes.
const SPOILERS: [(&str, Spoil); 9] = [
    ("copy", |diff, to| _ = copy_file(diff, to, &copying(Sparse::Always)).unwrap()),
    ("copy between open files", |diff, to| {
        copy_fd(diff.open(), File::create(to).unwrap(), &copying(Sparse::Always)).unwrap();
    }),
    ("copy of a dense file", |diff, to| {
        let dense = diff.inflated().create(to.with_extension("dense"));
        copy_file(&dense, to, &copying(Sparse::Auto)).unwrap();
    }),
    ("ranges", |diff, to| {
        let memory = diff.without_zeros().create(to.with_extension("memory"));
        let made = Model::new(diff.length()).create(to);
        copy_ranges(memory.open(), made.edit(), &diff.ranges(), &CopyOptions::new()).unwrap();
    }),
    ("ranges, sized afterwards", |diff, to| {
        let memory = diff.without_zeros().create(to.with_extension("memory"));
        let made = File::create(to).unwrap();
        copy_ranges(memory.open(), &made, &diff.ranges(), &CopyOptions::new()).unwrap();
        made.set_len(diff.length()).unwrap();
    }),
    ("stream", |diff, to| _ = copy_stream(&mut diff.open(), to, &StreamOptions::new()).unwrap()),
    ("dig", |diff, to| _ = dig_holes(&diff.create(to).path, &DigOptions::new()).unwrap()),
    ("unpack", |diff, to| {
        let (member, mut bytes) = (Member::image(&diff.path).name(to.file_name().unwrap()), vec![]);
        pack(&[member], &mut bytes, &PackOptions::new()).unwrap();
        unpack(&mut &bytes[..], to.parent().unwrap(), &UnpackOptions::new()).unwrap();
    }),
    ("unpack of an image that has no written zeros", |diff, to| {
        let dug = diff.without_zeros().create(to.with_extension("dug"));
        let (member, mut bytes) = (Member::image(&dug.path).name(to.file_name().unwrap()), vec![]);
        pack(&[member], &mut bytes, &PackOptions::new()).unwrap();
        unpack(&mut &bytes[..], to.parent().unwrap(), &UnpackOptions::new()).unwrap();
    }),
];

#[test]
fn no_job_turns_a_diff_into_a_wrong_one_that_is_taken() {
    as_anyone_on([EXT4, XFS, BTRFS], |home| {
        let (base, diff) = base_and_diff(home, changes());
        for (how, spoil) in SPOILERS {
            println!("{how}");
            let spoiled = home.join(how);
            spoil(&diff, &spoiled);
            let (layer, kind) = ([Diff::new(&spoiled)], ErrorKind::InexactMap);
            let error = assert_refused(&base, &layer, defaults(), kind);
            assert_mentions(&error, &[how, "marked as an image", "ranges"]);
            assert_fails(fold(&layer, home.join("folded"), &FoldOptions::new()), kind);
            let member = Member::diff(Diff::new(&spoiled));
            assert_fails(pack(&[member], &mut Vec::new(), &PackOptions::new()), kind);
            assert_fails(write_map(&spoiled, &mut Vec::new(), &MapOptions::new()), kind);
            assert_eq!(
                extents(&spoiled, .., &holecopy::ExtentsOptions::new()).unwrap().accuracy(),
                Accuracy::Approximate
            );

            let with_ranges = [Diff::new(&spoiled).ranges(diff.ranges())];
            assert_merges(&base, &with_ranges, defaults(), &base.merged(&diff));
            let by_its_holes = base.merged(&diff.without_zeros());
            assert_merges(&base, &layer, defaults().trust_diff_map(true), &by_its_holes);
        }
    });
}

#[test]
fn a_copy_from_a_mount_that_shows_no_holes_is_marked() {
    let (fuse, local) = (or_skip!(BINDFS.mount()), or_skip!(EXT4.mount()));
    fs::create_dir(fuse.join("tree")).unwrap();
    let diff = changes().create(fuse.join("tree/diff"));
    for sparse in [Sparse::Auto, Sparse::Keep] {
        let [file, tree] = ["file", "tree"].map(|it| local.join(format!("{it}-{sparse}")));
        copy_file(&diff, &file, &copying(sparse)).unwrap();
        copy_tree(fuse.join("tree"), &tree, &TreeOptions::new().sparse(sparse)).unwrap();
        assert!(is_marked(file) && is_marked(tree.join("diff")));
    }
}

#[test]
fn a_copy_by_seeks_that_mislead_is_right_or_marked() {
    let (xfs, ext4) = (or_skip!(XFS.mount()), or_skip!(EXT4.mount()));
    let diff = Sample { model: changes(), ..Model::new(2 * MIB).create(xfs.join("diff")) };
    preallocate(&diff.edit(), 0, MIB);
    diff.write_runs(&diff.edit());
    fs::read(&diff).unwrap();
    assert_ne!(seek_runs(&diff), diff.runs(), "the seeks do not mislead");
    copy_file(&diff, ext4.join("copy"), &CopyOptions::new()).unwrap();
    assert!(is_marked(ext4.join("copy")) || data_runs(ext4.join("copy")) == diff.runs());
}

#[test]
fn a_merge_of_two_diffs_is_marked_unless_it_is_their_union_in_place() {
    on_each([EXT4, XFS], |fs| {
        let newer = [Model::new(2 * MIB).data(9 * PAGE, PAGE).create(fs.join("newer")).diff()];
        for strategy in [Strategy::Runs, Strategy::Granules] {
            let older = changes().create(fs.join(format!("older-{strategy}")));
            let (options, output) = (defaults().strategy(strategy), fs.join(strategy.name()));
            merge(&older, &newer, &output, &options).unwrap();
            assert!(is_marked(&output) && !is_marked(&older));
            merge_in_place(&older, &newer, &options).unwrap();
            assert_eq!(is_marked(&older), strategy == Strategy::Granules);
        }
        let (older, few_bytes) = (changes().create(fs.join("older")), [Range::new(0, MIB, 10)]);
        merge_in_place(&older, &[newer[0].clone().ranges(few_bytes)], &defaults()).unwrap();
        assert!(is_marked(&older));
    });
}

#[test]
fn every_copy_of_a_marked_file_is_marked() {
    let no_xattrs = or_skip!(RAMFS.mount());
    on_each([EXT4, XFS], |fs| {
        fs::create_dir(fs.join("tree")).unwrap();
        let image = changes().create(fs.join("tree/image"));
        dig_holes(&image.path, &DigOptions::new()).unwrap();
        for sparse in Sparse::ALL {
            let options = CopyOptions::new().sparse(*sparse).overwrite(true);
            copy_file(&image, fs.join("copy"), &options).unwrap();
            assert!(is_marked(fs.join("copy")), "{sparse}");
        }
        let only_modes = TreeOptions::new().preserve(Preserve::MODE);
        copy_tree(fs.join("tree"), fs.join("twin"), &only_modes).unwrap();
        assert!(is_marked(fs.join("twin/image")));

        let all = TreeOptions::new().preserve(Preserve::ALL).overwrite(true);
        let report = copy_tree(fs.join("tree"), no_xattrs.join("twin"), &all).unwrap();
        assert_eq!(report.metadata_skipped, 0);
    });
}

#[test]
fn a_result_with_its_inputs_own_map_is_not_marked() {
    let elsewhere = or_skip!(BTRFS.mount());
    as_anyone_on([EXT4, XFS, BTRFS, TMPFS, OVERLAY], |home| {
        fs::create_dir(home.join("snapshot")).unwrap();
        let (base, diff) = base_and_diff(home.join("snapshot"), changes());
        Model::new(MIB + PAGE).zeros(0, MIB + PAGE).create(home.join("snapshot/odd"));
        let far = tempfile::tempdir_in(&*elsewhere).unwrap();
        for copy in [home.join("copy"), far.path().join("copy")] {
            copy_tree(home.join("snapshot"), &copy, &TreeOptions::new()).unwrap();
            assert_same_tree(home.join("snapshot"), &copy);
            assert_merges(&base, &[Diff::new(copy.join("diff"))], defaults(), &base.merged(&diff));
            assert!(!is_marked(home.join("snapshot/out")));
            fs::remove_file(home.join("snapshot/out")).unwrap();
        }

        let reused = Model::dense(MIB).zeros(MIB, MIB).create(home.join("reused"));
        dig_holes(&reused.path, &DigOptions::new()).unwrap();
        copy_fd(diff.open(), reused.edit(), &CopyOptions::new()).unwrap();
        let made = Model::new(2 * MIB).create(home.join("made"));
        copy_ranges(diff.open(), made.edit(), &diff.ranges(), &CopyOptions::new()).unwrap();
        for right in [reused, made] {
            assert_merges(&base, &[right.diff()], defaults(), &base.merged(&diff));
        }
    });
}
