//! An `unpack` that fails leaves none of the folders that it made, and all the others.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use holecopy::faults::{self, Fault};

use super::*;

const NAMES: [&str; 3] = ["new/deep/x", "old/empty/new/y", "old/z"];
const BEFORE: [&str; 2] = ["old/", "old/empty/"];

fn with_old_folders(home: &Path) -> PathBuf {
    let out = new_directory(home, "out");
    fs::create_dir_all(out.join("old/empty")).unwrap();
    out
}

/// On FUSE the files have hidden names meanwhile.
#[test]
fn damage_leaves_the_directory_as_it_was() {
    as_anyone_on([TMPFS, BINDFS], |home| {
        let (out, own, other) = (with_old_folders(home), ours(&NAMES), theirs(&NAMES));
        let mut flipped = own.clone();
        flipped[own.windows(6).rposition(|it| it == b"old/z\0").unwrap()] ^= 1;
        let cuts = (700..own.len()).step_by(1500).map(|it| &own[..it]);
        for archive in cuts.chain([&flipped, &other[..other.len() - 1100]]) {
            let error = restore(archive, &out, &foreign()).unwrap_err();
            assert!(matches!(error.kind(), ErrorKind::InvalidArchive | ErrorKind::DigestMismatch));
            assert_eq!(listing(&out), BEFORE, "{error}");
        }
        restore(&own, &out, &foreign()).unwrap();
        NAMES.iter().for_each(|it| assert_eq!(fs::read_to_string(out.join(it)).unwrap(), *it));
    });
}

#[test]
fn so_does_a_cancel_or_a_failure_at_any_call() {
    let home = or_skip!(TMPFS.mount());
    let listed = theirs(&[&["new/", "void/"], &NAMES[..]].concat());
    for (archive, cancels) in
        [(&ours(&NAMES), false), (&ours(&NAMES), true), (&listed, false), (&listed, true)]
    {
        let mut failures = 0;
        for nth in 0.. {
            let (out, token, calls) =
                (with_old_folders(&home), CancelToken::new(), Arc::new(AtomicU64::new(0)));
            let (options, counted) =
                (foreign().sync(SyncMode::End).cancel(token.clone()), calls.clone());
            let hook = move |_| match (counted.fetch_add(1, Relaxed) == nth, cancels) {
                (false, _) => Fault::None,
                (true, false) => Fault::Fail(libc::EIO),
                (true, true) => {
                    token.cancel();
                    Fault::None
                }
            };
            match faults::with(hook, || restore(archive, &out, &options)) {
                Err(error) if error.kind() != ErrorKind::NotDurable => {
                    assert_eq!(listing(&out), BEFORE, "at call {nth}: {error}");
                    failures += 1;
                }
                _ => NAMES
                    .iter()
                    .for_each(|it| assert_eq!(fs::read_to_string(out.join(it)).unwrap(), *it)),
            }
            if calls.load(Relaxed) <= nth {
                break;
            }
        }
        assert!(failures > 20, "{failures}");
    }
}

#[test]
fn a_name_that_is_taken_meanwhile_stays_with_its_folder() {
    let home = scratch();
    let (out, archive) = (with_old_folders(home.path()), ours(&NAMES));
    let take = || fs::write(out.join(NAMES[1]), "another's").unwrap();
    let options = foreign().in_memory(vec![NAMES[2].into()]).on_bytes(|_| take());
    assert_fails(restore(&archive, &out, &options), ErrorKind::Exists);
    assert_eq!(listing(&out), ["old/", "old/empty/", "old/empty/new/", NAMES[1]]);
    assert_eq!(fs::read(out.join(NAMES[1])).unwrap(), b"another's");
}

#[test]
fn the_error_names_a_replaced_file_with_its_folder() {
    let home = scratch();
    let (out, archive) = (home.path(), ours(&["a/x", "b/x", "state"]));
    restore(&archive, out, &foreign()).unwrap();
    let block =
        || fs::remove_file(out.join("b/x")).and_then(|()| fs::create_dir(out.join("b/x"))).unwrap();
    let options = foreign().overwrite(true).in_memory(vec!["state".into()]).on_bytes(|_| block());
    assert_mentions(&restore(&archive, out, &options).unwrap_err(), &["already replaced: a/x"]);
}

#[test]
fn a_folder_that_the_user_may_not_write_is_named() {
    let home = or_skip!(TMPFS.mount());
    let out = with_old_folders(&home);
    set_mode(&out, 0o777);
    let result = as_user(|| restore(&ours(&NAMES), &out, &foreign()));
    assert_mentions(&assert_fails(result, ErrorKind::PermissionDenied), &["old/empty/new"]);
    assert_eq!(listing(&out), BEFORE);
}
