//! A caller's ranged source, as a function.

use std::error::Error as _;
use std::ffi::c_void;
use std::{fmt, io};

use holecopy::{Error, Ranged};
use libc::size_t;

use crate::stream::count;

/// Gives the `size` bytes at `offset`, and returns `size`. Nothing past the end is asked for, so
/// fewer are an error. It may instead return a negative errno, which the call then fails with, or
/// a code of your own below -4095, which holecopy_error_code gives back. Retries are up to it.
///
/// It is called from several of the library's threads at once. A job, and the close of an image,
/// wait for the calls that have begun, even after a cancel. None begins after that.
pub type holecopy_read_at_fn = Option<
    unsafe extern "C" fn(bytes: *mut c_void, size: size_t, offset: u64, data: usize) -> isize,
>;

/// A function that any thread may call with this data, for as long as the value lives.
pub(crate) struct RangedFunction {
    function: unsafe extern "C" fn(*mut c_void, size_t, u64, usize) -> isize,
    data: usize,
    size: u64,
}

impl RangedFunction {
    /// # Safety
    /// Any thread may call `function` with `data`, for as long as the result lives.
    pub(crate) unsafe fn if_any(
        function: holecopy_read_at_fn,
        data: usize,
        size: u64,
    ) -> Option<Self> {
        function.map(|function| Self { function, data, size })
    }
}

impl Ranged for RangedFunction {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let size = buffer.len();
        // SAFETY: the promise made when it was built; the buffer outlives the call.
        match unsafe { (self.function)(buffer.as_mut_ptr().cast(), size, offset, self.data) } {
            code @ ..-4095 => Err(io::Error::other(OwnCode(code))),
            answer => count(answer, size),
        }
    }
}

/// A failure that is no errno. It passes through core as the source of an error.
#[derive(Debug)]
struct OwnCode(isize);

impl fmt::Display for OwnCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("its function has failed")
    }
}

impl std::error::Error for OwnCode {}

/// The caller's own code behind an error.
pub(crate) fn own_code(error: &Error) -> Option<isize> {
    let source = error.source()?.downcast_ref::<io::Error>()?.get_ref()?;
    source.downcast_ref::<OwnCode>().map(|code| code.0)
}
