//! A diff that lies in an archive, and is read from it once, from front to back.

use std::cell::RefCell;
use std::rc::Rc;

use crate::archive::{Parallel, Purpose, Reader, Serial, TarMember};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result, escape};
use crate::file::File;
use crate::format::plain_name;
use crate::metadata::Access;
use crate::stream::Incoming;
use crate::values::{Diff, MemberInfo, MemberKind, Range};
use crate::workers::{Job, Threads, append};

/// An archive that has been read up to a diff's data. As a trait, it hides its cell's lifetime.
trait Data {
    fn read(&self, range: Range, put: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;

    /// Reads the rest, and checks all of it.
    fn finish(&self) -> Result<()>;

    /// Goes back to the start of the diff's data.
    fn rewind(&self) -> Result<()>;
}

struct AtData<'a> {
    job: &'a Job<'a>,
    reader: RefCell<Reader<'a, Serial<'a>>>,
    /// The archive from its start, if it can be read again.
    twin: Option<Incoming<'a>>,
    chosen: MemberInfo,
}

impl AtData<'_> {
    fn go_to_data(&self) -> Result<TarMember> {
        let mut reader = self.reader.borrow_mut();
        while reader.next()?.is_some_and(|info| info != self.chosen) {}
        reader.open()
    }
}

impl Data for AtData<'_> {
    fn read(&self, range: Range, put: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.reader.borrow_mut().data(range.source_offset, range.length, put)
    }

    fn finish(&self) -> Result<()> {
        while self.reader.borrow_mut().next()?.is_some() {}
        Ok(())
    }

    fn rewind(&self) -> Result<()> {
        let source = self.twin.as_ref().and_then(Incoming::twin);
        let source = source.ok_or_else(|| Error::internal("a stream cannot be read again"))?;
        self.reader.replace(Reader::new(Serial::new(self.job, source), Purpose::Merge)?);
        self.go_to_data().map(drop)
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
    /// Who may use the diff, once it is mapped.
    pub access: Option<Access>,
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
        let (source, data) = (Some(source), None);
        Ok(Self {
            job,
            given,
            name,
            position,
            file,
            source,
            data,
            ranges: Vec::new(),
            access: None,
        })
    }

    /// A reader from the start, for a merge in place.
    pub(super) fn twin(&self) -> Result<Incoming<'a>> {
        self.source.as_ref().and_then(Incoming::twin).ok_or_else(|| {
            let cause = "a merge in place first checks the whole archive, and this one can be \
                         read only once; save it first, or merge into a new file";
            self.position.note(self.name.refused(Op::Merge, ErrorKind::InvalidArgument, cause))
        })
    }

    /// Checks the whole archive. It must be one that can be read again.
    pub(super) fn verify(&self) -> Result<()> {
        let twin = self.twin()?;
        let checked = Threads::run(&self.job.control, |threads| {
            let mut reader = Reader::new(Parallel::new(self.job, threads, twin), Purpose::Merge)?;
            self.choose(reader.listed().unwrap_or_default())?;
            while reader.next()?.is_some() {}
            Ok(())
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

    /// Reads up to the diff's data, and gives what the archive says of it.
    pub(super) fn map(&mut self) -> Result<MemberInfo> {
        let (info, member) = self.read_up_to_data().map_err(|it| self.position.note(it))?;
        (self.access, self.ranges) = (Some(member.access(self.file.as_deref())), member.runs);
        Ok(info)
    }

    /// Goes back to the start of the diff's data, after `finish`.
    pub(super) fn rewind(&self) -> Result<()> {
        self.with_data(|data| data.rewind())
    }

    fn read_up_to_data(&mut self) -> Result<(MemberInfo, TarMember)> {
        let source = self.source.take().ok_or_else(|| Error::internal("mapped twice"))?;
        let (job, twin) = (self.job, source.twin());
        let reader = Reader::new(Serial::new(job, source), Purpose::Merge)?;
        let chosen = self.choose(reader.listed().unwrap_or_default())?;
        let data = AtData { job, reader: reader.into(), twin, chosen: chosen.clone() };
        let member = data.go_to_data()?;
        self.data = Some(Box::new(data));
        Ok((chosen, member))
    }

    fn with_data(&self, work: impl FnOnce(&dyn Data) -> Result<()>) -> Result<()> {
        let data =
            self.data.as_deref().ok_or_else(|| Error::internal("an archive was not mapped"))?;
        work(data).map_err(|it| self.position.note(it))
    }

    /// Adds the bytes of a part of `ranges`, which must lie past the last one.
    pub(super) fn read(&self, range: Range, into: &mut Vec<u8>) -> Result<()> {
        let put = &mut |bytes: &[u8]| append(into, bytes).during(Op::Read, self.name);
        self.with_data(|data| data.read(range, put))
    }

    /// Reads the rest of the archive. Only then is what `read` gave known to be right.
    pub(super) fn finish(&self) -> Result<()> {
        self.with_data(|data| data.finish())
    }
}
