//! Inputs that are written, cut or extended while a job reads them.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Once;

use holecopy::faults::{self, Fault};
use holecopy::{CopyOptions, ErrorKind, copy_file};
use holecopy_tests::{KIB, MIB, Model, PAGE, TMPFS, or_skip};

use crate::job::{Job, Operation};
use crate::scene::{CONTENTS, Scene, create_old};
use crate::served::Served;
use crate::support::{Tally, at_call, ensure, numbering_calls};
use crate::verdict::{End, holds};

#[derive(Clone, Copy, Debug)]
enum Change {
    Write,
    Cut,
    Extend,
}

const CHANGES: [Change; 3] = [Change::Write, Change::Cut, Change::Extend];

impl Change {
    fn apply(self, path: &Path) {
        let file = File::options().write(true).open(path).unwrap();
        let length = file.metadata().unwrap().len();
        match self {
            // At both ends, so that a copy that has one and not the other is seen to be torn.
            Self::Write => {
                [0, length - 3].iter().for_each(|&at| file.write_all_at(b"new", at).unwrap());
            }
            Self::Cut => file.set_len(length / 2).unwrap(),
            Self::Extend => file.write_all_at(b"more", length + PAGE).unwrap(),
        }
    }
}

/// Runs the job, and changes `path` just before the job first writes any data.
fn run_with_change(
    scene: &Scene,
    job: &Job,
    path: PathBuf,
    change: Change,
) -> holecopy::Result<crate::scene::Done> {
    let once = Once::new();
    let hook = move |_, call| {
        if matches!(call, "pwrite" | "copy_file_range") {
            once.call_once(|| change.apply(&path));
        }
        Fault::None
    };
    scene.reset(job);
    numbering_calls(hook, scene.prepare(job))
}

#[test]
fn a_change_to_any_input_of_a_job_is_an_error_that_says_so() {
    let mount = or_skip!(TMPFS.mount());
    let served = or_skip!(Served::mount(&mount, ""));
    let (local, mut tally) = (Scene::create(&mount), Tally::default());
    let originals = Scene::input_files();
    // Through the server, the change is another client's: the kernel's cache does not show it.
    for (place, scene) in [("locally", local.clone()), ("on a server", served.show(&local))] {
        for job in Job::portable() {
            let inputs: &[&str] = match job.operation() {
                // An archive's digests stand guard over it.
                Operation::Unpack => continue,
                _ if job.has_archived_diff() || job.has("sealed") => continue,
                Operation::MakeDiff => &["merged"],
                Operation::Merge => &["source", "diff0", "diff1", "diff2"],
                Operation::MergeInPlace => &["diff0", "diff1", "diff2"],
                Operation::CopyTree | Operation::DigHoles | Operation::Seal => continue,
                _ if job.only_reads() => continue,
                _ => &["source"],
            };
            for (name, model) in originals.iter().filter(|(name, _)| inputs.contains(&&**name)) {
                for change in CHANGES {
                    let outcome = run_with_change(&scene, &job, scene.inputs.join(name), change);
                    create_old(model, scene.inputs.join(name));
                    let verdict = match &outcome {
                        Err(error) if error.kind() == ErrorKind::SourceChanged => {
                            // What was merged in place may hold the changed bytes.
                            scene.judge_remains(
                                &job,
                                if job.operation() == Operation::MergeInPlace {
                                    End::Death
                                } else {
                                    End::Error
                                },
                            )
                        }
                        other => Err(format!("{place}, {change:?} gave: {other:?}")),
                    };
                    tally.record(format_args!("{job}, {name}"), verdict);
                }
            }
        }
    }
    tally.finish();
}

#[test]
fn a_change_at_any_call_never_gives_a_torn_copy() {
    let mount = or_skip!(TMPFS.mount());
    let (scene, mut tally) = (Scene::create(&mount), Tally::default());
    let (name, in_tree) = &CONTENTS.tree[0];
    for (job, source, copy, model) in [
        ("copy_file workers=1", "source".to_owned(), scene.result(), &CONTENTS.source),
        ("copy_tree workers=1", format!("tree/{name}"), scene.result().join(name), in_tree),
    ] {
        let (job, source) = (Job::new(job), scene.inputs.join(source));
        for change in CHANGES {
            for nth in 0.. {
                create_old(model, &source);
                scene.reset(&job);
                let path = source.clone();
                let (outcome, call) =
                    at_call(nth, move || change.apply(&path), scene.prepare(&job));
                let Some(call) = call else { break };
                tally.count_outcome(&outcome);
                let judge = || {
                    if let Err(error) = &outcome {
                        ensure!(error.kind() == ErrorKind::SourceChanged, "it failed: {error}");
                        ensure!(!copy.exists(), "the copy was left");
                        return Ok(());
                    }
                    let is_new = fs::read(&copy).unwrap() == fs::read(&source).unwrap();
                    if is_new { Ok(()) } else { holds(&copy, model) }
                };
                tally.record(format_args!("{job}, {change:?} at call {nth} ({call})"), judge());
            }
        }
    }
    assert!(tally.counted("source_changed") > 0);
    tally.finish();
}

#[test]
fn allow_changes_accepts_a_live_source_and_adds_no_padding() {
    let mount = or_skip!(TMPFS.mount());
    let scene = Scene::create(&mount);
    let (source, model) = (scene.inputs.join("source"), Model::dense(12 * MIB));
    let old = model.read(0, model.length());
    for job in ["copy_file workers=1", "copy_file workers=3", "copy_fd workers=1"] {
        for change in CHANGES {
            create_old(&model, &source);
            let job = Job::new(job).with("allow_changes=true");
            run_with_change(&scene, &job, source.clone(), change).unwrap();
            let (copy, new) = (fs::read(scene.result()).unwrap(), fs::read(&source).unwrap());
            assert!(copy.len() >= old.len().min(new.len()), "{job}, {change:?}: it is too short");
            let is_known = |(at, byte)| [old.get(at), new.get(at)].contains(&Some(byte));
            assert!(
                copy.iter().enumerate().all(is_known),
                "{job}, {change:?}: it has made-up bytes"
            );
        }
    }
}

#[test]
fn allow_changes_accepts_a_source_that_is_cut_again_and_again() {
    let fs = or_skip!(TMPFS.mount());
    let source = Model::dense(16 * MIB).create(fs.join("source"));
    let file = source.edit();
    let cut_at_each_read = move |call| {
        if call == "pread" {
            file.set_len(file.metadata().unwrap().len() - 1000).unwrap();
        }
        Fault::None
    };
    let options = CopyOptions::new().allow_changes(true).workers(1);
    faults::with(cut_at_each_read, || copy_file(&source, fs.join("copy"), &options)).unwrap();
    let copy = fs::read(fs.join("copy")).unwrap();
    assert!(copy.len() as u64 > 15 * MIB && copy == source.read(0, copy.len() as u64));
    assert_eq!(copy.len() as u64, source.open().metadata().unwrap().len());
}

#[test]
fn allow_changes_copies_all_of_a_small_file_that_has_grown() {
    let fs = or_skip!(TMPFS.mount());
    for (before, after) in [(0, 10), (100, 200), (100, 300 * KIB), (200 * KIB, 400 * KIB)] {
        let whole = Model::dense(after);
        let source = Model::new(0).bytes(0, &whole.read(0, before)).create(fs.join("source"));
        let (file, grown) = (source.edit(), whole.clone());
        let grow_at_the_first_read = move |call| {
            if call == "pread" && file.metadata().unwrap().len() == before {
                grown.write_runs(&file);
            }
            Fault::None
        };
        let options = CopyOptions::new().allow_changes(true).overwrite(true);
        faults::with(grow_at_the_first_read, || copy_file(&source, fs.join("copy"), &options))
            .unwrap();
        whole.assert_content(fs.join("copy"));
    }
}
