//! `make_diff`.

use std::path::Path;

use crate::control::FileCounts;
use crate::destination::NewFile;
use crate::diffs::{
    NewDiff, checked, map_file_identities, new_checks, not_whole_pages, open_parent, saved,
    stay_in_place,
};
use crate::engine::Differences;
use crate::error::{Error, ErrorKind, Op, Result};
use crate::file::Root;
use crate::format::Bounds;
use crate::metadata::Keep;
use crate::options::{MakeDiffOptions, check};
use crate::plan::{Origin, Piece, is_whole_pages};
use crate::range_list::try_append;
use crate::report::DiffReport;
use crate::source::{Image, MappedDiff, SharedSource, Source, open_source, refuse_sealed};
use crate::values::{Extent, FileRef, Holes, PAGE, Phase, Range};
use crate::workers::Job;

/// Makes a diff that, merged over the old image, gives the new one.
///
/// With an old image, the diff holds the 4 KiB pages that differ. With `ranges` and no old image,
/// it holds every byte of them, zeros too. With both, it holds the dirty pages that differ. A guest
/// whose memory is read must be paused.
///
/// The diff is sealed, unless it is to be `bare`. It gets its name last, and is durable on return, unless `sync` says otherwise.
///
/// ```no_run
/// use holecopy::{MakeDiffOptions, make_diff, ranges_from_bitmap};
///
/// make_diff(Some("mem".into()), "mem.new", "mem.diff", &MakeDiffOptions::new())?;
///
/// # let (memory, bitmap) = (std::fs::File::open("mem")?, [0]);
/// let dirty = MakeDiffOptions::new().ranges(ranges_from_bitmap(&bitmap, 4096, false)?);
/// make_diff(None, &memory, "mem.diff2", &dirty)?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn make_diff<'a>(
    old: Option<FileRef<'a>>,
    new: impl Into<FileRef<'a>>,
    output: impl AsRef<Path>,
    options: &MakeDiffOptions<'_>,
) -> Result<DiffReport> {
    let (new, output) = (new.into(), output.as_ref());
    Job::run(options.common(), &mut |job, report| {
        check_options(old.is_some(), options)?;
        job.control.checkpoint()?;
        let open = |file, role| {
            let file = open_source(Root::source(&job.control), file, role, &job.control)?;
            refuse_sealed(&*file, Op::MakeDiff, &job.control)?;
            file.require_true_size(Op::MakeDiff).map(|()| file)
        };
        let old = old.map(|old| open(old, "the old image")).transpose()?;
        let new = open(new, "the new image")?;
        let length = new.length();
        old.iter().try_for_each(|old| check_lengths(&**old, &*new, options.allow_resize))?;
        let keep = Keep::for_file(None, options.mode, &job.control.counts);
        let inputs = old.iter().chain([&new]).map(|it| &**it);
        let mut file = NewFile::of(inputs, (options.overwrite, options.sync), keep);
        file.inputs.extend(map_file_identities(&options.map_file, &job.control));
        let open = |parent| open_parent(job, parent, Some(length), options.allow_resize);
        let parent = options.parent.as_ref().map(open).transpose()?;
        file.inputs.extend(parent.as_ref().and_then(|it| it.identity()));
        let diff = NewDiff::start(job, output, file, options.bare)?;
        job.control.set_total(length);
        job.control.enter(Phase::Map)?;
        let mut image = dirty(job, new.clone(), options)?;
        // Pages that are packed end to end are no image.
        let is_in_place = |it: &MappedDiff<'_>| it.data.as_deref().is_some_and(stay_in_place);
        let seen = old.as_deref().or(image.diffs.iter().all(is_in_place).then_some(&*new));
        if let Some(old) = &old {
            image = changed(job, (old, &image), &diff.counts, options.holes)?;
            report.bytes_compared = job.control.counts.data_done.get();
        }
        let checks =
            (!options.bare).then(|| new_checks(&image, [parent.as_deref(), seen], &job.control));
        let checks = checks.transpose()?.map(|(checks, _)| checks);
        old.as_ref().map_or(Ok(()), |old| old.check())?;
        diff.write(&image, checks, report)
    })
}

/// The dirty pages that differ from the old image.
fn changed<'a>(
    job: &Job<'_>,
    (old, dirty): (&SharedSource<'_>, &Image<'a>),
    counts: &FileCounts<'_>,
    holes: Holes,
) -> Result<Image<'a>> {
    // Past its end, the old image counts as zeros.
    let (new, length) = (&dirty.diffs[0].source, dirty.length);
    let has_grown = old.length() < length;
    let old = Image::of(old.clone()).may_end_early(has_grown);
    let add = |(data, zeros): &mut (Vec<_>, Vec<_>), piece: Piece| {
        try_append(if piece.origin == Origin::Zeros { zeros } else { data }, piece.range)
    };
    let (data, zeros) = Differences::Pages.find((job, counts), [dirty, &old], holes, add)?;
    counts.rewind();
    // A merge extends its base only as far as a diff has data.
    let last_page = has_grown.then(|| Extent::between((length - 1) / PAGE * PAGE, length).into());
    let last_page = MappedDiff::new(new.clone(), Vec::from_iter(last_page));
    let changed = MappedDiff { zeros, ..MappedDiff::new(new.clone(), data) };
    Ok(Image::new(None, vec![last_page, changed], length))
}

fn check_options(has_old: bool, options: &MakeDiffOptions<'_>) -> Result<()> {
    check::new_file(options.mode, None)?;
    check::refuse(
        options.bare && options.parent.is_some(),
        "`parent` contradicts `bare`: only a seal can hold check pages",
    )?;
    match (has_old, &options.ranges, &options.map_file) {
        (_, Some(_), Some(_)) => Err(Error::of_options("give `ranges` or `map_file`, not both")),
        (false, None, None) => {
            Err(Error::invalid_argument("a diff needs an old image, dirty ranges, or both"))
        }
        _ => Ok(()),
    }
}

fn check_lengths(old: &dyn Source, new: &dyn Source, allows_resize: bool) -> Result<()> {
    let (was, is) = (old.length(), new.length());
    let advice = match is < was {
        true => "; a merge never makes its base shorter",
        false if is > was && !allows_resize => "; set `allow_resize` if it has grown",
        false => return Ok(()),
    };
    let cause = format!("it has {is} bytes, but the old image has {was}");
    Err(new.name().refused(Op::MakeDiff, ErrorKind::LengthMismatch, cause).advising(advice))
}

/// The parts of the new image that the caller says are dirty, or else all of it.
fn dirty<'a>(
    job: &Job<'_>,
    new: SharedSource<'a>,
    options: &'a MakeDiffOptions<'_>,
) -> Result<Image<'a>> {
    let (length, control) = (new.length(), &job.control);
    let bounds = Bounds {
        base_length: length,
        owner: "the new image",
        allows_resize: true,
        diff_length: length,
        looks_like_qcow2: false,
    };
    let whole = [Range::new(0, 0, length)];
    let (data, zeros) = match (&options.ranges, &options.map_file) {
        (Some(ranges), _) => {
            (checked(new.name(), ranges, bounds, Op::MakeDiff, control)?, Vec::new())
        }
        (_, Some(path)) => {
            let map = saved(
                path,
                &*new,
                Bounds { allows_resize: options.allow_resize, ..bounds },
                control,
            )?;
            (map.data.into(), map.zeros)
        }
        _ => (whole.into_iter().filter(|it| it.length > 0).collect(), Vec::new()),
    };
    let image =
        Image::new(None, vec![MappedDiff { zeros, ..MappedDiff::new(new.clone(), data) }], length);
    if image.length > length {
        let cause = format!("the ranges reach to {}, but it has {length} bytes", image.length);
        return Err(new.name().refused(Op::MakeDiff, ErrorKind::LengthMismatch, cause));
    }
    let places = image.changes(0).map(|piece| piece.place());
    match control
        .watch(places, |mut places| (&mut places).find(|it| !is_whole_pages(*it, length)))?
    {
        Some(ragged) => Err(not_whole_pages(ragged, Op::MakeDiff, new.name())),
        None => Ok(image),
    }
}
