//! A cancel and a close, while the store does not answer.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread;

use holecopy::*;
use holecopy_tests::*;

use crate::fetching::stored;
use crate::store::Store;
use crate::{FRAME, assert_whole, open, packed_image, read, replacing};

#[test]
fn a_read_is_cancelled_by_itself_and_the_image_goes_on() {
    let model = Model::dense(MIB);
    let ((store, image), token) = (stored(&model, ImageOptions::new()), CancelToken::new());
    let options = ReadOptions::new().cancel(token.clone());
    store.hold(true);
    let outcome = thread::scope(|scope| {
        let reader = scope.spawn(|| image.read_with(&mut [0; 100], 0, &options));
        store.await_held(1);
        token.cancel();
        reader.join().unwrap()
    });
    // The first request still hangs, and no read waits for it.
    store.hold(false);
    let again = read(&image, 0, MIB);
    store.release();
    assert_fails(outcome, ErrorKind::Cancelled);
    assert!(again.unwrap() == model.read(0, MIB));
}

#[test]
fn the_token_of_an_image_ends_every_read() {
    let token = CancelToken::new();
    let (store, image) = stored(&Model::dense(MIB), ImageOptions::new().cancel(token.clone()));
    store.hold(true);
    let outcome = thread::scope(|scope| {
        let reader = scope.spawn(|| read(&image, 0, PAGE));
        store.await_held(1);
        token.cancel();
        reader.join().unwrap()
    });
    store.release();
    assert_fails(outcome, ErrorKind::Cancelled);
    assert_fails(read(&image, FRAME, PAGE), ErrorKind::Cancelled);
}

#[test]
fn each_close_ends_the_waiting_reads_and_returns_after_the_last_callback() {
    let (store, image) = stored(&Model::dense(MIB), ImageOptions::new().requests(2));
    let mut scan = image.scan(PAGE).unwrap();
    store.hold(true);
    thread::scope(|scope| {
        let (store, image) = (&store, &image);
        // They wait for an answer, for another's frame, and for their turn.
        let readers = [0, 0, 2, 4].map(|it| scope.spawn(move || read(image, it * FRAME, PAGE)));
        store.await_held(2);
        let close = move || {
            image.close();
            store.state().in_flight
        };
        let first = scope.spawn(close);
        let outcomes = readers.map(|it| it.join().unwrap());
        let second = scope.spawn(close);
        // A close that is wrong returns within these turns. A right one cannot fail for them.
        (0..1000).take_while(|_| !second.is_finished()).for_each(|_| thread::yield_now());
        store.release();
        assert_eq!([first, second].map(|it| it.join().unwrap()), [0, 0]);
        let kinds = outcomes.map(|it| it.unwrap_err().kind());
        assert!(kinds.iter().filter(|it| **it == ErrorKind::Cancelled).count() >= 2, "{kinds:?}");
    });
    assert_mentions(&assert_fails(read(&image, 0, 1), ErrorKind::InvalidArgument), &["closed"]);
    assert_fails(scan.next().unwrap(), ErrorKind::InvalidArgument);
    assert_fails(image.extents(..), ErrorKind::InvalidArgument);
    assert_eq!(store.requests().len(), 2);
}

#[test]
fn a_cancelled_open_or_merge_returns_after_its_last_callback() {
    let (directory, store) = (scratch(), Store::default());
    let path = |name| directory.path().join(name);
    let base = store.archive(packed_image(&Model::dense(MIB).create(path("base"))));
    let jobs: [&(dyn Fn(CancelToken) -> Result<()> + Sync); 2] =
        [&|it| Image::open(base.clone(), &[], &ImageOptions::new().cancel(it)).map(drop), &|it| {
            merge(&base, &[], path("merged"), &replacing().cancel(it)).map(drop)
        }];
    store.hold(true);
    for job in jobs {
        let token = CancelToken::new();
        thread::scope(|scope| {
            let running = scope.spawn(|| (job(token.clone()), store.state().in_flight));
            store.await_held(1);
            token.cancel();
            store.release();
            let (outcome, in_flight) = running.join().unwrap();
            assert_fails(outcome, ErrorKind::Cancelled);
            assert_eq!((in_flight, store.requests().len()), (0, 1));
        });
    }
}

/// Zeros. It closes the image that it is given when it is read, and notes its own drop.
struct Closing(Arc<OnceLock<Image>>, Arc<AtomicBool>);

impl Ranged for Closing {
    fn size(&self) -> u64 {
        MIB
    }

    fn read_at(&self, buffer: &mut [u8], _: u64) -> io::Result<usize> {
        self.0.get().inspect(|image| image.close());
        Ok(buffer.len())
    }
}

impl Drop for Closing {
    fn drop(&mut self) {
        self.1.store(true, SeqCst);
    }
}

#[test]
fn a_callback_may_close_its_image_and_a_close_drops_the_source() {
    let (own, is_dropped) = (Arc::new(OnceLock::new()), Arc::new(AtomicBool::new(false)));
    let image = open(Closing(own.clone(), is_dropped.clone()), &[]).unwrap();
    assert_whole(&image, &Model::new(MIB));
    own.set(image.clone()).unwrap();
    assert_fails(read(&image, 0, PAGE), ErrorKind::Cancelled);
    image.close();
    assert!(is_dropped.load(SeqCst));

    let (_, image) = stored(&Model::dense(MIB), ImageOptions::new());
    let options = ReadOptions::new().progress(|_| image.close());
    assert_fails(image.read_with(&mut [0], 0, &options), ErrorKind::Cancelled);
    assert_fails(read(&image, 0, 1), ErrorKind::InvalidArgument);
}
