"""Lists that are too long for memory, or too long to wait for."""

import asyncio
import itertools
import operator
import signal
import sys
import threading

import pytest
from support import PAGE, content, fails, make, python

import holecopy
from holecopy import Diff, aio

# Converting all of these would take seconds.
MANY = 30_000_000


@pytest.mark.parametrize(
    "call",
    [
        "copy_ranges(*files, repeat((0, 0, 1)))",
        "merge('a', [Diff('a', repeat((0, 0, 1)))], 'b')",
        "merge('a', [Diff('a', ((0, 0, 0),) * 2**20)] * 99, 'b')",
        "merge('a', repeat('a'), 'b')",
        "merge_in_place('a', repeat(Diff('a' * 999, map_file=b'a' * 999)))",
        "ranges_from_bitmap(b'U' * 2**23, 4096)",
        "ranges_from_bitmap(b'U' * 2**18, 4096)",
        "copy_tree('a', 'b', xattr_exclude=repeat('user.' + 'a' * 200))",
        "copy_file('a' * 2**25, 'b')",
        "copy_file('a', 'b', sparse='a' * 2**25)",
    ],
)
def test_what_does_not_fit_in_memory_is_an_exception(call):
    make("a", "x")
    script = f"""if True:
        import resource, tempfile
        from itertools import repeat
        from holecopy import *
        files = [tempfile.TemporaryFile() for _ in "ab"]
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (80 << 20),) * 2)
        try:
            {call}
        except (MemoryError, Error):
            print("raised")
    """
    ran = python("-c", script)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "raised\n", "")


def test_another_thread_can_cancel_while_ranges_are_converted():
    token, ranges = holecopy.CancelToken(), itertools.repeat((0, 0, 0), MANY)
    with open(make("a", "x"), "rb") as source, open(make("b", "y"), "r+b") as destination:
        threading.Timer(0.05, token.cancel).start()
        with fails("cancelled") as raised:
            all_ranges = itertools.chain([(0, 0, PAGE)], ranges)
            holecopy.copy_ranges(source, destination, all_ranges, cancel=token)
    assert operator.length_hint(ranges) > 0
    assert (raised.value.report.bytes_written, content("b")) == (0, "y")


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_diff_that_a_cancel_cut_short_is_not_merged(dry_run):
    token = holecopy.CancelToken()
    token.cancel()
    diff = Diff(make("diff", "x"), [(0, 0, PAGE), *[(0, 0, 0)] * 5000, "never reached"])
    with fails("cancelled"):
        holecopy.merge_in_place(make("base", "y"), [diff], dry_run=dry_run, cancel=token)
    assert content("base") == "y"


def test_the_event_loop_runs_while_ranges_are_converted():
    ranges = itertools.repeat((0, 0, 0), MANY)
    with open(make("a", "x"), "r+b") as file, pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(aio.copy_ranges(file, file, ranges), 0.05))
    assert operator.length_hint(ranges) > 0


@pytest.mark.parametrize(
    "convert",
    [
        lambda: holecopy.ranges_from_bitmap(b"U" * (1 << 19), PAGE),
        lambda: Diff("a", itertools.repeat((0, 0, 0), MANY)),
    ],
    ids=["bitmap", "diff"],
)
def test_signal_handlers_run_while_ranges_are_made(convert):
    """Signals that are not looked for fall into one."""
    calls = []
    previous = signal.signal(signal.SIGVTALRM, lambda *_: calls.append(1))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.005, 0.005)
    try:
        convert()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert len(calls) > 5


def test_an_interrupted_list_is_freed_by_another_thread(monkeypatch):
    freed_by, done = [], threading.Event()

    def interrupt(*_):
        if sys.getallocatedblocks() > before + 1_000_000:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise KeyboardInterrupt

    def run(thread, original=threading.Thread.run):
        held = sys.getallocatedblocks()
        original(thread)
        freed_by.append(held - sys.getallocatedblocks())
        done.set()

    monkeypatch.setattr(threading.Thread, "run", run)
    before, previous = sys.getallocatedblocks(), signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.005, 0.005)
    try:
        with pytest.raises(KeyboardInterrupt):
            holecopy.ranges_from_bitmap(b"U" * (1 << 19), PAGE)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert done.wait(30) and freed_by[0] > 900_000
