//! btrfs reads and writes a compressed file only through the page cache.

use fastrand::Rng;
use holecopy::{Cache, CopyOptions, Reflink, Strategy, SyncMode, copy_file, merge};
use holecopy_tests::*;

use crate::{STRATEGIES, defaults};

const ZSTD: Fs = BTRFS.options("compress-force=zstd:3");

/// Stretches of any length that compress well, hardly, or not at all, with holes between some.
fn mixed(random: &mut Rng, length: u64) -> Model {
    let (mut model, mut at) = (Model::new(length).bytes(0, &[1; 1 << 17]), 1 << 17);
    while at < length {
        let run = (random.u64(1..100) * PAGE).min(length - at);
        model = match random.u8(..5) {
            0 => model,
            1 => model.zeros(at, run),
            2 => model.data(at, run),
            3 => model.data(at, run).bytes(at, &vec![7; run.min(random.u64(..9000)) as usize]),
            _ => model.merged(&Model::new(length).data(at, run / PAGE * PAGE).compressible()),
        };
        at += run;
    }
    model
}

#[test]
fn any_merge_and_any_copy_read_back_right() {
    on_each([ZSTD, BTRFS.options("compress=lzo")], |fs| {
        for_seeds(3, |random| {
            let length = 5 * MIB + pick(random, &[0, PAGE, 1, 128 * KIB - 1]);
            let base = mixed(random, length).create(fs.join("base"));
            // These leave extents of which the file has only the start, the middle or the end.
            let mut model = base.model.clone();
            for _ in 0..10 {
                base.open().sync_all().unwrap();
                model = write_both(&base.edit(), model, random.u64(40..1000) * PAGE, PAGE);
            }
            let diff = mixed(random, length).create(fs.join("diff"));
            fs.remount();
            let options = defaults().overwrite(true).strategy(pick(random, &STRATEGIES));
            let options = options.workers(random.usize(1..9)).allow_dense_diff(true);
            let copy = CopyOptions::new().overwrite(true).reflink(Reflink::Never);
            merge(&base.path, &[diff.diff()], fs.join("merged"), &options).unwrap();
            evict(&base);
            copy_file(&base.path, fs.join("copy"), &copy.sync(SyncMode::End)).unwrap();
            fs.remount();
            model.merged(&diff).assert_content(fs.join("merged"));
            model.assert_content(fs.join("copy"));
        });
    });
}

#[test]
fn a_merge_drops_the_pages_that_it_has_brought_into_the_cache() {
    let fs = or_skip!(ZSTD.mount());
    let base = Model::dense(96 * MIB).compressible().create(fs.join("base"));
    let diff = Model::striped(96 * MIB, 256 * KIB, 64 * KIB).compressible().create(fs.join("diff"));
    let run = |cache| {
        let options = defaults().overwrite(true).strategy(Strategy::Granules).cache(cache);
        merge(&base.path, &[diff.diff()], fs.join("merged"), &options).unwrap();
        [&base.path, &diff.path, &fs.join("merged")].map(|it| cached(it) / MIB)
    };
    fs.remount();
    let (left, kept, kept_after) = (run(Cache::Auto), run(Cache::Keep), run(Cache::Auto));
    // Only `cachestat` tells what is cached without reading ahead.
    let knows_the_cache = guest_kernel().is_none_or(|it| it == "6.12");
    assert!(!knows_the_cache || left[0] < 8 && left[1] < 8, "{left:?}");
    assert!(left[2] < 80, "{left:?}");
    assert!(kept[0] >= 72 && kept[2] == 96, "{kept:?}");
    assert!(kept_after[0] >= 72, "another program's pages are gone: {kept_after:?}");
    assert!(is_compressed(fs.join("merged")));
    base.merged(&diff).assert_content(fs.join("merged"));
}
