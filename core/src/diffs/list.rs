//! The diffs of a job, open and with their ranges.

use std::borrow::Cow;
use std::path::PathBuf;

use super::archived::ArchivedDiff;
use super::not_archive::{TakenAs, refuse_archive};
use super::ranges::{Fit, check_length, checked, discovered, saved};
use crate::control::Control;
use crate::engine::{Input, RangeCloner};
use crate::error::{Error, ErrorKind, Op, Result, escape};
use crate::extent::DiffMap;
use crate::file::{File, Root, is_guest_length, open_input};
use crate::format::Bounds;
use crate::metadata::Access;
use crate::plan::{Layer, Origin};
use crate::values::{Diff, Phase, Range};
use crate::workers::Job;

/// With more diffs than this, a second descriptor for each would be too many.
const FEW_DIFFS: usize = 64;

struct OpenDiff<'a> {
    given: &'a Diff,
    file: File<'a>,
    /// The bytes to take from it.
    ranges: Cow<'a, [Range]>,
    /// The bytes that its map file clears.
    zeros: Vec<Range>,
}

/// A file whose ranges all stay in place is as long as the memory.
fn stay_in_place(ranges: &[Range]) -> bool {
    ranges.iter().all(|it| it.source_offset == it.destination_offset)
}

/// Each list is oldest first.
pub(crate) struct Diffs<'a> {
    given: &'a [Diff],
    plain: Vec<OpenDiff<'a>>,
    archived: Vec<ArchivedDiff<'a>>,
}

impl<'a> Diffs<'a> {
    /// For a job that takes no archives.
    pub(crate) fn open(given: &'a [Diff], control: &Control<'_>) -> Result<Self> {
        if given.iter().any(Diff::is_archived) {
            return Err(Error::invalid_argument("only a merge takes a diff from an archive"));
        }
        Self::open_plain(given, control)
    }

    pub(crate) fn open_with_archives(given: &'a [Diff], job: &'a Job<'a>) -> Result<Self> {
        let plain = Self::open_plain(given, &job.control)?;
        Ok(Self { archived: ArchivedDiff::open_all(job, given)?, ..plain })
    }

    fn open_plain(given: &'a [Diff], control: &Control<'_>) -> Result<Self> {
        if given.is_empty() {
            return Err(Error::invalid_argument("a merge needs at least one diff"));
        }
        let open = |given: &'a Diff| {
            if given.member.is_some() {
                return Err(Error::of_options("`member` applies only to a diff in an archive"));
            }
            let file = open_input(Root::source(control), given.file_ref(), "a diff", control)?;
            if given.ranges.is_some() && given.map_file.is_some() {
                let cause = "it has both ranges and a map file; give one of them";
                return Err(file.name.refused(Op::Map, ErrorKind::InvalidArgument, cause));
            }
            Ok(OpenDiff { given, file, ranges: Cow::default(), zeros: Vec::new() })
        };
        let plain = given.iter().filter(|it| !it.is_archived()).map(open).collect::<Result<_>>()?;
        Ok(Self { given, plain, archived: Vec::new() })
    }

    /// Every file that is read, archives too.
    pub(crate) fn files(&self) -> impl Iterator<Item = &File<'a>> {
        let archives = self.archived.iter().filter_map(|diff| diff.file.as_deref());
        self.plain.iter().map(|diff| &diff.file).chain(archives)
    }

    /// Who may use each diff. One in an archive tells that once it is mapped.
    pub(crate) fn access(&self) -> impl Iterator<Item = Access> {
        let plain = self.plain.iter().map(|diff| Access::of(&diff.file));
        plain.chain(self.archived.iter().filter_map(|diff| diff.access))
    }

    pub(crate) fn map_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.given.iter().flat_map(|diff| &diff.map_file)
    }

    /// That of a list which has no archives.
    pub(crate) fn first_file(&self) -> &File<'a> {
        &self.plain[0].file
    }

    /// Whether the first diff's ranges do not tell how long the memory is.
    pub(crate) fn hides_length(&self) -> bool {
        let OpenDiff { given, file, .. } = &self.plain[0];
        given.ranges.as_ref().is_some_and(|ranges| {
            // Packed end to end, the first pages of a memory stay in place too.
            !stay_in_place(ranges)
                || ranges.iter().map(|it| it.length).sum::<u64>() == file.status.length
        })
    }

    /// Checks each archive before `map`, and refuses one that cannot be read again.
    pub(crate) fn verify_archives(&self, control: &Control<'_>) -> Result<()> {
        self.archived.iter().try_for_each(|diff| {
            control.enter(Phase::Map)?;
            diff.verify()
        })
    }

    /// Refuses an archive that cannot be read again.
    pub(crate) fn require_files(&self) -> Result<()> {
        self.archived.iter().try_for_each(|diff| diff.twin().map(drop))
    }

    pub(crate) fn rewind_archives(&self) -> Result<()> {
        self.archived.iter().try_for_each(ArchivedDiff::rewind)
    }

    /// What reads the pieces of the archives, if there are any.
    pub(crate) fn streams(&self) -> Option<impl Fn(usize, Range, &mut Vec<u8>) -> Result<()>> {
        let read = |index: usize, range, into: &mut _| self.archived[index].read(range, into);
        (!self.archived.is_empty()).then_some(read)
    }

    /// Reads each archive to its end, and checks it.
    pub(crate) fn finish_archives(&self) -> Result<()> {
        self.archived.iter().try_for_each(ArchivedDiff::finish)
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = Input<'_>> {
        self.plain.iter().map(|OpenDiff { file, .. }| {
            let mut input = Input::new(file);
            input.may_reopen = self.plain.len() <= FEW_DIFFS;
            input
        })
    }

    pub(crate) fn cloners<'b>(
        &'b self,
        job: &'b Job<'b>,
        result: &'b File<'b>,
    ) -> Vec<RangeCloner<'b>> {
        let cloner = |OpenDiff { given, file, .. }: &'b OpenDiff<'_>| {
            let mut cloner = RangeCloner::new(job, file, result);
            // The caller's ranges may cover holes of the file.
            cloner.clones_only_data = given.ranges.is_some() || given.map_file.is_some();
            cloner
        };
        self.plain.iter().map(cloner).collect()
    }

    /// Gets each diff's ranges. Gives the longest length that the base or any diff stands for.
    pub(crate) fn map(&mut self, job: &Job<'_>, fit: Fit<'_>) -> Result<u64> {
        job.control.enter(Phase::Map)?;
        // Where the base is an archive, the way out of an error about lengths would corrupt.
        let check_base =
            |fits| fit.base.map_or(Ok(()), |it| refuse_archive(job, it, fits, TakenAs::Base));
        match self.map_each(job, fit) {
            Ok((longest, have_one_length)) => check_base(have_one_length).map(|()| longest),
            Err(error) if error.kind() == ErrorKind::LengthMismatch => {
                check_base(false).and(Err(error))
            }
            Err(error) => Err(error),
        }
    }

    /// Also says whether all the diffs stand for the length that they must fit.
    fn map_each(&mut self, job: &Job<'_>, fit: Fit<'_>) -> Result<(u64, bool)> {
        let has_own_map =
            |it: &&OpenDiff<'_>| it.given.ranges.is_none() && it.given.map_file.is_none();
        let mut known =
            fit.length.or(self.plain.iter().find(has_own_map).map(|it| it.file.status.length));
        let (mut longest, mut all_fit) = (known.unwrap_or(0), true);
        for OpenDiff { given, file, ranges, zeros } in &mut self.plain {
            let bounds = Bounds {
                base_length: known.unwrap_or(file.status.length),
                owner: fit.owner,
                allows_resize: fit.allows_resize || known.is_none(),
                diff_length: file.status.length,
                looks_like_qcow2: false,
            };
            match (&given.ranges, &given.map_file) {
                (Some(given), _) => {
                    *ranges = checked(file, given, bounds, fit.op, &job.control)?.into();
                    all_fit &= Layer::of_diff(0, given).end() <= bounds.base_length;
                    if known.is_none() && stay_in_place(given) {
                        longest = longest.max(file.status.length);
                    }
                }
                (_, Some(path)) => {
                    let map = saved(path, file, bounds, &job.control)?;
                    if map.is_inexact && !fit.allowances.trusts_seeks {
                        let reason = format!("its map file {} was saved as inexact", escape(path));
                        let way_out = "give the ranges that the diff's maker knows";
                        return Err(DiffMap::refusal(file, fit.op, &reason, way_out));
                    }
                    all_fit &= map.length == bounds.base_length;
                    (*ranges, *zeros) = (map.data.into(), map.zeros);
                    longest = longest.max(*known.get_or_insert(map.length)).max(map.length);
                }
                _ => {
                    let length = file.status.length;
                    let fits = fit.length.map_or(is_guest_length(length), |it| it == length);
                    refuse_archive(job, file, fits, TakenAs::Diff(fit.op))?;
                    all_fit &= fits;
                    *ranges = discovered(file, bounds, fit, &job.control)?.into();
                    longest = longest.max(file.status.length);
                }
            }
        }
        for diff in &mut self.archived {
            let member = diff.map()?;
            let length = known.filter(|_| member.may_be_short).unwrap_or(0).max(member.length);
            if !fit.allows_resize {
                check_length(
                    (fit.op, diff.name),
                    length,
                    (fit.owner, *known.get_or_insert(length)),
                )
                .map_err(|it| diff.position.note(it))?;
            }
            (longest, all_fit) = (longest.max(length), all_fit && known == Some(length));
        }
        Ok((longest, all_fit))
    }

    pub(crate) fn layers(&self) -> Vec<Layer<'_>> {
        let mut plain = self.plain.iter().enumerate();
        let (mut archived, mut layers) = (self.archived.iter().enumerate(), Vec::new());
        for given in self.given {
            if given.is_archived() {
                if let Some((index, diff)) = archived.next() {
                    layers.push(Layer { origin: Origin::Stream(index), ranges: &diff.ranges });
                }
            } else if let Some((index, diff)) = plain.next() {
                layers.push(Layer::of_diff(index, &diff.ranges));
                layers.push(Layer { origin: Origin::Zeros, ranges: &diff.zeros });
            }
        }
        layers.retain(|layer| !layer.ranges.is_empty());
        layers
    }
}
