//! Moving the bytes: large offsets, direct I/O, the page cache, workers, and sources that change.

use std::fs::File;
use std::os::unix::fs::FileExt;

use holecopy::{Cache, CopyOptions, ErrorKind, Sparse, SyncMode, copy_file};
use holecopy_tests::*;

use crate::{copy, defaults, moved, no_clone};

#[test]
fn data_astride_every_32_bit_limit_arrives() {
    let limits = [2 * GIB, 4 * GIB, 8 * GIB, 2 * TIB, 8 * TIB];
    let model = Model::with_runs(8 * TIB + GIB + 1, limits.map(|at| (at - 2 * PAGE, 5 * PAGE)));
    on_each(LOCAL, |fs| {
        let source = model.create(fs.join("source"));
        copy(&source, fs.join("default"), defaults());
        copy(&source, fs.join("written"), no_clone());
        model.assert_same(fs.join("default"));
        model.assert_same(fs.join("written"));
    });
}

#[test]
fn a_run_of_over_two_gibibytes_is_copied_whole_in_bounded_memory() {
    in_own_process(|| {
        // A tmpfs with huge pages is the cheapest place to keep so long a run.
        let from = or_skip!(TMPFS.size(3 * GIB).options("huge=always").mount());
        let to = or_skip!(EXT4.mount());
        let model = Model::comb(2 * GIB + 16 * MIB, 16 * MIB).data(2 * GIB + 16 * MIB, 77);
        let source = model.create(from.join("source"));
        let (file, zeros) = (source.edit(), vec![0; (16 * MIB - PAGE) as usize]);
        for (offset, _) in model.runs().split_last().unwrap().1 {
            file.write_all_at(&zeros, offset + PAGE).unwrap();
        }
        assert_eq!(seek_runs(&source), [(0, model.length())]);
        let peak = peak_memory(|| _ = copy(&source, to.join("copy"), defaults()));
        model.assert_same(to.join("copy"));
        assert!(peak < 128 * MIB, "{peak}");
    });
}

#[test]
fn memory_stays_bounded_with_more_data_than_the_bound_and_many_workers() {
    in_own_process(|| {
        let fs = or_skip!(EXT4.mount());
        let (file, block) = (File::create(fs.join("source")).unwrap(), noise(MIB));
        (0..192).for_each(|index| file.write_all_at(&block, index * MIB).unwrap());
        for options in [defaults(), defaults().workers(64).cache(Cache::Bypass)] {
            let options = options.overwrite(true).sync(SyncMode::None);
            let peak = peak_memory(|| _ = copy(fs.join("source"), fs.join("copy"), options));
            assert!(peak < 128 * MIB, "{peak}");
            run("cmp", &[&fs.join("source"), &fs.join("copy")]);
        }
    });
}

#[test]
fn xfs_traps_no_preallocated_space_in_the_holes() {
    let fs = or_skip!(XFS.mount());
    let source = Model::striped(64 * MIB, 4 * MIB, MIB).create(fs.join("source"));
    for cache in Cache::ALL {
        copy(&source, fs.join(cache.name()), no_clone().cache(*cache).workers(1));
        source.assert_same(fs.join(cache.name()));
    }
}

#[test]
fn bypassing_the_cache_works_with_any_alignment_and_without_direct_io() {
    let model = Model::new(0).data(0, 3 * MIB + 512).data(5 * MIB, MIB + 1001);
    let kinds =
        [EXT4.sector(4096), XFS.sector(4096), EXT4.options("data=journal"), BTRFS, RAMFS, BINDFS];
    on_each(kinds, |fs| {
        let source = model.create(fs.join("source"));
        evict(&source);
        copy(&source, fs.join("copy"), no_clone().cache(Cache::Bypass));
        model.assert_allocated(fs.join("copy"));
        model.assert_content(fs.join("copy"));
    });
}

#[test]
fn the_cache_option_decides_what_stays_in_memory() {
    or_skip!(need_program("fincore"));
    let model = Model::dense(24 * MIB);
    on_each([EXT4, XFS, BTRFS], |fs| {
        let source = model.create(fs.join("source"));
        evict(&source);
        copy(&source, fs.join("bypassed"), no_clone().cache(Cache::Bypass));
        let left = [cached(&source), cached(fs.join("bypassed"))];
        assert!(left[0] + left[1] <= 2 * MIB, "{left:?}");
        copy(&source, fs.join("kept"), no_clone().cache(Cache::Keep).sync(SyncMode::End));
        assert_eq!(cached(fs.join("kept")), 24 * MIB);
        model.assert_content(fs.join("bypassed"));
        model.assert_content(fs.join("kept"));
    });
}

#[test]
fn more_data_than_may_be_dirty_goes_around_the_cache_by_default() {
    or_skip!(need_program("fincore"));
    let fs = or_skip!(EXT4.size(GIB).mount());
    // The real limit is the whole machine's, so only this thread is shown a lower one.
    let limit = 80 * MIB / run("getconf PAGESIZE", &[]).trim().parse::<u64>().unwrap();
    std::fs::write(fs.join("vmstat"), format!("nr_dirty 0\nnr_dirty_threshold {limit}\n")).unwrap();
    run("mount --bind", &[&fs.join("vmstat"), &"/proc/vmstat"]);
    let is_cached = |model: Model, options: CopyOptions| {
        let source = model.create(fs.join("source"));
        copy(&source, fs.join("copy"), options);
        let is_cached = cached(fs.join("copy")) > MIB;
        source.assert_content(fs.join("copy"));
        ["source", "copy"].iter().for_each(|it| std::fs::remove_file(fs.join(it)).unwrap());
        is_cached
    };
    let found = [
        is_cached(Model::new(GIB).data(0, 72 * MIB), defaults()),
        is_cached(Model::dense(88 * MIB + 1), defaults()),
        is_cached(Model::dense(88 * MIB), defaults().cache(Cache::Keep)),
    ];
    run("umount /proc/vmstat", &[]);
    assert_eq!(found, [true, false, true]);
}

#[test]
fn a_compressed_destination_stays_compressed() {
    let directory = scratch();
    let source = Model::dense(16 * MIB).compressible().create(directory.path().join("source"));
    on_each([BTRFS.options("compress-force=zstd:1"), BTRFS.options("compress=lzo")], |fs| {
        for (name, options) in [
            ("default", defaults()),
            ("durable", defaults().sync(SyncMode::End)),
            ("bypass", defaults().cache(Cache::Bypass)),
            ("allocated", defaults().sparse(Sparse::Never)),
        ] {
            evict(&source);
            copy(&source, fs.join(name), options);
            assert!(is_compressed(fs.join(name)), "{name}");
            source.assert_content(fs.join(name));
        }
    });
}

#[test]
fn a_directory_marked_for_compression_compresses_the_copy() {
    let fs = or_skip!(BTRFS.mount());
    let source = Model::dense(16 * MIB).compressible().create(fs.join("source"));
    run("chattr +c", &[&fs]);
    copy(&source, fs.join("copy"), no_clone().cache(Cache::Bypass));
    assert!(is_compressed(fs.join("copy")));
}

#[test]
fn no_more_workers_run_than_were_allowed() {
    let directory = scratch();
    let source = Model::dense(24 * MIB).create(directory.path().join("source"));
    for workers in [1, 2, 3, usize::MAX] {
        let destination = directory.path().join(workers.to_string());
        let report = copy(&source, &destination, no_clone().workers(workers));
        assert!((workers.min(2) as u64..=workers as u64).contains(&report.workers), "{report:?}");
        assert_eq!(moved(&report), 24 * MIB);
        source.assert_content(destination);
    }
}

#[test]
fn one_worker_starts_no_thread() {
    in_own_process(|| {
        let directory = scratch();
        let source = Model::dense(8 * MIB).create(directory.path().join("source"));
        let threads = || proc_number("/proc/self/status", "Threads");
        let before = threads();
        let options = no_clone().workers(1).rate_limit(32 * MIB);
        let options = options.progress(move |_| assert_eq!(threads(), before));
        copy(&source, directory.path().join("copy"), options);
    });
}

type Change = fn(&File);

/// Ways in which another process can change the source, which is 6 MiB long.
const CHANGES: [(&str, Change); 3] = [
    ("cut", |file| file.set_len(MIB).unwrap()),
    ("extended", |file| file.write_all_at(b"more", 6 * MIB).unwrap()),
    ("rewritten", |file| file.write_all_at(b"other", 0).unwrap()),
];

#[test]
fn a_source_that_changes_meanwhile_is_an_error() {
    for (name, change) in CHANGES {
        for workers in [1, 3] {
            let directory = scratch();
            let source = Model::dense(6 * MIB).create(directory.path().join(name));
            backdate(&source);
            let options = no_clone().workers(workers).rate_limit(16 * MIB);
            let options = options.progress(once_under_way(|| change(&source.edit())));
            let result = copy_file(&source, directory.path().join("copy"), &options);
            assert_eq!(assert_fails(result, ErrorKind::SourceChanged).path(), Some(&*source.path));
            assert_eq!(names_in(&directory), [name]);
        }
    }
}

#[test]
fn allow_changes_accepts_it_and_invents_no_bytes() {
    for (name, change) in CHANGES {
        let directory = scratch();
        let source = Model::dense(6 * MIB).create(directory.path().join(name));
        backdate(&source);
        let options = no_clone().workers(1).rate_limit(16 * MIB).allow_changes(true);
        let options = options.progress(once_under_way(|| change(&source.edit())));
        copy(&source, directory.path().join("copy"), options);
        let bytes = std::fs::read(directory.path().join("copy")).unwrap();
        assert!(!bytes.contains(&0), "the {name} file was padded");
        assert!(bytes[5..MIB as usize] == source.read(5, MIB - 5), "{name}");
    }
}
