"""Small inputs, and a model of what each job makes of them."""

import hashlib
import random
from dataclasses import dataclass

PAGE = 4096
MIB = 1 << 20


@dataclass(frozen=True)
class File:
    """A length, and the pages that are written. Those that are not are holes."""

    length: int
    pages: dict

    @classmethod
    def of(cls, seed, length, data, zeros=()):
        rng = random.Random(seed)
        pages = {page: rng.randbytes(PAGE) for page in data}
        return cls(length, {**pages, **dict.fromkeys(zeros, bytes(PAGE))})

    def __bytes__(self):
        content = bytearray(self.length)
        for page, data in self.pages.items():
            content[page * PAGE : (page + 1) * PAGE] = data
        return bytes(content)

    def __add__(self, diff):
        """The diff laid over this file."""
        pages = {**self.pages, **diff.pages}
        return File(max(self.length, (max(pages) + 1) * PAGE), pages)

    def write(self, path):
        with open(path, "xb") as file:
            file.truncate(self.length)
            for page, data in sorted(self.pages.items()):
                file.seek(page * PAGE)
                file.write(data)


def digest_of(content):
    """The digest by SHA-256, as the manual defines it."""
    data, size = bytes(content), 64 << 10
    hashes = [hashlib.sha256(data[at : at + size]).digest() for at in range(0, len(data), size)]
    whole = hashlib.sha256(b"".join(hashes) + len(data).to_bytes(8, "little"))
    return f"blkhash-sha256:{whole.hexdigest()}"


DISK = File.of("disk", 4 * MIB, [*range(16), *range(512, 520)], zeros=range(16, 20))
MEMORY = File.of("mem", 2 * MIB, range(512))
DIFF = File.of("diff", 2 * MIB, [1, 2, 7, 100], zeros=[9])
DIFF2 = File.of("diff2", 2 * MIB, [2, 3, 300])
HOSTNAME = b"guest\n"


def write_samples(directory):
    for name, file in {
        "disk.raw": DISK,
        "mem": MEMORY,
        "mem.later": MEMORY + DIFF,
        "mem.diff": DIFF,
        "mem.diff2": DIFF2,
    }.items():
        file.write(directory / name)
    dirty = sum(1 << page for page in DIFF.pages)
    (directory / "dirty.bits").write_bytes(dirty.to_bytes(64, "little"))
    root = directory / "rootfs"
    for name in ("etc", "tmp", "var/log"):
        (root / name).mkdir(parents=True)
    (root / "etc/hostname").write_bytes(HOSTNAME)
    (root / "etc/hostname").chmod(0o640)
    (root / "etc/name").symlink_to("hostname")
    (root / "var/log/boot.log").write_bytes(b"started\n")
    DISK.write(root / "var/disk.raw")
