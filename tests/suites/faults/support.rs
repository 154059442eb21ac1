//! Counting cases, and acting at a chosen system call.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use holecopy::faults::{self, Fault};
use holecopy_tests::{in_own_process, rerun, rerun_message, stress, wait_until};

/// How a contract was broken, if it was.
pub type Verdict = Result<(), String>;

macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use ensure;

pub fn seeded() -> fastrand::Rng {
    let seed = std::env::var("HOLECOPY_SEED").map(|seed| seed.parse().expect("a numeric seed"));
    fastrand::Rng::with_seed(seed.unwrap_or(1))
}

/// One value for the quick form, and another for the long form.
pub fn quick_or<T>(quick: T, long: T) -> T {
    if stress() { long } else { quick }
}

/// Goes on after a broken case, so that one run shows every kind of fault.
#[derive(Default)]
pub struct Tally {
    counts: BTreeMap<String, u64>,
    /// The first case of each kind, and how many there were.
    broken: BTreeMap<String, (String, u64)>,
}

impl Tally {
    pub fn count(&mut self, what: impl Display) {
        *self.counts.entry(what.to_string()).or_default() += 1;
    }

    pub fn counted(&self, what: &str) -> u64 {
        self.counts.get(what).copied().unwrap_or(0)
    }

    pub fn count_outcome<T>(&mut self, outcome: &holecopy::Result<T>) {
        self.count(outcome.as_ref().map_or_else(|error| error.kind().name(), |_| "succeeded"));
    }

    pub fn record(&mut self, case: impl Display, verdict: Verdict) {
        self.count("cases");
        if let Err(how) = verdict {
            let kind = how.split(':').next().unwrap().to_owned();
            self.broken.entry(kind).or_insert_with(|| (format!("{case}: {how}"), 0)).1 += 1;
        }
    }

    /// Prints the counts, and fails if a case was broken or there was none.
    pub fn finish(self) {
        let counts: Vec<_> = self.counts.iter().map(|(what, n)| format!("{n} {what}")).collect();
        println!("{}: {}", std::thread::current().name().unwrap(), counts.join(", "));
        let kinds = self.broken.values().map(|(first, n)| format!("\n{n} like this: {first}"));
        assert!(self.broken.is_empty(), "{}", kinds.collect::<String>());
        assert!(self.counted("cases") > 0);
    }
}

/// Runs `job`, and asks `hook` before each system call, which it numbers from 0.
///
/// Fails if the hook panics. The library turns a panic into the job's error, and a test that
/// expects an error would take it for one.
pub fn numbering_calls<T>(
    hook: impl Fn(u64, &'static str) -> Fault + Send + Sync + 'static,
    job: impl FnOnce() -> T,
) -> T {
    let (made, unanswered) = (AtomicU64::new(0), Arc::new(AtomicU64::new(0)));
    let asked = unanswered.clone();
    let numbered = move |call| {
        asked.fetch_add(1, Ordering::Relaxed);
        let number = made.fetch_add(1, Ordering::Relaxed);
        assert!(number < 1_000_000, "the job spins on {call}");
        let fault = hook(number, call);
        asked.fetch_sub(1, Ordering::Relaxed);
        fault
    };
    let value = faults::with(numbered, job);
    assert_eq!(unanswered.load(Ordering::Relaxed), 0, "the test's hook panicked");
    value
}

/// Runs `job`, and `act` just before its Nth system call. Names that call, if there was one.
pub fn at_call<T>(
    nth: u64,
    act: impl Fn() + Send + Sync + 'static,
    job: impl FnOnce() -> T,
) -> (T, Option<&'static str>) {
    let hook = move |number, _| {
        if number == nth {
            act();
        }
        Fault::None
    };
    let (value, calls) = listing_calls(hook, job);
    (value, calls.get(nth as usize).map(|(call, _)| *call))
}

/// As [`numbering_calls`], and lists the calls with what `hook` did to each.
pub fn listing_calls<T>(
    hook: impl Fn(u64, &'static str) -> Fault + Send + Sync + 'static,
    job: impl FnOnce() -> T,
) -> (T, Vec<(&'static str, Fault)>) {
    let calls = Arc::new(Mutex::new(BTreeMap::new()));
    let list = calls.clone();
    let listing = move |number, call| {
        let fault = hook(number, call);
        list.lock().unwrap().insert(number, (call, fault));
        fault
    };
    let value = numbering_calls(listing, job);
    (value, calls.lock().unwrap().values().copied().collect())
}

/// Runs `test` in a process of its own. In the long form, its counts are shown.
pub fn alone(test: impl FnOnce()) {
    if stress() && rerun_message().is_none() {
        assert!(rerun("", "alone").arg("--quiet").status().unwrap().success());
    } else {
        in_own_process(test);
    }
}

/// Kills the process if this is not called again within two minutes. Only for use in [`alone`].
pub fn forbid_hanging() {
    // SAFETY: `alarm` takes no pointer, and cannot fail.
    unsafe { libc::alarm(120) };
}

/// The descriptors and threads of this process. Only for use in [`alone`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resources {
    pub descriptors: usize,
    threads: usize,
}

impl Resources {
    pub fn now() -> Self {
        let entries = |directory| fs::read_dir(directory).unwrap().count();
        Self { descriptors: entries("/proc/self/fd"), threads: entries("/proc/self/task") }
    }

    pub fn unchanged(self) -> Verdict {
        // A thread that has been joined stays listed until the kernel has reaped it.
        wait_until(|| Self::now().threads <= self.threads);
        let now = Self::now();
        ensure!(
            now.descriptors == self.descriptors && now.threads <= self.threads,
            "a leak: {now:?} after {self:?}"
        );
        Ok(())
    }
}
