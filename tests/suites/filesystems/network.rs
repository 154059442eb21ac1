//! Real NFS, SMB and 9p servers. Only a guest of `make test-kernels` runs these tests.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt, chown};
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::survey_writable;

const NFS_4_2: Fs = NFS.options("vers=4.2");
const NFS_4_1: Fs = NFS.options("vers=4.1");
const NFS_3: Fs = NFS.options("vers=3");

#[test]
#[ignore = "needs a guest"]
fn nfs_4_2_on_ext4() {
    survey_writable(&[NFS_4_2], &[]);
}

#[test]
#[ignore = "needs a guest"]
fn other_kinds_of_nfs() {
    let kinds = [NFS_4_2.over(&XFS), NFS_4_1, NFS_4_1.over(&XFS), NFS_3, NFS_3.over(&XFS)];
    survey_writable(&kinds, &[]);
}

#[test]
#[ignore = "needs a guest"]
fn smb() {
    survey_writable(&[SAMBA, SAMBA.over(&BTRFS), KSMBD, KSMBD.over(&XFS)], &[]);
}

#[test]
#[ignore = "needs a guest"]
fn plan_9() {
    survey_writable(&[DIOD], &[]);
}

#[test]
#[ignore = "needs a guest"]
fn an_smb_server_copies_a_dense_file_and_fills_no_sparse_one() {
    on_each([SAMBA, KSMBD], |fs| {
        for (name, model) in
            [("dense", Model::dense(16 * MIB)), ("sparse", Model::comb(16 * MIB, MIB))]
        {
            let (source, copy) = (model.create(fs.under().join(name)), format!("{name}-copy"));
            let report = copy_file(fs.join(name), fs.join(&copy), &CopyOptions::new()).unwrap();
            source.assert_content(fs.under().join(&copy));
            assert!(name == "sparse" || report.bytes_offloaded == 16 * MIB, "{report:?}");
            assert!(allocated(fs.under().join(&copy)) <= source.data_bytes() + MIB, "{report:?}");
        }
    });
}

/// Options under which a copy of 6 MiB outlasts the second for which a client keeps attributes.
fn slow() -> CopyOptions<'static> {
    CopyOptions::new().rate_limit(2 * MIB)
}

#[test]
#[ignore = "needs a guest"]
fn a_file_that_was_just_written_has_not_changed() {
    let home = or_skip!(EXT4.mount());
    on_each([SAMBA, KSMBD, NFS_4_2, NFS_3, DIOD], |fs| {
        let (out, options) = (home.join("out"), slow().overwrite(true));
        let source = Model::dense(6 * MIB).create(fs.join("source"));
        copy_file(&source, &out, &options).unwrap();
        source.assert_content(&out);

        let rewritten = Model::dense(6 * MIB);
        rewritten.write_runs(&source.edit());
        copy_file(&source, &out, &options).unwrap();
        rewritten.assert_content(&out);

        copy_file(&out, fs.join("copy"), &CopyOptions::new()).unwrap();
        copy_file(fs.join("copy"), &out, &options).unwrap();
        rewritten.assert_content(&out);

        let diff = Model::striped(6 * MIB, 2 * MIB, MIB).create(fs.join("diff"));
        let diffs = [diff.diff().ranges(diff.ranges())];
        merge_in_place(&out, &diffs, &MergeOptions::new().rate_limit(MIB)).unwrap();
        rewritten.merged(&diff).assert_content(&out);
    });
}

/// Samba stamps a file anew at each request, until the handle that wrote it has been closed.
#[test]
#[ignore = "needs a guest"]
fn a_file_that_was_just_written_to_samba_is_taken_by_every_job() {
    let (fs, home) = (or_skip!(SAMBA.mount()), or_skip!(EXT4.mount()));
    let diff = Model::comb(2 * MIB, MIB).create(home.join("diff"));
    for round in 0..4 {
        let fresh = |name: &str| Model::dense(2 * MIB).create(fs.join(format!("{name}-{round}")));
        let (source, copy) = (fresh("source"), fs.join(format!("copy-{round}")));
        copy_file(&source, &copy, &CopyOptions::new()).unwrap();
        assert!(compare(&source.path, &copy, &CompareOptions::new()).unwrap().equal);

        let base = fresh("base");
        merge_in_place(&base, &[diff.diff()], &MergeOptions::new()).unwrap();
        base.merged(&diff).assert_content(&base);
    }
}

/// A copy from `fs` fails if its source is written meanwhile, through the directory `writer`.
#[track_caller]
fn assert_writer_is_caught(fs: &Mount, writer: &Path, name: &str, home: &Path) {
    // Once a client has set a file's time, as sizing it does, Samba holds that while it is open.
    let source =
        Sample { path: fs.join(name), ..Model::dense(6 * MIB).create(fs.under().join(name)) };
    let options = slow().progress(once_under_way(|| {
        let file = File::options().write(true).open(writer.join(name)).unwrap();
        // At both ends, so that a copy that has only one of the two is torn.
        file.write_all_at(b"new", 0).unwrap();
        file.write_all_at(b"new", source.length() - 3).unwrap();
    }));
    assert_fails(copy_file(&source, home.join("out"), &options), ErrorKind::SourceChanged);
    assert!(names_in(home).is_empty());
}

#[test]
#[ignore = "needs a guest"]
fn a_client_that_writes_during_the_copy_is_caught() {
    let home = or_skip!(EXT4.mount());
    on_each([SAMBA, KSMBD, NFS_4_2, NFS_3, DIOD], |fs| {
        assert_writer_is_caught(fs, fs, "by-this-client", &home);
        assert_writer_is_caught(fs, &fs.another_client().unwrap(), "by-another-client", &home);
    });
}

/// Samba is not tried: while a client has a file open, it shows no write that bypassed it.
#[test]
#[ignore = "needs a guest"]
fn a_write_to_the_servers_own_disk_during_the_copy_is_caught() {
    let home = or_skip!(EXT4.mount());
    on_each([KSMBD, NFS_4_2, NFS_3, DIOD], |fs| {
        assert_writer_is_caught(fs, fs.under(), "source", &home);
    });
}

#[test]
#[ignore = "needs a guest"]
fn a_full_server_is_left_with_no_file_and_all_its_space() {
    const SMALL: Fs = EXT4.size(64 * MIB);
    let home = or_skip!(EXT4.mount());
    let local = Model::dense(16 * MIB).create(home.join("source"));
    let diff = [Model::comb(16 * MIB, MIB).create(home.join("diff")).diff()];
    // Linux 6.12 may hang on a write that is longer than `wsize`.
    let nfs_short_writes = NFS.options("vers=3,wsize=65536");
    let kinds = [NFS_4_2, NFS_4_1, NFS_3, nfs_short_writes, SAMBA, KSMBD, DIOD];
    on_each(kinds.map(|kind| kind.over(&SMALL)), |fs| {
        let remote = local.create(fs.under().join("source"));
        fill_up(fs.under(), 3 * MIB);
        let (names, space) = (names_in(fs.under()), free_space(fs.under()));
        let assert_clean = |error: Error| {
            // The 9p client of Linux 6.12 may turn a write that the server cut short into EIO.
            let is_9p = run("findmnt -no FSTYPE", &[&fs]).trim() == "9p";
            let kind = error.kind();
            assert!(kind == ErrorKind::NoSpace || is_9p && kind == ErrorKind::Io, "{error}");
            // A client may send its last close, and the removal that waits for it, a moment later.
            wait_until(|| names_in(fs.under()) == names && free_space(fs.under()) >= space);
            assert_eq!(names_in(fs.under()), names);
            assert!(free_space(fs.under()) >= space, "a file without a name holds the space");
        };
        for source in [&local.path, &fs.join("source")] {
            println!("from {}", source.display());
            assert_clean(copy_file(source, fs.join("new"), &CopyOptions::new()).unwrap_err());
            assert_clean(merge(source, &diff, fs.join("new"), &MergeOptions::new()).unwrap_err());
        }
        remote.assert_intact();

        let archive = File::create(fs.join("archive")).unwrap();
        let options = PackOptions::new().compression(Compression::None).sync(SyncMode::End);
        let error = pack(&[Member::image(&local.path)], &archive, &options).unwrap_err();
        archive.set_len(0).unwrap();
        drop(archive);
        fs::remove_file(fs.join("archive")).unwrap();
        assert_clean(error);
    });
}

#[test]
#[ignore = "needs a guest"]
fn a_cancel_leaves_nothing_on_the_server() {
    let home = or_skip!(EXT4.mount());
    let source = Model::dense(16 * MIB).create(home.join("source"));
    on_each([NFS_4_2, NFS_3, SAMBA, KSMBD, DIOD], |fs| {
        let token = CancelToken::new();
        let options = slow().cancel(token.clone()).progress(once_under_way(|| token.cancel()));
        assert_fails(copy_file(&source, fs.join("copy"), &options), ErrorKind::Cancelled);
        assert!(wait_until(|| names_in(fs.under()).is_empty()), "{:?}", names_in(fs.under()));
    });
}

#[test]
#[ignore = "needs a guest"]
fn an_nfs_4_acl_is_a_loss_only_if_it_says_more_than_the_mode() {
    let home = or_skip!(EXT4.mount());
    let all = CopyOptions::new().preserve(Preserve::ALL).overwrite(true);
    on_each([NFS_4_2, NFS_4_1], |fs| {
        let out = home.join("out");
        for mode in [0o644, 0o600, 0o755, 0o640, 0o444, 0o604, 0o070, 0] {
            let name = format!("{mode:o}");
            let source = Model::dense(PAGE).create(fs.under().join(&name));
            chown(&source, Some(77), Some(88)).unwrap();
            set_mode(&source, mode);
            assert!(xattr(fs.join(&name), "system.nfs4_acl").is_some());
            copy_file(fs.join(&name), &out, &all).unwrap();
            source.assert_content(&out);
            assert_eq!((mode_of(&out), fs::metadata(&out).unwrap().uid()), (mode, 77));
        }
        let tree = TreeOptions::new().preserve(Preserve::ALL).overwrite(true);
        assert_eq!(copy_tree(fs, home.join("tree"), &tree).unwrap().metadata_skipped, 0);

        let shared = Model::dense(PAGE).create(fs.under().join("shared"));
        run("setfacl -m u:11:rw", &[&shared]);
        let error = assert_fails(copy_file(fs.join("shared"), &out, &all), ErrorKind::Unsupported);
        assert_eq!(error.xattr(), Some("system.nfs4_acl".as_ref()));
    });
}

#[test]
#[ignore = "needs a guest"]
fn a_diff_on_9p_is_never_exact_whatever_lies_under_it() {
    let home = or_skip!(EXT4.mount());
    let base = Model::dense(2 * MIB).create(home.join("base"));
    on_each([DIOD, DIOD.over(&XFS), DIOD.over(&BTRFS), QEMU_9P], |fs| {
        let diff = Model::comb(2 * MIB, 64 * KIB).create(fs.join("diff"));
        assert_ne!(
            extents(&diff.path, .., &holecopy::ExtentsOptions::new()).unwrap().accuracy(),
            Accuracy::Exact
        );
        let (out, options) = (home.join("out"), MergeOptions::new().overwrite(true));
        assert_fails(merge(&base, &[diff.diff()], &out, &options), ErrorKind::InexactMap);
        assert_fails(write_map(&diff, &mut Vec::new(), &MapOptions::new()), ErrorKind::InexactMap);
        merge(&base, &[diff.diff().ranges(diff.ranges())], &out, &options).unwrap();
        base.merged(&diff).assert_content(&out);
    });
}

#[test]
#[ignore = "needs a guest"]
fn a_tree_with_hard_links_is_copied_from_smb() {
    let home = or_skip!(EXT4.mount());
    on_each([SAMBA, KSMBD], |fs| {
        let (source, copy) = (fs.under().join("tree"), home.join("copy"));
        fs::create_dir(&source).unwrap();
        let file = Model::dense(PAGE).create(source.join("first"));
        (0..40).for_each(|n| fs::hard_link(&file, source.join(n.to_string())).unwrap());
        let report = copy_tree(fs.join("tree"), &copy, &TreeOptions::new()).unwrap();
        assert_eq!((report.files, report.hardlinks), (1, 40));
        file.assert_content(copy.join("39"));
        fs::remove_dir_all(copy).unwrap();
    });
}
