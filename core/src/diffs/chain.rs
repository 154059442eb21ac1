//! Holds what each diff knows against what lies beneath it.

use std::collections::HashMap;
use std::sync::Arc;

use crate::control::Control;
use crate::error::{Error, ErrorKind, Op, Result};
use crate::format::{CheckPage, Checks, DiffId};
use crate::plan::{Origin, Piece};
use crate::source::{AwaitedPage, Image, Source};
use crate::values::{Extent, PAGE};

/// Of the pages that could wait, this many are read at once (`first-page`): 1 to 8 of each diff's.
const AT_ONCE: usize = 48;

/// A check page, the diff that has it, and the error if it differs.
struct Due(CheckPage, usize, Arc<Error>);

/// Fails with `wrong_base` if a diff does not lie on what it was made for. An archive takes on most
/// checks of its pages, and fails when it comes to one that differs.
pub(crate) fn check_chain(image: &Image<'_>, op: Op, control: &Control<'_>) -> Result<()> {
    let (mut due, mut beneath_all) = (Vec::new(), HashMap::new());
    for (index, diff) in image.diffs.iter().enumerate() {
        let Some(checks) = diff.source.checks() else { continue };
        check_order(image, index, checks, op)?;
        let error = Arc::new(mismatch(image, index, op));
        let mut at_once = (AT_ONCE / image.diffs.len()).clamp(1, 8);
        for &page in &checks.pages {
            let pieces = Vec::from_iter(image.few_pieces(index, Extent::new(page.offset, PAGE)));
            let sources = || pieces.iter().filter_map(|piece| image.source(piece.origin));
            let (first, is_whole) = (pieces[0], pieces.len() == 1);
            if image.base.is_none() && pieces.iter().any(|piece| piece.origin == Origin::Base) {
                // A fold cannot see the page, but two of its diffs may disagree about it.
                if is_whole && *beneath_all.entry(page.offset).or_insert(page) != page {
                    return Err((*error).clone());
                }
                continue;
            }
            let mut there = page;
            there.offset = first.range.source_offset;
            let is_deferred =
                is_whole && sources().any(|it| it.defer(&AwaitedPage(there, error.clone())));
            if sources().any(Source::is_forward) || is_deferred && at_once == 0 {
                continue;
            }
            at_once -= usize::from(is_deferred);
            due.push(Due(page, index, error.clone()));
        }
    }
    let pieces = |it: &Due| image.few_pieces(it.1, Extent::new(it.0.offset, PAGE));
    image.prefetch(control, due.iter().flat_map(pieces).collect())?;
    let mut bytes = [0; PAGE as usize];
    for it @ Due(page, index, error) in &due {
        control.checkpoint()?;
        pieces(it)
            .try_for_each(|piece| image.read_piece(control, &piece, within(&mut bytes, &piece)))?;
        let is_of_base = pieces(it).any(|piece| piece.origin == Origin::Base);
        if !(page.matches(&bytes)
            || is_of_base && is_merged(image, *index, (page.offset, &mut bytes), control)?)
        {
            // A page that is being written says nothing about the chain.
            image.sources().filter(|it| !it.is_forward()).try_for_each(Source::check)?;
            return Err((**error).clone());
        }
    }
    image.sources().filter(|it| it.file().is_none() && !it.is_forward()).try_for_each(Source::check)
}

/// The bytes of a page that a piece within it stands for.
fn within<'a>(page: &'a mut [u8], piece: &Piece) -> &'a mut [u8] {
    &mut page[(piece.start() % PAGE) as usize..][..piece.range.length as usize]
}

/// Whether this page of the base may have been written by an earlier run of the same merge in place.
/// A power cut may have left only one sector of it.
fn is_merged(
    image: &Image<'_>,
    index: usize,
    (offset, page): (u64, &mut [u8]),
    control: &Control<'_>,
) -> Result<bool> {
    for count in index + 2..=image.diffs.len() {
        let is_new = |it: &Piece| [Origin::Diff(count - 1), Origin::Zeros].contains(&it.origin);
        for piece in image.few_pieces(count, Extent::new(offset, PAGE)).filter(is_new) {
            let source = image.source(piece.origin);
            let new = &mut [0; PAGE as usize][..piece.range.length as usize];
            if source.is_some_and(Source::is_forward) {
                return Ok(true);
            }
            image.read_piece(control, &piece, new)?;
            if within(page, &piece).chunks(512).zip(new.chunks(512)).any(|(old, new)| old == new) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Ids refuse a list only where they prove it wrong. A diff that is not named may be a fold.
fn check_order(image: &Image<'_>, index: usize, checks: &Checks, op: Op) -> Result<()> {
    let (earlier, later) = (&image.diffs[..index], &image.diffs[index + 1..]);
    let has_id = |source: &dyn Source, id: DiffId| {
        id != DiffId::default() && source.checks().is_some_and(|it| it.id == id)
    };
    // Empty diffs may share an id, and their place does not matter.
    let is_parent = |it: &&dyn Source| has_id(*it, checks.parent) && it.runs() != Some(&[]);
    let parent = later.iter().map(|it| &*it.source).find(is_parent);
    let cause = match (parent, earlier.last()) {
        _ if earlier.iter().any(|it| has_id(&*it.source, checks.parent)) => return Ok(()),
        (Some(parent), _) => {
            format!("it was made to lie on {}, which comes after it", parent.name())
        }
        (_, Some(last)) if has_id(&*last.source, checks.grandparent) => {
            "the diff that it was made to lie on is missing".to_owned()
        }
        _ => return Ok(()),
    };
    Err(refusal(image, index, op, &cause))
}

fn mismatch(image: &Image<'_>, index: usize, op: Op) -> Error {
    let cause = "a page that it leaves unchanged is not what it was made for, so a diff is missing \
                 or out of order, or this is the memory of another guest";
    refusal(image, index, op, cause)
}

fn refusal(image: &Image<'_>, index: usize, op: Op, cause: &str) -> Error {
    let last = index.checked_sub(1).map(|it| image.diffs[it].source.name());
    let beneath = match (last, image.base.as_ref().map(|it| it.name())) {
        (Some(last), Some(base)) => format!("it does not belong on {last} over {base}: "),
        (Some(one), None) | (None, Some(one)) => format!("it does not belong on {one}: "),
        (None, None) => String::new(),
    };
    let error = image.diffs[index].source.name().refused(op, ErrorKind::WrongBase, beneath + cause);
    error.advising("; give its own base and every diff, oldest first (`allow_other_base` is for a base that you have changed on purpose)")
}
