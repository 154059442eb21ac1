//! `write_map`.

use std::io::{self, Write};
use std::path::Path;

use crate::control::Control;
use crate::error::{Error, Op, Result};
use crate::extent::{Allowances, DiffMap, Objection};
use crate::file::{File, Root};
use crate::format::MapWriter;
use crate::options::MapOptions;
use crate::report::MapSummary;
use crate::sys::OFlags;
use crate::values::{Accuracy, Phase};
use crate::workers::cancellably;

/// Saves a diff's map, so that [`Diff::map_file`](crate::Diff::map_file) can take it back after the
/// diff has lost its holes. The format is that of `qemu-img map --output=json`.
///
/// On a map that a merge would refuse, this fails before it writes anything. With `allow_inexact` it
/// writes that map, which then says what it is. After any other error the output lacks its closing
/// bracket, and no merge takes it.
///
/// ```no_run
/// let output = std::fs::File::create("mem.map")?;
/// holecopy::write_map("mem.diff", output, &holecopy::MapOptions::new())?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_map(
    path: impl AsRef<Path>,
    mut output: impl Write,
    options: &MapOptions<'_>,
) -> Result<MapSummary> {
    let control = Control::new(&options.common());
    cancellably(&control, || {
        save(
            &File::open(Root::source(&control), path.as_ref(), OFlags::RDONLY)?,
            &mut output,
            options,
            &control,
        )
    })
}

fn save(
    file: &File<'_>,
    output: &mut dyn Write,
    options: &MapOptions<'_>,
    control: &Control<'_>,
) -> Result<MapSummary> {
    control.set_total(file.status.length);
    control.enter(Phase::Map)?;
    let mut map = DiffMap::of_diff(file, file.whole(), control)?;
    let mut run = map.next(file, file.name)?;
    let allowances = Allowances { trusts_seeks: false, allows_dense: options.allow_dense_diff };
    let accuracy = match map.objection(file, run, allowances, control)? {
        Some(objection) if !options.allow_inexact => return Err(refusal(file, &objection)),
        Some(Objection::Dense(_)) => Accuracy::Approximate,
        _ => map.accuracy,
    };

    let failed = |error: io::Error| file.name.stream_failed(Op::WriteMap, error);
    let (mut writer, mut runs) =
        (MapWriter::new(output, accuracy == Accuracy::Exact).map_err(failed)?, 0);
    while let Some(data) = run {
        control.checkpoint()?;
        control.counts.done.raise_to(data.end());
        runs += 1;
        writer.add_run(data).map_err(failed)?;
        run = map.next(file, file.name)?;
    }
    writer.reach(file.status.length).map_err(failed)?;
    file.check_unchanged()?;
    writer.close().map_err(failed)?;
    control.counts.done.raise_to(file.status.length);
    control.finish();
    Ok(MapSummary { accuracy, runs })
}

fn refusal(file: &File<'_>, objection: &Objection) -> Error {
    let (reason, way_out) = match objection {
        Objection::Dense(reason) => (
            reason,
            "if it was made that way, set `allow_dense_diff`; otherwise save \
             the map before the holes are lost",
        ),
        Objection::Inexact(reason) | Objection::Misleading(reason) => (
            reason,
            "set `allow_inexact` for a map that is not for a merge; a merge needs \
             the ranges that the diff's maker knows",
        ),
    };
    DiffMap::refusal(file.name, Op::Map, reason, way_out)
}
