//! The jobs run on a kind of source and a kind of output that none of them knows.

#![cfg(test)]

use std::fs::File;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::source::Image;
use crate::source::memory::{MEMORIES, Memory};
use crate::*;

const PAGES: usize = 200;

/// A letter is a page of that byte, `0` one of written zeros, and `.` a hole. The text is repeated.
fn memory(pages: &str) -> Memory {
    let mut memory = Memory::default();
    for (number, page) in (0..).zip(pages.bytes().cycle().take(PAGES)) {
        memory.bytes.extend([if page.is_ascii_alphabetic() { page } else { 0 }; PAGE as usize]);
        if page != b'.' {
            let page = Extent::new(number * PAGE, PAGE);
            range_list::try_append(&mut memory.runs, page.into()).unwrap();
        }
    }
    memory
}

struct Place(TempDir);

impl Place {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn put(&self, name: &str, pages: &str) -> PathBuf {
        let path = self.0.path().canonicalize().unwrap().join(name);
        File::create(&path).unwrap();
        MEMORIES.with_borrow_mut(|all| all.insert(path.clone(), memory(pages).into()));
        path
    }
}

#[track_caller]
fn assert_holds(path: &PathBuf, pages: &str) {
    let (found, wanted) = (Memory::at(path.into()).unwrap().1, memory(pages));
    assert_eq!(found.runs, wanted.runs);
    assert!(found.bytes == wanted.bytes);
    assert_eq!(path.metadata().unwrap().len(), 0, "the file that it stands for was written");
}

#[test]
fn copies_run_in_memory() {
    let place = Place::new();
    let (source, out) = (place.put("source", "ab.0"), || place.put("out", "x"));
    for (sparse, pages) in [
        (Sparse::Auto, "ab.0"),
        (Sparse::Exact, "ab.0"),
        (Sparse::Always, "ab.."),
        (Sparse::Never, "ab00"),
    ] {
        let (options, out) = (CopyOptions::new().sparse(sparse), out());
        copy_file(&source, &out, &options).unwrap();
        assert_holds(&out, pages);
    }
    let (open, out) = (|path| File::open(path).unwrap(), out());
    let second_pages =
        Vec::from_iter((0..PAGES as u64).step_by(4).map(|n| Range::new(PAGE, n * PAGE, 2 * PAGE)));
    copy_ranges(open(&source), open(&out), &second_pages, &CopyOptions::new()).unwrap();
    assert_holds(&out, "b.xx");
    copy_fd(open(&source), open(&out), &CopyOptions::new()).unwrap();
    assert_holds(&out, "ab.0");
    copy_stream(&source, &out, &StreamOptions::new()).unwrap();
    assert_holds(&out, "ab..");
}

#[test]
fn diffs_are_made_folded_and_merged_in_memory() {
    let place = Place::new();
    let (base, later, out) =
        (place.put("base", "abc."), place.put("later", "ad.."), place.put("out", "x"));
    let (older, newer) = (place.put("older", "x"), place.put("newer", "e..."));
    make_diff(Some((&base).into()), &later, &older, &MakeDiffOptions::new().bare(true)).unwrap();
    assert_holds(&older, ".d0.");
    let diffs = [Diff::new(&older), Diff::new(&newer)];
    fold(&diffs, &out, &FoldOptions::new().bare(true)).unwrap();
    assert_holds(&out, "ed0.");
    let merged = merge(&base, &diffs[..1], &out, &MergeOptions::new().digest(true)).unwrap();
    assert_holds(&out, "ad0.");
    assert_eq!(merged.digest, digest(&later, &DigestOptions::new()).unwrap().digest);
    merge_in_place(&base, &diffs, &MergeOptions::new().strategy(Strategy::Granules)).unwrap();
    assert_holds(&base, "ed00");
}

#[test]
fn archives_are_packed_and_restored_in_memory() {
    let place = Place::new();
    let (image, diff, archive) =
        (place.put("image", "a0b."), place.put("diff", ".0c."), place.put("archive", "x"));
    let members = [Member::image(&image), Member::diff(Diff::new(&diff))];
    pack(&members, &archive, &PackOptions::new().compression(Compression::None)).unwrap();
    _ = ["image", "diff"].map(|name| place.put(name, "x"));
    unpack(&archive, image.parent().unwrap(), &UnpackOptions::new().overwrite(true).bare(true))
        .unwrap();
    assert_holds(&image, "a.b.");
    assert_holds(&diff, ".0c.");
    merge_in_place(&image, &[Diff::new(&archive).archive()], &MergeOptions::new()).unwrap();
    assert_holds(&image, "a0c.");
}

#[test]
fn a_source_in_memory_is_examined() {
    let place = Place::new();
    let (source, other, map) =
        (place.put("source", "a0.."), place.put("other", "a..b"), place.put("map", "x"));
    let report = compare(&source, &other, &CompareOptions::new()).unwrap();
    assert_eq!(report.first_difference, Some(3 * PAGE));
    let quarter = PAGES as u64 / 4 * PAGE;
    assert_eq!(dig_holes(&source, &DigOptions::new().dry_run(true)).unwrap().zero_bytes, quarter);
    assert_eq!(usage(&source, &UsageOptions::new()).unwrap().allocated, 2 * quarter);
    let listed = extents(&source, PAGE..5 * PAGE, &ExtentsOptions::new()).unwrap();
    let listed: Vec<_> = listed.map(Result::unwrap).collect();
    assert_eq!(listed, [Extent::new(PAGE, PAGE), Extent::new(4 * PAGE, PAGE)]);
    assert_eq!(write_map(&source, &map, &MapOptions::new()).unwrap().runs, PAGES as u64 / 4);
    assert!(Memory::at((&map).into()).unwrap().1.bytes.starts_with(b"[{"));
}

#[test]
fn any_thread_reads_any_part_of_an_image() {
    let source = |pages| std::sync::Arc::new(memory(pages));
    let diff =
        |pages| source::MappedDiff { data: None, ..source::MappedDiff::new(source(pages), vec![]) };
    let image: Image<'static> = Image::new(None, vec![diff("aaa."), diff(".b..")], 0);
    let within = Extent::new(101 * PAGE + 1, PAGE);
    let pieces = move || {
        Vec::from_iter(image.pieces(within, std::iter::empty()).map(|it| (it.origin, it.place())))
    };
    let halves = [Extent::new(101 * PAGE + 1, PAGE - 1), Extent::new(102 * PAGE, 1)];
    let wanted = [(plan::Origin::Diff(1), halves[0]), (plan::Origin::Diff(0), halves[1])];
    assert_eq!(std::thread::spawn(pieces).join().unwrap(), wanted);
}
