//! Saving a diff's map, and taking it back.

use std::fs::{self, File};

use holecopy::{Accuracy, Diff, ErrorKind, MapOptions, Range, write_map};
use holecopy_tests::*;
use serde_json::Value;

use crate::{assert_always_merges, assert_merges, assert_refused, base_and_diff, defaults};

/// A diff that has lost its holes, with this text as its map.
fn with_map(diff: &Sample, text: impl AsRef<[u8]>) -> [Diff; 1] {
    let map = diff.path.with_file_name("map.json");
    fs::write(&map, text).unwrap();
    [diff.diff().map_file(map)]
}

fn entry(start: u64, length: u64, data: bool) -> String {
    format!(r#"{{"start": {start}, "length": {length}, "data": {data}, "offset": {start}}}"#)
}

fn list(entries: &[String]) -> String {
    format!("[{}]", entries.join(",\n"))
}

/// The map of three pages, of which the middle one counts.
fn middle_page() -> [String; 3] {
    [entry(0, PAGE, false), entry(PAGE, PAGE, true), entry(2 * PAGE, PAGE, false)]
}

#[test]
fn a_saved_map_carries_a_diff_through_a_store_that_loses_holes() {
    let store = or_skip!(BINDFS.mount());
    let shapes = [Model::busy_diff(2 * MIB, 1).data(2 * MIB, 9), Model::new(MIB), Model::new(0)];
    on_each(LOCAL, |fs| {
        for shape in &shapes {
            let (base, diff) = base_and_diff(fs, shape.clone());
            let mut saved = Vec::new();
            assert_eq!(
                write_map(&diff, &mut saved, &MapOptions::new()).unwrap().accuracy,
                Accuracy::Exact
            );
            let arrived = with_map(&diff.inflated().create(store.join("diff")), saved);
            assert_always_merges(&base, &arrived, defaults(), &base.merged(&diff));
        }
    });
}

#[test]
fn qemu_img_and_write_map_agree_and_a_merge_takes_either() {
    or_skip!(need_program("qemu-img"));
    let fs = or_skip!(EXT4.mount());
    for shape in
        [Model::busy_diff(2 * MIB, 1), Model::new(MIB).zeros(0, PAGE).data(MIB - PAGE, PAGE)]
    {
        let (base, diff) = base_and_diff(&fs, shape);
        evict(&diff);
        let theirs = run("qemu-img map -f raw --output=json", &[&diff]);
        let mut ours = Vec::new();
        write_map(&diff, &mut ours, &MapOptions::new()).unwrap();
        let [our_entries, their_entries] = [&ours[..], theirs.as_bytes()]
            .map(|text| serde_json::from_slice::<Vec<Value>>(text).unwrap());
        assert_eq!(our_entries.len(), their_entries.len());
        for (our, their) in our_entries.iter().zip(&their_entries) {
            for key in ["start", "length", "depth", "present", "zero", "data", "offset"] {
                assert_eq!(our[key], their[key], "{key} of {our} and {their}");
            }
        }
        let arrived = with_map(&diff.inflated().create(fs.join("inflated")), theirs);
        assert_merges(&base, &arrived, defaults(), &base.merged(&diff));
    }
}

#[test]
fn the_map_of_a_qcow2_file_finds_its_clusters() {
    or_skip!(need_program("qemu-img"));
    let fs = or_skip!(EXT4.mount());
    let (base, diff) = base_and_diff(&fs, Model::striped(4 * MIB, 512 * KIB, 128 * KIB));
    let image = Sample { path: fs.join("diff.qcow2"), model: Model::default() };
    run("qemu-img convert -f raw -O qcow2", &[&diff, &image]);
    let diffs = with_map(&image, run("qemu-img map -f qcow2 --output=json", &[&image]));
    assert_always_merges(&base, &diffs, defaults(), &base.merged(&diff));

    // Compressed clusters have no offset, and must not be read as if they lay at their start.
    run("qemu-img convert -c -f raw -O qcow2", &[&diff.compressible().create(&diff), &image]);
    let diffs = with_map(&image, run("qemu-img map -f qcow2 --output=json", &[&image]));
    assert_refused(&base, &diffs, defaults(), ErrorKind::InvalidMap);
}

#[test]
fn a_qcow2_cluster_that_was_cleared_is_cleared_in_the_result() {
    or_skip!(need_program("qemu-io"));
    let fs = or_skip!(XFS.mount());
    let base = Model::dense(MIB).create(fs.join("base"));
    let image = Sample { path: fs.join("diff.qcow2"), model: Model::default() };
    let sevens = [7; 64 << 10];
    for (backing, cleared) in [
        ("", (128 * KIB, 64 * KIB)),
        // Every entry of this map is present, as in that of a raw file.
        ("", (64 * KIB, MIB - 64 * KIB)),
        ("-b empty -F raw", (512 * KIB, 128 * KIB)),
    ] {
        Model::new(MIB).create(fs.join("empty"));
        run(&format!("qemu-img create -q -f qcow2 {backing}"), &[&image, &"1M"]);
        let clear = format!("write -z {} {}", cleared.0, cleared.1);
        run("qemu-io -c", &[&"write -P 7 0 64k", &"-c", &clear, &image]);
        let diffs = with_map(&image, run("qemu-img map --output=json", &[&image]));
        let expected = base.model.clone().bytes(0, &sevens).zeros(cleared.0, cleared.1);
        assert_always_merges(&base, &diffs, defaults(), &expected);
    }
}

#[test]
fn a_guest_cannot_make_its_memory_pass_for_a_qcow2_file() {
    let directory = scratch();
    let (base, memory) = base_and_diff(&directory, Model::dense(3 * PAGE).bytes(0, b"QFI\xfb"));
    let holes = list(&middle_page()).replace("false", r#"false, "present": true, "zero": true"#);
    let expected = base.with_ranges(&memory, &[Range::new(PAGE, PAGE, PAGE)]);
    assert_merges(&base, &with_map(&memory, holes), defaults(), &expected);
}

#[test]
fn only_a_length_that_qemu_img_has_rounded_up_is_cut_back() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(16_000));
    let rounded = list(&[entry(0, 4 * PAGE, true)]);
    for options in [defaults(), defaults().allow_resize(true)] {
        assert_always_merges(&base, &with_map(&diff, &rounded), options, &diff);
    }

    let longer = Model::dense(4 * PAGE).create(&diff);
    assert_refused(&base, &with_map(&longer, &rounded), defaults(), ErrorKind::LengthMismatch);
    assert_merges(&base, &with_map(&longer, &rounded), defaults().allow_resize(true), &longer);
}

#[test]
fn a_diff_that_was_cut_by_less_than_a_sector_is_refused() {
    let directory = scratch();
    for base_length in [PAGE, 4 * PAGE, 8 * PAGE] {
        let base = Model::dense(base_length).create(directory.path().join("base"));
        let cut = Model::dense(16_000).create(directory.path().join("diff"));
        let diffs = with_map(&cut, list(&[entry(0, PAGE, false), entry(PAGE, 3 * PAGE, true)]));
        let resizing = defaults().allow_resize(true);
        let error = assert_refused(&base, &diffs, resizing, ErrorKind::LengthMismatch);
        assert_mentions(&error, &["entry 2", "16000"]);
    }
}

#[test]
fn the_first_entry_past_the_base_ends_the_reading() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(3 * PAGE));
    let text = format!("[{}, {}, and no end", entry(0, 3 * PAGE, true), entry(3 * PAGE, 1, false));
    let error =
        assert_refused(&base, &with_map(&diff, text), defaults(), ErrorKind::LengthMismatch);
    assert_mentions(&error, &["entry 2", "12288"]);
}

#[test]
fn the_spelling_of_a_map_changes_nothing() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(3 * PAGE));
    let expected = base.with_ranges(&diff, &[Range::new(PAGE, PAGE, PAGE)]);
    let plain = list(&middle_page());
    let reordered = r#"[{"data":false,"length":4096,"start":0},
        {"offset":4096,"data":true,"start":4096,"length":4096},{"length":4096,"data":false,"start":8192}]"#;
    for text in [
        plain.replace('\n', "\r\n") + "\r\n",
        format!("\u{feff}{plain}"),
        plain.replace([' ', '\n'], ""),
        plain.replace('{', r#"{"later": {"start": [1.5, null, "]}\"é"]}, "#),
        plain.replace("start", r"\u0073tart"),
        reordered.to_owned(),
    ] {
        assert_merges(&base, &with_map(&diff, text), defaults(), &expected);
    }
}

#[test]
fn a_faulty_entry_is_refused_with_its_position() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(3 * PAGE));
    let [first, second, third] = middle_page();
    for wrong in [
        entry(0, PAGE, true),
        entry(2 * PAGE - 1, PAGE + 1, true),
        entry(2 * PAGE + 1, PAGE - 1, true),
        entry(2 * PAGE, u64::MAX, true),
        third.replace("8192", "-8192"),
        third.replace("4096", "4096.5"),
        third.replace("4096", "99999999999999999999999"),
        third.replace("false", r#""false""#),
        third.replace("length", "size"),
        third.replace("data", "zero"),
        third.replace('{', r#"{"start": 0, "#),
        third.replace('{', &format!(r#"{{"deep": {}{}, "#, "[".repeat(40), "]".repeat(40))),
        third.replace('{', &format!(r#"{{"long": "{}", "#, "x".repeat(2 << 20))),
        "[8192, 4096, false, 8192]".to_owned(),
        "null".to_owned(),
    ] {
        println!("{wrong:.100}");
        let diffs = with_map(&diff, list(&[first.clone(), second.clone(), wrong]));
        let error = assert_refused(&base, &diffs, defaults(), ErrorKind::InvalidMap);
        assert_mentions(&error, &["map.json", "entry 3"]);
    }
}

#[test]
fn a_map_that_is_cut_short_anywhere_is_refused() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(3 * PAGE));
    let text = list(&middle_page());
    for length in 0..text.len() {
        assert_refused(&base, &with_map(&diff, &text[..length]), defaults(), ErrorKind::InvalidMap);
    }
}

#[test]
fn what_is_no_map_at_all_is_refused_without_reading_it_to_its_end() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(3 * PAGE));
    let twice = list(&middle_page()).repeat(2);
    for text in [&b"{}"[..], b"\xff\xfe[\0]\0", twice.as_bytes(), &[b'['; 100_000], &noise(PAGE)] {
        assert_refused(&base, &with_map(&diff, text), defaults(), ErrorKind::InvalidMap);
    }
    let endless = directory.path().join("endless");
    File::create(&endless).unwrap().set_len(TIB).unwrap();
    assert_refused(&base, &[diff.diff().map_file(endless)], defaults(), ErrorKind::InvalidMap);
    assert_refused(&base, &[diff.diff().map_file("/no/such/map")], defaults(), ErrorKind::NotFound);
}

#[test]
fn a_map_of_another_file_is_refused() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(3 * PAGE));
    for text in [list(&[]), list(&middle_page()[..2]), list(&[entry(0, 4 * PAGE, false)])] {
        let error =
            assert_refused(&base, &with_map(&diff, text), defaults(), ErrorKind::LengthMismatch);
        assert_mentions(&error, &["map.json", "12288"]);
    }
    let diffs = with_map(&diff, list(&middle_page()));
    diff.edit().set_len(2 * PAGE - 1).unwrap();
    assert_mentions(
        &assert_refused(&base, &diffs, defaults(), ErrorKind::LengthMismatch),
        &["entry 2"],
    );
}

#[test]
fn a_map_that_cannot_be_written_is_an_error() {
    let fs = or_skip!(TMPFS.size(MIB).mount());
    let diff = Model::comb(2 * MIB, 2 * PAGE).create(fs.join("diff"));
    let result = write_map(&diff, &File::create(fs.join("map.json")).unwrap(), &MapOptions::new());
    assert_fails(result, ErrorKind::NoSpace);
}

#[test]
fn a_map_may_come_through_a_pipe_and_one_that_never_comes_can_be_cancelled() {
    let directory = scratch();
    let (base, diff) = base_and_diff(&directory, Model::dense(3 * PAGE));
    let pipe = directory.path().join("pipe");
    make_fifo(&pipe);
    let (diffs, token) = ([diff.diff().map_file(&pipe)], holecopy::CancelToken::new());
    let calls = std::sync::atomic::AtomicU32::new(0);
    let impatient = defaults().cancel(token.clone()).progress(|_| {
        if calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == 1 {
            token.cancel();
        }
    });
    assert_fails(holecopy::merge_in_place(&base, &diffs, &impatient), ErrorKind::Cancelled);

    let writer = std::thread::spawn(move || fs::write(pipe, list(&middle_page())).unwrap());
    let expected = base.with_ranges(&diff, &[Range::new(PAGE, PAGE, PAGE)]);
    assert_merges(&base, &diffs, defaults(), &expected);
    writer.join().unwrap();
}

#[test]
fn a_map_that_was_saved_as_inexact_is_refused() {
    let fuse = or_skip!(BINDFS.mount());
    let (base, diff) = base_and_diff(&fuse, Model::comb(MIB, 4 * PAGE));
    let (map, options) = (fuse.join("map"), holecopy::MapOptions::new().allow_inexact(true));
    holecopy::write_map(&diff, &std::fs::File::create(&map).unwrap(), &options).unwrap();
    let diffs = [diff.diff().map_file(map)];
    let error = crate::assert_refused(&base, &diffs, defaults(), ErrorKind::InexactMap);
    assert_mentions(&error, &["saved as inexact"]);
}
