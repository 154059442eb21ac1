//! Giving the copy its name: what may be replaced, and what a failure leaves.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::sync::Barrier;
use std::thread;

use holecopy::{ErrorKind, Phase, SyncMode, copy_file};
use holecopy_tests::*;
use rustix::fs::FileType;

use crate::{copy, defaults, no_clone};

/// One filesystem with `O_TMPFILE`, and one with neither that nor `RENAME_NOREPLACE`.
const STAGING: [Fs; 2] = [EXT4, BINDFS];

#[test]
fn a_missing_path_is_named() {
    let directory = scratch();
    let source = Model::dense(1).create(directory.path().join("source"));
    let missing = directory.path().join("missing");
    let result = copy_file(&missing, directory.path().join("copy"), &defaults());
    let error = assert_fails(result, ErrorKind::NotFound);
    assert_eq!((error.operation(), error.errno()), ("open", libc::ENOENT));
    assert_eq!(error.path(), Some(&*missing));

    let result = copy_file(&source, missing.join("copy"), &defaults());
    assert_mentions(&assert_fails(result, ErrorKind::NotFound), &["missing"]);
    assert_fails(copy_file("", &missing, &defaults()), ErrorKind::NotFound);
    assert_fails(copy_file(&source, "", &defaults()), ErrorKind::NotFound);
    assert_eq!(names_in(&directory), ["source"]);
}

#[test]
fn a_name_that_no_file_can_have_is_an_error() {
    let directory = scratch();
    let source = Model::dense(1).create(directory.path().join("source"));
    for name in ["nul\0byte", &"n".repeat(256), "new/", "source/below", ".", ".."] {
        let result = copy_file(&source, directory.path().join(name), &defaults().overwrite(true));
        assert_ne!(result.expect_err(name).kind(), ErrorKind::Internal);
        assert_eq!(names_in(&directory), ["source"]);
    }
}

#[test]
fn a_source_that_is_no_file_is_refused_without_waiting() {
    let fs = or_skip!(TMPFS.mount());
    fs::create_dir(fs.join("directory")).unwrap();
    make_fifo(fs.join("fifo"));
    make_node(fs.join("socket"), FileType::Socket, (0, 0));
    make_node(fs.join("zero"), FileType::CharacterDevice, (1, 5));
    for name in ["directory", "fifo", "socket", "zero"] {
        let result = copy_file(fs.join(name), fs.join("copy"), &defaults());
        assert_eq!(assert_fails(result, ErrorKind::WrongType).path(), Some(&*fs.join(name)));
    }
    assert_eq!(names_in(&fs).len(), 4);
}

#[test]
fn a_symlink_as_the_source_is_followed() {
    let directory = scratch();
    let at = |name| directory.path().join(name);
    let source = Model::dense(PAGE).create(at("source"));
    symlink("source", at("link")).unwrap();
    symlink("circle", at("circle")).unwrap();
    copy(at("link"), at("copy"), defaults());
    assert!(!at("copy").is_symlink());
    source.assert_content(at("copy"));
    assert_fails(copy_file(at("circle"), at("other"), &defaults()), ErrorKind::Loop);
}

#[test]
fn an_existing_destination_stays_untouched() {
    as_anyone_on(STAGING, |directory| {
        let source = Model::dense(MIB).create(directory.join("source"));
        let old = Model::dense(PAGE).create(directory.join("old"));
        symlink("nowhere", directory.join("dangling")).unwrap();
        for name in ["old", "dangling"] {
            let result = copy_file(&source, directory.join(name), &defaults());
            let error = assert_fails(result, ErrorKind::Exists);
            assert_mentions(&error, &[name, "overwrite"]);
            assert_eq!(error.report::<holecopy::CopyReport>().unwrap().bytes_written, 0);
        }
        old.assert_intact();
        assert_eq!(names_in(directory), ["dangling", "old", "source"]);
    });
}

#[test]
fn overwriting_replaces_the_name_and_spares_the_old_file() {
    as_anyone_on([EXT4, XFS, BTRFS, TMPFS], |directory| {
        let source = Model::comb(MIB, 64 * KIB).create(directory.join("source"));
        let old = Model::dense(2 * MIB).create(directory.join("old"));
        set_mode(&old, 0o400);
        let (mut reader, mut seen) = (old.open(), Vec::new());
        copy(&source, &old, defaults().overwrite(true));
        source.assert_same(&old);
        reader.read_to_end(&mut seen).unwrap();
        assert!(seen == old.read(0, 2 * MIB));
        assert_eq!(names_in(directory), ["old", "source"]);
    });
}

#[test]
fn overwriting_replaces_a_symlink_and_refuses_anything_else() {
    on_each(STAGING, |fs| {
        let source = Model::dense(PAGE).create(fs.join("source"));
        let bystander = Model::dense(PAGE).create(fs.join("bystander"));
        symlink("bystander", fs.join("link")).unwrap();
        copy(&source, fs.join("link"), defaults().overwrite(true));
        source.assert_content(fs.join("link"));
        bystander.assert_intact();

        fs::create_dir(fs.join("directory")).unwrap();
        make_fifo(fs.join("fifo"));
        for name in ["directory", "fifo"] {
            let result = copy_file(&source, fs.join(name), &defaults().overwrite(true));
            assert_fails(result, ErrorKind::WrongType);
            assert!(!fs.join(name).is_file());
        }
    });
}

#[test]
fn the_source_under_another_name_is_refused() {
    let fs = or_skip!(EXT4.mount());
    let source = Model::dense(MIB).create(fs.join("source"));
    let bound = Mount::bind(&fs).unwrap();
    fs::hard_link(&source, fs.join("hard")).unwrap();
    symlink("source", fs.join("soft")).unwrap();
    symlink(".", fs.join("here")).unwrap();
    let names = ["source", "hard", "soft", "here/source"].map(|name| fs.join(name));
    for alias in names.into_iter().chain([bound.join("source")]) {
        println!("{}", alias.display());
        assert_fails(copy_file(&source, &alias, &defaults().overwrite(true)), ErrorKind::SameFile);
        assert_fails(copy_file(&alias, &source, &defaults().overwrite(true)), ErrorKind::SameFile);
        source.assert_intact();
    }
}

#[test]
fn a_full_disk_leaves_no_file_and_gives_its_space_back() {
    let directory = scratch();
    let source = Model::dense(24 * MIB).create(directory.path().join("source"));
    on_each([EXT4, XFS, BTRFS.size(256 * MIB), TMPFS.size(16 * MIB), BINDFS], |fs| {
        let old = Model::dense(PAGE).create(fs.join("old"));
        fill_up(fs.lowest(), 8 * MIB);
        for name in ["new", "old"] {
            let result = copy_file(&source, fs.join(name), &defaults().overwrite(true));
            let error = assert_fails(result, ErrorKind::NoSpace);
            assert_eq!((error.errno(), error.path()), (libc::ENOSPC, Some(&*fs.join(name))));
            assert!(error.report::<holecopy::CopyReport>().unwrap().bytes_written < 24 * MIB);
        }
        old.assert_intact();
        assert_eq!(names_in(fs), ["ballast", "old"]);
        assert!(wait_until(|| free_space(fs) >= 7 * MIB));
    });
}

#[test]
fn a_file_too_long_for_the_destination_is_an_error() {
    let (from, to) = (or_skip!(TMPFS.mount()), or_skip!(EXT4.mount()));
    let source = Model::new(17 * TIB).data(0, PAGE).create(from.join("source"));
    let error = copy_file(&source, to.join("copy"), &defaults()).unwrap_err();
    assert_eq!(error.errno(), libc::EFBIG, "{error}");
    assert!(names_in(&to).is_empty());
}

#[test]
fn an_ordinary_user_is_told_which_path_is_closed() {
    let directory = scratch();
    let at = |name| directory.path().join(name);
    as_user(|| {
        let source = Model::dense(PAGE).create(at("source"));
        fs::create_dir(at("closed")).unwrap();
        set_mode(at("closed"), 0o555);
        let result = copy_file(&source, at("closed/copy"), &defaults());
        assert_mentions(&assert_fails(result, ErrorKind::PermissionDenied), &["closed"]);
        set_mode(&source, 0o200);
        let result = copy_file(&source, at("copy"), &defaults());
        assert_mentions(&assert_fails(result, ErrorKind::PermissionDenied), &["source"]);
    });
}

#[test]
fn a_directory_that_cannot_be_listed_takes_a_durable_copy() {
    as_anyone_on([EXT4], |directory| {
        let source = Model::dense(PAGE).create(directory.join("source"));
        set_mode(directory, 0o300);
        copy(&source, directory.join("copy"), defaults().sync(SyncMode::End));
        source.assert_content(directory.join("copy"));
    });
}

#[test]
fn any_name_works_with_the_same_overwrite_rule() {
    as_anyone_on(STAGING, |directory| {
        let [first, second] =
            ["1", "2"].map(|name| Model::dense(PAGE).create(directory.join(name)));
        for name in [&[b'n'; 255][..], b"\xff\n -*"] {
            let destination = directory.join(OsStr::from_bytes(name));
            copy(&first, &destination, defaults());
            assert_fails(copy_file(&second, &destination, &defaults()), ErrorKind::Exists);
            first.assert_content(&destination);
            copy(&second, &destination, defaults().overwrite(true));
            second.assert_content(&destination);
        }
        assert_eq!(names_in(directory).len(), 4);
    });
}

#[test]
fn a_chroot_without_proc_takes_relative_names() {
    let fs = or_skip!(EXT4.mount());
    let source = Model::striped(16 * MIB, 4 * MIB, 2 * MIB).create(fs.join("source"));
    with_umask(0o022, || {
        rustix::process::chroot(&*fs).unwrap();
        rustix::process::chdir("/").unwrap();
        copy("source", "by-root", defaults());
        as_user(|| {
            copy("source", "by-user", defaults().cache(holecopy::Cache::Bypass));
            assert_fails(copy_file("source", "by-user", &defaults()), ErrorKind::Exists);
            copy("source", "by-user", defaults().overwrite(true));
        });
    });
    assert_eq!(names_in(&fs), ["by-root", "by-user", "source"]);
    source.assert_same(fs.join("by-root"));
    source.assert_same(fs.join("by-user"));
}

#[test]
fn of_callers_that_race_for_one_name_one_wins_whole() {
    on_each(STAGING, |fs| {
        let sources = ["a", "b", "c", "d"].map(|name| Model::dense(MIB).create(fs.join(name)));
        // All have seen that the name is free before any of them can take it.
        let all_started = Barrier::new(sources.len());
        let race = |source| {
            let once = std::sync::Once::new();
            let options = no_clone().progress(|progress| {
                if progress.phase == Phase::Copy {
                    once.call_once(|| _ = all_started.wait());
                }
            });
            copy_file(source, fs.join("prize"), &options)
        };
        let results = thread::scope(|scope| {
            let racers = sources.each_ref().map(|source| scope.spawn(move || race(source)));
            racers.map(|racer| racer.join().unwrap())
        });
        assert_eq!(results.iter().filter(|result| result.is_ok()).count(), 1, "{results:?}");
        for (source, result) in sources.iter().zip(results) {
            match result {
                Ok(_) => source.assert_content(fs.join("prize")),
                lost => drop(assert_fails(lost, ErrorKind::Exists)),
            }
        }
        assert_eq!(names_in(fs), ["a", "b", "c", "d", "prize"]);
    });
}

#[test]
fn a_copy_under_way_has_no_name_or_a_hidden_private_one() {
    for (kind, hidden_names) in [(EXT4, 0), (BINDFS, 1)] {
        let fs = or_skip!(kind.mount());
        let source = Model::dense(4 * MIB).create(fs.join("source"));
        set_mode(&source, 0o600);
        let seen = std::sync::OnceLock::new();
        let look = || {
            let mut names = names_in(&fs);
            names.retain(|name| name != "source");
            assert!(names.iter().all(|name| mode_of(fs.join(name)) & 0o077 == 0));
            seen.set(names).unwrap();
        };
        let options = no_clone().workers(1).rate_limit(16 * MIB).progress(once_under_way(look));
        copy(&source, fs.join("copy"), options);
        assert_eq!(seen.get().unwrap().len(), hidden_names);
        for name in seen.get().unwrap() {
            let digits = name.strip_prefix(".holecopy-").unwrap().strip_suffix(".tmp").unwrap();
            assert!(digits.len() == 16 && u64::from_str_radix(digits, 16).is_ok(), "{name}");
        }
    }
}

#[test]
fn a_copy_is_durable_when_asked_and_when_it_replaces_a_file() {
    on_each([EXT4, XFS], |fs| {
        let source = Model::comb(4 * MIB, 64 * KIB).create(fs.join("source"));
        File::create(fs.join("replaced")).unwrap().sync_all().unwrap();
        evict(&source);
        for (name, options) in [
            ("end", defaults().sync(SyncMode::End)),
            ("each", no_clone().sync(SyncMode::Each)),
            ("replaced", no_clone().overwrite(true)),
        ] {
            copy(&source, fs.join(name), options);
            fs.cut_power();
            source.assert_same(fs.join(name));
        }
    });
}

#[test]
fn neither_a_fifo_nor_a_character_device_is_replaced_or_written() {
    let fs = or_skip!(TMPFS.mount());
    let source = Model::dense(PAGE).create(fs.join("source"));
    make_fifo(fs.join("fifo"));
    // No driver has this number, and the node is never opened.
    make_node(fs.join("node"), rustix::fs::FileType::CharacterDevice, (240, 0));
    let (copy, stream) = (holecopy::CopyOptions::new(), holecopy::StreamOptions::new());
    let (copy, stream) = (copy.overwrite(true), stream.overwrite(true));
    for (name, kind) in [("fifo", "a FIFO"), ("node", "a character device")] {
        std::os::unix::fs::symlink(name, fs.join("link")).unwrap();
        for path in [fs.join(name), fs.join("link")] {
            for result in [
                copy_file(&source, &path, &copy).map(drop),
                holecopy::copy_stream(&source.open(), &path, &stream).map(drop),
            ] {
                assert_mentions(&assert_fails(result, ErrorKind::WrongType), &[kind]);
            }
        }
        assert!(fs.join("link").is_symlink() && !fs.join(name).is_file());
        assert_eq!(names_in(&fs), ["fifo", "link", "node", "source"]);
        std::fs::remove_file(fs.join("link")).unwrap();
    }
}
