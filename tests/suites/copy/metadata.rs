//! What a single file keeps besides its bytes.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::Path;

use holecopy::{ErrorKind, Preserve, copy_file};
use holecopy_tests::*;

use crate::{copy, defaults};

/// A file of another user, with an old mtime and an xattr. tmpfs has no `user.` ones before 6.6.
fn decorated(path: &Path, mode: u32) -> Sample {
    let source = Model::dense(PAGE).create(path);
    chown(path, Some(77), Some(88)).unwrap();
    set_xattr(path, "trusted.origin", b"guest");
    set_mode(path, mode);
    backdate(path);
    source
}

#[test]
fn each_kind_of_metadata_is_kept_only_when_asked_for() {
    let (mode, owner, times, xattrs) =
        (Preserve::MODE, Preserve::OWNER, Preserve::TIMES, Preserve::XATTRS);
    on_each(LOCAL, |fs| {
        let source = decorated(&fs.join("source"), 0o707);
        let asked =
            [Preserve::NONE, mode, owner, times, xattrs, Preserve::HARDLINKS, Preserve::ALL];
        for (index, preserve) in asked.map(Some).into_iter().chain([None]).enumerate() {
            let (destination, mut options) = (fs.join(index.to_string()), defaults());
            options.preserve = preserve;
            with_umask(0o027, || copy(&source, &destination, options));
            let (status, kept) = (fs::metadata(&destination).unwrap(), preserve.unwrap_or(mode));
            // Unasked, the mode loses what it would give to the members of the source's group.
            let expected =
                preserve.map_or(0o700, |it| if it.contains(mode) { 0o707 } else { 0o640 });
            assert_eq!(mode_of(&destination), expected);
            assert_eq!((status.uid(), status.gid()) == (77, 88), kept.contains(owner));
            assert_eq!(status.mtime_nsec() == 123_456_789, kept.contains(times));
            assert_eq!(xattr(&destination, "trusted.origin").is_some(), kept.contains(xattrs));
        }
    });
}

#[test]
fn the_mode_option_beats_the_source_and_the_umask() {
    as_anyone_on([EXT4], |directory| {
        let source = Model::dense(PAGE).create(directory.join("source"));
        for mode in [0, 0o400, 0o666, 0o2755] {
            let destination = directory.join(mode.to_string());
            with_umask(0o077, || copy(&source, &destination, defaults().mode(mode)));
            assert_eq!(mode_of(destination), mode);
        }
    });
}

#[test]
fn setuid_and_capabilities_survive_with_the_owner() {
    on_each(LOCAL, |fs| {
        let source = decorated(&fs.join("source"), 0o6755);
        run("setcap cap_net_raw+p", &[&source]);
        copy(&source, fs.join("copy"), defaults().preserve(Preserve::ALL));
        assert_eq!(mode_of(fs.join("copy")), 0o6755);
        let capability = xattr(&source, "security.capability").unwrap();
        assert_eq!(xattr(fs.join("copy"), "security.capability"), Some(capability));
    });
}

#[test]
fn setuid_never_passes_to_another_owner() {
    let fs = or_skip!(EXT4.mount());
    let source = decorated(&fs.join("source"), 0o6755);
    copy(&source, fs.join("by-root"), defaults());
    as_user(|| copy(&source, fs.join("by-user"), defaults()));
    assert_eq!((mode_of(fs.join("by-root")), mode_of(fs.join("by-user"))), (0o755, 0o755));
}

#[test]
fn metadata_that_was_named_and_cannot_be_kept_fails_the_copy() {
    let (fs, bare) = (or_skip!(EXT4.mount()), or_skip!(RAMFS.mount()));
    let source = decorated(&fs.join("source"), 0o644);
    let owner = defaults().preserve(Preserve::OWNER);
    let result = as_user(|| copy_file(&source, fs.join("copy"), &owner));
    assert_eq!(assert_fails(result, ErrorKind::PermissionDenied).operation(), "chown");
    assert_eq!(names_in(&fs), ["source"]);

    let result = copy_file(&source, bare.join("copy"), &defaults().preserve(Preserve::XATTRS));
    let error = assert_fails(result, ErrorKind::Unsupported);
    assert_eq!((error.operation(), error.xattr()), ("set_xattr", Some("trusted.origin".as_ref())));
    assert!(names_in(&bare).is_empty());
}

#[test]
fn an_ordinary_user_keeps_the_xattrs_of_a_read_only_file() {
    as_anyone_on([EXT4], |directory| {
        let source = Model::dense(PAGE).create(directory.join("source"));
        set_xattr(&source, "user.origin", b"guest");
        run("setfacl -m u:77:r", &[&source]);
        set_mode(&source, 0o440);
        copy(&source, directory.join("copy"), defaults().preserve(Preserve::ALL));
        for name in ["user.origin", "system.posix_acl_access"] {
            assert_eq!(xattr(directory.join("copy"), name), Some(xattr(&source, name).unwrap()));
        }
        assert_eq!(mode_of(directory.join("copy")), 0o440);
    });
}
