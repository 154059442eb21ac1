//! The jobs that give no report, and so are not in the table. A list goes out in `numbers` messages.

use std::os::unix::ffi::OsStrExt;

use holecopy::{Extents, MemorySlot, Range, Result};

use super::caller::{Caller, Words};
use crate::flags::parse;
use crate::request::Request;

const NUMBERS_PER_MESSAGE: usize = 3 * 2048;

/// Gives `false` if there is no job of this name.
pub fn run(job: &str, request: &Request<'_>, caller: &'static Caller) -> Result<bool> {
    match job {
        "version" => Ok(()),
        "extents" => extents(request, caller),
        "ranges_from_bitmap" => {
            let (bitmap, packed) = (request.text("bitmap")?, parse(request.text("packed")?)?);
            let page_size = parse(request.text("page_size")?)?;
            ranges(caller, holecopy::ranges_from_bitmap(bitmap.as_bytes(), page_size, packed)?)
        }
        "ranges_from_slots" => slots(request, caller),
        _ => return Ok(false),
    }
    .map(|()| true)
}

/// Each slot is the three words `bitmap`, `offset` and `length`.
fn slots(request: &Request<'_>, caller: &Caller) -> Result<()> {
    let slots = request.words.windows(3).filter(|words| words[0].0 == "bitmap").map(|words| {
        Ok(MemorySlot::new(words[0].1.as_bytes(), parse(&words[1].1)?, parse(&words[2].1)?))
    });
    let (slots, page_size) =
        (slots.collect::<Result<Vec<_>>>()?, parse(request.text("page_size")?)?);
    ranges(caller, holecopy::ranges_from_slots(&slots, page_size)?)
}

fn ranges(caller: &Caller, ranges: Vec<Range>) -> Result<()> {
    send(caller, ranges.iter().map(|it| Ok([it.source_offset, it.destination_offset, it.length])))
}

pub fn window(request: &Request<'_>) -> Result<std::ops::Range<u64>> {
    let offset: u64 = parse(request.text("offset")?)?;
    Ok(offset..offset.saturating_add(parse(request.text("length")?)?))
}

pub fn describe(list: &Extents) -> Words {
    vec![
        ("accuracy", list.accuracy().name().into()),
        ("reason", list.reason().unwrap_or_default().into()),
        ("file_length", list.file_length().to_string().into()),
    ]
}

fn extents(request: &Request<'_>, caller: &Caller) -> Result<()> {
    let list = holecopy::extents(&request.file("file")?, window(request)?, &request.options()?)?;
    let _ = caller.tell("opened", &describe(&list));
    send(caller, list.map(|extent| extent.map(|it| [it.offset, it.length])))
}

/// Sends the items up to the first error, or until the caller has stopped listening.
fn send<const N: usize>(
    caller: &Caller,
    mut items: impl Iterator<Item = Result<[u64; N]>>,
) -> Result<()> {
    loop {
        let mut bytes = Vec::new();
        let outcome = items.by_ref().take(NUMBERS_PER_MESSAGE / N).try_for_each(|item| {
            item.map(|numbers| bytes.extend(numbers.into_iter().flat_map(u64::to_le_bytes)))
        });
        if bytes.is_empty() || caller.tell("numbers", &[("value", bytes)]).is_err() {
            return outcome;
        }
        outcome?;
    }
}
