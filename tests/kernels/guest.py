"""Boots a guest, and runs tests in it one after another."""

from __future__ import annotations

import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.bench.shell import Word

from . import left_out
from .debian import empty_directory
from .images import Kernel, System
from .suites import Test

TEST_SECONDS = 600
GUEST_SECONDS = 2 * 3600

# Without a source of random numbers, each mkfs waits three seconds for its UUID.
PROCESSOR = "qemu64,+rdrand"
# A kernel that finds a fault in itself stops the guest, and so fails the run. The rest saves time.
BOOT = (
    "console=ttyS0 loglevel=3 oops=panic panic=-1 "
    "random.trust_cpu=on mitigations=off init_on_alloc=0 tsc=reliable cryptomgr.notests"
)


@dataclass(frozen=True)
class Result:
    test: Test
    passed: bool
    seconds: float
    output: str


class Guest:
    """One boot of a kernel. Each test's output and the kernel's console are kept in `logs`."""

    memory = "3G"

    def __init__(self, system: System, kernel: Kernel, logs: Path) -> None:
        self.system = system
        self.kernel = kernel
        self.logs = empty_directory(logs)
        self.console = logs / "console"

    def run(self, tests: Sequence[Test]) -> Iterator[Result]:
        """The results, in order. They end early if the guest dies."""
        with tempfile.TemporaryDirectory(prefix="holecopy-guest-") as name:
            home = Path(name)
            (home / "scratch").mkdir()
            self.write_job(empty_directory(home / "job"), tests)
            modules = self.system.libraries / "qemu"
            with subprocess.Popen(
                ["timeout", "--foreground", str(GUEST_SECONDS), *self.qemu(home)],
                env={"PATH": "/usr/bin:/bin", "QEMU_MODULE_DIR": str(modules), "TMPDIR": name},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                text=True,
            ) as qemu:
                assert qemu.stdout
                try:
                    yield from self.results(tests, iter(qemu.stdout))
                    qemu.wait()
                finally:
                    qemu.terminate()

    def write_job(self, job: Path, tests: Sequence[Test]) -> None:
        """The programs, and a script that prints each test's exit status."""
        for suite, program in {test.suite: test.program for test in tests}.items():
            shutil.copy(program, job / suite)
        filesystems = left_out.reasons(left_out.FILESYSTEMS, self.kernel.version)
        environment = {
            "CI": "true",  # A guest has all that the tests need, so a skip is a failure.
            "HOLECOPY_GUEST": self.kernel.version,
            "HOLECOPY_LEFT_OUT": "\n".join(f"{name}: {why}" for name, why in filesystems.items()),
        }
        lines = [f"export {name}={shlex.quote(value)}" for name, value in environment.items()]
        lines.append("echo booted")
        for test in tests:
            command = f"/job/{test.suite} --include-ignored --nocapture --exact {test.name}"
            lines.append(f"timeout -v -s KILL {TEST_SECONDS} {command} > /run/log 2>&1; status=$?")
            lines.append(f"cat /run/log > /logs/{test}; echo status $status")
        (job / "run").write_text("\n".join(lines) + "\n")

    def results(self, tests: Sequence[Test], lines: Iterator[str]) -> Iterator[Result]:
        next(lines, "")
        started = time.monotonic()
        statuses = (line.split()[1] for line in lines if line.startswith("status "))
        for test, status in zip(tests, statuses):
            output = (self.logs / str(test)).read_text(errors="replace")
            ended = time.monotonic()
            yield Result(test, status == "0" and " 1 passed" in output, ended - started, output)
            started = ended

    def qemu(self, home: Path) -> list[Word]:
        def share(tag: str, path: Path, options: str) -> list[Word]:
            return ["-virtfs", f"local,mount_tag={tag},path={path},security_model={options}"]

        firmware = self.system.root / "usr/share"
        return [
            *self.system.command("qemu-system-x86_64"),
            *("-L", firmware / "qemu", "-L", firmware / "seabios"),
            *("-accel", "tcg", "-cpu", PROCESSOR, "-smp", "2", "-m", self.memory),
            *("-nodefaults", "-no-user-config", "-nic", "none", "-display", "none", "-no-reboot"),
            *("-kernel", self.kernel.image, "-initrd", self.kernel.initramfs, "-append", BOOT),
            *("-serial", f"file:{self.console}", "-serial", "stdio"),
            *("-drive", f"file={self.system.disk},format=raw,if=virtio,snapshot=on"),
            *share("modules", self.kernel.modules, "none,readonly=on"),
            *share("job", home / "job", "none,readonly=on"),
            *share("logs", self.logs, "none"),
            *share("scratch", home / "scratch", "none"),
        ]
