//! An archive's file that is written while it is read.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::{new_directory, packed};

/// Changes a byte of the data, further on than a job has read when it shows the first member.
fn rewrite(archive: &Path) {
    File::options().write(true).open(archive).unwrap().write_all_at(&[0], 20 * MIB).unwrap();
}

fn cut(archive: &Path) {
    File::options().write(true).open(archive).unwrap().set_len(20 * MIB).unwrap();
}

#[test]
fn the_change_is_blamed_whether_or_not_the_archive_still_looks_sound() {
    let fs = or_skip!(TMPFS.mount());
    let memory = Model::dense(24 * MIB).create(fs.join("memory"));
    let members = [Member::diff(memory.diff())];
    let own = packed(&members, &PackOptions::new().allow_dense_diff(true));
    run("tar -cf", &[&fs.join("foreign"), &"-C", &&*fs, &"memory"]);
    let foreign = std::fs::read(fs.join("foreign")).unwrap();
    let (archive, out) = (fs.join("archive"), new_directory(&fs, "out"));
    let renew = |bytes: &[u8]| {
        std::fs::write(&archive, bytes).unwrap();
        backdate(&archive);
    };

    for change in [rewrite, cut] {
        let all = UnpackOptions::new().allow_foreign(true).workers(1);
        let all = all.on_member(|_| change(&archive));
        let (list, verify) = (all.clone().list(true), all.clone().verify(true));
        for (bytes, options) in
            [(&own, &all), (&own, &list), (&own, &verify), (&foreign, &all), (&foreign, &list)]
        {
            renew(bytes);
            assert_fails(unpack(&archive, &out, options), ErrorKind::SourceChanged);
            assert!(names_in(&out).is_empty());
        }

        renew(&own);
        let options = MergeOptions::new().workers(1).progress(|progress| {
            if progress.phase == Phase::Copy {
                change(&archive);
            }
        });
        let merged = merge(&memory, &[Diff::new(&archive).archive()], out.join("it"), &options);
        assert_fails(merged, ErrorKind::SourceChanged);
    }
}

#[test]
fn a_member_that_changes_while_a_later_one_is_packed_fails_the_job() {
    let home = scratch();
    let first = Model::dense(PAGE).create(home.path().join("first"));
    let second = Model::dense(4 * MIB).create(home.path().join("second"));
    backdate(&first);
    let change = |progress: &holecopy::Progress| {
        if progress.done > PAGE {
            Model::dense(1).write_runs(&first.edit());
        }
    };
    let members = [&first, &second].map(|it| holecopy::Member::image(&it.path));
    let options = holecopy::PackOptions::new().rate_limit(16 * MIB).workers(1).progress(change);
    let error =
        assert_fails(holecopy::pack(&members, &mut Vec::new(), &options), ErrorKind::SourceChanged);
    assert_eq!(error.path(), Some(&*first.path));
}
