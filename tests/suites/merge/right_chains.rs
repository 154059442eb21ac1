//! A right chain is never refused.

// The seam that kills a merge at a chosen write exists only with debug assertions.
#![cfg(debug_assertions)]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use holecopy::faults::Fault;
use holecopy::*;
use holecopy_tests::*;
use rustix::process::{Signal, getpid, kill_process};

use crate::{assert_always_merges, base_and_diff, defaults};

const LENGTH: u64 = 2 * MIB;

/// A file whose name ends in `.tar` is an archive.
fn input(path: impl AsRef<Path>) -> Input {
    let path = path.as_ref();
    if path.extension().is_some() { Archive::new(path).into() } else { path.into() }
}

fn diffs(paths: &[impl AsRef<Path>]) -> Vec<Diff> {
    paths.iter().map(|path| input(path).into()).collect()
}

struct Guest<'a> {
    random: &'a mut Rng,
    home: &'a Path,
    files: u32,
    /// What the guest sees. A balloon clears pages here, and no diff says so.
    memory: Model,
    /// What a merge of all diffs so far must give.
    merged: Model,
    base: PathBuf,
    /// The diffs that the base lacks, oldest first.
    pending: Vec<PathBuf>,
    /// The newest diff as it was made, or else the first base.
    newest: PathBuf,
}

impl Guest<'_> {
    fn new_path(&mut self) -> PathBuf {
        self.files += 1;
        self.home.join(self.files.to_string())
    }

    fn snapshot(&mut self) {
        let mut changes = Model::new(LENGTH);
        for _ in 0..pick(self.random, &[0, 1, 2, 30]) {
            let (at, length) = (self.random.u64(..500) * PAGE, self.random.u64(1..8) * PAGE);
            changes = match self.random.u8(..4) {
                0 => changes.zeros(at, length),
                _ => changes.data(at, length),
            };
        }
        if self.random.u8(..4) == 0 {
            self.memory = self.memory.clone().zeros(self.random.u64(..400) * PAGE, 100 * PAGE);
        }
        let old = self.merged.clone().create(self.new_path());
        (self.memory, self.merged) = (self.memory.merged(&changes), self.merged.merged(&changes));
        let (mut path, memory) = (self.new_path(), self.memory.clone().create(self.new_path()));
        let parent = match self.random.u8(..6) {
            0 => None,
            1 => Some(input(&old)),
            2 => self.pending.last().map(input),
            _ => Some(input(&self.newest)),
        };
        let (mut sealing, mut making) = (SealOptions::new(), MakeDiffOptions::new());
        (sealing.parent, making.parent) = (parent.clone(), parent.clone());
        match self.random.u8(..6) {
            0 => _ = changes.create(&path),
            1 => {
                _ = make_diff(None, &memory.path, &path, &making.ranges(changes.ranges())).unwrap()
            }
            2 => {
                make_diff(Some((&old.path).into()), &memory.path, &path, &making).unwrap();
                self.merged = self.memory.clone();
            }
            3 => {
                let mut member = Member::diff(changes.create(&path).diff());
                member.parent = parent;
                path.set_extension("tar");
                pack(&[member], &path, &PackOptions::new()).unwrap();
            }
            _ => _ = seal(changes.create(&path).path, &sealing).unwrap(),
        }
        [old, memory].iter().for_each(|it| fs::remove_file(it).unwrap());
        self.pending.push(path.clone());
        self.newest = path;
    }

    fn fold(&mut self) {
        let (start, folded) = (self.random.usize(..self.pending.len()), self.new_path());
        let some = start..=self.random.usize(start..self.pending.len());
        let options = FoldOptions::new().bare(self.random.u8(..4) == 0);
        fold(&diffs(&self.pending[some.clone()]), &folded, &options).unwrap();
        self.pending.splice(some, [folded]);
    }

    /// Packs a diff, or unpacks one.
    fn ship(&mut self) {
        let (index, path) = (self.random.usize(..self.pending.len()), self.new_path());
        let diff = &mut self.pending[index];
        if diff.extension().is_some() {
            unpack(&*diff, self.home, &UnpackOptions::new().overwrite(true)).unwrap();
            diff.set_extension("");
        } else {
            let member = Member::diff(Diff::new(&*diff)).name(path.file_name().unwrap());
            *diff = path.with_extension("tar");
            pack(&[member], &*diff, &PackOptions::new()).unwrap();
        }
    }

    fn copy_base(&mut self) {
        let copy = self.new_path();
        run(pick(self.random, &["cp --sparse=always", "cp --sparse=never"]), &[&self.base, &copy]);
        self.base = copy;
    }

    /// Merges the oldest diffs. Says whether a first try in place was killed.
    fn merge(&mut self, count: usize) -> bool {
        let (oldest, mut was_killed) = (Vec::from_iter(self.pending.drain(..count)), false);
        let options = defaults().strategy(pick(self.random, Strategy::ALL));
        if self.random.u8(..3) > 0 {
            let paths = [&self.base].into_iter().chain(&oldest).map(|it| it.to_str().unwrap());
            let message = format!("{}\n{}", self.random.u8(..16), Vec::from_iter(paths).join("\n"));
            let child = rerun("", &message).output().unwrap();
            was_killed = child.status.signal() == Some(libc::SIGKILL);
            assert!(was_killed || child.status.success(), "{child:?}");
            merge_in_place(&self.base, &diffs(&oldest), &options).unwrap();
        } else {
            let output = self.new_path();
            merge(&self.base, &diffs(&oldest), &output, &options).unwrap();
            self.base = output;
        }
        was_killed
    }
}

/// In the child. The lines are how many writes it survives, the base, and the diffs.
fn merge_until_killed(message: &str) {
    let lines = Vec::from_iter(message.lines());
    let left = AtomicU64::new(lines[0].parse().unwrap());
    let die = move |call| {
        if call == "pwrite" && left.fetch_sub(1, Ordering::Relaxed) == 0 {
            kill_process(getpid(), Signal::KILL).unwrap();
        }
        Fault::None
    };
    faults::with(die, || merge_in_place(lines[1], &diffs(&lines[2..]), &defaults())).unwrap();
}

#[test]
fn whatever_happens_to_twenty_diffs_and_their_base() {
    if let Some(message) = rerun_message() {
        return merge_until_killed(&message);
    }
    let (fs, mut kills) = (or_skip!(TMPFS.mount()), 0);
    for_seeds(16, |random| {
        let home = tempfile::tempdir_in(&fs).unwrap();
        let (home, memory) = (home.path(), Model::random(random, LENGTH));
        let [base, newest] = ["base", "first"].map(|name| memory.create(home.join(name)).path);
        let (merged, pending) = (memory.clone(), Vec::new());
        let mut guest = Guest { random, home, files: 0, memory, merged, base, pending, newest };
        for _ in 0..19 {
            guest.snapshot();
            match guest.random.u8(..8) {
                0 | 1 => guest.fold(),
                2 | 3 => guest.ship(),
                4 => guest.copy_base(),
                5 => {
                    let count = guest.random.usize(1..=guest.pending.len());
                    kills += u32::from(guest.merge(count));
                }
                _ => {}
            }
        }
        guest.snapshot();
        kills += u32::from(guest.merge(guest.pending.len()));
        guest.merged.assert_content(&guest.base);
    });
    assert!(kills > 5);
}

fn seal_on(parent: &Sample, diff: &Sample, ranges: Vec<Range>) {
    seal(diff.diff().ranges(ranges), &SealOptions::new().parent((&parent.path).into())).unwrap();
}

#[test]
fn nor_when_a_power_cut_has_torn_a_page_that_a_later_diff_writes() {
    let home = scratch();
    for later in [Model::new(MIB).data(PAGE, PAGE), Model::new(MIB).zeros(PAGE, PAGE)] {
        let (base, first) = base_and_diff(&home, Model::new(MIB).data(0, PAGE));
        let later = later.create(home.path().join("later"));
        seal_on(&base, &first, first.ranges());
        seal_on(&first, &later, later.ranges());
        let torn = base.model.clone().bytes(PAGE + 512, &later.read(PAGE + 512, 512)).create(&base);
        let expected = base.merged(&first).merged(&later);
        assert_always_merges(&torn, &[first.diff(), later.diff()], defaults(), &expected);
    }
}

#[test]
fn nor_when_a_parent_changes_only_parts_of_pages() {
    let home = scratch();
    let (base, parent) = base_and_diff(&home, Model::new(MIB).data(0, 8 * PAGE));
    let child = Model::new(MIB).data(20 * PAGE, PAGE).create(home.path().join("child"));
    let parts = vec![Range::new(10, 10, 100), Range::new(PAGE + 1, PAGE + 1, 3 * PAGE)];
    seal_on(&base, &parent, parts.clone());
    seal_on(&parent, &child, child.ranges());
    let expected = base.with_ranges(&parent, &parts).merged(&child);
    assert_always_merges(&base, &[parent.diff(), child.diff()], defaults(), &expected);
}

/// Empty diffs that have no parent all get the same id.
#[test]
fn nor_when_a_later_diff_is_as_empty_as_a_parent_that_is_merged_already() {
    let home = scratch();
    let (base, first) = base_and_diff(&home, Model::new(MIB));
    let second = Model::new(MIB).data(PAGE, PAGE).create(home.path().join("second"));
    let third = first.create(home.path().join("third"));
    for alone in [&first, &third] {
        seal(alone.diff().ranges(alone.ranges()), &SealOptions::new()).unwrap();
    }
    seal_on(&first, &second, second.ranges());
    assert_always_merges(&base, &[second.diff(), third.diff()], defaults(), &base.merged(&second));
}
