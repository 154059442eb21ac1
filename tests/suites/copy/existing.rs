//! The options of `copy_file` for what stands at its two paths.

use std::fs;
use std::os::unix::fs::symlink;

use holecopy::Preserve;
use holecopy_tests::*;

use crate::{copy, defaults};

#[test]
fn no_clobber_leaves_a_file_that_appears_during_the_copy() {
    let directory = scratch();
    let (from, to) = (directory.path().join("from"), directory.path().join("to"));
    fs::write(&from, "new").unwrap();
    let appear = |progress: &holecopy::Progress| {
        if progress.phase == holecopy::Phase::Copy {
            fs::write(&to, "mine").unwrap()
        }
    };
    assert!(copy(&from, &to, crate::no_clone().no_clobber(true).progress(appear)).left_alone);
    assert_eq!(fs::read(&to).unwrap(), b"mine");
}

#[test]
fn keep_symlink_copies_a_dangling_link_and_a_plain_file() {
    let directory = scratch();
    let [link, file, first, second] =
        ["link", "file", "1", "2"].map(|it| directory.path().join(it));
    symlink("nowhere", &link).unwrap();
    fs::write(&file, "data").unwrap();
    let options = defaults().keep_symlink(true).preserve(Preserve::ACLS | Preserve::IF_POSSIBLE);
    copy(&link, &first, options.clone());
    copy(&file, &second, options);
    assert_eq!(fs::read_link(first).unwrap().as_os_str(), "nowhere");
    assert_eq!(fs::read(second).unwrap(), b"data");
}
