//! Signals, terminals, and output that cannot be written.

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::fixture::{Ran, Scratch, has};

/// Takes 16 s for the files of [`with_data`].
const SLOWLY: &str = "--reflink=never --rate-limit=256K";

fn with_data() -> Scratch {
    let dir = Scratch::new();
    dir.write("tree/a", vec![7; 4 << 20]);
    dir
}

/// Starts the command, and waits until it has opened the file named `a`.
fn start(mut command: Command) -> Child {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(30);
    let is_source = |fd: fs::DirEntry| fs::read_link(fd.path()).is_ok_and(|to| to.ends_with("a"));
    while !fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten().any(is_source) {
        assert!(Instant::now() < deadline, "the job never started");
        thread::sleep(Duration::from_millis(2));
    }
    child
}

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

/// The test runner may itself have been started with signals ignored.
fn with_default_signals(dir: &Scratch, arguments: &str) -> Command {
    dir.sh(&format!("exec env --default-signal holecopy {arguments}"))
}

#[test]
fn a_signal_cleans_up_and_then_kills() {
    for (signal, job) in [
        (Signal::INT, "copy tree/a old --overwrite"),
        (Signal::TERM, "merge tree/a tree/diff --output=old --overwrite"),
        (Signal::HUP, "copy -r tree out --exclude=diff"),
    ] {
        let dir = with_data();
        dir.write("old", "old");
        dir.shell("mkdir out; truncate -r tree/a tree/diff").succeeds();
        let child = start(with_default_signals(&dir, &format!("{job} {SLOWLY} --json")));
        // As `timeout` does.
        send(&child, signal);
        send(&child, signal);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(signal.as_raw()), "{job}");
        assert_eq!(Ran::from(output).json()["error"]["kind"], "cancelled", "{job}");
        assert_eq!(dir.list("."), "old out tree tree/a tree/diff", "{job}");
        assert_eq!(dir.read("old"), b"old");
    }
}

#[test]
fn one_signal_ends_a_read_whose_pipe_is_full() {
    let dir = with_data();
    let mut child = start(with_default_signals(&dir, "read tree/a --json"));
    let mut pipe = child.stdout.take().unwrap();
    pipe.read_exact(&mut [0]).unwrap();
    send(&child, Signal::TERM);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(libc::SIGTERM));
    let report: serde_json::Value =
        Ran::from(output).stderr.lines().last().unwrap().parse().unwrap();
    assert_eq!(report["error"]["kind"], "cancelled");
    assert_eq!(report["bytes_written"], 1 + pipe.read_to_end(&mut Vec::new()).unwrap());
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    let dir = with_data();
    let script = "trap '' HUP; exec holecopy copy tree/a b --reflink=never --rate-limit=8M";
    let child = start(dir.sh(script));
    send(&child, Signal::HUP);
    Ran::from(child.wait_with_output().unwrap()).says("4.00 MiB written");
}

#[test]
fn a_later_signal_kills_a_job_that_hangs() {
    let dir = with_data();
    dir.shell("mkfifo map; truncate -r tree/a diff").succeeds();
    // A map that never comes.
    let _writer = File::options().read(true).write(true).open(dir.path("map")).unwrap();
    let mut child = start(with_default_signals(&dir, "merge tree/a diff --ranges=map -o new"));
    for _ in 0..300 {
        send(&child, Signal::INT);
        thread::sleep(Duration::from_millis(100));
        if let Some(status) = child.try_wait().unwrap() {
            return assert_eq!(status.signal(), Some(libc::SIGINT));
        }
    }
    child.kill().unwrap();
    panic!("the command outlived 300 signals: {}", child.wait().unwrap());
}

#[test]
fn the_file_size_limit_is_an_error_and_not_a_kill() {
    let dir = with_data();
    dir.shell("ulimit -f 64; holecopy copy tree/a b").fails(1, "File too large");
    assert_eq!(dir.list("."), "tree tree/a");
}

#[test]
fn lost_output_is_a_failure_and_never_a_panic() {
    let dir = with_data();
    dir.run("pack --image=tree/a -o it").succeeds();
    for job in [
        "copy tree/a b --overwrite",
        "map tree/a",
        "map --json tree/a",
        "read tree/a",
        "unpack it a -O",
        "--help",
    ] {
        dir.shell(&format!("holecopy {job} > /dev/full")).fails(1, "No space left");
        assert_eq!(dir.shell(&format!("holecopy {job} > /dev/full 2>&1")).code, Some(1), "{job}");
        dir.shell(&format!("holecopy {job} >&- 2>&-")).succeeds();

        let (_, unread) = std::io::pipe().unwrap();
        // A command that another test is starting may hold the reading end for a moment.
        while std::io::Write::write(&mut &unread, b"x").is_ok() {}
        let ran = Ran::from(dir.command(job).stdout(unread).output().unwrap());
        assert_eq!((ran.code, &*ran.stderr), (Some(1), ""), "{job}");
    }
    assert_eq!(dir.read("b"), dir.read("tree/a"));
}

/// What the command draws on a terminal that is its stderr.
fn drawn(dir: &Scratch, arguments: &str) -> String {
    let (mut screen, mut terminal) = (0, 0);
    let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointers are valid or null, and on success the two descriptors are new and ours.
    let (mut screen, terminal) = unsafe {
        let made = libc::openpty(&mut screen, &mut terminal, ptr::null_mut(), ptr::null(), &size);
        assert_eq!(made, 0);
        (File::from_raw_fd(screen), OwnedFd::from_raw_fd(terminal))
    };
    for fd in [screen.as_fd(), terminal.as_fd()] {
        rustix::io::fcntl_setfd(fd, rustix::io::FdFlags::CLOEXEC).unwrap();
    }
    let mut command = dir.command(arguments);
    let child = command.env("TERM", "xterm").stdout(Stdio::piped()).stderr(terminal).spawn();
    drop(command);
    let mut bytes = Vec::new();
    // The end of a terminal's output is EIO.
    let _ = screen.read_to_end(&mut bytes);
    assert!(child.unwrap().wait_with_output().unwrap().status.success());
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_long_job_draws_a_bar_on_a_terminal_only_and_clears_it() {
    let dir = with_data();
    let slowly = "--reflink=never --rate-limit=8M";
    let file = drawn(&dir, &format!("copy tree/a b {slowly}"));
    assert!(file.contains(" of 4.00 MiB") && file.ends_with("\x1b[2K"), "{file:?}");
    let tree = drawn(&dir, &format!("copy -r tree c {slowly}"));
    assert!(tree.contains(" files, "), "{tree:?}");
    dir.run(&format!("copy tree/a d {slowly}")).succeeds();
    dir.shell("truncate -s 8G tree/a").succeeds();
    let sparse = drawn(&dir, &format!("copy tree/a e {slowly}"));
    assert!(sparse.contains(" of 4.0") && !sparse.contains("GiB"), "{sparse:?}");
    assert_eq!(drawn(&dir, &format!("copy -q tree/a f {slowly}")), "");
}

#[test]
fn a_small_copy_starts_no_thread() {
    let dir = Scratch::new();
    dir.sparse("a", "x");
    if has("strace", dir.shell("strace -o calls true").code == Some(0)) {
        dir.shell("strace -f -o calls holecopy copy a b").succeeds();
        let calls = String::from_utf8(dir.read("calls")).unwrap();
        assert!(calls.contains("\"a\"") && !calls.contains("CLONE_THREAD"), "{calls}");
    }
}
