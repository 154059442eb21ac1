//! `Error`.

use std::any::Any;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use rustix::io::Errno;

use super::{Op, Spelling, escape};
use crate::values::ErrorKind;

/// The result of every call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its message names the operation, the path, the cause and any way out.
///
/// ```
/// use holecopy::{CopyOptions, ErrorKind};
///
/// let error = holecopy::copy_file("/no/such/file", "copy", &CopyOptions::new()).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::NotFound);
/// assert_eq!(error.to_string(), "cannot open /no/such/file: No such file or directory");
/// ```
#[derive(Clone, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Inner>);

#[derive(Clone)]
struct Inner {
    kind: ErrorKind,
    errno: Errno,
    op: Op,
    /// What went wrong. It may quote a name from outside, so it is printed as it is.
    cause: String,
    /// The end of the message. It is the library's own text, with options' names in backticks.
    advice: String,
    path: Option<PathBuf>,
    /// What the message calls an open file, which has no path.
    role: Option<String>,
    entry: Option<PathBuf>,
    xattr: Option<OsString>,
    /// The job's report, of whatever type that has.
    report: Option<Arc<dyn Any + Send + Sync + RefUnwindSafe>>,
    /// The error of the caller's stream. It is only ever read.
    source: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

impl fmt::Display for Inner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message(Spelling::Library))
    }
}

impl std::error::Error for Inner {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|source| &source.0 as _)
    }
}

impl Inner {
    fn message(&self, spelling: Spelling) -> String {
        let verb = self.op.words().1;
        let subject = match (&self.path, &self.role) {
            (Some(path), _) if path.as_os_str().is_empty() => format!("cannot {verb} \"\": "),
            (Some(path), _) => format!("cannot {verb} {}: ", escape(path)),
            (None, Some(role)) => format!("cannot {verb} {role}: "),
            (None, None) => String::new(),
        };
        let xattr = self.xattr.as_ref().map_or_else(String::new, |name| escape(name) + ": ");
        subject + &xattr + &self.cause + &spelling.apply(&self.advice)
    }
}

impl Error {
    pub(crate) fn bare(op: Op, kind: ErrorKind, cause: String) -> Self {
        let (errno, advice) = (kind.usual_errno(), String::new());
        let (path, role, entry, xattr, report, source) = Default::default();
        Self(Box::new(Inner {
            kind,
            errno,
            op,
            cause,
            advice,
            path,
            role,
            entry,
            xattr,
            report,
            source,
        }))
    }

    pub(crate) fn cancelled() -> Self {
        Self::bare(Op::Copy, ErrorKind::Cancelled, "the job was cancelled".into())
    }

    /// The options are wrong. The message has their names in backticks.
    pub(crate) fn of_options(message: impl AsRef<str>) -> Self {
        Self::invalid_argument("").advising(message)
    }

    /// An error of kind [`ErrorKind::InvalidArgument`], for a binding that cannot convert a value.
    pub fn invalid_argument(message: impl Into<String>) -> Self {
        Self::bare(Op::Check, ErrorKind::InvalidArgument, message.into())
    }

    /// An error of kind [`ErrorKind::Internal`], for a binding that has caught a panic.
    pub fn internal(message: impl Into<String>) -> Self {
        Self::bare(Op::Check, ErrorKind::Internal, format!("internal error: {}", message.into()))
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The errno of the system call that failed, or the nearest one. It is never 0.
    pub fn errno(&self) -> i32 {
        self.0.errno.raw_os_error()
    }

    /// The stable name of the step that failed, such as `open`, `write` or `set_xattr`.
    pub fn operation(&self) -> &'static str {
        self.0.op.words().0
    }

    /// The file that the step failed on. Bad options and open files have none.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// In a tree, the entry's path below both roots. It is empty for the roots themselves.
    pub fn entry(&self) -> Option<&Path> {
        self.0.entry.as_deref()
    }

    /// The extended attribute that could not be read or set.
    pub fn xattr(&self) -> Option<&OsStr> {
        self.0.xattr.as_deref()
    }

    /// The message, with the names of options as another language writes them.
    pub fn message(&self, spelling: Spelling) -> String {
        self.0.message(spelling)
    }

    /// What the job had done when it failed, if `R` is the type of its report.
    pub fn report<R: Any>(&self) -> Option<&R> {
        let report: &dyn Any = self.0.report.as_deref()?;
        report.downcast_ref()
    }

    /// Adds the library's own words to the message, with the names of options in backticks.
    pub(crate) fn advising(mut self, advice: impl AsRef<str>) -> Self {
        self.0.advice += advice.as_ref();
        self
    }

    /// Adds to the cause. The note may quote names from outside.
    pub(crate) fn noting(mut self, note: &str) -> Self {
        self.0.cause += note;
        self
    }

    pub(super) fn with_source(mut self, source: io::Error) -> Self {
        self.0.source = Some(Arc::new(AssertUnwindSafe(source)));
        self
    }

    pub(super) fn with_path(mut self, path: PathBuf) -> Self {
        self.0.path = Some(path);
        self
    }

    pub(super) fn with_role(mut self, role: String) -> Self {
        self.0.role = Some(role);
        self
    }

    pub(crate) fn with_errno(mut self, errno: Errno) -> Self {
        self.0.errno = errno;
        self
    }

    pub(crate) fn with_entry(mut self, entry: PathBuf) -> Self {
        self.0.entry.get_or_insert(entry);
        self
    }

    pub(crate) fn with_xattr(mut self, name: &[u8]) -> Self {
        self.0.xattr = Some(OsStr::from_bytes(name).to_owned());
        self
    }

    pub(crate) fn with_report(mut self, report: impl Any + Send + Sync + RefUnwindSafe) -> Self {
        self.0.report = Some(Arc::new(report));
        self
    }
}

impl fmt::Debug for Inner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({}, errno {})", self.kind, self.errno.raw_os_error())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(Self::from(error.0.errno).kind(), error)
    }
}
