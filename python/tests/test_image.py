"""`open_image`."""

import asyncio
import gc
import gzip
import inspect
import io
import os
import random
import shutil
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import PAGE, Store, content, fails, make, noisy_store, packed, python

import holecopy
from holecopy import Archive, Extent, aio

MIDDLE = 1 << 19


@pytest.fixture
def image():
    diffs = [make("one", ".b...."), Archive(packed("diff", make("two", "0....c")))]
    holecopy.merge(make("mem", "aaa..."), diffs, "merged")
    with holecopy.open_image("mem", diffs) as image:
        yield image


@pytest.fixture
def remote():
    """An image of noise, its bytes and its store."""
    noise, store = noisy_store()
    with holecopy.open_image(store.archive()) as image:
        yield image, noise, store
        store.released.set()


def test_it_has_the_bytes_of_the_merge(image):
    assert (image.length, len(image), content("merged")) == (6 * PAGE, 6 * PAGE, "0ba00c")
    assert image.pread(1 << 60, 0) == Path("merged").read_bytes()
    assert (image.pread(2, 2 * PAGE - 1), image.pread(9, 6 * PAGE - 1)) == (b"ba", b"c")
    assert image.pread(0, 0) == image.pread(1, 1 << 63) == b""
    assert image.tell() == 0
    assert list(image.extents(offset=PAGE)) == [Extent(PAGE, 2 * PAGE), Extent(5 * PAGE, PAGE)]
    assert list(image.extents(offset=PAGE, length=1)) == [(PAGE, 1)]
    pages = [(at * PAGE, fill * PAGE) for at, fill in ((1, b"b"), (2, b"a"), (5, b"c"))]
    assert list(image.scan(PAGE)) == pages


def test_it_is_a_seekable_binary_file(image):
    merged, buffer, copy = Path("merged").read_bytes(), bytearray(4), io.BytesIO()
    assert (image.readable(), image.seekable(), image.writable()) == (True, True, False)
    assert (image.seek(-2, os.SEEK_END), image.readinto(buffer)) == (6 * PAGE - 2, 2)
    assert (buffer, image.read(1), image.tell()) == (b"cc\0\0", b"", 6 * PAGE)
    assert (image.seek(-5 * PAGE, os.SEEK_CUR), image.read()) == (PAGE, merged[PAGE:])
    image.seek(0)
    shutil.copyfileobj(image, copy)
    assert copy.getvalue() == merged
    with io.BufferedReader(image) as buffered:
        buffered.seek(2 * PAGE - 1)
        assert (buffered.read(2), buffered.read()) == (b"ba", merged[2 * PAGE + 1 :])
    assert image.closed


def test_it_is_a_stream_for_other_code():
    Path("text.gz").write_bytes(gzip.compress(b"text"))
    with holecopy.open_image("text.gz") as image, gzip.open(image) as text:
        assert text.read() == b"text"
        image.seek(0)
        holecopy.copy_stream(image, "copy")
    assert holecopy.compare("text.gz", "copy").equal
    with holecopy.open_image(make("empty", "")) as empty:
        assert (bool(empty), empty.read(), list(empty.scan(1))) == (True, b"", [])


def test_a_wrong_call_is_refused_and_moves_nothing(image):
    for call, standard in [
        (lambda: image.pread(-1, 0), holecopy.InvalidArgumentError),
        (lambda: image.pread(1, "0"), TypeError),
        (lambda: image.scan(0), holecopy.InvalidArgumentError),
        (lambda: image.prefetch([(0, 0, 1)]), TypeError),
        (lambda: image.seek(-1), ValueError),
        (lambda: image.seek(0, os.SEEK_DATA), ValueError),
        (lambda: image.seek(1.0), TypeError),
        (lambda: image.readinto(b"fixed"), TypeError),
        (lambda: image.write(b"x"), io.UnsupportedOperation),
        (lambda: holecopy.open_image("mem", overwrite=True), TypeError),
    ]:
        with pytest.raises(standard):
            call()
    assert image.tell() == 0


def test_once_closed_it_raises_value_errors(image):
    scan = image.scan(PAGE)
    image.close(), image.close()
    calls = [image.read, image.tell, image.extents, scan.__next__, lambda: image.pread(0, 0)]
    for call in [*calls, lambda: image.prefetch([]), lambda: image.scan(1)]:
        with pytest.raises(ValueError, match="closed"):
            call()


def test_every_option_is_taken():
    options = list(inspect.signature(holecopy.open_image).parameters.values())[1:]
    holecopy.open_image(make("mem", "a"), **{it.name: it.default for it in options}).close()
    assert inspect.signature(aio.open_image) == inspect.signature(holecopy.open_image)


def test_it_outlives_the_files_that_it_was_given_and_gives_up_its_own():
    before = len(os.listdir("/proc/self/fd"))
    with open(make("mem", "aa"), "rb") as base, open(make("diff", ".b"), "rb") as diff:
        image = holecopy.open_image(base, [diff.fileno()])
    with open(make("other", "zz"), "rb"), open("other", "rb"):
        assert image.pread(2, PAGE - 1) == b"ab"
    del image
    assert len(os.listdir("/proc/self/fd")) == before


def test_many_threads_read_at_once(remote):
    image, noise, _ = remote
    rng = random.Random(2)
    parts = [(rng.randrange(1 << 17), rng.randrange(len(noise))) for _ in range(200)]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(image.pread, *zip(*parts)))
        in_turn = list(pool.map(image.read, [PAGE] * 256))
    assert found == [noise[at : at + length] for length, at in parts]
    assert sorted(in_turn) == sorted(noise[at : at + PAGE] for at in range(0, len(noise), PAGE))


def test_what_was_prefetched_needs_no_request(remote):
    image, noise, store = remote
    image.prefetch(iter([Extent(MIDDLE, PAGE), (0, 1)]))
    store.calls.clear()
    assert (image.pread(9, MIDDLE), image.pread(9, 0)) == (noise[MIDDLE:][:9], noise[:9])
    assert store.calls == []


def raising(exception):
    def answer(_):
        raise exception

    return answer


def test_the_exception_of_read_at_arrives_as_it_was_and_spoils_nothing(remote):
    image, noise, store = remote
    raised, scan = TimeoutError(), image.scan(len(noise))
    store.answer = raising(raised)
    for call in (image.read, lambda: image.prefetch([(0, 1)]), scan.__next__):
        with pytest.raises(TimeoutError) as caught:
            call()
        assert caught.value is raised
    (note,) = raised.__notes__
    assert "the base" in note
    store.answer = bytes
    assert (list(scan), image.read()) == ([(0, noise)], noise)


def test_a_stop_iteration_of_read_at_does_not_end_a_scan(remote):
    image, _, store = remote
    store.answer = raising(StopIteration())
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(image.scan(PAGE))
    with pytest.raises(RuntimeError, match="StopIteration"):
        asyncio.run(aio.merge(store.archive(), [], "new"))


def test_a_token_ends_one_waiting_read(remote):
    image, noise, store = remote
    token = holecopy.CancelToken()
    store.block()
    with ThreadPoolExecutor() as pool:
        read = pool.submit(image.pread, 9, MIDDLE, cancel=token)
        store.entered.wait()
        token.cancel()
        assert read.exception(60).kind == "cancelled"
    store.released.set()
    assert image.pread(9, MIDDLE) == noise[MIDDLE:][:9]


def test_a_close_ends_waiting_reads_and_waits_for_read_at(remote):
    image, _, store = remote
    store.block()
    with ThreadPoolExecutor() as pool:
        read = pool.submit(image.pread, 9, MIDDLE)
        store.entered.wait()
        close = pool.submit(image.close)
        assert read.exception(60).kind == "cancelled"
        assert not close.done()
        store.released.set()
        close.result(60)


@pytest.mark.parametrize("closes", [False, True], ids=["ctrl-c", "close"])
def test_a_signal_handler_runs_while_a_read_waits(remote, closes):
    image, noise, store = remote

    def handler(*_):
        if not closes:
            raise KeyboardInterrupt
        image.close()
        store.released.set()

    store.block()
    threading.Thread(
        target=lambda: store.entered.wait() and signal.raise_signal(signal.SIGUSR1)
    ).start()
    before = signal.signal(signal.SIGUSR1, handler)
    try:
        with fails("cancelled") if closes else pytest.raises(KeyboardInterrupt):
            image.pread(9, MIDDLE)
    finally:
        signal.signal(signal.SIGUSR1, before)
    store.released.set()
    assert image.closed if closes else image.pread(9, MIDDLE) == noise[MIDDLE:][:9]


def test_read_at_may_close_its_own_image(remote):
    image, _, store = remote
    store.answer = lambda data: image.close() or data
    with fails("cancelled"):
        image.pread(9, MIDDLE)


def test_a_cycle_through_read_at_is_collected():
    _, store = noisy_store()
    store.image = holecopy.open_image(store.archive())
    store.scan = store.image.scan(PAGE)
    store.image.pread(9, MIDDLE)
    gone = weakref.ref(store)
    del store
    gc.collect()
    # A weak reference is cleared even if the cycle then cannot be broken.
    assert gone() is None
    assert not [it for it in gc.get_objects() if isinstance(it, Store) and hasattr(it, "scan")]


# A call of `read_at` has begun, and naps `naps` times more. Its read has been given up.
ABANDONED = """
import gc, os, time, holecopy
token, naps, ended = holecopy.CancelToken(), {naps}, []

def read_at(offset, length):
    if offset == 8192:
        token.cancel()
        for _ in range(naps):
            time.sleep(0.01)
        ended.append(offset)
    return bytes(length)

image = holecopy.open_image(holecopy.Ranged(read_at, 1 << 20))
try:
    image.pread(1, 8192, cancel=token)
except holecopy.Error as error:
    assert error.kind == "cancelled"
"""


@pytest.mark.parametrize(
    ("naps", "ending"),
    [
        (10, "del image; assert ended"),
        (10, "image.cycle = image; del image; gc.collect(); assert ended"),
        (10**9, "pass"),
        (10**9, "if not os.fork(): image.close(); os._exit(0)\nassert os.wait()[1] == 0"),
    ],
    ids=["dropped", "collected", "exit", "fork"],
)
def test_nothing_hangs_on_a_call_that_is_in_flight(naps, ending):
    ran = python("-W", "ignore", "-c", ABANDONED.format(naps=naps) + ending)
    assert (ran.returncode, ran.stderr) == (0, "")


def test_asyncio_reads_and_scans():
    noise, store = noisy_store()

    async def main():
        async with await aio.open_image(store.archive(), cache_size=1 << 20) as image:
            await image.prefetch([(0, PAGE)])
            assert await image.pread(9, image.length - 4) == noise[-4:]
            assert [it async for it in await image.extents(offset=1)] == [(1, len(noise) - 1)]
            chunks = [it async for it in image.scan(MIDDLE)]
            assert chunks == [(0, noise[:MIDDLE]), (MIDDLE, noise[MIDDLE:])]
        with pytest.raises(ValueError, match="closed"):
            await image.pread(1, 0)

    asyncio.run(main())


async def waiting(store, read):
    """A task for this read, once its call of `read_at` is stuck."""
    store.block()
    task = asyncio.ensure_future(read)
    while not store.entered.is_set():
        await asyncio.sleep(0.001)
    return task


@pytest.mark.parametrize("scans", [False, True], ids=["pread", "scan"])
def test_cancelling_a_task_ends_its_waiting_read(scans):
    noise, store = noisy_store()

    async def main():
        async with await aio.open_image(store.archive()) as image:
            scan = image.scan(PAGE)
            task = await waiting(store, scan.__anext__() if scans else image.pread(9, 0))
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            store.released.set()
            assert await scan.__anext__() == (0, noise[:PAGE])

    asyncio.run(main())


def test_an_asyncio_close_ends_the_reads_that_hold_the_executor():
    _, store = noisy_store()

    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        image = await aio.open_image(store.archive())
        read = await waiting(store, image.pread(9, 0))
        close = asyncio.ensure_future(image.close())
        with fails("cancelled"):
            await read
        store.released.set()
        await close

    asyncio.run(main())
