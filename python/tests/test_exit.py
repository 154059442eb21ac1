"""Jobs that are running when the interpreter exits, or that start then."""

import pytest
from support import content, listing, make_slow, python

import holecopy

# The interpreter clears `time` late in its exit. It then lets other threads run for a while.
DAEMON = """
import functools, os, sys, threading, time, holecopy

started = threading.Event()

def nap(*_):
    started.set()
    while True:
        time.sleep(0.01)

def naps():
    yield nap()

def nap_in_any_function(work, *arguments):
    sys.setprofile(lambda _frame, event, _: event == "call" and nap())
    work(*arguments)

def unpack_late():
    source, sink = os.pipe()
    with open("../archive", "rb") as file:
        time.lingers.first = functools.partial(os.write, sink, file.read())
    started.set()
    holecopy.unpack(source, "", verify=True, on_member=print)

def nap_in_a_read():
    ranged = holecopy.Ranged(lambda at, length: nap() if at == 8192 else bytes(length), 1 << 20)
    time.image = holecopy.open_image(ranged)
    time.image.pread(1, 8192)

def read_for_ever():
    image = holecopy.open_image(holecopy.Ranged(lambda _, length: bytes(length), 1 << 20))
    while image.pread(1, 8192):
        started.set()

class Naps:
    read = write = __fspath__ = nap

class Endless:
    def read(self, size):
        started.set()
        return bytes(size)

class Lingers:
    first = int
    def __del__(self, sleep=time.sleep):
        self.first()
        sleep(0.5)

time.lingers = Lingers()
threading.Thread(target=lambda: {job}, daemon=True).start()
started.wait()
"""

JOBS = {
    "between reads": "holecopy.copy_stream(Endless(), 'b', rate_limit=16 << 20)",
    "between reports": "holecopy.copy_file('a', 'b', reflink='never', rate_limit=1 << 20, "
    "progress=lambda now: now.done and started.set())",
    "in progress": "holecopy.copy_file('a', 'b', progress=nap)",
    "in filter": "holecopy.copy_tree('.', '../tree', filter=nap)",
    "in read": "holecopy.copy_stream(Naps(), 'b')",
    "in write": "holecopy.pack([holecopy.Member('image', 'a')], Naps())",
    "in a job's read_at": "holecopy.merge(holecopy.Ranged(nap, 4096), ['a'], 'b', "
    "allow_resize=True)",
    "in an image's read_at": "nap_in_a_read()",
    "between an image's reads": "read_for_ever()",
    "in a path": "holecopy.extents(Naps())",
    "in a list": "holecopy.merge('a', naps(), 'b')",
    "in slots": "holecopy.ranges_from_slots(naps(), 4096)",
    "in a range": "nap_in_any_function(holecopy.ranges_from_bitmap, b'U', 4096)",
    "in an extent": "nap_in_any_function(next, holecopy.extents('a'))",
    "in a report": "nap_in_any_function(holecopy.usage, 'a')",
    "before the first callback": "unpack_late()",
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_daemon_thread_ends_quietly_wherever_its_job_is(job, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    holecopy.pack([holecopy.Member("image", make_slow("a"))], "../archive")
    ran = python("-c", DAEMON.format(job=job))
    assert (ran.returncode, ran.stderr, listing()) == (0, "", ["a"])


def test_a_job_that_a_destructor_starts_during_the_exit_is_done():
    make_slow("a")
    script = """if True:
        import io, time, holecopy
        class Saves:
            source = io.FileIO("a")
            def __del__(self, copy=holecopy.copy_stream, late=(ImportError, TypeError)):
                try:
                    copy(self.source, "b")
                except late:
                    pass  # The report's class is gone by now.
        time.saves = Saves()
    """
    ran = python("-c", script)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert content("b") == content("a")
