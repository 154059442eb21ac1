//! The one error type, and the wording of its messages.

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Write as _};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use crate::named::named_enum;
use crate::report::{AnyReport, CopyReport, MergeReport, TreeReport};

/// The result of every call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

named_enum! {
    /// What a caller can act on. [`Error::errno`] has the detail.
    pub enum ErrorKind as "an error kind" {
        /// A system call failed, and no other kind fits.
        Io = "io",
        /// A path does not exist.
        NotFound = "not_found",
        /// The destination exists, and `overwrite` is off.
        Exists = "exists",
        /// The caller may not do this.
        PermissionDenied = "permission_denied",
        /// The filesystem or the quota is full.
        NoSpace = "no_space",
        /// An option, a range or a descriptor cannot be used, or two options contradict each other.
        InvalidArgument = "invalid_argument",
        /// A directory, FIFO or device stands where a file is expected, or the reverse.
        WrongType = "wrong_type",
        /// The destination is an input under another name, or lies inside the source tree.
        SameFile = "same_file",
        /// An input was written, cut or extended during the job.
        SourceChanged = "source_changed",
        /// A diff, its ranges or its map file do not fit the base's length.
        LengthMismatch = "length_mismatch",
        /// The job needs an exact map, and the filesystem cannot give or keep one.
        InexactMap = "inexact_map",
        /// A map file is malformed.
        InvalidMap = "invalid_map",
        /// The filesystem cannot do what an option demands, such as `reflink=always`.
        Unsupported = "unsupported",
        /// The cancel token was tripped.
        Cancelled = "cancelled",
        /// The result is complete and has its name, but may not survive a power cut.
        NotDurable = "not_durable",
        /// Symbolic links lead in a circle.
        Loop = "loop",
        /// A bug in this library, caught before it reached the caller.
        Internal = "internal",
        /// Another job is merging into this file in place. Nothing was written.
        Busy = "busy",
    }
}

impl ErrorKind {
    fn of(errno: Errno) -> Self {
        match errno {
            Errno::NOENT => Self::NotFound,
            Errno::EXIST | Errno::NOTEMPTY => Self::Exists,
            Errno::ACCESS | Errno::PERM => Self::PermissionDenied,
            Errno::NOSPC | Errno::DQUOT => Self::NoSpace,
            Errno::ISDIR | Errno::NOTDIR => Self::WrongType,
            Errno::OPNOTSUPP | Errno::NOSYS => Self::Unsupported,
            Errno::LOOP => Self::Loop,
            _ => Self::Io,
        }
    }

    /// The errno of an error that no system call reported.
    fn usual_errno(self) -> Errno {
        match self {
            Self::NotFound => Errno::NOENT,
            Self::Exists => Errno::EXIST,
            Self::PermissionDenied => Errno::ACCESS,
            Self::NoSpace => Errno::NOSPC,
            Self::SourceChanged | Self::Busy => Errno::BUSY,
            Self::InexactMap | Self::Unsupported => Errno::OPNOTSUPP,
            Self::Cancelled => Errno::CANCELED,
            Self::Loop => Errno::LOOP,
            Self::Io | Self::NotDurable | Self::Internal => Errno::IO,
            Self::InvalidArgument
            | Self::WrongType
            | Self::SameFile
            | Self::LengthMismatch
            | Self::InvalidMap => Errno::INVAL,
        }
    }
}

/// The step that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Check,
    Copy,
    Merge,
    Map,
    ReadMap,
    WriteMap,
    Open,
    Stat,
    Read,
    List,
    ReadLink,
    Create,
    Clone,
    Write,
    Resize,
    Link,
    Publish,
    Sync,
    Close,
    Chown,
    Chmod,
    SetTimes,
    ListXattrs,
    GetXattr,
    SetXattr,
    RemoveXattr,
}

impl Op {
    /// The stable name, and the words that follow "cannot".
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Check => ("check", "start"),
            Self::Copy => ("copy", "copy"),
            Self::Merge => ("merge", "merge"),
            Self::Map => ("map", "map"),
            Self::ReadMap => ("read_map", "use the map"),
            Self::WriteMap => ("write_map", "write the map of"),
            Self::Open => ("open", "open"),
            Self::Stat => ("stat", "examine"),
            Self::Read => ("read", "read"),
            Self::List => ("list", "list"),
            Self::ReadLink => ("read_link", "read the link"),
            Self::Create => ("create", "create"),
            Self::Clone => ("clone", "clone"),
            Self::Write => ("write", "write"),
            Self::Resize => ("resize", "resize"),
            Self::Link => ("link", "make the hard link"),
            Self::Publish => ("publish", "publish"),
            Self::Sync => ("sync", "sync"),
            Self::Close => ("close", "close"),
            Self::Chown => ("chown", "set the owner of"),
            Self::Chmod => ("chmod", "set the mode of"),
            Self::SetTimes => ("set_times", "set the times of"),
            Self::ListXattrs => ("list_xattrs", "list the xattrs of"),
            Self::GetXattr => ("get_xattr", "read an xattr of"),
            Self::SetXattr => ("set_xattr", "set an xattr on"),
            Self::RemoveXattr => ("remove_xattr", "remove an xattr from"),
        }
    }
}

/// What a message calls a file. A tree has many files and few errors, so its paths are lazy.
#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    Path(&'a Path),
    Lazy(&'a (dyn Fn() -> PathBuf + Sync)),
    /// A caller's descriptor, which has only a role: "the source".
    Role(&'static str),
}

impl Name<'_> {
    /// A system call on this file failed.
    pub(crate) fn failed(self, op: Op, errno: Errno) -> Error {
        self.refused(op, ErrorKind::of(errno), describe(errno)).with_errno(errno)
    }

    /// The result is whole and has its name, but the sync after that has failed.
    pub(crate) fn not_durable(self, errno: Errno) -> Error {
        let cause = format!("{}; it is complete, but may not survive a power cut", describe(errno));
        self.refused(Op::Sync, ErrorKind::NotDurable, cause).with_errno(errno)
    }

    /// The library itself will not go on with this file.
    pub(crate) fn refused(self, op: Op, kind: ErrorKind, cause: impl Into<String>) -> Error {
        let mut error = Error::bare(op, kind, cause.into());
        match self {
            Self::Path(path) => error.0.path = Some(path.to_owned()),
            Self::Lazy(path) => error.0.path = Some(path()),
            Self::Role(role) => error.0.role = Some(role),
        }
        error
    }
}

/// Turns the result of a system call into one that names the step and the file.
pub(crate) trait Context<T> {
    fn during(self, op: Op, name: Name<'_>) -> Result<T>;
}

impl<T> Context<T> for Result<T, Errno> {
    fn during(self, op: Op, name: Name<'_>) -> Result<T> {
        self.map_err(|errno| name.failed(op, errno))
    }
}

/// The system's text for an errno, without Rust's "(os error N)".
pub(crate) fn describe(errno: Errno) -> String {
    let mut text = io::Error::from(errno).to_string();
    text.truncate(text.find(" (os error").unwrap_or(text.len()));
    text
}

/// Why a call failed. Its message names the operation, the path, the cause and any way out.
///
/// ```
/// use holecopy::{CopyOptions, ErrorKind};
///
/// let error = holecopy::copy_file("/no/such/file", "copy", &CopyOptions::new()).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::NotFound);
/// assert_eq!(error.to_string(), "cannot open /no/such/file: No such file or directory");
/// ```
#[derive(Clone)]
pub struct Error(Box<Inner>);

#[derive(Clone)]
struct Inner {
    kind: ErrorKind,
    errno: Errno,
    op: Op,
    cause: String,
    path: Option<PathBuf>,
    role: Option<&'static str>,
    entry: Option<PathBuf>,
    xattr: Option<OsString>,
    report: Option<AnyReport>,
}

impl Error {
    pub(crate) fn bare(op: Op, kind: ErrorKind, cause: String) -> Self {
        let errno = kind.usual_errno();
        let (path, role, entry, xattr, report) = (None, None, None, None, None);
        Self(Box::new(Inner { kind, errno, op, cause, path, role, entry, xattr, report }))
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

    /// What `copy_file`, `copy_fd` or `copy_ranges` had done when it failed.
    pub fn copy_report(&self) -> Option<&CopyReport> {
        match &self.0.report {
            Some(AnyReport::Copy(report)) => Some(report),
            _ => None,
        }
    }

    /// What `merge` or `merge_in_place` had done when it failed.
    pub fn merge_report(&self) -> Option<&MergeReport> {
        match &self.0.report {
            Some(AnyReport::Merge(report)) => Some(report),
            _ => None,
        }
    }

    /// What `copy_tree` had done when it failed.
    pub fn tree_report(&self) -> Option<&TreeReport> {
        match &self.0.report {
            Some(AnyReport::Tree(report)) => Some(report),
            _ => None,
        }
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

    pub(crate) fn with_report(mut self, report: AnyReport) -> Self {
        self.0.report = Some(report);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Inner { op, cause, path, role, xattr, .. } = &*self.0;
        let verb = op.words().1;
        match (path, role) {
            (Some(path), _) if path.as_os_str().is_empty() => write!(f, "cannot {verb} \"\": ")?,
            (Some(path), _) => write!(f, "cannot {verb} {}: ", escape(path))?,
            (None, Some(role)) => write!(f, "cannot {verb} {role}: ")?,
            (None, None) => {}
        }
        if let Some(name) = xattr {
            write!(f, "{}: ", escape(name))?;
        }
        f.write_str(cause)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({}, errno {})", self.kind(), self.errno())
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(Self::from(error.0.errno).kind(), error)
    }
}

/// A file name as one line of text that is safe to print, and from which the bytes can be restored.
///
/// A backslash is doubled. Control characters, characters that reorder or break a line, and bytes
/// that are not UTF-8 become `\xNN`.
///
/// ```
/// assert_eq!(holecopy::escape("größe\n.raw"), r"größe\x0a.raw");
/// ```
pub fn escape(name: impl AsRef<OsStr>) -> String {
    fn hex(text: &mut String, bytes: &[u8]) {
        for byte in bytes {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    let mut text = String::new();
    for chunk in name.as_ref().as_bytes().utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
                hex(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes());
            } else if c == '\\' {
                text.push_str("\\\\");
            } else {
                text.push(c);
            }
        }
        hex(&mut text, chunk.invalid());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hostile_name_stays_one_line_of_text() {
        let name = OsStr::from_bytes(b"a\xff\x1b[2J\\x41\n\xe2\x80\xae");
        assert_eq!(escape(name), r"a\xff\x1b[2J\\x41\x0a\xe2\x80\xae");
    }

    #[test]
    fn an_io_error_keeps_the_kind_and_the_message() {
        let error = io::Error::from(Name::Path("a".as_ref()).failed(Op::Write, Errno::NOSPC));
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
        assert_eq!(error.to_string(), "cannot write a: No space left on device");
    }
}
