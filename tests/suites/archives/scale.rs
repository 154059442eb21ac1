//! Large archives, and the memory that they take.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::thread;
use std::time::Duration;

use holecopy::*;
use holecopy_tests::*;

struct Slow<T>(T);

impl<T: Read> Read for Slow<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        thread::sleep(Duration::from_micros(500));
        self.0.read(buffer)
    }
}

#[test]
fn both_ends_together_stay_within_the_limit_of_one_though_the_reader_is_slow() {
    in_own_process(|| {
        let fs = or_skip!(TMPFS.mount());
        let noise = Model::dense(4 * MIB).create(fs.join("noise"));
        // A gibibyte that does not compress.
        let ranges: Vec<_> = (0..256).map(|it| Range::new(0, it * 4 * MIB, 4 * MIB)).collect();
        let members = [Member::diff(noise.diff().ranges(ranges))];
        let (from, to) = io::pipe().unwrap();
        let peak = peak_memory(|| {
            thread::scope(|scope| {
                scope.spawn(move || {
                    pack(&members, to.as_fd(), &PackOptions::new().workers(8)).unwrap()
                });
                let options = UnpackOptions::new().verify(true).workers(8);
                assert_eq!(unpack(&mut Slow(from), "", &options).unwrap().length, GIB);
            })
        });
        assert!(peak < 192 * MIB, "{peak}");
    });
}

/// The long form has 2.4 million runs, whose data is more than a tar header's octal size can say.
#[test]
fn many_runs_take_little_memory_and_stock_tools_read_their_map() {
    in_own_process(|| {
        or_skip!(need_program("bsdtar").and(need_program("zstd")));
        let fs = or_skip!(TMPFS.mount());
        let runs = if stress() { 2_400_000 } else { 100_000 };
        let memory = Model::with_runs(runs * 2 * PAGE, [(0, PAGE)]).create(fs.join("memory"));
        let ranges: Vec<_> =
            (0..runs).map(|it| Range::new(it * 2 * PAGE, it * 2 * PAGE, PAGE)).collect();
        let (members, archive) =
            ([Member::diff(memory.diff().ranges(ranges))], fs.join("it.tar.zst"));
        let diffs = [Diff::new(&archive).archive()];
        let peak = peak_memory(|| {
            pack(&members, &archive, &PackOptions::new()).unwrap();
            unpack(&archive, "", &UnpackOptions::new().verify(true)).unwrap();
            let plan =
                merge(&memory, &diffs, fs.join("merged"), &MergeOptions::new().dry_run(true));
            assert_eq!(plan.unwrap().runs, runs);
        });
        assert!(peak < 64 * MIB + 32 * runs, "{peak}");

        let python = "import sys, tarfile; print([(it.size, it.name) for it in tarfile.open(fileobj=sys.stdin.buffer, mode='r|')])";
        for list in
            [r#"tar -tvf "$0""#, r#"bsdtar -tvf "$0""#, r#"zstd -dc "$0" | python3 -c "$1""#]
        {
            let listed = run("sh -c", &[&list, &archive, &python]);
            assert!(
                listed.contains(&memory.length().to_string()) && listed.contains("digests"),
                "{listed}"
            );
        }
    });
}
