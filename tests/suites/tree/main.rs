//! `copy_tree`, on real filesystems.

mod control;
mod entries;
mod metadata;
mod obstacles;
mod options;
mod overwrite;
mod properties;
mod safety;
mod scale;

use std::fs;
use std::path::{Path, PathBuf};

use holecopy::{TreeOptions, TreeReport, copy_tree};
use holecopy_tests::*;

fn defaults() -> TreeOptions<'static> {
    TreeOptions::new()
}

/// A source tree, and the place for its copy.
struct Trees {
    source: PathBuf,
    copy: PathBuf,
}

impl Trees {
    /// `source` with these entries, and no `copy` yet, in one directory. See [`plant`].
    fn new(directory: impl AsRef<Path>, entries: &[&str]) -> Self {
        Self::across(&directory, &directory, entries)
    }

    fn across(from: impl AsRef<Path>, to: impl AsRef<Path>, entries: &[&str]) -> Self {
        let trees = Self { source: from.as_ref().join("source"), copy: to.as_ref().join("copy") };
        plant(&trees.source, entries);
        trees
    }

    /// Adds `count` files of `length` bytes to a directory of the source.
    fn with_files(self, directory: &str, count: u64, length: u64) -> Self {
        let directory = self.source.join(directory);
        fs::create_dir_all(&directory).unwrap();
        for index in 0..count {
            fs::write(directory.join(format!("f{index}")), noise(length)).unwrap();
        }
        self
    }

    fn try_copy(&self, options: TreeOptions<'_>) -> holecopy::Result<TreeReport> {
        copy_tree(&self.source, &self.copy, &options)
    }

    #[track_caller]
    fn copy(&self, options: TreeOptions<'_>) -> TreeReport {
        self.try_copy(options).unwrap()
    }

    /// Copies, and has rsync compare the two.
    #[track_caller]
    fn assert_copies(&self, options: TreeOptions<'_>) -> TreeReport {
        let report = self.copy(options);
        assert_same_tree(&self.source, &self.copy);
        report
    }

    /// Makes way for another copy.
    fn clear(&self) {
        run("rm -rf", &[&self.copy]);
    }
}

/// Makes `root` and entries below it: `directory/`, `link -> target`, or a file that holds its path.
fn plant(root: &Path, entries: &[&str]) {
    fs::create_dir_all(root).unwrap();
    for entry in entries {
        let (name, target) = entry.split_once(" -> ").unwrap_or((entry, ""));
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match target {
            "" if name.ends_with('/') => fs::create_dir_all(path),
            "" => fs::write(&path, path.to_str().unwrap()),
            _ => std::os::unix::fs::symlink(target, path),
        }
        .unwrap();
    }
}

/// The sorted entries below `root`, written as for [`plant`].
fn listing(root: &Path) -> Vec<String> {
    let forms = [r"%P/\n", r"%P -> %l\n", r"%P\n"];
    let mut find = command("find", &[&root]);
    find.args(["-mindepth", "1", "(", "-type", "d", "-printf", forms[0], "-o"]);
    find.args(["-type", "l", "-printf", forms[1], "-o", "-printf", forms[2], ")"]);
    let mut lines: Vec<_> = try_run(&mut find).unwrap().lines().map(str::to_owned).collect();
    lines.sort();
    lines
}
