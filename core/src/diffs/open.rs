//! Opens a base, a diff or a parent, which may be sealed or lie in an archive.

use std::sync::Arc;

use super::not_archive::{TakenAs, refuse_archive};
use super::streamed::StreamedMember;
use crate::error::{Error, ErrorKind, Name, Op, Result, escape};
use crate::file::{Root, is_guest_length};
use crate::format::plain_name;
use crate::source::{SharedSource, open_source, refuse_broken_seal, unsealed};
use crate::stream::Incoming;
use crate::values::{Diff, Input, MemberInfo, MemberKind, Phase};
use crate::workers::Job;

/// How a job reads the archives among its inputs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Never,
    Once,
    /// So no archive can be a pipe.
    Twice,
}

pub(super) struct Opened<'a> {
    pub source: SharedSource<'a>,
    /// The memory may be longer than it is.
    pub may_be_short: bool,
}

/// `role` is what errors call an input that has no path.
pub(super) fn open<'a>(
    job: &'a Job<'a>,
    (given, role): (&'a Diff, Name<'static>),
    taken_as: TakenAs,
    reading: Reading,
) -> Result<Opened<'a>> {
    let (control, op) = (&job.control, taken_as.op());
    if !given.is_archived() {
        if given.member.is_some() {
            return Err(Error::of_options("`member` applies only to a diff in an archive"));
        }
        let source = open_source(Root::source(control), given.file_ref(), role, control)?;
        let source =
            if matches!(taken_as, TakenAs::Base(_)) { source } else { unsealed(source, control)? };
        return Ok(Opened { source, may_be_short: false });
    } else if reading == Reading::Never {
        return Err(Error::invalid_argument(
            "this job takes no file from an archive; unpack it first",
        ));
    }
    let archive = match given.stream.clone() {
        Some(stream) => Incoming::of_stream(stream, role, control),
        None => Incoming::open(given.file_ref(), role, control)?,
    };
    let name = archive.name;
    let refuse = |cause| Err(name.refused(op, ErrorKind::InvalidArgument, cause));
    if given.ranges.is_some() || given.map_file.is_some() {
        return refuse("a diff in an archive has its own map, and takes no ranges or map file");
    } else if reading == Reading::Twice && archive.source().is_none() {
        return refuse(match taken_as {
            TakenAs::Parent(_) => "a parent cannot be a pipe or a stream; save it first",
            _ => {
                "a merge in place first checks the whole archive, and this one can be read only \
                  once; save it first, or merge into a new file"
            }
        });
    }
    control.enter(Phase::Map)?;
    let member =
        StreamedMember::open(job, archive, |listed| choose(given, name, taken_as, listed))?;
    Ok(Opened { may_be_short: member.info.may_be_short, source: Arc::new(member) })
}

/// Opens the image or the diff that a new diff lies on. `length` is the memory's, if that is known.
pub(crate) fn open_parent<'a>(
    job: &'a Job<'a>,
    parent: &'a Input,
    (op, length): (Op, Option<u64>),
    may_be_shorter: bool,
) -> Result<SharedSource<'a>> {
    let Opened { source, .. } =
        open(job, (&parent.0, "the parent".into()), TakenAs::Parent(op), Reading::Twice)?;
    let found = source.length();
    refuse_archive(
        job,
        &*source,
        length.map_or(is_guest_length(found), |it| it == found),
        TakenAs::Parent(op),
    )?;
    refuse_broken_seal(&*source, length, &job.control)?;
    // A file of another length may be packed end to end, and then its pages are not in their places.
    let length = length.unwrap_or(found);
    if found != length && source.runs().is_none() && !(may_be_shorter && found < length) {
        let cause = format!("it is the parent, and has {found} bytes, but the memory has {length}");
        return Err(source.name().refused(op, ErrorKind::LengthMismatch, cause));
    }
    Ok(source)
}

/// The member that the caller means.
fn choose(
    given: &Diff,
    archive: Name<'_>,
    taken_as: TakenAs,
    listed: &[MemberInfo],
) -> Result<MemberInfo> {
    let has_diffs = listed.iter().any(|it| it.kind == MemberKind::Diff);
    let (wanted, is_strict) = match taken_as {
        TakenAs::Base(_) => (MemberKind::Image, true),
        TakenAs::Diff(_) => (MemberKind::Diff, true),
        TakenAs::Parent(_) => (if has_diffs { MemberKind::Diff } else { MemberKind::Image }, false),
    };
    let [what, other] =
        if wanted == MemberKind::Diff { ["a diff", "an image"] } else { ["an image", "a diff"] };
    let fitting: Vec<_> = listed.iter().filter(|it| it.kind == wanted).collect();
    let named = given.member.as_deref().map(plain_name);
    let named = named.map(|name| (escape(name), listed.iter().find(|it| it.name == *name)));
    let (kind, cause) = match (named, &fitting[..]) {
        (None, [only]) => return Ok((*only).clone()),
        (Some((_, Some(it))), _) if it.kind == wanted || !is_strict => return Ok(it.clone()),
        (Some((name, None)), _) => (ErrorKind::NotFound, format!("it has no member {name:.300}")),
        (Some((name, _)), _) => {
            (ErrorKind::WrongType, format!("member {name}: it is {other}, not {what}"))
        }
        (None, []) if has_diffs => (ErrorKind::WrongType, "it has only diffs, and no image".into()),
        (None, []) => (ErrorKind::WrongType, "it has only images, and no diff".into()),
        (None, [first, second, ..]) => {
            let [first, second] = [first, second].map(|it| escape(&it.name));
            let cause = format!("it has {} {wanted}s, such as {first} and {second}", fitting.len());
            return Err(archive
                .refused(taken_as.op(), ErrorKind::InvalidArgument, cause)
                .advising(match taken_as {
                    TakenAs::Base(_) => "; choose one with `member|base_from_archive=MEMBER`",
                    TakenAs::Diff(_) => "; choose one with `member`",
                    TakenAs::Parent(_) => "; choose one with `member|parent_from_archive=MEMBER`",
                }));
        }
    };
    Err(archive.refused(taken_as.op(), kind, cause))
}
