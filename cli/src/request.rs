//! Any job, asked for by its name and by words of the form `NAME=VALUE`.
//!
//! The names are those of the job's arguments and options. Numbers are decimal, and:
//!
//! | Word | Means |
//! |---|---|
//! | `NAME.fd=N` | The argument is the open file with this descriptor |
//! | `options=NAME,...` | These options must be known. Otherwise an unknown word is ignored. |
//! | `ranges=S:D:L,...` | Ranges, each with its source offset, destination offset and length |
//! | `diff=PATH` | A diff. The `diff.ranges` or `diff.map_file` after it are its own, and so are the other words that begin with `diff.`. A file to pack is a diff or `diff.bytes`, with a `diff.kind` and perhaps a `diff.name` and a `diff.parent`. |
//! | `NAME.stream=KEY` | The argument or the diff is the stream that the asker knows by this key |
//! | `NAME.ranged=KEY`, `NAME.size=N` | The input is the ranged source that the asker knows by this key |
//! | `NAME.is_archive=true`, `NAME.member=NAME` | The input lies in an archive |

use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use holecopy::{
    Archive, Destination, Diff, Error, FileRef, Input, Member, Range, Report, ReportValue, Result,
    Source,
};

use crate::flags::{Callbacks, Options, Value, parse, parse_ranges};
use crate::values::descriptor;

/// The other end of a request.
pub trait Asker {
    fn input(&'static self, key: &str) -> Box<dyn Read + Send>;

    fn output(&'static self, key: &str) -> Box<dyn Write>;

    fn ranged(&'static self, key: &str, size: u64) -> Input;

    /// Takes the report, also that of a job which has failed.
    fn report(&self, fields: Vec<(&'static str, ReportValue)>);
}

pub struct Request<'a> {
    pub words: &'a [(String, OsString)],
    pub callbacks: Callbacks<'a>,
    pub asker: &'static dyn Asker,
}

/// An input that may be a path or an open file.
pub struct GivenFile<'a>(FileRef<'a>);

impl<'a> From<&GivenFile<'a>> for FileRef<'a> {
    fn from(file: &GivenFile<'a>) -> Self {
        file.0
    }
}

/// One end of a job.
pub enum End<'a, Stream> {
    File(FileRef<'a>),
    Stream(Stream),
}

impl<'a> From<&'a mut End<'_, Box<dyn Read + Send>>> for Source<'a> {
    fn from(end: &'a mut End<'_, Box<dyn Read + Send>>) -> Self {
        match end {
            End::File(file) => (*file).into(),
            End::Stream(stream) => stream.into(),
        }
    }
}

impl<'a> From<&'a mut End<'_, Box<dyn Write>>> for Destination<'a> {
    fn from(end: &'a mut End<'_, Box<dyn Write>>) -> Self {
        match end {
            End::File(file) => (*file).into(),
            End::Stream(stream) => stream.into(),
        }
    }
}

fn missing(name: &str) -> Error {
    Error::invalid_argument(format!("{name} is missing"))
}

impl<'a> Request<'a> {
    pub fn find(&self, name: &str) -> Option<&'a OsStr> {
        self.words.iter().find(|(given, _)| given == name).map(|(_, text)| &**text)
    }

    pub fn text(&self, name: &str) -> Result<&'a OsStr> {
        self.find(name).ok_or_else(|| missing(name))
    }

    pub fn path(&self, name: &str) -> Result<PathBuf> {
        self.text(name).map(PathBuf::from)
    }

    pub fn descriptor(&self, name: &str) -> Result<BorrowedFd<'static>> {
        descriptor(self.text(&format!("{name}.fd"))?)
    }

    pub fn file(&self, name: &str) -> Result<GivenFile<'a>> {
        let path = self.find(name).map(|path| Ok(FileRef::Path(path.as_ref())));
        path.unwrap_or_else(|| self.descriptor(name).map(FileRef::Open)).map(GivenFile)
    }

    /// A file, if it is given.
    pub fn maybe(&self, name: &str) -> Result<Option<GivenFile<'a>>> {
        self.find(name).or(self.find(&format!("{name}.fd"))).map(|_| self.file(name)).transpose()
    }

    pub fn ranges(&self, name: &str) -> Result<Vec<Range>> {
        parse_ranges(self.text(name)?)
    }

    pub fn input(&self, name: &str) -> Result<Input> {
        self.input_if_any(name)?.ok_or_else(|| missing(name))
    }

    fn input_if_any(&self, name: &str) -> Result<Option<Input>> {
        let part = |part: &str| self.find(&format!("{name}.{part}"));
        let source = match (self.find(name), part("fd"), part("stream"), part("ranged")) {
            (Some(path), ..) => path.into(),
            (_, Some(fd), ..) => Input::from_file(descriptor(fd)?),
            (.., Some(key), _) => {
                Input::from_archive_stream(self.asker.input(&key.to_string_lossy()))
            }
            (.., Some(key)) => self
                .asker
                .ranged(&key.to_string_lossy(), parse(self.text(&format!("{name}.size"))?)?),
            _ => return Ok(None),
        };
        Ok(Some(match (part("is_archive").or(part("stream")), part("member")) {
            (None, None) => source,
            (Some(_), None) => Archive::new(source).into(),
            (Some(_), Some(member)) => Archive::new(source).member(member).into(),
            (None, Some(_)) => {
                return Err(Error::invalid_argument("member applies only to a file in an archive"));
            }
        }))
    }

    /// The words of each diff or member, as a request of their own.
    fn each_diff(&self) -> impl Iterator<Item = Self> {
        let is_first = |(name, _): &(String, OsString)| {
            matches!(&**name, "diff" | "diff.fd" | "diff.stream" | "diff.ranged" | "diff.bytes")
        };
        let groups = self.words.chunk_by(move |_, word| !is_first(word));
        let groups = groups.filter(move |words| is_first(&words[0]));
        groups.map(|words| Self { words, callbacks: self.callbacks.clone(), asker: self.asker })
    }

    pub fn diff(&self, _name: &str) -> Result<Diff> {
        let mut diff = Diff::from(self.input("diff")?);
        diff.ranges = self.find("diff.ranges").map(parse_ranges).transpose()?;
        diff.map_file = self.find("diff.map_file").map(Into::into);
        Ok(diff)
    }

    pub fn diffs(&self, name: &str) -> Result<Vec<Diff>> {
        self.each_diff().map(|words| words.diff(name)).collect()
    }

    pub fn members(&self, name: &str) -> Result<Vec<Member>> {
        let member = |words: Self| {
            let kind = parse(words.text("diff.kind")?)?;
            let mut member = match words.find("diff.bytes") {
                Some(bytes) => Member::bytes("", bytes.as_bytes()),
                None => Member::new(kind, words.diff(name)?),
            };
            (member.kind, member.name) = (kind, words.find("diff.name").map(Into::into));
            member.parent = words.input_if_any("diff.parent")?;
            Ok(member)
        };
        self.each_diff().map(member).collect()
    }

    pub fn source(&self, name: &str) -> Result<End<'a, Box<dyn Read + Send>>> {
        self.end(name, |key| self.asker.input(key))
    }

    pub fn destination(&self, name: &str) -> Result<End<'a, Box<dyn Write>>> {
        self.end(name, |key| self.asker.output(key))
    }

    fn end<Stream>(&self, name: &str, open: impl Fn(&str) -> Stream) -> Result<End<'a, Stream>> {
        match self.find(&format!("{name}.stream")) {
            Some(key) => Ok(End::Stream(open(&key.to_string_lossy()))),
            None => self.file(name).map(|file| End::File(file.0)),
        }
    }

    pub fn options<O: Options<'a>>(&self) -> Result<O> {
        let listed = self.find("options").unwrap_or_default().to_string_lossy();
        let is_unknown = |name: &&str| O::flags().iter().all(|(known, ..)| known != name);
        if let Some(name) = listed.split_terminator(',').find(is_unknown) {
            return Err(Error::invalid_argument(format!("this command has no option {name}")));
        }
        let mut options = O::default();
        options.set_callbacks(self.callbacks.clone());
        self.words.iter().try_for_each(|(name, text)| options.set(name, text))?;
        for (name, ..) in O::flags().into_iter().filter(|it| matches!(it.1, Value::Input)) {
            self.input_if_any(name)?.inspect(|input| options.set_input(name, input));
        }
        Ok(options)
    }

    pub(crate) fn finish<R: Report>(&self, outcome: Result<R>) -> Result<()> {
        if let Some(report) = outcome.as_ref().map_or_else(|error| error.report(), Some) {
            self.asker.report(report.fields());
        }
        outcome.map(drop)
    }
}
