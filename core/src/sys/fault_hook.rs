//! Where a test makes a system call fail. In a release build this is empty.

pub(super) use active::*;
#[cfg(all(feature = "faults", debug_assertions))]
pub use active::{Fault, with};

#[cfg(not(all(feature = "faults", debug_assertions)))]
mod active {
    #[inline(always)]
    pub(crate) fn admit(_name: &'static str, length: usize) -> crate::sys::Result<usize> {
        Ok(length)
    }

    #[inline(always)]
    pub(crate) fn inherit<T>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
        work
    }
}

#[cfg(all(feature = "faults", debug_assertions))]
mod active {
    use std::cell::RefCell;
    use std::sync::Arc;

    use crate::sys::{Errno, Result};

    /// What happens to one system call.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Fault {
        /// The call is made.
        None,
        /// The call is not made, and gives this errno.
        Fail(i32),
        /// A read, a write or a `copy_file_range` moves only part of its bytes.
        Short,
    }

    type Hook = Option<Arc<dyn Fn(&'static str) -> Fault + Send + Sync>>;

    thread_local!(static HOOK: RefCell<Hook> = const { RefCell::new(None) });

    /// Runs `job`. Each system call of this thread, and of the workers that it starts, first asks
    /// `hook` by its name: `pread`, `openat(O_TMPFILE)`, `mmap` for a buffer, `clone3` for a thread.
    pub fn with<T>(
        hook: impl Fn(&'static str) -> Fault + Send + Sync + 'static,
        job: impl FnOnce() -> T,
    ) -> T {
        under(Some(Arc::new(hook)), job)
    }

    fn under<T>(hook: Hook, job: impl FnOnce() -> T) -> T {
        struct Restore(Hook);
        impl Drop for Restore {
            fn drop(&mut self) {
                HOOK.set(self.0.take());
            }
        }
        let _restore = Restore(HOOK.replace(hook));
        job()
    }

    pub(crate) fn admit(name: &'static str, length: usize) -> Result<usize> {
        match HOOK.with_borrow(Hook::clone).map_or(Fault::None, |hook| hook(name)) {
            Fault::None => Ok(length),
            Fault::Fail(errno) => Err(Errno::from_raw_os_error(errno)),
            Fault::Short => Ok(length - length / 3),
        }
    }

    pub(crate) fn inherit<T>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
        let hook = HOOK.with_borrow(Hook::clone);
        move || under(hook, work)
    }
}
