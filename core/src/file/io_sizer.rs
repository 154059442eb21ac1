//! Sizes reads and writes from their measured time, so that a cancel is answered soon.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use super::Capabilities;

const SMALLEST: usize = 64 << 10;
/// One huge page.
pub(crate) const LARGEST_IO: usize = 2 << 20;

/// How long a call should take at most.
const TARGET: Duration = Duration::from_millis(60);

/// The time that calls are held to, where the quickest took this long. Smaller calls cannot beat a
/// long round trip.
pub(crate) fn target_time(quickest: Duration) -> Duration {
    TARGET.max(quickest.saturating_mul(2))
}

pub(crate) struct IoSizer {
    /// The most bytes for the next call. It is a power of two, from `SMALLEST` to `LARGEST_IO`.
    size: AtomicUsize,
    /// The shortest time that a call of the smallest size has taken.
    quickest_micros: AtomicU64,
}

impl IoSizer {
    pub(crate) fn new(capabilities: &Capabilities) -> Self {
        let size = if capabilities.is_remote { 4 * SMALLEST } else { LARGEST_IO };
        Self { size: size.into(), quickest_micros: u64::MAX.into() }
    }

    /// Makes a call for at most `wanted` bytes.
    pub(crate) fn measure<T>(&self, wanted: usize, call: impl FnOnce(usize) -> T) -> T {
        let size = self.size.load(Relaxed);
        if wanted < SMALLEST {
            return call(wanted);
        }
        let (length, started) = (wanted.min(size), Instant::now());
        let result = call(length);
        let took = started.elapsed();
        if length == SMALLEST {
            self.quickest_micros.fetch_min(took.as_micros() as u64, Relaxed);
        }
        let quickest = Some(self.quickest_micros.load(Relaxed)).filter(|it| *it < u64::MAX);
        let target = target_time(quickest.map_or(Duration::ZERO, Duration::from_micros));
        if took > target {
            self.size.store((size / 2).max(SMALLEST), Relaxed);
        } else if took < target / 3 && length == size {
            self.size.store((size * 2).min(LARGEST_IO), Relaxed);
        }
        result
    }
}
