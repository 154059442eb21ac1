//! A caller's stream, as functions.

use std::ffi::{c_char, c_int, c_void};
use std::io;

use holecopy::{Destination, FileRef, Result, Source};
use libc::size_t;

use crate::argument::refuse;
use crate::file::holecopy_file;

/// Gives up to `size` bytes, as read(2) does. It returns how many it has given, 0 at the end, or a
/// negative errno, which the job then fails with. After -EINTR it is called again.
pub type holecopy_read_fn =
    Option<unsafe extern "C" fn(bytes: *mut c_void, size: size_t, data: usize) -> isize>;

/// Takes up to `size` bytes, as write(2) does. It returns how many it has taken, or a negative
/// errno, which the job then fails with. After -EINTR it is called again.
pub type holecopy_write_fn =
    Option<unsafe extern "C" fn(bytes: *const c_void, size: size_t, data: usize) -> isize>;

/// Bytes that are read once, from front to back. Give one of `path`, `fd` and `read`. This struct
/// will never grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct holecopy_source {
    /// A file or a named pipe.
    pub path: *const c_char,
    /// A descriptor. A regular file is read from its offset on, and keeps that offset. A cancel
    /// ends the wait for a silent pipe or socket.
    pub fd: c_int,
    /// 1 if `fd` is given.
    pub has_fd: u32,
    /// A function, which is called on the calling thread.
    pub read: holecopy_read_fn,
    /// Passed to `read`.
    pub data: usize,
}

/// Where bytes go, from front to back. Give one of `path`, `fd` and `write`. This struct will never
/// grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct holecopy_destination {
    /// A new file, which gets its name last.
    pub path: *const c_char,
    /// A descriptor. A closed pipe is an error and raises no signal, and a cancel ends the wait for
    /// a full one.
    pub fd: c_int,
    /// 1 if `fd` is given.
    pub has_fd: u32,
    /// A function, which is called on the calling thread.
    pub write: holecopy_write_fn,
    /// Passed to `write`.
    pub data: usize,
}

/// One end of a job: a path or a descriptor, or else a function.
pub(crate) enum End<'a, Function> {
    File(FileRef<'a>),
    Function(Function),
}

impl<Function> End<'_, Function> {
    /// # Safety
    /// The file's path or descriptor stays valid for as long as the result lives.
    unsafe fn new(file: holecopy_file, function: Option<Function>, what: &str) -> Result<Self> {
        match function {
            Some(function) => file.refuse_any(what).map(|()| Self::Function(function)),
            // SAFETY: the caller's promise.
            None => unsafe { holecopy_file::read(&file, what) }.map(Self::File),
        }
    }
}

impl holecopy_source {
    /// # Safety
    /// `source` is null or valid, and what it names stays so during `'a`.
    pub(crate) unsafe fn read<'a>(
        source: *const Self,
        what: &str,
    ) -> Result<End<'a, ReadFunction>> {
        // SAFETY: the caller's promise.
        unsafe {
            let Some(&Self { path, fd, has_fd, read, data }) = source.as_ref() else {
                return refuse(what, "must not be NULL");
            };
            End::new(
                holecopy_file { path, fd, has_fd, ..Default::default() },
                read.map(|it| ReadFunction(it, data)),
                what,
            )
        }
    }
}

impl<'a> From<&'a mut End<'_, ReadFunction>> for Source<'a> {
    fn from(end: &'a mut End<'_, ReadFunction>) -> Self {
        match end {
            End::File(file) => (*file).into(),
            End::Function(function) => function.into(),
        }
    }
}

impl holecopy_destination {
    /// # Safety
    /// `destination` is null or valid, and what it names stays so during `'a`.
    pub(crate) unsafe fn read<'a>(
        destination: *const Self,
        what: &str,
    ) -> Result<End<'a, WriteFunction>> {
        // SAFETY: the caller's promise.
        unsafe {
            let Some(&Self { path, fd, has_fd, write, data }) = destination.as_ref() else {
                return refuse(what, "must not be NULL");
            };
            End::new(
                holecopy_file { path, fd, has_fd, ..Default::default() },
                write.map(|it| WriteFunction(it, data)),
                what,
            )
        }
    }
}

impl<'a> From<&'a mut End<'_, WriteFunction>> for Destination<'a> {
    fn from(end: &'a mut End<'_, WriteFunction>) -> Self {
        match end {
            End::File(file) => (*file).into(),
            End::Function(function) => function.into(),
        }
    }
}

/// What a function has answered about a buffer of this size.
pub(crate) fn count(answer: isize, size: usize) -> io::Result<usize> {
    let errno = answer.checked_neg().and_then(|errno| errno.try_into().ok());
    match (usize::try_from(answer), errno) {
        (Ok(count), _) if count <= size => Ok(count),
        (Err(_), Some(errno @ 1..4096)) => Err(io::Error::from_raw_os_error(errno)),
        _ => Err(io::Error::other(format!("its function returned {answer} for {size} bytes"))),
    }
}

/// A function that may be called with this data for as long as the value lives.
pub(crate) struct ReadFunction(unsafe extern "C" fn(*mut c_void, size_t, usize) -> isize, usize);

impl ReadFunction {
    /// # Safety
    /// `function` may be called with `data` for as long as the result lives.
    pub(crate) unsafe fn if_any(function: holecopy_read_fn, data: usize) -> Option<Self> {
        function.map(|it| Self(it, data))
    }
}

impl io::Read for ReadFunction {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the promise made when it was built; the buffer outlives the call.
        count(unsafe { self.0(buffer.as_mut_ptr().cast(), buffer.len(), self.1) }, buffer.len())
    }
}

/// As [`ReadFunction`], for writing.
pub(crate) struct WriteFunction(unsafe extern "C" fn(*const c_void, size_t, usize) -> isize, usize);

impl io::Write for WriteFunction {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the promise made when it was built; the bytes outlive the call.
        match unsafe { self.0(bytes.as_ptr().cast(), bytes.len(), self.1) } {
            0 if !bytes.is_empty() => Err(io::Error::new(
                io::ErrorKind::WriteZero,
                "its function took none of the bytes; it must return how many it took",
            )),
            answer => count(answer, bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
