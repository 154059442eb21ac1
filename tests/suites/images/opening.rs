//! What it costs to open a chain, and what is refused then or later.

use std::fs;
use std::sync::Mutex;

use holecopy::*;
use holecopy_tests::*;

use crate::store::Store;
use crate::{FRAME, assert_reads, mapped, member, open, packed, packed_image, read, replacing};

/// The store answers only once the open waits and all its requests are there. That is a round trip.
fn round_trips(store: &Store, base: &Archive, diffs: &[Diff]) -> usize {
    let threads = || names_in("/proc/self/task").len();
    let (own, seen) = (threads(), Mutex::new((0, Vec::new())));
    let options = ImageOptions::new().progress(|_| {
        let ((rounds, counts), held) = (&mut *seen.lock().unwrap(), store.state().held);
        counts.push(held);
        if held > 0 && counts.ends_with(&[held; 3]) && threads() <= own + held {
            (*rounds, *counts) = (*rounds + 1, Vec::new());
            store.release();
        }
    });
    store.hold(true);
    Image::open(base.clone(), diffs, &options).unwrap();
    seen.lock().unwrap().0
}

#[test]
fn a_chain_of_any_length_opens_in_five_round_trips() {
    in_own_process(|| {
        let (directory, store) = (scratch(), Store::default());
        let path = |name: &str| directory.path().join(name);
        let mut parent = Model::new(GIB).data(0, MIB).create(path("base"));
        let base = store.archive(packed_image(&parent));
        let diffs = Vec::from_iter((0..100).map(|number| {
            let diff = Model::new(GIB).data(number * 2 * PAGE, 2 * PAGE);
            let diff = diff.create(path(&number.to_string()));
            let mut ranges = diff.ranges();
            // So many frames that their table alone takes a second read.
            ranges.extend((number == 0).then_some(Range::new(GIB / 2, GIB / 2, 300 * MIB)));
            let options = SealOptions::new().sync(SyncMode::None).parent((&parent.path).into());
            seal(diff.diff().ranges(ranges), &options).unwrap();
            parent = diff;
            store.archive(packed(Member::diff(parent.diff()), Compression::Zstd)).into()
        }));
        for count in [1, 20, 100] {
            let rounds = round_trips(&store, &base, &diffs[..count]);
            assert!((2..=5).contains(&rounds), "{rounds} for {count} diffs");
        }

        store.hold(false);
        let base = Model::dense(FRAME).create(path("base"));
        let sealed = Vec::from_iter((0..20).map(|_| {
            let diff = Model::new(FRAME).data(0, PAGE).create(path("diff"));
            let options = SealOptions::new().sync(SyncMode::None).parent((&base.path).into());
            seal(mapped(&diff), &options).unwrap();
            store.object(fs::read(&diff).unwrap()).into()
        }));
        let rounds = round_trips(&store, &store.archive(packed_image(&base)), &sealed);
        assert!((2..=5).contains(&rounds), "{rounds} for sealed diffs");
    });
}

#[test]
fn a_hundred_archives_stay_within_the_limit_on_memory() {
    in_own_process(|| {
        let (directory, store) = (scratch(), Store::default());
        let path = |name| directory.path().join(name);
        let base = Model::new(200 * MIB).create(path("base"));
        let pages = Model::dense(2 * MIB).compressible().create(path("pages"));
        let diffs = Vec::from_iter((0..100).map(|number| {
            let diff = pages.diff().ranges(vec![Range::new(0, number * 2 * MIB, 2 * MIB)]);
            let (mut bytes, options) = (Vec::new(), PackOptions::new().length(200 * MIB).level(1));
            pack(&[Member::diff(diff)], &mut bytes, &options).unwrap();
            store.archive(bytes).into()
        }));
        let wanted = pages.read(0, 2 * MIB);
        let peak = peak_memory(|| {
            let chunks = open(&base.path, &diffs).unwrap().scan(2 * MIB).unwrap();
            assert_eq!(chunks.filter(|it| it.as_ref().unwrap().bytes == wanted).count(), 100);
            merge(&base, &diffs, path("merged"), &replacing()).unwrap();
        });
        assert!(peak < 192 * MIB, "{peak}");
    });
}

#[test]
fn another_base_a_missing_diff_and_a_wrong_order_are_refused_at_the_open() {
    let (directory, store) = (scratch(), Store::default());
    let path = |name| directory.path().join(name);
    let [base, other] = ["base", "other"].map(|it| Model::dense(MIB).create(path(it)));
    let blank = Model::new(MIB).create(path("blank"));
    let first = Model::new(MIB).data(0, 2 * PAGE).create(path("first"));
    let second = Model::new(MIB).data(FRAME, 2 * PAGE).create(path("second"));
    let archive = |member| store.archive(packed(member, Compression::Zstd));
    let first = archive(member(&first).parent(&base.path));
    let second = Diff::from(archive(member(&second).parent(first.clone())));
    let chain = [first.into(), second.clone()];
    for (base, diffs, name) in [
        (&other, &chain[..], "diff 1 of 2"),
        (&blank, &chain, "diff 1 of 2"),
        (&base, &chain[1..], "a diff"),
        (&base, &[second, chain[0].clone()], "diff 1 of 2"),
    ] {
        let bases: [Input; 3] = [
            (&base.path).into(),
            store.archive(packed_image(base)).into(),
            store.object(base.read(0, MIB)).into(),
        ];
        for base in bases {
            assert_mentions(
                &assert_fails(open(base.clone(), diffs), ErrorKind::WrongBase),
                &[name],
            );
            Image::open(base, diffs, &ImageOptions::new().allow_other_base(true)).unwrap();
        }
    }
    open(store.archive(packed_image(&base)), &chain).unwrap();
}

#[test]
fn a_check_page_that_differs_is_found_when_its_frame_arrives_and_ends_the_image() {
    let (directory, store) = (scratch(), Store::default());
    let path = |name| directory.path().join(name);
    let base = Model::dense(MIB).create(path("base"));
    let diff = Model::new(MIB).data(0, PAGE).create(path("diff"));
    let archive = packed(member(&diff).parent(&base.path), Compression::Zstd);
    let diffs = [store.archive(archive).into()];
    let mut late = 0;
    // Nearly every page is a check page, and only a few of them are looked at by the open.
    for offset in (1..16).map(|frame| frame * FRAME + 3 * PAGE) {
        let other = base.model.clone().data(offset, 2 * PAGE).create(path("other"));
        let other = store.archive(packed_image(&other));
        assert_fails(merge(&other, &diffs, path("merged"), &replacing()), ErrorKind::WrongBase);
        assert!(!path("merged").exists());
        let Ok(image) = open(other, &diffs) else { continue };
        assert_reads(&image, &base.merged(&diff), 0, FRAME);
        assert_fails(read(&image, offset, PAGE), ErrorKind::WrongBase);
        assert_fails(read(&image, 0, PAGE), ErrorKind::WrongBase);
        late += 1;
    }
    assert!(late > 0);
}

#[test]
fn what_cannot_be_read_in_parts_is_refused_with_a_way_out() {
    let (directory, store) = (scratch(), Store::default());
    let base = Model::dense(MIB).create(directory.path().join("base"));
    let archive = packed_image(&base);
    let stream = Input::from_archive_stream(std::io::Cursor::new(archive.clone()));
    assert_mentions(&assert_fails(open(stream, &[]), ErrorKind::InvalidArgument), &["save it"]);
    let as_diff = [store.archive(archive.clone()).into()];
    assert_fails(open(&base.path, &as_diff), ErrorKind::WrongType);
    // A ranged source has no holes, so a bare diff in one has lost its map.
    let bare = [store.object(Model::comb(MIB, FRAME).read(0, MIB)).into()];
    assert_fails(open(&base.path, &bare), ErrorKind::InexactMap);
    let error = open(store.object(archive), &[]).unwrap_err();
    assert_mentions(&error, &["the base", "it is an archive"]);
}
