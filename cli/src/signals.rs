//! Turns a fatal signal into a cancelled job, and dies by it once the job has cleaned up.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicU64, Ordering::SeqCst};
use std::time::Instant;
use std::{mem, ptr};

use holecopy::CancelToken;
use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM, SIGXFSZ, sighandler_t};

const FATAL: [c_int; 3] = [SIGINT, SIGTERM, SIGHUP];

/// A signal that comes this long after the first kills at once, which is the way out of a job
/// that hangs. Sooner, it is an echo: `timeout` signals its child and then the whole group.
const PATIENCE_MS: u64 = 1000;

static JOB: OnceLock<(CancelToken, Instant)> = OnceLock::new();
static CAUGHT: AtomicI32 = AtomicI32::new(0);
static FIRST_MS: AtomicU64 = AtomicU64::new(u64::MAX);

/// Returns a token that a fatal signal trips, until [`release`].
pub fn catch() -> CancelToken {
    let (token, _) = JOB.get_or_init(|| (CancelToken::new(), Instant::now()));
    handle_fatal(on_signal as extern "C" fn(c_int) as sighandler_t);
    token.clone()
}

/// Lets the signals kill again, now that there is nothing to clean up.
pub fn release() {
    handle_fatal(SIG_DFL);
}

pub fn is_caught() -> bool {
    CAUGHT.load(SeqCst) != 0
}

/// Dies by the signal that was caught, if any, so that a shell stops its loop too.
pub fn die_if_caught() {
    match CAUGHT.load(SeqCst) {
        0 => {}
        signal => die(signal),
    }
}

/// Makes a write past `ulimit -f` an error, which is cleaned up and reported, instead of a kill.
pub fn survive_size_limit() {
    set_handler(SIGXFSZ, SIG_IGN);
}

/// Uses only atomics, the clock, `signal` and `raise`, which are all safe in a handler.
extern "C" fn on_signal(signal: c_int) {
    let Some((token, start)) = JOB.get() else { return };
    let now = start.elapsed().as_millis() as u64;
    let _ = CAUGHT.compare_exchange(0, signal, SeqCst, SeqCst);
    token.cancel();
    if now.saturating_sub(FIRST_MS.fetch_min(now, SeqCst)) >= PATIENCE_MS {
        die(signal);
    }
}

/// A signal that the parent ignores, as `nohup` does, stays ignored.
fn handle_fatal(handler: sighandler_t) {
    for signal in FATAL.into_iter().filter(|signal| !is_ignored(*signal)) {
        set_handler(signal, handler);
    }
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current) == 0 && current.sa_sigaction == SIG_IGN
    }
}

fn set_handler(signal: c_int, handler: sighandler_t) {
    // SAFETY: the handler is SIG_DFL, SIG_IGN or `on_signal`, which is async-signal-safe.
    unsafe { libc::signal(signal, handler) };
}

fn die(signal: c_int) {
    set_handler(signal, SIG_DFL);
    // SAFETY: `raise` has no preconditions.
    unsafe { libc::raise(signal) };
}
