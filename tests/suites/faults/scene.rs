//! The files that every job works on, and the call that runs it.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use holecopy::{Diff, Member, PackOptions, Range, Result, SealOptions};
use holecopy_tests::{KIB, MIB, Model, PAGE, set_mode};
use rustix::fs::{CWD, FileType, XattrFlags};

use crate::job::{Job, Operation};
use crate::snapshots;

/// Several windows long, and not a whole number of sectors.
const LENGTH: u64 = 4 * MIB + 100;

pub const XATTR: &str = "user.origin";

/// Aligned and not, out of order in the source, and with a hole that lands on data.
pub const RANGES: [Range; 3] = [
    Range::new(2 * MIB - 64 * KIB, 0, 256 * KIB),
    Range::new(10, MIB + 7, 5000),
    Range::new(MIB, 3 * MIB - 8 * KIB, 64 * KIB),
];

/// What the files hold.
pub struct Contents {
    /// The source of a copy, and the base of a merge.
    pub source: Model,
    /// What a destination holds before it is replaced or changed.
    pub old: Model,
    pub old_with_ranges: Model,
    pub diffs: [Model; 3],
    pub merged: Model,
    /// The diffs as one. These are also the pages in which `merged` differs from `source`.
    pub folded: Model,
    /// The regular files of the tree.
    pub tree: Vec<(&'static str, Model)>,
}

pub static CONTENTS: LazyLock<Contents> = LazyLock::new(|| {
    let runs = [(0, 40 * KIB), (2 * MIB - 32 * KIB, 160 * KIB), (3 * MIB, PAGE), (4 * MIB, 100)];
    let source = Model::with_runs(LENGTH, runs).zeros(2 * MIB + 8 * KIB, 8 * KIB);
    let runs = [(0, 300 * KIB), (MIB, 64 * KIB), (3 * MIB - 16 * KIB, 96 * KIB), (LENGTH, PAGE)];
    let old = Model::with_runs(0, runs);
    let diffs = [
        Model::with_runs(LENGTH, [(PAGE, 2 * PAGE), (2 * MIB - PAGE, 80 * KIB)])
            .zeros(3 * MIB, PAGE),
        Model::with_runs(LENGTH, [(2 * PAGE, 2 * PAGE), (MIB + PAGE, PAGE)]),
        Model::with_runs(LENGTH, [(2 * MIB, PAGE), (4 * MIB - PAGE, PAGE + 100)]),
    ];
    let tree = vec![
        ("disk", Model::with_runs(2 * MIB + 1, [(PAGE, 20 * KIB), (2 * MIB, 1)])),
        ("empty", Model::new(0)),
        ("etc/hosts", Model::dense(300)),
    ];
    let merged = diffs.iter().fold(source.clone(), |base, diff| base.merged(diff));
    Contents {
        folded: diffs.iter().fold(Model::new(LENGTH), |all, diff| all.merged(diff)),
        old_with_ranges: old.with_ranges(&source, &RANGES),
        source,
        old,
        diffs,
        merged,
        tree,
    }
});

/// Makes a file that was last written long ago, so that the next write shows in its mtime.
pub fn create_old(model: &Model, path: impl AsRef<Path>) {
    let then = SystemTime::UNIX_EPOCH + Duration::new(1_000_000_000, 123);
    model.create(path).edit().set_modified(then).unwrap();
}

/// A map file for `model`, written without the library.
pub fn map_of(model: &Model) -> serde_json::Value {
    let (mut entries, mut at) = (Vec::new(), 0);
    for (start, length) in model.runs().into_iter().chain([(model.length(), 0)]) {
        entries.extend([(at, start - at, false), (start, length, true)]);
        at = start + length;
    }
    let entry = |(start, length, data)| serde_json::json!({"start": start, "length": length, "data": data, "offset": start});
    entries.into_iter().filter(|(_, length, _)| *length > 0).map(entry).collect()
}

/// What a job that succeeded says of its result.
#[derive(Debug, Default)]
pub struct Done {
    pub metadata_skipped: u64,
    pub entries_skipped: u64,
    pub map: Vec<u8>,
    /// What a job that only reads has found.
    pub answer: String,
}

#[derive(Clone)]
pub struct Scene {
    pub inputs: PathBuf,
    /// Holds `result`, and nothing else.
    pub outputs: PathBuf,
    /// Where the job sees the two. The test itself always goes to the real ones.
    seen: (PathBuf, PathBuf),
}

impl Scene {
    /// A scene whose inputs have been made already.
    pub fn at(root: &Path) -> Self {
        let (inputs, outputs) = (root.join("in"), root.join("out"));
        Self { seen: (inputs.clone(), outputs.clone()), inputs, outputs }
    }

    pub fn create(root: &Path) -> Self {
        let scene = Self::at(root);
        let path = |name: &str| scene.inputs.join(name);
        fs::create_dir_all(path("tree/etc")).unwrap();
        for (name, model) in Self::input_files() {
            create_old(&model, path(&name));
            rustix::fs::setxattr(path(&name), XATTR, b"here", XattrFlags::empty()).unwrap();
            set_mode(path(&name), 0o654);
        }
        fs::write(path("diff2.json"), map_of(&CONTENTS.diffs[2]).to_string()).unwrap();
        let folded = Diff::new(path("merged")).ranges(CONTENTS.folded.ranges());
        for (name, member) in
            [("image", Member::image(path("source"))), ("diff", Member::diff(folded))]
        {
            let archive = path(&format!("{name}.tzst"));
            holecopy::pack(&[member.name("result")], &archive, &PackOptions::new()).unwrap();
        }
        let mut parent = path("source");
        for (number, model) in CONTENTS.diffs.iter().enumerate() {
            let diff = model.create(path(&format!("sealed{number}")));
            let options = SealOptions::new().parent(parent.into());
            holecopy::seal(diff.diff().ranges(diff.ranges()), &options).unwrap();
            set_mode(&diff, 0o654);
            parent = diff.path;
        }
        fs::hard_link(path("tree/etc/hosts"), path("tree/hosts")).unwrap();
        symlink("etc/hosts", path("tree/link")).unwrap();
        rustix::fs::mknodat(CWD, path("tree/etc/pipe"), FileType::Fifo, 0o644.into(), 0).unwrap();
        set_mode(path("tree/etc"), 0o705);
        scene
    }

    /// Of the diffs, the first has its own map, the second is packed, and the third is dense.
    pub fn input_files() -> Vec<(String, Model)> {
        let Contents { source, diffs: [own, packed, dense], merged, tree, .. } = &*CONTENTS;
        let files = [
            ("source".to_owned(), source.clone()),
            ("merged".to_owned(), merged.clone()),
            ("diff0".to_owned(), own.clone()),
            ("diff1".to_owned(), packed.packed().0),
            ("diff2".to_owned(), dense.clone().zeros(0, 64 * KIB)),
        ];
        let tree = tree.iter().map(|(name, model)| (format!("tree/{name}"), model.clone()));
        files.into_iter().chain(tree).collect()
    }

    /// The job reads through this mount of the scene's root.
    pub fn reading_through(mut self, mount: &Path) -> Self {
        self.seen.0 = mount.join("in");
        self
    }

    /// The job writes through this mount of the scene's root.
    pub fn writing_through(mut self, mount: &Path) -> Self {
        self.seen.1 = mount.join("out");
        self
    }

    /// The job goes through no mount.
    pub fn direct(&self) -> Self {
        Self { seen: (self.inputs.clone(), self.outputs.clone()), ..self.clone() }
    }

    /// The same inputs, with outputs of its own.
    pub fn for_caller(&self, number: usize) -> Self {
        let outputs = self.outputs.with_extension(number.to_string());
        Self { seen: (self.seen.0.clone(), outputs.clone()), outputs, ..self.clone() }
    }

    /// The same inputs, with the outputs on another filesystem.
    pub fn with_outputs_in(self, root: &Path) -> Self {
        Self { outputs: root.join("out"), ..self }.writing_through(root)
    }

    /// Where the job finds an input.
    pub fn seen_input(&self, name: &str) -> PathBuf {
        self.seen.0.join(name)
    }

    pub fn result(&self) -> PathBuf {
        self.outputs.join("result")
    }

    /// What the job's result holds before it runs, if that is a file.
    pub fn before(job: &Job) -> Option<&'static Model> {
        match job.operation() {
            Operation::MergeInPlace | Operation::DigHoles => Some(&CONTENTS.source),
            Operation::Seal => Some(&CONTENTS.folded),
            Operation::CopyFd | Operation::CopyRanges => Some(&CONTENTS.old),
            _ if job.makes_a_file() && job.overwrites() => Some(&CONTENTS.old),
            _ => None,
        }
    }

    /// Puts the outputs as they are before the job.
    pub fn reset(&self, job: &Job) {
        if self.outputs.exists() {
            fs::remove_dir_all(&self.outputs).unwrap();
        }
        fs::create_dir(&self.outputs).unwrap();
        if let Some(model) = Self::before(job) {
            model.create(self.result());
        } else if job.overwrites() {
            fs::create_dir(self.result()).unwrap();
            CONTENTS.old.create(self.result().join("disk"));
            fs::write(self.result().join("bystander"), "").unwrap();
        }
    }

    pub fn run(&self, job: &Job) -> Result<Done> {
        self.prepare(job)()
    }

    /// Opens what the job needs open. What is left makes no system call but the library's.
    pub fn prepare<'a>(&self, job: &'a Job) -> Box<dyn FnMut() -> Result<Done> + Send + 'a> {
        let input = |name: &str| self.seen_input(name);
        let (source, result) = (input("source"), self.seen.1.join("result"));
        let open =
            || (File::open(&source).unwrap(), File::options().write(true).open(&result).unwrap());
        let done = |metadata_skipped| Done { metadata_skipped, ..Done::default() };
        let mut diffs = vec![
            Diff::new(input("diff0")),
            Diff::new(input("diff1")).ranges(CONTENTS.diffs[1].packed().1),
            Diff::new(input("diff2")).map_file(input("diff2.json")),
        ];
        if self.seen.0 != self.inputs {
            diffs[0].ranges = Some(CONTENTS.diffs[0].ranges());
        }
        let archive = input(if job.has_archived_diff() { "diff.tzst" } else { "image.tzst" });
        if job.has_archived_diff() {
            diffs = vec![Diff::new(&archive).archive()];
        } else if job.has("sealed") {
            diffs = (0..3).map(|number| Diff::new(input(&format!("sealed{number}")))).collect();
        }
        match job.operation() {
            Operation::CopyFile => Box::new(move || {
                Ok(done(
                    holecopy::copy_file(&source, &result, &job.copy_options())?.metadata_skipped,
                ))
            }),
            Operation::CopyFd => {
                let (from, to) = open();
                Box::new(move || {
                    holecopy::copy_fd(&from, &to, &job.copy_options()).map(|_| done(0))
                })
            }
            Operation::CopyRanges => {
                let (from, to) = open();
                Box::new(move || {
                    holecopy::copy_ranges(&from, &to, &RANGES, &job.copy_options()).map(|_| done(0))
                })
            }
            Operation::CopyTree => {
                let tree = input("tree");
                Box::new(move || {
                    let report = holecopy::copy_tree(&tree, &result, &job.tree_options())?;
                    Ok(Done { entries_skipped: report.skipped, ..done(report.metadata_skipped) })
                })
            }
            Operation::Merge => Box::new(move || {
                let report = holecopy::merge(&source, &diffs, &result, &job.merge_options())?;
                Ok(done(report.metadata_skipped))
            }),
            Operation::MergeInPlace => Box::new(move || {
                holecopy::merge_in_place(&result, &diffs, &job.merge_options()).map(|_| done(0))
            }),
            Operation::WriteMap => Box::new(move || {
                let mut done = Done::default();
                holecopy::write_map(&diffs[0].path, &mut done.map, &holecopy::MapOptions::new())?;
                Ok(done)
            }),
            _ => {
                let merged = input("merged");
                Box::new(move || snapshots::run(job, [&source, &merged, &archive, &result], &diffs))
            }
        }
    }
}
