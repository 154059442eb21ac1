//! What is asked of a ranged source, and what is not.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use holecopy::*;
use holecopy_tests::*;

use crate::store::{Request, Store};
use crate::{FRAME, assert_reads, member, packed, packed_image, replacing};

/// An image of one archive in a store, which has forgotten the requests of the open.
pub fn stored(model: &Model, options: ImageOptions<'_>) -> (Store, Image) {
    let (directory, store) = (scratch(), Store::default());
    let archive = store.archive(packed_image(&model.create(directory.path().join("base"))));
    let image = Image::open(archive, &[], &options).unwrap();
    store.requests();
    (store, image)
}

fn total(requests: &[Request]) -> u64 {
    requests.iter().map(|it| it.length).sum()
}

#[test]
fn readers_of_one_frame_share_one_fetch_even_with_no_cache() {
    let model = Model::dense(MIB);
    let (store, image) = stored(&model, ImageOptions::new().cache_size(0));
    let waiting = AtomicUsize::new(0);
    store.hold(true);
    thread::scope(|scope| {
        for page in 0..4 {
            let (image, model, waiting) = (&image, &model, &waiting);
            scope.spawn(move || {
                // A read shows its progress again and again only while it waits.
                let calls = AtomicUsize::new(0);
                let options = ReadOptions::new().progress(|_| {
                    waiting.fetch_add(usize::from(calls.fetch_add(1, Relaxed) == 3), Relaxed);
                });
                let mut bytes = [0; PAGE as usize];
                image.read_with(&mut bytes, page * PAGE, &options).unwrap();
                assert!(bytes[..] == model.read(page * PAGE, PAGE));
            });
        }
        let all_wait = wait_until(|| waiting.load(Relaxed) == 4);
        store.hold(false);
        store.release();
        assert!(all_wait);
    });
    assert_eq!(store.requests().len(), 1);
}

#[test]
fn the_cache_keeps_its_size_of_the_latest_frames_even_while_one_is_slow() {
    let model = Model::dense(MIB);
    let (store, image) = stored(&model, ImageOptions::new().cache_size(4 * FRAME));
    let fetches = |frames: std::ops::Range<u64>| {
        store.requests();
        frames.for_each(|frame| assert_reads(&image, &model, frame * FRAME, PAGE));
        store.requests().len()
    };
    store.hold(true);
    let counts = thread::scope(|scope| {
        scope.spawn(|| assert_reads(&image, &model, 15 * FRAME, PAGE));
        store.await_held(1);
        store.hold(false);
        let counts = [0..8, 4..8, 3..4, 5..8, 4..5].map(fetches);
        store.release();
        counts
    });
    assert_eq!(counts, [8, 0, 1, 0, 1]);
}

#[test]
fn holes_and_frames_of_zeros_are_not_fetched() {
    let model = Model::new(8 * MIB).data(0, FRAME).zeros(MIB, 4 * MIB).zeros(8 * MIB, 700);
    let (store, image) = stored(&model, ImageOptions::new());
    assert_reads(&image, &model, FRAME, 9 * MIB);
    image.prefetch(&[Extent::new(FRAME, 9 * MIB)], &ReadOptions::new()).unwrap();
    assert_eq!(store.requests(), []);
    assert_eq!(image.scan(FRAME).unwrap().count(), 1);
    assert_eq!(store.requests().len(), 1);
}

#[test]
fn neighbours_are_joined_by_a_read_a_prefetch_and_a_scan() {
    let model = Model::dense(3 * MIB);
    let pages = Vec::from_iter((0..48).map(|it| Extent::new(it * 7 % 48 * FRAME, PAGE)));
    let ways: [&dyn Fn(&Image); 3] = [
        &|image| assert_reads(image, &model, 0, 3 * MIB),
        &|image| image.prefetch(&pages, &ReadOptions::new()).unwrap(),
        &|image| assert_eq!(image.scan(PAGE).unwrap().count(), 768),
    ];
    for way in ways {
        let (store, image) = stored(&model, ImageOptions::new());
        way(&image);
        let requests = store.requests();
        assert!(requests.len() <= 4 && total(&requests) < 3 * MIB + PAGE, "{requests:?}");
        assert_reads(&image, &model, 0, 3 * MIB);
        assert_eq!(store.requests(), []);
    }
}

#[test]
fn as_many_as_requests_are_in_flight_and_no_more() {
    let model = Model::dense(4 * MIB);
    let apart = Vec::from_iter((0..32).map(|it| Extent::new(2 * it * FRAME, PAGE)));
    for (options, most) in [(ImageOptions::new().requests(3), 3), (ImageOptions::new(), 16)] {
        let (store, image) = stored(&model, options);
        let calls = AtomicUsize::new(0);
        let options = ReadOptions::new().progress(|_| {
            // It is waiting, so it has asked for all that it may.
            if store.state().held >= most && calls.fetch_add(1, Relaxed) == 2 {
                store.hold(false);
                store.release();
            }
        });
        store.hold(true);
        image.prefetch(&apart, &options).unwrap();
        assert_eq!(store.requests().len(), 32);
        assert_eq!(store.state().most_in_flight, most);
    }
}

#[test]
fn a_whole_restore_fetches_no_covered_frame_and_no_byte_twice() {
    let (directory, store) = (scratch(), Store::default());
    let path = |name| directory.path().join(name);
    let base = Model::dense(24 * MIB).create(path("base"));
    let old = Model::new(24 * MIB).data(MIB, 4 * MIB).create(path("old"));
    let new = Model::comb(24 * MIB, 200 * KIB).data(0, 6 * MIB).create(path("new"));
    let archive = store.archive(packed_image(&base));
    let diffs = [&old, &new].map(|it| store.archive(packed(member(it), Compression::Zstd)).into());
    // The ends of the archives are read first, and may have some of the frames too.
    let options = replacing().workers(3).progress(|progress| {
        if progress.phase == Phase::Clone {
            store.requests();
        }
    });
    merge(&archive, &diffs, path("merged"), &options).unwrap();
    base.merged(&new).assert_content(path("merged"));

    let mut requests = store.requests();
    requests.sort();
    let twice = requests
        .windows(2)
        .find(|it| it[0].object == it[1].object && it[0].offset + it[0].length > it[1].offset);
    assert_eq!(twice, None);
    assert!(requests.iter().all(|it| it.object != 1), "{requests:?}");
    let needed = 18 * MIB + new.data_bytes();
    assert!((needed..needed + FRAME).contains(&total(&requests)) && requests.len() < 35);
}
