"""Callbacks, cancellation, signals, threads and forks."""

import contextlib
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PAGE, SLOWLY, content, fails, listing, make, make_slow, make_tree, python

import holecopy


def test_progress_comes_on_the_calling_thread_and_ends_with_done():
    seen, threads = [], set()

    def progress(now):
        seen.append(now)
        threads.add(threading.get_ident())

    holecopy.copy_file(
        make_slow("a"), "b", reflink="never", rate_limit=16 << 20, workers=2, progress=progress
    )
    assert threads == {threading.get_ident()}
    assert [now.done for now in seen] == sorted(now.done for now in seen)
    assert "copy" in {now.phase for now in seen}
    assert seen[-1] == holecopy.Progress("done", 4 << 20, 4 << 20, 1)


@pytest.mark.parametrize("callback", ["progress", "filter", "on_error"])
@pytest.mark.parametrize("kind", [LookupError, StopIteration, SystemExit])
def test_an_exception_in_a_callback_stops_the_job_and_arrives_as_it_was(callback, kind):
    make_tree("src/small")
    make_slow("src/large")
    os.symlink("nowhere", "src/link")
    exception, calls, token = kind("mine"), [], holecopy.CancelToken()

    def explode(argument):
        calls.append(argument)
        raise exception

    options = {callback: explode, "follow_symlinks": callback == "on_error", **SLOWLY}
    with pytest.raises(kind) as raised:
        holecopy.copy_tree("src", "dst", cancel=token, workers=4, **options)
    assert raised.value is exception
    assert raised.traceback[-1].name == "explode"
    assert len(calls) == 1
    assert not os.path.exists("dst/large")
    assert not token.is_cancelled()


def test_a_filter_that_answers_with_a_coroutine_lets_nothing_through():
    async def refuses():
        return False

    make_tree("src/secret")
    with contextlib.closing(refuses()) as answer, pytest.raises(TypeError, match="not coroutine"):
        holecopy.copy_tree("src", "dst", filter=lambda _: answer)
    assert not os.path.exists("dst/secret")


def test_a_callback_may_start_a_job_of_its_own():
    make_tree("src/a")
    holecopy.copy_tree("src", "dst", filter=lambda _: holecopy.copy_file("src/a", "inner"))
    assert listing() == ["dst", "dst/a", "inner", "src", "src/a"]


def test_another_thread_runs_during_a_job_and_can_cancel_it():
    token = holecopy.CancelToken()
    threading.Timer(0.3, token.cancel).start()
    with fails("cancelled") as raised:
        holecopy.copy_file(make_slow("a"), "b", cancel=token.child(), **SLOWLY)
    assert raised.value.report.bytes_written < 4 << 20
    assert listing() == ["a"]
    with fails("cancelled"):
        holecopy.copy_file("a", "b", cancel=token)


@pytest.mark.parametrize("progress", [None, [].append], ids=["silent", "built-in callback"])
def test_ctrl_c_stops_a_job_and_leaves_nothing(progress):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    make_slow("a")
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            holecopy.copy_file("a", "b", progress=progress, **SLOWLY)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert listing() == ["a"]


def test_a_handler_that_does_not_raise_runs_and_the_job_goes_on():
    during = []
    make_slow("a")
    previous = signal.signal(signal.SIGALRM, lambda *_: during.append(not os.path.exists("b")))
    signal.setitimer(signal.ITIMER_REAL, 0.15, 0.01)
    try:
        holecopy.copy_file("a", "b", reflink="never", rate_limit=4 << 20)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert any(during)
    assert content("b") == content("a")


def test_many_threads_copy_at_once_and_share_an_iterator():
    pages = "x." * 1500
    extents = holecopy.extents(make("a", pages))

    def work(index):
        holecopy.copy_file("small", f"copy{index}", progress=lambda _: time.sleep(0))
        return list(extents)

    make("small", "x.y")
    with ThreadPoolExecutor(16) as pool:
        shares = list(pool.map(work, range(64)))
    assert {content(f"copy{index}") for index in range(64)} == {"x0y"}
    offsets = sorted(extent.offset for share in shares for extent in share)
    assert offsets == list(range(0, len(pages) * PAGE, 2 * PAGE))


def test_a_forked_child_works_while_the_parent_has_a_job_running():
    make_slow("a")
    script = """if True:
        import os, threading, holecopy
        started, token = threading.Event(), holecopy.CancelToken()
        def slow():
            try:
                holecopy.copy_file("a", "never", reflink="never", rate_limit=1 << 16, workers=2,
                                   cancel=token, progress=lambda _: started.set())
            except holecopy.Error as error:
                print(error.kind)
        thread = threading.Thread(target=slow)
        thread.start()
        started.wait()
        if os.fork() == 0:
            holecopy.copy_file("a", "b", workers=4, progress=lambda _: None)
            os._exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        token.cancel()
    """
    assert python("-c", script).stdout == "7\ncancelled\n"
    assert content("b") == content("a")
