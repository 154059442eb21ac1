//! Opens bases, diffs and parents, which may be sealed, ranged or in an archive.

use std::sync::Arc;

use super::choose::choose;
use super::not_archive::{TakenAs, refuse_archive};
use super::streamed::StreamedMember;
use crate::archive::{
    ArchiveReader, FrameCache, IndexedMember, Located, Purpose, first_tail, locate,
};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::file::{Root, is_guest_length};
use crate::format::{SEAL_END, is_sealed_length};
use crate::source::{
    RangedSource, SharedSource, Source, open_source, refuse_broken_seal, seal_end, unsealed,
};
use crate::stream::Incoming;
use crate::sys::{self, SeekFrom};
use crate::values::{Diff, EntryKind, Extent, FileRef, Input, PAGE, Phase};
use crate::workers::{Job, reserve};

/// How a job reads the archives among its inputs. One that has no index is read as a stream, which
/// borrows the job.
#[derive(Clone, Copy)]
pub(crate) enum Reading<'a> {
    Never,
    /// Only by their indexes, with a cache of this size.
    InParts(Option<u64>),
    Once(&'a Job<'a>),
    /// So no archive can be a pipe.
    Twice(&'a Job<'a>),
}

/// An input, what errors call it, and what the job takes it for.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    given: &'a Diff,
    role: Name<'static>,
    taken_as: TakenAs,
}

pub(super) struct Opened<'a> {
    pub source: SharedSource<'a>,
    /// The memory may be longer than it is.
    pub may_be_short: bool,
}

/// An input whose bytes can be read at any offset, and where it begins in them.
type Place<'a> = (SharedSource<'a>, u64);

impl<'a> Wanted<'a> {
    pub(super) fn new(given: &'a Diff, role: Name<'static>, taken_as: TakenAs) -> Self {
        Self { given, role, taken_as }
    }

    fn name(&self) -> Name<'a> {
        let has_path = self.given.ranged.is_none() && self.given.stream.is_none();
        match self.given.file_ref() {
            FileRef::Path(path) if has_path => Name::Path(path),
            _ => self.role,
        }
    }

    fn is_base(&self) -> bool {
        matches!(self.taken_as, TakenAs::Base(_))
    }

    fn refused(&self, kind: ErrorKind, cause: &str) -> Error {
        self.name().refused(self.taken_as.op(), kind, cause)
    }

    /// `None` for an archive that is a pipe or a stream.
    fn place(&self, job: &Job<'_>, reading: Reading<'_>) -> Result<Option<Place<'a>>> {
        let (given, root) = (self.given, Root::source(&job.control));
        let (file, mut start) = (given.file_ref(), 0);
        if !given.is_archived() && given.member.is_some() {
            return Err(Error::of_options("`member` applies only to a file in an archive"));
        } else if given.is_archived() && matches!(reading, Reading::Never) {
            return Err(Error::invalid_argument(
                "this job takes no file from an archive; unpack it first",
            ));
        } else if given.is_archived() && (given.ranges.is_some() || given.map_file.is_some()) {
            let cause = "a diff in an archive has its own map, and takes no ranges or map file";
            return Err(self.refused(ErrorKind::InvalidArgument, cause));
        } else if let Some(ranged) = &given.ranged {
            return Ok(Some((
                Arc::new(RangedSource::new(ranged.0.0.clone(), self.role, &job.requests)?),
                0,
            )));
        } else if given.stream.is_some() {
            return Ok(None);
        } else if given.is_archived() {
            let (status, offset) = match file {
                FileRef::Path(path) => (root.status(path)?, Ok(0)),
                FileRef::Open(fd) => (
                    sys::status(fd).during(Op::Stat, self.role)?,
                    sys::seek(fd, SeekFrom::Current(0)),
                ),
            };
            if !matches!(status.kind, Some(EntryKind::File | EntryKind::Directory)) {
                return Ok(None);
            }
            start = offset.during(Op::Read, self.role)?.min(status.length);
        }
        let source = open_source(root, file, self.role, &job.control)?;
        Ok(Some((source.clone(), start.min(source.length()))))
    }

    /// Opens an archive that has no index to use, for the reason given.
    fn stream(
        &self,
        job: &Job<'_>,
        place: Option<Place<'a>>,
        why: &str,
        reading: Reading<'a>,
    ) -> Result<Opened<'a>> {
        let (name, kind) = (self.name(), ErrorKind::InvalidArgument);
        let job = match (reading, &place, self.taken_as) {
            (Reading::Once(job), ..) | (Reading::Twice(job), Some(_), _) => job,
            (_, Some(place), _) => {
                let archive = Incoming::of_source(place.clone(), name, &job.control);
                let way_out = "; to read it in parts, unpack it and pack it again (a merge takes it as it is)";
                return Err(
                    match ArchiveReader::new(job, None, archive, Purpose::Merge)?.format() {
                        Some(1) => self
                            .refused(ErrorKind::Unsupported, "it has format 1, which has no index")
                            .advising(way_out),
                        _ => self
                            .refused(ErrorKind::InvalidArchive, why)
                            .advising("; fetch it again, or unpack it and pack it again"),
                    },
                );
            }
            (Reading::Twice(_), _, TakenAs::Base(_) | TakenAs::Diff(_)) => {
                let cause = "this merge cannot be taken back, so it first checks the whole archive, and \
                             this one can be read only once; save it first, or merge into a new file";
                return Err(self.refused(kind, cause));
            }
            _ => {
                return Err(self.refused(
                    kind,
                    "it is a pipe or a stream, which cannot be read in parts; save it first",
                ));
            }
        };
        let archive = match (place, self.given.stream.clone()) {
            (Some(place), _) => Incoming::of_source(place, name, &job.control),
            (_, Some(stream)) => Incoming::of_stream(stream, self.role, &job.control),
            _ => Incoming::open(self.given.file_ref(), self.role, &job.control)?,
        };
        let member =
            StreamedMember::open(job, archive, |all| choose(self.given, name, self.taken_as, all))?;
        Ok(Opened { may_be_short: member.info.may_be_short, source: Arc::new(member) })
    }
}

/// How far an input has been opened.
enum Step<'a> {
    /// This many of its last bytes are needed, and these are there.
    Needs(Place<'a>, u64, Vec<u8>),
    /// It is no archive, and any seal of it is on its way.
    Plain(SharedSource<'a>),
    /// An archive, with why it has no index to use.
    Stream(Option<Place<'a>>, &'static str),
    Open(Opened<'a>),
}

impl<'a> Step<'a> {
    fn first(wanted: &Wanted<'a>, job: &Job<'_>, reading: Reading<'_>) -> Result<Self> {
        let Some((source, start)) = wanted.place(job, reading)? else {
            return job.control.enter(Phase::Map).map(|()| Self::Stream(None, ""));
        };
        let length = source.length() - start;
        let count = if wanted.given.is_archived() {
            job.control.enter(Phase::Map)?;
            first_tail(length)
        } else if source.is_ranged() && is_sealed_length(length) && !wanted.is_base() {
            SEAL_END as u64
        } else {
            return Ok(Self::Plain(source));
        };
        Ok(Self::Needs((source, start), count, Vec::new()))
    }

    /// What is to be read next.
    fn missing(&self) -> Option<(&dyn Source, Extent)> {
        let Self::Needs((source, _), count, tail) = self else { return None };
        let length = source.length();
        Some((&**source, Extent::between(length - count, length - tail.len() as u64)))
    }

    /// An index is parsed and dropped as soon as it is there, so a long chain never holds them all.
    fn next(self, wanted: &Wanted<'a>, job: &Job<'_>, cache: &Arc<FrameCache>) -> Result<Self> {
        let Self::Needs((source, start), count, tail) = self else { return Ok(self) };
        let (control, length) = (&job.control, source.length());
        if !wanted.given.is_archived() {
            let end = seal_end(&*source, control)?.filter(|it| it.length < length);
            let seal =
                end.map(|it| Extent::between(length.min(it.length.next_multiple_of(PAGE)), length));
            return source.prefetch(control, seal.as_slice()).map(|()| Self::Plain(source));
        }
        let mut bytes = Vec::new();
        reserve(&mut bytes, count as usize).during(Op::Read, source.name())?;
        bytes.resize(count as usize - tail.len(), 0);
        source.read_exactly(control, &mut bytes, length - count)?;
        bytes.extend(tail);
        let step = locate(&bytes, length - start, source.name()).and_then(|located| {
            let place = (source.clone(), start);
            Ok(match located {
                Located::Needs(count) => Self::Needs(place, count, bytes),
                Located::Missing(why) => Self::Stream(Some(place), why),
                Located::Found(index, table) => {
                    drop(bytes);
                    let choose =
                        |all: &[_]| choose(wanted.given, wanted.name(), wanted.taken_as, all);
                    let member =
                        IndexedMember::new(place, (&index, table.as_deref()), cache, choose)?;
                    Self::Open(Opened {
                        may_be_short: member.info.may_be_short,
                        source: Arc::new(member),
                    })
                }
            })
        });
        // A file that is being written has no damaged index, but a changed one.
        step.or_else(|error| source.check().and(Err(error)))
    }
}

/// Each step asks all ranged inputs before it waits for any, so they share their round trips.
pub(super) fn open_all<'a>(
    job: &Job<'_>,
    all: Vec<Wanted<'a>>,
    reading: Reading<'a>,
) -> Result<Vec<Opened<'a>>> {
    let cache =
        Arc::new(FrameCache::new(if let Reading::InParts(size) = reading { size } else { None }));
    let mut steps: Vec<_> =
        all.iter().map(|it| Step::first(it, job, reading)).collect::<Result<_>>()?;
    while steps.iter().any(|it| it.missing().is_some()) {
        for (source, part) in steps.iter().filter_map(Step::missing).filter(|it| it.0.is_ranged()) {
            source.prefetch(&job.control, &[part])?;
        }
        let next = steps.into_iter().zip(&all).map(|(step, it)| step.next(it, job, &cache));
        steps = next.collect::<Result<_>>()?;
    }
    let open = |(step, wanted): (Step<'a>, &Wanted<'a>)| match step {
        Step::Open(opened) => Ok(opened),
        Step::Plain(source) => {
            let source = if wanted.is_base() { source } else { unsealed(source, &job.control)? };
            Ok(Opened { source, may_be_short: false })
        }
        Step::Stream(place, why) => wanted.stream(job, place, why, reading),
        Step::Needs(..) => Err(Error::internal("an archive was left half open")),
    };
    steps.into_iter().zip(&all).map(open).collect()
}

/// Opens the image or the diff that a new diff lies on. `length` is the memory's, if that is known.
pub(crate) fn open_parent<'a>(
    job: &'a Job<'a>,
    parent: &'a Input,
    length: Option<u64>,
    may_be_shorter: bool,
) -> Result<SharedSource<'a>> {
    let wanted = Wanted::new(&parent.0, "the parent".into(), TakenAs::Parent);
    let source = open_all(job, vec![wanted], Reading::Twice(job))?.remove(0).source;
    job.requests.note_opened();
    let found = source.length();
    refuse_archive(
        job,
        &*source,
        length.map_or(is_guest_length(found), |it| it == found),
        TakenAs::Parent,
    )?;
    refuse_broken_seal(&*source, length, &job.control)?;
    // A file of another length may be packed end to end, and then its pages are not in their places.
    let length = length.unwrap_or(found);
    if found != length && source.runs().is_none() && !(may_be_shorter && found < length) {
        let cause = format!("it has {found} bytes, but the memory has {length}");
        return Err(source.name().refused(Op::UseParent, ErrorKind::LengthMismatch, cause));
    }
    Ok(source)
}
