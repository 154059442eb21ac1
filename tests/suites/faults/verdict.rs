//! The contracts, as checks on what a job left.

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use holecopy::*;
use holecopy_tests::{Model, command, data_runs, mode_of, names_in};

use crate::job::{Job, Operation};
use crate::scene::{CONTENTS, Done, Scene, XATTR};
use crate::snapshots::right_answer;
use crate::support::{Verdict, ensure};

/// How a job ended, if not in success.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// It returned an error, and was able to clean up.
    Error,
    /// It returned an error, and removing files failed too.
    ErrorWithoutCleanup,
    /// A kill or a power cut.
    Death,
}

fn is_staging_name(name: &str) -> bool {
    let digits = name.strip_prefix(".holecopy-").and_then(|rest| rest.strip_suffix(".tmp"));
    digits.is_some_and(|hex| hex.len() == 16 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

pub fn holds(path: &Path, model: &Model) -> Verdict {
    ensure!(path.is_file(), "{} is missing", path.file_name().unwrap().display());
    let name = path.file_name().unwrap().display();
    model.difference(path).map_or(Ok(()), |how| Err(format!("{name} is wrong: {how}")))
}

fn only_names(directory: &Path, known: &[&str], staging_too: bool) -> Verdict {
    for name in names_in(directory) {
        let allowed = known.contains(&&*name) || staging_too && is_staging_name(&name);
        ensure!(allowed, "a file was left behind: {name}");
    }
    Ok(())
}

/// `seen` is where the job read the source: the test filesystem shows no xattrs.
fn same_metadata(source: &Path, seen: &Path, copy: &Path) -> Verdict {
    let has_xattrs = source == seen;
    let describe = |path: &Path| {
        let (status, mut value) = (fs::symlink_metadata(path).unwrap(), [0; 16]);
        let xattr = rustix::fs::lgetxattr(path, XATTR, &mut value).map(|_| value);
        let xattr = has_xattrs.then_some(xattr);
        (status.mode(), status.uid(), status.mtime(), status.mtime_nsec(), xattr)
    };
    let (wanted, found, name) = (describe(source), describe(copy), source.file_name().unwrap());
    ensure!(wanted == found, "{name:?} lost metadata, uncounted: {found:?} for {wanted:?}");
    Ok(())
}

/// What a file's result holds after the job.
pub fn after(job: &Job) -> &'static Model {
    match job.operation() {
        Operation::CopyRanges => &CONTENTS.old_with_ranges,
        Operation::Merge | Operation::MergeInPlace => &CONTENTS.merged,
        Operation::MakeDiff | Operation::Fold | Operation::Seal => &CONTENTS.folded,
        Operation::Unpack if job.has_archived_diff() => &CONTENTS.folded,
        _ => &CONTENTS.source,
    }
}

fn is_whole(job: &Job, result: &Path) -> Verdict {
    if job.seals() {
        ensure!(result.is_file(), "the diff is missing");
        return after(job)
            .sealed_difference(result)
            .map_or(Ok(()), |how| Err(format!("the diff is wrong: {how}")));
    } else if job.operation() != Operation::Pack {
        return holds(result, after(job));
    }
    let (tar, model) = (command("tar -xOf", &[&result, &"source"]).output().unwrap(), after(job));
    let is_right = tar.status.success() && tar.stdout == model.read(0, model.length());
    ensure!(is_right, "tar does not restore the archive");
    Ok(())
}

impl Scene {
    /// The right bytes, or an error with the contract kept.
    pub fn judge(&self, job: &Job, outcome: &holecopy::Result<Done>, end: End) -> Verdict {
        match outcome {
            Ok(done) => self.judge_success(job, done, end),
            Err(error) => {
                self.judge_error(job, error, end).map_err(|how| format!("{how} ({error})"))
            }
        }
    }

    /// The right bytes, and no error.
    pub fn demand_success(&self, job: &Job, outcome: &holecopy::Result<Done>) -> Verdict {
        let done = outcome.as_ref().map_err(|error| format!("it failed: {error}"))?;
        self.judge_success(job, done, End::Error)
    }

    fn judge_success(&self, job: &Job, done: &Done, end: End) -> Verdict {
        let (result, staging_too) = (self.result(), end != End::Error);
        only_names(&self.outputs, &["result"], staging_too)?;
        match job.operation() {
            Operation::WriteMap => judge_map(&done.map),
            _ if job.only_reads() => {
                ensure!(done.answer == right_answer(job), "a wrong answer: {}", done.answer);
                Ok(())
            }
            Operation::CopyTree => self.judge_whole_tree(job, done, staging_too),
            operation => {
                is_whole(job, &result)?;
                if job.needs_exact_map() && !job.seals() {
                    ensure!(data_runs(&result) == after(job).runs(), "the map is not exact");
                }
                if done.metadata_skipped > 0 {
                    return Ok(());
                }
                if job.value("preserve") == Some(Preserve::ALL) {
                    same_metadata(
                        &self.inputs.join("source"),
                        &self.seen_input("source"),
                        &result,
                    )?;
                }
                let is_new =
                    matches!(operation, Operation::CopyFile | Operation::Merge | Operation::Unpack);
                ensure!(!is_new || mode_of(&result) == 0o654, "the mode was lost, uncounted");
                Ok(())
            }
        }
    }

    fn judge_whole_tree(&self, job: &Job, done: &Done, staging_too: bool) -> Verdict {
        let root = self.result();
        for (name, model) in &CONTENTS.tree {
            holds(&root.join(name), model)?;
        }
        holds(&root.join("hosts"), &CONTENTS.tree[2].1)?;
        self.judge_tree_names(job, staging_too)?;
        let target = fs::read_link(root.join("link"));
        ensure!(target.is_ok_and(|it| it == Path::new("etc/hosts")), "the symlink is wrong");
        let pipe = fs::metadata(root.join("etc/pipe")).is_ok_and(|it| it.file_type().is_fifo());
        ensure!(pipe || done.entries_skipped == 1, "the FIFO is missing, uncounted");
        if done.metadata_skipped == 0 {
            let links = fs::metadata(root.join("hosts")).unwrap().nlink();
            ensure!(links == 2 || staging_too, "the hard link was lost, uncounted");
            for name in ["disk", "empty", "hosts", "link", "etc", "etc/hosts"] {
                let entry = format!("tree/{name}");
                same_metadata(
                    &self.inputs.join(&entry),
                    &self.seen_input(&entry),
                    &root.join(name),
                )?;
            }
        }
        Ok(())
    }

    fn judge_tree_names(&self, job: &Job, staging_too: bool) -> Verdict {
        let root = self.result();
        ensure!(root.join("bystander").exists() == job.overwrites(), "a bystander was deleted");
        let top = ["disk", "empty", "etc", "hosts", "link", "bystander"];
        [(root.join("etc"), &["hosts", "pipe"][..]), (root, &top)]
            .iter()
            .filter(|(directory, _)| directory.exists())
            .try_for_each(|(directory, known)| only_names(directory, known, staging_too))
    }

    fn judge_error(&self, job: &Job, error: &Error, end: End) -> Verdict {
        ensure!(error.kind() != ErrorKind::Internal && error.errno() > 0, "a malformed error");
        let has_report = match job.operation() {
            Operation::CopyTree => error.report::<holecopy::TreeReport>().is_some(),
            Operation::Merge | Operation::MergeInPlace => {
                error.report::<holecopy::MergeReport>().is_some()
            }
            Operation::MakeDiff => error.report::<DiffReport>().is_some(),
            Operation::Fold => error.report::<FoldReport>().is_some(),
            Operation::Seal => error.report::<SealReport>().is_some(),
            Operation::Compare => error.report::<CompareReport>().is_some(),
            Operation::Digest => error.report::<DigestReport>().is_some(),
            Operation::DigHoles => error.report::<DigReport>().is_some(),
            Operation::CopyStream => error.report::<StreamReport>().is_some(),
            Operation::Pack => error.report::<PackReport>().is_some(),
            Operation::Unpack => error.report::<UnpackReport>().is_some(),
            Operation::Usage => error.report::<UsageReport>().is_some(),
            Operation::WriteMap => error.report::<holecopy::MapReport>().is_some(),
            _ => error.report::<holecopy::CopyReport>().is_some(),
        };
        ensure!(has_report, "the error has no report");
        if error.kind() == ErrorKind::NotDurable {
            let lenient = Done { metadata_skipped: 1, entries_skipped: 1, ..Done::default() };
            return self.judge_success(job, &lenient, end);
        }
        self.judge_remains(job, end)
    }

    /// What is left after a job that did not succeed. A job that works in place is run again.
    pub fn judge_remains(&self, job: &Job, end: End) -> Verdict {
        let result = self.result();
        only_names(&self.outputs, &["result"], end != End::Error)?;
        match (job.operation(), Self::before(job)) {
            (Operation::WriteMap, _) => Ok(()),
            _ if job.only_reads() => Ok(()),
            (Operation::DigHoles, _) => holds(&result, after(job)),
            (Operation::CopyTree, _) => self.judge_partial_tree(job, end),
            (_, before) if job.makes_a_file() => {
                let untouched = before.map_or(!result.exists(), |old| holds(&result, old).is_ok());
                ensure!(untouched || end != End::Error, "an error changed the destination");
                if untouched { Ok(()) } else { is_whole(job, &result) }
            }
            (operation, before) => {
                if operation == Operation::MergeInPlace && end != End::Death {
                    each_byte_is_one_of(&result, before.unwrap(), after(job))?;
                }
                // The faults were on the way to the files, so this run goes straight to them.
                let (scene, job) = (self.direct(), Job::new(&job.to_string()));
                scene
                    .demand_success(&job, &scene.run(&job))
                    .map_err(|how| format!("run again, {how}"))
            }
        }
    }

    fn judge_partial_tree(&self, job: &Job, end: End) -> Verdict {
        self.judge_tree_names(job, end != End::Error)?;
        for (name, model) in &CONTENTS.tree {
            let path = self.result().join(name);
            if job.overwrites() && *name == "disk" {
                holds(&path, &CONTENTS.old).or_else(|_| holds(&path, model))?;
            } else if end == End::Error && path.exists() {
                holds(&path, model)?;
            }
        }
        Ok(())
    }

    /// No job may write to what it reads.
    pub fn judge_inputs(&self) -> Verdict {
        Self::input_files()
            .iter()
            .try_for_each(|(name, model)| holds(&self.inputs.join(name), model))
    }
}

fn each_byte_is_one_of(path: &Path, old: &Model, new: &Model) -> Verdict {
    let [old, new] = [old, new].map(|model| model.read(0, model.length()));
    let found = fs::read(path).unwrap();
    ensure!(found.len() == new.len(), "the base's length changed");
    let blocks = found.chunks(512).zip(old.chunks(512).zip(new.chunks(512)));
    for (found, (old, new)) in blocks.filter(|(found, (old, new))| found != old && found != new) {
        let known = (0..found.len()).all(|at| found[at] == old[at] || found[at] == new[at]);
        ensure!(known, "the base has bytes that are neither old nor new");
    }
    Ok(())
}

fn judge_map(text: &[u8]) -> Verdict {
    let entries: Vec<serde_json::Value> =
        serde_json::from_slice(text).map_err(|error| format!("the map is not JSON: {error}"))?;
    let data = entries.iter().filter(|entry| entry["data"] == true);
    let runs =
        data.map(|entry| (entry["start"].as_u64().unwrap(), entry["length"].as_u64().unwrap()));
    ensure!(runs.eq(CONTENTS.diffs[0].runs()), "the saved map is wrong");
    Ok(())
}
