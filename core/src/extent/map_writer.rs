//! `write_map`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::{Accuracy, Allowances, DiffMap, Objection};
use crate::control::{Control, Phase};
use crate::error::{Error, Op, Result};
use crate::file::{File, cancellably};
use crate::options::MapOptions;
use crate::range::Extent;
use crate::sys::{Errno, OFlags};

/// What [`write_map`] has written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapSummary {
    /// It is exact, unless `allow_inexact` let another map through.
    pub accuracy: Accuracy,
    /// The entries with data.
    pub runs: u64,
}

/// Saves a diff's map, so that [`Diff::map_file`](crate::Diff::map_file) can take it back after the
/// diff has lost its holes. The format is that of `qemu-img map --output=json`.
///
/// A merge believes a saved map as given. So, unless `allow_inexact`, this fails before it writes
/// anything on a map that a merge would refuse. After any other error the output lacks its closing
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
        save(&File::open(path.as_ref(), OFlags::RDONLY)?, &mut output, options, &control)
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
    let mut map = DiffMap::of_whole(file, control)?;
    let mut run = map.next(file, file.name)?;
    let allowances = Allowances { trusts_seeks: false, allows_dense: options.allow_dense_diff };
    let accuracy = match map.objection(file, run, allowances, control)? {
        Some(objection) if !options.allow_inexact => return Err(refusal(file, &objection)),
        Some(Objection::Dense(_)) => Accuracy::Approximate,
        _ => map.accuracy,
    };

    let failed = |error: io::Error| {
        file.name.failed(Op::WriteMap, Errno::from_io_error(&error).unwrap_or(Errno::IO))
    };
    let mut entries = Entries { output: BufWriter::with_capacity(64 << 10, output), at: 0 };
    entries.output.write_all(b"[").map_err(failed)?;
    let mut runs = 0;
    while let Some(data) = run {
        control.checkpoint()?;
        control.counts.done.raise_to(data.end());
        runs += 1;
        entries
            .add(data.offset, false)
            .and_then(|()| entries.add(data.end(), true))
            .map_err(failed)?;
        run = map.next(file, file.name)?;
    }
    entries.add(file.status.length, false).and_then(|()| entries.output.flush()).map_err(failed)?;
    file.check_unchanged()?;
    entries.output.write_all(b"]\n").and_then(|()| entries.output.flush()).map_err(failed)?;
    control.counts.done.raise_to(file.status.length);
    control.finish();
    Ok(MapSummary { accuracy, runs })
}

fn refusal(file: &File<'_>, objection: &Objection) -> Error {
    let (reason, way_out) = match objection {
        Objection::Dense(reason) => (
            reason,
            "if it was made that way, set allow_dense_diff (--allow-dense-diff); otherwise save \
             the map before the holes are lost",
        ),
        Objection::Inexact(reason) | Objection::Misleading(reason) => (
            reason,
            "set allow_inexact (--allow-inexact) for a map that is not for a merge; a merge needs \
             the ranges that the diff's maker knows",
        ),
    };
    DiffMap::refusal(file, Op::Map, reason, way_out)
}

struct Entries<W> {
    output: W,
    at: u64,
}

impl<W: Write> Entries<W> {
    /// Describes the bytes up to `end` as `qemu-img` describes those of a raw file.
    fn add(&mut self, end: u64, data: bool) -> io::Result<()> {
        let Extent { offset: start, length } = Extent::between(self.at, end);
        let (separator, zero) = (if start == 0 { "" } else { ",\n" }, !data);
        self.at = end;
        if length == 0 {
            return Ok(());
        }
        write!(
            self.output,
            "{separator}{{ \"start\": {start}, \"length\": {length}, \"depth\": 0, \
             \"present\": true, \"zero\": {zero}, \"data\": {data}, \"compressed\": false, \
             \"offset\": {start}}}"
        )
    }
}
