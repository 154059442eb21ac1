"""The command that the wheel brings. cli/tests has the rest of its behaviour."""

import json
import signal
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path

import pytest
from support import layout, listing, make, make_slow, make_tree, python

import holecopy

COMMAND = Path(sys.executable).with_name("holecopy")


def test_the_script_and_the_module_are_the_command():
    make("a\udcff", "x..")
    printed = subprocess.check_output([COMMAND, "copy", "a\udcff", "b"], text=True)
    assert printed.startswith(r"copied a\xff to b")
    assert layout("b") == "x.."
    assert python("-m", "holecopy", "copy", "missing", "c").returncode == 1
    wrong = python("-m", "holecopy", "copy")
    assert (wrong.returncode, "Usage: holecopy copy" in wrong.stderr) == (2, True)
    assert python("-m", "holecopy", "--version").stdout == f"holecopy {holecopy.__version__}\n"
    assert holecopy.__version__ == metadata.version("holecopy")


def test_reports_have_the_fields_of_the_commands_json_in_its_order():
    make("a", "x0.y"), make("diff", ".z.."), make_tree("src/a")
    for arguments, report in {
        "copy a one": holecopy.copy_file("a", "two", workers=1),
        "copy -r src three": holecopy.copy_tree("src", "four", workers=1),
        "merge a diff -o five": holecopy.merge("a", ["diff"], "six", workers=1),
    }.items():
        printed = subprocess.check_output([COMMAND, *arguments.split(), "--json", "--workers=1"])
        expected = {**json.loads(printed), "elapsed": report.elapsed}
        assert list(report) == list(expected.items())


@pytest.mark.parametrize("fatal", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cleans_up_and_kills_without_a_traceback(fatal):
    arguments = ["copy", make_slow("a"), "b", "--reflink=never", "--rate-limit=256K"]
    command = ["env", "--default-signal", COMMAND, *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        descriptors = Path(f"/proc/{child.pid}/fd")
        while child.poll() is None and not any(map(is_source, descriptors.iterdir())):
            time.sleep(0.005)
        child.send_signal(fatal)
        (line,) = child.stderr.readlines()
    assert (child.returncode, listing()) == (-fatal, ["a"])
    assert line.startswith("holecopy: ")


def is_source(descriptor):
    try:
        return descriptor.samefile("a")
    except FileNotFoundError:
        return False


def test_no_file_takes_the_place_of_a_closed_stderr():
    script = '"$0" copy --json /proc/self/fd/2 b 2>&-'
    printed = subprocess.run(["sh", "-c", script, COMMAND], stdout=subprocess.PIPE).stdout
    assert "device" in json.loads(printed)["error"]["message"]
