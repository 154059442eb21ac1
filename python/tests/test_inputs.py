"""Archives and ranged sources as the inputs of jobs, and members in memory."""

import array
import io
import os
import threading
from pathlib import Path

import pytest
from support import Store, content, fails, layout, listing, make, noisy_store, packed

import holecopy
from holecopy import Archive, Diff, Member, Ranged


@pytest.mark.parametrize("form", ["path", "file", "descriptor", "ranged", "stream"])
def test_an_archive_from_any_source_is_a_base_or_a_diff(form):
    members = [Member("image", make("mem", "aa.a")), Member("diff", make("diff", ".b.0"))]
    holecopy.pack([*members, Member("image", make("disk", "z"))], "all")
    with open("all", "rb") as one, open("all", "rb") as two:

        def archive(file, member=None):
            file.seek(0)
            forms = {"path": Path("all"), "file": file, "descriptor": file.fileno()}
            forms |= {"ranged": Store("all").ranged(), "stream": io.BytesIO(Store("all").data)}
            return Archive(forms[form], member)

        holecopy.merge(archive(one, "mem"), [], "alone")
        holecopy.merge(archive(one, b"mem"), [archive(two)], "both")
        holecopy.fold([Diff(archive(two), member="diff")], "folded", bare=True)
        assert (content("alone"), content("both"), layout("folded")) == ("aa0a", "ab00", ".b.0")
        with fails("invalid_argument", match="member"):
            holecopy.merge(archive(one), [], "which")
        if form == "stream":
            with fails("invalid_argument", match="cannot be read in parts"):
                holecopy.open_image(archive(one, "mem"))
        else:
            with holecopy.open_image(archive(one, "mem"), [archive(two)]) as image:
                assert image.read() == Path("both").read_bytes()


def test_an_archive_in_a_buffered_file_begins_where_its_reader_is():
    archive = Path(packed("diff", make("diff", ".b"))).read_bytes()
    Path("wrapped").write_bytes(b"header\n" + archive)
    for spell in (Archive, lambda file: Diff(file, is_archive=True)):
        with open("wrapped", "rb") as file:
            file.readline()
            with holecopy.open_image(make("mem", "aa"), [spell(file)]) as image:
                assert image.pread(2, 4095) == b"ab"


def test_a_ranged_source_may_be_a_plain_base_or_a_diff():
    holecopy.seal(make("sealed", ".b.."))
    diffs = [
        Store("sealed").ranged(),
        Diff(Store(make("pages", "c")).ranged(), [(0, 8192, 4096)]),
        Diff(Store(packed("diff", make("last", "...d"))).ranged(), is_archive=True),
    ]
    holecopy.merge(Store(make("mem", "aaaa")).ranged(), diffs, "new", requests=1)
    holecopy.merge_in_place("mem", diffs)
    assert content("new") == content("mem") == "abcd"


@pytest.mark.parametrize("kind", [bytearray, memoryview, lambda data: array.array("B", data)])
def test_read_at_may_give_any_buffer(kind):
    store = Store(packed("image", make("mem", "ab")))
    store.answer = kind
    holecopy.merge(store.archive(), [], "new")
    assert content("new") == "ab"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda data: data[:-1], r"it gave \d+ bytes where"),
        (lambda data: data + b"x", r"it gave \d+ bytes where"),
        (lambda _: None, "must give bytes, not NoneType"),
        (lambda data: "x" * len(data), "must give bytes, not str"),
        (len, "must give bytes, not int"),
    ],
)
def test_a_wrong_answer_of_read_at_names_the_layer(answer, words):
    store = Store(packed("diff", make("diff", ".b")))
    store.answer = answer
    with fails("io", match=rf"diff.*2.*{words}"):
        holecopy.merge(make("mem", "aa"), ["diff", store.archive()], "new")
    assert "new" not in listing()


def test_the_exception_of_read_at_reaches_a_jobs_caller_as_it_was():
    _, store = noisy_store()
    raised = ConnectionResetError()

    def answer(data):
        if len(store.calls) > 1:
            raise raised
        return data

    store.answer = answer
    with pytest.raises(ConnectionResetError) as caught:
        holecopy.merge(store.archive(), [], "new")
    assert caught.value is raised
    assert list(vars(raised)) == ["__notes__"]
    assert "the base" in raised.__notes__[0]
    assert "new" not in listing()


def test_read_at_is_called_from_several_threads_at_once():
    stores = [Store(packed("diff", make(name, name))) for name in ("b..", ".c.")]
    both = threading.Barrier(2, timeout=60)
    for store in stores:
        store.answer = lambda data, calls=store.calls: (len(calls) > 1 or both.wait(), data)[1]
    holecopy.merge(make("mem", "aaa"), [store.archive() for store in stores], "new")
    assert content("new") == "bca"


def test_what_is_no_input_is_named():
    async def fetch(_offset, _length):
        return b""

    for base, standard, words in [
        (lambda: Ranged(fetch, 1), TypeError, "not a coroutine function"),
        (lambda: Ranged(b"", 1), TypeError, "read_at must be callable"),
        (lambda: Ranged(max, "1"), TypeError, "size must be an int"),
        (lambda: Ranged(max, -1), ValueError, "size is out of range"),
        (lambda: Archive(Archive("a")), TypeError, "source must be .*, not Archive"),
        (lambda: Archive("a", 1), TypeError, "member must be"),
        (lambda: Diff("a"), TypeError, "base.* must be .*, not Diff"),
    ]:
        with pytest.raises(standard, match=words):
            holecopy.merge(base(), [], "new")
    with fails("invalid_argument", match="both name a member"):
        holecopy.fold([Diff(Archive("a", "x"), member="y")], "new")


def test_members_in_memory_go_both_ways_and_names_may_have_folders():
    small = [Member.from_bytes("vm/state", bytearray(b"{}")), Member.from_bytes("empty", b"")]
    holecopy.pack([*small, Member("image", make("disk", "x."), name="vm/disk")], "archive")
    os.mkdir("out")
    got = {}
    options = {"in_memory": ["vm/state", "empty"], "on_bytes": got.__setitem__}
    holecopy.unpack("archive", "out", sparse="never", **options)
    assert got == {"vm/state": b"{}", "empty": b""}
    assert (listing("out"), layout("out/vm/disk")) == (["vm", "vm/disk"], "x0")


def test_a_wrong_member_in_memory_is_refused():
    with pytest.raises(TypeError, match="data must be bytes-like, not str"):
        holecopy.pack([Member.from_bytes("state", "text")], "archive")
    for member in (Member("image", "path", data=b""), Member("diff", "", "name", data=b"x")):
        with fails("invalid_argument"):
            holecopy.pack([member], "archive")
    assert listing() == []
