//! When to stop repeating a call that is interrupted every time.

use std::cell::Cell;

type Question<'a> = &'a dyn Fn() -> bool;

thread_local!(static GOES_ON: Cell<Option<Question<'static>>> = const { Cell::new(None) });

/// Runs `work`. Meanwhile a call of this thread that keeps failing with `EINTR` is repeated only
/// as long as `goes_on` says so.
#[allow(unsafe_code)]
pub(crate) fn retrying_while<T>(goes_on: Question<'_>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Question<'static>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            GOES_ON.set(self.0);
        }
    }
    // SAFETY: only the lifetime changes. `Restore` takes the reference out of this thread's slot
    // before this function returns or unwinds, and `may_retry` keeps no copy of it.
    let goes_on = unsafe { std::mem::transmute::<Question<'_>, Question<'static>>(goes_on) };
    let _restore = Restore(GOES_ON.replace(Some(goes_on)));
    work()
}

/// The first few are free, so that a signal does not stop a cancelled job from cleaning up.
pub(super) fn may_retry(interruptions: u32) -> bool {
    interruptions < 4 || goes_on()
}

/// Whether this thread's job is still to be done.
pub(crate) fn goes_on() -> bool {
    GOES_ON.get().is_none_or(|goes_on| goes_on())
}
