//! Opens a job's diffs, and finds what each changes.

use std::path::PathBuf;

use super::chain::check_chain;
use super::not_archive::{TakenAs, refuse_archive};
use super::open::{Opened, Reading, Wanted, open_all};
use super::ranges::{Fit, check_length, checked, discovered, saved};
use crate::control::Control;
use crate::error::{ErrorKind, Name, Op, Result, escape};
use crate::extent::DiffMap;
use crate::file::{File, Root, is_guest_length};
use crate::format::Bounds;
use crate::source::{Image, MappedDiff, SharedSource, Source, refuse_broken_seal, refuse_sealed};
use crate::sys::Identity;
use crate::values::{Diff, Input, Phase, Range};
use crate::workers::Job;

/// With more diffs than this, a second descriptor for each would be too many.
const FEW_DIFFS: usize = 64;

struct OpenDiff<'a> {
    given: &'a Diff,
    source: SharedSource<'a>,
    /// The memory may be longer than it is.
    may_be_short: bool,
}

/// Diffs that are open, oldest first.
pub(crate) struct Diffs<'a>(Vec<OpenDiff<'a>>);

/// A file whose ranges all stay in place is as long as the memory.
pub(crate) fn stay_in_place(ranges: &[Range]) -> bool {
    ranges.iter().all(|it| it.source_offset == it.destination_offset)
}

/// Map files are inputs too, which a job must not replace.
pub(crate) fn map_file_identities<'p>(
    paths: impl IntoIterator<Item = &'p PathBuf>,
    control: &Control<'_>,
) -> impl Iterator<Item = Identity> {
    paths.into_iter().filter_map(|path| Some(Root::source(control).status(path).ok()?.identity))
}

impl<'a> OpenDiff<'a> {
    fn new(given: &'a Diff, Opened { source, may_be_short }: Opened<'a>) -> Result<Self> {
        if given.ranges.is_some() && given.map_file.is_some() {
            let cause = "it has both ranges and a map file; give one of them";
            return Err(source.name().refused(Op::Map, ErrorKind::InvalidArgument, cause));
        }
        Ok(Self { given, source, may_be_short })
    }

    /// Whether it is as long as the memory, and its own map says what it changes.
    fn tells_length(&self) -> bool {
        self.given.ranges.is_none() && self.given.map_file.is_none() && !self.may_be_short
    }

    /// Also gives the length of the memory that it stands for, where it tells that.
    fn map(
        &self,
        job: &Job<'_>,
        fit: Fit,
        known: Option<u64>,
    ) -> Result<(MappedDiff<'a>, Option<u64>)> {
        let (source, length, control) = (self.source.clone(), self.source.length(), &job.control);
        let bounds = Bounds {
            base_length: known.unwrap_or(length),
            owner: fit.owner,
            allows_resize: fit.allows_resize || known.is_none(),
            diff_length: length,
            looks_like_qcow2: false,
        };
        if let Some(given) = &self.given.ranges {
            let data = checked(source.name(), given, bounds, fit.op, control)?;
            let tells = known.is_none() && stay_in_place(given);
            return Ok((MappedDiff::new(source, data), tells.then_some(length)));
        } else if let Some(path) = &self.given.map_file {
            let map = saved(path, &*source, bounds, control)?;
            if map.is_inexact && !fit.allowances.trusts_seeks {
                let reason = format!("its map file {} was saved as inexact", escape(path));
                let way_out = "give the ranges that the diff's maker knows";
                return Err(DiffMap::refusal(source.name(), fit.op, &reason, way_out));
            }
            return Ok((
                MappedDiff { zeros: map.zeros, ..MappedDiff::new(source, map.data) },
                Some(map.length),
            ));
        }
        let fits = fit.length.map_or(is_guest_length(length), |it| it == length);
        refuse_archive(job, &*source, fits, TakenAs::Diff(fit.op))?;
        refuse_broken_seal(&*source, fit.length, control)?;
        let length = if self.may_be_short { length.max(bounds.base_length) } else { length };
        if !bounds.allows_resize {
            check_length((fit.op, source.name()), length, (fit.owner, bounds.base_length))?;
        }
        let data =
            source.runs().is_none().then(|| discovered(&*source, fit, control)).transpose()?;
        // Any tool may have turned the zeros of a sealed diff into holes.
        let (is_all_stored, data, zeros) = (data.is_some(), data.map(Into::into), Vec::new());
        Ok((MappedDiff { source, data, zeros, is_all_stored }, Some(length)))
    }
}

impl<'a> Diffs<'a> {
    pub(crate) fn open(
        job: &Job<'_>,
        given: &'a [Diff],
        op: Op,
        reading: Reading<'a>,
    ) -> Result<Self> {
        Self::open_with(job, (None, given), op, reading).map(|(_, diffs)| diffs)
    }

    /// Opens a base along with them, if one is given.
    pub(crate) fn open_with(
        job: &Job<'_>,
        (base, given): (Option<&'a Input>, &'a [Diff]),
        op: Op,
        reading: Reading<'a>,
    ) -> Result<(Option<SharedSource<'a>>, Self)> {
        let wanted = |(index, diff): (usize, &'a Diff)| {
            let role = match (given.len(), diff.is_archived() && base.is_none()) {
                (1, true) => "an archive".into(),
                (1, false) => "a diff".into(),
                (count, _) => Name::Diff(index, count),
            };
            Wanted::new(diff, role, TakenAs::Diff(op))
        };
        let first = base.map(|base| Wanted::new(&base.0, "the base".into(), TakenAs::Base(op)));
        let all = first.into_iter().chain(given.iter().enumerate().map(wanted)).collect();
        let mut opened = open_all(job, all, reading)?.into_iter();
        let base = base.and_then(|_| opened.next()).map(|base| base.source);
        let diffs = given.iter().zip(opened).map(|(diff, opened)| OpenDiff::new(diff, opened));
        let diffs = Self(diffs.collect::<Result<_>>()?);
        if given.len() > FEW_DIFFS {
            diffs.sources().filter_map(Source::file).for_each(File::give_up_direct);
        }
        Ok((base, diffs))
    }

    /// One diff that the job has opened itself.
    pub(crate) fn of(given: &'a Diff, source: SharedSource<'a>) -> Result<Self> {
        OpenDiff::new(given, Opened { source, may_be_short: false }).map(|it| Self(vec![it]))
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &(dyn Source + 'a)> {
        self.0.iter().map(|diff| &*diff.source)
    }

    pub(crate) fn first(&self) -> &SharedSource<'a> {
        &self.0[0].source
    }

    pub(crate) fn map_files(&self) -> impl Iterator<Item = &'a PathBuf> {
        self.0.iter().flat_map(|diff| &diff.given.map_file)
    }

    /// Whether the first diff's ranges do not tell how long the memory is.
    pub(crate) fn hides_length(&self) -> bool {
        self.0[0].given.ranges.as_ref().is_some_and(|ranges| {
            // Packed end to end, the first pages of a memory stay in place too.
            !stay_in_place(ranges)
                || ranges.iter().map(|it| it.length).sum::<u64>() == self.first().length()
        })
    }

    /// Maps the diffs, lays them over the base, and checks the chain. Without one, the image is as long as the longest
    /// memory that any of them stands for.
    pub(crate) fn over(
        &self,
        base: Option<SharedSource<'a>>,
        job: &Job<'_>,
        fit: Fit,
    ) -> Result<Image<'a>> {
        job.control.enter(Phase::Map)?;
        // Where the base is an archive, the way out of an error about lengths would corrupt.
        let telling = self.0.iter().find(|diff| diff.tells_length());
        let check_base = |fits: bool| {
            let Some(base) = base.as_deref() else { return Ok(()) };
            refuse_archive(job, base, fits, TakenAs::Base(fit.op))?;
            refuse_broken_seal(base, fits.then(|| base.length()), &job.control)
        };
        base.as_deref().map_or(Ok(()), |base| refuse_sealed(base, fit.op, &job.control))?;
        let mut known = fit.length.or(telling.map(|diff| diff.source.length()));
        let (mut mapped, mut lengths) = (Vec::new(), Vec::from_iter(known));
        for diff in &self.0 {
            let (one, length) = diff.map(job, fit, known).or_else(|error| match error.kind() {
                ErrorKind::LengthMismatch => check_base(false).and(Err(error)),
                _ => Err(error),
            })?;
            known = known.or(length.filter(|_| diff.given.map_file.is_some()));
            mapped.push(one);
            lengths.extend(length);
        }
        let least = if base.is_some() { 0 } else { lengths.iter().copied().max().unwrap_or(0) };
        let image = Image::new(base.clone(), mapped, least);
        check_base(lengths.iter().chain([&image.length]).all(|it| Some(*it) == known))?;
        if fit.checks_chain {
            check_chain(&image, fit.op, &job.control)?;
        }
        job.requests.note_opened();
        Ok(image)
    }
}
