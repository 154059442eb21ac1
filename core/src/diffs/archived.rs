//! A diff that lies in an archive, and is read from it once, from front to back.

use std::cell::RefCell;
use std::rc::Rc;

use crate::archive::{Chunks, Parallel, Purpose, Reader, Serial};
use crate::engine::{Job, Threads, append};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result, escape};
use crate::file::File;
use crate::format::plain_name;
use crate::stream::Incoming;
use crate::values::{Diff, MemberInfo, MemberKind, Range};

/// An archive that has been read up to a diff's data.
trait Data {
    fn read(&self, range: Range, put: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;

    /// Reads the rest, and checks all of it.
    fn finish(&self) -> Result<()>;
}

impl<'a, C: Chunks<'a>> Data for RefCell<Reader<'a, C>> {
    fn read(&self, range: Range, put: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.borrow_mut().data(range.source_offset, range.length, put)
    }

    fn finish(&self) -> Result<()> {
        while self.borrow_mut().next()?.is_some() {}
        Ok(())
    }
}

/// Where a diff stands in its list. That is all that tells streams and descriptors apart.
#[derive(Clone, Copy)]
pub(super) struct Position {
    index: usize,
    count: usize,
}

impl Position {
    /// Adds it to an error about the diff, unless that has a path or there is only one diff.
    pub(super) fn note(self, error: Error) -> Error {
        if self.count < 2 || error.path().is_some() || error.kind() == ErrorKind::Cancelled {
            return error;
        }
        error.noting(&format!(" (diff {} of {})", self.index + 1, self.count))
    }
}

pub(super) struct ArchivedDiff<'a> {
    job: &'a Job<'a>,
    given: &'a Diff,
    pub name: Name<'a>,
    pub position: Position,
    /// The archive, if it is a regular file.
    pub file: Option<Rc<File<'a>>>,
    /// The archive before `map`, and after it.
    source: Option<Incoming<'a>>,
    data: Option<Box<dyn Data + 'a>>,
    /// Each source offset is one in the member's stored data.
    pub ranges: Vec<Range>,
}

impl<'a> ArchivedDiff<'a> {
    /// Opens those of a list that lie in archives.
    pub(super) fn open_all(job: &'a Job<'a>, list: &'a [Diff]) -> Result<Vec<Self>> {
        let open = |(index, given)| {
            let position = Position { index, count: list.len() };
            Self::open(job, given, position).map_err(|it| position.note(it))
        };
        list.iter().enumerate().filter(|(_, it)| it.is_archived()).map(open).collect()
    }

    fn open(job: &'a Job<'a>, given: &'a Diff, position: Position) -> Result<Self> {
        let source = match given.stream.clone() {
            Some(stream) => Incoming::of_stream(stream, "an archive", &job.control),
            None => Incoming::open(given.file_ref(), "an archive", &job.control)?,
        };
        let (name, file) = (source.name, source.file());
        if given.ranges.is_some() || given.map_file.is_some() {
            let cause = "a diff in an archive has its own map, and takes no ranges or map file";
            return Err(name.refused(Op::Merge, ErrorKind::InvalidArgument, cause));
        }
        let source = Some(source);
        Ok(Self { job, given, name, position, file, source, data: None, ranges: Vec::new() })
    }

    /// Checks the whole archive, before `map`. It must be one that can be read again.
    pub(super) fn verify(&self) -> Result<()> {
        let Some(twin) = self.source.as_ref().and_then(Incoming::twin) else {
            let cause = "a merge in place first checks the whole archive, and this one can be \
                         read only once; save it first, or merge into a new file";
            let error = self.name.refused(Op::Merge, ErrorKind::InvalidArgument, cause);
            return Err(self.position.note(error));
        };
        let checked = Threads::run(&self.job.control, |threads| {
            let reader = Reader::new(Parallel::new(self.job, threads, twin), Purpose::Merge)?;
            self.choose(reader.listed().unwrap_or_default())?;
            RefCell::new(reader).finish()
        });
        checked.map_err(|it| self.position.note(it))
    }

    fn choose(&self, listed: &[MemberInfo]) -> Result<MemberInfo> {
        let diffs: Vec<_> = listed.iter().filter(|it| it.kind == MemberKind::Diff).collect();
        let named = self.given.member.as_deref().map(plain_name);
        let named = named.map(|name| (escape(name), listed.iter().find(|it| it.name == *name)));
        let (kind, cause) = match (named, &diffs[..]) {
            (None, [only]) => return Ok((*only).clone()),
            (Some((_, Some(it))), _) if it.kind == MemberKind::Diff => return Ok(it.clone()),
            (Some((name, None)), _) => {
                (ErrorKind::NotFound, format!("it has no member {name:.300}"))
            }
            (Some((name, _)), _) => {
                (ErrorKind::WrongType, format!("member {name}: it is an image, not a diff"))
            }
            (None, []) => (ErrorKind::WrongType, "it has only images, and no diff".into()),
            (None, [first, second, ..]) => {
                let [first, second] = [first, second].map(|it| escape(&it.name));
                let cause = format!("it has {} diffs, such as {first} and {second}", diffs.len());
                let error = self.name.refused(Op::Merge, ErrorKind::InvalidArgument, cause);
                return Err(error.advising("; choose one with `member`"));
            }
        };
        Err(self.name.refused(Op::Merge, kind, cause))
    }

    /// Reads up to the diff's data, and gives the diff's length.
    pub(super) fn map(&mut self) -> Result<u64> {
        self.read_up_to_data().map_err(|it| self.position.note(it))
    }

    fn read_up_to_data(&mut self) -> Result<u64> {
        let source = self.source.take().ok_or_else(|| Error::internal("mapped twice"))?;
        let mut reader = Reader::new(Serial::new(self.job, source), Purpose::Merge)?;
        let chosen = self.choose(reader.listed().unwrap_or_default())?;
        while let Some(info) = reader.next()? {
            if info == chosen {
                self.ranges = reader.open()?.runs;
                break;
            }
        }
        self.data = Some(Box::new(RefCell::new(reader)));
        Ok(chosen.length)
    }

    fn data(&self) -> Result<&dyn Data> {
        self.data.as_deref().ok_or_else(|| Error::internal("an archive was not mapped"))
    }

    /// Adds the bytes of a part of `ranges`, which must lie past the last one.
    pub(super) fn read(&self, range: Range, into: &mut Vec<u8>) -> Result<()> {
        let put = &mut |bytes: &[u8]| append(into, bytes).during(Op::Read, self.name);
        self.data()?.read(range, put).map_err(|it| self.position.note(it))
    }

    /// Reads the rest of the archive. Only then is what `read` gave known to be right.
    pub(super) fn finish(&self) -> Result<()> {
        self.data()?.finish().map_err(|it| self.position.note(it))
    }
}
