//! Jobs in a process that has little address space left.

use std::path::Path;

use holecopy::*;
use holecopy_tests::*;
use rustix::process::Resource;

/// Runs one job with this much to spare, and prints how it went.
fn try_job(job: &str, spare: u64, workers: usize, directory: &Path) {
    let [diff, archive, long, out] = ["diff", "it", "long.zst", "out"].map(|it| directory.join(it));
    let packing = PackOptions::new().overwrite(true).sync(SyncMode::None).workers(workers);
    let unpacking = UnpackOptions::new().overwrite(true).sync(SyncMode::None).workers(workers);
    let merging = MergeOptions::new().overwrite(true).sync(SyncMode::None).workers(workers);
    let (members, diffs) = ([Member::diff(Diff::new(&diff))], [Diff::new(&archive).archive()]);
    let limit = proc_number("/proc/self/status", "VmSize") * KIB + spare;
    let outcome = with_limit(Resource::As, limit, || match job {
        "pack" => pack(&members, &out.join("it"), &packing.level(5)).map(drop),
        "tar" => pack(&members, &out.join("it"), &packing.compression(Compression::None)).map(drop),
        "unpack" => unpack(&archive, &out, &unpacking).map(drop),
        "long" => unpack(&long, &out, &unpacking).map(drop),
        _ => merge(&diff, &diffs, out.join("it"), &merging).map(drop),
    });
    match outcome {
        Ok(()) => println!("it was enough"),
        Err(it) => assert_eq!((it.kind(), it.errno()), (ErrorKind::Io, libc::ENOMEM), "{it}"),
    }
}

#[test]
fn a_job_succeeds_or_says_that_memory_is_short() {
    if let Some(message) = rerun_message() {
        let words: Vec<_> = message.splitn(4, ' ').collect();
        let (spare, workers) = (words[1].parse().unwrap(), words[2].parse().unwrap());
        return try_job(words[0], spare, workers, words[3].as_ref());
    }
    or_skip!(need_program("zstd"));
    let directory = scratch();
    let directory = directory.path();
    crate::new_directory(directory, "out");
    let diff = Model::new(16 * MIB).data(0, 13 * MIB).create(directory.join("diff"));
    let archive = directory.join("it");
    pack(&[Member::diff(diff.diff())], &archive, &PackOptions::new()).unwrap();
    run(
        "sh -c",
        &[&r#"zstd -dc <"$0" | zstd --long=24 >"$1""#, &archive, &directory.join("long.zst")],
    );

    for job in ["pack", "tar", "unpack", "long", "merge"] {
        for workers in [1, 3] {
            let is_enough = |spare: u64| {
                let message = format!("{job} {spare} {workers} {}", directory.display());
                // Otherwise the C library has set 64 MiB aside for the test's thread already.
                let output = try_run(&mut rerun("MALLOC_ARENA_MAX=1", &message));
                output.unwrap_or_else(|it| panic!("{message}: {it}")).contains("it was enough")
            };
            let step = if stress() { 100 * KIB } else { 1100 * KIB };
            let spares = (512 * KIB..40 * MIB).step_by(step as usize);
            let failures = spares.filter(|spare| !is_enough(*spare)).count();
            assert!(failures > 0 && is_enough(192 * MIB), "{job}");
        }
    }
}
