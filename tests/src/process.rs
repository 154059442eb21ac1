//! Who a test runs as, under which limits, and what it does when it cannot run.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::panic;
use std::process::Command;
use std::thread;

use rustix::fs::Mode;
use rustix::process::{Gid, Resource, Rlimit, Uid};
use rustix::thread::UnshareFlags;

use crate::KIB;

/// The user and the group of [`as_user`].
pub const USER: u32 = 4242;

const RERUN: &str = "HOLECOPY_TEST_RERUN";

/// Whether `HOLECOPY_STRESS=1` asks for the long form of the tests.
pub fn stress() -> bool {
    env::var("HOLECOPY_STRESS").is_ok_and(|value| value == "1")
}

/// In a guest of `make test-kernels`, the version of its kernel, such as `6.1`.
pub fn guest_kernel() -> Option<String> {
    env::var("HOLECOPY_GUEST").ok()
}

/// Whether `tests/kernels/left_out.py` leaves this filesystem out of this guest. If so, it says why.
pub(crate) fn left_out(filesystem: &str) -> bool {
    let (list, start) =
        (env::var("HOLECOPY_LEFT_OUT").unwrap_or_default(), format!("{filesystem}: "));
    let entry = list.lines().find(|line| line.starts_with(&start));
    entry.inspect(|entry| announce(&format!("\nLEFT OUT {entry}"))).is_some()
}

fn test_name() -> String {
    thread::current().name().unwrap_or("a test").to_owned()
}

/// Prints past the harness, which captures `eprintln!` and shows it only on failure.
fn announce(line: &str) {
    io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// Says that the test lacks something, and gives `None`. With `CI=true` it fails instead.
pub fn skip<T>(reason: &str) -> Option<T> {
    assert!(!env::var("CI").is_ok_and(|value| value == "true"), "CI may not skip: {reason}");
    announce(&format!("SKIPPED {}: {}", test_name(), reason.trim()));
    None
}

/// Skips unless this thread is root.
pub fn need_root() -> Option<()> {
    if rustix::process::geteuid().is_root() { Some(()) } else { skip("it needs root") }
}

/// Skips unless `program` is on the `PATH`.
pub fn need_program(program: &str) -> Option<()> {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).any(|directory| directory.join(program).is_file());
    if found { Some(()) } else { skip(&format!("it needs {program}")) }
}

/// Runs a command, and gives its output or, if it fails, all that it said.
pub fn try_run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.status.success() {
        Ok(out.into_owned())
    } else {
        Err(format!("{command:?}: {}\n{out}{err}", output.status))
    }
}

/// The command made of the words of `line`, followed by `paths`.
pub fn command(line: &str, paths: &[&dyn AsRef<OsStr>]) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().expect("a program"));
    command.args(words).args(paths).env("LC_ALL", "C");
    command
}

/// Runs [`command`], which must succeed, and gives its output.
#[track_caller]
pub fn run(line: &str, paths: &[&dyn AsRef<OsStr>]) -> String {
    match try_run(&mut command(line, paths)) {
        Ok(output) => output,
        Err(failure) => panic!("{failure}"),
    }
}

fn on_own_thread<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = thread::Builder::new().name(test_name()).spawn_scoped(scope, job).unwrap();
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Runs `job` as [`USER`], with no capabilities. A caller that is not root stays who it is.
///
/// To the kernel, credentials belong to a thread and pass to those that it starts, so other tests
/// are not affected.
pub fn as_user<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    on_own_thread(|| {
        if rustix::process::geteuid().is_root() {
            let (user, group) = (Uid::from_raw(USER), Gid::from_raw(USER));
            rustix::thread::set_thread_groups(&[]).unwrap();
            rustix::thread::set_thread_res_gid(group, group, group).unwrap();
            rustix::thread::set_thread_res_uid(user, user, user).unwrap();
        }
        job()
    })
}

/// Gives this thread its own root, working directory and umask and, with `NEWNS`, its own mounts.
pub(crate) fn unshare(more: UnshareFlags) -> rustix::io::Result<()> {
    assert!(!more.contains(UnshareFlags::FILES));
    // SAFETY: the descriptor table stays shared, so every descriptor is valid on every thread.
    unsafe { rustix::thread::unshare_unsafe(UnshareFlags::FS | more) }
}

/// Runs `job` on a thread whose umask, working directory and root are its own.
pub fn with_umask<T: Send>(mask: u32, job: impl FnOnce() -> T + Send) -> T {
    on_own_thread(|| {
        unshare(UnshareFlags::empty()).unwrap();
        rustix::process::umask(Mode::from_raw_mode(mask));
        job()
    })
}

/// In a process that [`rerun`] started, the message that it was given.
pub fn rerun_message() -> Option<String> {
    env::var(RERUN).ok()
}

/// The command that runs the current test alone, behind the words of `wrapper` if there are any.
pub fn rerun(wrapper: &str, message: &str) -> Command {
    let mut command = command(&format!("env {wrapper}"), &[&env::current_exe().unwrap()]);
    command.args(["--exact", &test_name(), "--include-ignored", "--nocapture"]).env(RERUN, message);
    command
}

/// Runs `test` in a new process, for what is process-wide. It must be the whole body of the test.
pub fn in_own_process(test: impl FnOnce()) {
    if rerun_message().is_some() {
        return test();
    }
    let output = rerun("", "alone").output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains(" 1 passed"), "{}\n{out}{err}", output.status);
    err.lines().filter(|line| line.starts_with("SKIPPED")).for_each(announce);
}

/// Runs `job` under a lower limit, as `ulimit` sets. Only for use inside [`in_own_process`].
pub fn with_limit<T>(resource: Resource, limit: u64, job: impl FnOnce() -> T) -> T {
    struct Restore(Resource, Rlimit);
    impl Drop for Restore {
        fn drop(&mut self) {
            rustix::process::setrlimit(self.0, self.1).unwrap();
        }
    }
    assert!(rerun_message().is_some(), "a limit would reach the other tests of this process");
    let before = Restore(resource, rustix::process::getrlimit(resource));
    rustix::process::setrlimit(resource, Rlimit { current: Some(limit), ..before.1 }).unwrap();
    job()
}

/// Runs `job` as under `ulimit -n`. Only for use inside [`in_own_process`].
pub fn with_descriptor_limit<T>(limit: u64, job: impl FnOnce() -> T) -> T {
    with_limit(Resource::Nofile, limit, job)
}

/// The number after `name:` in a file of `/proc`.
pub fn proc_number(file: &str, name: &str) -> u64 {
    let text = fs::read_to_string(file).unwrap();
    let rest = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

/// The most bytes that `job` added to the resident set. Only for use inside [`in_own_process`].
pub fn peak_memory(job: impl FnOnce()) -> u64 {
    assert!(rerun_message().is_some(), "the other tests of this process would be counted");
    fs::write("/proc/self/clear_refs", "5").unwrap();
    let before = proc_number("/proc/self/status", "VmRSS");
    job();
    proc_number("/proc/self/status", "VmHWM").saturating_sub(before) * KIB
}
