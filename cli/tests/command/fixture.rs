//! A scratch directory in which the command runs.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const HOLECOPY: &str = env!("CARGO_BIN_EXE_holecopy");
pub const PAGE: u64 = 4096;

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Makes a file with a page per character: `.` is a hole, `0` is written zeros, and any other
    /// fills its page.
    pub fn sparse(&self, name: &str, pages: &str) {
        let file = File::create(self.path(name)).unwrap();
        file.set_len(pages.len() as u64 * PAGE).unwrap();
        for (page, byte) in (0..).zip(pages.bytes()).filter(|(_, byte)| *byte != b'.') {
            let fill = if byte == b'0' { 0 } else { byte };
            file.write_all_at(&[fill; PAGE as usize], page * PAGE).unwrap();
        }
    }

    /// A file in the notation of [`Self::sparse`], with its holes as the kernel shows them.
    pub fn pages(&self, name: &str) -> String {
        self.pages_of(name, &self.read(name))
    }

    /// As [`Self::pages`], for a sealed diff. It is so small that its seal is less than a page.
    pub fn sealed(&self, name: &str) -> String {
        let bytes = self.read(name);
        assert_ne!(bytes.len() % 512, 0, "{name} has no seal");
        self.pages_of(name, &bytes[..bytes.len() - bytes.len() % PAGE as usize])
    }

    /// As [`Self::pages`], but a hole is `0` too.
    pub fn content(&self, name: &str) -> String {
        self.pages(name).replace('.', "0")
    }

    fn pages_of(&self, name: &str, bytes: &[u8]) -> String {
        let file = File::open(self.path(name)).unwrap();
        let page = |(index, bytes): (u64, &[u8])| {
            assert!(bytes.iter().all(|byte| *byte == bytes[0]), "page {index} of {name} is mixed");
            let data = rustix::fs::seek(&file, rustix::fs::SeekFrom::Data(index * PAGE));
            match bytes[0] {
                0 if data == Ok(index * PAGE) => '0',
                0 => '.',
                byte => char::from(byte),
            }
        };
        (0..).zip(bytes.chunks(PAGE as usize)).map(page).collect()
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn stat(&self, name: &str) -> fs::Metadata {
        fs::symlink_metadata(self.path(name)).unwrap()
    }

    pub fn mode(&self, name: &str) -> u32 {
        self.stat(name).mode() & 0o7777
    }

    /// Every path below `directory`, sorted, with spaces between.
    pub fn list(&self, directory: &str) -> String {
        self.shell(&format!("find {directory} -mindepth 1 -printf '%P\\n' | LC_ALL=C sort | xargs"))
            .succeeds()
            .trim_end()
            .to_owned()
    }

    /// The command, with arguments that are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(HOLECOPY);
        command.args(arguments.split_whitespace()).current_dir(&self.0).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// A shell that finds the command on its PATH.
    pub fn sh(&self, script: &str) -> Command {
        let directory = Path::new(HOLECOPY).parent().unwrap().display();
        let path = format!("{directory}:{}", std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).env("PATH", path).current_dir(&self.0).stdin(Stdio::null());
        shell
    }

    pub fn shell(&self, script: &str) -> Ran {
        self.sh(script).output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the output is text");
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    /// Asserts exit status 0 and a silent stderr, and gives stdout.
    #[track_caller]
    pub fn succeeds(&self) -> &str {
        assert!(self.code == Some(0) && self.stderr.is_empty(), "{self:?}");
        &self.stdout
    }

    #[track_caller]
    pub fn says(&self, words: &str) {
        assert!(self.succeeds().contains(words), "no {words:?} in {self:?}");
    }

    #[track_caller]
    pub fn fails(&self, code: i32, words: &str) -> &Self {
        assert!(self.code == Some(code) && self.stderr.contains(words), "no {words:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

/// Whether a test that needs `what` can run. Only outside CI may it be skipped.
pub fn has(what: &str, available: bool) -> bool {
    if !available {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "this test needs {what}");
        eprintln!("skipped: this test needs {what}");
    }
    available
}
