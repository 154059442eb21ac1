//! Keeps a daemon thread from crashing the process when the interpreter exits.
//!
//! Up to Python 3.13, a thread that asks for the GIL during the exit is ended with `pthread_exit`.
//! That can happen within any Python code that this extension calls. glibc then unwinds the stack,
//! which drops Python's objects without the GIL, and aborts at the first `catch_unwind`. musl frees
//! the stack while a job's workers still use it. So such a thread is put to sleep for good instead,
//! as Python 3.14 does by itself.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_int, c_void};
use std::{ptr, thread};

/// Room for the C library's record of one cleanup handler: four words in glibc, and three in musl.
type Record = UnsafeCell<[usize; 4]>;

// The functions behind the macros `pthread_cleanup_push` and `pthread_cleanup_pop`.
unsafe extern "C" {
    fn _pthread_cleanup_push(
        record: *mut c_void,
        handler: extern "C" fn(*mut c_void),
        argument: *mut c_void,
    );
    fn _pthread_cleanup_pop(record: *mut c_void, runs_handler: c_int);
}

struct Handler {
    /// On the heap. glibc runs a handler once it has unwound the frame that holds the record, and
    /// so runs one whose record lies outside the stack before it unwinds any frame.
    record: Box<Record>,
    /// How many guards the thread has, since a callback may start a job. The record is registered
    /// while this is not 0.
    guards: Cell<usize>,
}

thread_local! {
    static HANDLER: Handler = Handler { record: Box::default(), guards: Cell::new(0) };
}

extern "C" fn sleep_for_good(_: *mut c_void) {
    loop {
        thread::park();
    }
}

/// While this lives, `pthread_exit` puts its thread to sleep. Each function that Python calls holds
/// one in a local variable, if it may call Python code in turn.
pub struct ExitGuard(());

impl ExitGuard {
    pub fn new() -> Self {
        // This fails only in the destructors of a thread that is ending anyway.
        let _ = HANDLER.try_with(|it| {
            if it.guards.replace(it.guards.get() + 1) == 0 {
                let record = it.record.get().cast();
                // SAFETY: the record is large enough, is not in use, and lives as long as the thread.
                unsafe { _pthread_cleanup_push(record, sleep_for_good, ptr::null_mut()) };
            }
        });
        Self(())
    }
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        let _ = HANDLER.try_with(|it| {
            if it.guards.replace(it.guards.get().saturating_sub(1)) == 1 {
                // SAFETY: the thread's first guard registered this record, and any that was
                // registered since belonged to a call that has returned.
                unsafe { _pthread_cleanup_pop(it.record.get().cast(), 0) };
            }
        });
    }
}
