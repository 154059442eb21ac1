import array
import dataclasses
import gzip
import io
import json
import os
import pickle
from pathlib import Path

import pytest
from support import PAGE, content, fails, layout, listing, make, make_tree

import holecopy
from holecopy import Diff, Extent, Range


@pytest.mark.parametrize("kind", [str, os.fsencode, Path])
def test_a_copy_keeps_its_holes_whatever_the_type_of_its_paths(kind):
    make("a\udcff", "x..y.")
    report = holecopy.copy_file(kind("a\udcff"), kind("b\udcfe"), reflink="never")
    assert layout("b\udcfe") == "x..y."
    assert (report.bytes_written, report.hole_bytes) == (2 * PAGE, 3 * PAGE)


@pytest.mark.parametrize(
    ("sparse", "pages"), [("always", "x.."), ("exact", "x0."), ("never", "x00")]
)
def test_sparse_decides_where_the_holes_are(sparse, pages):
    holecopy.copy_file(make("a", "x0."), "b", sparse=sparse, reflink="never")
    assert layout("b") == pages


@pytest.mark.parametrize("preserve", ["mode,times", ["mode", "times"], {"times", "mode"}, "all"])
def test_preserve_is_a_string_or_a_collection(preserve):
    os.chmod(make("a", "x"), 0o751)
    os.utime("a", ns=(1, 2))
    holecopy.copy_file("a", "b", preserve=preserve)
    assert (os.stat("b").st_mode & 0o777, os.stat("b").st_mtime_ns) == (0o751, 2)


def test_nothing_and_zero_are_values_and_not_defaults():
    os.chmod(make("a", "x"), 0o751)
    holecopy.copy_file("a", "bare", preserve=[])
    holecopy.copy_file("a", "locked", mode=0)
    assert os.stat("bare").st_mode & 0o111 == 0
    assert os.stat("locked").st_mode & 0o777 == 0


def test_file_objects_are_flushed_and_keep_their_positions():
    with open("a", "w+b") as source, open("b", "w+b") as destination:
        source.write(b"still buffered")
        destination.write(b"this must not land after the copy")
        holecopy.copy_fd(source, destination)
        assert (source.tell(), destination.tell()) == (14, 33)
    assert Path("b").read_bytes() == b"still buffered"


def test_a_destination_object_does_not_read_from_a_stale_buffer():
    with open(make("a", "x"), "rb") as source, open(make("b", "y"), "r+b") as destination:
        assert destination.read(1) == b"y"
        holecopy.copy_fd(source, destination)
        assert destination.read(1) == b"x"


def test_ranges_are_tuples_lists_or_named():
    with open(make("a", "abcd"), "rb") as source, open(make("b", "zzzz"), "r+b") as destination:
        ranges = iter([Range(3 * PAGE, 0, PAGE), (0, 2 * PAGE, PAGE), [PAGE, 4 * PAGE, PAGE]])
        holecopy.copy_ranges(source.fileno(), destination.fileno(), ranges)
    assert content("b") == "dzazb"


def test_diffs_apply_oldest_first():
    diffs = [make("one", ".b0b"), Diff(Path(make("two", "...c")))]
    report = holecopy.merge(make("mem", "aaaa"), diffs, "new", strategy="granules", granule=8192)
    assert (content("new"), content("mem")) == ("ab0c", "aaaa")
    assert (report.strategy, report.rule, report.runs) == ("granules", "requested", 1)
    assert (report.diff_bytes, report.rounded_bytes) == (3 * PAGE, 4 * PAGE)


def test_a_diff_may_carry_ranges_or_a_map_file():
    Path("map").write_text(
        '[{"start": 0, "length": 12288, "data": false},'
        ' {"start": 12288, "length": 4096, "data": true, "offset": 0}]'
    )
    packed = make("packed", "bc")
    diffs = [Diff(packed, [(PAGE, 0, PAGE)]), Diff(packed, map_file="map"), Diff(packed, [])]
    holecopy.merge_in_place(make("mem", "aaaa"), diffs)
    assert content("mem") == "caab"


def test_a_dry_run_does_not_spend_a_generator_of_ranges():
    diffs = [Diff(make("diff", "b"), ((0, PAGE * page, PAGE) for page in (0, 2)))]
    assert holecopy.merge_in_place(make("mem", "aaa"), diffs, dry_run=True).runs == 2
    assert content("mem") == "aaa"
    holecopy.merge_in_place("mem", diffs)
    assert content("mem") == "bab"


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, lambda b: array.array("Q", b)])
def test_a_bitmap_is_any_buffer(kind):
    bitmap = kind(bytes([0b1000_0110, 1, 0, 0, 0, 0, 0, 0]))
    assert holecopy.ranges_from_bitmap(bitmap, 2) == [(2, 2, 4), (14, 14, 4)]
    last = holecopy.ranges_from_bitmap(bitmap, 2, packed=True)[-1]
    assert (last.source_offset, last.destination_offset, last.length) == (4, 14, 4)


def test_extents_takes_a_path_a_descriptor_or_a_file():
    with open(make("a", ".x0..y."), "rb") as file:
        for given in ("a", b"a", Path("a"), file, file.fileno()):
            extents = holecopy.extents(given)
            assert (extents.accuracy, extents.reason) == ("exact", None)
            assert extents.file_length == 7 * PAGE
            assert list(extents) == [Extent(PAGE, 2 * PAGE), Extent(5 * PAGE, PAGE)]
        assert os.lseek(file.fileno(), 0, os.SEEK_CUR) == 0
    window = holecopy.extents("a", offset=2 * PAGE, length=3 * PAGE + 1)
    assert list(window) == [(2 * PAGE, PAGE), (5 * PAGE, 1)]
    assert list(holecopy.extents("a", length=0)) == []


def test_extents_says_why_a_map_is_not_exact():
    extents = holecopy.extents("/proc/version")
    assert extents.accuracy == "unknown"
    assert extents.reason


def test_extents_streams_and_gives_up_its_descriptor():
    make("a", "x." * 2048)
    before = len(os.listdir("/proc/self/fd"))
    whole = holecopy.extents("a")
    assert [extent.offset for extent in whole] == list(range(0, 4096 * PAGE, 2 * PAGE))
    with holecopy.extents("a") as part:
        assert next(part) == (0, PAGE)
        assert len(os.listdir("/proc/self/fd")) > before
    assert len(os.listdir("/proc/self/fd")) == before
    with pytest.raises(ValueError, match="closed"):
        next(part)


def test_a_tree_is_filtered_by_path_and_kind():
    make_tree("src/a", "src/sub/b", "src/tmp/c")
    os.symlink("a", "src/link")
    asked = {}

    def keep(entry):
        asked[entry.path] = entry.kind
        return entry.path != b"tmp"

    report = holecopy.copy_tree(b"src", b"dst", filter=keep)
    assert listing("dst") == ["a", "link", "sub", "sub/b"]
    files = {b"a": "file", b"sub/b": "file", b"link": "symlink"}
    assert asked == {**files, b"sub": "directory", b"tmp": "directory"}
    assert (report.files, report.directories, report.symlinks, report.excluded) == (2, 2, 1, 1)


def test_on_error_skips_or_stops():
    make_tree("src/sub/a")
    os.symlink("nowhere", "src/sub/link")
    errors = []
    report = holecopy.copy_tree(
        "src", "dst", follow_symlinks=True, on_error=lambda error: errors.append(error) or "skip"
    )
    (error,) = errors
    assert isinstance(error, FileNotFoundError)
    assert (error.filename, error.entry, error.xattr) == ("src/sub/link", "sub/link", None)
    assert (report.skipped, listing("dst")) == (1, ["sub", "sub/a"])
    with fails("not_found"):
        holecopy.copy_tree("src", "stopped", follow_symlinks=True, on_error=lambda _: "stop")
    with pytest.raises(TypeError, match="the answer of on_error"):
        holecopy.copy_tree("src", "unanswered", follow_symlinks=True, on_error=print)


def test_xattr_exclude_takes_names():
    make_tree("src/a")
    for name in ("user.a", "user.b", "user.c"):
        os.setxattr("src/a", name, b"1")
    holecopy.copy_tree("src", "dst", xattr_exclude=["user.a", b"user.c"])
    assert [name for name in os.listxattr("dst/a") if name.startswith("user.")] == ["user.b"]


def test_a_report_is_a_plain_value():
    report = holecopy.copy_file(make("a", "x"), "b", reflink="never")
    assert dict(report) == report.to_dict()
    assert {**dict(report), "digest": None} == dataclasses.asdict(report)
    assert "digest" not in dict(report)
    assert repr(report).startswith(
        "CopyReport(bytes_cloned=0, bytes_offloaded=0, bytes_written=4096"
    )
    assert pickle.loads(pickle.dumps(report)) == report
    assert isinstance(report.elapsed, float)


def test_a_saved_map_stands_in_for_lost_holes():
    make("diff", ".z0."), make("filled", "0z00"), make("mem", "aaaa")
    token = holecopy.CancelToken()
    token.cancel()
    with open("map", "wb") as saved, open(os.devnull, "wb") as nowhere:
        with fails("inexact_map"):
            holecopy.write_map("filled", saved)
        with fails("cancelled"):
            holecopy.write_map("diff", saved, cancel=token)
        assert holecopy.write_map("filled", nowhere, allow_inexact=True).accuracy == "approximate"
        report = holecopy.write_map("diff", saved)
        assert report == holecopy.MapReport("exact", 1, report.elapsed)
    holecopy.merge_in_place("mem", [Diff("filled", map_file="map")])
    assert content("mem") == "az0a"


def test_a_map_goes_through_the_layers_of_its_output():
    with gzip.open("map.gz", "wb") as packed:
        holecopy.write_map(make("diff", "x." * 600), packed)
    assert len(json.loads(gzip.decompress(Path("map.gz").read_bytes()))) == 1200
    with pytest.raises(TypeError, match="bytes"):
        holecopy.write_map("diff", io.StringIO())
    with pytest.raises(TypeError, match="must be a binary file object"):
        holecopy.write_map("diff", 1.5)
