//! A caller's stream, as functions.

use std::ffi::c_void;
use std::io;

use holecopy::Result;
use libc::size_t;

use crate::argument::refuse;

/// Takes up to `size` bytes, as write(2) does. It returns how many it has taken, or a negative
/// errno, which the job then fails with. After -EINTR it is called again.
pub type holecopy_write_fn =
    Option<unsafe extern "C" fn(bytes: *const c_void, size: size_t, data: usize) -> isize>;

/// What a function has answered about a buffer of this size.
fn count(answer: isize, size: usize) -> io::Result<usize> {
    let errno = answer.checked_neg().and_then(|errno| errno.try_into().ok());
    match (usize::try_from(answer), errno) {
        (Ok(count), _) if count <= size => Ok(count),
        (Err(_), Some(errno @ 1..4096)) => Err(io::Error::from_raw_os_error(errno)),
        _ => Err(io::Error::other(format!("its function returned {answer} for {size} bytes"))),
    }
}

pub(crate) struct WriteFunction(unsafe extern "C" fn(*const c_void, size_t, usize) -> isize, usize);

impl WriteFunction {
    /// # Safety
    /// `function` may be called with `data` for as long as the result lives.
    pub(crate) unsafe fn new(function: holecopy_write_fn, data: usize) -> Result<Self> {
        function.map_or_else(|| refuse("write", "must not be NULL"), |it| Ok(Self(it, data)))
    }
}

impl io::Write for WriteFunction {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the promise made to `new`; the bytes outlive the call.
        count(unsafe { self.0(bytes.as_ptr().cast(), bytes.len(), self.1) }, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
