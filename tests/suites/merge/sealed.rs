//! A sealed diff has its meaning in its bytes, whatever a tool or a filesystem does to its holes.

use std::fs::{self, File};
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::{assert_always_merges, assert_merges, assert_refused, base_and_diff, defaults};

/// Some pages have changed, and some were cleared.
fn changes() -> Model {
    Model::new(2 * MIB).data(PAGE, PAGE).zeros(5 * PAGE, PAGE).zeros(MIB, 256 * KIB)
}

/// Has `carry` take a diff to a new path, as `make_diff` makes it and as `seal` leaves a VMM's.
fn assert_survives(home: &Path, carry: impl Fn(&Path, &Path)) {
    let (base, written) = base_and_diff(home, changes());
    let (new, made) = (base.merged(&written).create(home.join("new")), home.join("made"));
    let making = MakeDiffOptions::new().overwrite(true);
    make_diff(Some((&base.path).into()), &new.path, &made, &making).unwrap();
    seal(&written.path, &SealOptions::new().parent((&base.path).into())).unwrap();
    for diff in [made, written.path] {
        let arrived = home.join("arrived");
        carry(&diff, &arrived);
        assert_always_merges(&base, &[Diff::new(&arrived)], defaults(), &new);
        fs::remove_file(arrived).unwrap();
    }
}

/// In each script `$0` is the diff, `$1` its new path, and `$2` and `$3` are on tmpfs and on FUSE.
fn assert_survives_scripts(scripts: &[&str]) {
    let [home, memory, fuse] = [EXT4, TMPFS, BINDFS].map(|it| it.mount());
    let (home, memory, fuse) = (or_skip!(home), or_skip!(memory), or_skip!(fuse));
    for script in scripts {
        println!("{script}");
        assert_survives(&home, |from, to| {
            run("sh -ec", &[script, &from, &to, &memory.join("stop"), &fuse.join("stop")]);
        });
    }
}

#[test]
fn it_survives_tools_that_copy() {
    or_skip!(need_program("rsync"));
    assert_survives_scripts(&[
        r#"cp "$0" "$1""#,
        r#"cp --sparse=always "$0" "$1""#,
        r#"mv "$0" "$2"; mv "$2" "$1""#,
        r#"cat "$0" | cat >"$1""#,
        r#"rsync -S "$0" "$1""#,
        r#"cp "$0" "$3"; cp "$3" "$1""#,
    ]);
}

#[test]
fn it_survives_archivers() {
    or_skip!(need_program("zstd").and(need_program("bsdtar")));
    assert_survives_scripts(&[
        r#"zstd -qf "$0" -o "$2"; zstd -qd "$2" -o "$1""#,
        r#"cd "${0%/*}"; bsdtar -cf "$2" "${0##*/}"; rm "$0"; bsdtar -xSf "$2"; mv "$0" "$1""#,
    ]);
}

#[test]
fn it_survives_our_jobs_that_choose_holes() {
    let (home, fuse) = (or_skip!(EXT4.mount()), or_skip!(BINDFS.mount()));
    assert_survives(&home, |from, to| {
        assert!(dig_holes(from, &DigOptions::new()).unwrap().zero_bytes > 256 * KIB);
        fs::rename(from, to).unwrap();
    });
    assert_survives(&home, |from, to| {
        copy_stream(&mut File::open(from).unwrap(), to, &StreamOptions::new()).unwrap();
    });
    assert_survives(&home, |from, to| {
        let (member, mut bytes) = (Member::image(from).name(to.file_name().unwrap()), Vec::new());
        pack(&[member], &mut bytes, &PackOptions::new()).unwrap();
        unpack(&mut &bytes[..], to.parent().unwrap(), &UnpackOptions::new()).unwrap();
    });
    assert_survives(&home, |from, to| {
        copy_file(from, fuse.join("stop"), &CopyOptions::new().overwrite(true)).unwrap();
        copy_file(fuse.join("stop"), to, &CopyOptions::new()).unwrap();
    });
}

#[test]
fn it_is_written_to_and_merged_from_filesystems_with_no_exact_map() {
    let home = or_skip!(EXT4.mount());
    let (base, diff) = base_and_diff(&home, changes());
    let (new, archive) = (base.merged(&diff).create(home.join("new")), home.join("archive"));
    pack(&[Member::diff(diff.diff()).name("unpacked")], &archive, &PackOptions::new()).unwrap();
    on_each([BINDFS, RAMFS, TMPFS.options("huge=always"), FUSE2FS, NTFS, EXFAT], |fs| {
        let [made, folded, unpacked] = ["made", "folded", "unpacked"].map(|it| fs.join(it));
        make_diff(Some((&base.path).into()), &new.path, &made, &MakeDiffOptions::new()).unwrap();
        fold(&[Diff::new(&made), diff.diff()], &folded, &FoldOptions::new()).unwrap();
        unpack(&archive, fs, &UnpackOptions::new()).unwrap();
        for path in [made, folded, unpacked] {
            diff.assert_sealed(&path);
            assert_merges(&base, &[Diff::new(path)], defaults(), &new);
        }
    });
}

#[test]
fn zeros_that_have_become_holes_are_merged_and_folded_with_clones() {
    on_each(CLONING, |fs| {
        for length in [8 * MIB, 8 * MIB + 100] {
            let pages = Model::new(length).data(MIB, MIB).zeros(2 * MIB, MIB);
            let pages =
                pages.data(3 * MIB, MIB).zeros(5 * MIB, MIB).data(7 * MIB, length - 7 * MIB);
            let base = Model::dense(length).create(fs.join("base"));
            let diffs = [pages.sealed().without_zeros().create(fs.join("diff")).diff()];
            assert_always_merges(&base, &diffs, defaults(), &base.merged(&pages));
            let twin = base.create(fs.join("twin"));
            let report = merge_in_place(&twin, &diffs, &defaults().strategy(Strategy::Runs));
            assert!(report.unwrap().bytes_cloned >= 2 * MIB);

            fold(&diffs, fs.join("folded"), &FoldOptions::new().bare(true).overwrite(true))
                .unwrap();
            pages.assert_map(fs.join("folded"));
            pages.assert_content(fs.join("folded"));
        }
    });
}

#[test]
fn it_is_refused_as_an_image() {
    let home = scratch();
    let (base, diff) = base_and_diff(&home, changes());
    let sealed = changes().sealed().create(home.path().join("sealed"));
    for options in [defaults(), defaults().allow_resize(true).allow_other_base(true)] {
        let error = assert_refused(&sealed, &[diff.diff()], options, ErrorKind::WrongType);
        assert_mentions(&error, &["sealed diff", "fold"]);
    }
    for (old, new) in [(&base.path, &sealed.path), (&sealed.path, &base.path)] {
        let options = MakeDiffOptions::new().allow_resize(true);
        let outcome = make_diff(Some(old.into()), new, home.path().join("out"), &options);
        assert_eq!(assert_fails(outcome, ErrorKind::WrongType).path(), Some(&*sealed.path));
    }
}

/// Never make this file again: it stands for the diffs that users have stored.
#[test]
fn a_diff_of_format_1_opens_in_every_release() {
    let home = scratch();
    let page = |byte| [byte; PAGE as usize];
    let path = home.path().join("diff");
    fs::write(&path, include_bytes!("format-1.diff")).unwrap();
    let stored = Seal::of(&path).unwrap();
    assert!(stored.check_pages.len() == 2 && stored.ids[1] != [0; 16]);

    let pages = |bytes: [u8; 4]| Model::new(0).bytes(0, &bytes.map(page).concat());
    let base = pages(*b"aPcd").create(home.path().join("base"));
    assert_always_merges(&base, &[Diff::new(&path)], defaults(), &pages(*b"aP\0D"));
    let without_parent = pages(*b"abcd").create(home.path().join("base"));
    assert_refused(&without_parent, &[Diff::new(&path)], defaults(), ErrorKind::WrongBase);
}
