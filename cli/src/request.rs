//! Any job, asked for by its name and by words of the form `NAME=VALUE`.
//!
//! The names are those of the job's arguments and options. Numbers are decimal, and:
//!
//! | Word | Means |
//! |---|---|
//! | `NAME.fd=N` | The argument is the open file with this descriptor |
//! | `options=NAME,...` | These options must be known. Otherwise an unknown word is ignored. |
//! | `ranges=S:D:L,...` | Ranges, each with its source offset, destination offset and length |
//! | `diff=PATH` | A diff. The `diff.ranges` or `diff.map_file` after it are its own, and so are `diff.is_archive` and `diff.member`. A file to pack is a diff with a `diff.kind` and perhaps a `diff.name`. |
//! | `NAME.stream=KEY` | The argument or the diff is the stream that the asker knows by this key |

use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use holecopy::{
    Destination, Diff, Error, FileRef, Member, Range, Report, ReportValue, Result, Source,
};

use crate::flags::{Callbacks, Options, parse, parse_ranges};
use crate::values::descriptor;

/// The other end of a request.
pub trait Asker {
    fn input(&'static self, key: &str) -> Box<dyn Read + Send>;

    fn output(&'static self, key: &str) -> Box<dyn Write>;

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

impl<'a> Request<'a> {
    pub fn find(&self, name: &str) -> Option<&'a OsStr> {
        self.words.iter().find(|(given, _)| given == name).map(|(_, text)| &**text)
    }

    pub fn text(&self, name: &str) -> Result<&'a OsStr> {
        self.find(name).ok_or_else(|| Error::invalid_argument(format!("{name} is missing")))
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

    pub fn diffs(&self, _name: &str) -> Result<Vec<Diff>> {
        let mut diffs: Vec<Diff> = Vec::new();
        for (name, text) in self.words {
            match (name.as_str(), diffs.last_mut()) {
                ("diff", _) => diffs.push(Diff::new(text)),
                ("diff.fd", _) => diffs.push(Diff::from_file(descriptor(text)?)),
                ("diff.stream", _) => {
                    diffs.push(Diff::from_archive_stream(self.asker.input(&text.to_string_lossy())))
                }
                ("diff.is_archive", Some(diff)) => diff.is_archive = true,
                ("diff.member", Some(diff)) => diff.member = Some(text.into()),
                ("diff.ranges", Some(diff)) => diff.ranges = Some(parse_ranges(text)?),
                ("diff.map_file", Some(diff)) => diff.map_file = Some(text.into()),
                _ => {}
            }
        }
        Ok(diffs)
    }

    pub fn diff(&self, name: &str) -> Result<Diff> {
        let diff = self.diffs(name)?.pop();
        diff.ok_or_else(|| Error::invalid_argument(format!("{name} is missing")))
    }

    pub fn members(&self, name: &str) -> Result<Vec<Member>> {
        let (mut files, mut members) = (self.diffs(name)?.into_iter(), Vec::<Member>::new());
        for (name, text) in self.words {
            match (name.as_str(), members.last_mut()) {
                ("diff.kind", _) => {
                    let kind = parse(text)?;
                    members.extend(files.next().map(|file| Member::new(kind, file)));
                }
                ("diff.name", Some(member)) => member.name = Some(text.into()),
                _ => {}
            }
        }
        Ok(members)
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
        self.words.iter().try_for_each(|(name, text)| options.set(name, text)).map(|()| options)
    }

    pub(crate) fn finish<R: Report>(&self, outcome: Result<R>) -> Result<()> {
        if let Some(report) = outcome.as_ref().map_or_else(|error| error.report(), Some) {
            self.asker.report(report.fields());
        }
        outcome.map(drop)
    }
}
