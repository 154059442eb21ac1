//! Picks the member of an archive that a job takes.

use super::not_archive::TakenAs;
use crate::error::{ErrorKind, Name, Result, escape};
use crate::format::plain_name;
use crate::values::{Diff, MemberInfo, MemberKind};

/// The member that the caller means.
pub(super) fn choose(
    given: &Diff,
    archive: Name<'_>,
    taken_as: TakenAs,
    listed: &[MemberInfo],
) -> Result<MemberInfo> {
    let has_diffs = listed.iter().any(|it| it.kind == MemberKind::Diff);
    let (wanted, is_strict) = match taken_as {
        TakenAs::Base(_) => (MemberKind::Image, true),
        TakenAs::Diff(_) => (MemberKind::Diff, true),
        TakenAs::Parent => (if has_diffs { MemberKind::Diff } else { MemberKind::Image }, false),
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
                    TakenAs::Parent => "; choose one with `member|parent_from_archive=MEMBER`",
                }));
        }
    };
    Err(archive.refused(taken_as.op(), kind, cause))
}
