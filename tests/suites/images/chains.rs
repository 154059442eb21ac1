//! Random chains of every kind of layer read the same as their merge.

use std::path::Path;
use std::{fs, thread};

use fastrand::Rng;
use holecopy::*;
use holecopy_tests::*;

use crate::store::Store;
use crate::{assert_reads, assert_whole, mapped, packed, replacing, saved};

fn archived(random: &mut Rng, store: &Store, member: Member, path: &Path) -> Archive {
    let archive = packed(member, pick(random, Compression::ALL));
    if random.bool() { store.archive(archive) } else { saved(path.with_extension("it"), &archive) }
}

fn any_base(random: &mut Rng, store: &Store, base: &Sample) -> Input {
    match random.u8(..5) {
        0 => (&base.path).into(),
        1 => base.open().into(),
        2 => store.object(base.read(0, base.length())).into(),
        _ => archived(random, store, Member::image(&base.path), &base.path).into(),
    }
}

/// A diff that can have check pages gets them from `parent`.
fn any_diff(random: &mut Rng, store: &Store, diff: &Sample, parent: &Sample) -> Diff {
    let parent = Some(Input::from(&parent.path)).filter(|_| parent.length() == diff.length());
    let sealed = |parent| {
        let mut options = SealOptions::new().sync(SyncMode::None);
        options.parent = parent;
        seal(mapped(diff), &options).unwrap();
        diff.diff()
    };
    match random.u8(..8) {
        0 => diff.diff(),
        1 => sealed(parent),
        2 => store.object(fs::read(sealed(parent).path).unwrap()).into(),
        kind @ (3 | 4) => {
            let (pages, ranges) = diff.packed();
            let local = pages.create(diff.path.with_extension("pages")).diff();
            let ranged = Diff::from(store.object(pages.read(0, pages.length())));
            if kind == 3 { local } else { ranged }.ranges(ranges)
        }
        _ => {
            let mut member = Member::diff(diff.diff());
            member.parent = parent;
            archived(random, store, member, &diff.path).into()
        }
    }
}

fn stretch(random: &mut Rng, length: u64) -> (u64, u64) {
    let (unit, longest) = (pick(random, &[1, PAGE]), pick(random, &[3, 3 * PAGE, 300 * KIB]));
    (random.u64(..length + PAGE) / unit * unit, random.u64(..=longest).next_multiple_of(unit))
}

fn assert_extents_and_scan(random: &mut Rng, image: &Image, expected: &Model) {
    let (length, (offset, count)) = (expected.length(), stretch(random, expected.length()));
    let bytes = expected.read(0, length);
    for window in [0..length, offset.min(length)..length.min(offset + count)] {
        let mut at = window.start;
        let runs = image.extents(window.clone()).unwrap().map(Result::unwrap);
        for run in runs.chain([Extent::new(window.end, 0)]) {
            assert!(bytes[at as usize..run.offset as usize].iter().all(|it| *it == 0), "{run:?}");
            at = run.offset + run.length;
        }
    }
    let size = pick(random, &[1000, PAGE, 100_000, 2 * MIB]);
    let chunks = (0..).step_by(size as usize).zip(bytes.chunks(size as usize));
    let wanted = chunks.filter(|it| it.1.iter().any(|byte| *byte != 0));
    let found = image.scan(size).unwrap().map(Result::unwrap).map(|it| (it.offset, it.bytes));
    assert!(found.eq(wanted.map(|(at, bytes)| (at, bytes.to_vec()))), "chunks of {size}");
}

#[test]
fn any_chain_reads_as_its_merge_from_several_threads() {
    let fs = or_skip!(TMPFS.mount());
    for_seeds(40, |random| {
        let (store, grows) = (Store::default(), random.u8(..4) == 0);
        let longest = pick(random, &[3 * PAGE, MIB, 3 * MIB]);
        let mut length = random.u64(1..longest).next_multiple_of(pick(random, &[1, PAGE]));
        let file = Model::random(random, length).create(fs.join("base"));
        let (base, mut expected) = (any_base(random, &store, &file), file.model.clone());
        let diffs = Vec::from_iter((0..random.u8(1..7)).map(|number| {
            length += if grows { random.u64(..100 * KIB) } else { 0 };
            let diff = Model::random(random, length).create(fs.join(format!("diff{number}")));
            let parent = expected.create(fs.join("parent"));
            expected = expected.merged(&diff);
            any_diff(random, &store, &diff, &parent)
        }));

        let options = replacing().allow_resize(grows).allow_dense_diff(true);
        merge(&base, &diffs, fs.join("merged"), &options.workers(random.usize(1..4))).unwrap();
        expected.assert_content(fs.join("merged"));

        let options = ImageOptions::new().allow_resize(grows).allow_dense_diff(true);
        let options = options.cache_size(pick(random, &[0, 200 * KIB, GIB]));
        let image = Image::open(base, &diffs, &options.requests(random.usize(1..9))).unwrap();
        thread::scope(|scope| {
            for mut random in [(); 3].map(|()| random.fork()) {
                let (image, expected) = (&image, &expected);
                scope.spawn(move || {
                    for _ in 0..10 {
                        let soon = [(); 3].map(|()| stretch(&mut random, length));
                        let ranges = soon.map(|it| Extent::new(it.0, it.1));
                        image.prefetch(&ranges[..random.usize(..4)], &ReadOptions::new()).unwrap();
                        soon.iter().for_each(|it| assert_reads(image, expected, it.0, it.1));
                    }
                });
            }
        });
        assert_whole(&image, &expected);
        assert_extents_and_scan(random, &image, &expected);
    });
}

#[test]
fn extents_are_the_union_of_the_layers_and_far_offsets_are_no_error() {
    let fs = or_skip!(TMPFS.mount());
    let base = Model::with_runs(TIB, [(0, 2 * PAGE), (GIB, PAGE)]).create(fs.join("base"));
    let diff = Model::new(TIB).data(PAGE, 2 * PAGE).data(TIB - PAGE, PAGE).create(fs.join("diff"));
    let (store, expected) = (Store::default(), base.merged(&diff));
    for base in [Input::from(&base.path), store.archive(crate::packed_image(&base)).into()] {
        let image = crate::open(base, &[diff.diff()]).unwrap();
        let runs = image.extents(..).unwrap().map(Result::unwrap);
        assert_eq!(Vec::from_iter(runs.map(|it| (it.offset, it.length))), expected.runs());
        assert_eq!(image.scan(PAGE).unwrap().count(), 5);
        for offset in [TIB - 1, TIB, u64::MAX] {
            assert_reads(&image, &expected, offset, PAGE);
            image.prefetch(&[Extent::new(offset, u64::MAX)], &ReadOptions::new()).unwrap();
        }
        assert_fails(image.scan(0), ErrorKind::InvalidArgument);
    }
}
