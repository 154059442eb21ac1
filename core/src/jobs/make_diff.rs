//! `make_diff`.

use std::borrow::Cow;
use std::path::Path;

use crate::diffs::{NewDiff, checked, require_whole_pages, saved};
use crate::engine::{Differences, Input};
use crate::error::{Error, ErrorKind, Op, Result};
use crate::file::{File, Root, open_input};
use crate::format::Bounds;
use crate::metadata::Keep;
use crate::options::{MakeDiffOptions, check};
use crate::plan::{FIRST, Image, Layer, Origin, Piece};
use crate::publish::Target;
use crate::range_list::try_append;
use crate::report::DiffReport;
use crate::values::{Extent, FileRef, PAGE, Phase, Range};
use crate::workers::Job;

/// Makes a diff that, merged over the old image, gives the new one.
///
/// With an old image, the diff holds the 4 KiB pages that differ. With `ranges` and no old image,
/// it holds every byte of them, zeros too. With both, it holds the dirty pages that differ. A guest
/// whose memory is read must be paused.
///
/// The output gets its name last, and only if its filesystem has kept exactly the map that was
/// meant. It is durable on return, unless `sync` says otherwise.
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
            let file = open_input(Root::source(&job.control), file, role, &job.control)?;
            file.require_true_size(Op::MakeDiff).map(|()| file)
        };
        let old = old.map(|old| open(old, "the old image")).transpose()?;
        let new = open(new, "the new image")?;
        let inputs: Vec<_> = old.iter().chain([&new]).collect();
        let target = Target::new(&job.control, output, options.overwrite, &inputs)?;
        target.spare(&job.control, options.map_file.iter())?;
        let length = new.status.length;
        old.iter().try_for_each(|old| check_lengths(old, &new, options.allow_resize))?;
        job.control.set_total(length);
        job.control.enter(Phase::Map)?;
        let dirty = Changes::given(job, &new, options)?;
        let keep = Keep::for_file(None, options.mode, &job.control.counts);
        let diff = NewDiff::start(job, &target, (&keep, &inputs), options.sync)?;

        let changed = match &old {
            Some(old) => dirty.that_differ(job, [&new, old], &diff, options)?,
            None => dirty,
        };
        report.bytes_compared = job.control.counts.data_done.get();
        // A merge extends its base only as far as a diff has data.
        let has_grown = old.as_ref().is_some_and(|old| old.status.length < length);
        let last_page =
            has_grown.then(|| Extent::between((length - 1) / PAGE * PAGE, length).into());
        let [data, zeros] = changed.layers(Origin::Input(1));
        let layers = [Layer::of_diff(0, last_page.as_slice()), data, zeros];
        let goes_on = || job.control.checkpoint().is_ok();
        diff.write(vec![Input::new(&new)], Image::new(length, &layers, &goes_on), report)?;
        diff.publish(&inputs)
    })
}

fn check_options(has_old: bool, options: &MakeDiffOptions<'_>) -> Result<()> {
    check::limits(options.workers, options.rate_limit)?;
    check::new_file(options.mode, None)?;
    match (has_old, &options.ranges, &options.map_file) {
        (_, Some(_), Some(_)) => Err(Error::of_options("give `ranges` or `map_file`, not both")),
        (false, None, None) => {
            Err(Error::invalid_argument("a diff needs an old image, dirty ranges, or both"))
        }
        _ => Ok(()),
    }
}

fn check_lengths(old: &File<'_>, new: &File<'_>, allows_resize: bool) -> Result<()> {
    let (was, is) = (old.status.length, new.status.length);
    let advice = match is < was {
        true => "; a merge never makes its base shorter",
        false if is > was && !allows_resize => "; set `allow_resize` if it has grown",
        false => return Ok(()),
    };
    let cause = format!("it has {is} bytes, but the old image has {was}");
    Err(new.name.refused(Op::MakeDiff, ErrorKind::LengthMismatch, cause).advising(advice))
}

/// Two sorted lists, which do not overlap, and which lie within the new image.
#[derive(Default)]
struct Changes<'a> {
    /// The bytes to take from the new image.
    data: Cow<'a, [Range]>,
    /// The bytes that a map file says are zeros.
    zeros: Vec<Range>,
}

impl<'a> Changes<'a> {
    /// What the caller says is dirty, or else everything.
    fn given(job: &Job<'_>, new: &File<'_>, options: &'a MakeDiffOptions<'_>) -> Result<Self> {
        let length = new.status.length;
        let bounds = Bounds {
            base_length: length,
            owner: "the new image",
            allows_resize: true,
            diff_length: length,
            looks_like_qcow2: false,
        };
        let (data, zeros) = match (&options.ranges, &options.map_file) {
            (Some(ranges), _) => {
                (checked(new, ranges, bounds, Op::MakeDiff, &job.control)?.into(), Vec::new())
            }
            (_, Some(path)) => {
                let map = saved(
                    path,
                    new,
                    Bounds { allows_resize: options.allow_resize, ..bounds },
                    &job.control,
                )?;
                (map.data.into(), map.zeros)
            }
            _ => (vec![Range::new(0, 0, length)].into(), Vec::new()),
        };
        let changes = Self { data, zeros };
        let layers = changes.layers(FIRST);
        let goes_on = || job.control.checkpoint().is_ok();
        let image = Image::new(length, &layers, &goes_on);
        if image.length > length {
            let cause = format!("the ranges reach to {}, but it has {length} bytes", image.length);
            return Err(new.name.refused(Op::MakeDiff, ErrorKind::LengthMismatch, cause));
        }
        let places = image.changes().map(|piece| Extent::between(piece.start(), piece.end()));
        require_whole_pages(places, length, (Op::MakeDiff, new.name)).map(|()| changes)
    }

    fn layers(&self, origin: Origin) -> [Layer<'_>; 2] {
        [Layer { origin, ranges: &self.data }, Layer { origin: Origin::Zeros, ranges: &self.zeros }]
    }

    /// The pages among these in which the two images differ.
    fn that_differ(
        &self,
        job: &Job<'_>,
        images: [&File<'_>; 2],
        diff: &NewDiff<'_>,
        options: &MakeDiffOptions<'_>,
    ) -> Result<Self> {
        let (length, mut inputs) = (images[0].status.length, images.map(Input::new));
        // Past its end, the old image counts as zeros.
        inputs[1].may_shrink = images[1].status.length < length;
        let (layers, goes_on) = (self.layers(FIRST), || job.control.checkpoint().is_ok());
        let image = Image::new(length, &layers, &goes_on);
        let changed = Differences::Pages.find(
            job,
            (&inputs, &diff.counts),
            (image, options.holes),
            Self::add,
        );
        diff.counts.rewind();
        changed
    }

    fn add(&mut self, Piece { origin, range, .. }: Piece) -> Result<()> {
        try_append(if origin == FIRST { self.data.to_mut() } else { &mut self.zeros }, range)
    }
}
