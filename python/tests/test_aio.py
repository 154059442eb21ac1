import asyncio
import inspect
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PAGE, SLOWLY, content, fails, listing, make, make_slow, make_tree

import holecopy
from holecopy import _aio, aio


def test_every_job_can_be_awaited():
    make("a", "xy"), make("diff", ".z"), make("mem", "aa"), make_tree("src/keep", "src/drop")

    async def main():
        with open("a", "rb") as source, open("fd", "wb") as one, open("ranges", "wb") as two:
            return await asyncio.gather(
                aio.copy_file("a", "file"),
                aio.copy_fd(source, one),
                aio.copy_ranges(source, two, [(PAGE, 0, PAGE)]),
                aio.merge("a", ["diff"], "merged"),
                aio.merge_in_place("mem", ["diff"]),
                aio.copy_tree("src", "dst", filter=lambda entry: entry.path == "keep"),
            )

    assert asyncio.run(main())[-1].excluded == 1
    results = [content(name) for name in ("file", "fd", "ranges", "merged", "mem")]
    assert (results, listing("dst")) == (["xy", "xy", "y", "xz", "az"], ["keep"])
    assert inspect.signature(aio.merge) == inspect.signature(holecopy.merge)


def test_extents_streams():
    async def main():
        extents = await aio.extents(make("a", "x." * 5000), offset=PAGE)
        return extents.accuracy, [extent async for extent in extents]

    assert asyncio.run(main()) == ("exact", list(holecopy.extents("a", offset=PAGE)))


def test_errors_arrive():
    with fails("not_found", FileNotFoundError):
        asyncio.run(aio.copy_file("missing", "b"))
    with pytest.raises(TypeError, match="CancelToken"):
        asyncio.run(aio.copy_file("missing", "b", cancel=asyncio.Event))
    with pytest.raises(TypeError, match="filter must be a plain function"):
        asyncio.run(aio.copy_tree("missing", "b", filter=asyncio.sleep))


def test_cancelling_the_task_stops_the_job_and_spares_the_callers_token():
    token = holecopy.CancelToken()

    async def main():
        started, descriptors = asyncio.Event(), len(os.listdir("/proc/self/fd"))
        options = {"cancel": token, "progress": lambda _: started.set(), **SLOWLY}
        task = asyncio.create_task(aio.copy_file(make_slow("a"), "b", **options))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert len(os.listdir("/proc/self/fd")) == descriptors

    asyncio.run(main())
    assert (listing(), token.is_cancelled()) == (["a"], False)


def test_a_cancelled_task_waits_for_its_job_however_often_it_is_cancelled():
    make_tree("src/a")
    entered, release = threading.Event(), threading.Event()

    def hold(_):
        entered.set()
        return release.wait(30)

    async def main():
        task = asyncio.create_task(aio.copy_tree("src", "dst", filter=hold))
        await asyncio.to_thread(entered.wait)
        for _ in range(3):
            task.cancel()
            await asyncio.sleep(0.01)
        was_waiting = not task.done()
        release.set()
        await asyncio.wait([task])
        return was_waiting, task.cancelled()

    assert asyncio.run(main()) == (True, True)


def test_a_job_that_still_queues_is_dropped_at_once():
    release = threading.Event()

    async def main():
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(1))
        blocker = loop.run_in_executor(None, release.wait, 30)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(aio.copy_file(make("a", "x"), "b"), 0.05)
        release.set()
        assert await blocker

    asyncio.run(main())
    assert listing() == ["a"]


def test_the_callers_token_stops_the_job():
    token = holecopy.CancelToken()
    options = {"cancel": token, "progress": lambda _: token.cancel(), **SLOWLY}
    with fails("cancelled"):
        asyncio.run(aio.copy_file(make_slow("a"), "b", **options))


def test_progress_runs_on_the_loop_and_all_of_it_before_the_result():
    seen = []

    async def main():
        def progress(now):
            seen.append((now.phase, asyncio.get_running_loop()))

        await aio.copy_file(make("a", "x"), "b", progress=progress)
        assert seen[-1] == ("done", asyncio.get_running_loop())

    asyncio.run(main())


def test_an_exception_in_progress_stops_the_job():
    with pytest.raises(ZeroDivisionError):
        asyncio.run(aio.copy_file(make_slow("a"), "b", progress=lambda _: 1 / 0, **SLOWLY))
    assert listing() == ["a"]


def test_cancelling_the_task_stops_the_opening_of_extents(monkeypatch):
    """The job is held in its first call of `progress` until its token has been tripped."""
    outcomes = []

    def held(relay, _):
        relay._loop.call_soon_threadsafe(tasks[0].cancel)
        deadline = time.monotonic() + 30
        while not relay._token.is_cancelled() and time.monotonic() < deadline:
            time.sleep(0.001)
        outcomes.append(relay._token.is_cancelled())

    async def main():
        tasks.append(asyncio.create_task(aio.extents(make("a", "x."), progress=print)))
        await tasks[0]

    tasks = []
    monkeypatch.setattr(_aio._Relay, "__call__", held)
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert outcomes == [True]
