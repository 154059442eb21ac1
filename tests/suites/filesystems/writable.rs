//! A filesystem as the destination, and then as the source.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

use crate::source::{Files, create_tree, read_tree};

/// The cells of the manual's table: map, clones, holes and trees.
pub fn observe(fs: &Mount) -> Option<Vec<String>> {
    let (home, files) = (EXT4.size(128 * MIB).mount()?, Files::new());
    files.create(&home);
    let disk = Sample { path: home.join("disk"), model: files.disk.clone() };
    let diff = Sample { path: home.join("diff"), model: files.diff.clone() };

    copy_into(fs, &disk);
    change_in_place(fs, &disk, &diff);
    let cells = [clones(fs, &disk, &diff), smallest_hole(fs, &home), tree(fs, &home)];
    files.create(fs);
    let accuracy = files.read_from(fs, &home);

    let exact = copy_file(&diff, fs.join("exact"), &CopyOptions::new().sparse(Sparse::Exact));
    if accuracy == "exact" {
        exact.unwrap();
        diff.assert_map(fs.join("exact"));
    } else {
        assert_fails(exact, ErrorKind::InexactMap);
    }
    assert_no_hidden_files(fs);
    Some([accuracy].into_iter().chain(cells).collect())
}

/// The file has these bytes, and on a network mount it has them on the server's disk too.
#[track_caller]
fn assert_stored(model: &Model, fs: &Mount, name: &str) {
    for view in fs.server_disk().into_iter().chain([fs]) {
        model.assert_content(view.join(name));
    }
}

/// Neither a staged file is left, nor the name that NFS gives to one that is removed while open.
fn assert_no_hidden_files(fs: &Mount) {
    for view in fs.server_disk().into_iter().chain([fs]) {
        assert_eq!(run("find", &[view, &"-name", &".holecopy*", &"-o", &"-name", &".nfs*"]), "");
    }
}

fn copy_into(fs: &Mount, disk: &Sample) {
    let copy = fs.join("copy");
    as_user(|| copy_file(disk, &copy, &CopyOptions::new())).unwrap();
    assert_stored(disk, fs, "copy");
    assert_fails(copy_file(disk, &copy, &CopyOptions::new()), ErrorKind::Exists);
    for (cache, sparse) in [(Cache::Keep, Sparse::Never), (Cache::Bypass, Sparse::Always)] {
        let options = CopyOptions::new().overwrite(true).cache(cache).sparse(sparse).workers(3);
        copy_file(disk, &copy, &options).unwrap();
        evict(&copy);
        assert_stored(disk, fs, "copy");
    }
}

fn change_in_place(fs: &Mount, disk: &Sample, diff: &Sample) {
    let target = Model::dense(7 * MIB).create(fs.join("target"));
    let ranges = [Range::new(0, 5, MIB + 5), Range::new(2 * MIB, 2 * MIB, 4 * MIB)];
    copy_ranges(disk.open(), target.edit(), &ranges, &CopyOptions::new()).unwrap();
    assert_stored(&target.with_ranges(disk, &ranges), fs, "target");
    for strategy in [Strategy::Runs, Strategy::Granules] {
        copy_fd(disk.open(), target.edit(), &CopyOptions::new()).unwrap();
        merge_in_place(&target, &[diff.diff()], &MergeOptions::new().strategy(strategy)).unwrap();
        evict(&target);
        assert_stored(&disk.merged(diff), fs, "target");
    }
}

/// Copies and merges within the filesystem.
fn clones(fs: &Mount, disk: &Sample, diff: &Sample) -> String {
    let near = diff.create(fs.join("near")).diff().ranges(diff.ranges());
    merge(fs.join("copy"), &[near], fs.join("merged"), &MergeOptions::new()).unwrap();
    assert_stored(&disk.merged(diff), fs, "merged");
    let report = copy_file(fs.join("copy"), fs.join("clone"), &CopyOptions::new()).unwrap();
    assert_stored(disk, fs, "clone");
    if report.bytes_cloned > 0 { "yes" } else { "no" }.to_owned()
}

/// What each lone page of a copy costs, rounded down to a power of two.
fn smallest_hole(fs: &Mount, home: &Path) -> String {
    let lone_pages = Model::comb(32 * MIB, 4 * MIB).create(home.join("pages"));
    copy_file(&lone_pages, fs.join("pages"), &CopyOptions::new()).unwrap();
    let cost = 1 << (allocated(fs.server_disk().unwrap_or(fs).join("pages")) / 8).ilog2();
    assert_stored(&lone_pages, fs, "pages");
    if let Some(server) = fs.server_disk() {
        holes_stay_within_and_from(fs, server, home);
    }
    match cost {
        ..MIB => format!("{} KiB", cost / KIB),
        _ if cost < 4 * MIB => format!("{} MiB", cost / MIB),
        _ => "no holes".to_owned(),
    }
}

/// A copy that the server may make, or that comes from it, takes no more room than one sent to it.
fn holes_stay_within_and_from(fs: &Mount, server: &Path, home: &Path) {
    let shapes = [Model::striped(8 * MIB, 64 * KIB, 32 * KIB), Model::comb(8 * MIB, 2 * MIB)];
    for (index, shape) in shapes.iter().enumerate() {
        let [source, sent, within] =
            ["shape", "sent", "within"].map(|name| format!("{name}{index}"));
        shape.create(server.join(&source));
        copy_file(fs.join(&source), home.join(&source), &CopyOptions::new()).unwrap();
        shape.assert_same(home.join(&source));

        copy_file(home.join(&source), fs.join(&sent), &CopyOptions::new()).unwrap();
        copy_file(fs.join(&source), fs.join(&within), &CopyOptions::new()).unwrap();
        let [sent, within] = [sent, within].map(|name| {
            assert_stored(shape, fs, &name);
            // On Linux 5.10, btrfs may count new blocks twice for a moment, even after an fsync.
            sync_filesystem(server);
            allocated(server.join(name))
        });
        // The margin is for the one small hole that tries whether the server keeps holes.
        assert!(within <= sent + 64 * KIB, "a copy within takes {within} bytes, not {sent}");
    }
}

/// What rsync finds missing from a tree that was copied here with the default options.
fn tree(fs: &Mount, home: &Path) -> String {
    let (source, copy) = (home.join("tree"), fs.join("tree"));
    create_tree(&source);
    let skip_links = TreeOptions::new().sync(SyncMode::End).on_error(|error| {
        // exfat-fuse answers "I/O error" where it means "not supported".
        assert!(["link", "fifo"].map(Path::new).contains(&error.entry().unwrap()), "{error}");
        ErrorAction::Skip
    });
    let report = copy_tree(&source, &copy, &skip_links).unwrap();
    for name in ["directory/file", "twin", "sparse"] {
        let bytes = Model::new(0).bytes(0, &fs::read(source.join(name)).unwrap());
        assert_stored(&bytes, fs, &format!("tree/{name}"));
    }
    read_tree(&copy, home);

    let differences = tree_differences(&source, &copy);
    println!("{differences}{report:?}");
    let flagged = |column: usize, flags: &str| {
        differences.lines().any(|line| flags.as_bytes().contains(&line.as_bytes()[column]))
    };
    let losses = [
        (flagged(5, "p"), "modes"),
        (flagged(6, "o"), "owners"),
        (flagged(4, "tT"), "exact times"),
        (flagged(9, "a"), "ACLs"),
        (flagged(10, "x"), "xattrs"),
        (
            differences.contains("hf          ")
                || fs::metadata(copy.join("twin")).unwrap().nlink() == 1,
            "hard links",
        ),
        (differences.contains("+ link"), "symlinks"),
        (differences.contains("+ fifo"), "FIFOs"),
    ];
    let lost: Vec<_> = losses.iter().filter(|(lost, _)| *lost).map(|(_, name)| *name).collect();
    assert_eq!(lost.is_empty(), differences.is_empty());
    if lost.is_empty() { "nothing".to_owned() } else { lost.join(", ") }
}
