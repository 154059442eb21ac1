//! A base with holes may itself be a diff. So unless a merge marks its result as an image, it must
//! leave it with data exactly where the base or a diff had data, wherever maps are exact.

use crate::control::Control;
use crate::destination::Output;
use crate::error::{ErrorKind, Op, Result};
use crate::extent::{DiffMap, hides_unwritten_blocks, may_have_holes};
use crate::file::File;
use crate::plan::{Origin, Piece, over, rounded};
use crate::range_list::try_push;
use crate::sys;
use crate::values::{Extent, PAGE};

/// The exact runs of a base, from before the merge.
pub(crate) struct BaseMap(Vec<Extent>);

fn collect(mut extents: impl Iterator<Item = Extent>) -> Result<Vec<Extent>> {
    let mut list = Vec::new();
    extents.try_for_each(|extent| try_push(&mut list, extent)).map(|()| list)
}

impl BaseMap {
    /// `None` if the base has no hole, or no exact map. A base that `is_copied` keeps only the map
    /// that is found here, so it is worth a longer look.
    pub(crate) fn of(
        base: &File<'_>,
        is_copied: bool,
        control: &Control<'_>,
    ) -> Result<Option<Self>> {
        if !(may_have_holes(base, control) || is_copied && hides_unwritten_blocks(base, control)) {
            return Ok(None);
        }
        let runs = DiffMap::with_exact_runs(base, control, |runs| collect(runs))?.transpose()?;
        Ok(runs.filter(|runs| *runs != [Extent::new(0, base.status.length)]).map(Self))
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = Extent> {
        self.0.iter().copied()
    }

    /// The holes, in a file of this length.
    pub(crate) fn holes(&self, length: u64) -> impl Iterator<Item = Extent> {
        let starts = [0].into_iter().chain(self.0.iter().map(Extent::end));
        let ends = self.0.iter().map(|run| run.offset).chain([length]);
        starts.zip(ends).map(|(start, end)| Extent::between(start, end)).filter(|it| it.length > 0)
    }
}

/// Holds a result's map against the stretches that it should have, which `union` lists. Zeros that
/// the kernel has written around them become holes again.
pub(crate) fn check_map<Union: Iterator<Item = Extent>>(
    result: &File<'_>,
    union: impl Fn() -> Union,
    control: &Control<'_>,
) -> Result<()> {
    let result = result.as_it_is_now()?;
    let length = result.status.length;
    let is_union = || {
        let is_equal = control.watch(union(), |union| {
            DiffMap::with_exact_runs(&result, control, |runs| {
                rounded(runs, PAGE, length).eq(rounded(union, PAGE, length))
            })
        });
        is_equal?.map(|it| it != Some(false))
    };
    if is_union()? {
        return Ok(());
    }

    let surplus = DiffMap::with_exact_runs(&result, control, |runs| {
        let wanted = rounded(union(), PAGE, length).map(|it| Piece::new(Origin::Zeros, it));
        let pieces = over(wanted, runs.map(Piece::of_base));
        collect(pieces.filter(|piece| piece.origin == Origin::Base).map(|piece| piece.place()))
    })?;
    for extent in surplus.transpose()?.into_iter().flatten() {
        if !is_zero(&result, extent, control)? {
            return Err(result.changed("was written by another program"));
        }
        // If this fails, so does the second look.
        let _ = sys::punch(result.fd(), extent.offset, extent.length);
    }
    if is_union()? {
        return Ok(());
    }
    let cause = "its filesystem has not kept its holes where they belong; its bytes are right, \
                     but it must not be used as a diff";
    Err(result.name.refused(Op::Merge, ErrorKind::InexactMap, cause))
}

fn is_zero(file: &File<'_>, extent: Extent, control: &Control<'_>) -> Result<bool> {
    let mut buffer = vec![0; extent.length.min(256 << 10) as usize];
    for at in (extent.offset..extent.end()).step_by(buffer.len()) {
        control.checkpoint()?;
        buffer.truncate((extent.end() - at) as usize);
        file.read_exactly(&mut buffer, at)?;
        if !sys::is_zero(&buffer) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Fails if a new file could not hold a diff's map. The error advises `way_out`.
pub(super) fn require_exact_map(
    output: &dyn Output,
    (op, way_out): (Op, &str),
    control: &Control<'_>,
) -> Result<()> {
    let Some(file) = output.file() else { return Ok(()) };
    let reason = DiffMap::of_whole(&file.as_it_is_now()?, control)?.reason;
    reason.map_or(Ok(()), |reason| Err(DiffMap::refusal(file.name, op, &reason, way_out)))
}

/// Fails unless a diff that has been written has exactly these runs.
pub(super) fn check_diff<Runs: Iterator<Item = Extent>>(
    output: &dyn Output,
    runs: impl Fn() -> Runs,
    (op, way_out): (Op, &str),
    control: &Control<'_>,
) -> Result<()> {
    require_exact_map(output, (op, way_out), control)?;
    let reason = "its filesystem has not kept its holes in place";
    output.file().map_or(Ok(()), |it| check_map(it, runs, control)).map_err(|it| match it.kind() {
        ErrorKind::InexactMap => DiffMap::refusal(output.name(), op, reason, way_out),
        _ => it,
    })
}
