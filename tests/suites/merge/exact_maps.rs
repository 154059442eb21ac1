//! Diffs whose seeks mislead. Each is merged rightly, or refused before any write.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::ptr;

use holecopy::{Accuracy, Diff, ErrorKind, MapOptions, extents, merge, write_map};
use holecopy_tests::*;
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

use crate::{assert_always_merges, assert_refused, base_and_diff, defaults};

const LENGTH: u64 = 8 * MIB;

/// The third page of every 64 KiB.
fn third_pages() -> Model {
    Model::with_runs(LENGTH, (0..LENGTH).step_by(64 << 10).map(|at| (at + 2 * PAGE, PAGE)))
}

/// Reads the whole file, as a checksum does, and checks that its seeks now show too much data.
#[track_caller]
fn mislead_by_reading(diff: &Sample) {
    fs::read(diff).unwrap();
    let shown: u64 = seek_runs(diff).iter().map(|(_, length)| length).sum();
    assert!(shown > diff.data_bytes(), "this layout no longer misleads, so the test shows nothing");
}

/// The diff is refused with its cause and the way out, is never saved as exact, and merges with ranges.
#[track_caller]
fn assert_needs_ranges(base: &Sample, diff: &Sample, cause: &str) {
    let error = assert_refused(base, &[diff.diff()], defaults(), ErrorKind::InexactMap);
    assert_eq!(error.path(), Some(&*diff.path));
    assert_mentions(&error, &[cause, "ranges"]);
    assert_ne!(
        extents(&diff.path, .., &holecopy::ExtentsOptions::new()).unwrap().accuracy(),
        Accuracy::Exact
    );
    assert_never_saved(diff);
    assert_always_merges(
        base,
        &[diff.diff().ranges(diff.ranges())],
        defaults(),
        &base.merged(diff),
    );
}

#[track_caller]
fn assert_never_saved(diff: &Sample) {
    let mut saved = Vec::new();
    assert_fails(write_map(diff, &mut saved, &MapOptions::new()), ErrorKind::InexactMap);
    assert!(saved.is_empty());
    assert_ne!(
        write_map(diff, &mut saved, &MapOptions::new().allow_inexact(true)).unwrap().accuracy,
        Accuracy::Exact
    );
    assert!(saved.starts_with(b"["));
}

#[test]
fn written_zeros_clear_the_page() {
    let diff = Model::new(4 * MIB).zeros(0, PAGE).data(MIB, PAGE).zeros(MIB + PAGE, 2 * MIB);
    as_anyone_on(LOCAL, |directory| {
        let (base, diff) = base_and_diff(directory, diff.clone());
        assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
    });
}

#[test]
fn xfs_speculative_preallocation_is_not_taken_for_data() {
    let fs = or_skip!(XFS.mount());
    let base = Model::dense(LENGTH).create(fs.join("base"));
    let diff = Sample { path: fs.join("diff"), model: third_pages().data(LENGTH - PAGE, PAGE) };
    diff.write_runs(&File::create(&diff).unwrap());
    mislead_by_reading(&diff);
    assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
}

fn preallocated_diff(fs: &Mount) -> (Sample, Sample) {
    let (base, empty) = base_and_diff(fs, Model::new(LENGTH));
    let diff = Sample { model: third_pages(), ..empty };
    preallocate(&diff.edit(), 0, LENGTH);
    diff.write_runs(&diff.edit());
    (base, diff)
}

#[test]
fn a_preallocated_diff_merges_on_xfs_and_btrfs() {
    let fs = or_skip!(XFS.mount());
    let (base, diff) = preallocated_diff(&fs);
    mislead_by_reading(&diff);
    assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));

    let fs = or_skip!(BTRFS.mount());
    let (base, diff) = preallocated_diff(&fs);
    assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
}

#[test]
fn a_preallocated_diff_is_refused_on_ext4() {
    on_each([EXT4, EXT4.options("nodelalloc"), OVERLAY], |fs| {
        let (base, diff) = preallocated_diff(fs);
        mislead_by_reading(&diff);
        assert_needs_ranges(&base, &diff, "preallocat");
    });
}

#[test]
fn a_rewritten_clone_on_xfs_shows_only_its_own_pages() {
    let fs = or_skip!(XFS.mount());
    let (base, original) = base_and_diff(&fs, third_pages());
    run("cp --reflink=always", &[&original, &fs.join("clone")]);
    let diff = Sample { path: fs.join("clone"), model: third_pages() };
    let file = diff.edit();
    diff.write_runs(&file);
    evict(&diff);
    mislead_by_reading(&diff);
    assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
}

#[test]
fn a_diff_on_a_filesystem_without_page_sized_holes_needs_ranges() {
    let home = or_skip!(XFS.mount());
    let base = Model::dense(LENGTH).create(home.join("base"));
    for (kind, cause) in [
        (BINDFS, "fuse"),
        (RAMFS, "ramfs"),
        (TMPFS.options("huge=always"), "huge"),
        (TMPFS.options("huge=within_size"), "huge"),
        (XFS.mkfs("-b size=16384"), "block"),
    ] {
        on_each([kind], |fs| {
            assert_needs_ranges(&base, &third_pages().create(fs.join("diff")), cause)
        });
    }
}

#[test]
fn ext4_with_large_clusters_still_maps_each_page() {
    let fs = or_skip!(EXT4.mkfs("-O bigalloc -C 65536").mount());
    let (base, diff) = base_and_diff(&fs, third_pages());
    fs::read(&diff).unwrap();
    assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
}

#[test]
fn an_overlay_is_as_exact_as_what_it_lies_on() {
    on_each([OVERLAY, OVERLAY.over(&XFS), OVERLAY.over(&BTRFS)], |fs| {
        let (base, upper) = base_and_diff(fs, third_pages());
        let lower = Model::busy_diff(LENGTH, 1).create(fs.under().join("lower/older"));
        let diffs = [Diff::new(fs.join("older")), upper.diff()];
        assert_always_merges(&base, &diffs, defaults(), &base.merged(&lower).merged(&upper));
    });
    const LARGE_BLOCKS: Fs = XFS.mkfs("-b size=16384");
    on_each([OVERLAY.over(&LARGE_BLOCKS)], |fs| {
        let (base, diff) = base_and_diff(fs, third_pages());
        assert_needs_ranges(&base, &diff, "");
    });
}

#[test]
fn a_layer_that_is_out_of_sight_is_judged_by_what_its_file_shows() {
    let (home, store) = (or_skip!(EXT4.mount()), or_skip!(EXT4.mount()));
    let base = Model::dense(LENGTH).create(home.join("base"));
    let model = third_pages();
    let through_overlay = |layer: &Mount| {
        let place = tempfile::tempdir_in(&store).unwrap().keep();
        layer.graft(&place.join("lower"));
        let overlay = Mount::overlay(&place, "").unwrap();
        // As from inside a container, the paths of the layers now lead nowhere.
        fs::rename(&place, place.with_extension("gone")).unwrap();
        (Sample { path: overlay.join("diff"), model: model.clone() }, overlay)
    };
    on_each([EXT4, XFS, BTRFS], |layer| {
        model.create(layer.join("diff"));
        let (diff, _overlay) = through_overlay(layer);
        assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
    });
    on_each([XFS.mkfs("-b size=65536")], |layer| {
        model.create(layer.join("diff"));
        let (diff, _overlay) = through_overlay(layer);
        assert_needs_ranges(&base, &diff, "65536");
    });
    fs::create_dir(home.join("image")).unwrap();
    model.create(home.join("image/diff"));
    let (diff, _overlay) =
        through_overlay(&or_skip!(Mount::packed(&home.join("image"), "erofs", "")));
    assert_needs_ranges(&base, &diff, "layer");
}

#[test]
#[cfg(debug_assertions)]
fn a_tmpfs_whose_seeks_fail_is_not_called_exact() {
    use holecopy::faults::{self, Fault};

    let fs = or_skip!(TMPFS.mount());
    let (base, diff) = base_and_diff(&fs, third_pages());
    let no_seeks = |call| if call == "lseek" { Fault::Fail(libc::EINVAL) } else { Fault::None };
    faults::with(no_seeks, || assert_needs_ranges(&base, &diff, "tmpfs"));
}

#[test]
fn an_inflated_diff_needs_ranges_whoever_is_trusted() {
    on_each([EXT4, XFS, BTRFS, TMPFS, BINDFS], |fs| {
        let pages = third_pages();
        let (base, inflated) = base_and_diff(fs, pages.inflated());
        let trusting = defaults().trust_diff_map(true);
        let error = assert_refused(&base, &[inflated.diff()], trusting, ErrorKind::InexactMap);
        assert_mentions(&error, &["diff", "no hole", "ranges"]);
        assert_refused(&base, &[inflated.diff()], defaults(), ErrorKind::InexactMap);
        assert_never_saved(&inflated);
        let diffs = [inflated.diff().ranges(pages.ranges())];
        assert_always_merges(&base, &diffs, defaults(), &base.merged(&pages));
    });
}

#[test]
fn a_diff_with_no_hole_merges_unless_one_page_is_all_zero() {
    let fs = or_skip!(XFS.mount());
    let (base, diff) = base_and_diff(&fs, Model::dense(LENGTH).zeros(PAGE / 2, PAGE));
    assert_always_merges(&base, &[diff.diff()], defaults(), &diff);
    diff.edit().write_all_at(&[0; PAGE as usize], LENGTH - PAGE).unwrap();
    assert_refused(&base, &[diff.diff()], defaults(), ErrorKind::InexactMap);
}

#[test]
fn a_dense_diff_gets_past_each_refusal_by_the_way_that_it_names() {
    on_each(LOCAL, |fs| {
        let (base, diff) = base_and_diff(fs, third_pages().inflated());
        let error = assert_refused(&base, &[diff.diff()], defaults(), ErrorKind::InexactMap);
        assert_mentions(&error, &["allow_dense_diff"]);
        assert_always_merges(&base, &[diff.diff()], defaults().allow_dense_diff(true), &diff);

        let save = |options| write_map(&diff, &File::create(fs.join("map")).unwrap(), &options);
        let error = assert_fails(save(MapOptions::new()), ErrorKind::InexactMap);
        assert_mentions(&error, &["allow_dense_diff"]);
        let summary = save(MapOptions::new().allow_dense_diff(true)).unwrap();
        assert_eq!((summary.accuracy, summary.runs), (Accuracy::Exact, 1));
        assert_always_merges(&base, &[diff.diff().map_file(fs.join("map"))], defaults(), &diff);
    });
}

#[test]
fn allow_dense_diff_does_not_vouch_for_a_mount_that_hides_holes() {
    let fs = or_skip!(BINDFS.mount());
    let (base, diff) = base_and_diff(&fs, third_pages());
    let dense = defaults().allow_dense_diff(true);
    assert_refused(&base, &[diff.diff()], dense, ErrorKind::InexactMap);
}

#[test]
fn trust_diff_map_takes_the_seeks_of_an_unknown_filesystem() {
    let (fs, store) = (or_skip!(EXT4.mount()), or_skip!(EXT4.mount()));
    let base = Model::dense(LENGTH).create(fs.join("base"));
    let model = third_pages();
    model.create(store.join("diff"));
    let image = or_skip!(Mount::packed(&store, "squashfs", "-b 4096"));
    let diff = Sample { path: image.join("diff"), model };
    assert_needs_ranges(&base, &diff, "squashfs");
    let trusting = defaults().trust_diff_map(true);
    assert_always_merges(&base, &[diff.diff()], trusting, &base.merged(&diff));
}

#[test]
fn one_doubtful_layer_stops_the_merge_before_the_sound_ones_are_written() {
    let (fs, store) = (or_skip!(EXT4.mount()), or_skip!(RAMFS.mount()));
    let (base, sound) = base_and_diff(&fs, third_pages());
    let diffs = [sound.diff(), third_pages().create(store.join("late")).diff()];
    assert_mentions(&assert_refused(&base, &diffs, defaults(), ErrorKind::InexactMap), &["late"]);
}

#[test]
fn a_guest_that_maps_the_base_sees_no_change() {
    on_each(LOCAL, |fs| {
        let (base, diff) = base_and_diff(fs, third_pages());
        backdate(&base);
        let modified = || fs::metadata(&base).unwrap().modified().unwrap();
        let (before, size) = (modified(), LENGTH as usize);
        // SAFETY: this is a new mapping, at an address that the kernel picks.
        let memory = unsafe {
            mmap(ptr::null_mut(), size, ProtFlags::READ, MapFlags::PRIVATE, base.open(), 0).unwrap()
        };
        assert_always_merges(&base, &[diff.diff()], defaults(), &base.merged(&diff));
        // SAFETY: the file is as long as the mapping, and nothing writes to it now.
        let seen = unsafe { std::slice::from_raw_parts(memory.cast::<u8>(), size) }.to_vec();
        // SAFETY: nothing refers to the mapping any more.
        unsafe { munmap(memory, size) }.unwrap();
        assert!(seen == base.read(0, LENGTH));
        assert_eq!(modified(), before);
    });
}

#[test]
fn base_and_diff_may_lie_on_a_read_only_mount() {
    on_each(LOCAL, |fs| {
        let (base, diff) = base_and_diff(fs, third_pages());
        let view = Mount::read_only(fs).unwrap();
        merge(view.join("base"), &[Diff::new(view.join("diff"))], fs.join("out"), &defaults())
            .unwrap();
        base.merged(&diff).assert_content(fs.join("out"));
    });
}
