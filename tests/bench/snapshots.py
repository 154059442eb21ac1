"""The jobs of a snapshot's life. Their inputs are in the page cache."""

from __future__ import annotations

import os
import random
import shutil
from abc import abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from . import ceilings, machine
from .bench import THEN, Bench, Contender, Job, Way, note_traffic
from .check import Digest
from .peers import for_merge
from .results import Sample
from .shell import Failure, Word, run
from .workloads import PAGE, Workload

DRAIN = """import fcntl, os, sys
size = fcntl.fcntl(0, fcntl.F_SETPIPE_SZ, int(sys.argv[1]))
buffers = [bytearray(min(size, 1 << 18))]
while os.readv(0, buffers): pass"""


def piped(source: Path, contender: Contender) -> Contender:
    return replace(contender, command=["sh", "-c", 'cat "$0" | "$@"', source, *contender.command])


def made_once(path: Path, *command: Word) -> Path:
    if not path.exists():
        run(*command)
    return path


@dataclass(frozen=True)
class Warm(Job):
    image: Workload
    has_peers: bool = True
    need: ClassVar[str]

    @abstractmethod
    def ours(self, bench: Bench) -> Contender: ...

    @abstractmethod
    def peers(self, bench: Bench) -> list[Contender]: ...

    @abstractmethod
    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None: ...

    @abstractmethod
    def least(self, bench: Bench, ours: Sample) -> float:
        """The time for the steps that `need` names, one after the other, each on all cores."""

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return [Way(self.need, "", lambda: self.least(bench, ours))]

    def prepare(self, bench: Bench) -> list[Path]:
        """Gives the files to load into the cache."""
        return [bench.input(self.image)]

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        return [self.ours(bench), *(self.peers(bench) if peers and self.has_peers else ())]

    def start_round(self, bench: Bench) -> None:
        for path in bench.volume.path.glob("output*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def run(self, bench: Bench, contender: Contender) -> Sample:
        self.start_round(bench)
        inputs = self.prepare(bench)
        bench.settle()
        for path in inputs:
            machine.load(path)
        sample = bench.time(contender, min(inputs[0].stat().st_size, 2 << 30))
        self.check(bench, contender, sample)
        self.start_round(bench)
        return sample

    def check_image(self, bench: Bench, contender: Contender, path: Path) -> int:
        """The file has the image's bytes. Gives the space that it takes."""
        expected = bench.expected(str(self.image), bench.input(self.image))
        return bench.verify(contender, path, expected, expected.allocated).allocated

    def twin(self, bench: Bench) -> Path:
        twin = bench.volume.path / f"{self.image}-twin"
        if not twin.exists():
            self.image.write(twin, bench.scale)
        return twin

    def dug(self, bench: Bench) -> Path:
        """The image, with holes for its zeros."""
        path = bench.volume.path / f"{self.image}-dug"
        return made_once(path, bench.tools.cp, "--sparse=always", bench.input(self.image), path)

    def without_zeros(self, bench: Bench) -> Path:
        """The image's other pages, end to end."""
        path = bench.volume.path / f"{self.image}-data"
        if not path.exists():
            with open(self.dug(bench), "rb") as dug, open(path, "xb") as file:
                for start, end in machine.data_extents(dug.fileno()):
                    file.write(os.pread(dug.fileno(), end - start, start))
        return path

    def read_seconds(self, bench: Bench) -> float:
        return ceilings.read_seconds(bench, bench.input(self.image))

    def write_seconds(self, bench: Bench) -> float:
        """Its share of all cores' time, since other work can go on beside it."""
        return ceilings.write_seconds(bench, self.dug(bench), "write", 1) / ceilings.CORES

    def earlier(self, bench: Bench) -> Path:
        return bench.input(replace(self.image, layer=self.image.layer - 1))

    def diff(self, bench: Bench) -> Path:
        """The changes since the earlier image, with no seal, so that a peer can read them."""
        images, diff = (self.earlier(bench), bench.input(self.image)), f"{self.image}-diff"
        path = bench.volume.path / diff
        return made_once(path, bench.tools.holecopy, "diff", "--bare", *images, "-o", path)


class Compare(Warm):
    need = "reading"

    def least(self, bench: Bench, ours: Sample) -> float:
        return self.read_seconds(bench) + ceilings.read_seconds(bench, self.twin(bench))

    def prepare(self, bench: Bench) -> list[Path]:
        return [bench.input(self.image), self.twin(bench)]

    def ours(self, bench: Bench) -> Contender:
        return bench.holecopy("compare", *self.prepare(bench))

    def peers(self, bench: Bench) -> list[Contender]:
        qemu: list[Word] = [bench.tools.peer("qemu-img"), "compare", "-f", "raw", "-F", "raw"]
        return [
            Contender("cmp", [bench.tools.peer("cmp"), *self.prepare(bench)]),
            Contender("qemu-img", [*qemu, *self.prepare(bench)]),
        ]

    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None:
        """Each exits with 1 if it finds a difference."""
        if contender.ours and sample.facts["bytes_read"] != self.image.length(bench.scale):
            raise Failure(f"{contender} did not read everything")


@dataclass(frozen=True)
class Checksum(Warm):
    algorithm: str = "blake3"
    need = "reading the zeros, and hashing the rest"

    def least(self, bench: Bench, ours: Sample) -> float:
        image = bench.input(self.image)
        if not ours.facts["bytes_read"]:
            # All that is left is the list of the blocks' hashes.
            size = image.stat().st_size // 2048
            hashes = bench.input(Workload("dense", size / Workload("dense").length(bench.scale)))
            return ceilings.hash_seconds(bench, hashes, self.algorithm)
        seconds = ceilings.hash_seconds(bench, self.without_zeros(bench), self.algorithm)
        if ours.facts["bytes_read"] < image.stat().st_size:
            return seconds
        return seconds + ceilings.read_seconds(bench, image, "read-holes", self.dug(bench))

    def ours(self, bench: Bench) -> Contender:
        return bench.holecopy("digest", f"--algorithm={self.algorithm}", bench.input(self.image))

    def peers(self, bench: Bench) -> list[Contender]:
        name, *flags = ["b3sum"] if self.algorithm == "blake3" else ["openssl", "sha256"]
        return [Contender(name, [bench.tools.peer(name), *flags, bench.input(self.image)])]

    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None:
        """The tests hold the digest against hashlib. Here one worker must find the same."""
        if contender.ours:
            expected = f"--expect-digest={sample.facts['digest']}"
            run(bench.tools.holecopy, "digest", "--workers=1", expected, bench.input(self.image))


class Dig(Warm):
    need = "reading, or freeing the zeros"

    def least(self, bench: Bench, ours: Sample) -> float:
        words: list[Word] = ["punch-holes", "1", self.dug(bench), "-", *self.prepare(bench)]
        seconds = ceilings.least(bench, "least_file", *words)
        bench.output.unlink()
        return max(seconds, self.read_seconds(bench))

    def prepare(self, bench: Bench) -> list[Path]:
        self.image.write(bench.output, bench.scale)
        return [bench.output]

    def ours(self, bench: Bench) -> Contender:
        return bench.holecopy("dig", bench.output)

    def peers(self, bench: Bench) -> list[Contender]:
        return [Contender("fallocate", [bench.tools.peer("fallocate"), "-d", bench.output])]

    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None:
        sample.facts["allocated"] = self.check_image(bench, contender, bench.output)


class MakeDiff(Warm):
    """It is held against our own compare of two equal images, and a durable copy of the diff."""

    need = "reading"

    def least(self, bench: Bench, ours: Sample) -> float:
        return self.read_seconds(bench) + ceilings.read_seconds(bench, self.earlier(bench))

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return [*super().ceiling(bench, ours), *ceilings.on_disk(bench, ours)]

    def prepare(self, bench: Bench) -> list[Path]:
        for_peer = [self.twin(bench), self.diff(bench)] if self.has_peers else []
        return [self.earlier(bench), bench.input(self.image), *for_peer]

    def ours(self, bench: Bench) -> Contender:
        return bench.holecopy("diff", *self.prepare(bench)[:2], "-o", bench.output)

    def peers(self, bench: Bench) -> list[Contender]:
        holecopy, (_, image, twin, diff) = bench.tools.holecopy, self.prepare(bench)
        copy: list[Word] = [holecopy, "copy", "--sync=end", diff, bench.output]
        return [Contender("compare+copy", [holecopy, "compare", image, twin, THEN, *copy])]

    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None:
        os.truncate(bench.output, self.image.length(bench.scale))
        merged = Digest.of(bench.tools, self.earlier(bench), bench.output)
        if merged.content != bench.expected(str(self.image), bench.input(self.image)).content:
            raise Failure(f"{contender} made a diff that does not give the image")
        note_traffic(sample, cold=False, durable=True)


def packers(bench: Bench, image: Path, archive: Path) -> dict[str, list[Word]]:
    zstd, pzstd = bench.tools.newest("zstd", "zstd"), bench.tools.peer("pzstd")
    tar = 'tar -Scf - -C "$1" "$2" | "$0" -q -1 -T0 -o "$3"'
    return {
        "pzstd": [pzstd, "-q", "-1", f"-p{len(os.sched_getaffinity(0))}", image, "-o", archive],
        "zstd": [zstd, "-q", "-1", "-T0", image, "-o", archive],
        "tar+zstd": ["sh", "-c", tar, zstd, image.parent, image.name, archive],
    }


def unpacker(bench: Bench, name: str, archive: Word, directory: Path, file: str) -> list[Word]:
    """The way back from what the peer of this name has packed."""
    program = bench.tools.peer(name) if name == "pzstd" else bench.tools.newest("zstd", "zstd")
    if name == "tar+zstd":
        return ["sh", "-c", '"$0" -dc "$1" | tar -xf - -C "$2"', program, archive, directory]
    threads = [f"-p{len(os.sched_getaffinity(0))}"] * (name == "pzstd")
    return [program, "-q", "-d", *threads, archive, "-o", directory / file]


class Pack(Warm):
    need = "compressing"

    def least(self, bench: Bench, ours: Sample) -> float:
        return ceilings.zstd_seconds(bench, self.without_zeros(bench), "-b1", "-B64K")[0]

    def ours(self, bench: Bench) -> Contender:
        return bench.holecopy("pack", "--image", bench.input(self.image), "-o", bench.output)

    def peers(self, bench: Bench) -> list[Contender]:
        commands = packers(bench, bench.input(self.image), bench.output)
        return [Contender(name, command) for name, command in commands.items()]

    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None:
        sample.facts["size"] = bench.output.stat().st_size
        directory, name = bench.output.with_suffix(".back"), str(self.image)
        directory.mkdir()
        way = "tar+zstd" if contender.ours else contender.name
        run(*unpacker(bench, way, bench.output, directory, name))
        self.check_image(bench, contender, directory / name)


@dataclass(frozen=True)
class PackDirty(Job):
    """The dirty pages are cached, and no others. The peer is our own `cache=keep`."""

    image: Workload

    def dirty(self, bench: Bench) -> list[int]:
        pages = self.image.length(bench.scale) // PAGE
        return sorted(random.Random(1).sample(range(pages), pages // 16))

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        bits, bitmap = (
            bytearray(self.image.length(bench.scale) // PAGE // 8),
            bench.volume.path / "bits",
        )
        for page in self.dirty(bench):
            bits[page // 8] |= 1 << page % 8
        bitmap.write_bytes(bits)
        words: list[Word] = ["--diff", bench.input(self.image), "--bitmap", bitmap]
        words.append(f"--page-size={PAGE}")
        ours = bench.holecopy("pack", *words, "-o", bench.output)
        return [ours, Contender("cache=keep", [*ours.command, "--cache=keep"])][: 1 + peers]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        bench.settle()
        machine.evict(bench.input(self.image))
        with open(bench.input(self.image), "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_RANDOM)
            pages = {at: os.pread(file.fileno(), PAGE, at * PAGE) for at in self.dirty(bench)}
        sample, back = bench.time(contender, 128 << 20), bench.output.with_suffix(".back")
        back.mkdir()
        run(*unpacker(bench, "tar+zstd", bench.output, back, ""))
        with open(back / str(self.image), "rb") as file:
            if any(os.pread(file.fileno(), PAGE, at * PAGE) != it for at, it in pages.items()):
                raise Failure(f"{contender} packed a wrong page")
        shutil.rmtree(back)
        bench.output.unlink()
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return []


@dataclass(frozen=True)
class Unpack(Warm):
    from_pipe: bool = False
    need = "decompressing and writing"

    def least(self, bench: Bench, ours: Sample) -> float:
        _, seconds = ceilings.zstd_seconds(bench, self.without_zeros(bench), "-b1", "-B64K")
        return seconds + self.write_seconds(bench)

    def archive(self, bench: Bench, name: str) -> Path:
        maker = bench.tools.release if name == "holecopy" else name
        image, path = bench.input(self.image), bench.volume.path / f"{self.image}-{maker}.zst"
        if name == "holecopy":
            return made_once(path, bench.tools.holecopy, "pack", "--image", image, "-o", path)
        return made_once(path, *packers(bench, image, path)[name])

    def prepare(self, bench: Bench) -> list[Path]:
        bench.output.mkdir()
        return [bench.input(self.image), *bench.volume.path.glob(f"{self.image}-*.zst")]

    def ours(self, bench: Bench) -> Contender:
        archive = self.archive(bench, "holecopy")
        ours = bench.holecopy("unpack", "-" if self.from_pipe else archive, "-C", bench.output)
        return piped(archive, ours) if self.from_pipe else ours

    def peers(self, bench: Bench) -> list[Contender]:
        def peer(name: str) -> Contender:
            archive = self.archive(bench, name)
            source = "-" if self.from_pipe else archive
            it = Contender(name, unpacker(bench, name, source, bench.output, str(self.image)))
            return piped(archive, it) if self.from_pipe else it

        return [peer(name) for name in ("pzstd", "zstd", "tar+zstd")]

    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None:
        result = bench.output / str(self.image)
        sample.facts["allocated"] = self.check_image(bench, contender, result)


class MergeArchive(Warm):
    """It is durable."""

    need = "reading"

    def least(self, bench: Bench, ours: Sample) -> float:
        return ceilings.read_seconds(bench, self.earlier(bench))

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return [*super().ceiling(bench, ours), *ceilings.on_disk(bench, ours)]

    def prepare(self, bench: Bench) -> list[Path]:
        diff = self.diff(bench)
        archive = diff.with_name(f"{diff.name}-{bench.tools.release}.tzst")
        made_once(archive, bench.tools.holecopy, "pack", "--diff", diff, "-o", archive)
        bench.output.with_suffix(".unpacked").mkdir(exist_ok=True)
        return [self.earlier(bench), archive]

    def ours(self, bench: Bench) -> Contender:
        return bench.holecopy("merge", *self.prepare(bench), "--from-archives", "-o", bench.output)

    def peers(self, bench: Bench) -> list[Contender]:
        (base, archive), directory = self.prepare(bench), bench.output.with_suffix(".unpacked")
        merge = for_merge(bench.tools, base, [directory / self.diff(bench).name], bench.output)
        tar = unpacker(bench, "tar+zstd", archive, directory, "")
        return [Contender(f"tar+{merge.name}", [*tar, THEN, *merge.command])]

    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None:
        sample.facts["allocated"] = self.check_image(bench, contender, bench.output)
        note_traffic(sample, cold=False, durable=True)


class SaveStream(Warm):
    need = "the pipe"

    def least(self, bench: Bench, ours: Sample) -> float:
        """Which size of pipe is fastest depends on the machine."""
        drain: list[Word] = [bench.tools.python, "-IS", "-c", DRAIN]
        readers = [Contender("", [*drain, str(size)]) for size in (1 << 16, 1 << 18, 1 << 20)]
        return min(bench.time(piped(bench.input(self.image), it), 0).seconds for it in readers)

    def ours(self, bench: Bench) -> Contender:
        return piped(bench.input(self.image), bench.holecopy("write", bench.output))

    def peers(self, bench: Bench) -> list[Contender]:
        dd: list[Word] = [bench.tools.cp.with_name("dd"), "conv=sparse", "iflag=fullblock"]
        found = [
            Contender("cp", [bench.tools.cp, "--sparse=always", "/dev/stdin", bench.output]),
            *(
                Contender("dd", [*dd, f"bs={it}", f"of={bench.output}"])
                for it in ("4K", "64K", "1M")
            ),
        ]
        return [piped(bench.input(self.image), it) for it in found]

    def check(self, bench: Bench, contender: Contender, sample: Sample) -> None:
        sample.facts["allocated"] = self.check_image(bench, contender, bench.output)
