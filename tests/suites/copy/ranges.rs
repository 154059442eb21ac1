//! What `copy_ranges` makes of holes, and what a list of ranges costs.

use holecopy::{ErrorKind, Holes, Range, Reflink, Sparse, copy_ranges};
use holecopy_tests::*;

use crate::defaults;

#[test]
fn sparse_exact_makes_data_of_every_byte_of_each_range() {
    on_each(LOCAL, |fs| {
        let memory = Model::new(4 * MIB).data(0, MIB).zeros(MIB, 8 * PAGE).data(3 * MIB, PAGE);
        let memory = memory.create(fs.join("memory"));
        preallocate(&memory.edit(), 2 * MIB, MIB / 2);
        std::fs::read(&memory).unwrap();
        let dirty = [(MIB - PAGE, 20 * PAGE), (2 * MIB, PAGE), (3 * MIB - PAGE, 3 * PAGE)];
        let ranges = dirty.map(|(at, length)| Range::new(at, at, length));
        for holes in [Holes::Check, Holes::Trust] {
            let diff = Model::new(4 * MIB).create(fs.join("diff"));
            let exact = defaults().sparse(Sparse::Exact).holes(holes);
            let report = copy_ranges(memory.open(), diff.edit(), &ranges, &exact).unwrap();
            diff.with_ranges(&memory, &ranges).assert_same(&diff);
            assert_eq!(report.bytes_cloned + report.bytes_written, 24 * PAGE);
            let clones = report.fallback == holecopy::Fallback::None;
            assert_eq!(report.bytes_cloned, if clones { 10 * PAGE } else { 0 });
        }
    });
}

#[test]
fn reflink_always_fails_for_a_short_range_where_nothing_can_be_cloned() {
    let always = defaults().reflink(Reflink::Always);
    let ranges = [Range::new(10, 10, 100)];
    let files = |fs: &Mount| ["source", "target"].map(|it| Model::dense(MIB).create(fs.join(it)));
    on_each([EXT4, TMPFS, XFS.mkfs("-m reflink=0")], |fs| {
        let [source, target] = files(fs);
        let result = copy_ranges(source.open(), target.edit(), &ranges, &always);
        assert_fails(result, ErrorKind::Unsupported);
        target.assert_intact();
    });
    on_each(CLONING, |fs| {
        let [source, target] = files(fs);
        copy_ranges(source.open(), target.edit(), &ranges, &always).unwrap();
        target.with_ranges(&source, &ranges).assert_content(&target);
    });
}

#[cfg(debug_assertions)]
mod counting_calls {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use holecopy::faults::{self, Fault};
    use holecopy::{CancelToken, copy_fd};

    use super::*;
    use crate::no_clone;

    /// Runs `job`, and counts its calls of one kind. Before each, it does `act`.
    fn count<T>(
        kind: &'static str,
        act: impl Fn(u64) -> Fault + Send + Sync + 'static,
        job: impl FnOnce() -> T,
    ) -> (T, u64) {
        let calls = Arc::new(AtomicU64::new(0));
        let counter = calls.clone();
        let hook =
            move |call| if call == kind { act(counter.fetch_add(1, Relaxed)) } else { Fault::None };
        (faults::with(hook, job), calls.load(Relaxed))
    }

    #[test]
    fn shuffled_sources_cost_seeks_for_each_run_and_not_for_each_range() {
        let fs = or_skip!(TMPFS.mount());
        let source = Model::striped(8 * MIB, 2 * MIB, MIB).create(fs.join("source"));
        let mut pages: Vec<_> = (0..2048).map(|page| page * PAGE).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut pages);
        let ranges: Vec<_> =
            (0..).zip(pages).map(|(n, from)| Range::new(from, n * PAGE, PAGE)).collect();
        let target = Model::dense(8 * MIB).create(fs.join("target"));
        let job = || copy_ranges(source.open(), target.edit(), &ranges, &defaults()).unwrap();
        let (report, seeks) = count("lseek", |_| Fault::None, job);
        assert!(seeks < 20, "{seeks} seeks");
        assert_eq!(report.hole_bytes, 4 * MIB);
        target.with_ranges(&source, &ranges).without_zeros().assert_same(&target);
    }

    #[test]
    fn a_large_punch_is_many_calls_with_a_cancel_between_them() {
        on_each([XFS, EXT4], |fs| {
            let empty = Model::new(TIB).create(fs.join("empty"));
            for in_ranges in [false, true] {
                let old =
                    Model::comb(256 * MIB, 4 * MIB).data(TIB - PAGE, PAGE).create(fs.join("old"));
                let job = |options| match in_ranges {
                    true => {
                        copy_ranges(empty.open(), old.edit(), &[Range::new(0, 0, TIB)], &options)
                    }
                    false => copy_fd(empty.open(), old.edit(), &options),
                };
                let token = CancelToken::new();
                let options = no_clone().cancel(token.clone());
                let cancel = move |_| {
                    token.cancel();
                    Fault::None
                };
                assert_fails(count("fallocate", cancel, || job(options)).0, ErrorKind::Cancelled);
                assert!(allocated(&old) >= 48 * PAGE, "one call has freed most of the file");

                let (result, punches) = count("fallocate", |_| Fault::None, || job(no_clone()));
                result.unwrap();
                assert!(punches < 40, "{punches} calls, though nearly all is hole");
                empty.assert_same(&old);
            }
        });
    }

    #[test]
    fn a_cancel_ends_a_call_that_is_interrupted_for_ever() {
        let fs = or_skip!(TMPFS.mount());
        let source = Model::comb(8 * MIB, MIB).create(fs.join("source"));
        for call in ["pread", "pwrite", "lseek", "ftruncate", "statx"] {
            let token = CancelToken::new();
            let options = defaults().cancel(token.clone());
            let interrupt = move |number| {
                assert!(number < 1000, "the job spins on {call}");
                if number == 100 {
                    token.cancel();
                }
                Fault::Fail(libc::EINTR)
            };
            let job = || holecopy::copy_file(&source, fs.join("copy"), &options);
            assert_fails(count(call, interrupt, job).0, ErrorKind::Cancelled);
            assert_eq!(names_in(&fs), ["source"]);
        }
    }

    #[test]
    fn a_small_window_of_extents_costs_a_few_calls_in_a_file_of_many() {
        let fs = or_skip!(EXT4.mount());
        let file = Model::comb(128 * MIB, 2 * PAGE).create(fs.join("file"));
        let list = || {
            holecopy::extents(
                &file.path,
                64 * MIB..64 * MIB + PAGE,
                &holecopy::ExtentsOptions::new(),
            )
            .unwrap()
            .count()
        };
        let (runs, calls) = count("ioctl(FIEMAP)", |_| Fault::None, list);
        assert!(runs == 1 && calls <= 6, "{runs} runs in {calls} calls");

        let token = CancelToken::new();
        let options = holecopy::ExtentsOptions::new().cancel(token.clone());
        let cancel = move |_| {
            token.cancel();
            Fault::None
        };
        let (result, calls) =
            count("ioctl(FIEMAP)", cancel, || holecopy::extents(&file.path, .., &options));
        assert_fails(result, ErrorKind::Cancelled);
        assert_eq!(calls, 1);
    }
}
