//! The test filesystem, mounted for one test.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use holecopy_tests::{private_mounts, scratch, skip};
use tempfile::TempDir;

use crate::scene::Scene;

pub struct Served {
    server: Child,
    output: Lines<BufReader<ChildStdout>>,
    mountpoint: TempDir,
}

/// What the server counted.
#[derive(Debug)]
pub struct Counts(BTreeMap<String, u64>);

impl Counts {
    pub fn of(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }
}

impl Served {
    /// Shows `backing` through a server that has these flags; or skips.
    pub fn mount(backing: &Path, flags: &str) -> Option<Self> {
        private_mounts()?;
        if !Path::new("/dev/fuse").exists() {
            return skip("it needs /dev/fuse");
        }
        let mountpoint = scratch();
        let mut command = Command::new(env!("CARGO_BIN_EXE_testfs"));
        command.args([backing, mountpoint.path()]).arg("--tied").args(flags.split_whitespace());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut served = Self { server, output, mountpoint };
        assert_eq!(served.next_line(), "mounted");
        Some(served)
    }

    fn next_line(&mut self) -> String {
        self.output.next().expect("the server has failed").unwrap()
    }

    pub fn root(&self) -> &Path {
        self.mountpoint.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// The scene, whose root is the backing directory, with both ends on this mount.
    pub fn show(&self, scene: &Scene) -> Scene {
        scene.clone().reading_through(self.root()).writing_through(self.root())
    }

    pub fn unmount(mut self) -> Counts {
        drop(self.server.stdin.take());
        Counts(serde_json::from_str(&self.next_line()).unwrap())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        // Waiting closes the server's input, at which it unmounts.
        let _ = self.server.wait();
    }
}
