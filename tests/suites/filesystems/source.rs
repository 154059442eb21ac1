//! A filesystem as the source of a copy, a merge and a tree.

use std::fs;
use std::os::unix::fs::{chown, symlink};
use std::path::Path;

use holecopy::*;
use holecopy_tests::*;

/// A disk image, and two diffs for it.
pub struct Files {
    pub disk: Model,
    pub diff: Model,
    /// Its first 64 KiB are all data, so that its first hole says nothing about the size of a block.
    pub aligned_diff: Model,
}

impl Files {
    pub fn new() -> Self {
        let length = 6 * MIB + 777;
        let disk = Model::new(length).data(0, PAGE).data(MIB, 2 * MIB).zeros(2 * MIB, 256 * KIB);
        Self {
            disk: disk.data(5 * MIB + PAGE, PAGE).data(length - 100, 100),
            diff: Model::busy_diff(length, 1).zeros(0, PAGE),
            aligned_diff: Model::new(length).data(0, 64 * KIB).data(4 * MIB + PAGE, PAGE),
        }
    }

    pub fn create(&self, directory: &Path) {
        self.disk.create(directory.join("disk"));
        self.diff.create(directory.join("diff"));
        self.aligned_diff.create(directory.join("aligned"));
        fs::write(directory.join("tiny"), "tiny").unwrap();
    }

    /// Copies and merges what [`Files::create`] made into `home`, and says how good the map is.
    pub fn read_from(&self, directory: &Path, home: &Path) -> String {
        let (out, replace) = (home.join("out"), CopyOptions::new().overwrite(true));
        for &cache in Cache::ALL {
            evict(directory.join("disk"));
            copy_file(directory.join("disk"), &out, &replace.clone().cache(cache).workers(2))
                .unwrap();
            self.disk.assert_content(&out);
            copy_file(directory.join("tiny"), &out, &replace.clone().cache(cache)).unwrap();
            assert_eq!(fs::read(&out).unwrap(), b"tiny");
        }
        as_user(|| copy_file(directory.join("disk"), &out, &replace.sparse(Sparse::Always)))
            .unwrap();
        self.disk.without_zeros().assert_same(&out);

        let accuracy = self.merge_from(directory, "diff", &self.diff, home);
        self.merge_from(directory, "aligned", &self.aligned_diff, home);
        accuracy.to_string()
    }

    /// A diff is either exact and merges by itself, or is refused and merges with its ranges.
    fn merge_from(&self, directory: &Path, name: &str, pages: &Model, home: &Path) -> Accuracy {
        let (base, diff, out) =
            (directory.join("disk"), Diff::new(directory.join(name)), home.join("out"));
        // Cached pages are what makes some filesystems show data where none was written.
        pages.assert_content(&diff.path);
        let accuracy =
            extents(&diff.path, .., &holecopy::ExtentsOptions::new()).unwrap().accuracy();
        let options = MergeOptions::new().overwrite(true);
        let result = merge(&base, std::slice::from_ref(&diff), &out, &options);
        let report = if accuracy == Accuracy::Exact {
            result.unwrap()
        } else {
            assert_fails(result, ErrorKind::InexactMap);
            merge(&base, &[diff.ranges(pages.ranges())], &out, &options).unwrap()
        };
        self.disk.merged(pages).assert_content(&out);
        assert_eq!(report.diff_bytes, pages.data_bytes());
        accuracy
    }
}

/// A tree with one of each kind of metadata.
pub fn create_tree(root: &Path) {
    let file = root.join("directory/file");
    fs::create_dir_all(root.join("directory/empty")).unwrap();
    Model::dense(10 * KIB).create(&file);
    Model::comb(2 * MIB, MIB).create(root.join("sparse"));
    fs::hard_link(&file, root.join("twin")).unwrap();
    symlink("directory/file", root.join("link")).unwrap();
    make_fifo(root.join("fifo"));
    chown(&file, Some(77), Some(88)).unwrap();
    set_mode(&file, 0o654);
    set_xattr(&file, "user.tag", b"1");
    run("setfacl -m u:11:r", &[&root.join("sparse")]);
    backdate(&file);
}

/// The copy of a tree has all that the filesystem shows of it.
pub fn read_tree(root: &Path, home: &Path) {
    let report = copy_tree(root, home.join("tree-back"), &TreeOptions::new()).unwrap();
    assert_eq!((report.skipped, report.metadata_skipped), (0, 0));
    // Holes that were not read from an exact map are our own choice, and the copy says so.
    let (copy, mark) = (home.join("tree-back/sparse"), "user.holecopy.image");
    let is_exact =
        extents(&root.join("sparse"), .., &holecopy::ExtentsOptions::new()).unwrap().accuracy()
            == Accuracy::Exact;
    if xattr(&copy, mark).is_some() && xattr(root.join("sparse"), mark).is_none() {
        assert!(!is_exact, "a copy with its source's own map is marked");
        rustix::fs::removexattr(&copy, mark).unwrap();
    }
    assert_same_tree(root, home.join("tree-back"));
}
