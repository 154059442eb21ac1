"""Saves the RAM of a guest three times while it works, and prints the images' paths."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from tests.bench.shell import ROOT, Failure, Unavailable, run

from . import debian
from .guest import Guest
from .images import Builder, builder

WORK = Path(__file__).with_name("ram_work.sh")
CACHE = ROOT / "build/kernels"
COUNT = 3


class SmallGuest(Guest):
    memory = "1G"


def saved_ram(boot: str = "ram") -> list[Path]:
    """Three images of 1 GiB, oldest first. They are made once for each named boot, and kept."""
    debian.sources(debian.DEBIAN_12)
    with builder(CACHE) as parts:
        parts.once(CACHE / boot, lambda: save(parts, CACHE / boot))
    return [CACHE / boot / str(number) for number in range(COUNT)]


def save(parts: Builder, images: Path) -> None:
    guest = SmallGuest(parts.system, parts.kernel("6.1"), images / "logs")
    with tempfile.TemporaryDirectory(prefix="holecopy-guest-") as name:
        home, saved = Path(name), 0
        (home / "scratch").mkdir()
        shutil.copy(WORK, debian.empty_directory(home / "job") / "run")
        backend = f"memory-backend-file,id=ram,size={guest.memory},mem-path={home}/ram,share=on"
        with subprocess.Popen(
            [*guest.qemu(home), "-object", backend, "-machine", "memory-backend=ram"],
            env={"QEMU_MODULE_DIR": str(parts.system.libraries / "qemu"), "TMPDIR": name},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        ) as qemu:
            assert qemu.stdout
            try:
                for _ in (line for line in qemu.stdout if line.strip() == "save"):
                    qemu.send_signal(signal.SIGSTOP)
                    os.waitid(os.P_PID, qemu.pid, os.WSTOPPED)
                    run("cp", "--sparse=always", home / "ram", images / str(saved))
                    qemu.send_signal(signal.SIGCONT)
                    saved += 1
            finally:
                qemu.kill()
    if saved != COUNT:
        raise Failure(f"the guest stopped after {saved} of {COUNT} images. See {guest.console}")


if __name__ == "__main__":
    try:
        with redirect_stdout(sys.stderr):
            paths = saved_ram(*sys.argv[1:])
        print(*paths, sep="\n")
    except (Failure, Unavailable) as problem:
        sys.exit(str(problem))
